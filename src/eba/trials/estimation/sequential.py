"""Intervals that hold at every interim look at once.

The boundary is Robbins's normal mixture (Howard, Ramdas, McAuliffe and Sekhon 2021). It assumes a
known variance, so its tail probability is carried over to Student's t.
"""

import math
from dataclasses import replace
from functools import cache

from scipy import special

from eba.core.estimate import Estimate
from eba.trials.estimation.sample import Effect

UNPLANNED_SIZE = 1000
"""Any size gives a valid interval, so long as it is the same at every look."""


def always_valid(
    effect: Effect,
    n: int,
    planned_n: int | None,
    alpha: float = 0.05,
    limits: tuple[float, float] | None = None,
) -> Effect:
    """Widens `effect`, seen after `n` of `planned_n` units. Its p-value holds at every look too.

    The outcome's `limits` keep the interval to effects that are possible.
    """
    measure = effect.measure
    if not isinstance(measure, Estimate) or measure.low is None or measure.high is None:
        return effect
    df = effect.df or math.inf
    information = _best_information(alpha) * max(n, 1) / (planned_n or UNPLANNED_SIZE)
    boundary = math.sqrt((1 + 1 / information) * math.log((1 + information) / alpha**2))
    usual = -float(special.stdtrit(df, (1 - measure.level) / 2))
    # Far out the tail underflows, and the interval is too wide to decide anything.
    tail = special.ndtr(-min(boundary, 20))
    stretch = max(boundary, -float(special.stdtrit(df, tail))) / usual
    # Each side is stretched on its own, which keeps any allowance for skew or sparse events.
    below, above = measure.value - measure.low, measure.high - measure.value
    span = math.inf if limits is None else max(limits[1] - limits[0], abs(measure.value))
    widened = replace(
        measure,
        low=max(measure.value - stretch * below, -span),
        high=min(measure.value + stretch * above, span),
        level=1 - alpha,
        method=f"{measure.method}; always valid (normal mixture)",
    )
    towards_zero = below if measure.value > 0 else above
    t = usual * abs(measure.value) / towards_zero if towards_zero > 0 else 0.0
    return replace(effect, measure=widened, p=_p(t, df, information))


@cache
def _best_information(alpha: float) -> float:
    """The data's precision over the mixture's at which the boundary is lowest."""
    return float(-special.lambertw(-(alpha**2) / math.e, -1).real - 1)


def _p(t: float, df: float, information: float) -> float:
    """One over the mixture's likelihood ratio."""
    z = min(t, -float(special.ndtri(special.stdtr(df, -t))))
    log_ratio = (z**2 * information / (1 + information) - math.log1p(information)) / 2
    return math.exp(-max(log_ratio, 0.0))
