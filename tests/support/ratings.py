"""Simulated raters, and how often the intervals of their agreement hold the truth."""

from dataclasses import dataclass

import numpy as np

from eba.core.estimate import NotMeasured
from eba.stats.agreement import alpha, alpha_of_pairs, coefficient, difference, kappa, kendall_tau

EVEN, RARE, FIVE, CEILING = (0,), (1.645,), (-1.3, -0.5, 0.3, 1.1), (-2.0, -1.7, -1.4, -1.0)


@dataclass(frozen=True)
class Raters:
    """Each sees an item's quality through noise, and cuts it into labels. The first is a judge."""

    items: int
    level: str
    cuts: tuple | None
    reliability: float = 0.8
    raters: int = 2
    gaps: float = 0.0
    clusters: int = 0
    careless: float = 0.0
    skew: float = 0.0
    judge_bias: float = 0.0

    def draw(self, random, copies=1):
        clusters = np.arange(self.items * copies)
        noise = random.normal(size=(len(clusters), self.raters + 1))
        if self.clusters:
            # Unequal clusters, which share half of the quality and of each rater's noise.
            within = (np.linspace(0, 1, self.items, endpoint=False) ** 1.5 * self.clusters).astype(
                int
            )
            clusters = (within + self.clusters * np.arange(copies)[:, None]).ravel()
            shared = random.normal(size=(clusters[-1] + 1, self.raters + 1))
            noise = (noise + shared[clusters]) / 2**0.5
        seen = self.reliability**0.5 * noise[:, :1] + (1 - self.reliability) ** 0.5 * noise[:, 1:]
        if self.careless:
            seen = np.where(random.random(seen.shape) < self.careless, noise[:, 1:], seen)
        seen[:, 0] += self.judge_bias
        if self.skew:
            seen = np.exp(self.skew * seen)
        ratings = seen if self.cuts is None else np.digitize(seen, self.cuts).astype(float)
        ratings[random.random(seen.shape) < self.gaps] = np.nan
        return ratings, clusters

    def truth(self, statistic):
        population = self.draw(np.random.default_rng(1), 100_000 // self.items)
        return measure(statistic, *population, self.level).value


def long(ratings):
    items, raters = np.nonzero(~np.isnan(ratings))
    return ratings[items, raters], items


def judge_with_each(ratings):
    values, items = long(np.where(np.isnan(ratings[:, :1]), np.nan, ratings[:, 1:]))
    return ratings[items, 0], values, items


def disagreements(statistic, ratings, clusters, level):
    """One, or for the difference the judge's and then the people's."""
    if statistic == "alpha":
        return [alpha(*long(ratings), clusters, level)]
    if statistic == "kappa":
        return [kappa(*judge_with_each(ratings), clusters, level)]
    if statistic == "tau":
        return [kendall_tau(*judge_with_each(ratings), clusters)]
    is_rated = ~np.isnan(ratings)
    shared = is_rated[:, 0] & (is_rated[:, 1:].sum(axis=1) > 1)
    ratings, clusters = ratings[shared], clusters[shared]
    judge = alpha_of_pairs(*judge_with_each(ratings), clusters, level)
    return [judge, alpha(*long(ratings[:, 1:]), clusters, level)]


def measure(statistic, ratings, clusters, level):
    found = disagreements(statistic, ratings, clusters, level)
    if statistic != "difference":
        return coefficient(*found)
    if any(isinstance(each, NotMeasured) for each in found):
        return NotMeasured("no variation")
    return difference(*found)
