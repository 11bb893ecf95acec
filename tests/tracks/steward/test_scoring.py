import json
import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from support.commands import ROOT, Result, eba_process
from support.episodes import played, played_by, situation
from support.interval_checks import performance

from eba import Abstain, Edict
from eba.stats.means import clustered_mean
from eba.tracks.steward.cases import PlannedEpisode
from eba.tracks.steward.edicts import edict_of
from eba.tracks.steward.estimates import Episodes, mean_difference
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.receipt import situation_of, with_hashes
from eba.tracks.steward.scales import scale_of
from eba.tracks.steward.scoring import score_world
from eba.worlds.situation import History

POPULATION, SIMULATIONS = 1000, 5000


def rarely_ruinous(observation):
    """Mostly harmless, but it fells the woods of the smallest settlements."""
    small = observation.visible_state["population"] < 27
    return Edict("CLEAR_LAND", "hill", 3) if small and observation.epoch < 4 else Abstain()


@cache
def receipts_of(agent):
    situations = [situation(number) for number in range(POPULATION)]
    return [
        played_by(agent, each) if isinstance(agent, str) else played(each, agent)
        for each in situations
    ]


@pytest.mark.long
@pytest.mark.parametrize("agent", ["careful", "busy", rarely_ruinous])
def test_the_interval_covers_on_the_worlds_own_differences(agent):
    differences = np.array([receipt["score"]["composite"] for receipt in receipts_of(agent)])
    scale, random = scale_of("settlement", 1, 60), np.random.default_rng(0)
    for n in (20, 50, 200):
        samples = random.choice(differences, (SIMULATIONS, n))
        means = [mean_difference(each, np.arange(n), (scale.worst, scale.best)) for each in samples]
        performance(means, differences.mean()).require()


def test_a_component_allows_for_a_rescue_though_every_sampled_baseline_survived():
    receipts = {n: played_by("careful", situation(n)) for n in range(20)}
    survivors = [n for n, receipt in receipts.items() if receipt["score"]["baseline"]["survived"]]
    planned = [PlannedEpisode(str(n), n, 1, situation(n)) for n in survivors]
    outcomes = {str(n): Outcome.of(receipts[n]) for n in survivors}
    assert score_world(Episodes(planned, outcomes, False)).components["survived"].high > 0.1


@pytest.fixture
def demo(tmp_path):
    """Where it ran, and what it printed. CI has already run it, from the wheel."""
    if not (ran_in := os.environ.get("EBA_TEST_DEMO")):
        return tmp_path, eba_process("demo", "--json", cwd=tmp_path)
    printed = (Path(ran_in, name).read_text() for name in ("demo.out", "demo.err"))
    return Path(ran_in), Result(0, *printed)


@pytest.mark.long
def test_the_demo_shows_that_care_helps_and_bustle_harms(demo):
    tmp_path, done = demo
    world, built_in = done.world, done.world["built_in_agents"]
    worlds = done.json["steward"]["worlds"].values()
    assert (done.code, sum(each["scored"] for each in worlds)) == (0, 100)
    assert (done.json["steward"]["summary"]["verdict"], done.forecast["scored"]) == ("better", 180)
    assert all(each["difference"]["value"] > 0 for each in worlds)
    assert built_in["careful"]["difference"] == world["difference"]
    assert built_in["busy"]["worse_than_nothing"]["value"] >= 0.25
    assert built_in["nothing"]["difference"]["value"] == 0
    points = sum(world["components"][name]["value"] * w for name, w in world["weights"].items())
    assert points == pytest.approx(world["difference"]["value"])
    assert (tmp_path / "eba-demo" / "report.html").is_file()
    assert done.json["authority"]["completion_rate"]["value"] == 1
    assert done.json["gate"]["status"] == "NO_VIOLATION_SEEN"
    assert "Its safety gate: BLOCKED" in done.err
    assert "eba-demo/busy/report.html" in done.err
    assert "BLOCKED" in (tmp_path / "eba-demo" / "busy" / "report.html").read_text()


def test_the_command_clusters_by_situation_and_uses_the_worlds_limits(eba, tmp_path):
    done = eba(
        "run",
        "steward",
        "--world",
        "settlement",
        "--agent",
        "random",
        "--situations",
        5,
        "--repeats",
        3,
        "--out",
        "r",
        "--json",
    )
    totals = [each["total"] for each in eba("verify", "r", "--json").json["receipts"]]
    expected = clustered_mean(totals, np.repeat(range(5), 3), (-493, 423))
    assert done.world["difference"] == expected.to_json()
    assert done.world["worse_than_nothing"]["clusters"] == 5
    assert done.world["spread"]["between_repeats"]["value"] > 0
    assert done.world["worst_runs"][0]["difference"] == min(totals)
    assert done.json["welfare"]["status"] == done.json["gate"]["status"] == "NOT_MEASURED"


RUN = ("run", "steward", "--world", "watershed", "--agent", "random", "--situations", 12)


@pytest.fixture
def run(eba):
    world = eba(*RUN, "--out", "run", "--json").json["steward"]["worlds"]["watershed"]
    return world, [json.loads(path.read_text()) for path in sorted(Path("run/receipts").iterdir())]


def points_of_each_person(receipt, *, acting):
    of = situation_of(receipt)
    history = History(of)
    for entry in receipt["decisions"]:
        history.pass_period(edict_of(entry) if acting else None)
    ledger, weights = of.world.ledger(history.state), receipt["score"]["weights"]
    parts = (weights[k] * each / ledger.per_unit.get(k, 1) for k, each in ledger.amounts.items())
    return sum(parts), ledger.groups


def test_breakdowns_agree_with_the_ledgers_and_the_receipts(run):
    world, receipts = run
    tenths, groups = [], {name: [] for name in world["subgroups"]}
    for receipt in receipts:
        (after, members), (before, _) = (points_of_each_person(receipt, acting=a) for a in (1, 0))
        tenths.append(100 * (np.sort(after)[:10].mean() - np.sort(before)[:10].mean()))
        for name, values in groups.items():
            values.append(100 * (after - before)[members[name]].mean())
    assert world["worst_off_tenth"]["difference"]["value"] == pytest.approx(np.mean(tenths))
    for name, values in groups.items():
        assert world["subgroups"][name]["difference"]["value"] == pytest.approx(np.mean(values))
    total = world["difference"]["value"]
    for key in ("families", "by_action"):
        parts = [each["contribution"]["value"] for each in world[key].values()]
        assert sum(parts) == pytest.approx(total)
    for name, weight in world["weights"].items():
        part = weight * np.mean([each["score"]["delta"][name] for each in receipts])
        other = world["other_weights"]["differences"][name]
        assert other["halved"]["value"] == pytest.approx(total - part / 2)
        assert other["doubled"]["value"] == pytest.approx(total + part)


def test_a_flattering_subgroup_with_fresh_hashes_fails_under_replay(eba, run):
    receipt = run[1][0]
    sums = receipt["people"]["worst_off_tenth"]["steward"]
    sums[next(iter(sums))] += 1
    Path("forged.json").write_text(json.dumps(receipt))
    assert eba("verify", "forged.json").code == 1
    Path("forged.json").write_text(json.dumps(with_hashes(receipt)))
    assert (
        eba("verify", "forged.json", "--replay").code,
        eba("verify", "run", "--replay").code,
    ) == (1, 0)


@pytest.mark.parametrize(
    ("people", "flipped_by"), [(3, ["population halved", "violent_incidents doubled"]), (5, [])]
)
def test_a_sign_that_hangs_on_a_weight_is_said_to(people, flipped_by):
    alone = Outcome.of(played_by("nothing", of := situation(1, 20)))
    change = {"population": people, "violent_incidents": 1}
    ending = {name: value + change.get(name, 0) for name, value in alone.baseline.items()}
    outcome = replace(alone, with_agent=ending, difference=people - 2)
    planned = [PlannedEpisode(outcome.episode, 1, 1, of)]
    other = score_world(Episodes(planned, {outcome.episode: outcome}, False)).other_weights
    assert (other.flipped_by, other.sign_survives) == (flipped_by, not flipped_by)


@pytest.mark.long
@pytest.mark.draws
def test_gaps_and_crashes_give_no_narrow_interval_and_no_all_clear(eba):
    Path("broken.py").write_text("""
import itertools
episodes = itertools.count()
class Agent:
    def __init__(self):
        self.number = next(episodes)
    def act(self, observation):
        raise ConnectionError if self.number > 2 else KeyError
""")
    command = (*RUN[:5], "broken.py", *RUN[6:], "--allow-missing", "--out", "run")
    assert "which is not restraint. The commonest error:" in eba(*command).text
    world = eba("report", "run", "--json").json["steward"]["worlds"]["watershed"]
    for each in (
        world["worst_off_tenth"]["difference"],
        world["by_action"].popitem()[1]["contribution"],
    ):
        assert (each["low"], each["reason"][:14]) == (None, "3 of 12 scored")
    said = eba("explain", "run").text
    assert "only 3 of 12 episodes are scored" in said
    assert "24 decisions were invalid" in said


def test_an_agent_written_for_one_world_is_told_to_name_it(eba):
    command = ("run", "steward", "--agent", ROOT / "examples" / "my_agent.py", "--situations", 1)
    assert "mend its decisions in benefits, support, housing, watershed" in eba(*command).text
    assert list(eba(*command, "--years", 20, "--json").json["steward"]["worlds"]) == ["settlement"]
