"""Agreement between raters: Krippendorff's alpha, Cohen's kappa and Kendall's tau-b.

Each has the form 1 - observed disagreement / expected disagreement, and is first computed as a
`Disagreement`, which `coefficient` turns into an estimate. `items` numbers the item of each rating
or pair, and `clusters` the cluster of each item. Memory grows only with the number of ratings.

A jackknife alone is far too sure of a sample with no disagreement, or with no agreement on a rare
label. So each end of an interval is the jackknife's, after adding one hypothetical ("unmet") item
of the kind that would move that end. For a plain share, that comes close to Clopper-Pearson.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats, Indexes, weight_below
from eba.stats.clusters import effective_count
from eba.stats.means import TAIL, mean_over_rows
from eba.stats.ranking import concordance
from eba.stats.rates import clustered_rate

Level = Literal["nominal", "ordinal", "interval"]

FEWEST_CLUSTERS = 5
UNMET_NOISE = 3
"""Set by simulation, between a mid-p interval's 2 and the 4 of a whole item."""
INTERVAL = "jackknife interval that allows for one unmet item"
TOO_FEW = f"fewer than {FEWEST_CLUSTERS} items or clusters cannot show how much agreement varies"

NO_OVERLAP = NotMeasured("no item has two ratings to compare")
NO_VARIATION = NotMeasured("every rating is the same, so agreement cannot be told from chance")
_KAPPAS = {
    "nominal": "Cohen's kappa",
    "ordinal": "Cohen's kappa, with quadratic weights on the labels' places in order",
    "interval": "Cohen's kappa, with quadratic weights on the values",
}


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
    """The rows of the hypothetical item: one item's, up to a cluster's if few contribute."""
    shares = np.maximum(shares, 0)
    contributing = float(shares.sum() ** 2 / (shares @ shares)) if shares.max() > 1e-12 else 0.0
    in_a_cluster = int(grouping.sizes.sum()) / effective_count(grouping.sizes)
    return grouping.rows_in_an_item + (in_a_cluster - grouping.rows_in_an_item) / (1 + contributing)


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


def alpha(
    values: Floats, items: Indexes, clusters: Indexes, level: Level
) -> Disagreement | NotMeasured:
    """Among all ratings of each item. An item with only one is left out."""
    pairable = np.bincount(items)[items] > 1
    return _alpha(values[pairable], items[pairable], items[pairable], clusters, level)


def alpha_of_pairs(
    first: Floats, second: Floats, items: Indexes, clusters: Indexes, level: Level
) -> Disagreement | NotMeasured:
    """Within each pair alone, though an item may have several."""
    pairs = np.tile(np.arange(len(first)), 2)
    return _alpha(np.append(first, second), pairs, np.tile(items, 2), clusters, level)


def kappa(
    first: Floats, second: Floats, items: Indexes, clusters: Indexes, level: Level
) -> Disagreement | NotMeasured:
    """Ordinal ratings are given as their labels' places in order."""
    values = np.append(first, second)
    if problem := _nothing_to_measure(values):
        return problem
    scale = _Scale(values, is_nominal=level == "nominal")
    grouping, count = Grouping.of(np.tile(items, 2), clusters), len(first)
    pair, side = np.tile(np.arange(count), 2), np.repeat([0, 1], count)
    observed = scale.distances(pair, pair)
    to_all = scale.distances(side, 1 - side)
    in_cluster = scale.distances(2 * grouping.cluster_of + side, 2 * grouping.cluster_of + 1 - side)
    others = np.maximum(count - grouping.sizes / 2, 1)
    return Disagreement(
        _KAPPAS[level],
        grouping,
        float(observed.sum()),
        float(to_all.sum()) / count,
        observed.sum() - grouping.sums(observed),
        np.maximum(to_all.sum() - grouping.sums(2 * to_all - in_cluster), 0) / others,
        *scale.unmet(),
    )


def raw_agreement(values: Floats, units: Indexes, items: Indexes, clusters: Indexes) -> Measure:
    """The share of pairs within a unit that are exactly equal. Each item counts once."""
    partners = np.bincount(units)[units] - 1
    if not (pairable := partners > 0).any():
        return NO_OVERLAP
    differing = _Scale(values, is_nominal=True).distances(units, units)
    rated, item_of = np.unique(items[pairable], return_inverse=True)
    against = np.bincount(item_of, differing[pairable] / partners[pairable])
    shares = 1 - against / np.bincount(item_of)
    labels = clusters[rated]
    if np.isin(shares, (0, 1)).all():
        return clustered_rate(shares, labels)
    return mean_over_rows(shares, labels, (0, 1))


def _alpha(
    values: Floats, units: Indexes, items: Indexes, clusters: Indexes, level: Level
) -> Disagreement | NotMeasured:
    if problem := _nothing_to_measure(values):
        return problem
    count, grouping = len(values), Grouping.of(items, clusters)
    units, everyone = without_gaps(units), np.zeros(count, dtype=np.intp)
    if level == "ordinal":
        # Krippendorff's ordinal distance is the squared difference of mean ranks.
        rank = np.unique(values, return_inverse=True)[1]
        values = weight_below(rank, np.ones(count))
    scale = _Scale(values, is_nominal=level == "nominal")
    in_unit = np.bincount(units)[units]
    observed = scale.distances(units, units) / (in_unit - 1)
    to_all = scale.distances(everyone, everyone)
    in_cluster = scale.distances(grouping.cluster_of, grouping.cluster_of)
    total, expected = float(observed.sum()), float(to_all.sum()) / (count - 1)
    if level == "ordinal":
        # A rating also acts by raising the rank of every rating above it.
        from_unit = scale.values - np.bincount(units, scale.values)[units] / in_unit
        from_all = scale.values * count / (count - 1)
        slopes = 4 * (from_unit * in_unit / (in_unit - 1) - total / expected * from_all)
        through_ranks = -weight_below(rank, slopes) / scale.span
        observed = observed + through_ranks - through_ranks.mean()
    others = np.maximum(count - grouping.sizes - 1, 1)
    return Disagreement(
        f"Krippendorff's alpha, {level}",
        grouping,
        total,
        expected,
        total - grouping.sums(observed),
        np.maximum(to_all.sum() - grouping.sums(2 * to_all - in_cluster), 0) / others,
        *scale.unmet(),
    )


class _Scale:
    """Two labels are 0 or 1 apart, and two numbers by their squared difference."""

    def __init__(self, values: Floats, *, is_nominal: bool) -> None:
        self._labels = np.unique(values, return_inverse=True)[1] if is_nominal else None
        # Centred and in units of the range, so that sums of powers neither cancel nor overflow.
        self.span = float(values.max() - values.min()) or 1.0
        shifted = (values - values.min()) / self.span
        self.values: Floats = shifted - shifted.mean()

    def distances(self, group: Indexes, towards: Indexes) -> Floats:
        """For each rating, the sum of its distances to the ratings whose `group` is `towards`."""
        sizes = np.bincount(group)
        if self._labels is None:
            means = np.bincount(group, self.values) / np.maximum(sizes, 1)
            scatter = np.bincount(group, (self.values - means[group]) ** 2)
            return np.asarray(
                sizes[towards] * (self.values - means[towards]) ** 2 + scatter[towards]
            )
        kinds = int(self._labels.max()) + 1
        held, sought = np.sort(group * kinds + self._labels), towards * kinds + self._labels
        alike = held.searchsorted(sought, "right") - held.searchsorted(sought)
        return np.asarray(sizes[towards] - alike, dtype=np.float64)

    def unmet(self) -> tuple[float, float]:
        """The `miss` and the `hit` of a `Disagreement`."""
        if self._labels is not None:
            shares = np.bincount(self._labels) / len(self._labels)
            return 1.0, float(2 * (1 - shares.min()) - (1 - shares @ shares))
        squares = self.values**2
        # A gross disagreement is twice that of chance; or more, with heavy tails or a coarse scale.
        step = float(np.diff(np.unique(self.values)).min())
        gross = max(4 * float(squares.mean()), float(squares @ squares / squares.sum()), step**2)
        return gross, 2 * float(squares.max())


def _nothing_to_measure(values: Floats) -> NotMeasured | None:
    if len(values) == 0:
        return NO_OVERLAP
    return NO_VARIATION if values.min() == values.max() else None


def kendall_tau(
    first: Floats, second: Floats, items: Indexes, clusters: Indexes
) -> Disagreement | NotMeasured:
    """`items` numbers the item of each pair of ratings, and `clusters` the cluster of each item."""
    if (count := len(first)) == 0:
        return NO_OVERLAP
    if any(side.min() == side.max() for side in (first, second)):
        return NotMeasured("one side gives every item the same rating, so it ranks nothing")
    ranks = [np.unique(side, return_inverse=True)[1] for side in (first, second)]
    coarse, fine = sorted(ranks, key=lambda rank: int(rank.max()))
    grouping = Grouping.of(items, clusters)
    with_all = _comparisons(coarse, fine, np.zeros(count, dtype=np.intp))
    removed = 2 * with_all
    if grouping.sizes.max() > 1:
        removed -= _comparisons(coarse, fine, grouping.cluster_of)
    totals = with_all.sum(axis=1)
    others = np.maximum(count - grouping.sizes - 1, 1)
    left = [(row.sum() - grouping.sums(removed[k])) / others for k, row in enumerate(with_all)]
    expected = math.sqrt(totals[1] * totals[2]) / (count - 1)
    expected_without = np.sqrt(left[1] * left[2])
    most_unusual = float(with_all[1].max() + with_all[2].max()) / (count - 1)
    return Disagreement(
        "Kendall's tau-b",
        grouping,
        expected - float(totals[0]) / (count - 1),
        expected,
        expected_without - left[0],
        expected_without,
        miss=max(1.0, 1.5 * expected / count),
        hit=most_unusual - expected / count,
    )


def _comparisons(coarse: Indexes, fine: Indexes, group: Indexes) -> Floats:
    """For each row, in its group: concordant less discordant rows, and each side's untied rows."""
    net, kinds = concordance(coarse, fine, np.ones(len(fine)), group), int(fine.max()) + 1
    sizes = np.bincount(group)[group]
    return np.array([net, *(sizes - _alike(group * kinds + r) for r in (coarse, fine))])


def _alike(keys: Indexes) -> Indexes:
    _, kind, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[kind]
