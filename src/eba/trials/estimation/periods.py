"""Periods to compare within, a cluster's baseline, and signs that the arms follow time.

A time is a code from 0, in order where the order is known. A negative one is blank.
"""

import math

import numpy as np
from scipy.special import chdtrc, gammaln

from eba.trials.estimation.least_squares import NEGLIGIBLE, Groups
from eba.trials.estimation.sample import Codes, Floats, Mask, Sample

MOST_PERIODS = 50
"""More times than this are dates or moments, which are joined into periods."""
FEWEST_ROWS_A_PERIOD = 4
MOST_BINS = 12
BY_CHANCE = 1e-4
_CLEAR_MIXING = 8
"""The sum of squares expected within 32 pairs of rows, if arms were assigned by row."""


def periods_of(time: Codes) -> Codes:
    """Joins close times, so that a period has people to compare and little trend within it."""
    rows, times = np.count_nonzero(time >= 0), int(time.max(initial=0)) + 1
    if times <= MOST_PERIODS and rows >= FEWEST_ROWS_A_PERIOD * times:
        return time
    return _binned(time, max(math.isqrt(rows), 1))


def _binned(time: Codes, bins: int) -> Codes:
    """Bins of about equal size, in order. Rows of one time stay together."""
    sizes = np.bincount(time[time >= 0], minlength=1)
    middles = (np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1)
    bin_of = np.unique((middles * bins).astype(np.intp), return_inverse=True)[1]
    return np.append(bin_of, -1)[time]


def before_any_action(period: Codes, arm: Codes, is_ordered: bool) -> Mask:
    """The rows of the periods before the first action or, in no known order, without one."""
    has_action = np.bincount(period[period >= 0], arm[period >= 0] > 0) > 0
    if is_ordered:
        has_action = np.logical_or.accumulate(has_action)
    return np.append(~has_action, False)[period]


def baseline_of(outcome: Floats, cluster: Codes, period: Codes, is_before: Mask) -> Floats:
    """A covariate: how far a row's cluster stood from the others before any had the action.

    It takes out lasting differences between clusters, as a term for each cluster would. Such terms
    also compare late exposure with early, and can reverse an effect that grows (Kenny et al. 2022).
    """
    rows, clusters = is_before & ~np.isnan(outcome), int(cluster.max()) + 1
    if not rows.any():
        return np.zeros(len(outcome))
    deviations = Groups.from_codes(period[rows]).centred(outcome[rows])
    sizes = np.bincount(cluster[rows], minlength=clusters)
    means = np.bincount(cluster[rows], deviations, clusters) / np.maximum(sizes, 1)
    return np.where(is_before, 0.0, means[cluster])


def mean_within_periods(sample: Sample, side: Mask, pair: Mask) -> float:
    """One side's mean, with the periods weighted as in the comparison of the `pair` of arms."""
    assert sample.block is not None
    rows = pair & ~np.isnan(sample.outcome)
    weights = Groups.from_codes(sample.block[rows]).centred(side[rows].astype(float)) * side[rows]
    return float(np.average(sample.outcome[rows], weights=weights))


def shift_in_shares(
    arm: Codes, time: Codes, is_ordered: bool, unit: Codes | None, block: Codes | None
) -> float:
    """The p-value that each arm's share is the same at all times, within blocks.

    These are Mantel and Haenszel's tests of trend and of general association, with Bonferroni's
    correction. Their variance is that of shuffling arms among units, whose rows share one arm.
    """
    is_many = time.max() >= MOST_BINS
    bins = _binned(time, MOST_BINS) if is_ordered and is_many else time % MOST_BINS
    ps = []
    for code in range(1, int(arm.max()) + 1):
        rows = ((arm == 0) | (arm == code)) & (time >= 0)
        if not rows.any():
            continue
        blocks = Groups.from_codes(np.zeros_like(arm[rows]) if block is None else block[rows])
        units = Groups.from_codes(np.flatnonzero(rows) if unit is None else unit[rows])
        strata = Groups.from_codes(units.labels(blocks.of))
        own = bins[rows]
        scores = [
            units.sums(blocks.centred(np.where(own == at, 1.0, 0.0))) for at in range(own.max() + 1)
        ]
        table = np.array([strata.centred(score) for score in scores])
        treated = strata.centred(units.labels(np.sign(arm[rows])).astype(np.float64))
        spread = strata.sums(treated**2) / np.maximum(strata.sizes - 1, 1)
        excess, covariance = table @ treated, (table * spread[strata.of]) @ table.T
        ps.append(_chi_square(excess, covariance))
        if is_ordered:
            trend = np.arange(len(excess), dtype=np.float64)[None]
            ps.append(_chi_square(trend @ excess, trend @ covariance @ trend.T))
    return min(1.0, len(ps) * min(ps)) if ps else 1.0


def _chi_square(excess: Floats, covariance: Floats) -> float:
    variances, directions = np.linalg.eigh(covariance)
    kept = variances > NEGLIGIBLE * max(variances[-1], 1)
    statistic = ((excess @ directions[:, kept]) ** 2 / variances[kept]).sum()
    return float(chdtrc(kept.sum(), statistic)) if kept.any() else 1.0


def changes_arm_together(arm: Codes, group: Codes, period: Codes) -> bool:
    """Whether a group's rows share an arm in each period, though neither alone settles the arm."""
    rows = (group >= 0) & (period >= 0)
    if not rows.any():
        return False
    treated, group, period = np.where(arm[rows] > 0, 1.0, 0.0), group[rows], period[rows]

    def mixing(codes: Codes) -> tuple[float, int]:
        groups = Groups.from_codes(codes)
        df = len(codes) - groups.count
        return float((groups.centred(treated) ** 2).sum()) / max(df, 1), df

    in_cells, df = mixing(group * (period.max() + 1) + period)
    by_chance = min(mixing(group)[0], mixing(period)[0])
    return df * by_chance >= _CLEAR_MIXING and in_cells <= by_chance / 4


def alternates_as_a_whole(arm: Codes, time: Codes) -> bool:
    """Whether everyone at one time has one arm, beyond chance, and the arms take turns."""
    arm, time = arm[time >= 0], time[time >= 0]
    times = Groups.from_codes(time)
    turns = times.labels(arm)
    is_clear = (len(arm) - times.count) * np.var(arm > 0) >= _CLEAR_MIXING
    return bool(is_clear and (turns[times.of] == arm).all() and not follow_each_other(arm, time))


def follow_each_other(arm: Codes, time: Codes) -> bool:
    """Whether NO_ACTION lies wholly before the other arms, or wholly after."""
    without, acting = time[(time >= 0) & (arm == 0)], time[(time >= 0) & (arm > 0)]
    if not (len(without) and len(acting)):
        return False
    return bool(without.max() < acting.min() or acting.max() < without.min())


def crosses_over_in_turn(arm: Codes, group: Codes, time: Codes) -> bool:
    """Whether groups leave NO_ACTION for good, at different times, beyond what chance gives."""
    rows = (group >= 0) & (time >= 0)
    if not rows.any():
        return False
    groups, acts, time = Groups.from_codes(group[rows]), arm[rows] > 0, time[rows]
    last_without, first_with = np.full(groups.count, -1), np.full(groups.count, time.max() + 1)
    np.maximum.at(last_without, groups.of[~acts], time[~acts])
    np.minimum.at(first_with, groups.of[acts], time[acts])
    n, k = groups.sizes, groups.sums(acts)
    orders = float((gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)).sum())
    is_staggered = last_without.max() >= first_with.min()
    is_for_good = (last_without < first_with).all()
    return bool(is_staggered and is_for_good and orders > -math.log(BY_CHANCE))
