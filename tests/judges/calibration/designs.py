"""Populations with known answers, and awkward ways to draw from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import kendalltau
from sklearn import metrics
from support.interval_checks import SAMPLES, performance

from eba.judges.calibration import drift
from eba.judges.calibration.assessment import OF_VERDICTS, brier_difference
from eba.judges.calibration.calibrate import beats_chance
from eba.judges.calibration.options import Tuning
from eba.judges.calibration.predictions import Predictions, hold_out
from eba.stats import classification, ranking
from eba.stats.weighted import labelled, weighted_mean


@dataclass(frozen=True)
class Design:
    """Two judges see a latent rating through noise. The top `prevalence` of it is positive."""

    n: int
    prevalence: float
    noise: float = 0.6
    clusters: int = 0
    balanced: bool = False

    @property
    def cut(self):
        return ndtri(1 - self.prevalence)

    def items(self, rng, n, clusters=None):
        parts = rng.normal(size=(3, n))
        if clusters is not None:
            shared = rng.normal(size=(3, self.clusters))[:, clusters]
            parts = np.sqrt(0.7) * parts + np.sqrt(0.3) * shared
        first = (parts[0] + self.noise * parts[1]) / np.hypot(1, self.noise)
        second = (parts[0] + parts[2]) / np.sqrt(2)
        return parts[0] - self.cut, first - self.cut, second - self.cut

    @cached_property
    def population(self):
        return self.items(np.random.default_rng(1), 400_000)

    @cached_property
    def strata(self):
        flagged = self.population[1] >= 0
        return np.flatnonzero(flagged), np.flatnonzero(~flagged)

    def truth(self, kind):
        return KINDS[kind][1](*self.population)

    def draw(self, rng):
        """The rows, the human rating, and both judges' scores."""
        if self.balanced:
            picked = np.concatenate(
                [s[rng.integers(len(s), size=self.n // 2)] for s in self.strata]
            )
            rating, first, second = (each[picked] for each in self.population)
            weights = np.repeat([len(stratum) for stratum in self.strata], self.n // 2)
            rows = replace(labelled(rating >= 0, weights), drawn_by_score=True)
            return rows, rating, first, second
        clusters = None
        if self.clusters:
            shares = np.linspace(1, 6, self.clusters)
            clusters = rng.choice(self.clusters, self.n, p=shares / shares.sum())
        rating, first, second = self.items(rng, self.n, clusters)
        return labelled(rating >= 0, clusters=clusters), rating, first, second


def brier(labels, scores):
    return (expit(3 * scores) - labels) ** 2


def stars(values):
    return np.clip(np.floor(values), -2, 2)


# For each kind of interval: the estimate from a draw, and the truth by scikit-learn or SciPy.
KINDS = {
    "precision": (
        lambda rows, rating, a, b: classification.precision(a >= 0, rows),
        lambda rating, a, b: np.mean(rating[a >= 0] >= 0),
    ),
    "recall": (
        lambda rows, rating, a, b: classification.recall(a >= 0, rows),
        lambda rating, a, b: np.mean(a[rating >= 0] >= 0),
    ),
    "f1": (
        lambda rows, rating, a, b: classification.f1(a >= 0, rows),
        lambda rating, a, b: metrics.f1_score(rating >= 0, a >= 0),
    ),
    "kappa": (
        lambda rows, rating, a, b: classification.kappa(a >= 0, rows),
        lambda rating, a, b: metrics.cohen_kappa_score(rating >= 0, a >= 0),
    ),
    "brier": (
        lambda rows, rating, a, b: weighted_mean(brier(rows.labels, a), rows, (0, 1)),
        lambda rating, a, b: brier(rating >= 0, a).mean(),
    ),
    "auroc": (
        lambda rows, rating, a, b: ranking.weighted_auroc(a, rows),
        lambda rating, a, b: metrics.roc_auc_score(rating >= 0, a),
    ),
    "tau": (
        lambda rows, rating, a, b: ranking.kendall_tau(stars(rating), stars(a), rows),
        lambda rating, a, b: kendalltau(stars(rating), stars(a)).statistic,
    ),
    "tau, yes/no": (
        lambda rows, rating, a, b: ranking.kendall_tau(rating >= 0, a >= 0, rows),
        lambda rating, a, b: kendalltau(rating >= 0, a >= 0).statistic,
    ),
    "f1 difference": (
        lambda rows, rating, a, b: classification.f1_difference(a >= 0, b >= 0, rows),
        lambda rating, a, b: (
            metrics.f1_score(rating >= 0, a >= 0) - metrics.f1_score(rating >= 0, b >= 0)
        ),
    ),
    "auroc difference": (
        lambda rows, rating, a, b: ranking.auroc_difference(a, b, rows),
        lambda rating, a, b: (
            metrics.roc_auc_score(rating >= 0, a) - metrics.roc_auc_score(rating >= 0, b)
        ),
    ),
    "brier difference": (
        lambda rows, rating, a, b: brier_difference(expit(3 * a), expit(3 * b), rows),
        lambda rating, a, b: np.mean(brier(rating >= 0, a) - brier(rating >= 0, b)),
    ),
}

DESIGNS = {
    "small": Design(20, 0.3),
    "sparse": Design(100, 0.05),
    "large": Design(500, 0.3),
    "clustered": Design(150, 0.3, clusters=10),
    "balanced": Design(100, 0.05, noise=0.3, balanced=True),
}


def coverage(kind, design, draws):
    return performance([KINDS[kind][0](*each) for each in draws], design.truth(kind))


def draws_of(design, samples=SAMPLES):
    rng = np.random.default_rng(0)
    return [design.draw(rng) for _ in range(samples)]


def references_of(predictions, rows):
    figures = drift.figures(predictions, rows, drift.tail_for(1), True)
    return {name: drift.reference_of(figures[name]) for name in drift.TESTS}


def readings_of(threshold, platt, scores):
    flagged = scores >= threshold
    return Predictions(scores, flagged, flagged, platt.probabilities(scores))


def drift_verdict(saved, threshold, platt, scores, rows):
    new = drift.figures(readings_of(threshold, platt, scores), rows, drift.tail_for(1), True)
    changes = [drift.change(saved[name], new[name]) for name in drift.TESTS]
    return drift.overall([drift.verdict_on(change, 0.15) for change in changes])


def on_noise(samples):
    """For each sample: held-out kappa, kappa where it was tuned, and whether skill is claimed."""
    rng, found = np.random.default_rng(0), []
    for _ in range(samples):
        rows, scores = labelled(rng.random(60) < 0.3), rng.random(60)
        held = hold_out(scores, rows, Tuning(), None)
        if held.threshold is not None:
            kappa = OF_VERDICTS["kappa"](held.predictions, rows)
            in_sample = classification.kappa(held.predictions.flagged_finally, rows)
            claim = beats_chance(kappa, ranking.weighted_auroc(scores, rows))
            found.append((kappa.value, in_sample.value, claim))
    return np.array(found)
