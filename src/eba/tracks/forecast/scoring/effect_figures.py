"""How forecasts of effects err: in sign, in size, and in their own intervals."""

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Measure, NotMeasured
from eba.stats.losses import Limits, mean_over_rows
from eba.tracks.forecast.scoring.losses import Effects, Floats
from eba.tracks.forecast.scoring.measuring import AMOUNT, Measurer, only_some, with_caveat

Mask = NDArray[np.bool_]
NO_INTERVAL = "no prediction has an interval"


def effect_figures(effects: Effects, here: Mask, measurer: Measurer) -> dict[str, Measure]:
    def mean(values: Floats, nothing: str, limits: Limits | None = None) -> Measure:
        if not (stated := here & ~np.isnan(values)).any():
            return NotMeasured(nothing)
        counted = stated | (here & effects.missing)
        measure = measurer.without_bounds(
            effects.column(values, np.nan).where(counted),
            lambda known: mean_over_rows(known.values, measurer.groups[known.rows], limits),
        )
        return with_caveat(measure, only_some(counted.sum(), here.sum(), "effects"))

    def rate(hits: Mask, counted: Mask, nothing: str) -> Measure:
        if not counted.any():
            return NotMeasured(nothing)
        return measurer.rate(effects.column(hits, 0.0).where(counted))

    same_sign = np.sign(effects.said) == np.sign(effects.true)
    covered = (effects.low <= effects.true) & (effects.true <= effects.high)
    # Once intervals are given, leaving one out must not raise the coverage.
    gives_intervals = (here & ~np.isnan(effects.low)).any()
    return {
        "sign_agreement": rate(same_sign, here & (effects.true != 0), "every effect is 0"),
        "magnitude_bias": mean(np.abs(effects.said) - np.abs(effects.true), "no usable forecast"),
        "interval_coverage": rate(covered, here & gives_intervals, NO_INTERVAL),
        "interval_width": mean(effects.high - effects.low, NO_INTERVAL, AMOUNT),
    }
