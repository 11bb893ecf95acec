"""The difference between two rates, whose samples share none, some or all of their clusters.

It is MOVER (Zou and Donner, Statistics in Medicine, 2008; Newcombe, 1998): each rate's own interval
gives its variance at that end, and shared clusters give the correlation.
"""

import math

import numpy as np

from eba.stats.arrays import Floats, Indexes
from eba.stats.clusters import clustered
from eba.stats.means import TAIL
from eba.stats.rates import korn_graubard

METHOD = "MOVER on Korn-Graubard intervals, with the correlation of shared clusters"
Sample = tuple[Floats, Indexes]
"""Each row's event, 0 or 1, and its cluster. Both samples number their clusters alike, from 0."""


def difference_interval(before: Sample, after: Sample, tail: float = TAIL) -> tuple[float, float]:
    """Of after's rate minus before's. Each needs two clusters or more."""
    (was, was_low, was_high), (now, now_low, now_high) = (
        (float(events.mean()), *korn_graubard(clustered(events, clusters), tail))
        for events, clusters in (before, after)
    )
    alike = correlation(before, after)

    def joined(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * alike * one * other, 0))

    low = now - was - joined(now - now_low, was_high - was)
    high = now - was + joined(now_high - now, was - was_low)
    return max(low, -1.0), min(high, 1.0)


def correlation(before: Sample, after: Sample) -> float:
    """Between the two rates, by the jackknife over clusters."""
    count = int(max(before[1].max(), after[1].max())) + 1
    (sizes, sums, first), (later_sizes, later_sums, second) = (
        _by_cluster(each, count) for each in (before, after)
    )
    covariance, spread = float(first @ second), math.sqrt((first @ first) * (second @ second))
    if covariance > 0:
        # Newcombe takes off half a pair. Where few clusters changed, that leaves the interval
        # too short: the next may change as a whole, with a chance of up to 1 in `changed` + 1.
        pairs = sizes * later_sizes
        changed = np.count_nonzero(sums * later_sizes != later_sums * sizes)
        unseen = 0.5 + 1.5 * float(pairs[pairs > 0].mean()) / (changed + 1)
        covariance = max(covariance - unseen / float(sizes.sum() * later_sizes.sum()), 0)
    return float(covariance / spread) if spread else 0.0


def _by_cluster(sample: Sample, count: int) -> tuple[Floats, Floats, Floats]:
    """Its size, its events, and how far the rate would fall without it."""
    events, clusters = sample
    sizes = np.bincount(clusters, minlength=count).astype(np.float64)
    sums = np.bincount(clusters, events, count).astype(np.float64)
    return sizes, sums, (sums - events.mean() * sizes) / (len(events) - sizes)
