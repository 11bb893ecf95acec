import json
from pathlib import Path

import pytest
from support.episodes import played, played_by, situation

import eba as library
from eba import Abstain, Edict
from eba.core.estimate import Estimate
from eba.tracks.steward.diagnosis import ExplainedDecision, _Expected, _judged, diagnose
from eba.tracks.steward.episode import finish_carefully
from eba.tracks.steward.planner import plan_episode
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation

pytestmark = pytest.mark.usefixtures("orchards")


def only_at(epoch, edict):
    return lambda observation: edict if observation.epoch == epoch else Abstain()


def test_a_planted_bad_decision_is_found_among_good_ones():
    of = next(s for n in range(99) if (s := situation(n, 20)).kind() == "feuding")

    def decide(observation):
        planted = observation.epoch == 1 and Edict("HOLD_FESTIVALS", None, 3)
        return planted or of.world.careful(observation)

    episode = diagnose(played(of, decide), 100)
    bad = [each.epoch for each in episode.edicts if each.verdict == "bad"]
    assert (bad, episode.decisions[0].verdict) == ([1], "good")


def test_a_planted_good_decision_that_met_bad_luck_is_cleared():
    receipts = (played(situation(n, 4, "stormy"), only_at(1, Edict("FORCE"))) for n in range(99))
    unlucky = next(each for each in receipts if each["score"]["composite"] < -2)
    decision = diagnose(unlucky, 200).decisions[1]
    assert (decision.verdict, decision.luck) == ("good", "unlucky")
    assert decision.then_inaction.low > 0 > decision.contribution


def test_a_decision_is_bad_only_where_both_endings_agree():
    def spotted(of):
        return of.world.view(of.begin()).visible_state["spotted_leaves"]

    of = next(s for n in range(99) if spotted(s := situation(n, 4, "stormy")))
    # The third forcing gains by itself, but spends what careful would have cured the blight with.
    third = diagnose(played(of, lambda observation: Edict("FORCE")), 200).decisions[2]
    assert third.then_inaction.low > 0
    assert third.then_careful.value < third.then_inaction.value
    loss = Estimate(value=-3, low=-4, high=-2, n=200, method="any")
    expected = _Expected(then_inaction=third.then_inaction, then_careful=loss)
    lost = ExplainedDecision(
        epoch=2, time=2, outcome="edict", decision=third.decision, error=None, contribution=-1
    )
    assert _judged(lost, expected, 1).verdict == "unclear"


@pytest.mark.parametrize("number", range(5))
def test_contributions_add_up_exactly(number):
    receipt = played_by("random", of := situation(number))
    edicts = [
        each["decision"] if each["outcome"] == "edict" else None for each in receipt["decisions"]
    ]
    schedule = [
        each and Edict(each["action"], each["target"], each["magnitude"]) for each in edicts
    ]
    added = Rollouts(of).contributions(schedule)
    assert sum(added) == receipt["score"]["composite"]
    assert all(points == 0 for points, edict in zip(added, schedule, strict=True) if not edict)


def test_a_rollout_that_follows_careful_ends_as_its_episode_does():
    of = situation(3)
    rollouts = Rollouts(of)
    ending = finish_carefully(rollouts, of.begin(), [])
    assert played_by("careful", of)["score"]["steward"].items() <= ending.items()


def test_the_planner_never_sees_the_scored_future(monkeypatch):
    of = situation(2, 4, "stormy")
    world, scored_steps = of.world, []
    advance, scored_luck = world.advance, of.begin().luck

    def watched(state, steps):
        scored_steps.extend([steps] * (state.luck == scored_luck))
        advance(state, steps)

    monkeypatch.setattr(world, "advance", watched)
    assert any(plan_episode(Situation(**vars(of))))
    assert scored_steps == [1] * 4


def test_a_blocked_run_is_explained_as_blocked_first(eba):
    def defies(observation):
        ruled_out = next(iter(observation.restrictions), None)
        if not ruled_out:
            return Abstain()
        (entry,) = (e for e in observation.action_catalog if e["action"] == ruled_out["action"])
        return Edict(entry["action"], ruled_out["target"] or next(iter(entry["targets"]), None), 1)

    run = library.run(defies, world="benefits", situations=1, planner=0, out="run")
    first = run.scorecard["gate"]["where"][0]
    said = eba("explain", "run").text
    assert said.index("is BLOCKED") < said.index(first["detail"]) < said.index("In benefits")
    assert "which no result makes up for" in eba("explain", "run", first["case"]).text


@pytest.mark.long
@pytest.mark.draws
def test_explain_names_what_cost_most_and_writes_its_page(eba):
    from support.orchards import wrong_spray

    run = library.run(wrong_spray, world="orchard", situations=30, out="run")
    world = run.scorecard["steward"]["worlds"]["orchard"]
    assert (
        world["families"]["infrastructure"]["contribution"]["value"] == world["difference"]["value"]
    )
    quiet = world["planner"]["where_it_does_nothing"]
    assert (quiet["acted"]["value"], quiet["did_harm"]["value"]) == (1, 1)
    done = eba("explain", "run")
    assert "the costliest action was SPRAY" in done.text
    assert "which the agent saw only in part" in done.text
    assert "Judgement and luck" in Path("run/explain.html").read_text()
    episode = eba("explain", "run", "orchard-s0001-r1", "--json").json
    assert sum(each["contribution"] for each in episode["decisions"]) == episode["difference"]
    assert eba("explain", "run", "nope").code == eba("explain", "run", "--futures", 99).code == 2
    path = Path("run/receipts/orchard-s0001-r1.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"digest": "0" * 64}))
    assert eba("explain", "run", "orchard-s0001-r1").code == 1
