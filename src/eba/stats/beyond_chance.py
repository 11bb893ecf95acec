"""Intervals for any coefficient of the form 1 - observed disagreement / expected disagreement.

A jackknife alone is far too sure of a sample with no disagreement, or with no agreement on a rare
label. So each end is the jackknife's, after adding one item of the kind that would move that end.
For a plain share, that comes close to Clopper and Pearson's interval.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import stdtrit

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats, Indexes
from eba.stats.clusters import effective_count
from eba.stats.means import TAIL

FEWEST_CLUSTERS = 5
UNMET_NOISE = 3
"""Set by simulation, between a mid-p interval's 2 and the 4 of a whole item."""
INTERVAL = "jackknife interval that allows for one unmet item"
TOO_FEW = f"fewer than {FEWEST_CLUSTERS} items or clusters cannot show how much agreement varies"


@dataclass(frozen=True)
class Grouping:
    """How rows, which are ratings or pairs of them, fall into items and clusters."""

    cluster_of: Indexes
    sizes: Indexes
    items: int
    rows_in_an_item: float

    @classmethod
    def of(cls, items: Indexes, clusters: Indexes) -> "Grouping":
        """`items` has an entry for each row, and `clusters` one for each item."""
        in_item = np.bincount(items)
        cluster_of = without_gaps(clusters[items])
        typical = len(items) / effective_count(in_item)
        return cls(cluster_of, np.bincount(cluster_of), int(np.count_nonzero(in_item)), typical)

    def sums(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.cluster_of, values), dtype=np.float64)


@dataclass(frozen=True)
class Disagreement:
    """Totals over all rows, and what is left of them without each cluster."""

    name: str
    grouping: Grouping
    observed: float
    expected: float
    observed_without: Floats
    expected_without: Floats
    miss: float
    """What a row of an item with a gross disagreement would add to `observed`."""
    hit: float
    """What a row of an item with agreement on the most unusual rating would add to `expected`."""

    @property
    def coefficient(self) -> float:
        return _within_range(1 - self.observed / self.expected)


def coefficient(disagreement: Disagreement | NotMeasured) -> Measure:
    if isinstance(disagreement, NotMeasured):
        return disagreement
    grouping = disagreement.grouping
    estimate = partial(
        Estimate, value=disagreement.coefficient, n=grouping.items, clusters=len(grouping.sizes)
    )
    if len(grouping.sizes) < FEWEST_CLUSTERS:
        return estimate(method=disagreement.name, reason=TOO_FEW)
    low, high = _ends(disagreement)
    return estimate(method=f"{disagreement.name}; {INTERVAL}", low=low, high=high)


def difference(first: Disagreement, second: Disagreement) -> Estimate:
    """The first coefficient minus the second, where both are of the same items (Zou's MOVER)."""
    grouping, value = first.grouping, first.coefficient - second.coefficient
    estimate = partial(Estimate, value=value, n=grouping.items, clusters=len(grouping.sizes))
    if len(grouping.sizes) < FEWEST_CLUSTERS:
        return estimate(method="difference of two coefficients", reason=TOO_FEW)
    moves = [_moves(each) for each in (first, second)]
    errors = [math.sqrt(float(each @ each)) for each in moves]
    correlation = float(moves[0] @ moves[1]) / (errors[0] * errors[1]) if all(errors) else 0.0

    def joined(one: float, other: float) -> float:
        # Only the noise that the sample shows is known to cancel, and not that of unmet items.
        seen = min(one, 1.96 * errors[0]) * min(other, 1.96 * errors[1])
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * seen, 0))

    (low, high), (other_low, other_high) = _ends(first), _ends(second)
    return estimate(
        method=f"difference on the same items; from each one's {INTERVAL}, and their correlation",
        low=value - joined(first.coefficient - low, other_high - second.coefficient),
        high=value + joined(high - first.coefficient, second.coefficient - other_low),
    )


def without_gaps(numbers: Indexes) -> Indexes:
    """Whole numbers from 0, renumbered in the same order so that none is unused."""
    return np.asarray((np.cumsum(np.bincount(numbers) > 0) - 1)[numbers], dtype=np.intp)


def _ends(each: Disagreement) -> tuple[float, float]:
    rows = int(each.grouping.sizes.sum())
    at_fault = _unmet_rows(each.grouping, each.observed - each.observed_without)
    in_accord = _unmet_rows(each.grouping, each.expected - each.expected_without)
    # A gross disagreement is a little worse than chance, and so adds less to what is expected.
    by_chance = each.miss - min(each.expected / rows, each.miss) / 2
    low = _end(each, at_fault * each.miss, at_fault * by_chance, -1)
    high = _end(each, 0.0, in_accord * each.hit, 1)
    return min(low, each.coefficient), max(high, each.coefficient)


def _unmet_rows(grouping: Grouping, shares: Floats) -> float:
    """One item's. Where few clusters have a share, their items may be copies: up to a cluster's."""
    shares = np.maximum(shares, 0)
    telling = float(shares.sum() ** 2 / (shares @ shares)) if shares.max() > 1e-12 else 0.0
    in_a_cluster = int(grouping.sizes.sum()) / effective_count(grouping.sizes)
    return grouping.rows_in_an_item + (in_a_cluster - grouping.rows_in_an_item) / (1 + telling)


def _end(each: Disagreement, more_observed: float, more_expected: float, side: int) -> float:
    # As in a mid-p interval, the unmet item moves the centre by half.
    more_observed, more_expected = more_observed / 2, more_expected / 2
    ratio = (each.observed + more_observed) / (each.expected + more_expected)
    left_out = (each.observed_without + more_observed) / (each.expected_without + more_expected)
    unmet = each.observed / each.expected - ratio
    squares = float(((left_out - ratio) ** 2).sum()) + UNMET_NOISE * unmet**2
    error = math.sqrt(squares * len(left_out) / (len(left_out) + 1))
    centre = _within_range(1 - ratio)
    if abs(centre) == 1:
        return side * 1.0
    # On the arcsine scale, the noise hardly depends on how near the coefficient is to 1.
    quantile = float(stdtrit(max(effective_count(each.grouping.sizes) - 1, 1), 1 - TAIL))
    angle = math.asin(centre) + side * quantile * error / math.sqrt(1 - centre**2)
    return math.sin(min(max(angle, -math.pi / 2), math.pi / 2))


def _moves(each: Disagreement) -> Floats:
    """How far leaving out each cluster moves the coefficient, to first order."""
    ratio = each.observed / each.expected
    return (each.observed_without - ratio * each.expected_without) / each.expected


def _within_range(value: float) -> float:
    # Rounded, so that sums taken in another order give the same 0 or 1.
    return min(max(round(value, 12), -1.0), 1.0) + 0.0
