"""From a column of losses to an estimate, clustered by group and honest about gaps."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.losses import mean_over_rows
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.forecast.scoring.comparisons import Difference
from eba.tracks.forecast.scoring.losses import Column, Floats, Indexes

SHARE, AMOUNT = (0.0, 1.0), (0.0, math.inf)
LIMITS = {"tvd": SHARE, "brier": SHARE, "causal_mae": AMOUNT, "regret": AMOUNT}


class Measurer:
    def __init__(self, groups: Indexes, *, allow_missing: bool) -> None:
        self.groups = groups
        self._allow_missing = allow_missing

    def mean(self, column: Column, metric: str) -> Measure:
        def estimator(values: Floats, groups: NDArray[np.generic]) -> Measure:
            # A confident forecast of a rare event loses little, until the event happens.
            return mean_over_rows(values, groups, LIMITS[metric], rare_extremes=metric == "brier")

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
        """For a figure that missing rows could move anywhere."""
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
