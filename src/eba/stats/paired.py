"""The mean change between two measurements of the same cases."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from eba.core.estimate import Estimate, Measure
from eba.stats.arrays import flat_numbers, require_equally_long
from eba.stats.clusters import Clustered, clustered, in_fixed_order
from eba.stats.means import RARE_LOSSES, TAIL, Limits, checked_limits, estimate_mean

YES_OR_NO = "difference of paired yes/no rates; Tango's score interval, clustered"
ALL_ZERO = "every value is 0 and was read as a no; for losses, this interval does not hold"
IDENTICAL = "before and after are identical in every row, which shows nothing of other cases"


def paired_difference(
    before: ArrayLike,
    after: ArrayLike,
    clusters: ArrayLike | None = None,
    *,
    limits: Limits | None = None,
) -> Measure:
    """The mean over rows of `after` minus `before`, with a 95% interval that respects `clusters`.

    Without `limits`, data that are all 0 or 1 are read as yes/no outcomes. `limits` are the
    extremes that each of `before` and `after` could reach. If both are finite, the interval allows
    for extremes that the sample has not met, and is wider for it. Otherwise it cannot.
    """
    first, second = flat_numbers(before, "before"), flat_numbers(after, "after")
    require_equally_long(before=first, after=second)
    low, high = checked_limits(limits, before=first, after=second)
    labels = np.arange(len(first)) if clusters is None else clusters
    sample = clustered(second - first, labels, "differences")
    both = np.concatenate([first, second])
    binary = bool(((both == 0) | (both == 1)).all())
    if binary and limits is None and sample.count > 1:
        rates = _difference_of_rates(in_fixed_order(sample))
        could_be_losses = not both.any() and np.asarray(before).dtype != bool
        return replace(rates, caveat=ALL_ZERO) if could_be_losses else rates
    magnitude = float(np.abs(both).max(initial=0))
    if sample.n and not sample.values.any() and not (binary and (low, high) == (0, 1)):
        return Estimate(
            value=0.0, n=sample.n, clusters=sample.count, method="mean over rows", reason=IDENTICAL
        )
    mean = estimate_mean(
        sample, (low - high, high - low), rare_extremes=True, long_tail=True, magnitude=magnitude
    )
    if isinstance(mean, Estimate) and mean.low is not None and math.isinf(high - low):
        return replace(mean, caveat=mean.caveat or RARE_LOSSES)
    return mean


def _difference_of_rates(sample: Clustered) -> Estimate:
    gained, lost = float((sample.values > 0).mean()), float((sample.values < 0).mean())
    size = _effective_size(sample)
    return Estimate(
        value=float(sample.values.mean()),
        low=-_tango_upper_bound(lost, gained, size),
        high=_tango_upper_bound(gained, lost, size),
        n=sample.n,
        clusters=sample.count,
        method=YES_OR_NO,
    )


def _effective_size(sample: Clustered) -> float:
    """The number of independent pairs that the sample is worth."""
    if_copies = sample.effective_count
    if sample.values[0] == sample.values[-1]:
        # Such a sample says nothing of how alike a cluster's rows are, so assume the worst.
        return if_copies
    left_out = (sample.sums - sample.values.mean() * sample.sizes) / (sample.n - sample.sizes)
    squares = left_out**2
    variance = float(squares.sum()) * (sample.count - 1) / sample.count
    size, freedom = float(sample.n), sample.count - 1.0
    if variance > 0:
        size = min(size, float(sample.values.var()) / variance)
        # A variance that rests on a few clusters has few degrees of freedom (Satterthwaite).
        freedom = min(freedom, 2 * float(squares.sum() ** 2 / (squares**2).sum()))
    few_clusters = stdtrit(sample.n - 1, TAIL) / stdtrit(freedom, TAIL)
    return max(float(size * few_clusters**2), if_copies)


def _tango_upper_bound(gained: float, lost: float, size: float) -> float:
    """The largest difference that the score test accepts, given the two discordant shares."""
    # Half a pair corrects for continuity, without which coverage dips to 93% on sparse data.
    observed, z = gained - lost, float(ndtri(1 - TAIL))
    corrected = observed + 0.5 / size
    if corrected >= 1:
        return 1.0

    def excess(difference: float) -> float:
        # The likeliest share of losses, were this the true difference, solves a quadratic.
        slope = (2 - observed) * difference - gained - lost
        root = math.sqrt(max(slope**2 + 8 * lost * difference * (1 - difference), 0))
        variance = (root - slope) / 2 + difference * (1 - difference)
        return difference - corrected - z * math.sqrt(max(variance, 0) / size)

    return float(brentq(excess, corrected, 1, xtol=1e-14))
