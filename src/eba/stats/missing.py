"""Estimates over everything that was planned, when some of it is missing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Flags, Floats

Estimator = Callable[[Floats, NDArray[np.generic]], Measure]


def despite_missing(
    estimator: Estimator,
    values: Floats,
    clusters: ArrayLike,
    *,
    worst: ArrayLike,
    best: ArrayLike,
    accepted: bool,
) -> Measure:
    """Apply `estimator` to `values`, in which NaN marks a row that may lie from `worst` to `best`.

    `with_bounds` tells what such gaps do to the result.
    """
    labels, missing = np.asarray(clusters), np.isnan(values)
    own = estimator(values[~missing], labels[~missing])
    if not missing.any():
        return own
    if_worst = estimator(np.where(missing, worst, values), labels)
    if_best = estimator(np.where(missing, best, values), labels)
    return with_bounds(own, if_worst, if_best, ~missing, accepted)


def with_bounds(
    own: Measure, worst: Measure, best: Measure, scored: Flags, accepted: bool
) -> Measure:
    """Joins the estimate of the `scored` rows with those of all rows, at their worst and best.

    Gaps give bounds and no value, unless the user `accepted` them. Then the value is that of the
    scored rows, and the interval stretches to hold whatever the gaps might have been.
    """
    count = f"{int(scored.sum()):,} of {len(scored):,} scored"
    if not isinstance(worst, Estimate) or not isinstance(best, Estimate):
        reason = next(each.reason for each in (worst, best) if isinstance(each, NotMeasured))
        return NotMeasured(f"{count}, and it may be that {reason}")
    bounds = (worst.value, best.value)
    if not accepted or isinstance(own, NotMeasured):
        return NotMeasured(count, bounds)
    caveat = f"{count}; the value is of those alone"
    if own.low is None:
        return replace(own, bounds=bounds, caveat=caveat)
    ends = [end for each in (own, worst, best) for end in (each.low, each.high) if end is not None]
    caveat += ", and the interval allows for any outcome of the rest"
    return replace(own, low=min(ends), high=max(ends), bounds=bounds, caveat=caveat)
