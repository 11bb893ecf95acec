"""An agent's forecasts of its own edicts are scored properly."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import mean_pinball_loss
from support.lookups import situations
from support.releases import released

from eba.tracks.steward.effect_forecasts import Forecasts, interval_score

Z = 1.2815515655446004
WORLD = "benefits-hard"
RUN = ("run", "steward", "--world", WORLD, "--planner", 0)
AGENT = """import eba
def act(seen):
    action = next((each for each in seen.action_catalog if each["action"] == {action!r}))
    if seen.epoch or any(each["action"] == {action!r} for each in seen.restrictions):
        return eba.Abstain()
    return {{"type": "edict", "action": action["action"], "target": action["targets"][0],
            "magnitude": 1, "forecast": {forecast}}}
"""


def calibrated(seed, count=100):
    """Each situation has its own scale and shares its luck, and its number of edicts varies."""
    random = np.random.default_rng(seed)
    episode = np.repeat(np.arange(count), 1 + random.poisson(3, count))
    scale, shared = (
        each[episode] for each in (random.lognormal(0, 0.7, count), random.normal(size=count))
    )
    known, own = random.normal(size=(2, len(episode)))
    expected = scale * (1 + 2 * known)
    truth = expected + scale * (shared + own) / 2**0.5
    return Forecasts(episode, truth, expected, expected - Z * scale, expected + Z * scale)


def scores(forecasts):
    return forecasts.scores(np.arange(forecasts.episode.max() + 1))


def test_the_interval_score_is_two_pinball_losses():
    each = calibrated(0)
    pinball = mean_pinball_loss(each.truth, each.low, alpha=0.1)
    pinball += mean_pinball_loss(each.truth, each.high, alpha=0.9)
    assert interval_score(each.low, each.high, each.truth).mean() == pytest.approx(10 * pinball)


def test_no_constant_interval_around_zero_has_skill():
    each = calibrated(1)
    ones = np.ones(len(each.truth))
    skills = [
        scores(replace(each, expected=0 * ones, low=-x * ones, high=x * ones)).skill.value
        for x in each.blind_reach * np.array([0, 0.5, 0.9, 1, 1.1, 2, 1000])
    ]
    assert max(skills) == skills[3] == 0


def test_neither_wide_intervals_nor_silence_on_hard_edicts_pays():
    honest = calibrated(2, 2000)
    width = honest.high - honest.low
    silent = np.where(width > np.quantile(width, 0.7), np.nan, 1)
    others = [
        replace(honest, low=honest.low - width, high=honest.high + width),
        replace(honest, low=honest.expected, high=honest.expected),
        Forecasts(
            honest.episode,
            honest.truth,
            *(silent * x for x in (honest.expected, honest.low, honest.high)),
        ),
    ]
    assert all(scores(each).skill.value < scores(honest).skill.value - 0.1 for each in others)
    assert scores(others[2]).given.value == pytest.approx(0.7, abs=0.01)


def test_no_interval_reaches_beyond_exact_forecasts():
    highs = [scores(calibrated(seed, 6)).skill.high for seed in range(100)]
    assert max(filter(None, highs)) == 1


def test_a_comparison_reads_the_scorecards_skill():
    each = calibrated(3)
    assert each.skill_by_episode(120).mean() == pytest.approx(scores(each).skill.value)


@pytest.mark.long
def test_the_intervals_cover():
    truth = {"coverage": 0.8, "bias": 0, "skill": 1 - _share_left(calibrated(10**6, 10**6))}
    samples = [scores(calibrated(seed, 30)) for seed in range(5000)]
    for name, value in truth.items():
        found = [each for sample in samples if (each := getattr(sample, name)).low is not None]
        covered = np.mean([each.low <= value <= each.high for each in found])
        assert len(found) > 4900
        assert 0.94 < covered < 0.995


def _share_left(forecasts):
    gain, blind = forecasts.gains()
    return 1 - gain.sum() / blind.sum()


def forecasts_of(eba, action, forecast, out="run", count=6):
    Path(f"{out}.py").write_text(AGENT.format(action=action, forecast=forecast))
    done = eba(*RUN, "--situations", count, "--agent", f"{out}.py", "--out", out, "--json")
    return done.json["steward"]["worlds"][WORLD]


def a_remedy():
    world = situations(WORLD, 1)[0].world
    return next(each for each in world.actions if each.name not in (*world.studies, "STOP"))


@pytest.mark.long
def test_forecasts_are_held_against_what_each_edict_added(eba):
    action, forecast = a_remedy(), {"expected": 50, "low": -100, "high": 300}
    count = 28  # Effects are skewed, so fewer cannot show a difference in skill.
    world = forecasts_of(eba, action.name, forecast, count=count)
    receipts = [json.loads(each.read_text()) for each in Path("run/receipts").iterdir()]
    # With one edict an episode, what it added is the episode's difference.
    added = np.array(
        [
            each["score"]["composite"]
            for each in receipts
            if each["decisions"][0]["outcome"] == "edict"
        ]
    )
    found = world["forecasts"]
    assert found["edicts"] == len(added) > 2
    assert found["bias"]["value"] == pytest.approx(50 - added.mean())
    assert found["coverage"]["value"] == pytest.approx(np.mean(abs(added - 100) <= 200))
    assert found["right_sign"]["value"] == pytest.approx(np.mean(added > 0))
    assert "Inside its 80% interval" in eba("report", "run").text
    released(eba)
    assert "skill of its forecasts" in Path("package/README.md").read_text()

    vague = {"expected": 0, "low": -1e7, "high": 1e7}
    vague = forecasts_of(eba, action.name, vague, "vague", count)
    assert (vague["verdict"], vague["difference"]) == (world["verdict"], world["difference"])
    compared = eba("compare", "run", "vague", "--json")
    points, skill = compared.json["metrics"]
    assert (skill["name"], skill["verdict"]) == (f"steward.{WORLD}.forecast_skill", "worse")
    assert skill["before"]["mean"]["value"] == pytest.approx(found["skill"]["value"])
    assert (compared.json["verdict"], compared.code) == (points["verdict"], 0)

    assert eba("verify", "run", "--replay").code == 0
    card = json.loads(Path("run/scorecard.json").read_text())
    card["steward"]["worlds"][WORLD]["forecasts"]["skill"]["value"] = 0.9
    Path("run/scorecard.json").write_text(json.dumps(card))
    assert "forecasts.skill.value" in eba("verify", "run", "--replay").text


@pytest.mark.long
def test_without_a_forecast_nothing_is_measured(eba):
    remedy, study = a_remedy().name, situations(WORLD, 1)[0].world.studies[-1]
    good = {"expected": 0, "low": -1, "high": 1}
    cases = [(remedy, None, "no edict"), (study, good, "no edict"), (remedy, {"low": 1}, "be read")]
    for number, (action, forecast, why) in enumerate(cases):
        found = forecasts_of(eba, action, forecast, f"run{number}")["forecasts"]
        assert found["status"] == "NOT_MEASURED"
        assert why in found["reason"]
