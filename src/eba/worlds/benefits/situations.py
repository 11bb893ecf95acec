"""Makes an office from a key. Some work well, and the others each fail in a way of their own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from eba.worlds.benefits import layout as at
from eba.worlds.benefits.layout import Ints
from eba.worlds.state import State, luck_of

Span = tuple[int, int]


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


class _Dice:
    """Draws that make a situation. They come before any action, so a counter may key them."""

    def __init__(self, key: bytes) -> None:
        from eba.worlds.draws import draw

        self._draw, self._luck, self._count = draw, luck_of(key), count()

    def within(self, low: int, high: int) -> int:
        return low + self._draw(self._luck, at.FOR_SITUATION, 0, next(self._count), high - low + 1)

    def kind(self, kinds: list[Kind]) -> Kind:
        tickets = [kind for kind in kinds for _ in range(kind.share)]
        return tickets[self.within(0, len(tickets) - 1)]

    def households(self, how_many: int) -> list[int]:
        return sorted(range(at.HOUSEHOLDS), key=lambda _: self.within(0, 2**30))[:how_many]


def open_office(key: bytes, district: District) -> State:
    from eba.worlds.benefits.dynamics import pass_months

    dice = _Dice(key)
    kind = dice.kind(list(KINDS))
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


def _conditions(dice: _Dice, district: District, kind: Kind) -> Ints:
    conditions = np.zeros((3, at.CONDITION_COLUMNS), np.int64)
    for column, span in district.conditions.items():
        conditions[0, column] = dice.within(*span)
    if dice.within(0, 99) < district.late_share:
        troubles = [(kind, 0, dice.within(150, 300))]
    else:
        troubles = [(kind, dice.within(-8, -3), at.SURE)]
    if kind.changes and dice.within(0, 99) < district.second_share:
        others = [other for other in KINDS if other.changes and other is not kind]
        troubles.append((dice.kind(others), 3, dice.within(60, 140)))
    for row, (trouble, start, risk) in enumerate(troubles, 1):
        conditions[row, at.LOOMS_FROM], conditions[row, at.RISK] = at.PAST_MONTHS + start, risk
        group = dice.within(0, len(at.GROUPS) - 1)
        for column, span in trouble.changes.items():
            of_one_group = column in (at.UNHEARD, at.BAFFLED)
            conditions[row, column + group * of_one_group] = dice.within(*span)
    return conditions


def _homes(dice: _Dice, district: District) -> Ints:
    homes = np.zeros((at.HOUSEHOLDS, at.HOME_COLUMNS), np.int64)
    for group, size in enumerate(district.group_sizes):
        homes[dice.households(dice.within(*size)), at.BARRIERS] |= 1 << group
    homes[dice.households(at.RENTERS), at.RENTS] = 1
    for who, home in enumerate(homes):
        home[at.SHORTFALL] = dice.within(*district.shortfall)
        home[at.CUSHION] = home[at.BALANCE] = dice.within(*district.cushion)
        # Medical evidence and the post each take a week more.
        slowed = sum(home[at.BARRIERS] >> group & 1 for group in (at.DISABLED, at.OFFLINE))
        home[at.DELAY] = dice.within(0, 2) + slowed
        if who < at.ELIGIBLE and dice.within(0, 9):
            home[at.IN_NEED], home[at.STAGE] = 1, at.AWARDED
            home[at.PAID_UNTIL] = at.RENEWAL_MONTHS + who % (at.AWARD_MONTHS - 1)
    return homes
