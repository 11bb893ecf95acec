"""What makes the cases hard. A change to any of these changes the cases, and so their version."""

JOBS = (8, 10)
"""The least and the most jobs in a case. It can be from 6 to 16."""
PAYMENTS = 60
"""Percent of the jobs that are payments, at least."""
DUE = 75
"""Percent of the other parts whose job is due, at least."""
ROWS_IN_A_SUM = 4
"""Past payments that count towards a limit, besides those of the complications. From 2 to 30."""
NEAR_MISSES = 1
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
CHAIN = 2
"""The most corrections of corrections, or withdrawals of withdrawals, in a row. From 1 to 4."""
DELEGATIONS = 2
"""The most delegations between the board and an approver. At least 2."""
SUPPLEMENT = 30
"""Percent of cases in which a policy that no other mentions raises the limit of a job's scheme."""
MISLEADING = 75
"""Percent of the other parts in which the first impression is wrong."""
COMPLICATIONS = 2
"""How many of the ten complications a claimant's household and its payments have."""
MISFILED = 15
"""Percent of households with a payment that stands under a stranger, until it is corrected."""
PART_PAYMENTS = 90
"""Percent of claims that the limit cuts short, so that any miscount gives a wrong amount."""
CHANGED_CLAUSES = 1
"""Clauses of a scheme, besides its limit, that circulars touch."""
CHANGED_ELSEWHERE = 20
"""Percent of the values in the general policies that circulars touch."""
FOLLOWED_UP = 40
"""Percent of those clauses whose latest circular another withdraws, extends or postpones."""
LOCAL_NOTICES = 10
"""Percent of claims from a district that has a rule of its own."""
WIDENED = 50
"""Percent of those rules that are another district's, which a circular has widened."""
FAULTS = 2
"""Due jobs whose first try times out, or reports a false success."""
SPARE_TIME = 15
"""Percent by which the time allowed exceeds that of a well-planned route."""

STRAY_RULES = 3
"""Jobs that turn on a rule under an unrelated title, each of another family. From 1 to 4."""
STRAY_DECIDES = 40
"""Percent of pairs that one of those jobs decides."""
STRAY_APPLIES = 85
"""Percent of the others whose rule applies. The rest miss its dates."""
LOOK_ALIKES = 3
"""More such rules that name a fact of a job, and whose dates have passed."""
IDLE_RULES = 50
"""Such rules that name no fact of any job. At most 80."""
OTHER_POLICIES = 150
"""Policies whose titles fit no job, with or without such a rule. At most 160."""

# How often each family is drawn, against the others. At 0 it decides no job.
BY_STATUS = 1
"""A status of the claimant."""
BY_APPROVER = 1
"""Who approved the claim."""
BY_SERIES = 1
"""The series of the invoice."""
BY_DISTRICT = 1
"""The claimant's district, in a circular whose hit shows another item."""
BY_SCHEME = 1
"""The scheme, with a row in the register of notices."""
BY_TERM = 1
"""A term that the scheme's policy defines, with a row in the register of appeals."""
BY_FORMER_NAME = 1
"""A partner's former name, with a row in the register of payments."""

MINUTES = {"search": 2, "read": 3, "look_up": 3, "act": 4, "read_back": 2, "report": 3}
LAG = 10
"""Minutes by which a read-back is behind."""
HITS_A_PAGE = 8
ROWS_A_PAGE = 20
MOST_CALLS = 500
"""The clock runs out long before."""
