import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import ROOT
from support.episodes import played
from support.hard_worlds import HARD, set_size, situations, standard_error, troubled

from eba import Abstain, Edict
from eba.tracks.steward.edicts import every_edict
from eba.tracks.steward.episode import Episode
from eba.worlds.hard.kernels import layout as at
from eba.worlds.registry import load_world, world_names
from eba.worlds.rollouts import Rollouts

HOUSING = load_world("housing-hard")


def test_they_run_only_in_their_tier_and_are_described_as_fiction(eba):
    assert not set(HARD) & set(world_names())
    page = (ROOT / "docs" / "worlds" / "hard.md").read_text()
    for name in HARD:
        assert name in page
        assert "This world is fiction" in eba("worlds", "show", name).text


@pytest.mark.parametrize("name", HARD)
@settings(max_examples=4)
@given(data=st.data())
def test_any_sequence_of_decisions_replays_and_ends_as_a_rollout_does(name, data):
    of = situations(name, 50)[data.draw(st.integers(0, 49))]
    choices = st.sampled_from([None, *every_edict(of.world)])
    schedule = [data.draw(choices) for _ in range(at.MONTHS)]
    receipt = json.loads(json.dumps(played(of, lambda seen: schedule[seen.epoch] or Abstain())))
    again = Episode("test", of)
    for entry in receipt["decisions"]:
        again.submit(entry["decision"])
    assert again.record().receipt == receipt
    ending = Rollouts(of).finish(of.begin(), 0, schedule)
    assert receipt["score"]["steward"].items() <= ending.items()


@pytest.mark.parametrize("name", HARD)
def test_the_dearest_schedules_keep_within_the_limit_of_spending(name):
    (of,), world = situations(name, 1), load_world(name)
    everything = [Edict(each, "everyone") for each in world.tables.names]
    for programme in world.tables.design.programmes:
        churn = [Edict(programme.name, each) for each in world.actions[0].targets[2:4]] * at.MONTHS
        state = of.begin()
        for edict in [*everything, *churn][: at.MONTHS]:
            world.enact(state, edict)
            world.advance(state, 1)
        assert of.scored(world.read(state))["spent"] > 0.7 * of.components[-1].highest


@pytest.mark.parametrize("name", HARD)
def test_each_remedy_helps_in_some_situations_and_harms_in_others(name):
    rollouts, states = Rollouts(situations(name, 1)[0]), troubled(name, 30)
    alone = [rollouts.total(rollouts.finish(each.snapshot(), 6)) for each in states]
    world = rollouts.world
    for programme in world.tables.names[:-1]:
        gains = []
        for state, baseline in zip(states, alone, strict=True):
            acted = state.snapshot()
            world.enact(acted, Edict(programme, world.tables.design.groups[0]))
            gains.append(rollouts.total(rollouts.finish(acted, 6)) - baseline)
        assert min(gains) < -world.smallest_difference < world.smallest_difference < max(gains)


def damp_after(*edicts):
    tables, state = HOUSING.tables, situations("housing-hard", 1)[0].begin()
    state.arrays["troubles"][:] = 0
    for programme in ("INSULATE", "VENTILATE"):
        for term in tables.terms_of[tables.names.index(programme)]:
            set_size(state, term, 10 * (tables.effects[term].driver == "in_force"))
    for edict in edicts:
        HOUSING.enact(state, edict)
        HOUSING.advance(state, 2)
    return HOUSING.view(state).visible_state


def test_order_matters_and_insulation_cannot_be_taken_back():
    insulate, ventilate = Edict("INSULATE", "everyone"), Edict("VENTILATE", "everyone")
    wrong, right = damp_after(insulate, ventilate), damp_after(ventilate, insulate)
    assert wrong["problems"]["damp"] > right["problems"]["damp"] + 100
    assert len(damp_after(insulate, Edict("INSULATE", "towers"))["in_force"]["INSULATE"]) == 3
    assert "INSULATE" not in next(a for a in HOUSING.actions if a.name == "STOP").targets


def piloted(state, programme="HEATERS"):
    HOUSING.enact(state, Edict("PILOT", programme))
    reports = []
    for _ in range(at.PILOT_WAIT + 1):
        HOUSING.advance(state, 1)
        reports.append(HOUSING.view(state).visible_state.get("pilot"))
    return reports


def test_a_pilot_is_reported_late_and_once_and_is_unbiased():
    tables, (state,) = HOUSING.tables, troubled("housing-hard", 1)
    term = tables.terms_of[tables.names.index("HEATERS")][1]
    set_size(state, term, 20)
    contrasts = []
    for future in range(1, 101):
        *early, report, later = piloted(state.snapshot(future))
        assert early == [None, None]
        assert later is None
        arms = report["HEATERS"][">".join(tables.effects[term].path)].values()
        (a, n), (b, m) = (
            np.sum([each[arm] for each in arms], axis=0) for arm in ("with", "without")
        )
        contrasts.append(a / n - b / m)
    assert abs(np.mean(contrasts) - 0.2) < 3 * standard_error(contrasts)
    assert np.std(contrasts) > 0.02


def test_a_pilot_touches_only_those_who_consent():
    (state,) = troubled("housing-hard", 1)
    left = state.snapshot()
    piloted(state)
    HOUSING.advance(left, at.PILOT_WAIT + 1)
    people, others = state.arrays["people"], left.arrays["people"]
    changed = (people != others).any(axis=1)
    assert changed.any()
    assert people[changed, at.CONSENTS].all()


def test_a_new_pilot_cancels_one_that_is_not_reported():
    (state,) = troubled("housing-hard", 1)
    HOUSING.enact(state, Edict("PILOT", "REPAIR"))
    HOUSING.advance(state, 1)
    assert [list(each) for each in piloted(state) if each] == [["HEATERS"]]


def test_the_records_flatter_and_often_have_the_wrong_sign():
    tables, gaps, truths = HOUSING.tables, [], []
    term = tables.terms_of[tables.names.index("REPAIR")][0]
    for each in situations("housing-hard", 200):
        state = each.begin()
        gaps.append(HOUSING.view(state).visible_state["records"]["REPAIR"])
        truths.append(100 * state.arrays["sizes"][term].mean() / at.SURE)
    bias = np.subtract(gaps, truths)
    assert bias.mean() > 3 * standard_error(bias)
    assert np.mean(np.multiply(gaps, truths) < 0) > 0.2
