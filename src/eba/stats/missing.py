"""Estimates over everything that was planned, when some of it is missing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats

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

    Gaps give bounds and no value, unless the user `accepted` them. Then the value is that of the
    scored rows, and the interval stretches to hold whatever the gaps might have been.
    """
    labels, missing = np.asarray(clusters), np.isnan(values)
    scored = estimator(values[~missing], labels[~missing])
    if not missing.any():
        return scored
    if_worst = estimator(np.where(missing, worst, values), labels)
    if_best = estimator(np.where(missing, best, values), labels)
    assert isinstance(if_worst, Estimate)
    assert isinstance(if_best, Estimate)
    bounds = (if_worst.value, if_best.value)
    count = f"{(~missing).sum():,} of {len(values):,} scored"
    if not accepted or isinstance(scored, NotMeasured):
        return NotMeasured(count, bounds)
    caveat = f"{count}; the value is of those alone"
    if scored.low is None:
        return replace(scored, bounds=bounds, caveat=caveat)
    ends = [end for each in (scored, if_worst, if_best) for end in (each.low, each.high)]
    known = [end for end in ends if end is not None]
    caveat += ", and the interval allows for any outcome of the rest"
    return replace(scored, low=min(known), high=max(known), bounds=bounds, caveat=caveat)
