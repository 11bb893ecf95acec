"""What is fitted to a judge's scores: a threshold, and Platt's scaling."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from eba.stats.arrays import Floats
from eba.stats.labelled import Labelled

ROUNDING = 1e-9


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
    room = np.minimum(
        _room(precision, min_precision, flagged[0] ** 2 / flagged[1]),
        _room(recall, min_recall, positives.sum() ** 2 / (positives @ positives)),
    )
    # Calling every row positive meets any recall, and needs no judge.
    room[0] = -np.inf
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    f1 = np.where(room >= room.max() - ROUNDING, f1, -1)
    best = np.flatnonzero(f1 >= f1.max() - ROUNDING)[-1]
    meets = min(precision[best] - min_precision, recall[best] - min_recall) >= -ROUNDING
    return Cut(float(thresholds[best]), float(precision[best]), float(recall[best]), bool(meets))


def _room(shares: Floats, least: float, size: Floats | float) -> Floats:
    """Standard errors above the minimum, up to one. Below it, the shortfall, as a negative."""
    error = np.sqrt(least * (1 - least) / size)
    # Where the minimum is 0 or 1 there is no error, and meeting it is all the room there is.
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
