"""The interval of the mean of paired gains, and the sample size that would settle its verdict.

A gain is a change for the better. Both ends of the interval are Gaffke's: add one hypothetical
cluster, weigh all by a flat Dirichlet draw, and take a quantile of their mean. For the low end that
cluster is the worst possible loss, so that no rare catastrophe can undo a claim of benefit. For the
high end it is only a gain like the changes observed, so that a regression shows in a small
sample, or as large as the `room` for a gain.

Where no worst loss is known, each end is the farther of Student's t and of Gaffke's with the most
extreme change seen, or no change, as the limit. That assumes that the sample has met the extremes.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import chdtri, ndtri, stdtrit

Floats = NDArray[np.float64]
Verdict = Literal["better", "worse", "equivalent", "inconclusive"]

WITH_LIMITS = (
    "Gaffke interval, which allows for the worst possible loss, and for a gain like the changes met"
)
WITHOUT_LIMITS = "cluster-jackknife t-interval, joined with Gaffke's over the range of changes met"


class MeanGain(ABC):
    """How an interval and a margin make a verdict, whatever the interval's method."""

    margin: float

    @abstractmethod
    def is_above(self, level: float, tail: float) -> bool: ...

    @abstractmethod
    def is_below(self, level: float, tail: float) -> bool: ...

    def verdict(self, tail: float) -> Verdict:
        if self.is_above(-self.margin, tail):
            if self.is_below(self.margin, tail):
                return "equivalent"
            if self.is_above(0, tail):
                return "better"
        return "worse" if self.is_below(0, tail) else "inconclusive"


@dataclass(frozen=True)
class Gains(MeanGain):
    """One entry for each cluster. `least` and `most` differ only where data are missing."""

    least: Floats
    most: Floats
    weights: Floats
    widest: float
    """The worst possible loss. It is infinite where none is known."""
    margin: float
    copies: float = 1.0
    """For planning: how many times each cluster is counted."""
    room: float = 0.0
    """The largest gain that any of these cases left room for, where that is known."""
    needs_limits: bool = False
    """Whether it claims no gain, and rules out no loss, unless the worst loss is known."""

    @cached_property
    def mean(self) -> float:
        """With each missing outcome at the middle of its range."""
        return float(self.weights @ (self.least + self.most)) / (2 * float(self.weights.sum()))

    @property
    def error(self) -> float:
        """The mean's standard error. It is for planning and explaining: no verdict rests on it."""
        deviations = self.weights * ((self.least + self.most) / 2 - self.mean)
        return math.sqrt(float(deviations @ deviations)) / float(self.weights.sum())

    @property
    def method(self) -> str:
        if math.isinf(self.widest):
            return WITHOUT_LIMITS
        return WITH_LIMITS + " or left room for" * bool(self.room)

    def why_no_interval(self, tail: float) -> str | None:
        if math.isfinite(self.widest):
            return None
        if math.isinf(self._largest_observed):
            return "without limits, what is missing could be anything"
        if self._largest_observed == 0:
            return "no case changed, and without limits nothing bounds what another might"
        # Even if all clusters gain, a sign test would not reach this level.
        if 0.5 ** (self.copies * len(self.weights)) > tail:
            return "without limits, so few cases cannot show what others might give"
        return None

    def is_above(self, level: float, tail: float) -> bool:
        """Whether the interval lies above `level`. This is quicker than finding its end."""
        if self.needs_limits and math.isinf(self.widest):
            return False
        if self.why_no_interval(tail) or self._student_low(self.least, tail) <= level:
            return False
        if float(self.weights @ (self.least - level)) < 0:
            return False
        return self._score(self.least, self._worst_added, level) > -float(ndtri(tail))

    def is_below(self, level: float, tail: float) -> bool:
        if self.why_no_interval(tail) or self._student_low(-self.most, tail) <= -level:
            return False
        if float(self.weights @ (self.most - level)) > 0:
            return False
        return self._score(-self.most, -self._best_added, -level) > -float(ndtri(tail))

    def interval(self, tail: float) -> tuple[float, float]:
        """Each end may be wrong with the chance `tail`."""
        if self.why_no_interval(tail):
            return -math.inf, math.inf
        low = self._low_end(self.least, self._worst_added, tail)
        return low, -self._low_end(-self.most, -self._best_added, tail)

    @property
    def _largest_observed(self) -> float:
        return max(-float(self.least.min()), float(self.most.max()))

    @property
    def _worst_added(self) -> float:
        if math.isinf(self.widest):
            return min(float(self.least.min()), 0)
        return -max(self.widest, self._largest_observed)

    @property
    def _best_added(self) -> float:
        if math.isinf(self.widest):
            return max(float(self.most.max()), 0)
        # Two margins beyond any observed gain, or a few equal values would rule out a larger one.
        beyond = max(max(float(self.most.max()), 0) + 2 * self.margin, self.room)
        return max(self._telling_change, float(self.most.max()), min(beyond, self.widest))

    @property
    def _telling_change(self) -> float:
        """The size of the changes that make up the sum. Chance might have made one a gain."""
        sizes = np.maximum(-self.least, self.most)
        return float(np.average(sizes, weights=sizes)) if sizes.any() else 0.0

    def _student_low(self, values: Floats, tail: float) -> float:
        """The low end of the t-interval. With limits it plays no part, and is infinite."""
        if math.isfinite(self.widest):
            return math.inf
        weights, count = self.weights, self.copies * len(self.weights)
        total = self.copies * float(weights.sum())
        mean = float(np.average(values, weights=weights))
        left_out = weights * (values - mean) / (total - weights)
        variance = self.copies * float(left_out @ left_out) * (count - 1) / count
        return mean + float(stdtrit(count - 1, tail)) * math.sqrt(variance)

    def _low_end(self, values: Floats, added: float, tail: float) -> float:
        return min(self._gaffke_low(values, added, tail), self._student_low(values, tail))

    def _gaffke_low(self, values: Floats, added: float, tail: float) -> float:
        top, needed = float(values.max()), -float(ndtri(tail))
        if top <= added:
            return added

        def surplus(level: float) -> float:
            return math.atan(self._score(values, added, level) - needed)

        return float(brentq(surplus, added, top, xtol=1e-13 * (top - added)))

    def _score(self, values: Floats, added: float, level: float) -> float:
        """The chance that the reweighted mean passes `level`, as a normal score (saddlepoint r*).

        It does when a sum of exponential draws, each times a cluster's weighted distance from
        `level`, is positive. The added cluster weighs as much as the heaviest.
        """
        if level <= added:
            return math.inf
        terms = np.append(self.weights * (values - level), self.weights.max() * (added - level))
        counts = np.full(len(terms), self.copies)
        counts[-1] = 1
        terms /= -terms.min()
        if counts @ terms <= 0:
            return 0.0  # Even odds at best, which is all that a caller needs to know.

        def slope(tilt: float) -> float:
            # The first factor removes the pole at 1, which would slow the search.
            return (1 - tilt) * float(counts @ (terms / (1 + tilt * terms)))

        if slope(edge := 1 - 1e-12) >= 0:
            return math.inf
        tilted = brentq(slope, 0, edge, xtol=1e-12) * terms
        w = math.sqrt(max(2 * float(counts @ np.log1p(tilted)), 0))
        u = math.sqrt(float(counts @ (tilted / (1 + tilted)) ** 2))
        return w + math.log(u / w) / w if w > 1e-3 else 0.0


POWER = 0.9
"""More than the 80% that is promised, as a pilot's spread and mean are themselves uncertain."""
STEP = 1.1
MOST_CLUSTERS = 1_000_000


def growth_to_settle(gains: Gains, tail: float) -> float | None:
    """By what factor the sample must grow, or None if no run could be large enough.

    It must be likely to give a verdict if the change is as it seems, and to catch a loss of twice
    the margin.
    """
    if not np.isfinite(gains.most - gains.least).all():
        return None
    count, middle = len(gains.weights), (gains.least + gains.most) / 2
    mean, error = gains.mean, gains.error
    # A pilot may understate the spread, so take the upper 90% limit of it.
    stretch = math.sqrt(count / chdtri(count - 1, 0.9)) if count > 1 else 1.0
    regression = stretch * (middle - mean) - 2 * gains.margin
    growth = max(STEP, 1 + 1 / count)
    while growth * count <= MOST_CLUSTERS:
        luck = float(ndtri(POWER)) * error / math.sqrt(growth)
        unlucky, lucky = (
            replace(gains, least=gains.least + by, most=gains.most + by, copies=growth)
            for by in (-luck, luck)
        )
        hidden = regression + stretch * luck
        if (
            replace(gains, least=hidden, most=hidden, copies=growth).is_below(0, tail)
            and unlucky.verdict(tail) == lucky.verdict(tail) != "inconclusive"
        ):
            return growth
        growth *= STEP
    return None
