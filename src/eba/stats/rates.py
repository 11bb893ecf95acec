"""The share of rows with an event, in clustered samples, and intervals for rare events."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri, stdtrit

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats, flat_numbers, require_each, require_equally_long
from eba.stats.clusters import Clustered, clustered
from eba.stats.means import ONE_CLUSTER, TAIL

METHOD = "Korn-Graubard interval, clustered"


def clustered_rate(events: ArrayLike, clusters: ArrayLike) -> Measure:
    """The rate of `events` (0 or 1 for each row), with a 95% interval that respects `clusters`.

    A Clopper-Pearson interval at the sample size that the clustering leaves (Korn and Graubard,
    Survey Methodology, 1998). No rows give `NotMeasured`; one cluster gives no interval.
    """
    sample = clustered(events, clusters, "events")
    is_binary = (sample.values == 0) | (sample.values == 1)
    require_each(is_binary, sample.values, "events", "an event is 0 or 1")
    if sample.n == 0:
        return NotMeasured("there are no rows")
    rate = float(sample.values.mean())
    if sample.count == 1:
        return Estimate(value=rate, n=sample.n, clusters=1, method="share", reason=ONE_CLUSTER)
    low, high = korn_graubard(sample)
    return Estimate(
        value=rate, low=low, high=high, n=sample.n, clusters=sample.count, method=METHOD
    )


def korn_graubard(sample: Clustered, tail: float = TAIL) -> tuple[float, float]:
    """The interval of `clustered_rate`, for two clusters or more."""
    rate, hits = float(sample.values.mean()), float(sample.sums.sum())
    size = _effective_size(sample, rate, tail)
    low = clopper_pearson(rate, min(size, _size_cap(sample.n - hits, sample)), tail)[0]
    return low, clopper_pearson(rate, min(size, _size_cap(hits, sample)), tail)[1]


def clopper_pearson(rate: float, size: float, tail: float = TAIL) -> tuple[float, float]:
    """The size need not be a whole number."""
    hits, misses = size * rate, size * (1 - rate)
    return (
        float(betaincinv(hits, misses + 1, tail)) if rate > 0 else 0.0,
        float(betaincinv(hits + 1, misses, 1 - tail)) if rate < 1 else 1.0,
    )


def _size_cap(events: float, sample: Clustered) -> float:
    """A cap on the effective size: a few isolated events do not show that events never cluster.

    The next event is of a new kind with a chance of up to 1 in `events` + 1. That kind may
    fill its cluster, so this is the least correlation to allow for within one.
    """
    return sample.n / (1 + (sample.n / sample.effective_count - 1) / (events + 1))


def _effective_size(sample: Clustered, rate: float, tail: float) -> float:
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
    few_clusters = stdtrit(sample.n - 1, tail) / stdtrit(sample.count - 1, tail)
    return max(float(size * few_clusters**2), if_copies)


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


@dataclass(frozen=True)
class Bin:
    """The forecasts above `low` and up to `high`. The first bin also holds 0."""

    low: float
    high: float
    predicted: float
    observed: Measure


def calibration_curve(
    probabilities: ArrayLike, outcomes: ArrayLike, clusters: ArrayLike, bins: int = 10
) -> list[Bin]:
    """The mean forecast and the observed rate in each equally wide bin that holds a forecast."""
    if isinstance(bins, bool) or not isinstance(bins, int | np.integer) or bins < 1:
        raise EbaError(f"bins must be a whole number of at least 1, not {bins!r}")
    stated = flat_numbers(probabilities, "probabilities")
    sample = clustered(outcomes, clusters, "outcomes")
    events = sample.values
    require_equally_long(probabilities=stated, outcomes=events)
    require_each((stated >= 0) & (stated <= 1), stated, "probabilities", "must be from 0 to 1")
    require_each((events == 0) | (events == 1), events, "outcomes", "an outcome is 0 or 1")
    edges = np.linspace(0, 1, bins + 1)
    bin_of = np.searchsorted(edges[1:-1], stated)
    curve = []
    for number in np.unique(bin_of).tolist():
        rows = bin_of == number
        # An exact sum, so that the order of rows cannot move the last digit.
        predicted = math.fsum(stated[rows].tolist()) / int(rows.sum())
        observed = clustered_rate(events[rows], sample.cluster_of[rows])
        curve.append(Bin(number / bins, (number + 1) / bins, predicted, observed))
    return curve
