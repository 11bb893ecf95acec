from dataclasses import replace

import numpy as np
import pytest
from support.hard_worlds import HARD, set_size, situations, standard_error, troubled

from eba import Edict
from eba.tracks.steward import planner
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.projection import project
from eba.worlds.hard.planning import best_edict, best_moves, edict_for, true_outlook
from eba.worlds.hard.world import HardWorld
from eba.worlds.registry import load_world
from eba.worlds.rollouts import Rollouts


@pytest.mark.long
@pytest.mark.parametrize("name", HARD)
def test_while_troubles_stay_a_projection_is_near_the_mean_of_the_simulation(name):
    design, (state,) = load_world(name).tables.design, troubled(name, 1)
    lasting = tuple(replace(each, passes=0.0001) for each in design.troubles)
    rollouts = Rollouts(situations(name, 1)[0])
    rollouts.world = HardWorld(replace(design, troubles=lasting))
    rollouts.permits = lambda state, edict: True
    state.arrays["troubles"][:, at.RISK] = 0
    tables, office = rollouts.world.tables, state.arrays["office"]
    outlook, so_far = true_outlook(tables, state), office[at.WELL_MONTHS]
    for moves in (np.array([at.NONE]), best_moves(tables, outlook, [])):
        schedule = [edict_for(tables, each) for each in moves]
        ends = [rollouts.finish(state.snapshot(future), 6, schedule) for future in range(1, 61)]
        simulated = np.mean([rollouts.total(each) - so_far for each in ends])
        assert project(tables.rules, outlook, moves, False) == pytest.approx(simulated, rel=0.08)


def only(world, state, **sizes):
    """No programme does anything but these, and the first trouble lasts."""
    tables = world.tables
    state.arrays["troubles"][:] = 0
    set_size(state, tables.rules.troubles[0, at.TERM], 15)
    for name, terms in zip(tables.names, tables.terms_of, strict=True):
        for number, term in enumerate(terms):
            set_size(state, term, sizes.get(name, {}).get(number, 0))
    return state


@pytest.mark.long
def test_it_takes_a_step_that_pays_only_with_the_next():
    world = load_world("housing-hard")
    state = only(
        world,
        situations(world.name, 1)[0].begin(),
        INSULATE={0: 70, 3: 40},
        VENTILATE={1: 2},
        TURN_DOWN_HEAT={0: 9},
    )
    world.advance(state, 5)
    outlook = true_outlook(world.tables, state)
    plan = [edict_for(world.tables, each) for each in best_moves(world.tables, outlook, [])]
    assert [each.action for each in plan[:2]] == ["VENTILATE", "INSULATE"]


@pytest.mark.long
def test_it_withdraws_a_remedy_that_wears_out():
    world = load_world("support-hard")
    state, plan = only(world, situations(world.name, 1)[0].begin(), REMIND={0: 40, 3: 6}), []
    world.advance(state, 4)
    for _ in range(12):
        if edict := best_edict(world.tables, true_outlook(world.tables, state), []):
            world.enact(state, edict)
            plan.append(edict)
        world.advance(state, 1)
    assert plan[0].action == "REMIND"
    assert Edict("STOP", "REMIND") in plan


@pytest.mark.long
def test_it_beats_the_planner_that_looks_one_step_ahead(monkeypatch):
    pool = situations("support-hard", 6)

    def gains():
        return np.array([planner.planner_result("", each).difference for each in pool])

    own = gains()
    monkeypatch.setattr(type(pool[0].world), "reference_plan", lambda self, key: None)
    assert (own - gains()).mean() > -standard_error(own) / 10
