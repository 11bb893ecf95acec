"""Lee and worst-case bounds on an effect where outcomes are missing, with their intervals."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import optimize, special

from eba.core.estimate import LEVEL, NotMeasured
from eba.trials.estimation.sample import Bounds, Codes, Floats, Mask, Sample

LARGE_BLOCK = 20
"""Smaller blocks are not adjusted for: their means would absorb the outcomes to be trimmed."""
ONE_END = 0.96
"""The least one-sided level of each end. At 0.95, trials of 40 people gave 6% false verdicts."""


@dataclass(frozen=True, eq=False)
class Statistic:
    value: float
    influence: Floats
    """What each cluster adds to the error of `value`."""

    def __sub__(self, other: "Statistic") -> "Statistic":
        return Statistic(self.value - other.value, self.influence - other.influence)

    @property
    def variance(self) -> float:
        return float(self.influence @ self.influence)


@dataclass(frozen=True, eq=False)
class Group:
    """All who were assigned to one arm."""

    residual: Floats
    """The outcome less `predicted`, or 0 where it is missing."""
    predicted: Floats
    seen: Mask
    weight: Floats
    """Sums to 1."""
    cluster: Codes
    clusters: int

    @cached_property
    def share_seen(self) -> Statistic:
        return self._mean(self.seen.astype(np.float64))

    @cached_property
    def mean_seen(self) -> Statistic:
        return _ratio(self._mean(self.residual), self.share_seen)

    def mean_filled(self, outcome: float) -> Statistic:
        return self._mean(np.where(self.seen, self.residual, outcome - self.predicted))

    def mean_of_extreme(self, kept: Statistic, side: int) -> Statistic:
        """The mean of the highest (side 1) or lowest (-1) outcomes, `kept` of all assigned.

        It is the cut plus the mean excess over the cut. That form splits ties exactly, and the
        cut's own error drops out of it.
        """
        if kept is self.share_seen:
            return self.mean_seen
        values, weights = (column[::-side] for column in self._in_order)
        place = np.searchsorted(np.cumsum(weights), kept.value * (1 - 1e-9))
        cut = float(values[min(int(place), len(values) - 1)])
        excess = np.maximum(side * (self.residual - cut), 0) * self.seen
        beyond = _ratio(self._mean(excess), kept)
        return Statistic(cut + side * beyond.value, side * beyond.influence)

    @cached_property
    def _in_order(self) -> tuple[Floats, Floats]:
        values = self.residual[self.seen]
        order = np.argsort(values)
        return values[order], self.weight[self.seen][order]

    @cached_property
    def _inflation(self) -> Floats:
        """A large cluster pulls the mean to itself, and so hides part of its error (CR2)."""
        leverage = np.bincount(self.cluster, self.weight, self.clusters)
        return 1 / np.sqrt(np.maximum(1 - leverage, 1e-9))

    def _mean(self, values: Floats) -> Statistic:
        mean = float(self.weight @ values)
        sums = np.bincount(self.cluster, self.weight * (values - mean), self.clusters)
        return Statistic(mean, sums * self._inflation)


def _ratio(top: Statistic, bottom: Statistic) -> Statistic:
    value = top.value / bottom.value
    return Statistic(value, (top.influence - value * bottom.influence) / bottom.value)


def groups_of(pair: Sample, probability: Floats | None) -> tuple[Group, Group] | None:
    """NO_ACTION and the other arm of a two-arm sample, or None if one has nothing to compare."""
    seen, weight = ~np.isnan(pair.outcome), _weights(pair, probability)
    arms = [(pair.arm == arm) & (weight > 0) for arm in (0, 1)]
    if not all(seen[rows].any() for rows in arms):
        return None
    predicted = _predicted(pair, seen)
    residual = np.where(seen, pair.outcome - predicted, 0.0)
    cluster = np.arange(len(seen)) if pair.cluster is None else pair.cluster
    control, treated = (
        Group(
            residual[rows],
            predicted[rows],
            seen[rows],
            weight[rows] / weight[rows].sum(),
            cluster[rows],
            int(cluster.max()) + 1,
        )
        for rows in arms
    )
    return control, treated


def _weights(pair: Sample, probability: Floats | None) -> Floats:
    """Gives both arms the same mix of blocks or moments, however likely each was to be treated."""
    if probability is not None:
        return 1 / np.where(pair.arm, probability, 1 - probability)
    if pair.block is None:
        return np.ones(len(pair.arm))
    treated = np.bincount(pair.block, pair.arm) / np.maximum(np.bincount(pair.block), 1)
    return np.asarray(np.abs(pair.arm - treated[pair.block]), dtype=np.float64)


def _predicted(pair: Sample, seen: Mask) -> Floats:
    """The outcome as predicted by covariates and large blocks, without the arm.

    Assignment cannot change these, so bounds on what is left are bounds on the same effect.
    """
    if pair.covariates is None and pair.block is None:
        return np.zeros(len(seen))
    stratum = np.zeros(len(seen), dtype=np.intp)
    if pair.block is not None:
        is_large = np.bincount(pair.block, seen) >= LARGE_BLOCK
        stratum = np.where(is_large[pair.block], pair.block + 1, 0)
    sizes = np.maximum(np.bincount(stratum, seen), 1)

    def centred(column: Floats) -> Floats:
        means = np.bincount(stratum, np.where(seen, column, 0)) / sizes
        return np.asarray(column - means[stratum])

    columns = [pair.arm.astype(np.float64), *standardised(pair.covariates)]
    design = np.array([centred(column) for column in columns])
    outcome, fitted_on = centred(pair.outcome), design[:, seen]
    slopes = np.linalg.lstsq(fitted_on @ fitted_on.T, fitted_on @ outcome[seen], rcond=1e-10)[0]
    without_arm = np.where(seen, pair.outcome - slopes[0] * pair.arm, 0)
    level = np.bincount(stratum, without_arm) / sizes
    return np.asarray(level[stratum] + slopes[1:] @ design[1:])


def standardised(covariates: Floats | None) -> list[Floats]:
    """Each covariate that varies, with its mean where it is missing and a column that says so."""
    columns = []
    for column in () if covariates is None else covariates.T:
        missing = np.isnan(column)
        known = column[~missing]
        if known.size and known.min() < known.max():
            columns.append(np.where(missing, 0, (column - known.mean()) / known.std()))
        if known.size and missing.any():
            columns.append(missing.astype(np.float64))
    return columns


@dataclass(frozen=True)
class BoundsEstimator:
    """Moves the adjusted effect by as much as trimming or filling moves a difference of means."""

    control: Group
    treated: Group
    own: Bounds
    se: float | None
    df: float
    limits: tuple[float, float] | None

    def lee(self) -> Bounds:
        """Lee (2009): the arm that lost less is trimmed until it has lost as much."""
        shares = (self.control.share_seen, self.treated.share_seen)
        return self._around(*self._trimmed(min(shares, key=lambda share: share.value)))

    def worst_case(self) -> Bounds | NotMeasured:
        """Horowitz and Manski (2000): one arm's gaps get the least, and the other's the most."""
        if self.limits is None:
            return NotMeasured("the outcome has no stated limits")
        least, most = self.limits
        lower = self.treated.mean_filled(least) - self.control.mean_filled(most)
        upper = self.treated.mean_filled(most) - self.control.mean_filled(least)
        # The effect leaves out blocks with an arm unseen. The worst case must count them.
        gap = self._seen.value - self.own.lower
        return self._around(
            replace(lower, value=lower.value + min(gap, 0)),
            replace(upper, value=upper.value + max(gap, 0)),
        )

    @property
    def _seen(self) -> Statistic:
        return self.treated.mean_seen - self.control.mean_seen

    def _trimmed(self, kept: Statistic) -> tuple[Statistic, Statistic]:
        lower, upper = (
            self.treated.mean_of_extreme(kept, side) - self.control.mean_of_extreme(kept, -side)
            for side in (-1, 1)
        )
        return lower, upper

    def _around(self, lower: Statistic, upper: Statistic) -> Bounds:
        own, seen = self.own, self._seen
        one_sided, two_sided = map(float, special.stdtrit(self.df, [ONE_END, (1 + LEVEL) / 2]))
        se = self.se or (own.high - own.low) / 2 / two_sided
        down, up = max(seen.value - lower.value, 0), max(upper.value - seen.value, 0)
        critical = _critical_value((down + up) / se, self.df) if se else two_sided

        def margin(bound: Statistic, reach: float) -> float:
            # Starts from the effect's own reach, to keep its corrections and any interim widening.
            growth = math.sqrt(1 + max(bound.variance - seen.variance, 0) / se**2) if se else 1
            return max(
                reach - (two_sided - critical) * se,
                (reach - (two_sided - one_sided) * se) * growth,
            )

        ends = (
            own.lower - down,
            own.upper + up,
            min(own.low, own.lower - down - margin(lower, own.lower - own.low)),
            max(own.high, own.upper + up + margin(upper, own.high - own.upper)),
        )
        span = math.inf if self.limits is None else self.limits[1] - self.limits[0]
        span = max(span, abs(own.lower))
        return Bounds(*(min(max(end, -span), span) for end in ends))


def _critical_value(width: float, df: float) -> float:
    """Imbens and Manski (2004): the effect can lie near only one end of wide bounds."""

    def excess(critical: float) -> float:
        return float(special.stdtr(df, critical + width) - special.stdtr(df, -critical) - LEVEL)

    return float(optimize.brentq(excess, 0, special.stdtrit(df, LEVEL + 0.04)))
