"""The mean that people would give, from a judge's scores and a weighted sample of labels.

The value is cluster-robust PPI++ (Broska and Howes 2026): the labels' mean, corrected by how far
the judge's scores of those rows are from its scores of all. The weight on the judge is the one with
the least variance over clusters, so a judge that does not help gets none. It is cross-fitted: each
cluster is corrected with the weight that the others give, or a rare rate would come out too low.

The interval is a score interval, from a jackknife over the clusters of both samples. A judge's
large errors are often too rare to show in a small sample, so neither side is shorter than the rule
of three allows for errors never seen. A mean's also allows for whole clusters beyond those seen,
and a rate's is no shorter than Clopper and Pearson's at the effective sample size.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.means import TAIL, Limits
from eba.stats.rates import clopper_pearson, score_margins, unseen_events

INTERVAL = "jackknife score interval, no shorter than the rule of three"
POWERED = f"prediction-powered mean (PPI++), cross-fitted; {INTERVAL}"
WEIGHTED = f"weighted mean; {INTERVAL}"
ONE_CLUSTER = "one labelled cluster cannot show how much clusters differ"
NO_GAIN = "the judge adds no precision here, so the interval is the labels' own"
NO_RANGE = "every score is the same, and the range that scores could have is not known"
_TINY = 1e-24
"""A sum of squares below this is rounding."""


@dataclass(frozen=True)
class Sample:
    """Labelled and unlabelled rows together."""

    human: Floats
    """NaN where a row has no label."""
    judge: Floats
    weights: Floats
    """One over each row's chance of a label, on any common scale."""
    in_pool: Flags
    """The rows that stand, unweighted, for the population."""
    clusters: Indexes
    """Numbered from 0. A number may be unused."""
    weighted_by_pool: bool = False
    """Whether the weights come from a separate pool, so that the labels share its noise."""


def corrected_mean(sample: Sample, limits: Limits, tail: float = TAIL) -> Measure:
    """`limits` are the extremes that a label could reach."""
    labelled = ~np.isnan(sample.human)
    if not labelled.any():
        return NotMeasured("there are no labelled rows")
    if not sample.in_pool.any():
        return NotMeasured("a balanced sample gives no mean without unlabelled rows")
    floor, span = limits[0], limits[1] - limits[0]
    count = len(np.unique(sample.clusters[labelled]))
    estimate = partial(
        Estimate,
        n=int(labelled.sum()),
        clusters=count if count < labelled.sum() else None,
        method=POWERED if np.ptp(sample.judge) else WEIGHTED,
    )
    if span == 0:
        return estimate(value=floor, reason=NO_RANGE)

    # Both scores run from 0 to 1 from here on, so the two may have different scales.
    human = (sample.human - floor) / span
    judge = (sample.judge - sample.judge.min()) / (np.ptp(sample.judge) or 1.0)
    fit = _Fit(replace(sample, human=human, judge=judge))
    if not fit.can_leave_out:
        return estimate(value=floor + span * min(max(fit.mean, 0.0), 1.0), reason=ONE_CLUSTER)

    seen, unseen = fit.margins(tail)
    ends = fit.interval(np.maximum(seen, unseen))
    if fit.slope and not sample.weighted_by_pool:
        alone = _Fit(replace(sample, human=human, judge=np.zeros_like(judge)))
        margins = np.maximum(*alone.margins(tail))
        # The allowance for unseen errors need not exceed the margins of the labels alone.
        ends = fit.interval(np.maximum(seen, np.minimum(unseen, margins)))
        # In few clusters, fitting the judge's weight can cost more than the judge saves.
        # The value stays, since choosing it by width would pull a rare rate down.
        low, _, high = alone.interval(margins)
        if high - low < np.ptp(ends) and low < ends[1] < high:
            ends, estimate = np.array([low, ends[1], high]), partial(estimate, caveat=NO_GAIN)
    low, value, high = (floor + span * ends).tolist()
    return estimate(value=value, low=low, high=high)


def weighted_mean(
    values: Floats, weights: Floats, clusters: Indexes, limits: Limits, tail: float = TAIL
) -> Measure:
    """The same estimate without a judge. A NaN is a row that might have counted, but does not."""
    everywhere = np.ones(len(values), dtype=bool)
    sample = Sample(values, np.zeros(len(values)), weights, everywhere, clusters)
    return corrected_mean(sample, limits, tail)


class _Fit:
    """Of a sample whose labels and scores run from 0 to 1."""

    def __init__(self, sample: Sample) -> None:
        self._sample, self._labelled = sample, ~np.isnan(sample.human)
        self._weights = weights = np.where(self._labelled, sample.weights, 0.0)
        human, judge, pool = np.nan_to_num(sample.human), sample.judge, sample.in_pool
        terms = weights, weights * human, weights * judge, pool * 1.0, pool * judge
        sums: Floats = np.array([np.bincount(sample.clusters, term) for term in terms], np.float64)
        self._sums = sums[:, (sums[0] > 0) | (sums[3] > 0)]
        self.mean, self.slope = (float(each[0]) for each in self._without(np.zeros((5, 1))))
        self.can_leave_out = min(np.count_nonzero(self._sums[row]) for row in (0, 3)) > 1
        if self.can_leave_out:
            self._left_out, slopes = self._without(self._sums)
            self.mean -= float((slopes - self.slope) @ self._gaps())
        self._is_rate = bool(np.isin(human, (0, 1)).all())
        self._centred = human - np.average(human, weights=weights)
        self._explained = self.slope * (judge - np.average(judge, weights=weights))
        self._predicted = np.clip(human - self._centred + self._explained, 0, 1)

    def _without(self, left_out: Floats) -> tuple[Floats, Floats]:
        """The mean, and the weight on the judge, without each column of sums in turn."""
        weight, human, judge, size, pooled = self._sums.sum(axis=1, keepdims=True) - left_out
        human, judge, pooled, zero = human / weight, judge / weight, pooled / size, 0 * weight
        # How a cluster's sums move the labels' mean, and the gap between the judge's two means.
        on_labels = np.array([-human / weight, 1 / weight, zero, zero, zero])
        on_gap = np.array([-judge / weight, zero, 1 / weight, pooled / size, -1 / size])
        if self._sample.weighted_by_pool:
            on_gap[3:] = 0
        products = self._sums @ self._sums.T
        with_gap = products @ on_gap - left_out * (left_out * on_gap).sum(axis=0)
        covariance, variance = ((each * with_gap).sum(axis=0) for each in (on_labels, on_gap))
        has_gap = variance > 1e-10 * products[0, 0] / weight**2
        # A steeper line would predict labels beyond their limits.
        slope = np.clip(np.divide(covariance, variance, out=zero, where=has_gap), -1, 1)
        return human + slope * (pooled - judge), slope

    def _gaps(self) -> Floats:
        """Each cluster's part of the judge's mean on the labelled rows, less its mean on all."""
        weight, _, judge, size, pooled = self._sums
        centre = pooled.sum() / size.sum()
        gaps = (judge - centre * weight) / weight.sum() - (pooled - centre * size) / size.sum()
        return np.asarray(gaps)

    def margins(self, tail: float) -> tuple[Floats, Floats]:
        """Below and above the mean: for the noise that the sample shows, and for unseen errors."""
        influence = self._left_out.mean() - self._left_out
        freedom = max(min(_kish_size(self._sums[0]), _kish_size(self._sums[3])) - 1, 1)
        seen = score_margins(influence, freedom, tail, 1 - 1 / len(influence))
        size = self._rows_in_an_error(_kish_size(influence**2))
        moves = [self._move(room, size) for room in (self._predicted, 1 - self._predicted)]
        if self._is_rate:
            variance = float(influence @ influence) * (1 - 1 / len(influence))
            seen = np.maximum(seen, self._exact_margins(variance, max(moves), tail))
        else:
            moves = np.maximum(moves, self._moves_by_an_unmet_cluster()).tolist()
        return seen, unseen_events(tail) * np.array(moves)

    def _moves_by_an_unmet_cluster(self) -> Floats:
        """How far one more cluster at a limit would move the mean, beyond the clusters seen."""
        weight, human = self._sums[:2, self._sums[0] > 0]
        means = human / weight
        return np.asarray(np.array([means.min(), 1 - means.max()]) / (_kish_size(weight) + 1))

    def _exact_margins(self, variance: float, move: float, tail: float) -> Floats:
        """A score interval covers too seldom where a rate rests on an event or two."""
        rate = min(max(self.mean, 0.0), 1.0)
        if rate * (1 - rate) < 1e-12:
            size = 1 / move - 1
        elif variance > _TINY:
            size = rate * (1 - rate) / variance
        else:
            return np.zeros(2)
        low, high = clopper_pearson(rate, size, tail)
        return np.array([rate - low, high - rate])

    def interval(self, margins: Floats) -> Floats:
        """Low, value and high."""
        mean = min(max(self.mean, 0.0), 1.0)
        return np.array([max(mean - margins[0], 0.0), mean, min(mean + margins[1], 1.0)])

    def _rows_in_an_error(self, informative: float) -> float:
        """Kish's design effect, from `informative` clusters and one more of identical rows."""
        weights, clusters = self._weights, self._sample.clusters
        if_copies = _kish_size(weights) / _kish_size(self._sums[0])
        partners = np.bincount(clusters, self._labelled)[clusters] - 1

        def correlation(values: Floats) -> float:
            values = weights / weights.sum() * values
            sums, most = np.bincount(clusters, values), float(partners @ values**2)
            # Values that never vary say nothing of how alike a cluster's are, so assume the worst.
            return float(sums @ sums - values @ values) / most if most > _TINY else 1.0

        seen = max(correlation(self._centred), correlation(self._centred - self._explained))
        return 1 + (if_copies - 1) * (informative * min(max(seen, 0), 1) + 1) / (informative + 1)

    def _move(self, room: Floats, size: float) -> float:
        """The most that an error in one row, or in `size` rows of a cluster, could move it."""
        weights, clusters, total = self._sample.weights, self._sample.clusters, self._weights.sum()
        typical = np.bincount(clusters, room)[clusters] / np.bincount(clusters)[clusters]
        in_a_cluster = size * weights * typical / (total + size * weights)
        return float(max((weights * room / (total + weights)).max(), in_a_cluster.max()))


def _kish_size(sizes: Floats) -> float:
    """The effective number of equal parts, by Kish's formula."""
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if sizes.max() > _TINY else 0.0
