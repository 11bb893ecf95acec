"""Cross-validation: each row is read with a threshold and a scaling fitted to other rows."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from eba.judges.calibration.options import Tuning
from eba.judges.calibration.predictions import Predictions
from eba.stats.arrays import Floats, Indexes
from eba.stats.classification import Cut, Platt, best_cut, fit_platt
from eba.stats.weighted import Labelled


@dataclass(frozen=True)
class HeldOut:
    """Thresholds are on the scale where higher means positive."""

    predictions: Predictions
    fold_thresholds: list[float | None]
    threshold: float | None
    """Fitted to all rows, or fixed. None unless every fold has one too."""
    platt: Platt | None
    """Fitted to all rows. None unless every fold has one too."""
    base_rates: Floats
    """For each row, the share of positives in the other folds."""
    nearest: Cut | None
    """What comes nearest to the minimums on all rows, if nothing meets them."""


def can_split(rows: Labelled, folds: int) -> bool:
    return min(rows[rows.labels].cluster_count, rows[~rows.labels].cluster_count) >= folds


def hold_out(scores: Floats, rows: Labelled, tuning: Tuning, fixed: float | None) -> HeldOut:
    scored = ~np.isnan(scores)
    least = tuning.minimums.precision or 0.0, tuning.minimums.recall or 0.0
    flagged = np.zeros(len(rows), dtype=bool) if fixed is None else scores >= fixed
    probabilities, base_rates = np.zeros(len(rows)), np.zeros(len(rows))
    thresholds: list[float | None] = []
    scalings: list[Platt | None] = []
    fold_of = folds_of(scores, rows, tuning) if can_split(rows, tuning.folds) else None
    for fold in [] if fold_of is None else np.unique(fold_of):
        test = fold_of == fold
        train = scored & ~test
        base_rates[test] = np.average(rows.labels[~test], weights=rows.weights[~test])
        scalings.append(scaling := fit_platt(scores[train], rows[train]))
        if scaling:
            probabilities[test] = scaling.probabilities(scores[test])
        if fixed is None:
            # A fold that falls just short takes its nearest, so that no one fold decides.
            cut = best_cut(scores[train], rows[train], *least)
            thresholds.append(cut.threshold if cut else None)
            if cut:
                flagged[test] = scores[test] >= cut.threshold
    threshold, nearest = fixed, None
    if thresholds and None not in thresholds:
        cut = best_cut(scores[scored], rows[scored], *least)
        threshold, nearest = (cut.threshold, None) if cut and cut.meets_minimums else (None, cut)
    platt = fit_platt(scores[scored], rows[scored]) if scalings and all(scalings) else None
    final = flagged if threshold is None else scores >= threshold
    predictions = Predictions(scores, flagged, final, probabilities)
    return HeldOut(predictions, thresholds, threshold, platt, base_rates, nearest)


def folds_of(scores: Floats, rows: Labelled, tuning: Tuning) -> Indexes:
    """Each fold has its share of positives, and whole clusters."""
    # Sorted first, so that neither the file's order nor the other judges can move a result.
    order = np.lexsort((rows.weights, scores, rows.labels))
    labels, options = rows.labels[order], {"shuffle": True, "random_state": tuning.seed}
    if rows.cluster_count == len(rows):
        splits = StratifiedKFold(tuning.folds, **options).split(labels, labels)
    else:
        splitter = StratifiedGroupKFold(tuning.folds, **options)
        splits = splitter.split(labels, labels, rows.clusters[order])
    fold_of = np.zeros(len(rows), dtype=np.intp)
    for fold, (_, test) in enumerate(splits):
        fold_of[order[test]] = fold
    return fold_of
