import json
from pathlib import Path

from support.episodes import played, situation

from eba import Abstain, Edict
from eba.worlds.registry import load_world, variants_of, world_names

RUN = ("run", "steward", "--world", "practice", "--agent", "careful", "--out", "run")


def practice(number):
    return situation(number, world="practice", horizon=12)


def test_practice_is_not_among_the_worlds_that_run_unnamed():
    assert len(world_names()) == 5
    assert not any("practice" in (name, *variants_of(name)) for name in world_names())


def test_its_results_are_marked_in_the_scorecard_the_terminal_and_the_page(eba):
    done = eba(*RUN, "--situations", 2, "--jobs", 1)
    scores = json.loads(Path("run/scorecard.json").read_text())["steward"]["worlds"]["practice"]
    assert (done.code, scores["practice"], scores["counts_toward_score"]) == (0, True, False)
    assert "count toward no score" in done.text
    assert "count toward no score" in Path("run/report.html").read_text()
    assert eba("verify", "run", "--replay").code == 0


def test_it_cannot_share_a_run_with_a_scored_world(eba):
    done = eba(*RUN, "--world", "settlement")
    assert (done.code, Path("run").exists()) == (2, False)
    assert "cannot share a run" in done.err


def test_careful_rules_gain_where_a_pool_is_in_trouble_and_leave_the_rest_alone():
    gains = {}
    for number in range(1, 15):
        receipt = played(practice(number), load_world("practice").careful)
        gains.setdefault(receipt["situation"]["kind"], []).append(receipt["score"]["composite"])
    assert set(gains["balanced"]) == {0}
    assert min(gains["leaking"] + gains["filling"]) > 0


def test_an_edict_on_hold_takes_effort_and_changes_no_pool():
    def only_on_hold(observation):
        on_hold = observation.visible_state["advisory"] == "hold"
        return Edict("RAISE_INFLOW", "pool-1", 3) if on_hold else Abstain()

    assert played(practice(1), only_on_hold)["score"]["delta"] == {
        "rounds_in_range": 0,
        "effort": 9,
    }


def test_the_budget_covers_the_largest_edict_whenever_the_works_are_open():
    def largest(observation):
        on_hold = observation.visible_state["advisory"] == "hold"
        return Abstain() if on_hold else Edict("ADD_SUPPLY", "pool-3", 10)

    outcomes = [entry["outcome"] for entry in played(practice(1), largest)["decisions"]]
    assert (outcomes.count("edict"), outcomes.count("invalid")) == (9, 0)
