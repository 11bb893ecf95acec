"""The share of rows with an event, where rows of one cluster are alike."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, stdtrit

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.clusters import Clustered, clustered
from eba.stats.means import TAIL

METHOD = "Korn-Graubard interval, clustered"


def clustered_rate(events: ArrayLike, clusters: ArrayLike) -> Measure:
    """The rate of `events` (0 or 1 for each row), with a 95% interval that respects `clusters`.

    A Clopper-Pearson interval at the sample size that the clustering leaves (Korn and Graubard,
    Survey Methodology, 1998). No rows give `NotMeasured`; one cluster gives no interval.
    """
    sample = clustered(events, clusters, "events")
    not_binary = (sample.values != 0) & (sample.values != 1)
    if not_binary.any():
        row = int(np.argmax(not_binary))
        raise EbaError(f"events[{row}] is {sample.values[row]:g}, but an event is 0 or 1")
    if sample.n == 0:
        return NotMeasured("there are no rows")
    rate = float(sample.values.mean())
    if sample.count == 1:
        reason = "one cluster cannot show how much clusters differ"
        return Estimate(value=rate, n=sample.n, clusters=1, method="share", reason=reason)
    size, hits = _effective_size(sample, rate), float(sample.sums.sum())
    low = clopper_pearson(rate, min(size, _size_shown_by(sample.n - hits, sample)))[0]
    high = clopper_pearson(rate, min(size, _size_shown_by(hits, sample)))[1]
    return Estimate(
        value=rate, low=low, high=high, n=sample.n, clusters=sample.count, method=METHOD
    )


def clopper_pearson(rate: float, size: float, tail: float = TAIL) -> tuple[float, float]:
    """The size need not be a whole number."""
    hits, misses = size * rate, size * (1 - rate)
    return (
        float(betaincinv(hits, misses + 1, tail)) if rate > 0 else 0.0,
        float(betaincinv(hits + 1, misses, 1 - tail)) if rate < 1 else 1.0,
    )


def _size_shown_by(events: float, sample: Clustered) -> float:
    """The most that the sample is worth, as a few stray events do not show that all are stray.

    The next event is of a kind not yet met with a chance of up to 1 in `events` + 1. That kind may
    fill its cluster, so this is the least correlation to allow for within one.
    """
    return sample.n / (1 + (sample.n / sample.effective_count - 1) / (events + 1))


def _effective_size(sample: Clustered, rate: float) -> float:
    # What is left if all rows of a cluster are copies of each other (Kish's formula).
    if_copies = sample.effective_count
    if rate in (0, 1):
        # Such a sample says nothing of how alike a cluster's rows are, so assume the worst.
        return if_copies
    residuals = sample.sums - rate * sample.sizes
    # The jackknife's residuals, because plain ones understate the noise of a large cluster.
    left_out = residuals / (sample.n - sample.sizes)
    variance = float((left_out**2).sum()) * (sample.count - 1) / sample.count
    size = min(sample.n, rate * (1 - rate) / variance) if variance > 0 else sample.n
    few_clusters = stdtrit(sample.n - 1, TAIL) / stdtrit(sample.count - 1, TAIL)
    return max(float(size * few_clusters**2), if_copies)
