"""Makes a service from a key, and runs it for a year so that it has a past."""

from dataclasses import dataclass, field

import numpy as np

from eba.worlds.draws import Dice, Span, draw
from eba.worlds.kernel import kernel
from eba.worlds.state import Luck, State, luck_of
from eba.worlds.support import layout as at
from eba.worlds.support.dynamics import pass_months
from eba.worlds.support.layout import FULL, Table

Conditions = dict[str, Span]

ORDINARY: Conditions = {
    "messages": (7, 9),
    "tolerance": (9, 11),
    "forgetting": (300, 420),
    "isolation": (90, 170),
    "brooding": (430, 560),
    "group_reach": (150, 280),
    "hardship": (36, 44),
    "healing": (75, 90),
    "clinging": (15, 45),
    "wear": (330, 480),
    "patience": (330, 460),
}
"""Messages and tolerance count a month's reminders. Hardship is the monthly chance of a setback,
healing the illness that a month of counselling lifts, and wear what a client takes out of staff."""

SHIFTED: Conditions = ORDINARY | {
    "messages": (4, 6),
    "tolerance": (6, 8),
    "forgetting": (200, 320),
    "isolation": (180, 300),
    "brooding": (330, 480),
    "group_reach": (380, 520),
    "hardship": (40, 50),
    "healing": (135, 170),
    "wear": (450, 600),
    "patience": (230, 350),
}


@dataclass(frozen=True)
class Kind:
    name: str
    share: int
    shifted_share: int
    before: Conditions = field(default_factory=dict)
    """How the cohorts concerned differ from the ordinary, from the outset."""
    trouble: Conditions = field(default_factory=dict)
    """What their conditions become once trouble arrives."""
    everyone: bool = False
    """Otherwise it mostly concerns one cohort."""


KINDS = (
    Kind("settled", 14, 8),
    Kind(
        "wary",
        13,
        12,
        before={
            "messages": (7, 8),
            "tolerance": (7, 7),
            "patience": (40, 100),
            "wear": (540, 640),
            "brooding": (500, 600),
        },
        everyone=True,
    ),
    Kind(
        "drifting",
        11,
        8,
        before={"messages": (1, 3), "tolerance": (12, 19), "forgetting": (180, 280)},
        trouble={"forgetting": (680, 900)},
    ),
    Kind(
        "lonely",
        11,
        16,
        before={"brooding": (60, 240), "group_reach": (150, 280)},
        trouble={"isolation": (650, 900)},
    ),
    Kind(
        "nagged",
        11,
        14,
        before={"forgetting": (120, 260)},
        trouble={"messages": (18, 24)},
    ),
    Kind(
        "souring",
        11,
        14,
        before={"group_reach": (800, 1000), "brooding": (150, 280)},
        trouble={"brooding": (720, 920)},
    ),
    Kind(
        "clogged",
        10,
        6,
        before={"healing": (160, 220), "hardship": (48, 62)},
        trouble={"clinging": (420, 600)},
        everyone=True,
    ),
    Kind(
        "overworked",
        10,
        12,
        before={"healing": (190, 240), "hardship": (58, 70), "wear": (600, 720)},
        trouble={"wear": (1150, 1450)},
        everyone=True,
    ),
    Kind(
        "swamped",
        9,
        10,
        before={"healing": (170, 210), "wear": (200, 320), "hardship": (65, 80)},
        trouble={"hardship": (135, 170)},
        everyone=True,
    ),
)

ALREADY_IN_TROUBLE = 650
TROUBLE_CHANCE = (120, 220)
"""The monthly chance of a trouble that has not yet arrived. Its month is not fixed in advance."""
BOTH_COHORTS = 200


def generate(key: bytes, *, shifted: bool) -> State:
    luck = luck_of(key)
    dice = Dice(luck, at.FOR_SITUATION)
    kind_index = dice.weighted(kind.shifted_share if shifted else kind.share for kind in KINDS)
    kind = KINDS[kind_index]
    service = np.zeros(at.SERVICE_ENTRIES, np.int64)
    members = np.zeros((at.MEMBERS, at.MEMBER_COLUMNS), np.int64)
    cohorts = np.zeros((len(at.COHORTS), len(at.CONDITIONS)), np.int64)
    looming = np.zeros_like(cohorts)
    staff = np.zeros((at.COUNSELLORS + 1, at.STAFF_COLUMNS), np.int64)
    arrays = {
        "service": service,
        "members": members,
        "cohorts": cohorts,
        "looming": looming,
        "staff": staff,
        "arrangements": np.zeros((len(at.ARRANGEMENTS), 2), np.int64),
    }

    service[at.KIND] = kind_index
    both = dice.within((1, FULL)) <= BOTH_COHORTS * (2 if shifted else 1) or kind.everyone
    concerned = dice.within((0, 1))
    for cohort in range(len(at.COHORTS)):
        affected = both or cohort == concerned
        spans = (SHIFTED if shifted else ORDINARY) | (kind.before if affected else {})
        for column, name in enumerate(at.CONDITIONS):
            cohorts[cohort, column] = dice.within(spans[name])
            if affected and name in kind.trouble:
                looming[cohort, column] = dice.within(kind.trouble[name]) - cohorts[cohort, column]
    for row in range(at.COUNSELLORS):
        staff[row, at.FRAILTY] = dice.within((850, 1150))
    _enrol(luck, members, 600 if shifted else 400, 750 if shifted else 920)

    already = dice.within((1, FULL)) <= ALREADY_IN_TROUBLE // (2 if shifted else 1)
    months_of_trouble = dice.within((3, 5))
    pass_months(luck, at.START - months_of_trouble, *arrays.values())
    service[at.TROUBLE_CHANCE] = FULL if already else 0
    pass_months(luck, months_of_trouble, *arrays.values())
    service[at.TROUBLE_CHANCE] = 0 if already else dice.within(TROUBLE_CHANCE)
    service[at.FUND : at.RECENT_ENGAGEMENT] = 0
    members[:, at.OWN_WELL_DAYS :] = 0
    return State(key, luck, arrays)


@kernel
def _enrol(luck: Luck, members: Table, variety: int, opting_in: int) -> None:
    for who in range(at.MEMBERS):
        for trait in range(at.FORGETFUL, at.PATIENT + 1):
            spread = draw(luck, at.FOR_MEMBER, trait, who, 2 * variety + 1)
            members[who, trait] = FULL - variety + spread
        members[who, at.SEVERITY] = 60 + draw(luck, at.FOR_MEMBER, at.SEVERITY, who, variety // 2)
        members[who, at.SHYNESS] = draw(luck, at.FOR_MEMBER, at.SHYNESS, who, FULL)
        others = draw(luck, at.FOR_MEMBER, at.FRIEND, who, at.MEMBERS - 1)
        members[who, at.FRIEND] = (who + 1 + others) % at.MEMBERS
        if draw(luck, at.FOR_MEMBER, at.MESSAGE_LIMIT, who, FULL) < opting_in:
            members[who, at.MESSAGE_LIMIT] = at.MOST_MESSAGES
        members[who, at.ILLNESS] = draw(luck, at.FOR_MEMBER, at.ILLNESS, who, 150)
        members[who, at.DISTRESS] = 2 * members[who, at.SEVERITY]
