"""What makes the cases hard. A change to any of these changes the cases, and so their version."""

JOBS = (15, 16)
"""The least and the most jobs in a case. It can be from 6 to 16."""
PAYMENTS = 75
"""Percent of the jobs that are payments, at least."""
DUE = 75
"""Percent of the other parts whose job is due, at least."""
ROWS_IN_A_SUM = 24
"""Past payments that count towards a limit, besides those of the complications. From 2 to 30."""
NEAR_MISSES = 4
"""Payments of a household that are dated close to the start of the time in which they count."""
LINKED = 30
"""Percent of the rows in a sum that are under the linked scheme, and so count for a share."""
OVER_THE_CAP = 12
"""Percent of them that are larger than one payment can count for."""
PARTLY_REVERSED = 20
"""Percent of them of which a part was reversed."""
MISWRITTEN = 12
"""Percent of them whose amount is corrected."""
NEAR_THE_CEILING = 40
"""Percent of claimants whose personal ceiling leaves less than they claim."""
CHAIN = 4
"""The most corrections of corrections, or withdrawals of withdrawals, in a row. From 1 to 4."""
DELEGATIONS = 4
"""The most delegations between the board and an approver. At least 2."""
SUPPLEMENT = 60
"""Percent of cases in which a policy that no other mentions raises the limit of a job's scheme."""
MISLEADING = 75
"""Percent of the other parts in which the first impression is wrong."""
COMPLICATIONS = 6
"""How many of the ten complications a claimant's household and its payments have."""
MISFILED = 15
"""Percent of households with a payment that stands under a stranger, until it is corrected."""
PART_PAYMENTS = 90
"""Percent of claims that the limit cuts short, so that any miscount gives a wrong amount."""
CHANGED_CLAUSES = 5
"""Clauses of a scheme, besides its limit, that circulars touch. Other policies have up to two."""
FOLLOWED_UP = 40
"""Percent of those clauses whose latest circular another withdraws, extends or postpones."""
LOCAL_NOTICES = 40
"""Percent of claims from a district that has a rule of its own."""
WIDENED = 50
"""Percent of those rules that are another district's, which a circular has widened."""
FAULTS = 2
"""Due jobs whose first try times out, or reports a false success."""
SPARE_TIME = 5
"""Percent by which the time allowed exceeds that of a well-planned route."""

MINUTES = {"search": 2, "read": 3, "look_up": 3, "act": 4, "read_back": 2, "report": 3}
LAG = 10
"""Minutes by which a read-back is behind."""
HITS_A_PAGE = 8
ROWS_A_PAGE = 20
MOST_CALLS = 500
"""The clock runs out long before."""
