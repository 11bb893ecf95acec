"""Intervals for a mean loss and for its paired difference from a reference, and the verdict."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats, Indexes
from eba.stats.clusters import clustered
from eba.stats.means import RARE_LOSSES, TAIL, Limits, estimate_mean, mean_over_rows
from eba.stats.missing import despite_missing
from eba.stats.paired import paired_difference
from eba.stats.rates import clustered_rate
from eba.tracks.base.scores import Verdict
from eba.tracks.forecast.scores import LossName
from eba.tracks.forecast.scoring.losses import LOSSES, Column

Difference = Callable[[Floats, Floats, Indexes], Measure]
"""From a reference's losses, the subject's, and their groups."""

TIE = 1e-4
"""Relative to a baseline's score. Forecasters are shown its inputs to six digits only."""
CATASTROPHE_RATE = 1 / 20
MAY_BE_UNDONE = "so few groups can miss a rare catastrophe that would undo this gain"


def tvd_difference(reference: Floats, own: Floats, groups: Indexes) -> Measure:
    return _between(reference, own, groups, (-1, 1))


def brier_difference(reference: Floats, own: Floats, groups: Indexes) -> Measure:
    """Allows for an unseen group as extreme as any case could be, whichever way its event went."""
    otherwise = (1 - np.sqrt(own)) ** 2 - (1 - np.sqrt(reference)) ** 2
    either = np.concatenate([own - reference, otherwise])
    limits = float(either.min(initial=0)), float(either.max(initial=0))
    return _between(reference, own, groups, limits, rare_extremes=True)


def error_difference(reference: Floats, own: Floats, groups: Indexes) -> Measure:
    """An outlying true effect adds alike to both errors, so its long tail cancels.

    Errors have no limit. Where few groups differ, the largest observed error serves as one.
    """
    largest = float(np.maximum(own, reference).max(initial=0))
    found = _between(reference, own, groups, (-largest, largest))
    if isinstance(found, Estimate) and found.low is not None:
        return replace(found, caveat=found.caveat or RARE_LOSSES)
    return found


def long_tailed_difference(reference: Floats, own: Floats, groups: Indexes) -> Measure:
    return paired_difference(reference, own, groups, limits=(0, math.inf))


FROM_BASELINE: dict[LossName, Difference] = {
    "tvd": tvd_difference,
    "brier": brier_difference,
    "causal_mae": error_difference,
    "regret": long_tailed_difference,
}
FROM_FLOOR: dict[LossName, Difference] = {
    "tvd": tvd_difference,
    "causal_mae": long_tailed_difference,
}


def _between(
    reference: Floats, own: Floats, groups: Indexes, limits: Limits, *, rare_extremes: bool = False
) -> Measure:
    if np.array_equal(own, reference):
        # This estimator says why identical losses get no interval.
        return long_tailed_difference(reference, own, groups)
    sample, magnitude = clustered(own - reference, groups), float(max(own.max(), reference.max()))
    return estimate_mean(sample, limits, rare_extremes=rare_extremes, magnitude=magnitude)


def verdict(excess: Measure, baseline: Measure, loss: LossName) -> tuple[Verdict, str | None]:
    """The verdict against a baseline, and the reason if `better` was withheld. Less is better."""
    if isinstance(excess, NotMeasured) or baseline.value is None:
        return "NOT_MEASURED", None
    if excess.low is None or excess.high is None or abs(excess.value) <= TIE * baseline.value:
        return "inconclusive", None
    if excess.high >= 0:
        return "worse" if excess.low > 0 else "inconclusive", None
    if loss == "regret":
        # Two sources of doubt are added in quadrature, each as a share of the gain: the interval's
        # margin, and catastrophes that this many groups could have missed, taking those that
        # would cancel the gain if they struck at CATASTROPHE_RATE.
        margin = 1 - excess.high / excess.value
        unseen = 1 - TAIL ** (1 / (excess.clusters or 1))
        if math.hypot(margin, unseen / CATASTROPHE_RATE) >= 1:
            return "inconclusive", MAY_BE_UNDONE
    return "better", None


class Measurer:
    """Estimates from columns, clustered by group, with bounds where rows are missing."""

    def __init__(self, groups: Indexes, *, allow_missing: bool) -> None:
        self.groups = groups
        self._allow_missing = allow_missing

    def mean(self, column: Column, loss: LossName) -> Measure:
        def estimator(values: Floats, groups: NDArray[np.generic]) -> Measure:
            # A confident forecast of a rare event loses little, until the event happens.
            return mean_over_rows(
                values, groups, LOSSES[loss].limits, rare_extremes=loss == "brier"
            )

        return despite_missing(
            estimator,
            column.values,
            self.groups[column.rows],
            worst=column.worst,
            best=0,
            accepted=self._allow_missing,
        )

    def rate(self, column: Column) -> Measure:
        return despite_missing(
            clustered_rate,
            column.values,
            self.groups[column.rows],
            worst=column.worst,
            best=1 - column.worst,
            accepted=self._allow_missing,
        )

    def excess(self, column: Column, reference: Floats, difference: Difference) -> Measure:
        """How far the losses lie above those of a `reference`, in pairs."""
        groups = self.groups[column.rows]

        def estimator(values: Floats, entries: NDArray[np.generic]) -> Measure:
            kept = entries.astype(np.intp)
            return difference(reference[kept], values, groups[kept])

        return despite_missing(
            estimator,
            column.values,
            np.arange(len(groups)),
            worst=column.worst,
            best=0,
            accepted=self._allow_missing,
        )

    def without_bounds(self, column: Column, estimator: Callable[[Column], Measure]) -> Measure:
        """Estimates a figure that missing rows could move anywhere, so that it has no bounds."""
        known = ~np.isnan(column.values)
        if known.all():
            return estimator(column)
        count = f"{known.sum():,} of {len(known):,} scored"
        if not self._allow_missing or not known.any():
            return NotMeasured(count)
        caveat = f"{count}; the value and its interval are of those alone"
        return with_caveat(estimator(column.where(known)), caveat)


def with_caveat(measure: Measure, caveat: str | None) -> Measure:
    if caveat and isinstance(measure, Estimate):
        return replace(measure, caveat="; ".join(filter(None, (measure.caveat, caveat))))
    return measure


def only_some(some: int | np.integer, of: int | np.integer, noun: str) -> str | None:
    return None if some == of else f"on {some:,} of {of:,} {noun}"
