"""Means of clustered values: over clusters, over rows, over strata, and as a ratio.

Where the values have known limits, intervals allow for extremes that the sample does not contain
("unmet" ones).
"""

import math
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from eba.core.errors import EbaError
from eba.core.estimate import LEVEL, Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats, Indexes, require_each
from eba.stats.clusters import Clustered, clustered, in_fixed_order

Limits = tuple[float, float]

TAIL = (1 - LEVEL) / 2
BOUNDED = "mean of cluster means; Gaffke interval, which allows for unmet extremes"
SAME_MEAN = "every cluster has the same mean, which shows nothing of what others might give"
RARE_LOSSES = (
    "no worst possible loss is known, so rare losses may be missing from the sample and from "
    "this interval"
)

ROUNDING = 1e-12
LARGEST_VALUE = 1e100
FEWEST_CLUSTERS, FEW_CLUSTERS, ENOUGH_CLUSTERS = 5, 10, 30
NEGLIGIBLE = 1e-4
FEW_ROWS = 20
# For long tails only. Set by simulation, to cover a lognormal with sigma 1.5 from FEW_ROWS rows on.
SKEW_ALLOWANCE, FEW_ROWS_ALLOWANCE = 2.0, 0.7

MEAN = "mean over rows"
ROWS_BOUNDED = f"{MEAN}; Gaffke interval, which allows for unmet extremes"
RESAMPLED = f"{MEAN}; cluster bootstrap-t joined with a jackknife t-interval"
WIDENED = f"{MEAN}; cluster bootstrap-t joined with a skew-widened jackknife t-interval"
TOWARDS_GAFFKE = ", moved towards Gaffke's as few clusters differ"
ONE_CLUSTER = "one cluster cannot show how much clusters differ"
ALL_EQUAL = "every row has the same value, which shows nothing of what others might give"
TOO_FEW = "so few rows and clusters cannot show how large a value without limits may be"
FEW_CLUSTERS_CAVEAT = "few clusters carry this estimate, so the interval may miss rare large values"

OF_STRATA = "equal mean of the parts; their Gaffke intervals, joined by MOVER"
OF_RATIO = "ratio of means; the interval of its linear approximation"


def clustered_mean(values: ArrayLike, clusters: ArrayLike, limits: Limits) -> Measure:
    """The mean in which each cluster counts once. `limits` are the extremes that could occur."""
    sample = clustered(values, clusters)
    if sample.n == 0:
        return NotMeasured("there are no rows")
    if not limits[0] <= sample.values.min() <= sample.values.max() <= limits[1]:
        raise EbaError(
            f"the values run from {sample.values.min():g} to {sample.values.max():g}, "
            f"outside the stated limits of {limits[0]:g} to {limits[1]:g}"
        )
    # Sorted, so that the order of rows cannot move the last digit.
    means = np.sort(sample.means)
    mean = partial(
        Estimate, value=float(means.mean()), n=sample.n, clusters=sample.count, method=BOUNDED
    )
    if sample.count == 1:
        return mean(reason=ONE_CLUSTER)
    if limits[0] == limits[1]:
        return mean(reason=SAME_MEAN)
    return mean(low=lower_bound(means, limits[0]), high=-lower_bound(-means, -limits[1]))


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


def mean_over_rows(
    values: ArrayLike,
    clusters: ArrayLike,
    limits: Limits | None = None,
    *,
    rare_extremes: bool = False,
) -> Measure:
    """The mean in which each row counts once, with a 95% interval that respects `clusters`.

    `limits` are the extremes that could occur; either may be infinite. Then the interval is
    widened for a long tail. Between finite limits it allows for extremes that the sample has not
    met, the more so the fewer clusters differ from the rest. `rare_extremes` asks for that
    allowance in full, as the Brier score of rare events needs.
    """
    sample = clustered(values, clusters)
    limits = checked_limits(limits, values=sample.values)
    is_unlimited = math.isinf(limits[1] - limits[0])
    if rare_extremes and is_unlimited:
        raise EbaError("rare extremes can only be allowed for between two finite limits")
    return estimate_mean(sample, limits, rare_extremes=rare_extremes, long_tail=is_unlimited)


def checked_limits(limits: Limits | None, **arrays: Floats) -> Limits:
    """The limits as two floats, once every array is known to lie between them."""
    try:
        low, high = (-math.inf, math.inf) if limits is None else map(float, limits)
    except (TypeError, ValueError) as error:
        raise EbaError(f"limits must be two numbers, not {limits!r}") from error
    if not low < high:
        raise EbaError(f"limits must run from low to high, not from {low:g} to {high:g}")
    # A loss that was summed in floating point may pass its limit by a last bit.
    least, most = low - ROUNDING * abs(low), high + ROUNDING * abs(high)
    for name, values in arrays.items():
        within = (least <= values) & (values <= most)
        require_each(within, values, name, f"the stated limits are {low:g} and {high:g}")
        require_each(np.abs(values) <= LARGEST_VALUE, values, name, "that is too large to average")
    return low, high


def estimate_mean(
    sample: Clustered,
    limits: Limits,
    *,
    rare_extremes: bool = False,
    long_tail: bool = False,
    magnitude: float = 0.0,
) -> Measure:
    """`magnitude` is that of any numbers that the values came from, and sets what is rounding."""
    if sample.n == 0:
        return NotMeasured("there are no rows")
    sample = in_fixed_order(sample)
    least, most = float(sample.values[0]), float(sample.values[-1])
    mean = min(max(float(sample.values.mean()), least), most)
    mean = min(max(mean, limits[0]), limits[1])
    estimate = partial(Estimate, value=mean, n=sample.n, clusters=sample.count)
    if sample.count == 1:
        return estimate(method=MEAN, reason=ONE_CLUSTER)
    rounding = ROUNDING * max(magnitude, -least, most)
    # If most rows have one value, such as a regret of 0, only the others tell of the tail.
    unusual = np.abs(sample.values - sample.values[sample.n // 2]) > rounding
    unusual_clusters = int(np.count_nonzero(np.bincount(sample.cluster_of, unusual)))
    gaffke_weight = 0.0
    if math.isfinite(limits[1] - limits[0]):
        # Near 1 if few clusters differ from the rest, and near 0 if many or most do.
        differing = min(unusual_clusters, sample.count - 1)
        gaffke_weight = 1.0 if rare_extremes else (1 - differing / sample.count) ** differing
    if gaffke_weight == 1:
        low, high = _gaffke_interval(sample, mean, limits)
        return estimate(method=ROWS_BOUNDED, low=low, high=high)
    if unusual_clusters == 0:
        return estimate(method=MEAN, reason=ALL_EQUAL)
    if long_tail and sample.count < FEWEST_CLUSTERS and sample.n < FEW_ROWS:
        return estimate(method=MEAN, reason=TOO_FEW)
    below, above = _margins(sample, mean, long_tail)
    if mean - below == mean + above:
        return estimate(method=MEAN, reason=ALL_EQUAL)
    low, high = max(mean - below, limits[0]), min(mean + above, limits[1])
    method = WIDENED if long_tail else RESAMPLED
    if gaffke_weight > NEGLIGIBLE:
        least, most = _gaffke_interval(sample, mean, limits)
        low = max(low + gaffke_weight * (least - low), limits[0])
        high = min(high + gaffke_weight * (most - high), limits[1])
        method += TOWARDS_GAFFKE
    has_few_clusters = unusual_clusters < FEW_CLUSTERS or sample.effective_count < ENOUGH_CLUSTERS
    return estimate(
        method=method, low=low, high=high, caveat=FEW_CLUSTERS_CAVEAT if has_few_clusters else None
    )


def _gaffke_interval(sample: Clustered, mean: float, limits: Limits) -> tuple[float, float]:
    low = _gaffke_bound(sample.means, sample.sizes, limits[0])
    high = -_gaffke_bound(-sample.means, sample.sizes, -limits[1])
    return min(low, mean), max(high, mean)


def _gaffke_bound(means: Floats, sizes: Indexes, floor: float) -> float:
    """Gaffke's lower bound for the mean over rows. The unmet cluster is as large as the largest."""
    if sizes.min() == sizes.max() or means.max() <= floor:
        return lower_bound(means, floor)
    weights = sizes / sizes.max()

    @cache
    def surplus(candidate: float) -> float:
        # At the true mean, the clusters' weighted distances from it average 0.
        return lower_bound(weights * (means - candidate), floor - candidate)

    top = float(means.max())
    if surplus(floor) <= 0:
        return floor
    return float(brentq(surplus, floor, top, xtol=max(1e-9 * (top - floor), math.ulp(0))))


def _margins(sample: Clustered, mean: float, long_tail: bool) -> tuple[float, float]:
    """How far the interval reaches below and above the mean."""
    # In units of the range, so that squares and cubes neither overflow nor vanish.
    unit = float(sample.values[-1] - sample.values[0])
    deviations = (sample.values - mean) / unit
    residuals = (sample.sums - mean * sample.sizes) / unit
    jackknife = _jackknife_margins(sample, deviations, residuals, long_tail)
    # Without widening, the noise of 999 fixed draws would show from one size to the next.
    thousands = 1 if long_tail else min(max(300 // sample.count, 1), 10)
    bootstrap = _bootstrap_margins(sample, residuals, 1000 * thousands - 1)
    return unit * max(jackknife[0], bootstrap[0]), unit * max(jackknife[1], bootstrap[1])


def _jackknife_margins(
    sample: Clustered, deviations: Floats, residuals: Floats, long_tail: bool
) -> tuple[float, float]:
    left_out = residuals / (sample.n - sample.sizes)
    variance = float((left_out**2).sum()) * (sample.count - 1) / sample.count
    # A few clusters can agree by luck, so never claim more than independent rows would give.
    squares = float((deviations**2).sum())
    if_independent = squares / (sample.n * (sample.n - 1))
    variance = max(variance, if_independent)
    margin = float(stdtrit(max(sample.effective_count - 1, 1), 1 - TAIL)) * math.sqrt(variance)
    if not long_tail:
        return margin, margin
    # The skewness of the mean: that of the rows, over the root of the effective sample size.
    skew = (
        float((deviations**2 * deviations).sum())
        / squares**1.5
        * math.sqrt(variance / if_independent)
    )
    # A sample that lacks the far tail has a low mean, a low variance and little skew, all at once.
    # So its skew counts more than theory asks, and a small one is widened even if it shows none.
    few_rows = math.pow(min(1, FEW_ROWS / sample.n), 1.5)
    margin_factor = 1 + FEW_ROWS_ALLOWANCE * few_rows
    skew_factor = SKEW_ALLOWANCE * (1 + few_rows) * min(abs(skew), 1)
    short, long = margin * margin_factor, margin * (margin_factor + skew_factor)
    return (short, long) if skew > 0 else (long, short)


def _bootstrap_margins(sample: Clustered, residuals: Floats, resamples: int) -> tuple[float, float]:
    from eba.stats.bootstrap import resample_means  # numba is slow to import.

    error = math.sqrt(float((residuals**2).sum())) / sample.n
    if error == 0:
        return 0.0, 0.0
    shifts, errors = resample_means(residuals, sample.sizes.astype(np.float64), resamples)
    # A resample of equal clusters has no error, and would make the interval endless.
    pivots = np.sort(shifts / np.maximum(errors, error / 4))
    outside = round(TAIL * (resamples + 1))
    return error * float(pivots[-outside]), -error * float(pivots[outside - 1])


def mean_of_strata(
    values: Floats,
    clusters: Indexes,
    strata: Indexes,
    count: int,
    limits: Limits,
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
