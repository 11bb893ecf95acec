"""Intention-to-treat effects: each arm against NO_ACTION, as people were assigned."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.trials.estimation.contrast import Contrast, contrast_of, quotient_limits
from eba.trials.estimation.margins import Margins, Pair
from eba.trials.estimation.sample import Effect, Sample


def intention_to_treat(sample: Sample) -> list[Effect]:
    """An effect for each arm from 1.

    Each is fitted on its own rows and NO_ACTION's. In one fit of all arms, blocks with different
    probabilities would mix one arm's effect into another's (Goldsmith-Pinkham et al. 2024).
    """
    return [_absolute(contrast_of(sample, arm)) for arm in range(1, sample.arms)]


def absolute_and_relative(sample: Sample) -> list[tuple[Effect, Measure]]:
    """Each effect, and its share of NO_ACTION's mean (0.1 is a tenth more), from one fit."""
    contrasts = (contrast_of(sample, arm) for arm in range(1, sample.arms))
    return [(_absolute(contrast), _relative(contrast)) for contrast in contrasts]


def _absolute(contrast: Contrast | NotMeasured) -> Effect:
    return Effect(contrast) if isinstance(contrast, NotMeasured) else contrast.effect()


def _relative(contrast: Contrast | NotMeasured) -> Measure:
    if isinstance(contrast, NotMeasured):
        return contrast
    sample, design = contrast.sample, contrast.sandwich.design
    control = ~design.treated / np.count_nonzero(~design.treated)
    base = float(control @ sample.outcome)
    if base <= 0:
        return NotMeasured("the mean under NO_ACTION is not above zero, so it has no shares")
    interval = "Wilson limits combined (MOVER)" if sample.is_binary else "Fieller interval"
    estimate = partial(
        Estimate,
        value=contrast.value / base,
        n=len(control),
        clusters=design.clusters.count if design.clusters else None,
        method=f"effect over the mean under NO_ACTION; {interval}",
    )
    if contrast.margins is None:
        return estimate(reason=contrast.reason)
    if sample.is_binary:
        limits = _risk_limits(contrast.value, contrast.margins)
    else:
        shares = contrast.sandwich.by_unit(control)
        scores = contrast.sandwich.by_unit(control * (sample.outcome - base)) / np.sqrt(1 - shares)
        limits = quotient_limits(contrast, base, scores, np.count_nonzero(shares) - 1.0)
    if limits is None:
        return estimate(reason="the mean under NO_ACTION may be zero")
    return estimate(low=limits[0], high=limits[1])


def _risk_limits(effect: float, margins: Margins) -> Pair | None:
    """Donner and Zou's (2012) limits for a ratio of rates, less one."""
    assert margins.rates
    control, quantile = margins.rates[0], margins.quantile
    arm = replace(margins.rates[1], value=min(max(control.value + effect, 0), 1))
    (control_down, control_up), (arm_down, arm_up) = control.reach(quantile), arm.reach(quantile)
    product = arm.value * control.value

    def terms(arm_reach: float, control_reach: float) -> tuple[float, float, float]:
        top, bottom = arm.value**2 - arm_reach**2, control.value**2 - control_reach**2
        return top, bottom, product + math.sqrt(max(product**2 - top * bottom, 0))

    top, _, root = terms(arm_down, control_up)
    low = (top / root if arm.value else 0) - 1
    _, bottom, root = terms(arm_up, control_down)
    if bottom <= 0:
        return None
    high = root / bottom - 1
    # It never says more than the absolute effect does.
    below, above = margins.reach(quantile)
    if -above <= effect <= below:
        low, high = min(low, 0), max(high, 0)
    return min(low, effect / control.value), max(high, effect / control.value)
