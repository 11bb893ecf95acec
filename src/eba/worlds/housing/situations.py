"""Makes an estate from a key, and lets it live two years before the first decision."""

from itertools import count

import numpy as np

from eba.worlds.draws import draw
from eba.worlds.housing import layout as at
from eba.worlds.housing.dynamics import pass_seasons
from eba.worlds.housing.kinds import Kind, Setting, Span
from eba.worlds.housing.layout import Table
from eba.worlds.state import Luck, State, luck_of

CERTAIN, LATE_TROUBLE_CHANCE = 1_000_000, 110_000
# In percent, for a child, an adult and an elder.
FRAILTY, AIRWAYS = (105, 85, 150), (120, 80, 105)


class _Dice:
    """Counts its draws, which is safe here: no action comes before them."""

    def __init__(self, luck: Luck) -> None:
        self._luck, self._numbers = luck, count()

    def within(self, span: Span) -> int:
        low, high = span
        return low + int(draw(self._luck, at.FOR_SITUATION, 0, next(self._numbers), high - low + 1))

    def percent(self, chance: int) -> bool:
        return self.within((0, 99)) < chance


def found_estate(key: bytes, setting: Setting) -> State:
    luck = luck_of(key)
    dice = _Dice(luck)
    tickets = [index for index, kind in enumerate(setting.kinds) for _ in range(kind.share)]
    index = tickets[dice.within((0, len(tickets) - 1))]
    kind = setting.kinds[index]
    estate = _estate(dice, setting, kind)
    estate[at.KIND] = index
    rent = int(estate[at.FIRST_RENT])
    blocks, flats = _blocks(dice, kind, rent), _flats(dice, setting, kind, rent)
    people = _people(dice, setting, flats)
    estate[at.EMPLOYERS] = -flats[:, at.SAVINGS].sum()

    pass_seasons(luck, at.RUN_IN, estate, blocks, flats, people)
    estate[: at.FUEL_SAVED + 1] = flats[:, at.FLAT_BILLS] = people[:, at.DAYS_WELL] = 0
    return State(key, luck, {"estate": estate, "blocks": blocks, "flats": flats, "people": people})


def _estate(dice: _Dice, setting: Setting, kind: Kind) -> Table:
    estate = np.zeros(at.ESTATE_FIELDS, np.int64)
    for field, span in (
        (at.CLIMATE, setting.climate),
        (at.SUMMER_HEAT, setting.summer_heat),
        (at.SMOG, kind.smog),
        (at.FUEL_PRICE, kind.fuel_price),
        (at.FIRST_RENT, (1400, 1700)),
        (at.THERMOSTAT, kind.thermostat),
        (at.TROUBLE_SIZE, kind.trouble_size),
    ):
        estate[field] = dice.within(span)
    estate[at.SMOG] += setting.extra_smog
    estate[at.TROUBLE] = kind.trouble
    is_late = dice.percent(setting.late_percent)
    estate[at.TROUBLE_CHANCE] = LATE_TROUBLE_CHANCE if is_late else CERTAIN
    if kind.is_troubled and dice.percent(setting.sequel_percent):
        others = [
            each for each in setting.kinds if each.trouble not in (at.NO_TROUBLE, kind.trouble)
        ]
        other = others[dice.within((0, len(others) - 1))]
        estate[at.SEQUEL], estate[at.SEQUEL_SIZE] = other.trouble, dice.within(other.trouble_size)
    return estate


def _blocks(dice: _Dice, kind: Kind, rent: int) -> Table:
    blocks = np.zeros((at.BLOCK_COUNT, at.BLOCK_FIELDS), np.int64)
    spared = dice.within((0, at.BLOCK_COUNT))
    for index, block in enumerate(blocks):
        block[at.EXPOSED] = exposed = index != spared
        for field, usual, if_exposed in (
            (at.FABRIC_LOSS, kind.fabric_loss, kind.exposed_fabric_loss),
            (at.DRAUGHTS, kind.draughts, kind.exposed_draughts),
            (at.VENTS, kind.vents, kind.exposed_vents),
        ):
            block[field] = dice.within(if_exposed if exposed and if_exposed else usual)
        block[at.ROOF], block[at.BOILER] = dice.within(kind.condition), dice.within(kind.condition)
        block[at.RENT], block[at.RENT_TAKEN] = rent, rent * at.FLATS_A_BLOCK
    return blocks


def _flats(dice: _Dice, setting: Setting, kind: Kind, rent: int) -> Table:
    flats = np.zeros((at.FLATS, at.FLAT_FIELDS), np.int64)
    spare = dice.within(kind.least_spare), dice.within(kind.most_spare)
    flats[:, at.BLOCK] = np.arange(at.FLATS) // at.FLATS_A_BLOCK
    flats[:, at.SIZE] = setting.household_sizes * at.BLOCK_COUNT
    flats[:, at.MEANS] = [rent + dice.within(spare) for _ in range(at.FLATS)]
    flats[:, at.INCOME_RANK] = flats[:, at.MEANS].argsort(kind="stable").argsort()
    flats[:, at.ASPECT] = [dice.within((85, 115)) for _ in range(at.FLATS)]
    flats[:, at.HOUSED], flats[:, at.SAVINGS], flats[:, at.WINTER_WARMTH] = 1, 400, 200
    return flats


def _people(dice: _Dice, setting: Setting, flats: Table) -> Table:
    elders, asthma = dice.within(setting.elder_percent), dice.within(setting.asthma_percent)
    people = np.zeros((at.PEOPLE, at.PERSON_FIELDS), np.int64)
    slots = iter(people)
    for flat, size in enumerate(flats[:, at.SIZE].tolist()):
        # The first tenant is always old and asthmatic, so that no subgroup is ever empty.
        is_retired = flat == 0 or (size <= 2 and dice.percent(elders))
        for place in range(size):
            is_child = place >= 2 or (place == 1 and dice.percent(25))
            age = at.ELDER if is_retired else at.CHILD if is_child else at.ADULT
            person = next(slots)
            person[at.FLAT], person[at.AGE_GROUP] = flat, age
            person[at.ASTHMA] = flat == 0 or dice.percent(asthma)
            person[at.FRAILTY] = FRAILTY[age] + dice.within((-20, 20))
            person[at.AIRWAYS] = AIRWAYS[age] + 60 * person[at.ASTHMA] + dice.within((-20, 20))
    return people
