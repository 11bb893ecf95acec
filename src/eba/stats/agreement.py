"""Krippendorff's alpha and Cohen's kappa, in memory that grows only with the number of ratings.

`items` numbers the item of each rating or pair, and `clusters` the cluster of each item.
"""

from typing import Literal

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.stats.arrays import Floats, Indexes
from eba.stats.beyond_chance import Disagreement, Grouping, without_gaps
from eba.stats.losses import mean_over_rows
from eba.stats.rates import clustered_rate

Level = Literal["nominal", "ordinal", "interval"]

NO_OVERLAP = NotMeasured("no item has two ratings to compare")
NO_VARIATION = NotMeasured("every rating is the same, so agreement cannot be told from chance")
_KAPPAS = {
    "nominal": "Cohen's kappa",
    "ordinal": "Cohen's kappa, with quadratic weights on the labels' places in order",
    "interval": "Cohen's kappa, with quadratic weights on the values",
}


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
        values = _total_below(rank, np.ones(count))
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
        through_ranks = -_total_below(rank, slopes) / scale.span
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


def _total_below(rank: Indexes, weights: Floats) -> Floats:
    """For each row, the weight of all rows of lower rank, and half that of its own rank."""
    at_rank = np.bincount(rank, weights)
    return np.asarray((np.cumsum(at_rank) - at_rank / 2)[rank], dtype=np.float64)
