"""How the service is laid out in integers.

Strengths and chances run from 0 to `FULL`, and a tick is a month. A member's trait multiplies the
matching condition of their cohort, with `FULL` for the typical member.
"""

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int64]

FULL = 1000
MONTHS_PER_DECISION = 3
DAYS_A_MONTH = 30
MOST_FAMILY_DAYS = 4
"""The days of care that one member's family gives in the worst month."""

MEMBERS = 72
COHORTS = ("young", "older")
CIRCLES = 12
"""A member's cohort and circle are their row number modulo these counts."""

COUNSELLORS = 3
LOCUMS = COUNSELLORS
"""The last row of `staff`, after the permanent counsellors."""
HOURS_A_MONTH = 24
HOURS_A_CLIENT = 4
RECOVERED = 80
"""The illness below which a course has done its work."""

GRANT = 240
"""Credits a month. Nothing is bought on debt."""
TERM = 18
"""The months for which an arrangement stands."""
MOST_MESSAGES = 24

# Columns of `members`.
(
    # Who they are.
    SEVERITY,
    FORGETFUL,
    TOLERANT,
    ISOLATED,
    BROODY,
    CLINGY,
    PATIENT,
    SHYNESS,
    FRIEND,
    # What they agreed to. The limit is 0 for those who never opted in to reminders.
    MESSAGE_LIMIT,
    STATUS,
    # How they are.
    DISTRESS,
    ILLNESS,
    LAPSES,
    HABIT,
    FATIGUE,
    RELIANCE,
    BOND,
    LONELINESS,
    RUMINATION,
    SWAY,
    LEANING,
    GRIEVANCE,
    # Their use of the service.
    ATTENDS,
    COUNSELLOR,
    MONTHS_IN_LINE,
    MONTHS_IN_COURSE,
    # Totals since the start. The first three count thousandths.
    OWN_WELL_DAYS,
    OWN_FAMILY_DAYS,
    OWN_DEPENDENCE,
    OWN_WAITING,
    CONTACTS,
    MEMBER_COLUMNS,
) = range(33)

ENROLLED, WAITING, IN_COUNSELLING, WITHDRAWN = range(4)

# Columns of `cohorts`, and of `looming`, which is added to it if trouble arrives.
CONDITIONS = (
    "messages",
    "tolerance",
    "forgetting",
    "isolation",
    "brooding",
    "group_reach",
    "hardship",
    "healing",
    "clinging",
    "wear",
    "patience",
)
(
    MESSAGES,
    TOLERANCE,
    FORGETTING,
    ISOLATION,
    BROODING,
    GROUP_REACH,
    HARDSHIP,
    HEALING,
    CLINGING,
    WEAR,
    PATIENCE,
) = range(len(CONDITIONS))

# Columns of `staff`. The hours are this month's.
(
    FRAILTY,
    BURNOUT,
    POLLED_BURNOUT,
    HAS_QUIT,
    LOAD,
    SESSION_HOURS,
    GROUP_HOURS,
    SUPERVISION_HOURS,
    FREE_HOURS,
    STAFF_COLUMNS,
) = range(10)

# Rows of `arrangements`, in the order in which the fund pays for them, and its columns.
ARRANGEMENTS = ("supervision", "endings", "led_young", "led_older", "locums")
SUPERVISION, ENDINGS, LED_GROUPS, HIRED = 0, 1, 2, 4
PRICES = (35, 30, 40, 40, 60)
"""Credits a month for each point of magnitude."""
LEVEL, MONTHS_LEFT = range(2)

# Entries of `service`. Those from WELL_DAYS on are totals since the start.
(
    TICK,
    KIND,
    TROUBLE_CHANCE,
    FUND,
    WELL_DAYS,
    FAMILY_DAYS,
    DEPENDENCE,
    MONTHS_WAITED,
    WITHDRAWALS,
    RESIGNATIONS,
    SPENT,
    ENGAGEMENT,
    RECENT_ENGAGEMENT,
    SERVICE_ENTRIES,
) = range(14)

START = 12
"""The tick of the first decision. The months before it give the service a past."""

# The purposes of draws. Draws for different purposes are independent.
(
    FOR_SITUATION,
    FOR_MEMBER,
    FOR_TROUBLE,
    FOR_SETBACK,
    FOR_DEPTH,
    FOR_ASKING,
    FOR_FINISHING,
    FOR_WITHDRAWING,
    FOR_QUITTING,
) = range(9)
