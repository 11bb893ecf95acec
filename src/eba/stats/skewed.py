"""Wilson's interval, extended to any estimate that is nearly a sum."""

import math

import numpy as np
from scipy.special import ndtri, stdtrit

from eba.stats.arrays import Floats


def score_margins(influence: Floats, freedom: float, tail: float, inflation: float = 1.0) -> Floats:
    """Below and above the estimate. Its variance is `inflation` times the squared influences."""
    if (squares := float(influence @ influence)) < 1e-24:
        return np.zeros(2)
    # The variance grows towards the long tail, by the third moment over the second.
    shift = float(ndtri(tail)) ** 2 / 2 * inflation * float((influence**3).sum()) / squares
    half = math.sqrt(float(stdtrit(freedom, tail)) ** 2 * inflation * squares + shift**2)
    return np.array([half - shift, half + shift])


def unseen_events(tail: float) -> float:
    """The rule of three: the mid-P bound on a count of which none was seen. It is 3 at 95%."""
    return -math.log(2 * tail)
