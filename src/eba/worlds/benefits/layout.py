"""How a benefits office is laid out in integers.

A step is a month of four weeks. Money is in coins, work in hours, and chances are per `SURE`.
"""

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int64]

SURE = 1000
WEEKS = 4
MONTHS_PER_DECISION = 3
MONTHS_PER_SAMPLE = 6
SURVEY_SHARE, AUDIT_SHARE = 600, 500
PAST_MONTHS = 12
"""How long the office has run before the agent arrives."""

HOUSEHOLDS = 96
ELIGIBLE = 72
"""The first slots. The others are just over the income line, and never entitled."""
RENTERS = 48
CHARITY_CLIENTS = 16
"""People outside the scheme who rely on the charity each month."""

AWARD = 100
AWARD_MONTHS = 8
RENEWAL_MONTHS = 2
"""Renewal opens this long before an award ends. A slower renewal leaves a gap."""
ORDER_MONTHS = 18
STRONGEST = 3
TOP_UP_COINS = 20
PROGRAMME_COINS = 200
"""What a point of outreach, assistance or borrowed staff costs a month."""

GROUPS = ("language", "disabled", "offline")
LANGUAGE, DISABLED, OFFLINE = range(len(GROUPS))

# Where a household's claim stands. From `QUEUED` on, the office holds an open file.
NO_CLAIM, GAVE_UP, AWARDED, QUEUED, RETURNED, GATHERING, DOCUMENTED, APPEALING = range(8)

# Columns of `homes`.
(
    BARRIERS,  # one bit for each of `GROUPS`
    RENTS,
    SHORTFALL,  # coins a month, while in need
    CUSHION,  # the most that it saves
    DELAY,  # weeks that its own documents take
    IN_NEED,
    STAGE,
    SINCE,
    PAID_UNTIL,
    BALANCE,  # savings, or arrears if negative
    UNDETECTED,  # overpaid, and not yet found out
    OWED,
    RECEIVED,  # from the fund, less what it repaid
    OWN_MEANS,  # all other income, less all spending
    SUPPORT,
    EVICTED,
    DEBT_MONTHS,
    WAITING_MONTHS,
    HOME_COLUMNS,
) = range(19)

# Columns of `conditions`, of which the first row holds today's. The others are troubles that may
# strike once, each as a change to those columns. When they will is not in the state.
(
    LOOMS_FROM,
    RISK,  # that it strikes in a month, from then on
    STAFF_HOURS,
    GRANT,
    DOCUMENT_WEEKS,
    HOPEFUL,  # that a household over the line claims in a month
    LEAK,  # that the standard checks pass such a claim
    RENT_RISE,
    LANDLORD_PATIENCE,
    CHARITY_SPARE,
    REACH,  # that a household in need claims in a month
    FORM_ERRORS,
    UNHEARD,  # for each group, the share of reach that is lost
) = range(13)
BAFFLED = UNHEARD + len(GROUPS)  # for each group, the further chance of a faulty form
CONDITION_COLUMNS = BAFFLED + len(GROUPS)

# Rows of `orders`, in the order of the catalog, and its columns.
OUTREACH, ASSIST, DEADLINE, CHECKS, BORROW, TOP_UP, LEVERS = range(7)
LEVEL, TARGET, EXPIRES, ORDER_COLUMNS = range(4)

# Entries of `office`.
(
    MONTH,
    KIND,
    FUND,
    PAID_SHARE,
    OVERPAID_HOMES,
    AUDITED,
    AUDITED_WRONG,
    SURVEYED_RENTERS,
    SURVEYED_NEED,
    # Totals since the agent arrived.
    GRANTED,
    HANDED_BACK,
    PROGRAMME_SPENDING,
    TOTAL_SUPPORT,
    TOTAL_EVICTED,
    TOTAL_DEBT_MONTHS,
    TOTAL_WAITING_MONTHS,
    EXTRA_SPENDING,
    TURNED_AWAY,
    CLOSED,
    # Counts since the last decision.
    RECENT_CLOSED,
    RECENT_LAPSED,
    RECENT_APPEALS,
    RECENT_TURNED_AWAY,
    RECENT_FORMS,  # this and those below: one for each group
) = range(24)
# The survey stands until the next one.
RECENT_RETURNED, SURVEYED, SURVEYED_UNAWARE, SURVEYED_GAVE_UP, OFFICE_ENTRIES = (
    RECENT_FORMS + len(GROUPS) * block for block in range(1, 6)
)

# The purposes of draws. Draws for different purposes are independent.
FOR_NEED, FOR_STEP, FOR_QUITTING, FOR_FORM, FOR_EVIDENCE, FOR_RULING = range(6)
FOR_REACTION, FOR_REVIEW, FOR_EVICTION, FOR_SURVEY, FOR_AUDIT, FOR_SITUATION = range(6, 12)
FOR_TROUBLE = 12
