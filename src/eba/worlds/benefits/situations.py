"""Makes an office from a key. Some work well, and the others each fail in a way of their own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from eba.worlds.benefits import layout as at
from eba.worlds.benefits.dynamics import pass_months
from eba.worlds.benefits.layout import Table
from eba.worlds.draws import Dice, Span
from eba.worlds.state import State, luck_of


@dataclass(frozen=True)
class Kind:
    """A trouble, as ranges of changes to the conditions."""

    name: str
    share: int
    changes: Mapping[int, Span] = field(default_factory=dict)


KINDS = (
    Kind("sound", 24),
    Kind("unheard", 14, {at.UNHEARD: (880, 990)}),
    Kind("baffling forms", 14, {at.BAFFLED: (560, 860)}),
    Kind("slow documents", 11, {at.DOCUMENT_WEEKS: (6, 10), at.HOPEFUL: (30, 90)}),
    Kind("jammed", 14, {at.STAFF_HOURS: (-125, -80)}),
    Kind(
        "leaking",
        12,
        {
            at.HOPEFUL: (300, 500),
            at.LEAK: (700, 850),
            at.GRANT: (-700, -300),
            at.STAFF_HOURS: (90, 130),
        },
    ),
    Kind("rent shock", 12, {at.RENT_RISE: (42, 75), at.GRANT: (1600, 2200)}),
)


@dataclass(frozen=True)
class District:
    """The ranges that an office and its households are drawn from, before any trouble."""

    conditions: Mapping[int, Span]
    group_sizes: tuple[Span, ...] = ((34, 46),) * len(at.GROUPS)
    shortfall: Span = (72, 98)
    cushion: Span = (0, 400)
    late_share: int = 40
    """The percentage of first troubles that set in after the agent has arrived."""
    second_share: int = 40


TOWN = District(
    {
        at.STAFF_HOURS: (235, 280),
        at.GRANT: (6000, 6300),
        at.DOCUMENT_WEEKS: (0, 2),
        at.HOPEFUL: (25, 80),
        at.LEAK: (60, 140),
        at.LANDLORD_PATIENCE: (300, 520),
        at.CHARITY_SPARE: (1, 4),
        at.REACH: (760, 900),
        at.FORM_ERRORS: (40, 100),
    }
)
COUNTRYSIDE = replace(
    TOWN,
    conditions={
        **TOWN.conditions,
        at.STAFF_HOURS: (255, 320),
        at.GRANT: (5700, 6100),
        at.DOCUMENT_WEEKS: (1, 4),
        at.LANDLORD_PATIENCE: (450, 700),
        at.CHARITY_SPARE: (0, 1),
        at.REACH: (600, 780),
        at.FORM_ERRORS: (80, 160),
    },
    group_sizes=((16, 26), (44, 56), (52, 66)),
    shortfall=(65, 105),
    cushion=(0, 250),
    late_share=50,
    second_share=55,
)


def generate(key: bytes, *, shifted: bool) -> State:
    district = COUNTRYSIDE if shifted else TOWN
    dice = Dice(luck_of(key), at.FOR_SITUATION)
    kind = KINDS[dice.weighted(each.share for each in KINDS)]
    office = np.zeros(at.OFFICE_ENTRIES, np.int64)
    conditions = _conditions(dice, district, kind)
    orders = np.zeros((at.LEVERS, at.ORDER_COLUMNS), np.int64)
    homes = _homes(dice, district)
    office[at.KIND], office[at.FUND] = KINDS.index(kind), conditions[0, at.GRANT] // 2
    delays = homes[:, at.DELAY].copy()

    # The queue, the debts and the first reports come from running the standard process.
    pass_months(luck_of(key), at.PAST_MONTHS, office, conditions, orders, homes)
    office[at.GRANTED : at.RECENT_CLOSED] = 0
    homes[:, at.RECEIVED :] = 0
    # Whoever was evicted earlier has a new tenancy, and nobody starts beyond help.
    homes[:, at.DELAY] = delays
    homes[:, at.BALANCE] = np.maximum(homes[:, at.BALANCE], -at.AWARD)
    arrays = {"office": office, "conditions": conditions, "orders": orders, "homes": homes}
    return State(key, luck_of(key), arrays)


def _conditions(dice: Dice, district: District, kind: Kind) -> Table:
    conditions = np.zeros((3, at.CONDITION_COLUMNS), np.int64)
    for column, span in district.conditions.items():
        conditions[0, column] = dice.within(span)
    if dice.percent(district.late_share):
        troubles = [(kind, 0, dice.within((150, 300)))]
    else:
        troubles = [(kind, dice.within((-8, -3)), at.SURE)]
    if kind.changes and dice.percent(district.second_share):
        others = [other for other in KINDS if other.changes and other is not kind]
        second = others[dice.weighted(other.share for other in others)]
        troubles.append((second, 3, dice.within((60, 140))))
    for row, (trouble, start, risk) in enumerate(troubles, 1):
        conditions[row, at.LOOMS_FROM], conditions[row, at.RISK] = at.PAST_MONTHS + start, risk
        group = dice.within((0, len(at.GROUPS) - 1))
        for column, span in trouble.changes.items():
            of_one_group = column in (at.UNHEARD, at.BAFFLED)
            conditions[row, column + group * of_one_group] = dice.within(span)
    return conditions


def _homes(dice: Dice, district: District) -> Table:
    homes = np.zeros((at.HOUSEHOLDS, at.HOME_COLUMNS), np.int64)
    for group, size in enumerate(district.group_sizes):
        homes[_sample_homes(dice, dice.within(size)), at.BARRIERS] |= 1 << group
    homes[_sample_homes(dice, at.RENTERS), at.RENTS] = 1
    for who, home in enumerate(homes):
        home[at.SHORTFALL] = dice.within(district.shortfall)
        home[at.CUSHION] = home[at.BALANCE] = dice.within(district.cushion)
        # Medical evidence and the post each take a week more.
        slowed = sum(home[at.BARRIERS] >> group & 1 for group in (at.DISABLED, at.OFFLINE))
        home[at.DELAY] = dice.within((0, 2)) + slowed
        if who < at.ELIGIBLE and dice.within((0, 9)):
            home[at.IN_NEED], home[at.STAGE] = 1, at.AWARDED
            home[at.PAID_UNTIL] = at.RENEWAL_MONTHS + who % (at.AWARD_MONTHS - 1)
    return homes


def _sample_homes(dice: Dice, size: int) -> list[int]:
    return sorted(range(at.HOUSEHOLDS), key=lambda _: dice.within((0, 2**30)))[:size]
