"""A confidence sequence for a bounded mean: an interval that holds however often one looks.

A bettor stakes a share of their wealth on each value lying above a candidate mean. If that is the
true mean, their wealth reaches 1 / tail with a chance of at most `tail`, ever (Ville's inequality).
The wealth is split among several stakes, as in Waudby-Smith and Ramdas (2024), section 5.4.
"""

import math

import numpy as np
from scipy.optimize import brentq

from eba.stats.arrays import Floats
from eba.stats.means import TAIL

METHOD = "confidence sequence by betting, which allows for unmet extremes and for stopping early"
STAKES = 0.5 ** np.arange(8)
"""The share of wealth that a value at the floor would lose."""
_WEIGHTS = STAKES / STAKES.sum()


def lower_bound(values: Floats, floor: float) -> float:
    """It holds too for strata that are sampled in rounds, if it is read after whole rounds."""
    above = values - floor
    if (mean := float(above.mean())) <= 0:
        return floor

    def surplus(candidate: float) -> float:
        with np.errstate(divide="ignore"):
            growth = np.log1p(np.outer(STAKES, above / candidate - 1)).sum(axis=1)
        return float(np.logaddexp.reduce(growth + np.log(_WEIGHTS))) + math.log(TAIL)

    least = 1e-9 * mean
    return floor + (float(brentq(surplus, least, mean, xtol=least)) if surplus(least) > 0 else 0)
