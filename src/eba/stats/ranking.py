"""How well one quantity ranks another, where rows of one cluster are alike."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri, stdtrit

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import (
    Floats,
    Indexes,
    flat_numbers,
    require_each,
    require_equally_long,
)
from eba.stats.clusters import clustered, effective_count
from eba.stats.means import TAIL

AUROC = "AUROC; clustered jackknife on the logit scale, joined with Newcombe's score interval"
SEPARATED = "AUROC; distribution-free bound under perfect separation"
SPEARMAN = "Spearman's correlation; cluster-robust t-interval on Fisher's scale"
_Z = float(ndtri(1 - TAIL))


def auroc(scores: ArrayLike, labels: ArrayLike, clusters: ArrayLike) -> Measure:
    """The chance that a row labelled 1 scores higher than one labelled 0. Ties count half."""
    sample, label = clustered(scores, clusters, "scores"), flat_numbers(labels, "labels")
    require_equally_long(scores=sample.values, labels=label)
    require_each((label == 0) | (label == 1), label, "labels", "a label is 0 or 1")
    if sample.n == 0:
        return NotMeasured("there are no rows")
    if label.min() == label.max():
        return NotMeasured("every row is of the same class, so there is nothing to rank")
    positive = label == 1
    rank = np.unique(sample.values, return_inverse=True)[1]
    # For each row, the pairs with the other class that it has in the right order. These are whole
    # or half numbers, so their sums are exact in any order.
    wins = np.where(
        positive, _weight_below(rank, 1 - label), _weight_below(rank.max() - rank, label)
    )
    sizes = [
        np.bincount(sample.cluster_of[rows], minlength=sample.count)
        for rows in (positive, ~positive)
    ]
    totals = [int(size.sum()) for size in sizes]
    area = float(wins[positive].sum()) / (totals[0] * totals[1])
    estimate = partial(Estimate, value=area, n=sample.n, clusters=sample.count)
    if min(np.count_nonzero(size) for size in sizes) < 2:
        reason = "one class lies within one cluster, which cannot show how much clusters differ"
        return estimate(method="AUROC", reason=reason)
    if_copies = [effective_count(size) for size in sizes]
    # The bound if so many independent pairs were all in the same order.
    surest = TAIL ** (1 / min(if_copies))
    if area in (0, 1):
        low, high = (surest, 1.0) if area else (0.0, 1 - surest)
        return estimate(method=SEPARATED, low=low, high=high)
    left_out = np.zeros(sample.count)
    for rows, size, total, others in zip(
        (positive, ~positive), sizes, totals, totals[::-1], strict=True
    ):
        placements = np.bincount(sample.cluster_of[rows], wins[rows], sample.count) / others
        left_out += (placements - area * size) / (total - size)
    margin = _t_quantile(min(if_copies)) * _length(left_out) / (area * (1 - area))
    below, above = (_newcombe_lower_bound(side, totals[0], totals[1]) for side in (area, 1 - area))
    # No sample is surer than a perfect one, which may have missed clusters that are ranked last.
    low = min(float(expit(logit(area) - margin)), below, surest)
    high = max(float(expit(logit(area) + margin)), 1 - above, 1 - surest)
    return estimate(method=AUROC, low=low, high=high)


def rank_correlation(x: ArrayLike, y: ArrayLike, clusters: ArrayLike) -> Measure:
    """Spearman's correlation of `x` and `y`, with tied values at their mean rank."""
    sample, second = clustered(x, clusters, "x"), flat_numbers(y, "y")
    require_equally_long(x=sample.values, y=second)
    if sample.n == 0:
        return NotMeasured("there are no rows")
    if any(side.min() == side.max() for side in (sample.values, second)):
        return NotMeasured("one side is the same in every row, so there is nothing to rank")
    # Sorted, so that the order of rows cannot move the last digit.
    order = np.lexsort((sample.values, second))
    ranks = [np.unique(side[order], return_inverse=True)[1] for side in (sample.values, second)]
    value, influence = _spearman(*ranks)
    estimate = partial(Estimate, value=value, n=sample.n, clusters=sample.count)
    if sample.count < 4:
        reason = "fewer than four clusters cannot show how much a correlation varies"
        return estimate(method="Spearman's correlation", reason=reason)
    if abs(value) == 1:
        reason = "the two orders match exactly, which shows nothing of how often they would not"
        return estimate(method="Spearman's correlation", reason=reason)
    left_out = np.bincount(sample.cluster_of[order], influence) / (sample.n - sample.sizes)
    robust = _t_quantile(sample.effective_count) * _length(left_out) / (1 - value**2)
    # Bonett and Wright's margin for independent rows, as small samples understate their own noise.
    independent = _Z * math.sqrt((1 + value**2 / 2) / (sample.n - 3))
    centre, margin = math.atanh(value), max(robust, independent)
    return estimate(
        method=SPEARMAN, low=math.tanh(centre - margin), high=math.tanh(centre + margin)
    )


def _spearman(first: Indexes, second: Indexes) -> tuple[float, Floats]:
    """The correlation and each row's influence on it, from ranks without gaps."""
    n = len(first)
    u, v = (_weight_below(rank, np.ones(n)) - n / 2 for rank in (first, second))
    u_squares, v_squares = float((u * u).sum()), float((v * v).sum())
    value = min(max(float((u * v).sum()) / math.sqrt(u_squares * v_squares), -1.0), 1.0)
    u_spread, v_spread = math.sqrt(u_squares / n), math.sqrt(v_squares / n)
    u, v = u / u_spread, v / v_spread
    influence = u * v - value * (u * u + v * v) / 2
    # A row also acts by raising the rank of every row above it.
    influence -= _weight_below(first, v - value * u) / u_spread
    influence -= _weight_below(second, u - value * v) / v_spread
    return value, influence - influence.mean()


def _weight_below(rank: Indexes, weights: Floats) -> Floats:
    """For each row, the weight of all rows of lower rank, and half that of its own rank."""
    at_rank = np.bincount(rank, weights)
    return np.asarray((np.cumsum(at_rank) - at_rank / 2)[rank], dtype=np.float64)


def _newcombe_lower_bound(area: float, positives: float, negatives: float) -> float:
    """A score bound. Its variance comes from a model, so a lucky sample cannot shrink it."""
    typical = (positives + negatives) / 2

    def excess(true: float) -> float:
        shared = 1 + (typical - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return area - true - _Z * math.sqrt(true * (1 - true) * shared / (positives * negatives))

    return float(brentq(excess, 0, area, xtol=1e-14))


def _t_quantile(clusters: float) -> float:
    return float(stdtrit(max(clusters - 1, 1), 1 - TAIL))


def _length(parts: Floats) -> float:
    # Sorted, so that the clusters' labels cannot move the last digit.
    return math.sqrt(float(np.sort(parts**2).sum()))
