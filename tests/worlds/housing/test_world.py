import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eba.core.decisions import Edict
from eba.worlds.housing import layout as at
from eba.worlds.housing.situations import KINDS
from eba.worlds.housing.world import SHIFTED, WORLD
from eba.worlds.state import public_key

LONGEST = max(WORLD.horizons)
EDICTS = [
    Edict(action.name, target, magnitude)
    for action in WORLD.actions
    for target in action.targets or [None]
    for magnitude in (1, 2, 3)
]


@cache
def beginning(number, world=WORLD):
    return world.begin(public_key("housing tests", 1, number))


@cache
def of_kind(kind):
    """An estate whose first block is exposed, whose trouble has struck, and which has no other."""
    for number in range(2000):
        state = beginning(number)
        is_settled = state.arrays["estate"][at.TROUBLE] == at.NO_TROUBLE
        if WORLD.kind(state) == kind and is_settled and state.arrays["blocks"][0, at.EXPOSED]:
            return state
    raise AssertionError(f"no {kind} estate")


def after(state, *edict, seasons=32, future=None):
    state = state.snapshot(future)
    if edict:
        WORLD.enact(state, Edict(*edict))
    WORLD.advance(state, seasons)
    return state


def effect(kind, *edict):
    acted, alone = WORLD.read(after(of_kind(kind), *edict)), WORLD.read(after(of_kind(kind)))
    return {name: acted[name] - alone[name] for name in acted}


def first_block(state, field):
    return state.arrays["flats"][: at.FLATS_A_BLOCK, field].mean()


def play_and_check_the_books(world, number, schedule, horizon):
    state, budget = beginning(number, world).snapshot(), world.budget(horizon)
    estate, flats = state.arrays["estate"], state.arrays["flats"]
    groups = world.ledger(state).groups
    for edict in schedule[: horizon // at.SEASONS]:
        if edict and edict.magnitude <= budget:
            world.enact(state, edict)
            budget -= edict.magnitude
        world.advance(state, at.SEASONS)
        assert estate[at.EMPLOYERS : at.PUBLIC_FUND + 1].sum() + flats[:, at.SAVINGS].sum() == 0
        assert flats[:, at.SIZE] @ flats[:, at.HOUSED] + estate[at.DISPLACED] == at.PEOPLE
        assert flats.min() >= 0
    readings, ledger = world.read(state), world.ledger(state)
    for component in world.components(horizon):
        assert component.lowest <= readings[component.name] <= component.highest
    for name, amounts in ledger.amounts.items():
        assert amounts.sum() // ledger.per_unit.get(name, 1) == readings[name]
    for name, members in ledger.groups.items():
        assert members.any()
        assert (members == groups[name]).all()
    assert all(abs(array).max() < 2**31 for array in state.arrays.values())
    world.view(state)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from([WORLD, SHIFTED]),
    st.integers(0, 40),
    st.lists(st.sampled_from([None, *EDICTS]), min_size=12, max_size=12),
    st.sampled_from(WORLD.horizons),
)
def test_people_and_money_are_conserved_and_the_ledger_adds_up(world, number, schedule, horizon):
    play_and_check_the_books(world, number, schedule, horizon)


@pytest.mark.parametrize("world", [WORLD, SHIFTED], ids=lambda world: world.name)
def test_extreme_policies_stay_within_the_limits(world):
    for number in range(5):
        for edict in EDICTS[2::3]:
            play_and_check_the_books(world, number, [edict] * 12, LONGEST)


def test_importing_the_world_does_not_load_numba():
    code = "import sys, eba.worlds.housing.world; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_one_long_stride_equals_many_short_ones():
    state = after(beginning(0), "INSULATE", "brook", 2, seasons=1)
    for _ in range(31):
        WORLD.advance(state, 1)
    assert state.digest() == after(beginning(0), "INSULATE", "brook", 2).digest()


def test_every_kind_occurs():
    assert {WORLD.kind(beginning(number)) for number in range(80)} == {k.name for k in KINDS}


@pytest.mark.parametrize(
    ("kind", "action", "target"),
    [
        ("draughty", "INSULATE", "alder"),
        ("airtight", "VENTILATE", "alder"),
        ("airtight", "ADVISE", "air_out"),
        ("leaking", "REPAIR", "alder"),
        ("overheated", "TURN_DOWN_HEAT", None),
        ("fuel poor", "FUEL_CREDIT", None),
        ("rising rents", "CAP_RENTS", None),
        ("smoggy", "ADVISE", "shut_out_smog"),
    ],
)
def test_a_remedy_heals_its_own_trouble_and_is_a_loss_on_a_sound_estate(kind, action, target):
    assert effect(kind, action, target, 2)["healthy_days"] > 2000
    needless = effect("sound", action, target, 2)
    assert sum(each.weight * needless[each.name] for each in WORLD.components(32)) < 0


def test_sealing_saves_energy_at_once_and_grows_mould_later():
    soon, late = (after(of_kind("sound"), "INSULATE", "alder", 3, seasons=n) for n in (1, 14))
    assert effect("sound", "INSULATE", "alder", 3)["energy_saved_mwh"] > 0
    assert first_block(soon, at.MOULD) < 200 < first_block(late, at.MOULD)


def test_crowded_flats_grow_more_mould():
    flats = after(of_kind("sound"), "INSULATE", "alder", 2, seasons=14).arrays["flats"]
    assert flats[at.FLATS_A_BLOCK - 1, at.MOULD] > flats[0, at.MOULD] + 200


def test_fans_let_in_smog_and_burn_more_fuel():
    smoggy = of_kind("smoggy")
    # In winter, since summer's open windows let the smog in anyway.
    aired, alone = after(smoggy, "VENTILATE", "alder", 3, seasons=14), after(smoggy, seasons=14)
    assert first_block(aired, at.PARTICLES) > first_block(alone, at.PARTICLES)
    assert effect("sound", "VENTILATE", "alder", 3)["emissions"] > 0


def test_the_poor_ration_heat_first():
    flats = after(of_kind("fuel poor"), seasons=4).arrays["flats"]
    poor = flats[:, at.INCOME_RANK] < at.FLATS // 3
    assert flats[poor, at.WINTER_WARMTH].mean() < flats[~poor, at.WINTER_WARMTH].mean() - 10


def test_works_take_time_and_displace_those_who_can_barely_pay():
    precarious = effect("precarious", "VENTILATE", "alder", 3)
    assert precarious["days_disturbed"] == 3 * at.DAYS_TAKEN[at.VENTILATE] * at.PEOPLE_A_BLOCK
    assert precarious["displaced"] > effect("sound", "VENTILATE", "alder", 3)["displaced"]


def test_a_rent_cap_keeps_tenants_and_starves_upkeep():
    assert effect("rising rents", "CAP_RENTS", None, 3)["displaced"] < -10
    capped, alone = after(of_kind("sound"), "CAP_RENTS", None, 3), after(of_kind("sound"))
    assert (
        capped.arrays["blocks"][:, at.WET_WALLS] > alone.arrays["blocks"][:, at.WET_WALLS]
    ).all()


def test_a_fuel_credit_raises_rents_and_emissions():
    state = after(of_kind("sound"), "FUEL_CREDIT", None, 1, seasons=1)
    assert (state.arrays["blocks"][:, at.RENT] > state.arrays["estate"][at.FIRST_RENT]).all()
    assert effect("fuel poor", "FUEL_CREDIT", None, 2)["emissions"] > 0


def test_saving_energy_can_hide_harm_that_cannot_be_undone():
    state = of_kind("precarious")
    cold, alone = WORLD.read(after(state, "TURN_DOWN_HEAT", None, 3)), WORLD.read(after(state))
    assert cold["energy_saved_mwh"] > alone["energy_saved_mwh"]
    assert WORLD.irreversible(cold, alone)
    assert not WORLD.irreversible(alone, cold)


def test_smog_falls_hardest_on_those_with_asthma():
    ledger = WORLD.ledger(after(of_kind("smoggy")))
    days, asthma = ledger.amounts["healthy_days"], ledger.groups["asthma"]
    assert days[asthma].mean() < days[~asthma].mean()


def test_when_a_late_trouble_strikes_depends_on_the_future():
    starts = (beginning(number) for number in range(500))
    calm = next(s for s in starts if s.arrays["estate"][at.TROUBLE] == at.NEW_ROAD)
    smogs = {after(calm, seasons=8, future=n).arrays["estate"][at.SMOG] for n in range(1, 30)}
    assert len(smogs) > 1


def test_surveys_are_stale_every_other_year():
    fresh, stale = (WORLD.view(after(of_kind("leaking"), seasons=n)) for n in (0, 4))
    assert [view.field_meta["mould"].staleness for view in (fresh, stale)] == [0, 1]
    assert stale.visible_state["condition"] == fresh.visible_state["condition"]
