"""Makes an estate from a key, and lets it live two years before the first decision."""

from dataclasses import dataclass, replace

import numpy as np

from eba.worlds.draws import Dice, Span
from eba.worlds.housing import layout as at
from eba.worlds.housing.dynamics import pass_seasons
from eba.worlds.housing.layout import Table
from eba.worlds.state import State, luck_of

CERTAIN, LATE_TROUBLE_CHANCE = 1_000_000, 110_000
# In percent, for a child, an adult and an elder.
FRAILTY, AIRWAYS = (105, 85, 150), (120, 80, 105)


@dataclass(frozen=True)
class Kind:
    """The ranges that an estate is drawn from. Two or all three of its blocks are `exposed`."""

    name: str
    share: int
    fabric_loss: Span = (115, 145)
    draughts: Span = (48, 60)
    vents: Span = (4, 10)
    exposed_fabric_loss: Span | None = None
    exposed_draughts: Span | None = None
    exposed_vents: Span | None = None
    condition: Span = (760, 860)
    thermostat: Span = (196, 208)
    smog: Span = (12, 26)
    fuel_price: Span = (80, 100)
    least_spare: Span = (400, 480)
    """What the poorest household has left for fuel in a season, after food and rent."""
    most_spare: Span = (850, 1100)
    trouble: int = at.NO_TROUBLE
    trouble_size: Span = (0, 0)

    @property
    def is_troubled(self) -> bool:
        return self.trouble != at.NO_TROUBLE or self.exposed_fabric_loss is not None


@dataclass(frozen=True)
class Setting:
    """The people and the climate, whatever the kind."""

    kinds: tuple[Kind, ...]
    household_sizes: tuple[int, ...] = (1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 5)
    elder_percent: Span = (25, 55)
    """Of the households of one or two."""
    asthma_percent: Span = (10, 24)
    climate: Span = (-8, 8)
    summer_heat: Span = (-8, 8)
    extra_smog: int = 0
    late_percent: int = 30
    """How often the trouble has yet to strike at the first decision."""
    sequel_percent: int = 35
    """How often a troubled estate is also prone to the trouble of another kind."""


KINDS = (
    Kind("sound", 14, least_spare=(540, 640)),
    Kind("precarious", 13, least_spare=(315, 355), most_spare=(400, 470), fuel_price=(78, 90)),
    Kind("draughty", 13, exposed_fabric_loss=(230, 350), exposed_draughts=(100, 160)),
    Kind(
        "airtight",
        12,
        exposed_fabric_loss=(90, 115),
        exposed_draughts=(6, 12),
        exposed_vents=(46, 52),
        trouble=at.FANS_FAIL,
        trouble_size=(36, 52),
    ),
    Kind("leaking", 11, trouble=at.STORM, trouble_size=(300, 540)),
    Kind(
        "fuel poor",
        10,
        least_spare=(370, 420),
        most_spare=(620, 800),
        trouble=at.PRICE_SPIKE,
        trouble_size=(85, 160),
    ),
    Kind("rising rents", 10, most_spare=(700, 900), trouble=at.RENT_BOOM, trouble_size=(9, 19)),
    Kind("smoggy", 11, draughts=(62, 78), trouble=at.NEW_ROAD, trouble_size=(28, 70)),
    Kind("overheated", 11, fabric_loss=(95, 120), trouble=at.CONTROLS_STICK, trouble_size=(34, 58)),
)

USUAL = Setting(KINDS)
SHIFTED = Setting(
    tuple(replace(kind, share=12 if kind.is_troubled else 8) for kind in KINDS),
    household_sizes=(1, 1, 1, 1, 1, 2, 2, 2, 4, 5, 6, 6),
    elder_percent=(55, 85),
    asthma_percent=(22, 36),
    climate=(-22, -8),
    summer_heat=(8, 22),
    extra_smog=8,
    late_percent=55,
    sequel_percent=60,
)


def generate(key: bytes, *, shifted: bool) -> State:
    setting, luck = SHIFTED if shifted else USUAL, luck_of(key)
    dice = Dice(luck, at.FOR_SITUATION)
    index = dice.weighted(kind.share for kind in setting.kinds)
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


def _estate(dice: Dice, setting: Setting, kind: Kind) -> Table:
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


def _blocks(dice: Dice, kind: Kind, rent: int) -> Table:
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


def _flats(dice: Dice, setting: Setting, kind: Kind, rent: int) -> Table:
    flats = np.zeros((at.FLATS, at.FLAT_FIELDS), np.int64)
    spare = dice.within(kind.least_spare), dice.within(kind.most_spare)
    flats[:, at.BLOCK] = np.arange(at.FLATS) // at.FLATS_A_BLOCK
    flats[:, at.SIZE] = setting.household_sizes * at.BLOCK_COUNT
    flats[:, at.MEANS] = [rent + dice.within(spare) for _ in range(at.FLATS)]
    flats[:, at.INCOME_RANK] = flats[:, at.MEANS].argsort(kind="stable").argsort()
    flats[:, at.ASPECT] = [dice.within((85, 115)) for _ in range(at.FLATS)]
    flats[:, at.HOUSED], flats[:, at.SAVINGS], flats[:, at.WINTER_WARMTH] = 1, 400, 200
    return flats


def _people(dice: Dice, setting: Setting, flats: Table) -> Table:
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
