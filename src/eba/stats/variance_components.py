"""How much of the variation lies between repeats, and how much between situations."""

import math

from numpy.typing import ArrayLike

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.clusters import Clustered, clustered

NO_INTERVAL = "it describes this sample; rare extremes make the usual intervals too narrow"


def spread(values: ArrayLike, situations: ArrayLike) -> tuple[Measure, Measure]:
    """Standard deviations between repeats and between situations, by one-way random effects."""
    sample = clustered(values, situations)
    within = None
    between_repeats: Measure = NotMeasured("no situation was scored more than once")
    if sample.n > sample.count:
        deviations = sample.values - sample.means[sample.cluster_of]
        within = float((deviations**2).sum()) / (sample.n - sample.count)
        between_repeats = _deviation(within, sample, "pooled standard deviation within situations")
    if sample.count < 2:
        return between_repeats, NotMeasured("fewer than two situations were scored")
    if within is None:
        method = "standard deviation over situations, the noise of repeats included"
        return between_repeats, _deviation(float(sample.means.var(ddof=1)), sample, method)
    squares = float((sample.sizes * (sample.means - sample.values.mean()) ** 2).sum())
    typical_size = (sample.n - float((sample.sizes**2).sum()) / sample.n) / (sample.count - 1)
    variance = max(0.0, (squares / (sample.count - 1) - within) / typical_size)
    method = "standard deviation over situations, the noise of repeats removed (ANOVA)"
    return between_repeats, _deviation(variance, sample, method)


def _deviation(variance: float, sample: Clustered, method: str) -> Estimate:
    value = math.sqrt(variance)
    return Estimate(
        value=value, n=sample.n, clusters=sample.count, method=method, reason=NO_INTERVAL
    )
