"""Fieller's interval for one estimate divided by another."""

import math

from scipy.special import stdtrit

from eba.trials.estimation.contrast import Contrast
from eba.trials.estimation.margins import TAIL, Pair
from eba.trials.estimation.sample import Floats


def quotient_limits(top: Contrast, bottom: float, bottom_scores: Floats, df: float) -> Pair | None:
    """Every quotient that a t-test of `top - quotient * bottom` accepts. None if unbounded.

    It is solved with the top's plain error and with its widened margins, and the outer limits are
    kept. So it excludes zero only if the top's own interval does.
    """
    assert top.margins
    quantile = float(stdtrit(min(df, top.margins.df), 1 - TAIL))
    bottom_se = math.sqrt(float(bottom_scores @ bottom_scores))
    bottom_reach = quantile * bottom_se
    if bottom_reach >= abs(bottom):
        return None
    both = top.se * bottom_se
    correlation = float(top.scores @ bottom_scores) / both if both else 0.0

    def root(reach: float, side: float) -> float:
        a = bottom**2 - bottom_reach**2
        b = top.value * bottom - correlation * reach * bottom_reach
        return (b + side * math.sqrt(max(b**2 - a * (top.value**2 - reach**2), 0))) / a

    below, above = top.margins.reach(top.margins.quantile)[:: 1 if bottom > 0 else -1]
    plain = quantile * top.se
    return min(root(below, -1), root(plain, -1)), max(root(above, 1), root(plain, 1))
