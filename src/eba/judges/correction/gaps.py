"""Extends an estimate to the rows that it says nothing of, such as those a judge failed on."""

import math
from dataclasses import replace

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.judges.correction.means import weighted_mean
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.losses import Limits


def allowing_for(
    gaps: Flags,
    found: Measure,
    known: Floats,
    clusters: Indexes,
    limits: Limits,
) -> Measure:
    """`found` is of the rows outside `gaps`. A gap may hold anything, unless its value is `known`.

    The value stays that of the other rows. The interval stretches over the worst and best case.
    """
    if not gaps.any():
        return found
    missing = weighted_mean(gaps.astype(np.float64), np.ones(len(gaps)), clusters, (0.0, 1.0))
    assert isinstance(missing, Estimate)
    worst, best = (float(np.nan_to_num(known[gaps], nan=limit).mean()) for limit in limits)

    def of_all(rest: float, in_gaps: float) -> float:
        return (1 - missing.value) * rest + missing.value * in_gaps

    if isinstance(found, NotMeasured):
        least, most = found.bounds or limits
        return replace(found, bounds=(of_all(least, worst), of_all(most, best)))
    bounds = (of_all(found.value, worst), of_all(found.value, best))
    caveat = f"the value leaves out {gaps.sum():,} of {len(gaps):,} rows"
    if found.low is not None and found.high is not None:
        # The share of gaps is itself a sample's, and its noise adds to that of the estimate.
        unsure = (1.0 if missing.high is None else missing.high) - missing.value
        kept = 1 - missing.value
        below = math.hypot(kept * (found.value - found.low), unsure * (found.value - limits[0]))
        above = math.hypot(kept * (found.high - found.value), unsure * (limits[1] - found.value))
        low, high = max(bounds[0] - below, limits[0]), min(bounds[1] + above, limits[1])
        found = replace(found, low=min(low, found.low), high=max(high, found.high))
        caveat += ", and the interval allows for any outcome of those"
    return replace(found, bounds=bounds, caveat="; ".join(filter(None, [found.caveat, caveat])))
