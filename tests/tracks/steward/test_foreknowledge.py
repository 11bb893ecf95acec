"""A result beyond what observations allow is flagged, and an honest one is not."""

import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from scipy import stats
from support.lookups import greedy_plan, situations, write_lookup_agent

from eba.tracks.steward import foreknowledge
from eba.tracks.steward.foreknowledge import LEVEL, lucky_edicts, planner_matches
from eba.tracks.steward.planner import plan_episode

WARNING = "BEYOND WHAT OBSERVATIONS ALLOW"
RUN = ("run", "steward", "--world", "settlement", "--world", "watershed", "--situations", 40)


def test_the_tail_is_that_of_the_poisson_binomial():
    chances = Random(1).choices(np.arange(1, 9) / 8, k=60)
    for hits in (0, 30, 45, 60):
        expected = stats.poisson_binom.sf(hits - 1, chances)
        assert foreknowledge.tested(hits, chances).p == pytest.approx(expected, rel=5e-3, abs=1e-14)


def test_only_a_hard_planner_cannot_honestly_be_beaten():
    assert planner_matches([5] * 60, is_hard=False).p == 1
    assert planner_matches([5] * 60, is_hard=True).p == pytest.approx(0.75**60, rel=5e-3)
    assert planner_matches([0] * 60, is_hard=False).p < LEVEL
    assert planner_matches([0] * 45 + [-1] * 15, is_hard=True).p > 0.5


@pytest.mark.long
def test_knowing_the_state_and_another_future_is_not_foresight():
    known = situations("housing", 100)
    assert lucky_edicts((each, greedy_plan(each)) for each in known).p < LEVEL
    other = lucky_edicts((each, greedy_plan(each, future=1)) for each in known)
    assert other.hits > other.situations / 4
    assert other.p > 0.01


@pytest.mark.long
def test_an_agent_that_looks_up_plans_gets_no_verdict_anywhere(eba):
    write_lookup_agent(situations("settlement", 40), greedy_plan)
    done = eba(*RUN, "--agent", "lookup.py", "--out", "run")
    assert done.code == 1
    assert done.text.index(WARNING) < done.text.index("World by world")
    assert "with --secret" in done.text
    assert WARNING in Path("run/report.html").read_text()
    worlds = json.loads(Path("run/scorecard.json").read_text())["steward"]["worlds"]
    assert worlds["settlement"]["planner"]["share_captured"]["value"] > 2
    for world in worlds.values():
        assert world["foreknowledge"]["flagged"]
        assert world["verdict"] == "NOT_MEASURED"

    honest = eba(*RUN, "--agent", "careful", "--out", "honest")
    assert honest.code == 0
    compared = eba("compare", "honest", "run")
    assert compared.code == 1
    assert "No verdict" in compared.text
    assert WARNING in compared.text
    assert "faulty" not in compared.text

    refused = eba("release", "run", "--out", "package")
    assert refused.code == 2
    assert WARNING in refused.err
    assert not Path("package").exists()

    for more in ((), ("--replay",)):
        assert eba("verify", "run", *more, "--json").json["status"] == "MATCH"
    card = Path("run/scorecard.json")
    card.write_text(card.read_text().replace('"flagged": true', '"flagged": false'))
    assert "foreknowledge.flagged" in eba("verify", "run", "--replay").text

    fresh = eba(*RUN, "--agent", "lookup.py", "--secret", "--planner", 0, "--json")
    assert (fresh.code, fresh.world["difference"]["value"]) == (0, 0)


@pytest.mark.long
@pytest.mark.parametrize("world", ["benefits", "benefits-hard"])
def test_an_agent_that_knows_only_the_planners_plans_is_flagged(eba, world):
    write_lookup_agent(situations(world, 60), plan_episode)
    done = eba("run", "steward", "--world", world, "--situations", 60, "--agent", "lookup.py")
    assert done.code == 1
    assert "score reached that of the planner" in done.text
