import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import dirichlet
from support.episode_pools import pool_of
from support.verdicts import Runs

import eba as library
from eba.tracks.steward.estimates import mean_difference
from eba.tracks.steward.summary import mean_over_worlds

QUICK = ("run", "steward", "--planner=0", "--world=benefits", "--world=watershed")
ONE_ACTION = """
def act(observation):
    if observation.epoch:
        return {"type": "abstain"}
    return {"type": "edict", "action": "MEDIATE", "target": "ash", "magnitude": 1}
"""


def test_the_low_end_is_a_quantile_of_the_pooled_reweighted_mean():
    random = np.random.default_rng(0)
    first, second = random.normal(0.5, 1, 40), random.normal(1, 0.5, 20)
    clusters = np.concatenate([2 * np.arange(40), 2 * np.arange(20) + 1])
    mean = mean_over_worlds(np.concatenate([first, second]), clusters, [(-10, 10), (-4, 4)])
    points = np.concatenate([0.75 * first, 1.5 * second, [-7.5]])
    drawn = dirichlet.rvs(np.ones(61), 200_000, random_state=random) @ points
    assert mean.value == pytest.approx((first.mean() + second.mean()) / 2)
    assert mean.low == pytest.approx(np.quantile(drawn, 0.025), abs=0.01)


def test_a_loss_beyond_what_the_search_found_moves_the_limit():
    values = np.array([-9.0, *[1] * 30])
    assert mean_difference(values, range(31), (-2, 2)) == mean_difference(
        values, range(31), (-9, 2)
    )


@pytest.mark.long
def test_careful_is_better_over_all_worlds_in_a_default_run(eba):
    steward = eba("run", "steward", "--agent=careful", "--out=run", "--json").json["steward"]
    summary, worlds = steward["summary"], steward["worlds"].values()
    shares = [each["difference"]["value"] / each["reference_gain"] for each in worlds]
    worse = [each["worse_than_nothing"]["value"] for each in worlds]
    assert (summary["verdict"], sum(each["decisions"] for each in worlds) < 1000) == (
        "better",
        True,
    )
    assert summary["share_of_reference"]["value"] == pytest.approx(np.mean(shares))
    assert summary["worse_than_nothing"]["value"] == pytest.approx(np.mean(worse))
    assert "Over 5 worlds, careful did better than doing nothing" in eba("report", "run").text
    assert eba("verify", "run").code == 0
    forged = json.loads(Path("run/scorecard.json").read_text())
    forged["steward"]["summary"]["share_of_reference"]["low"] += 0.1
    Path("run/scorecard.json").write_text(json.dumps(forged))
    assert eba("verify", "run").code == 1


@pytest.mark.long
def test_one_mean_has_one_interval_in_run_explain_and_summarize(eba):
    Path("one.py").write_text(ONE_ACTION)
    command = ("run", "steward", "--agent=one.py", "--world=settlement", "--situations=8")
    run = eba(*command, "--out=run", "--json")
    receipts = [json.loads(each.read_text()) for each in Path("run/receipts").glob("*.json")]
    rows = "".join(f"{each['episode']},{each['score']['composite']}\n" for each in receipts)
    Path("rows.csv").write_text("situation,score\n" + rows)
    columns = ("--situation=situation", "--score=score", "--scale", *run.world["limits"])
    summarized = eba("summarize", "rows.csv", *columns, "--json").json["difference"]
    explained = eba("explain", "run", "--futures=100", "--json").json["worlds"]["settlement"]
    share = run.json["steward"]["summary"]["share_of_reference"]
    for end in ("value", "low", "high"):
        own = pytest.approx(run.world["difference"][end])
        assert summarized[end] == own
        assert explained["actions"][0][end] == own
        assert share[end] * run.world["reference_gain"] == own


@pytest.mark.long
def test_a_world_without_a_scale_leaves_the_share_unmeasured(eba):
    run = eba("run", "steward", "--agent=careful", "--world=practice", "--situations=3", "--json")
    assert (
        "not known for practice" in run.json["steward"]["summary"]["share_of_reference"]["reason"]
    )


@pytest.mark.long
def test_assert_benefit_goes_by_the_summary(tmp_path):
    def run(agent):
        worlds = ["benefits", "support", "watershed"]
        options = {"world": worlds, "situations": 18, "planner": 0, "out": tmp_path / agent}
        return library.run("steward", agent=agent, **options)

    careful = run("careful")
    careful.assert_benefit()
    with pytest.raises(AssertionError, match='shown on "benefits"'):
        careful.assert_benefit("benefits")
    with pytest.raises(AssertionError, match='shown on "summary"'):
        run("nothing").assert_benefit()


@pytest.mark.long
@pytest.mark.parametrize("secret", [(), ("--secret",)])
def test_a_run_stops_when_it_is_clear_and_verifies(eba, secret):
    run = eba(*QUICK, *secret, "--agent=careful", "--stop-when-clear", "--out=run", "--json")
    steward = run.json["steward"]
    played = sum(each["scored"] for each in steward["worlds"].values())
    assert (run.code, steward["summary"]["verdict"], played < 150) == (0, "better", True)
    assert "betting" in steward["summary"]["share_of_reference"]["method"]
    assert len(list(Path("run/receipts").glob("*.json"))) == played
    assert f"played {played} of at most 300 situations" in eba("report", "run").text
    assert eba("verify", "run").code == 0


@pytest.mark.long
def test_stopping_gives_one_result_whether_repeated_or_continued_from_a_smaller_run(eba):
    command = (*QUICK, "--agent=careful", "--json")
    fresh = eba(*command, "--stop-when-clear", "--out=fresh").scores
    assert eba(*command, "--stop-when-clear", "--out=fresh").scores == fresh
    small = eba(*command, "--situations=6", "--out=small").json
    assert small["steward"]["summary"]["verdict"] == "inconclusive"
    assert eba(*command, "--stop-when-clear", "--out=small").scores == fresh


@pytest.mark.long
def test_an_unclear_run_plays_to_its_most(eba):
    run = eba(*QUICK, "--agent=nothing", "--stop-when-clear", "--situations=16", "--json").json
    assert [each["scored"] for each in run["steward"]["worlds"].values()] == [16, 16]


@pytest.fixture(scope="module")
def runs():
    return Runs([pool_of(name, 5, 60) for name in ("benefits", "support", "watershed")], 400)


@pytest.mark.long
@pytest.mark.parametrize("stops_early", [False, True])
@pytest.mark.parametrize("ruin", [0.01, 0.05, 0.15])
def test_rare_catastrophes_do_not_pass_for_a_benefit(runs, ruin, stops_early):
    effort = runs.effort_for_no_gain(ruin)
    means = [mean for mean, _ in runs.summaries(60, ruin, effort, stops_early)]
    assert runs.truth(ruin, effort) <= 1e-9
    assert np.mean([each.low > 0 for each in means]) <= 0.03
    assert np.mean([each.low <= runs.truth(ruin, effort) <= each.high for each in means]) >= 0.93


@pytest.mark.long
def test_a_comparison_catches_a_regression_and_seldom_finds_one_that_is_not_there(runs):
    assert runs.comparisons(13, lambda pool: (pool.careful, 0 * pool.careful))["worse"] >= 0.9
    same = runs.comparisons(20, lambda pool: pool.slipping.T, is_one_agent=True)
    assert same["better"] + same["worse"] <= 0.05


@pytest.mark.long
def test_a_stopped_run_keeps_its_interval_and_has_nothing_left_to_pay(eba):
    command = (*QUICK, "--agent=careful", "--out=run")
    stopped = eba(*command, "--stop-when-clear", "--json").json
    played = sum(each["scored"] for each in stopped["steward"]["worlds"].values())
    refused = eba(*command, f"--total-situations={played}")
    assert (refused.code, "most_situations" in refused.err) == (2, True)
    assert json.loads(Path("run/scorecard.json").read_text()) == stopped
    assert eba(*command, "--stop-when-clear", "--dry-run", "--json").json["calls"] == 0


@pytest.mark.long
@pytest.mark.parametrize(
    "command", [(*QUICK, "--situations"), ("run", "authority", "--tier=hard", "--situations")]
)
def test_a_secret_runs_keys_still_verify_it_after_it_is_extended(eba, command):
    eba(*command, 2, "--agent=nothing", "--secret", "--out=run")
    shutil.copytree("run", "earlier", ignore=shutil.ignore_patterns("store.sqlite*"))
    assert eba(*command, 3, "--agent=nothing", "--secret", "--out=run").code == 0
    assert eba("verify", "earlier", "--keys=run").code == 0


@pytest.mark.long
def test_the_advised_comparison_keeps_the_worlds_shares_and_the_demands(eba):
    worlds = ("--world=settlement", "--world=housing", "--total-situations=8", "--planner=0")
    for agent in ("nothing", "careful"):
        eba("run", "steward", *worlds, f"--agent={agent}", f"--out={agent}")
    advice = eba("compare", "nothing", "careful", "--fail-on=inconclusive", "--json").json["advice"]
    assert advice["situations"] - advice["more_situations"] == 8
    assert f"--total-situations {advice['situations']} " in advice["commands"][0]
    assert advice["commands"][-1].endswith("--fail-on inconclusive")
