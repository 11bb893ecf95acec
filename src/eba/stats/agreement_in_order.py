"""Kendall's tau-b as agreement beyond chance."""

import math

import numpy as np

from eba.core.estimate import NotMeasured
from eba.stats.agreement import NO_OVERLAP
from eba.stats.arrays import Floats, Indexes
from eba.stats.beyond_chance import Disagreement, Grouping
from eba.stats.concordance import concordance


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
