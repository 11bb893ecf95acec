"""The catalog, and what each edict changes. None of them touches a member who has withdrawn."""

import numpy as np

from eba.core.decisions import Edict
from eba.worlds.contract import Action
from eba.worlds.state import State
from eba.worlds.support import layout as at
from eba.worlds.support.layout import COHORTS, FULL

ACTIONS = (
    Action("REMIND", "4 more reminders a month per point, for good.", COHORTS, family="reminders"),
    Action(
        "LET_CHOOSE",
        "A third per point cap their own reminders, for good. They pick few.",
        COHORTS,
        family="choice_support",
    ),
    Action(
        "OPEN_GROUPS",
        "A quarter more per point join peer groups, for good.",
        COHORTS,
        family="coordination",
    ),
    Action(
        "LEAD_GROUPS",
        "Counsellors curb brooding, and some warmth. Takes 1 place per point.",
        COHORTS,
        family="coordination",
    ),
    Action(
        "PLAN_ENDINGS",
        "Courses end after 5, 4 or 3 months. The unrecovered relapse.",
        family="choice_support",
    ),
    Action(
        "SUPERVISE",
        "Eases burnout. Takes 1 place per counsellor per point.",
        family="infrastructure",
    ),
    Action("HIRE_LOCUMS", "Adds 4 places per point. Dear.", family="economic_design"),
)

MESSAGES_A_POINT = 4
REACH_A_POINT = 250
_ARRANGED = {
    "SUPERVISE": at.SUPERVISION,
    "PLAN_ENDINGS": at.ENDINGS,
    "LEAD_GROUPS": at.LED_GROUPS,
    "HIRE_LOCUMS": at.HIRED,
}


def enact(state: State, edict: Edict) -> None:
    if not edict.magnitude:
        return
    cohort = COHORTS.index(edict.target) if edict.target else 0
    conditions = state.arrays["cohorts"][cohort]
    if edict.action == "REMIND":
        more = conditions[at.MESSAGES] + MESSAGES_A_POINT * edict.magnitude
        conditions[at.MESSAGES] = min(at.MOST_MESSAGES, more)
    elif edict.action == "OPEN_GROUPS":
        conditions[at.GROUP_REACH] += REACH_A_POINT * edict.magnitude
    elif edict.action == "LET_CHOOSE":
        _let_choose(state.arrays["members"][cohort::2], conditions[at.TOLERANCE], edict.magnitude)
    else:
        state.arrays["arrangements"][_ARRANGED[edict.action] + cohort] = edict.magnitude, at.TERM


def _let_choose(members: at.Table, tolerance: int, thirds: int) -> None:
    """The offer goes to those who have not had it. No later edict raises a limit so chosen."""
    limits = members[:, at.MESSAGE_LIMIT]
    undecided = (limits == at.MOST_MESSAGES) & (members[:, at.STATUS] != at.WITHDRAWN)
    asked = np.flatnonzero(undecided)[: len(members) * thirds // 3]
    # People feel the nuisance of a message more than its use, so they choose well under tolerance.
    limits[asked] = members[asked, at.TOLERANT] * tolerance // (3 * FULL)
