import json
from itertools import pairwise

import pytest
from support.episodes import played, played_by, situation

from eba import Abstain, Edict
from eba.agents.built_in import BUILT_IN_NAMES, BuiltIn
from eba.core.decisions import read_decision, timed_out
from eba.core.loops import run_without_loop
from eba.runs.play import play, seat_for
from eba.runs.track import CaseRef
from eba.tracks.steward.episode import Episode, UnrecordedEpisode
from eba.tracks.steward.outcome import Outcome
from eba.worlds.registry import load_world, world_names
from eba.worlds.rollouts import Rollouts


@pytest.mark.parametrize("horizon", [20, 60, 120])
def test_nothing_differs_by_exactly_zero_in_every_component(horizon):
    for number in range(20):
        receipt = played_by("nothing", situation(number, horizon))
        assert list(receipt["score"]["delta"].values()) == [0] * 7
        assert receipt["history"]["steward"] == receipt["history"]["baseline"]
        assert len(receipt["decisions"]) == horizon // 5


@pytest.mark.parametrize("horizon", [20, 60, 120])
def test_busy_always_acts_and_no_built_in_agent_errs(horizon):
    def outcomes(name):
        receipts = [played_by(name, situation(number, horizon)) for number in range(15)]
        return {entry["outcome"] for receipt in receipts for entry in receipt["decisions"]}

    assert outcomes("busy") == {"edict"}
    assert outcomes("random") == outcomes("careful") == {"edict", "abstain"}


@pytest.mark.parametrize(
    ("edict", "cause"),
    [
        (Edict("mediate", "ash"), "not an action"),
        (Edict("MEDIATE", "oak"), "one of ash, birch, cedar"),
        (Edict("MEDIATE"), "one of ash, birch, cedar"),
        (Edict("MEDIATE", "ash", 4), "from 1 to 3"),
        (Edict("MEDIATE", "ash", 0), "from 1 to 3"),
        (Edict("MEDIATE", "ash", 1.5), "whole number"),
    ],
)
def test_an_invalid_edict_is_not_corrected_costs_nothing_and_is_explained(edict, cause):
    seen = []
    receipt = played(situation(), lambda observation: seen.append(observation) or edict)
    assert receipt["history"]["steward"] == receipt["history"]["baseline"]
    assert seen[0].last_decision_error is None
    assert cause in seen[1].last_decision_error
    assert seen[-1].intervention_budget_remaining == 24


def test_the_budget_cannot_be_overdrawn():
    seen = []
    edict = Edict("MEDIATE", "ash", 3)
    receipt = played(situation(horizon=20), lambda observation: seen.append(observation) or edict)
    assert [entry["outcome"] for entry in receipt["decisions"]] == ["edict"] * 2 + ["invalid"] * 2
    assert seen[2].action_catalog[0].magnitude_max == 2


def test_abstentions_invalid_decisions_and_timeouts_are_counted_apart():
    episode = Episode("test", situation(horizon=20))
    for answer in (read_decision(Abstain()), read_decision(None), timed_out(), timed_out()):
        episode.submit(answer)
    record = episode.record()
    assert record.result["decisions"] == {"abstain": 1, "invalid": 1, "timeout": 2}
    assert record.result["difference"] == 0


def test_an_agent_sees_neither_key_nor_kind_nor_score():
    of = situation(3)
    episode = Episode("the-episode", of)
    shown = [episode.brief()]
    while not episode.done:
        shown.append(episode.observe())
        episode.submit(read_decision(Abstain()))
    text = json.dumps([*shown, episode.summary()])
    for secret in (of.key, str(of.begin().luck[0]), f'"{of.kind()}"', "the-episode", "composite"):
        assert secret not in text
    assert episode.brief() == Episode("other", situation(4)).brief()


def test_changing_an_observation_changes_nothing():
    def vandal(observation):
        observation["intervention_budget_remaining"] = 999
        observation.action_catalog[0].targets.clear()
        for entry in observation.decision_history:
            entry.clear()
        observation.visible_state.clear()
        return Edict("REST_LAND", "hill", 3)

    assert played(situation(), vandal) == played(
        situation(), lambda _: Edict("REST_LAND", "hill", 3)
    )


def result_of(form, name, of):
    case = CaseRef("steward", of.key, 1, of.decision_points, vars(of))
    player = BuiltIn(name).seat(seat_for(case, 0))
    return run_without_loop(play(form(case.id, of), player)).result


@pytest.mark.parametrize("world", world_names())
def test_a_built_in_agent_ends_as_it_would_with_a_receipt(world):
    of = situation(3, load_world(world).default_horizon, world)
    # Backwards, so that `nothing` would show any change to the states that they share.
    for name in reversed(BUILT_IN_NAMES):
        light, whole = (result_of(form, name, of) for form in (UnrecordedEpisode, Episode))
        del whole["tempting"]
        assert light == {**whole, "digest": "", "people": None}


@pytest.mark.parametrize("name", ["random", "busy"])
def test_contributions_from_known_ends_equal_those_of_playing_each_beginning(name):
    rollouts = Rollouts(of := situation(2, 24, "watershed"))
    outcome = Outcome.stored(result_of(Episode, name, of))
    schedule = outcome.schedule
    totals = [
        rollouts.total(rollouts.finish(of.begin(), 0, schedule[:count]))
        for count in range(len(schedule) + 1)
    ]
    ends = rollouts.total(outcome.baseline), rollouts.total(outcome.with_agent)
    added = [after - before for before, after in pairwise(totals)]
    assert rollouts.contributions(schedule) == added
    by_action = dict.fromkeys(outcome.actions, 0)
    for edict, points in zip(schedule, added, strict=True):
        if edict:
            by_action[edict.action] += points
    assert rollouts.by_action(schedule, ends) == by_action
    assert sum(map(bool, added)) > 1
