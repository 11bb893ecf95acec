"""One arm against NO_ACTION, in the form that DoWhy and EconML need."""

from dataclasses import dataclass, replace

import numpy as np

from eba.trials.estimation.sample import Codes, Floats, Sample

SEED = 0
MOST_ROWS = 20_000
"""The libraries fit many times, so a larger trial is sampled."""


@dataclass(frozen=True, eq=False)
class Comparison:
    sample: Sample
    """Two arms, and only rows with an outcome."""
    chance: Floats
    """Of the arm: its share of those assigned in the block. No model of it is fitted."""
    traits: Floats
    """The covariates, standardised, with their mean where one is missing."""
    unit: Codes
    """The cluster, or else the row."""

    @property
    def assigns_clusters(self) -> bool:
        treated = self.unit_means(self.sample.arm.astype(float))
        return self.sample.cluster is not None and bool(np.isin(treated, (0, 1)).all())

    def unit_means(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.unit, values) / np.bincount(self.unit), float)


def comparison_of(sample: Sample, arm: int) -> Comparison:
    pair = sample.where((sample.arm == 0) | (sample.arm == arm))
    pair = replace(pair, arm=(pair.arm == arm).astype(np.intp), arms=2)
    block = np.zeros(len(pair.arm), int) if pair.block is None else pair.block
    chance = np.bincount(block, pair.arm)[block] / np.bincount(block)[block]
    kept = ~np.isnan(pair.outcome) & (chance > 0) & (chance < 1)
    pair = pair.where(kept)
    rows = np.arange(len(pair.arm))
    unit = rows if pair.cluster is None else np.unique(pair.cluster, return_inverse=True)[1]
    traits = np.zeros((len(rows), 0 if pair.covariates is None else pair.covariates.shape[1]))
    for column, values in enumerate(() if pair.covariates is None else pair.covariates.T):
        known = ~np.isnan(values)
        if known.any() and np.ptp(values[known]) > 0:
            traits[known, column] = (values[known] - values[known].mean()) / values[known].std()
    return Comparison(pair, chance[kept], traits, unit)


def at_most(rows: Codes) -> Codes:
    if len(rows) <= MOST_ROWS:
        return rows
    return np.sort(np.random.default_rng(SEED).choice(rows, MOST_ROWS, replace=False))
