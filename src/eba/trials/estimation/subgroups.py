"""An arm's effect in each subgroup, and whether the subgroups differ."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtr

from eba.core.estimate import NotMeasured
from eba.trials.estimation.regression import Contrast, contrast_of
from eba.trials.estimation.sample import Codes, Effect, Floats, Sample


@dataclass(frozen=True)
class Subgroups:
    effects: list[Effect]
    """One for each code from 0."""
    p_of_difference: float | None
    """Among the subgroups that have an interval. None if fewer than two do."""


@dataclass(frozen=True, eq=False)
class _Part:
    value: float
    error: float
    """The standard error that the interval's width implies."""
    df: float
    cluster_scores: Floats


def by_subgroup(sample: Sample, group: Codes, arm: int) -> Subgroups:
    """A row with a negative code is in no subgroup."""
    clusters = 0 if sample.cluster is None else int(sample.cluster.max(initial=0)) + 1
    effects, parts = [], []
    for code in range(int(group.max(initial=-1)) + 1):
        contrast = contrast_of(sample.where(group == code), arm)
        if isinstance(contrast, NotMeasured):
            effects.append(Effect(contrast))
            continue
        effects.append(contrast.effect())
        if contrast.margins:
            parts.append(_part(contrast, clusters))
    if len(parts) < 2:
        return Subgroups(effects, None)
    share_clusters = (np.count_nonzero([part.cluster_scores for part in parts], axis=0) > 1).any()
    return Subgroups(effects, _pairwise(parts) if share_clusters else _welch(parts))


def _part(contrast: Contrast, clusters: int) -> _Part:
    margins, groups = contrast.margins, contrast.sandwich.design.clusters
    assert margins
    scores = np.zeros(clusters)
    if groups and contrast.sample.cluster is not None:
        scores[groups.labels(contrast.sample.cluster)] = contrast.scores
    error = sum(margins.reach(margins.quantile)) / (2 * margins.quantile)
    return _Part(contrast.value, error, margins.df, scores)


def _welch(parts: list[_Part]) -> float:
    from statsmodels.stats.oneway import anova_generic

    values, errors, sizes = np.array([(part.value, part.error, part.df + 1) for part in parts]).T
    return float(anova_generic(values, errors**2 * sizes, sizes, use_var="unequal").pvalue)


def _pairwise(parts: list[_Part]) -> float:
    """Subgroups that share clusters are correlated: a t-test of each pair, with Bonferroni."""
    ps = []
    for one, other in combinations(parts, 2):
        shared = float(one.cluster_scores @ other.cluster_scores)
        variance = one.error**2 + other.error**2 - 2 * shared
        t = abs(one.value - other.value) / math.sqrt(variance) if variance > 0 else 0.0
        ps.append(2 * float(stdtr(min(one.df, other.df), -t)))
    return min(1.0, len(ps) * min(ps))
