"""Simulated models, scored by a reference judge and by another."""

import numpy as np
from scipy.special import ndtr

from eba.stats.inverse_regression import Paired
from eba.stats.means import clustered_mean

PROMPTS = 500
SCORES, CUTS = np.array([0, 0.2, 0.6, 1]), np.array([-0.15, 0.15, 0.35])
QUALITIES = np.linspace(-5, 5, 2001)
MEANS = ndtr((QUALITIES[:, None] - CUTS) / np.hypot(1, 0.4)) @ np.diff(SCORES)


def scored(quality):
    """Mostly 0 or 1, as the published scores are."""
    return SCORES[np.searchsorted(CUTS, quality)]


def dimension(rng, truths, favour, shift=0.0, guesses=0.0, models=25, size=1000):
    """A calibration on models that score 0.1 to 0.7, and the judge's scores of further models.

    The judge is more lenient by `shift`, and by its `favour` for each model and its view of each
    prompt. It gives a share of its verdicts without regard to the reply.
    """
    level = np.interp(np.append(rng.uniform(0.1, 0.7, models), truths), MEANS, QUALITIES)
    shape = len(level), PROMPTS
    quality = level[:, None] + rng.normal(0, 0.6, PROMPTS) + rng.normal(0, 0.8, shape)
    reference = scored(quality + rng.normal(0, 0.4, shape))
    seen = np.where(rng.random(shape) < guesses, rng.normal(0.3, 1, shape), quality + shift)
    judge = scored(
        seen + favour[:, None] + rng.normal(0, 0.2, PROMPTS) + rng.normal(0, 0.35, shape)
    )
    each = size // models
    of_model = np.repeat(np.arange(models), each)
    prompts = (of_model * PROMPTS // models + np.tile(np.arange(each), models)) % PROMPTS
    pairs = judge[of_model, prompts], reference[of_model, prompts]
    return Paired(*pairs, of_model, prompts, reference[:models].mean(axis=1)), judge[models:]


def mean_of(scores):
    return clustered_mean(scores, np.arange(len(scores)), (0, 1))
