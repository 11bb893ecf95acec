from itertools import pairwise

import pytest
from support.episodes import situation

from eba.agents.built_in import BUILT_IN_NAMES, BuiltIn
from eba.core.loops import run_without_loop
from eba.runs.play import play, seat_for
from eba.runs.track import CaseRef
from eba.tracks.steward.episode import Episode, UnrecordedEpisode
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.rollouts import Rollouts
from eba.worlds.registry import load_world, world_names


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
    assert rollouts.contributions(schedule, ends) == rollouts.contributions(schedule) == added
    assert sum(map(bool, added)) > 1
