"""How far an interval reaches on each side: the t-interval, widened where that is known to fail."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from eba.core.estimate import LEVEL
from eba.trials.estimation.sample import Floats, Mask, Sample
from eba.trials.estimation.sandwich import Sandwich

TAIL = (1 - LEVEL) / 2
Z = float(ndtri(1 - TAIL))
Pair = tuple[float, float]


@dataclass(frozen=True)
class Rate:
    value: float
    size: float
    """The number of independent people that the arm is worth."""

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
    unmet: Pair = (0.0, 0.0)
    """How far outcomes that are possible, but were not seen, could move the effect."""
    rates: tuple[Rate, Rate] | None = None
    """Of NO_ACTION and of the arm, for a yes/no outcome."""

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.df, 1 - TAIL))

    def reach(self, quantile: float) -> Pair:
        below = quantile * math.hypot(self.errors[0], self.unmet[0] / self.quantile)
        above = quantile * math.hypot(self.errors[1], self.unmet[1] / self.quantile)
        if self.rates:
            control, arm = self.rates[0].reach(quantile), self.rates[1].reach(quantile)
            below = max(below, math.hypot(arm[0], control[1]))
            above = max(above, math.hypot(arm[1], control[0]))
        return below, above

    def p(self, effect: float) -> float:
        """One minus the level at which the interval just reaches zero."""
        side, distance = int(effect < 0), abs(effect)
        error = math.hypot(self.errors[side], self.unmet[side] / self.quantile)
        quantile = distance / error if error else math.inf
        if self.rates:
            rising, falling = self.rates if side == 0 else self.rates[::-1]
            quantile = min(quantile, _closing_quantile(rising, falling, distance))
        return float(2 * stdtr(self.df, -quantile))


def _closing_quantile(rising: Rate, falling: Rate, distance: float) -> float:
    low, high = 0.0, 1e3
    for _ in range(40):
        middle = (low + high) / 2
        if math.hypot(rising.reach(middle)[1], falling.reach(middle)[0]) < distance:
            low = middle
        else:
            high = middle
    return low


def margins_of(sample: Sample, sandwich: Sandwich, scores: Floats) -> Margins:
    variance, weights = float(scores @ scores), sandwich.design.weights
    # What each unit's score would spread by if all rows were independent and equally noisy.
    expected = sandwich.by_unit(weights**2)
    df = min(sandwich.df, _welch_df(sandwich, scores, expected))
    if sample.is_binary:
        return Margins(df, (variance**0.5,) * 2, rates=_rates(sample, sandwich, variance))
    unmet = _unmet(sample, sandwich, sample.limits) if sample.limits else (0.0, 0.0)
    if variance == 0:
        return Margins(df, (0.0, 0.0), unmet)
    signed = np.copysign(np.sqrt(expected), sandwich.by_unit(weights))
    return Margins(df, _errors(scores, signed), unmet)


def _welch_df(sandwich: Sandwich, scores: Floats, expected: Floats) -> float:
    """If one arm gives most of the variance, only that arm's units tell how large it is."""
    design = sandwich.design
    treated = design.treated
    if design.clusters:
        counts = design.clusters.sums(treated)
        treated = counts > 0
        if (counts != treated * design.clusters.sizes).any():
            return math.inf
    total = noise = 0.0
    for arm in (treated, ~treated):
        variance, parts = float(scores**2 @ arm), expected[arm]
        units = float(parts.sum() ** 2 / (parts @ parts))
        total, noise = total + variance, noise + variance**2 / max(units - 1, 1)
    return total**2 / noise if noise else math.inf


def _errors(scores: Floats, weights: Floats) -> Pair:
    """A small arm often misses a long tail, and then looks both shifted and precise.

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
    stretch = (2 * Z**2 + 1) / (6 * Z)
    return (
        error * (1 + stretch * max(0, -own, -shared)),
        error * (1 + stretch * max(0, own, shared)),
    )


def _unmet(sample: Sample, sandwich: Sandwich, limits: Pair) -> Pair:
    """A share of an arm that its sample could have missed may lie at a limit."""
    design, reaches = sandwich.design, []
    for arm in (~design.treated, design.treated):
        values = sample.outcome[arm]
        least, most = float(values.min()), float(values.max())
        count = len(values) if least < most else _units(sandwich, arm)
        share = 1 - TAIL ** (1 / count)
        reaches.append((share * max(least - limits[0], 0), share * max(limits[1] - most, 0)))
    control, treated = reaches
    return max(treated[0], control[1]), max(treated[1], control[0])


def _units(sandwich: Sandwich, arm: Mask) -> float:
    """How many independent rows an arm is worth if a cluster's rows are copies."""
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
