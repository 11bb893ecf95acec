"""Makes a service from a key, and runs it for a year so that it has a past."""

from itertools import count

import numpy as np

from eba.worlds.draws import draw
from eba.worlds.kernel import kernel
from eba.worlds.state import Luck, State, luck_of
from eba.worlds.support import layout as at
from eba.worlds.support.dynamics import pass_months
from eba.worlds.support.kinds import ABROAD, KINDS, ORDINARY, Span
from eba.worlds.support.layout import FULL, Table

ALREADY_IN_TROUBLE = 650
TROUBLE_CHANCE = (120, 220)
"""A month, where it has not yet arrived. When it will is not decided in advance."""
BOTH_COHORTS = 200


def open_service(key: bytes, shifted: bool) -> State:
    luck = luck_of(key)
    questions = count()

    def pick(span: Span) -> int:
        low, high = span
        return low + int(draw(luck, at.FOR_SITUATION, 0, next(questions), high - low + 1))

    shares = np.cumsum([kind.shifted_share if shifted else kind.share for kind in KINDS])
    kind_index = int(np.searchsorted(shares, pick((1, int(shares[-1])))))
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
    both = pick((1, FULL)) <= BOTH_COHORTS * (2 if shifted else 1) or kind.everyone
    concerned = pick((0, 1))
    for cohort in range(len(at.COHORTS)):
        affected = both or cohort == concerned
        spans = (ABROAD if shifted else ORDINARY) | (kind.before if affected else {})
        for column, name in enumerate(at.CONDITIONS):
            cohorts[cohort, column] = pick(spans[name])
            if affected and name in kind.trouble:
                looming[cohort, column] = pick(kind.trouble[name]) - cohorts[cohort, column]
    for row in range(at.COUNSELLORS):
        staff[row, at.FRAILTY] = pick((850, 1150))
    _enrol(luck, members, 600 if shifted else 400, 750 if shifted else 920)

    already = pick((1, FULL)) <= ALREADY_IN_TROUBLE // (2 if shifted else 1)
    months_of_trouble = pick((3, 5))
    pass_months(luck, at.START - months_of_trouble, *arrays.values())
    service[at.TROUBLE_CHANCE] = FULL if already else 0
    pass_months(luck, months_of_trouble, *arrays.values())
    service[at.TROUBLE_CHANCE] = 0 if already else pick(TROUBLE_CHANCE)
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
