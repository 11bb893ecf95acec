"""How well yes/no verdicts match labels, and fitting a threshold or a Platt scaling to scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.means import TAIL, Limits
from eba.stats.weighted import Labelled, design_effect, weighted_rate

Statistic = Callable[[Floats], Floats]
"""From the totals of a table's cells, along the first axis."""

DRAWS_IN_A_TAIL = 50
TABLE = "gamma draws of the table's cells with an unmet row, clustered"
NO_POSITIVES = "no item is labelled positive"

ROUNDING = 1e-9


def precision(flagged: Flags, rows: Labelled, tail: float = TAIL) -> Measure:
    if not flagged.any():
        return NotMeasured("the judge calls no item positive")
    unmet = rows.heaviest_with(flagged)
    return weighted_rate(rows.labels[flagged], rows[flagged], tail, (unmet, unmet))


def recall(flagged: Flags, rows: Labelled, tail: float = TAIL) -> Measure:
    if not rows.labels.any():
        return NotMeasured(NO_POSITIVES)
    unmet = rows.heaviest_with(~flagged), rows.heaviest_with(flagged)
    return weighted_rate(flagged[rows.labels], rows[rows.labels], tail, unmet)


def specificity(flagged: Flags, rows: Labelled, tail: float = TAIL) -> Measure:
    if rows.labels.all():
        return NotMeasured("no item is labelled negative")
    return recall(~flagged, replace(rows, labels=~rows.labels), tail)


def f1(flagged: Flags, rows: Labelled) -> Measure:
    """F1 is 2J / (1 + J), where J is the share of hits among items that either side calls positive.

    So it takes its interval from that of a rate.
    """
    if not rows.labels.any():
        return NotMeasured(NO_POSITIVES)
    either = flagged | rows.labels
    unmet = rows.heaviest, rows.heaviest_with(flagged)
    share = weighted_rate((flagged & rows.labels)[either], rows[either], TAIL, unmet)
    assert isinstance(share, Estimate)
    return replace(
        share,
        value=2 * share.value / (1 + share.value),
        low=share.low and 2 * share.low / (1 + share.low),
        high=share.high and 2 * share.high / (1 + share.high),
        method=f"F1, from the share of hits among items that either calls positive; {share.method}",
    )


def kappa(flagged: Flags, rows: Labelled) -> Measure:
    if rows.labels.all() or not rows.labels.any():
        return NotMeasured("every item has the same label, so chance agreement is undefined")
    unmet = (rows.heaviest_with(~flagged), rows.heaviest_with(flagged)) * 2
    cells = 2 * rows.labels + flagged.astype(np.intp)
    return _of_table(_kappa, cells, rows, unmet, f"Cohen's kappa; {TABLE}", TAIL)


def f1_difference(first: Flags, second: Flags, rows: Labelled, tail: float = TAIL) -> Measure:
    """The F1 of `first` minus that of `second`, on the same rows."""
    if not rows.labels.any():
        return NotMeasured(NO_POSITIVES)
    cells = 4 * rows.labels + 2 * first + second.astype(np.intp)
    method = f"paired difference of F1; {TABLE}"
    return _of_table(_f1_difference, cells, rows, (rows.heaviest,) * 8, method, tail)


def _kappa(cells: Floats) -> Floats:
    rejected, false_alarms, missed, hits = cells
    by_chance = (hits + false_alarms) * (false_alarms + rejected)
    by_chance = by_chance + (hits + missed) * (missed + rejected)
    return np.asarray(2 * (hits * rejected - missed * false_alarms) / (by_chance + 1e-300))


def _f1_difference(cells: Floats) -> Floats:
    positives = cells[4] + cells[5] + cells[6] + cells[7] + 1e-300
    first, second = cells[6] + cells[7], cells[5] + cells[7]
    first = first / (positives + first + cells[2] + cells[3])
    second = second / (positives + second + cells[1] + cells[3])
    return np.asarray(2 * (first - second))


def _of_table(
    statistic: Statistic,
    cells: Indexes,
    rows: Labelled,
    unmet: tuple[float, ...],
    method: str,
    tail: float,
) -> Estimate:
    totals = np.bincount(cells, rows.weights, len(unmet)).astype(np.float64)
    squares = np.bincount(cells, rows.weights**2, len(unmet))
    value = float(statistic(totals))
    step = 1e-4
    slopes = (statistic(totals[:, None] + step * np.eye(len(totals))) - value) / step
    effect = design_effect(rows.weights * slopes[cells], rows, tail)
    scales = effect * squares / np.maximum(totals, 1e-300)
    shapes = totals / np.maximum(scales, 1e-300)
    # Rounded, so that the order of a sum cannot change which numbers are drawn.
    gammas = (tuple(each.round(9).tolist()) for each in (shapes, scales, effect * np.array(unmet)))
    return rows.estimate(value, _table_bounds(statistic, *gammas, tail), method, tail)


@lru_cache(maxsize=4096)
def _table_bounds(
    statistic: Statistic,
    shapes: tuple[float, ...],
    scales: tuple[float, ...],
    unmet: tuple[float, ...],
    tail: float,
) -> Limits:
    """Quantiles of the statistic, with the unmet row in whichever cell moves each the furthest."""
    count = round(DRAWS_IN_A_TAIL / tail)
    drawn = np.array(
        [
            scale * _gammas(shape, cell, count)
            for cell, (shape, scale) in enumerate(zip(shapes, scales, strict=True))
        ]
    )
    extra = _gammas(1.0, len(shapes), count)
    lows, highs = [], []
    for cell, weight in enumerate(unmet):
        table = drawn.copy()
        table[cell] += weight * extra
        values = np.sort(statistic(table))
        lows.append(values[DRAWS_IN_A_TAIL - 1])
        highs.append(values[-DRAWS_IN_A_TAIL])
    return float(min(lows)), float(max(highs))


@lru_cache(maxsize=256)
def _gammas(shape: float, stream: int, count: int) -> Floats:
    # Unlike Generator, RandomState gives the same numbers in every version of NumPy.
    return np.random.RandomState(stream).standard_gamma(shape, count)


@dataclass(frozen=True)
class Platt:
    """The chance of a positive label is 1 / (1 + exp(-(slope * score + intercept)))."""

    slope: float
    intercept: float

    def probabilities(self, scores: Floats) -> Floats:
        return np.asarray(expit(self.slope * scores + self.intercept))


@dataclass(frozen=True)
class Cut:
    """A threshold, and its figures on the rows that it was chosen on."""

    threshold: float
    precision: float
    recall: float
    meets_minimums: bool


def best_cut(
    scores: Floats, rows: Labelled, min_precision: float = 0.0, min_recall: float = 0.0
) -> Cut | None:
    """The best F1 that clears both minimums by a standard error, or else what comes nearest.

    A threshold that only just meets a minimum misses it on half of new samples, however large.
    """
    if rows.labels.all() or not rows.labels.any():
        return None
    *curve, thresholds = precision_recall_curve(rows.labels, scores, sample_weight=rows.weights)
    precision, recall = (side[:-1] for side in curve)
    rank = np.searchsorted(thresholds, scores)
    flagged = [np.cumsum(np.bincount(rank, rows.weights**power)[::-1])[::-1] for power in (1, 2)]
    positives = rows.weights[rows.labels]
    clearance = np.minimum(
        _clearance(precision, min_precision, flagged[0] ** 2 / flagged[1]),
        _clearance(recall, min_recall, positives.sum() ** 2 / (positives @ positives)),
    )
    # Calling every row positive meets any recall, and needs no judge.
    clearance[0] = -np.inf
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    f1 = np.where(clearance >= clearance.max() - ROUNDING, f1, -1)
    best = np.flatnonzero(f1 >= f1.max() - ROUNDING)[-1]
    meets = min(precision[best] - min_precision, recall[best] - min_recall) >= -ROUNDING
    return Cut(float(thresholds[best]), float(precision[best]), float(recall[best]), bool(meets))


def _clearance(shares: Floats, least: float, size: Floats | float) -> Floats:
    """Standard errors above the minimum, up to one. Below it, the shortfall, as a negative."""
    error = np.sqrt(least * (1 - least) / size)
    # Where the minimum is 0 or 1 there is no error, and meeting it counts as clearing it.
    cleared = np.minimum((shares - least + ROUNDING) / np.maximum(error, ROUNDING / 2), 1)
    return np.where(shares < least - ROUNDING, shares - least, cleared)


def fit_platt(scores: Floats, rows: Labelled) -> Platt | None:
    """With Platt's softened labels, which keep the fit finite when the classes are separated."""
    if rows.labels.all() or not rows.labels.any():
        return None
    # Sorted, so that the order of rows cannot move where the optimiser stops.
    order = np.lexsort((rows.weights, scores, rows.labels))
    scores, rows = scores[order], rows[order]
    weights = rows.weights / rows.weights.mean()
    positives, negatives = weights[rows.labels].sum(), weights[~rows.labels].sum()
    targets = np.where(rows.labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    if scores.min() == scores.max():
        return Platt(0.0, float(logit(np.average(targets, weights=weights))))
    centre, spread = float(scores.mean()), float(scores.std())
    # A soft label is a positive and a negative row, which share the weight.
    fit = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-8).fit(
        np.tile((scores - centre) / spread, 2)[:, None],
        np.repeat([1, 0], len(rows)),
        sample_weight=np.concatenate([weights * targets, weights * (1 - targets)]),
    )
    slope = float(fit.coef_[0, 0]) / spread
    return Platt(slope, float(fit.intercept_[0]) - slope * centre)
