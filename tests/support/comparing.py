"""Pools of awkward results, and simulated comparisons that draw from them."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from eba.comparison.verdicts import overall
from eba.runs.metrics import Metric, Reading
from eba.stats.gains import Gains, growth_to_settle

DRAWS = 5000
TAIL = 0.025


@dataclass
class Pool:
    """A stochastic agent: a row for each situation, and a column for each way that it may go."""

    results: np.ndarray
    widest: float
    margin: float

    @classmethod
    def of(cls, metric):
        cases = {}
        for each in metric.readings:
            cases.setdefault(each.case, []).append(each.least)
        return cls(np.array(list(cases.values()), dtype=float), metric.widest, metric.margin)

    def against_itself(self, rng, situations, repeats=(1, 1)):
        rows = rng.integers(len(self.results), size=(situations, 1))
        before, after = (
            self.results[rows, rng.integers(self.results.shape[1], size=(situations, n))].mean(1)
            for n in repeats
        )
        return after - before

    def gains(self, values):
        return Gains(values, values, np.ones(len(values)), self.widest, self.margin)


def awkward_pools():
    rng, shape = np.random.default_rng(0), (2000, 8)
    return {
        "rare catastrophes": Pool(
            np.where(rng.random(shape) < 0.05, -200, rng.normal(8, 1, shape)), 220, 5
        ),
        "skewed": Pool(np.minimum(rng.lognormal(0, 1.5, shape), 200), 200, 1),
        "sparse yes/no": Pool((rng.random(shape) < 0.05).astype(float), 1, 0.05),
        "normal": Pool(rng.normal(0, 10, shape), 100, 2),
    }


def false_winners(pools, situations, repeats=(1, 1)):
    rng, tail = np.random.default_rng(1), TAIL / len(pools)
    verdicts = Counter(
        overall([each.gains(each.against_itself(rng, situations, repeats)) for each in pools], tail)
        for _ in range(DRAWS)
    )
    return (verdicts["better"] + verdicts["worse"]) / DRAWS


def caught_at_advised_size(pool, pilot, *, pilots):
    """The share of regressions of two margins that are caught, and the median advised size."""
    rng, sizes = np.random.default_rng(2), []
    while len(sizes) < pilots:
        gains = pool.gains(pool.against_itself(rng, pilot) - 2 * pool.margin)
        if gains.verdict(TAIL) == "inconclusive":
            sizes.append(math.ceil(pilot * growth_to_settle(gains, TAIL)))
    caught = [
        pool.gains(pool.against_itself(rng, size) - 2 * pool.margin).verdict(TAIL) == "worse"
        for size in sizes * (DRAWS // pilots)
    ]
    return np.mean(caught), np.median(sizes)


def catastrophes_called_better(situations):
    rng, pool = np.random.default_rng(3), Pool(np.empty(0), 220, 1)
    draws = np.where(
        rng.random((DRAWS, situations)) < 0.05, -200, rng.normal(8, 1, (DRAWS, situations))
    )
    return np.mean([pool.gains(each).verdict(TAIL) == "better" for each in draws])


def metric(values, name="track.score", *, better="higher", margin=0.05, kinds=None, clusters=None):
    """On 0 to 1. None is missing, and a tuple holds a case's repeats."""
    readings = [
        Reading(
            str(case),
            str(clusters[case] if clusters else case),
            *((0, 1) if value is None else (value, value)),
            {"kind": kinds[case]} if kinds else {},
        )
        for case, repeats in enumerate(values)
        for value in (repeats if isinstance(repeats, tuple) else [repeats])
    ]
    return Metric(
        name=name,
        better=better,
        widest=1,
        margin=margin,
        readings=readings,
        evaluator={},
        situations=len(values),
    )
