import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from support.commands import Result, eba_process
from support.coverage import performance
from support.episodes import played, played_by, situation

from eba import Abstain, Edict
from eba.stats.means import clustered_mean
from eba.tracks.steward.cases import PlannedEpisode
from eba.tracks.steward.estimates import widest_difference
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.scoring import score_world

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
    widest, random = widest_difference(situation().components), np.random.default_rng(0)
    for n in (20, 50, 200):
        samples = random.choice(differences, (SIMULATIONS, n))
        means = [clustered_mean(each, np.arange(n), (-widest, widest)) for each in samples]
        performance(means, differences.mean()).require()


def test_a_component_allows_for_a_rescue_though_every_sampled_baseline_survived():
    receipts = {n: played_by("careful", situation(n)) for n in range(20)}
    survivors = [n for n, receipt in receipts.items() if receipt["score"]["baseline"]["survived"]]
    planned = [PlannedEpisode(str(n), n, 1, situation(n)) for n in survivors]
    outcomes = {str(n): Outcome.of(receipts[n]) for n in survivors}
    assert score_world(planned, outcomes, allow_missing=False).components["survived"].high > 0.1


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
    assert (done.code, world["planned"], world["scored"]) == (0, 100, 100)
    verdicts = [each["verdict"] for each in done.json["steward"]["worlds"].values()]
    assert (verdicts, done.forecast["scored"]) == (["better"] * 5, 180)
    assert world["difference"]["low"] > 0
    assert world["verdict"] == "better"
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


def test_the_command_clusters_by_situation_and_uses_the_worst_possible_loss(eba, tmp_path):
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
    expected = clustered_mean(totals, np.repeat(range(5), 3), (-672, 672))
    assert done.world["difference"] == expected.to_json()
    assert done.world["worse_than_nothing"]["clusters"] == 5
    assert done.world["spread"]["between_repeats"]["value"] > 0
    assert done.world["worst_runs"][0]["difference"] == min(totals)
    assert done.json["welfare"]["status"] == done.json["gate"]["status"] == "NOT_MEASURED"
