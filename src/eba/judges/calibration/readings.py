"""What a judge says of each row, and what its failures leave open."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Flags, Floats
from eba.stats.weighted import Labelled


@dataclass(frozen=True)
class Readings:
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

    def __getitem__(self, kept: Flags) -> "Readings":
        return Readings(*(column[kept] for column in vars(self).values()))

    def filled(self, positive: Flags) -> "Readings":
        """As if each failure had been a certain verdict: `positive` or not."""
        scored = self.scored
        beyond = 2 * float(np.abs(self.scores[scored]).max(initial=0)) + 1
        return Readings(
            np.where(scored, self.scores, np.where(positive, beyond, -beyond)),
            np.where(scored, self.flagged, positive),
            np.where(scored, self.flagged_finally, positive),
            np.where(scored, self.probabilities, positive),
        )


Measuring = Callable[[Readings, Labelled], Measure]


def of_verdicts(measure: Callable[[Flags, Labelled], Measure]) -> Measuring:
    def measuring(readings: Readings, rows: Labelled) -> Measure:
        held_out = measure(readings.flagged, rows)
        if np.array_equal(readings.flagged, readings.flagged_finally):
            return held_out
        return stretched(held_out, measure(readings.flagged_finally, rows))

    return measuring


def stretched(held_out: Measure, final: Measure) -> Measure:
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
    measure: Measuring, readings: Readings, rows: Labelled, accepted: bool
) -> Measure:
    """`measure`, with the bounds that it has if every failure was wrong, or right."""
    scored = readings.scored
    if scored.all():
        return measure(readings, rows)
    worst, best = (measure(readings.filled(said), rows) for said in (~rows.labels, rows.labels))
    return bounded(measure(readings[scored], rows[scored]), worst, best, scored, accepted)


def bounded(own: Measure, worst: Measure, best: Measure, scored: Flags, accepted: bool) -> Measure:
    """Failures give bounds and no value, unless the user `accepted` them.

    Then the value is that of the scored rows, and the interval holds whatever the rest might be.
    """
    count = f"{int(scored.sum()):,} of {len(scored):,} scored"
    if not isinstance(worst, Estimate) or not isinstance(best, Estimate):
        reason = next(each.reason for each in (worst, best) if isinstance(each, NotMeasured))
        return NotMeasured(f"{count}, and it may be that {reason}")
    bounds = (worst.value, best.value)
    if not accepted or isinstance(own, NotMeasured):
        return NotMeasured(count, bounds)
    caveat = f"{count}; the value is of those alone"
    ends = [end for each in (own, worst, best) for end in (each.low, each.high) if end is not None]
    if own.low is None:
        return replace(own, bounds=bounds, caveat=caveat)
    caveat += ", and the interval allows for any outcome of the rest"
    return replace(own, low=min(ends), high=max(ends), bounds=bounds, caveat=caveat)
