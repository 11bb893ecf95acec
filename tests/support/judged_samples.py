"""Simulated labels and judges for `eba judge correct`, and the textbook's correction."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from eba.stats.prediction_powered import Sample


@dataclass(frozen=True)
class Study:
    """People and a lenient judge see a normal quality, the judge through noise.

    They give a yes to the top `rate` of it or, without one, a score in tenths.
    """

    clusters: int
    size: int
    labels: int
    drawn: str = "rows"
    """Or "clusters", of which `labels` are labelled whole, or "balanced" by the judge's verdict."""
    rate: float | None = None
    noise: float = 0.6
    alike: tuple[float, float] = (0.3, 0.3)
    """The correlation within a cluster: of the quality, and of the judge's errors."""
    unequal: float = 0.0
    """The standard deviation of the logarithm of a cluster's size."""
    blunders: float = 0.0
    """The share of rows that people score 0, unnoticed by the judge. The rest are from 0.8 to 1."""
    lost: float = 0.0
    """The share of clusters that people score 0 throughout, unnoticed."""

    @property
    def truth(self):
        usual = self.rate or (0.9 * (1 - self.blunders) if self.blunders else 0.5)
        return usual * (1 - self.lost)

    def draw(self, rng):
        spread = self.unequal * ndtri((np.arange(self.clusters) + 0.5) / self.clusters)
        sizes = np.maximum(self.size * np.exp(spread - self.unequal**2 / 2), 1).round().astype(int)
        clusters = np.repeat(np.arange(self.clusters), rng.permutation(sizes))
        rows = len(clusters)

        def normal(alike):
            shared = rng.normal(size=self.clusters)[clusters]
            return alike**0.5 * shared + (1 - alike) ** 0.5 * rng.normal(size=rows)

        quality = normal(self.alike[0])
        seen = (quality + self.noise * normal(self.alike[1])) / np.hypot(1, self.noise)
        if self.rate:
            human, judge = quality > ndtri(1 - self.rate), seen > ndtri(1 - 1.1 * self.rate)
        else:
            human, judge = np.clip(np.round([5 + 2 * quality, 6 + 2 * seen]), 0, 10) / 10
        if self.blunders:
            human = (0.8 + human / 5) * (normal(self.alike[1]) > ndtri(self.blunders))
        if self.lost:
            human = human * (rng.random(self.clusters) >= self.lost)[clusters]
        weights, labelled = np.ones(rows), np.zeros(rows, dtype=bool)
        if self.drawn == "clusters":
            labelled = clusters < self.labels
        else:
            groups = [judge > 0.5, judge <= 0.5] if self.drawn == "balanced" else [weights > 0]
            for members in map(np.flatnonzero, groups):
                picked = rng.permutation(members)[: self.labels // len(groups)]
                labelled[picked], weights[members] = True, len(members) / max(len(picked), 1)
        human, pool = np.where(labelled, human, np.nan), np.ones(rows, dtype=bool)
        return (Sample(human, 1.0 * judge, weights, pool, clusters),)


def cluster_robust_ppi(sample):
    """PPI++ with the weight of least variance, CR1 errors and a t quantile."""
    weights = sample.weights * ~np.isnan(sample.human)

    def mean(values, weights):
        value = np.average(values, weights=weights)
        return value, np.bincount(sample.clusters, weights * (values - value)) / weights.sum()

    human, of_human = mean(np.nan_to_num(sample.human), weights)
    judge, of_judge = mean(sample.judge, weights)
    pooled, of_pool = mean(sample.judge, sample.in_pool)
    gap = of_judge - of_pool
    slope = of_human @ gap / (gap @ gap) if gap @ gap > 1e-20 else 0.0
    count = np.count_nonzero(np.bincount(sample.clusters, weights))
    error = np.linalg.norm(of_human - slope * gap) * (count / (count - 1)) ** 0.5
    margin = stdtrit(count - 1, 0.975) * error
    return np.clip(human + slope * (pooled - judge) + np.array([-margin, margin]), 0, 1)
