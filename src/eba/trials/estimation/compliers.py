"""The effect among those who take an action because they were assigned to it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eba.core.estimate import Estimate, NotMeasured
from eba.trials.estimation.regression import Contrast, contrast_of, fitted, quotient_limits
from eba.trials.estimation.sample import Effect, Floats, Sample

WEAK_BELOW = 10
METHOD = "two-stage least squares; Anderson-Rubin interval"
ASSUMPTIONS = (
    "it assumes that assignment matters only through take-up, and turns nobody against taking up"
)
WEAK = f"assignment is a weak instrument (first-stage F under {WEAK_BELOW})"
UNBOUNDED = "assignment may not have changed take-up at all, so the data set no limits"


@dataclass(frozen=True)
class Compliers:
    effect: Effect
    take_up: Effect
    """The effect of assignment on take-up."""
    first_stage_f: float | None
    """None where take-up has no error, as when everyone complies, or none can be estimated."""
    is_weak: bool


def among_compliers(sample: Sample, took: Floats, arm: int) -> Compliers:
    """`took` is 1 or 0 for each row, or NaN. Both stages use the same rows."""
    compared = ((sample.arm == 0) | (sample.arm == arm)) & np.isfinite(sample.outcome)
    rows = compared & np.isfinite(took)
    assigned = contrast_of(sample.where(rows), arm)
    if isinstance(assigned, NotMeasured):
        unknown = NotMeasured(f"of those whose take-up is known, {assigned.reason}")
        return Compliers(Effect(unknown), Effect(unknown), None, True)
    took = took[rows]
    is_binary = bool(((took == 0) | (took == 1)).all())
    taking = replace(assigned.sample, outcome=took, is_binary=is_binary, limits=None)
    first = fitted(taking, assigned.sandwich)
    f = (first.value / first.se) ** 2 if first.margins and first.se else None
    if first.value == 0:
        unmoved = NotMeasured("take-up is the same in both arms, so no compliers were seen")
        return Compliers(Effect(unmoved), first.effect(), f, True)
    is_weak = first.margins is None and first.se > 0 if f is None else f < WEAK_BELOW
    caveats = [WEAK] * is_weak + [ASSUMPTIONS]
    if (compared != rows).any():
        caveats.append("people whose take-up is unknown are left out, which may bias it")
    return Compliers(_second_stage(assigned, first, "; ".join(caveats)), first.effect(), f, is_weak)


def _second_stage(assigned: Contrast, first: Contrast, caveat: str) -> Effect:
    value, clusters = assigned.value / first.value, assigned.sandwich.design.clusters
    estimate = partial(
        Estimate,
        value=value,
        n=len(assigned.sample.arm),
        clusters=clusters.count if clusters else None,
        method=METHOD,
        caveat=caveat,
    )
    if assigned.margins is None:
        return Effect(estimate(reason=assigned.reason))
    se = float(np.linalg.norm(assigned.scores - value * first.scores)) / abs(first.value)
    df = assigned.margins.df
    limits = quotient_limits(assigned, first.value, first.scores, df)
    if limits is None:
        return Effect(estimate(reason=UNBOUNDED), se, df)
    # No effect among compliers is no effect of assignment, so the two share their test.
    p = assigned.margins.p(assigned.value)
    return Effect(estimate(low=limits[0], high=limits[1]), se, df, p)
