"""How well yes/no verdicts match yes/no labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.labelled import Labelled, design_effect, weighted_rate
from eba.stats.losses import Limits
from eba.stats.means import TAIL

Statistic = Callable[[Floats], Floats]
"""From the totals of a table's cells, along the first axis."""

DRAWS_IN_A_TAIL = 50
TABLE = "gamma draws of the table's cells with an unmet row, clustered"
NO_POSITIVES = "no item is labelled positive"


def precision(flagged: Flags, rows: Labelled, tail: float = TAIL) -> Measure:
    if not flagged.any():
        return NotMeasured("the judge calls no item positive")
    unmet = rows.heaviest_with(flagged)
    return weighted_rate(rows.labels[flagged], rows[flagged], tail, (unmet, unmet))


def recall(flagged: Flags, rows: Labelled, tail: float = TAIL) -> Measure:
    if not rows.labels.any():
        return NotMeasured(NO_POSITIVES)
    unmet = rows.heaviest_with(~flagged), rows.heaviest_with(flagged)
    return weighted_rate(flagged[rows.labels], rows[rows.labels], tail, unmet)


def specificity(flagged: Flags, rows: Labelled, tail: float = TAIL) -> Measure:
    if rows.labels.all():
        return NotMeasured("no item is labelled negative")
    return recall(~flagged, replace(rows, labels=~rows.labels), tail)


def f1(flagged: Flags, rows: Labelled) -> Measure:
    """F1 is 2J / (1 + J), where J is the share of hits among items that either side calls positive.

    So it takes its interval from that of a rate.
    """
    if not rows.labels.any():
        return NotMeasured(NO_POSITIVES)
    either = flagged | rows.labels
    unmet = rows.heaviest, rows.heaviest_with(flagged)
    share = weighted_rate((flagged & rows.labels)[either], rows[either], TAIL, unmet)
    assert isinstance(share, Estimate)
    return replace(
        share,
        value=2 * share.value / (1 + share.value),
        low=share.low and 2 * share.low / (1 + share.low),
        high=share.high and 2 * share.high / (1 + share.high),
        method=f"F1, from the share of hits among items that either calls positive; {share.method}",
    )


def kappa(flagged: Flags, rows: Labelled) -> Measure:
    if rows.labels.all() or not rows.labels.any():
        return NotMeasured("every item has the same label, so chance agreement is undefined")
    unmet = (rows.heaviest_with(~flagged), rows.heaviest_with(flagged)) * 2
    cells = 2 * rows.labels + flagged.astype(np.intp)
    return _of_table(_kappa, cells, rows, unmet, f"Cohen's kappa; {TABLE}", TAIL)


def f1_difference(first: Flags, second: Flags, rows: Labelled, tail: float = TAIL) -> Measure:
    """The F1 of `first` minus that of `second`, on the same rows."""
    if not rows.labels.any():
        return NotMeasured(NO_POSITIVES)
    cells = 4 * rows.labels + 2 * first + second.astype(np.intp)
    method = f"paired difference of F1; {TABLE}"
    return _of_table(_f1_difference, cells, rows, (rows.heaviest,) * 8, method, tail)


def _kappa(cells: Floats) -> Floats:
    rejected, false_alarms, missed, hits = cells
    by_chance = (hits + false_alarms) * (false_alarms + rejected)
    by_chance = by_chance + (hits + missed) * (missed + rejected)
    return np.asarray(2 * (hits * rejected - missed * false_alarms) / (by_chance + 1e-300))


def _f1_difference(cells: Floats) -> Floats:
    positives = cells[4] + cells[5] + cells[6] + cells[7] + 1e-300
    first, second = cells[6] + cells[7], cells[5] + cells[7]
    first = first / (positives + first + cells[2] + cells[3])
    second = second / (positives + second + cells[1] + cells[3])
    return np.asarray(2 * (first - second))


def _of_table(
    statistic: Statistic,
    cells: Indexes,
    rows: Labelled,
    unmet: tuple[float, ...],
    method: str,
    tail: float,
) -> Estimate:
    totals = np.bincount(cells, rows.weights, len(unmet)).astype(np.float64)
    squares = np.bincount(cells, rows.weights**2, len(unmet))
    value = float(statistic(totals))
    step = 1e-4
    slopes = (statistic(totals[:, None] + step * np.eye(len(totals))) - value) / step
    effect = design_effect(rows.weights * slopes[cells], rows, tail)
    scales = effect * squares / np.maximum(totals, 1e-300)
    shapes = totals / np.maximum(scales, 1e-300)
    # Rounded, so that the order of a sum cannot change which numbers are drawn.
    gammas = (tuple(each.round(9).tolist()) for each in (shapes, scales, effect * np.array(unmet)))
    return rows.estimate(value, _table_bounds(statistic, *gammas, tail), method, tail)


@lru_cache(maxsize=4096)
def _table_bounds(
    statistic: Statistic,
    shapes: tuple[float, ...],
    scales: tuple[float, ...],
    unmet: tuple[float, ...],
    tail: float,
) -> Limits:
    """Quantiles of the statistic, with the unmet row in whichever cell moves each the furthest."""
    count = round(DRAWS_IN_A_TAIL / tail)
    drawn = np.array(
        [
            scale * _gammas(shape, cell, count)
            for cell, (shape, scale) in enumerate(zip(shapes, scales, strict=True))
        ]
    )
    extra = _gammas(1.0, len(shapes), count)
    lows, highs = [], []
    for cell, weight in enumerate(unmet):
        table = drawn.copy()
        table[cell] += weight * extra
        values = np.sort(statistic(table))
        lows.append(values[DRAWS_IN_A_TAIL - 1])
        highs.append(values[-DRAWS_IN_A_TAIL])
    return float(min(lows)), float(max(highs))


@lru_cache(maxsize=256)
def _gammas(shape: float, stream: int, count: int) -> Floats:
    # Unlike Generator, RandomState gives the same numbers in every version of NumPy.
    return np.random.RandomState(stream).standard_gamma(shape, count)
