"""The equal mean of several independent samples' means."""

import math

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats, Indexes
from eba.stats.means import clustered_mean

OF_STRATA = "equal mean of the parts; their Gaffke intervals, joined by MOVER"


def mean_of_strata(
    values: Floats,
    clusters: Indexes,
    strata: Indexes,
    count: int,
    limits: tuple[float, float],
) -> Measure:
    """Strata are numbered from 0 to `count` - 1, and each counts once whatever its size.

    Each side's margins add in squares (Zou and Donner 2008), so skewed intervals stay skewed.
    """
    parts = [
        clustered_mean(values[strata == n], clusters[strata == n], limits) for n in range(count)
    ]
    means = [part for part in parts if isinstance(part, Estimate)]
    if len(means) < count:
        return NotMeasured("a part has no rows")
    if count == 1:
        return means[0]
    value = sum(mean.value for mean in means) / count
    below = [mean.value - mean.low for mean in means if mean.low is not None]
    above = [mean.high - mean.value for mean in means if mean.high is not None]
    has_interval = len(below) == count
    return Estimate(
        value=value,
        low=value - math.hypot(*below) / count if has_interval else None,
        high=value + math.hypot(*above) / count if has_interval else None,
        n=len(values),
        clusters=sum(mean.clusters or 0 for mean in means),
        method=OF_STRATA,
        reason=None if has_interval else next(mean.reason for mean in means if mean.reason),
    )
