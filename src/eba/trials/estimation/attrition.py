"""What missing outcomes could hide: the difference in loss, and bounds on the effect."""

import math
from dataclasses import dataclass, replace

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.trials.estimation.bounds import Bounding, Bounds
from eba.trials.estimation.micro import micro_randomised
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Effect, Floats, Sample
from eba.trials.estimation.trimming import groups_of

HEAVY_LOSS = 0.2
"""When both arms lose more than this, a verdict may not rest on Lee's assumption."""


@dataclass(frozen=True)
class Attrition:
    difference: Measure
    """The share missing in the arm, minus that in NO_ACTION."""
    lee: Bounds | NotMeasured
    """Among those seen in either arm, if the arm moves everyone's chance of being seen one way."""
    worst_case: Bounds | NotMeasured
    """Among all assigned, whatever the missing outcomes were."""
    either_way: Bounds | NotMeasured
    """As `lee`, without its assumption: both arms are trimmed (Zhang and Rubin 2003)."""
    lost: tuple[float, float]
    """The shares missing in NO_ACTION and in the arm."""


def attrition(
    sample: Sample, arm: int, effect: Effect, probability: Floats | None = None
) -> Attrition:
    """`sample` holds all who were assigned, and `effect` is that of `arm` among those seen.

    Of a micro-randomised trial, pass the available rows, and each one's `probability` of action.
    """
    rows = (sample.arm == 0) | (sample.arm == arm)
    if probability is not None:
        rows &= (probability > 0) & (probability < 1)
        probability = probability[rows]
    pair = sample.where(rows)
    pair = replace(pair, arm=(pair.arm == arm).astype(np.intp), arms=2)
    missing = np.isnan(pair.outcome)
    shares = np.bincount(pair.arm, missing, 2) / np.maximum(np.bincount(pair.arm, minlength=2), 1)
    lost = (float(shares[0]), float(shares[1]))
    difference = _difference_in_loss(pair, probability)
    measure = effect.measure
    unknown = NotMeasured("the effect has no interval to widen")
    if measure.value is None or measure.low is None or measure.high is None:
        return Attrition(difference, unknown, unknown, unknown, lost)
    own = Bounds(measure.value, measure.value, measure.low, measure.high)
    if not missing.any():
        return Attrition(difference, own, own, own, lost)
    groups = groups_of(pair, probability)
    if groups is None:
        return Attrition(difference, unknown, unknown, unknown, lost)
    limits = (0.0, 1.0) if sample.is_binary else sample.limits
    bounding = Bounding(*groups, own, effect.se, effect.df or math.inf, limits)
    return Attrition(difference, bounding.lee(), bounding.worst_case(), bounding.either_way(), lost)


def survives(effect: Effect, attrition: Attrition) -> str | None:
    """Why missing outcomes forbid the verdict that `effect` would give, or None if they do not."""
    side = _side(effect.measure)
    if not side:
        return None
    if _side(attrition.lee) != side:
        return "dropout could explain it: the interval of the Lee bounds includes zero"
    if min(attrition.lost) > HEAVY_LOSS and assumption_behind(effect, attrition):
        return (
            f"dropout could explain it: both arms lost over {HEAVY_LOSS:.0%} of their outcomes, "
            "and they may have lost different kinds of people"
        )
    return None


def assumption_behind(effect: Effect, attrition: Attrition) -> str | None:
    """What a verdict must assume about the missing, or None if it holds whoever they were."""
    side = _side(effect.measure)
    if not side or not min(attrition.lost):
        return None
    if side in (_side(attrition.worst_case), _side(attrition.either_way)):
        return None
    return "it assumes that the action did not make some people leave and others stay"


def _side(interval: Measure | Bounds) -> int:
    """1 or -1 if the interval lies wholly above or below zero, and otherwise 0."""
    if interval.low is None or interval.high is None:
        return 0
    return int(interval.low > 0) - int(interval.high < 0)


def _difference_in_loss(pair: Sample, probability: Floats | None) -> Measure:
    missing = np.isnan(pair.outcome)
    if not missing.any():
        return Estimate(value=0.0, n=len(missing), method="count", reason="no outcome is missing")
    loss = replace(
        pair, outcome=missing.astype(np.float64), covariates=None, is_binary=True, limits=None
    )
    if probability is not None:
        return micro_randomised(loss, probability, np.ones_like(missing))[0].measure
    return intention_to_treat(loss)[0].measure
