"""Intention-to-treat effects: each arm against NO_ACTION, as people were assigned."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import stdtrit

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.means import RARE_LOSSES, TAIL
from eba.trials.estimation.least_squares import Design, Sandwich, design_of, sandwich_of
from eba.trials.estimation.margins import Margins, Pair, margins_of
from eba.trials.estimation.sample import Effect, Floats, Sample

ROUNDING = 1e-12
UNEQUAL_BLOCKS = (
    "the arm's share differs between {0}s, so {0}s that are split more evenly count for more, "
    "and a {0} with one arm counts for nothing"
)
SKEWED = "the outcome is too skewed for this sample size, so the interval may be too narrow"
NO_VARIATION = "the outcome does not vary beyond the fit, which shows nothing of what others give"


@dataclass(frozen=True, eq=False)
class Contrast:
    sample: Sample
    """The rows of the two arms that have an outcome."""
    sandwich: Sandwich
    value: float
    scores: Floats
    margins: Margins | None
    reason: str | None = None
    """Why there are no margins."""

    @property
    def se(self) -> float:
        return float(self.scores @ self.scores) ** 0.5  # type: ignore[no-any-return]

    def effect(self) -> Effect:
        design = self.sandwich.design
        estimate = partial(
            Estimate,
            value=self.value,
            n=len(design.weights),
            clusters=design.clusters.count if design.clusters else None,
            method=self._method(),
            caveat="; ".join(self._caveats()) or None,
        )
        if self.margins is None:
            return Effect(estimate(reason=self.reason))
        below, above = self.margins.reach(self.margins.quantile)
        low, high = self.value - below, self.value + above
        if limits := (0.0, 1.0) if self.sample.is_binary else self.sample.limits:
            span = max(limits[1] - limits[0], abs(self.value))
            low, high = max(low, -span), min(high, span)
        p = self.margins.p(self.value)
        return Effect(estimate(low=low, high=high), self.se, self.margins.df, p)

    def _method(self) -> str:
        design = self.sandwich.design
        fit = "difference in means"
        if design.blocks.count > 1:
            fit += f" within {self.sample.block_name}s"
        if len(design.basis) > 1:
            fit += ", adjusted for covariates"
        errors = "CR2" if design.clusters else "HC2"
        widening = "to Newcombe's" if self.sample.is_binary else "for skew"
        return f"{fit}; {errors} error; Bell-McCaffrey t-interval, widened {widening}"

    def _caveats(self) -> list[str]:
        design = self.sandwich.design
        caveats = [design.caveat] if design.caveat else []
        if design.blocks.count > 1 and _is_reweighted(design):
            caveats.append(UNEQUAL_BLOCKS.format(self.sample.block_name))
        if self.margins and not self.sample.is_binary:
            if _is_skewed(self.sample.outcome, design):
                caveats.append(SKEWED)
            if not self.sample.limits:
                caveats.append(RARE_LOSSES)
        return caveats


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


def contrast_of(sample: Sample, arm: int) -> Contrast | NotMeasured:
    pair = sample.where(((sample.arm == 0) | (sample.arm == arm)) & np.isfinite(sample.outcome))
    treated = np.count_nonzero(pair.arm)
    if treated in (0, len(pair.arm)):
        return NotMeasured(f"nobody in {'NO_ACTION' if treated else 'this arm'} has an outcome")
    design = design_of(pair)
    if design is None:
        return NotMeasured(f"no {sample.block_name} holds both this arm and NO_ACTION")
    return fitted(pair, sandwich_of(design))


def fitted(pair: Sample, sandwich: Sandwich) -> Contrast:
    """The contrast of `pair`, whose design `sandwich` already holds."""
    design = sandwich.design
    outcome = pair.outcome - pair.outcome[0]
    value, scores = float(design.weights @ outcome), sandwich.scores(outcome)
    rounding = ROUNDING * float((outcome @ outcome) * (design.weights @ design.weights)) ** 0.5
    value = value if abs(value) > rounding else 0.0
    if scores @ scores <= rounding**2:
        scores = np.zeros_like(scores)
    contrast = partial(Contrast, pair, sandwich, value, scores)
    unit = "cluster" if design.clusters else "person"
    if _has_lone_unit(design):
        return contrast(None, f"an arm has one {unit}, which cannot show how much they differ")
    if sandwich.df == 0:
        return contrast(None, f"the blocks and covariates leave no {unit} to compare another with")
    margins = margins_of(pair, sandwich, scores)
    if not any(margins.reach(1.0)):
        return contrast(None, NO_VARIATION)
    return contrast(margins)


def _has_lone_unit(design: Design) -> bool:
    if design.clusters is None:
        treated = np.count_nonzero(design.treated)
        return bool(min(treated, len(design.treated) - treated) < 2)
    counts = design.clusters.sums(design.treated)
    return bool(min(np.count_nonzero(counts), np.count_nonzero(design.clusters.sizes - counts)) < 2)


def _is_reweighted(design: Design) -> bool:
    """Whether the blocks' weights differ from their shares of people by over 2% in all."""
    sizes, treated = design.blocks.sizes, design.blocks.sums(design.treated)
    weights = treated * (1 - treated / sizes)
    return bool(np.abs(weights / weights.sum() - sizes / sizes.sum()).sum() / 2 > 0.02)


def _is_skewed(outcome: Floats, design: Design) -> bool:
    """Cochran's rule, for a clear skew: a mean needs 25 rows for each unit of squared skewness."""
    residuals = design.residuals(outcome)
    squares = residuals**2
    if not squares.any():
        return False
    skew = float(squares @ residuals) / float(squares.sum()) ** 1.5 * len(outcome) ** 0.5
    treated = int(np.count_nonzero(design.treated))
    return bool(abs(skew) > 1 and min(treated, len(outcome) - treated) < 25 * skew**2)


def quotient_limits(top: Contrast, bottom: float, bottom_scores: Floats, df: float) -> Pair | None:
    """Fieller's interval: each q that a t-test of `top - q * bottom` accepts. None if unbounded.

    It is solved with the top's plain error and with its widened margins, and the outer limits are
    kept. So it excludes zero only if the top's own interval does.
    """
    assert top.margins
    quantile = float(stdtrit(min(df, top.margins.df), 1 - TAIL))
    bottom_se = math.sqrt(float(bottom_scores @ bottom_scores))
    bottom_reach = quantile * bottom_se
    if bottom_reach >= abs(bottom):
        return None
    both = top.se * bottom_se
    correlation = float(top.scores @ bottom_scores) / both if both else 0.0

    def root(reach: float, side: float) -> float:
        a = bottom**2 - bottom_reach**2
        b = top.value * bottom - correlation * reach * bottom_reach
        return (b + side * math.sqrt(max(b**2 - a * (top.value**2 - reach**2), 0))) / a

    below, above = top.margins.reach(top.margins.quantile)[:: 1 if bottom > 0 else -1]
    plain = quantile * top.se
    return min(root(below, -1), root(plain, -1)), max(root(above, 1), root(plain, 1))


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
    # It excludes zero only if the absolute effect's interval does.
    below, above = margins.reach(quantile)
    if -above <= effect <= below:
        low, high = min(low, 0), max(high, 0)
    return min(low, effect / control.value), max(high, effect / control.value)
