"""A new model's score by a reference judge, from its score by another judge.

Both judges have scored other models. Across those, the judge's mean is fitted as a line in the
reference's, and the line is read backwards: classical calibration (Eisenhart 1939), with Fieller's
interval. Unlike a regression of the reference on the judge, that does not pull an unusual model
towards the others. The models' scatter about the line, less their sampling noise, is how much the
judge's error differs by model. The interval allows for that, and for how little is known of it, as
a random-effects prediction interval does (Nagashima, Noma and Furukawa 2019).

A judge that errs at random gives a line in the scores, and one that is more lenient or strict gives
a line in their log-odds. Both are fitted, and each counts as far as the models support it.
All scores run from 0 to 1.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import chdtri, logit, ndtr, ndtri, stdtrit

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.means import TAIL

FEWEST_MODELS = 5
METHOD = "classical calibration across models; Fieller interval with a random effect of the model"
JOINED = f"equal mean of the parts, joined by MOVER; {METHOD}"
SLOPE = "least squares across models, with a random effect of the model"
AT_CHANCE = "the judge is not shown to order the reference models better than chance"
UNLIKE = "no score explains the judge's verdicts, so it errs differently on this subject"
BEYOND = "it lies beyond every reference model, so the interval runs to that end of the scale"
_Z = float(ndtri(1 - TAIL))
_DRAWS = 200
_SCORES = np.linspace(0, 1, 1001)
_PAD = 0.02
"""Keeps the log-odds of 0 and 1 finite."""


@dataclass(frozen=True)
class Paired:
    """A random sample of each reference model's replies, scored by both judges."""

    judge: Floats
    reference: Floats
    models: Indexes
    """Places in `reference_means`. Each has two rows at least."""
    prompts: Indexes
    reference_means: Floats
    """Of all of each model's replies, sampled or not."""

    def __getitem__(self, kept: Flags) -> "Paired":
        rows = self.judge[kept], self.reference[kept], self.models[kept], self.prompts[kept]
        return Paired(*rows, self.reference_means)


def as_is(scores: ArrayLike) -> Floats:
    return np.asarray(scores, dtype=np.float64)


def log_odds(scores: ArrayLike) -> Floats:
    return np.asarray(logit((as_is(scores) + _PAD) / (1 + 2 * _PAD)))


class Line:
    """The judge's means against the `known` ones. `noise` is their covariance, on the `scale`."""

    def __init__(
        self, known: Floats, means: Floats, noise: Floats, scale: Callable[[ArrayLike], Floats]
    ) -> None:
        self._scale, self._noise = scale, noise
        design, freedom = np.vander(scale(known), 2), len(known) - 2
        self._solver = np.linalg.pinv(design)
        self.slope, self.intercept = map(float, self._solver @ scale(means))
        self.residuals = scale(means) - design @ (self.slope, self.intercept)
        scatter = float(self.residuals @ self.residuals) / freedom
        by_chance = np.trace(noise - design @ self._solver @ noise) / freedom
        # Equally likely values of the variance between models: its confidence distribution.
        self._between = np.maximum(scatter * _variance_ratios(freedom) - by_chance, 0)
        deviations = np.sqrt(self._variances(self._solver[0], new_models=0))
        self.slope_margin = float(
            brentq(lambda x: ndtr(-x / deviations).mean() - TAIL, 0, 3 * deviations.max())
        )
        self.rises = bool(np.ptp(known) > 1e-9 and self.slope - self.slope_margin > 1e-9)

    def _variances(self, weights: Floats, new_models: int) -> Floats:
        of_models = self._between * (new_models + weights @ weights)
        return as_is(np.maximum(of_models + weights @ self._noise @ weights, 1e-20))

    def read_back(self, judged: Floats) -> "Reading | None":
        """From the judge's low, value and high. None if no score from 0 to 1 would give them."""
        least, seen, most = self._scale(judged)
        on_line = (seen - self.intercept) / self.slope
        centre = float(np.clip(on_line, *self._scale([0, 1])))

        def confidence(place: float, centre: float) -> float:
            own = (seen - least if place < centre else most - seen) / _Z
            of_line = self._variances(np.array([place, 1.0]) @ self._solver, new_models=1)
            return float(ndtr(self.slope * (place - centre) / np.sqrt(of_line + own**2)).mean())

        if not TAIL < confidence(centre, on_line) < 1 - TAIL:
            return None
        # A mean that points beyond 0 or 1 would otherwise shrink the interval towards nothing.
        value = float(np.interp(centre, self._scale(_SCORES), _SCORES))
        return Reading(value, lambda score: confidence(float(self._scale(score)), centre))


@dataclass(frozen=True)
class Reading:
    value: float
    confidence: Callable[[float], float]
    """That the reference's score is below a given one."""


def averaged(readings: Sequence[Reading], weights: Floats) -> tuple[float, float, float]:
    """Low, value and high, by model-averaged tail areas (Turek and Fletcher 2012)."""
    weights = weights / weights.sum()

    def excess(score: float, level: float) -> float:
        return float(weights @ [each.confidence(score) for each in readings]) - level

    def quantile(level: float) -> float:
        if excess(0, level) >= 0 or excess(1, level) <= 0:
            return float(excess(0, level) < 0)
        return float(brentq(excess, 0, 1, (level,), 1e-7))

    value = float(weights @ [each.value for each in readings])
    return min(quantile(TAIL), value), value, max(quantile(1 - TAIL), value)


class Calibration:
    def __init__(self, sample: Paired) -> None:
        self._known, self._n = sample.reference_means, len(sample.judge)
        means, noise = judge_means(sample)
        within = np.clip(means, 0, 1)
        stretch = 1 / (within + _PAD) + 1 / (1 - within + _PAD)
        straight = Line(self._known, means, noise, as_is)
        bent = Line(self._known, within, noise * np.outer(stretch, stretch), log_odds)
        self._lines = straight, bent
        # Each line weighs as its likelihood.
        misses = [straight.residuals, bent.residuals / stretch]
        squares = np.array([each @ each for each in misses]) + 1e-20
        self._weights = (squares.min() / squares) ** (len(means) / 2) + 1e-300

    def slope(self) -> Estimate:
        """How far the judge's mean moves with the reference's. It is 0 for a judge that guesses."""
        value, margin = self._lines[0].slope, self._lines[0].slope_margin
        return Estimate(
            value=value,
            low=value - margin,
            high=value + margin,
            n=self._n,
            clusters=len(self._known),
            method=SLOPE,
        )

    @property
    def misses(self) -> Floats:
        """For each reference model, how far the straight line reads it from its known score."""
        return self._lines[0].residuals / self._lines[0].slope

    def corrected(self, judged: Measure, share_judged: float = 1.0) -> Measure:
        """The replies outside `share_judged` score 0 whoever judges, and are not corrected."""
        if isinstance(judged, NotMeasured) or judged.low is None or judged.high is None:
            return NotMeasured(str(judged.reason))
        if not share_judged:
            return judged
        if not all(line.rises for line in self._lines):
            return NotMeasured(AT_CHANCE, bounds=(0.0, 1.0))
        seen = np.minimum(as_is([judged.low, judged.value, judged.high]) / share_judged, 1)
        readings = [line.read_back(seen) for line in self._lines]
        if not any(fits := [each is not None for each in readings]):
            return NotMeasured(UNLIKE, bounds=(0.0, 1.0))
        low, value, high = averaged(list(filter(None, readings)), self._weights[fits])
        # Nothing shows how the judge scores a model that is better, or worse, than all the others.
        is_lowest, is_highest = value < self._known.min(), value > self._known.max()
        return replace(
            judged,
            value=share_judged * value,
            low=0.0 if is_lowest else share_judged * low,
            # Where the judge's bound passes the share judged, that share is itself in doubt.
            high=(1.0 if is_highest else high) * max(share_judged, judged.high),
            method=METHOD,
            caveat=BEYOND if is_lowest or is_highest else None,
            bounds=None,
        )


def mean_of_corrected(parts: Sequence[Estimate], misses: Floats) -> Estimate:
    """`misses` has a row for each part, and a column for each reference model.

    A judge that favours a model in one part tends to in the others, so the margins are joined with
    that correlation (Zou and Donner 2008). A negative one is not relied on.
    """
    freedom = misses.shape[1] - 2
    shared = misses @ misses.T / freedom * float(stdtrit(freedom, 1 - TAIL)) ** 2

    def joined(margins: Sequence[float]) -> float:
        across = sum(
            np.clip(shared[one, other], 0, margins[one] * margins[other])
            for one, other in combinations(range(len(parts)), 2)
        )
        return math.sqrt(sum(each**2 for each in margins) + 2 * across) / len(parts)

    value = sum(part.value for part in parts) / len(parts)
    return Estimate(
        value=value,
        low=value - joined([part.value - part.low for part in parts if part.low is not None]),
        high=value + joined([part.high - part.value for part in parts if part.high is not None]),
        n=sum(part.n for part in parts),
        clusters=sum(part.clusters or 0 for part in parts),
        method=JOINED,
        caveat="; ".join(dict.fromkeys(f"in a part, {p.caveat}" for p in parts if p.caveat))
        or None,
    )


def judge_means(sample: Paired) -> tuple[Floats, Floats]:
    """The judge's mean over all of each model's replies, and their covariance by sampling.

    This is the regression estimator: the reference's scores of all replies show how far a sample
    is off. The covariance is clustered by prompt.
    """
    models, sizes = sample.models, np.bincount(sample.models)
    judge = np.bincount(models, sample.judge) / sizes
    reference = np.bincount(models, sample.reference) / sizes
    y, x = sample.judge - judge[models], sample.reference - reference[models]
    slope = float(x @ y / (x @ x)) if x @ x > 1e-12 else 0.0
    influence = np.zeros((len(sizes), sample.prompts.max() + 1))
    scaled = (y - slope * x) / np.sqrt(sizes * (sizes - 1))[models]
    np.add.at(influence, (models, sample.prompts), scaled)
    return judge + slope * (sample.reference_means - reference), influence @ influence.T


@cache
def _variance_ratios(freedom: int) -> Floats:
    return np.asarray(freedom / chdtri(freedom, (np.arange(_DRAWS) + 0.5) / _DRAWS))
