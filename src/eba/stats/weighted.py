"""Means and rates over labelled rows that may be clustered, and drawn with unequal chances.

A sample that favours some rows can miss the rare errors among the others, each of which stands for
many. So every bound here is that of the sample plus one hypothetical ("unmet") row of the greatest
weight. With equal weights and yes/no values, that is Clopper-Pearson.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, stdtrit

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.means import ONE_CLUSTER, TAIL, Limits
from eba.stats.rates import clustered_rate

RATE = "weighted share; gamma-ratio interval with an unmet row, clustered"
MEAN = "weighted mean; beta approximation to Gaffke's interval, clustered"


@dataclass(frozen=True)
class Labelled:
    labels: Flags
    weights: Floats
    clusters: Indexes
    heaviest: float
    """The greatest weight in the whole sample. A part of the sample keeps it."""
    is_weighted: bool
    drawn_by_score: bool = False
    """Whether rows were drawn by bands of the judge's score, so that a verdict bounds a weight."""

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, kept: Flags | Indexes) -> "Labelled":
        return replace(
            self, labels=self.labels[kept], weights=self.weights[kept], clusters=self.clusters[kept]
        )

    @property
    def cluster_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.clusters)))

    def heaviest_with(self, verdict: Flags) -> float:
        """The most that an unmet row could weigh, given the verdict that these rows have."""
        if self.drawn_by_score and verdict.any():
            return float(self.weights[verdict].max())
        return self.heaviest

    def estimate(
        self, value: float, ends: Limits, method: str, tail: float, *, clusters: int | None = None
    ) -> Estimate:
        """`clusters` is how many the interval rests on, if that is fewer than all."""
        count = self.cluster_count
        made = partial(Estimate, value=value, n=len(self), clusters=count, method=method)
        if (count if clusters is None else clusters) < 2:
            return made(reason=ONE_CLUSTER)
        return made(low=min(ends[0], value), high=max(ends[1], value), level=1 - 2 * tail)


def labelled(
    labels: ArrayLike, weights: ArrayLike | None = None, clusters: ArrayLike | None = None
) -> Labelled:
    flags = np.asarray(labels, dtype=bool)
    heavy = np.ones(len(flags)) if weights is None else np.asarray(weights, dtype=np.float64)
    is_weighted = bool(heavy.max() > heavy.min() * (1 + 1e-9))
    heavy = heavy / heavy.mean() if is_weighted else np.ones(len(flags))
    numbers = np.arange(len(flags))
    if clusters is not None:
        numbers = np.unique(np.asarray(clusters), return_inverse=True)[1]
    return Labelled(flags, heavy, numbers, float(heavy.max()), is_weighted)


def design_effect(influence: Floats, rows: Labelled, tail: float) -> float:
    """By how much clustering multiplies a variance, given each row's weighted influence."""
    count = rows.cluster_count
    if count in (1, len(rows)):
        return 1.0
    sizes = np.bincount(rows.clusters, rows.weights)
    if_copies = float((sizes**2).sum() / (rows.weights**2).sum())
    if np.abs(influence).max() < 1e-12:
        # Such a sample says nothing of how alike a cluster's rows are, so assume the worst.
        return if_copies
    # The jackknife's residuals, because plain ones understate the noise of a large cluster.
    squares = (np.bincount(rows.clusters, influence) / (1 - sizes / sizes.sum())) ** 2
    ratio = float(squares.sum() / (influence**2).sum()) * (count - 1) / count
    freedom = count - 1.0
    if ratio > 1e-12:
        # A variance that rests on a few clusters has few degrees of freedom (Satterthwaite).
        freedom = min(freedom, 2 * float(squares.sum() ** 2 / (squares**2).sum()))
    few_clusters = float(stdtrit(freedom, tail) / stdtrit(len(rows) - 1, tail))
    return min(max(ratio, 1) * few_clusters**2, if_copies)


def weighted_rate(
    events: Flags, rows: Labelled, tail: float = TAIL, unmet: Limits | None = None
) -> Measure:
    """`unmet` is the most that an unmet row could weigh, without the event and with it.

    Each of the two totals is taken as a gamma variable, as by Fay and Feuer (1997).
    """
    if not len(rows) or (not rows.is_weighted and tail == TAIL):
        return clustered_rate(events, rows.clusters)
    hits, misses = rows.weights[events], rows.weights[~events]
    rate = float(hits.sum() / (hits.sum() + misses.sum()))
    effect = design_effect(rows.weights * (events - rate), rows, tail)
    miss, hit = unmet or (rows.heaviest, rows.heaviest)
    low = _least_share(hits, misses, miss, effect, tail)
    high = 1 - _least_share(misses, hits, hit, effect, tail)
    return rows.estimate(rate, (low, high), RATE, tail)


def _least_share(hits: Floats, misses: Floats, unmet: float, effect: float, tail: float) -> float:
    if not len(hits):
        return 0.0
    totals = np.array([hits.sum(), misses.sum() + effect * unmet])
    scales = effect * np.array([hits @ hits, misses @ misses + effect * unmet**2]) / totals
    share = float(betaincinv(*(totals / scales), tail))
    return float(share * scales[0] / (share * scales[0] + (1 - share) * scales[1]))


def weighted_mean(values: Floats, rows: Labelled, limits: Limits, tail: float = TAIL) -> Measure:
    """`limits` are the extremes that an unmet row could have."""
    if not len(rows):
        return NotMeasured("there are no rows")
    mean = float(np.average(values, weights=rows.weights))
    effect = design_effect(rows.weights * (values - mean), rows, tail)
    return rows.estimate(mean, mean_bounds(values, rows, limits, effect, tail), MEAN, tail)


def mean_bounds(
    values: Floats, rows: Labelled, limits: Limits, effect: float, tail: float
) -> Limits:
    low, span = limits[0], max(limits[1] - limits[0], 1e-12)
    shares = np.clip((values - low) / span, 0, 1)
    below, above = (_least_mean(side, rows, effect, tail) for side in (shares, 1 - shares))
    return low + span * below, low + span * (1 - above)


def _least_mean(shares: Floats, rows: Labelled, effect: float, tail: float) -> float:
    """A quantile of the Dirichlet-weighted mean with an unmet 0, from its first two moments."""
    weights, unmet = rows.weights / effect, rows.heaviest
    total = float(weights.sum()) + unmet
    mean = float(weights @ shares) / total
    if mean < 1e-12:
        return 0.0
    squares = weights * rows.weights
    scatter = float(squares @ (shares - mean) ** 2) + (unmet * mean) ** 2
    variance = scatter / (total**2 + float(squares.sum()) + unmet**2)
    size = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * size, (1 - mean) * size, tail)) if size > 0 else 0.0
