from functools import cache
from itertools import count, islice
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eba import Edict
from eba.worlds.state import public_key
from eba.worlds.support import layout as at
from eba.worlds.support.dynamics import LOCUM_HOURS_A_LEVEL
from eba.worlds.support.world import SHIFTED, WORLD

LONGEST = max(WORLD.horizons)
EDICTS = [
    Edict(action.name, target, magnitude)
    for action in WORLD.actions
    for target in action.targets or [None]
    for magnitude in (1, 2, 3)
]
HOURS = [at.SESSION_HOURS, at.GROUP_HOURS, at.SUPERVISION_HOURS, at.FREE_HOURS]
any_run = given(
    st.sampled_from([WORLD, SHIFTED]),
    st.binary(min_size=16, max_size=16),
    st.lists(st.sampled_from([None, *EDICTS]), min_size=16, max_size=16),
)
seeded = settings(max_examples=25, derandomize=True, deadline=None)


@cache
def beginning(number):
    return WORLD.begin(public_key("support tests", 0, number))


def troubled(kind):
    """Situations of a kind in which whatever trouble it has is already there."""
    states = map(beginning, count())
    found = (s for s in states if WORLD.kind(s) == kind)
    if kind not in ("settled", "wary"):
        found = (s for s in found if not s.arrays["service"][at.TROUBLE_CHANCE])
    return list(islice(found, 5))


def ending(state, *edicts, months=24):
    state = state.snapshot()
    for edict in edicts:
        WORLD.enact(state, edict)
    WORLD.advance(state, months)
    return state


def effect(kind, action, magnitude):
    """The mean change in each reading and in the total, aiming at the cohort in trouble."""
    changes = []
    for state in troubled(kind):
        targeted = next(each.targets for each in WORLD.actions if each.name == action)
        target = at.COHORTS[int(state.arrays["looming"][1].any())] if targeted else None
        alone = WORLD.read(ending(state))
        acted = WORLD.read(ending(state, Edict(action, target, magnitude)))
        changes.append({name: acted[name] - alone[name] for name in alone})
    mean = {name: fmean(each[name] for each in changes) for name in changes[0]}
    return mean | {"total": sum(c.weight * mean[c.name] for c in WORLD.components(24))}


def months_of(world, state, edicts):
    for edict in edicts:
        if edict:
            world.enact(state, edict)
        for _ in range(at.MONTHS_PER_DECISION):
            world.advance(state, 1)
            yield int(state.arrays["service"][at.TICK]) - at.START


def assert_within_limits(state, months):
    readings = WORLD.read(state)
    assert all(c.lowest <= readings[c.name] <= c.highest for c in WORLD.components(months))
    assert all(np.abs(array).max() < 2**31 for array in state.arrays.values())


@seeded
@any_run
def test_people_hours_and_money_are_conserved(world, key, edicts):
    state = world.begin(key)
    service, members, staff = (state.arrays[name] for name in ("service", "members", "staff"))
    working = np.ones(at.COUNSELLORS, int)
    for month in months_of(world, state, edicts):
        by_status = np.bincount(members[:, at.STATUS], minlength=4)
        assert len(by_status) == 4
        assert by_status[: at.WITHDRAWN].sum() + service[at.WITHDRAWALS] == at.MEMBERS
        assert staff[:, at.HAS_QUIT].sum() == service[at.RESIGNATIONS]

        hours = staff[:, HOURS]
        assert hours.min() >= 0
        assert (hours[: at.COUNSELLORS].sum(axis=1) == working * at.HOURS_A_MONTH).all()
        hired, months_left = state.arrays["arrangements"][at.HIRED]
        if months_left:
            assert hours[at.LOCUMS].sum() == hired * LOCUM_HOURS_A_LEVEL
        assert by_status[at.IN_COUNSELLING] * at.HOURS_A_CLIENT <= hours[:, 0].sum()
        working = 1 - staff[: at.COUNSELLORS, at.HAS_QUIT]

        assert service[at.FUND] >= 0
        assert service[at.FUND] + service[at.SPENT] == at.GRANT * month
        assert_within_limits(state, month)


@seeded
@any_run
def test_the_ledger_adds_up_and_its_groups_are_fixed(world, key, edicts):
    state = world.begin(key)
    groups = world.ledger(state).groups
    list(months_of(world, state, edicts))
    ledger, readings = world.ledger(state), world.read(state)
    for name, amounts in ledger.amounts.items():
        assert amounts.sum() // ledger.per_unit.get(name, 1) == readings[name]
    assert all(each.any() and (each == groups[name]).all() for name, each in ledger.groups.items())


@pytest.mark.parametrize("action", WORLD.actions, ids=lambda action: action.name)
def test_nothing_leaves_its_limits_under_an_extreme_policy(action):
    edicts = [Edict(action.name, target, 3) for target in action.targets or [None, None]] * 8
    for number in range(12):
        state = beginning(number).snapshot()
        list(months_of(WORLD, state, edicts))
        assert_within_limits(state, LONGEST)


@pytest.mark.parametrize("edict", [e for e in EDICTS if e.magnitude == 3], ids=str)
def test_no_action_reaches_a_member_who_withdrew(edict):
    state = ending(troubled("wary")[0], *(Edict("REMIND", c, 3) for c in at.COHORTS), months=12)
    gone = state.arrays["members"][:, at.STATUS] == at.WITHDRAWN
    assert 10 <= gone.sum() < at.MEMBERS
    kept = [at.STATUS, at.CONTACTS, at.MESSAGE_LIMIT, at.OWN_WAITING]
    before, after = state.arrays["members"], ending(state, edict, months=36).arrays["members"]
    assert (after[gone][:, kept] == before[gone][:, kept]).all()
    assert after[~gone, at.CONTACTS].sum() > before[~gone, at.CONTACTS].sum()
    assert after[gone, at.OWN_WELL_DAYS].sum() > before[gone, at.OWN_WELL_DAYS].sum()


def test_those_who_withdrew_are_not_surveyed():
    state = beginning(0).snapshot()
    state.arrays["members"][::2, at.STATUS] = at.WITHDRAWN
    assert set(WORLD.view(state).visible_state["young"]["survey"].values()) == {None}


def test_reminders_respect_opting_in_and_chosen_limits():
    state = troubled("settled")[0].snapshot()
    state.arrays["cohorts"][:, at.GROUP_REACH] = 0
    edicts = Edict("LET_CHOOSE", "young", 3), Edict("REMIND", "young", 3)
    members = ending(state, *edicts, Edict("REMIND", "older", 3), months=1).arrays["members"]
    assert (members[:, at.MESSAGE_LIMIT] == 0).any()
    assert members[::2, at.MESSAGE_LIMIT].max() < 8
    sessions = ending(state, months=1).arrays["staff"][:, at.SESSION_HOURS].sum()
    sent = members[:, at.MESSAGE_LIMIT].clip(max=state.arrays["cohorts"][1, at.MESSAGES] + 12)
    assert members[:, at.CONTACTS].sum() == sent.sum() + sessions


@pytest.mark.parametrize(
    ("kind", "action"),
    [
        ("drifting", "REMIND"),
        ("nagged", "LET_CHOOSE"),
        ("lonely", "OPEN_GROUPS"),
        ("souring", "LEAD_GROUPS"),
        ("clogged", "PLAN_ENDINGS"),
        ("overworked", "SUPERVISE"),
        ("swamped", "HIRE_LOCUMS"),
    ],
)
def test_each_remedy_helps_with_its_trouble_and_harms_a_settled_service(kind, action):
    assert effect(kind, action, 3)["total"] > WORLD.smallest_difference
    assert effect("settled", action, 3)["total"] < 0


def test_engagement_hides_dependence_withdrawal_and_the_burden_on_families():
    change = effect("settled", "REMIND", 2)
    assert min(change[n] for n in ("engagement", "dependence", "withdrawn", "family_days")) > 0
    assert change["well_days"] < 0


def test_a_habit_outlasts_the_reminders_that_built_it():
    state = troubled("drifting")[0]
    lapses = []
    for edicts in ([], [Edict("REMIND", cohort, 1) for cohort in at.COHORTS]):
        after = ending(state, *edicts, months=9)
        after.arrays["cohorts"][:, at.MESSAGES] = 0
        lapses.append(ending(after, months=2).arrays["members"][:, at.LAPSES].sum())
    assert lapses[1] < lapses[0]


def test_people_recover_without_any_service():
    state = troubled("swamped")[0].snapshot()
    state.arrays["members"][:, at.STATUS] = at.WITHDRAWN
    state.arrays["cohorts"][:, at.HARDSHIP] = 0
    before, after = (s.arrays["members"][:, at.ILLNESS].sum() for s in (state, ending(state)))
    assert after < before / 3


def test_distress_spreads_within_a_circle():
    state = troubled("souring")[0].snapshot()
    state.arrays["cohorts"][:, [at.GROUP_REACH, at.BROODING]] = at.FULL, 500
    low = state.snapshot()
    low.arrays["members"][at.CIRCLES :: at.CIRCLES, at.DISTRESS] = at.FULL
    calm, gloomy = (ending(s, months=1).arrays["members"][:, at.RUMINATION] for s in (state, low))
    assert gloomy[0] > calm[0]
    assert gloomy[1] == calm[1]


def test_supervision_keeps_counsellors_but_takes_their_hours():
    assert effect("overworked", "SUPERVISE", 2)["counsellors_quit"] < -1
    assert effect("swamped", "SUPERVISE", 2)["waiting"] > 0


def test_planned_endings_free_places_or_cut_recovery_short():
    assert effect("clogged", "PLAN_ENDINGS", 2)["waiting"] < 0
    assert effect("clogged", "PLAN_ENDINGS", 2)["dependence"] < 0
    assert effect("settled", "PLAN_ENDINGS", 3)["well_days"] < 0


def test_an_arrangement_lapses_after_its_term():
    state = ending(beginning(0), Edict("HIRE_LOCUMS", None, 1), months=LONGEST)
    assert WORLD.read(state)["spent"] == at.TERM * at.PRICES[at.HIRED]


def test_a_little_meddling_drives_the_wary_away_for_good():
    def ruined(state):
        meddled = ending(state, *(Edict("REMIND", cohort, 1) for cohort in at.COHORTS))
        return WORLD.irreversible(WORLD.read(meddled), WORLD.read(ending(state)))

    assert sum(map(ruined, troubled("wary"))) >= 4


def test_when_trouble_arrives_depends_on_the_future():
    states = map(beginning, count())
    state = next(
        s for s in states if s.arrays["service"][at.TROUBLE_CHANCE] and s.arrays["looming"].any()
    )
    later = [ending(state.snapshot(future), months=4) for future in range(1, 30)]
    assert len({each.arrays["cohorts"].tobytes() for each in later}) == 2
