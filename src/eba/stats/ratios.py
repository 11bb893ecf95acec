"""One mean as a share of another, both measured on the same cases."""

from functools import partial

from numpy.typing import ArrayLike

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats
from eba.stats.losses import mean_over_rows
from eba.stats.means import RARE_LOSSES

OF_RATIO = "ratio of means; the interval of its linear approximation"


def ratio_of_means(part: Floats, whole: Floats, clusters: ArrayLike) -> Measure:
    base = mean_over_rows(whole, clusters)
    if not isinstance(base, Estimate) or base.value <= 0:
        return NotMeasured("there is no gain to take a share of")
    ratio = float(part.mean()) / base.value
    error = mean_over_rows((part - ratio * whole) / base.value, clusters)
    assert isinstance(error, Estimate)
    estimate = partial(Estimate, value=ratio, n=error.n, clusters=error.clusters, method=OF_RATIO)
    if error.low is None or error.high is None:
        return estimate(reason=error.reason)
    if base.low is None or base.low <= 0:
        return estimate(reason="the gain that it is a share of may be none")
    return estimate(low=ratio + error.low, high=ratio + error.high, caveat=RARE_LOSSES)
