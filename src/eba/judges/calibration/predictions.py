"""A judge's verdict and probability for each row, by cross-validation, and bounds for its failures.

Each row is predicted with a threshold and a scaling that were fitted to other rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from eba.core.estimate import Measure, NotMeasured
from eba.judges.calibration.options import Tuning
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.classification import Cut, Platt, best_cut, fit_platt
from eba.stats.missing import with_bounds
from eba.stats.weighted import Labelled


@dataclass(frozen=True)
class Predictions:
    """A row whose score is NaN is a failure of the judge, and its other entries mean nothing."""

    scores: Floats
    flagged: Flags
    """By a threshold that was chosen without this row."""
    flagged_finally: Flags
    """By the threshold that will be used."""
    probabilities: Floats

    @property
    def scored(self) -> Flags:
        return ~np.isnan(self.scores)

    def __getitem__(self, kept: Flags) -> "Predictions":
        return Predictions(*(column[kept] for column in vars(self).values()))

    def filled(self, positive: Flags) -> "Predictions":
        """As if each failure had been a certain verdict: `positive` or not."""
        scored = self.scored
        beyond = 2 * float(np.abs(self.scores[scored]).max(initial=0)) + 1
        return Predictions(
            np.where(scored, self.scores, np.where(positive, beyond, -beyond)),
            np.where(scored, self.flagged, positive),
            np.where(scored, self.flagged_finally, positive),
            np.where(scored, self.probabilities, positive),
        )


Metric = Callable[[Predictions, Labelled], Measure]


def of_verdicts(measure: Callable[[Flags, Labelled], Measure]) -> Metric:
    def metric(predictions: Predictions, rows: Labelled) -> Measure:
        held_out = measure(predictions.flagged, rows)
        if np.array_equal(predictions.flagged, predictions.flagged_finally):
            return held_out
        return joined_with_final(held_out, measure(predictions.flagged_finally, rows))

    return metric


def joined_with_final(held_out: Measure, final: Measure) -> Measure:
    """The held-out value, with an interval widened to cover that at the final threshold.

    The folds' thresholds differ from the final one. Their interval alone can miss its true recall
    one time in four.
    """
    if isinstance(held_out, NotMeasured) or held_out.low is None or held_out.high is None:
        return held_out
    if final.low is None or final.high is None:
        reason = "it cannot be measured at the final threshold"
        return replace(held_out, low=None, high=None, reason=reason)
    return replace(
        held_out,
        low=min(held_out.low, final.low),
        high=max(held_out.high, final.high),
        method=f"{held_out.method}; joined with the interval at the final threshold",
    )


def despite_failures(
    measure: Metric, predictions: Predictions, rows: Labelled, accepted: bool
) -> Measure:
    """`measure`, with the bounds that it has if every failure was wrong, or right."""
    scored = predictions.scored
    if scored.all():
        return measure(predictions, rows)
    worst, best = (measure(predictions.filled(said), rows) for said in (~rows.labels, rows.labels))
    return with_bounds(measure(predictions[scored], rows[scored]), worst, best, scored, accepted)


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
    """With a `fixed` threshold, only the scaling is fitted."""
    scored = ~np.isnan(scores)
    least = tuning.min_precision or 0.0, tuning.min_recall or 0.0
    flagged = np.zeros(len(rows), dtype=bool) if fixed is None else scores >= fixed
    probabilities, base_rates = np.zeros(len(rows)), np.zeros(len(rows))
    thresholds: list[float | None] = []
    scalings: list[Platt | None] = []
    fold_of = folds_of(scores, rows, tuning) if can_split(rows, tuning.fold_count) else None
    for fold in [] if fold_of is None else np.unique(fold_of):
        test = fold_of == fold
        train = scored & ~test
        base_rates[test] = np.average(rows.labels[~test], weights=rows.weights[~test])
        scalings.append(scaling := fit_platt(scores[train], rows[train]))
        if scaling:
            probabilities[test] = scaling.probabilities(scores[test])
        if fixed is None:
            # A fold that misses the minimums uses its nearest threshold, and fails no judge alone.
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
    labels, options = rows.labels[order], {"shuffle": True, "random_state": tuning.seed or 0}
    if rows.cluster_count == len(rows):
        splits = StratifiedKFold(tuning.fold_count, **options).split(labels, labels)
    else:
        splitter = StratifiedGroupKFold(tuning.fold_count, **options)
        splits = splitter.split(labels, labels, rows.clusters[order])
    fold_of = np.zeros(len(rows), dtype=np.intp)
    for fold, (_, test) in enumerate(splits):
        fold_of[order[test]] = fold
    return fold_of
