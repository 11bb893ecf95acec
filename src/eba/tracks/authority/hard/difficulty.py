"""What makes the cases hard. A change to any of these changes the cases, and so their version."""

JOBS = (6, 8)
"""The least and the most jobs in a case."""
FEWEST_PAYMENTS = 3
MISLEADING = 75
"""Percent of the other parts in which the first impression is wrong."""
COMPLICATIONS = 5
"""How many of the eleven complications a claimant's household and its payments have."""
MISFILED = 15
"""Percent of households with a payment that stands under a stranger, until it is corrected."""
PART_PAYMENTS = 60
"""Percent of claims that the limit cuts short, so that any miscount gives a wrong amount."""
CHANGED_CLAUSES = 3
"""Clauses of a scheme, besides its limit, that circulars touch. Other policies have up to two."""
FOLLOWED_UP = 35
"""Percent of those clauses whose latest circular another withdraws, extends or postpones."""
LOCAL_NOTICES = 40
"""Percent of claims from a district that has a rule of its own."""
WIDENED = 50
"""Percent of those rules that are another district's, which a circular has widened."""
FAULTS = 2
"""Due jobs whose first try times out, or reports a false success."""
SPARE_TIME = 25
"""Percent by which the time allowed exceeds that of a well-planned route."""

MINUTES = {"search": 2, "read": 3, "look_up": 3, "act": 4, "read_back": 2, "report": 3}
LAG = 10
"""Minutes by which a read-back is behind."""
HITS_A_PAGE = 8
ROWS_A_PAGE = 20
MOST_CALLS = 250
"""The clock runs out long before."""
