"""How well one quantity ranks another: AUROC, and the rank correlations of Spearman and Kendall."""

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
    weight_below,
)
from eba.stats.clusters import clustered, effective_count
from eba.stats.means import TAIL
from eba.stats.rates import score_margins, unseen_events
from eba.stats.weighted import Labelled, design_effect, mean_bounds

AUROC = "AUROC; clustered jackknife on the logit scale, joined with Newcombe's score interval"
SEPARATED = "AUROC; distribution-free bound under perfect separation"
SPEARMAN = "Spearman's correlation; cluster-robust t-interval on Fisher's scale"
_Z = float(ndtri(1 - TAIL))

WEIGHTED = "weighted AUROC; DeLong's placements with an unmet row in each class, clustered"
PAIRED = "paired difference of AUROC; DeLong's score interval and the rule of three, clustered"
TAU = "Kendall's tau-b; cluster-robust t-interval on Fisher's scale"
ONE_CLASS = "every item has the same label, so there is nothing to rank"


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
    wins = np.where(positive, weight_below(rank, 1 - label), weight_below(rank.max() - rank, label))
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
    # The interval is never tighter than under perfect separation.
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
    u, v = (weight_below(rank, np.ones(n)) - n / 2 for rank in (first, second))
    u_squares, v_squares = float((u * u).sum()), float((v * v).sum())
    value = min(max(float((u * v).sum()) / math.sqrt(u_squares * v_squares), -1.0), 1.0)
    u_spread, v_spread = math.sqrt(u_squares / n), math.sqrt(v_squares / n)
    u, v = u / u_spread, v / v_spread
    influence = u * v - value * (u * u + v * v) / 2
    # A row also acts by raising the rank of every row above it.
    influence -= weight_below(first, v - value * u) / u_spread
    influence -= weight_below(second, u - value * v) / v_spread
    return value, influence - influence.mean()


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


def concordance(x: Indexes, y: Indexes, weights: Floats, group: Indexes | int = 0) -> Floats:
    """For each row, the weight of its group's rows in the same order, less that of the opposite.

    Each pair is counted at the highest bit in which its `x` differ, so `x` should be the coarser.
    """
    net, width, bits = np.zeros(len(x)), int(y.max()) + 1, int(x.max()).bit_length()
    for bit in range(bits):
        # Rows whose `x` first differ at this bit lie in the two halves of one block.
        half = ((group << bits) + x) >> bit
        keys = half * width + y
        order = np.argsort(keys)
        keys, half, own = keys[order], half[order], y[order]
        running = np.concatenate([[0], np.cumsum(weights[order])])
        sibling = (half ^ 1) * width
        edges = [sibling, sibling + own, sibling + own + 1, sibling + width]
        start, below, through, end = running[keys.searchsorted(edges)]
        net[order] += np.where(half & 1, 1, -1) * ((below - start) - (end - through))
    return net


def weighted_auroc(scores: Floats, rows: Labelled) -> Measure:
    if not rows.is_weighted:
        return auroc(scores, rows.labels, rows.clusters)
    if rows.labels.all() or not rows.labels.any():
        return NotMeasured(ONE_CLASS)
    return _of_placements(_placements(scores, rows), rows)


def auroc_difference(first: Floats, second: Floats, rows: Labelled, tail: float = TAIL) -> Measure:
    """The AUROC of `first` minus that of `second`, on the same rows."""
    if rows.labels.all() or not rows.labels.any():
        return NotMeasured(ONE_CLASS)
    differences = _placements(first, rows) - _placements(second, rows)
    positives, negatives = classes = rows[rows.labels], rows[~rows.labels]
    value = float(np.clip(np.average(differences[rows.labels], weights=positives.weights), -1, 1))
    totals = np.where(rows.labels, positives.weights.sum(), negatives.weights.sum())
    influence = rows.weights * (differences - value) / totals
    effect, fewest = design_effect(influence, rows, tail), min(map(len, classes))
    freedom = max(fewest - 1, 1)
    seen = score_margins(influence, freedom, tail, effect * fewest / freedom)
    # In the rows never seen, one judge is right and the other is wrong.
    unseen = unseen_events(tail) * effect * rows.heaviest
    below, above = np.maximum(
        seen, unseen / (totals.min() + unseen) * (1 + np.array([value, -value]))
    ).tolist()
    ends = max(value - below, -1.0), min(value + above, 1.0)
    clusters = min(each.cluster_count for each in classes)
    return rows.estimate(value, ends, PAIRED, tail, clusters=clusters)


def _placements(scores: Floats, rows: Labelled) -> Floats:
    """For each row, the share of the other class that it is in the right order with."""
    rank = np.unique(scores, return_inverse=True)[1]
    below = []
    for members in (~rows.labels, rows.labels):
        at_rank = np.bincount(rank, rows.weights * members)
        below.append(((np.cumsum(at_rank) - at_rank / 2) / at_rank.sum())[rank])
    return np.asarray(np.where(rows.labels, below[0], 1 - below[1]))


def _of_placements(placements: Floats, rows: Labelled) -> Estimate:
    """Either class's mean placement is the value, and each adds its own margin."""
    positives, negatives = rows[rows.labels], rows[~rows.labels]
    value = float(np.average(placements[rows.labels], weights=positives.weights))
    value = min(max(value, 0.0), 1.0)
    totals = np.where(rows.labels, positives.weights.sum(), negatives.weights.sum())
    effect = design_effect(rows.weights * (placements - value) / totals, rows, TAIL)
    lows, highs = zip(
        mean_bounds(placements[rows.labels], positives, (0, 1), effect, TAIL),
        mean_bounds(placements[~rows.labels], negatives, (0, 1), effect, TAIL),
        strict=True,
    )
    low = max(value - math.dist(lows, (value, value)), 0.0)
    high = min(value + math.dist(highs, (value, value)), 1.0)
    fewest = min(positives.cluster_count, negatives.cluster_count)
    return rows.estimate(value, (low, high), WEIGHTED, TAIL, clusters=fewest)


def kendall_tau(x: Floats, y: Floats, rows: Labelled) -> Measure:
    """SciPy's tau-b, but with weights, and with each row's influence for the interval."""
    weights = rows.weights
    ranks = [np.unique(side, return_inverse=True)[1] for side in (x, y)]
    if not len(rows) or min(rank.max() for rank in ranks) == 0:
        return NotMeasured("one side is the same in every row, so there is nothing to rank")
    ranks.sort(key=np.max)
    agreeing = weights * concordance(ranks[0], ranks[1], weights)
    untied = [weights * (weights.sum() - np.bincount(rank, weights)[rank]) for rank in ranks]
    pairs = math.sqrt(untied[0].sum() * untied[1].sum())
    tau = min(max(float(agreeing.sum()) / pairs, -1.0), 1.0)
    # Where most rows are tied, only the others tell of the order.
    size, unmet = float(weights.sum() ** 2 / (weights @ weights)), 0.0
    for rank in ranks:
        others = weights[rank != np.bincount(rank, weights).argmax()]
        with_unmet = (others.sum() + rows.heaviest) ** 2 / (others @ others + rows.heaviest**2)
        size = min(size, 2 * float(with_unmet - 1))
        # About what one more such row would take from tau, were it tied on the other side.
        unmet = max(unmet, abs(tau) * rows.heaviest / float(others.sum() + rows.heaviest) / 2)
    if size < 6 or abs(tau) > 1 - 1e-12:
        reason = "too few rows differ, in value or in order, to show how much it varies"
        return Estimate(
            value=tau,
            n=len(rows),
            clusters=rows.cluster_count,
            method="Kendall's tau-b",
            reason=reason,
        )
    influence = 2 * agreeing / pairs - tau * sum(side / side.sum() for side in untied)
    # Fieller, Hartley and Pearson's variance is the least, as small samples understate their noise.
    variance = max(
        (float(influence @ influence) + unmet**2) / (1 - tau**2) ** 2, 0.437 / (size - 4)
    )
    variance *= design_effect(influence, rows, TAIL)
    centre, margin = math.atanh(tau), float(stdtrit(size - 1, 1 - TAIL)) * math.sqrt(variance)
    return rows.estimate(tau, (math.tanh(centre - margin), math.tanh(centre + margin)), TAU, TAIL)
