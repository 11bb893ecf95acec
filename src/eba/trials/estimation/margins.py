"""How far an interval reaches on each side: the t-interval, widened where that is known to fail."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri, stdtr, stdtrit

from eba.stats.means import TAIL
from eba.trials.estimation.least_squares import Sandwich
from eba.trials.estimation.sample import Floats, Mask, Sample

Z = float(ndtri(1 - TAIL))
LARGEST_QUANTILE = 1e4
Pair = tuple[float, float]


@dataclass(frozen=True)
class Rate:
    value: float
    size: float
    """The arm's effective sample size."""

    def reach(self, quantile: float) -> Pair:
        """From the rate down and up to Wilson's limits."""
        rate, pull = self.value, quantile**2 / self.size
        half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
        shift = pull * (0.5 - rate)
        return (half - shift) / (1 + pull), (half + shift) / (1 + pull)


@dataclass(frozen=True)
class Margins:
    df: float
    errors: Pair
    """The standard error, as widened below and above the effect."""
    unseen: Pair = (0.0, 0.0)
    """How far outcomes that are possible, but were not seen, could move the effect."""
    rates: tuple[Rate, Rate] | None = None
    """Of NO_ACTION and of the arm, for a yes/no outcome."""

    @cached_property
    def quantile(self) -> float:
        return float(stdtrit(self.df, 1 - TAIL))

    def reach(self, quantile: float) -> Pair:
        below = quantile * math.hypot(self.errors[0], self.unseen[0] / self.quantile)
        above = quantile * math.hypot(self.errors[1], self.unseen[1] / self.quantile)
        if self.rates:
            control, arm = self.rates[0].reach(quantile), self.rates[1].reach(quantile)
            below = max(below, math.hypot(arm[0], control[1]))
            above = max(above, math.hypot(arm[1], control[0]))
        return below, above

    def p(self, effect: float) -> float:
        """One minus the level at which the interval just reaches zero."""

        def beyond_zero(quantile: float) -> float:
            return self.reach(quantile)[effect < 0] - abs(effect)

        if beyond_zero(LARGEST_QUANTILE) < 0:
            return float(2 * stdtr(self.df, -LARGEST_QUANTILE))
        return float(2 * stdtr(self.df, -brentq(beyond_zero, 0, LARGEST_QUANTILE, xtol=1e-9)))


def margins_of(sample: Sample, sandwich: Sandwich, scores: Floats) -> Margins:
    variance, weights = float(scores @ scores), sandwich.design.weights
    # What each unit's score would spread by if all rows were independent and equally noisy.
    expected = sandwich.by_unit(weights**2)
    df = max(sandwich.df * _welch_factor(sandwich, scores, expected), 1.0)
    if sample.is_binary:
        return Margins(df, (variance**0.5,) * 2, rates=_rates(sample, sandwich, variance))
    unseen = _unseen(sample, sandwich, sample.limits) if sample.limits else (0.0, 0.0)
    if variance == 0:
        return Margins(df, (0.0, 0.0), unseen)
    signed = np.copysign(np.sqrt(expected), sandwich.by_unit(weights))
    return Margins(df, _errors(scores, signed, df), unseen)


def _welch_factor(sandwich: Sandwich, scores: Floats, expected: Floats) -> float:
    """Scales down Bell and McCaffrey's degrees of freedom for unequal variances, after Welch."""
    design = sandwich.design
    treated = design.treated
    if design.clusters:
        counts = design.clusters.sums(treated)
        treated = counts > 0
        if (counts != treated * design.clusters.sizes).any():
            return 1.0
    arms = np.array([treated, ~treated], dtype=np.float64)
    seen, assumed = arms @ scores**2, arms @ expected
    if not seen.any():
        return 1.0
    noise = 1 / np.maximum(assumed**2 / (arms @ expected**2) - 1, 1)
    return min(
        float((assumed**2 @ noise) / (seen**2 @ noise) * (seen.sum() / assumed.sum()) ** 2), 1
    )


def _errors(scores: Floats, weights: Floats, df: float) -> Pair:
    """The standard errors below and above the effect.

    A small arm that misses a long tail has both a biased mean and too small a variance.
    So its variance is raised towards that of both arms together, as far as chance could explain
    the gap, and the side of the tail is stretched by the Cornish-Fisher term (Johnson 1978).
    """
    variance, total = float(scores @ scores), float(weights @ weights)
    counted = weights**2 > 1e-6 * total / len(weights)
    noise = scores[counted] / weights[counted]
    squares, shares = noise**2, weights**2 / total
    pooled = float(squares.sum()) / len(noise)
    if pooled == 0:
        return (variance**0.5,) * 2
    kurtosis = float(squares @ squares) / len(noise) / pooled**2
    chance = Z * math.sqrt(max(kurtosis - 1, 0) * float(shares @ shares))
    error = math.sqrt(max(variance, pooled * total * min(1, variance / pooled / total + chance)))
    own = float(scores**2 @ scores) / variance**1.5
    shared = float(squares @ noise) / len(noise) * float(shares @ weights) / pooled**1.5
    shared /= total**0.5
    stretch = (2 * Z**2 + 1) / (6 * float(stdtrit(df, 1 - TAIL)))
    return (
        error * (1 + stretch * max(0, -own, -shared)),
        error * (1 + stretch * max(0, own, shared)),
    )


def _unseen(sample: Sample, sandwich: Sandwich, limits: Pair) -> Pair:
    """The shift if the largest share of people that the sample could miss lay at a limit."""
    design, reaches = sandwich.design, []
    for arm in (~design.treated, design.treated):
        values = sample.outcome[arm]
        least, most = float(values.min()), float(values.max())
        count = _people(sample, arm) if least < most else _units(sandwich, arm)
        share = 1 - TAIL ** (1 / count)
        reaches.append((share * max(least - limits[0], 0), share * max(limits[1] - most, 0)))
    control, treated = reaches
    return max(treated[0], control[1]), max(treated[1], control[0])


def _people(sample: Sample, arm: Mask) -> float:
    """Kish's effective number of people, where people have unequal numbers of rows."""
    if sample.person is None:
        return float(np.count_nonzero(arm))
    rows = np.bincount(sample.person[arm])
    return float(rows.sum() ** 2 / (rows @ rows))


def _units(sandwich: Sandwich, arm: Mask) -> float:
    """An arm's effective sample size if the rows of a cluster are identical."""
    sizes = sandwich.by_unit(arm.astype(np.float64))
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def _rates(sample: Sample, sandwich: Sandwich, variance: float) -> tuple[Rate, Rate]:
    """The arms as Newcombe's (1998) interval needs them, at the sizes that the design leaves."""
    design = sandwich.design
    arms = (~design.treated, design.treated)
    sizes = [int(np.count_nonzero(arm)) for arm in arms]
    rates = [float(sample.outcome @ arm) / size for arm, size in zip(arms, sizes, strict=True)]
    plain = sum(rate * (1 - rate) / (size - 1) for rate, size in zip(rates, sizes, strict=True))
    if plain == 0:
        # Nothing shows how alike a cluster's rows are, so assume the worst.
        return Rate(rates[0], _units(sandwich, arms[0])), Rate(rates[1], _units(sandwich, arms[1]))
    # One more event in each arm keeps a perfect fit from looking certain.
    one_event = sizes[0] ** -2 + sizes[1] ** -2
    inflation = max(variance / plain, (variance + one_event) / (plain + one_event))
    if design.clusters and design.blocks.count == 1 and len(design.basis) == 1:
        inflation = max(inflation, 1)
    return Rate(rates[0], sizes[0] / inflation), Rate(rates[1], sizes[1] / inflation)
