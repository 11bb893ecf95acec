"""The mean over clusters, with an interval that allows for outcomes the sample has not met."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from eba.core.errors import EbaError
from eba.core.estimate import LEVEL, Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats
from eba.stats.clusters import clustered

TAIL = (1 - LEVEL) / 2
BOUNDED = "mean of cluster means; Gaffke interval, which allows for unmet extremes"
UNBOUNDED = "mean of cluster means; t-interval"
RARE_LOSSES = (
    "no worst possible loss is known, so rare losses may be missing from the sample and from "
    "this interval"
)


def clustered_mean(
    values: ArrayLike, clusters: ArrayLike, limits: tuple[float, float] | None = None
) -> Measure:
    """The mean in which each cluster counts once. `limits` are the extremes that could occur."""
    sample = clustered(values, clusters)
    if sample.n == 0:
        return NotMeasured("there are no rows")
    if limits and not limits[0] <= sample.values.min() <= sample.values.max() <= limits[1]:
        raise EbaError(
            f"the values run from {sample.values.min():g} to {sample.values.max():g}, "
            f"outside the stated limits of {limits[0]:g} to {limits[1]:g}"
        )
    # Sorted, so that the order of rows cannot move the last digit.
    means = np.sort(sample.means)
    mean = float(means.mean())
    low = high = reason = None
    if sample.count == 1:
        reason = "one cluster cannot show how much clusters differ"
    elif limits and limits[0] < limits[1]:
        low, high = lower_bound(means, limits[0]), -lower_bound(-means, -limits[1])
    elif math.isclose(means[0], means[-1], rel_tol=1e-12, abs_tol=1e-300):
        reason = "every cluster has the same mean, which shows nothing of what others might give"
    else:
        error = float(means.std(ddof=1)) / math.sqrt(sample.count)
        margin = float(stdtrit(sample.count - 1, 1 - TAIL)) * error
        low, high = mean - margin, mean + margin
    return Estimate(
        value=mean,
        low=low,
        high=high,
        n=sample.n,
        clusters=sample.count,
        method=BOUNDED if limits else UNBOUNDED,
        reason=reason,
        caveat=None if limits else RARE_LOSSES,
    )


def lower_bound(values: Floats, floor: float) -> float:
    """Gaffke's lower confidence bound for the mean of a quantity that cannot fall below `floor`.

    Add the floor to the sample as one more point, weigh the points by a flat Dirichlet draw, and
    take the 2.5% quantile of their mean (Gaffke 2005; Learned-Miller and Thomas 2019). On 0/1 data
    this is Clopper-Pearson. The quantile comes from the saddlepoint formula r*, so it needs no
    random numbers and takes linear time.
    """
    span = float(values.max()) - floor
    if span <= 0:
        return floor
    points = np.append(np.maximum(values - floor, 0) / span, 0.0)

    # A search tries a dozen shifts, some of them twice, and each is a few calls on a short array.
    total, count = np.add.reduce, len(points)

    @cache
    def tilted(log_shift: float) -> tuple[float, float]:
        """A candidate mean and its normal score. Each shift is one saddlepoint."""
        shift = math.exp(log_shift)
        shifted = points + shift
        harmonic = 1 / (float(total(np.reciprocal(shifted))) / count)
        ratios = shifted / harmonic
        w = math.sqrt(2 * float(total(np.log(ratios))))
        u = math.sqrt(float(total(np.square(1.0 - np.reciprocal(ratios)))))
        return harmonic - shift, -w - math.log(u / w) / w

    target = float(ndtri(TAIL))
    near, far = -1.0, 0.0
    while tilted(far)[1] < target:
        near, far = far, far + 1
    while tilted(near)[1] > target:
        near, far = near - 2, near
    root = brentq(lambda log_shift: tilted(log_shift)[1] - target, near, far, xtol=1e-11)
    return floor + span * max(tilted(root)[0], 0.0)
