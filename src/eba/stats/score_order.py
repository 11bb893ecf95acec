"""How well scores order labelled rows, which may be clustered and weighted."""

import math

import numpy as np
from scipy.special import stdtrit

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats
from eba.stats.concordance import concordance
from eba.stats.labelled import Labelled, design_effect, mean_bounds
from eba.stats.means import TAIL
from eba.stats.ranking import auroc
from eba.stats.skewed import score_margins, unseen_events

WEIGHTED = "weighted AUROC; DeLong's placements with an unmet row in each class, clustered"
PAIRED = "paired difference of AUROC; DeLong's score interval and the rule of three, clustered"
TAU = "Kendall's tau-b; cluster-robust t-interval on Fisher's scale"
ONE_CLASS = "every item has the same label, so there is nothing to rank"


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
