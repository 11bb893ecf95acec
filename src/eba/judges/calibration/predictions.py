"""A judge's score, verdict and probability for each row, and bounds for the rows it failed on."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.stats.arrays import Flags, Floats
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
    """The held-out value, with an interval that also holds the final threshold's.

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
