"""What missing outcomes could hide: the difference in loss, bounds, and the tipping point."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import optimize, special

from eba.core.estimate import LEVEL, Estimate, Measure, NotMeasured
from eba.trials.estimation.bounds import BoundsEstimator, Group, groups_of
from eba.trials.estimation.micro_randomised import micro_randomised
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import CAUTIOUS_DELTA, Bounds, Effect, Floats, Sample


@dataclass(frozen=True)
class Losses:
    """The share of outcomes missing in each of two arms. A plan's power uses this too.

    A gap is how far the missing lie from those seen, in the outcome's unit. It points opposite ways
    in the two arms, so that both move the effect one way.
    """

    shares: tuple[float, ...]
    largest_gaps: tuple[float, ...] = (math.inf, math.inf)
    """The largest gap that the outcome's limits leave in each arm."""

    @property
    def widest(self) -> float:
        pairs = zip(self.shares, self.largest_gaps, strict=True)
        return max((largest for share, largest in pairs if share > 0), default=0.0)

    def gaps(self, gap: float) -> list[float]:
        return [min(gap, largest) for largest in self.largest_gaps]

    def shift(self, gap: float) -> float:
        return sum(share * own for share, own in zip(self.shares, self.gaps(gap), strict=True))

    def allowed(self, delta: float, sd: float, trimmed: float) -> float:
        """The gap that a verdict must withstand.

        One arm's excess loss may be its very worst cases, so the gap is at least that which moves
        the effect by `trimmed`, as Lee's bound does. A smaller delta scales that down with it.
        """
        return max(delta * sd, self._gap_for(trimmed * min(delta / CAUTIOUS_DELTA, 1)))

    def _gap_for(self, shift: float) -> float:
        (largest, share), (_, other) = sorted(zip(self.largest_gaps, self.shares, strict=True))
        if share + other <= 0:
            return 0.0
        gap = shift / (share + other)
        if gap > largest and other > 0:
            gap = (shift - share * largest) / other
        return min(gap, self.widest)


Look = Callable[[Effect], Effect]
"""Widens an effect for interim looks, if there are any."""


@dataclass(frozen=True)
class Sensitivity:
    """Gaps and shifts are in the outcome's unit."""

    sd: float
    """Of those seen, around what their arm, covariates and large blocks predict."""
    allowance: tuple[float, float]
    """How far down and up the allowed gap moves the effect."""
    allowed: float
    """The gap that a verdict must withstand."""
    p: float
    """The effect's p-value at that gap."""
    tipping_point: float | None
    """The gap at which the interval reaches zero: infinite if none can, None if it does already."""


@dataclass(frozen=True)
class PatternMixture:
    """The effect if the missing differed from those seen, and the difference that would undo it.

    A delta-adjusted pattern-mixture model. As in White, Carpenter and Horton's (2018) mean score
    method, the shift is added to the effect among those seen, and its variance to that effect's.
    """

    control: Group
    treated: Group
    effect: Effect
    """Among those seen, with an interval, and before `look`."""
    limits: tuple[float, float] | None
    look: Look

    def sensitivity(self, delta: float, trimmed: tuple[float, float]) -> Sensitivity:
        """`trimmed` is how far down and up Lee's bounds reach."""
        down, up = (
            self._losses[way].allowed(delta, self._sd, reach)
            for way, reach in zip((-1, 1), trimmed, strict=True)
        )
        allowance = (self._losses[-1].shift(down), self._losses[1].shift(up))
        allowed = down if self._way < 0 else up
        p = self.at(allowed).p if self._losses[self._way].shift(allowed) < self._size else 1.0
        return Sensitivity(self._sd, allowance, allowed, p or 0.0, self._tipping_point())

    def at(self, gap: float) -> Effect:
        """The effect, moved towards zero by missing outcomes that lie `gap` from those seen."""
        effect, measure, losses = self.effect, self.effect.measure, self._losses[self._way]
        assert isinstance(measure, Estimate)
        assert measure.low is not None
        assert measure.high is not None
        if not (shift := losses.shift(gap)):
            return self.look(effect)
        in_control, in_arm = losses.gaps(gap)
        influence = in_control * self.control.share_seen.influence
        error = float(np.linalg.norm(influence + in_arm * self.treated.share_seen.influence))
        df = effect.df or math.inf
        t = float(special.stdtrit(df, (1 + LEVEL) / 2))
        # Each side keeps its own widening for skew or rare events.
        below = math.hypot(measure.value - measure.low, t * error)
        above = math.hypot(measure.high - measure.value, t * error)
        value = measure.value + self._way * shift
        p = 2 * float(special.stdtr(df, -t * abs(value) / (below if value > 0 else above)))
        moved = replace(measure, value=value, low=value - below, high=value + above)
        return self.look(Effect(moved, math.hypot(effect.se or 0, error), effect.df, p))

    def _tipping_point(self) -> float | None:
        def clearance(gap: float) -> float:
            measure = self.at(gap).measure
            return (measure.low or 0.0) if self._way < 0 else -(measure.high or 0.0)

        if clearance(0) <= 0:
            return None
        losses = self._losses[self._way]
        # Without limits, this gap takes the estimate itself to zero.
        far = self._size / sum(losses.shares) if losses.widest == math.inf else losses.widest
        if clearance(far) > 0:
            return math.inf
        return float(optimize.brentq(clearance, 0, far, xtol=1e-9 * far))

    @property
    def _size(self) -> float:
        return abs(self.effect.measure.value or 0)

    @property
    def _way(self) -> int:
        """The sign of a shift towards zero."""
        return -1 if (self.effect.measure.value or 0) > 0 else 1

    @cached_property
    def _sd(self) -> float:
        variances = [
            np.average((arm.residual - arm.mean_seen.value) ** 2, weights=arm.weight * arm.seen)
            for arm in (self.control, self.treated)
        ]
        return math.sqrt(sum(variances) / 2)

    @cached_property
    def _losses(self) -> dict[int, Losses]:
        """For each way that the effect can move."""
        arms = (self.control, self.treated)
        shares = tuple(float(arm.weight @ ~arm.seen) for arm in arms)
        return {
            way: Losses(
                shares,
                (self._largest_gap(self.control, -way), self._largest_gap(self.treated, way)),
            )
            for way in (-1, 1)
        }

    def _largest_gap(self, arm: Group, way: int) -> float:
        if self.limits is None:
            return math.inf
        if arm.seen.all():
            return 0.0
        predicted = float(np.average(arm.predicted, weights=arm.weight * ~arm.seen))
        return max(way * (self.limits[way > 0] - predicted - arm.mean_seen.value), 0.0)


@dataclass(frozen=True)
class Attrition:
    difference: Measure
    """The share missing in the arm, minus that in NO_ACTION."""
    lee: Bounds | NotMeasured
    """Among those seen in either arm, if the arm moves everyone's chance of being seen one way."""
    worst_case: Bounds | NotMeasured
    """Among all assigned, whatever the missing outcomes were."""
    sensitivity: Sensitivity | None = None
    """It decides the verdict. None if nothing is missing, or the effect has no interval."""


def attrition(
    sample: Sample,
    arm: int,
    effect: Effect,
    probability: Floats | None = None,
    *,
    delta: float = CAUTIOUS_DELTA,
    look: Look = lambda effect: effect,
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
    difference = _difference_in_loss(pair, probability)
    measure = look(effect).measure
    unknown = NotMeasured("the effect has no interval to widen")
    if measure.value is None or measure.low is None or measure.high is None:
        return Attrition(difference, unknown, unknown)
    own = Bounds(measure.value, measure.value, measure.low, measure.high)
    if not np.isnan(pair.outcome).any():
        return Attrition(difference, own, own)
    groups = groups_of(pair, probability)
    if groups is None:
        return Attrition(difference, unknown, unknown)
    limits = (0.0, 1.0) if sample.is_binary else sample.limits
    estimator = BoundsEstimator(*groups, own, effect.se, effect.df or math.inf, limits)
    lee = estimator.lee()
    trimmed = (own.lower - lee.lower, lee.upper - own.upper)
    sensitivity = PatternMixture(*groups, effect, limits, look).sensitivity(delta, trimmed)
    return Attrition(difference, lee, estimator.worst_case(), sensitivity)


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
