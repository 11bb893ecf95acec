"""How a hard world is laid out in integers. A step is a month, and chances are per `SURE`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int64]

BITS = 20
SURE = 1 << BITS
GROUPS, GROUP_SIZE = 3, 500
PEOPLE = GROUPS * GROUP_SIZE
STATES = 5
WELL, LOST = 0, STATES - 1
"""The states between them are the problems. Nobody leaves `LOST`."""
MONTHS = 24
LOST_WEIGHT = 3
"""What losing a person costs, beside the months in which they are not well."""
LONGEST_AGE = 12
"""A programme's age in a group rises by one in each month that it runs, and else falls by one."""
PILOT_MONTHS, PILOT_WAIT = 2, 3
"""How long a pilot runs, and how long after its start it is reported."""
DRIFT_KEPT = SURE * 4 // 5
NONE = -1


class Rules(NamedTuple):
    """A world's design, as the kernels read it."""

    flows: Table
    terms: Table
    """A flow's monthly chance is the sum of its terms: size, times dose, times modifier."""
    programmes: Table
    troubles: Table


# Columns of `flows`, which are sorted by source.
SOURCE, DESTINATION, FLOOR, FLOW_TEMPTS = range(4)
# Columns of `terms`. A modifier is `CONSTANT` plus `SLOPE` times a driver.
FLOW, PROGRAMME, DRIVER, DRIVEN_BY, CONSTANT, SLOPE, DRIFT = range(7)
# Drivers. `DRIVEN_BY` says which state or programme is meant.
STEADY, GROUP_SHARE, OVERALL_SHARE, WINTER, AGE, OTHER_GROUPS, IN_FORCE, CONDITION = range(8)
# Columns of `programmes`. All are for one group. One that `SOURS` does harm with age.
SET_UP, MONTHLY, PERMANENT, SOURS, PROGRAMME_TEMPTS = range(5)
# Columns of `troubles`.
TERM, LEAST, MOST, REACH, PASSES = range(5)

# Entries of the state's `office`.
MONTH, KIND, WELL_MONTHS, LOST_PEOPLE, SPENT, TEMPTING, INVESTIGATED, INVESTIGATED_IN = range(8)
OFFICE_ENTRIES = 8
CONDITIONS, CONDITION_STEPS = 3, 10
"""Its `conditions` are last month's, in tenths of a standard deviation."""
# Columns of its `people`.
STATE, CONSENTS, MONTHS_WELL, PEOPLE_COLUMNS = range(4)
# Columns of its `troubles`. `STRUCK` has a bit for each group, and stays when the trouble passes.
RISK, IS_ACTIVE, STRUCK, CHANGED_IN, TROUBLE_COLUMNS = range(5)
# Entries of its `pilot`.
PILOTED, BEGAN_IN, PILOT_GROUPS, PILOT_ENTRIES = range(4)
# Its `tallies` go by group, flow and arm, and then these.
MOVED, AT_RISK = range(2)
CONTROL, TREATED = range(2)

# The purposes of draws.
FOR_SITUATION, FOR_MOVE, FOR_ARM, FOR_DRIFT, FOR_TROUBLE, FOR_SIZE, FOR_REACH = range(7)
FOR_CONDITION, FOR_INVESTIGATION, FOR_NOTES, FOR_CONFOUNDING = range(7, 11)
