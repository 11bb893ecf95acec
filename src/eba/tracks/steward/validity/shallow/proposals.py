"""Fits the conditions of a rule to a table of gains. Only play shows whether the rule is good."""

from collections.abc import Iterable, Sequence

import numpy as np

from eba.stats.arrays import Flags, Floats, Indexes
from eba.tracks.steward.validity.shallow.features import MISSING
from eba.tracks.steward.validity.shallow.rules import (
    HIGHEST,
    LOWEST,
    Condition,
    holding,
    missing,
)
from eba.worlds.kernel import kernel

QUANTILES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)
PRICE_OF_A_CONDITION = 0.4
"""In standard errors of the rule's gain."""


def thresholds(values: Floats) -> list[float]:
    known = values[values > MISSING]
    return np.unique(np.quantile(known, QUANTILES, method="lower")).tolist() if known.size else []


def conditions_on(rows: Floats, columns: Iterable[int]) -> list[Condition]:
    """The simplest come first, and so win ties."""
    found = []
    for column in columns:
        values = rows[..., column]
        known = values[values > MISSING]
        if not known.size:
            continue
        cuts, least, most = thresholds(known), float(known.min()), float(known.max())
        is_optional = known.size < values.size
        found += [missing(column), Condition(column)] * is_optional
        found += [Condition(column, cut, HIGHEST) for cut in cuts if cut > least]
        found += [Condition(column, most, HIGHEST)] * (cuts[-1] == least < most)
        for low in (LOWEST, MISSING)[: 1 + is_optional]:
            found += [Condition(column, low, cut) for cut in cuts if cut < most]
        found += [Condition(column, MISSING, least)] * (cuts[0] == most > least)
    return found


class Proposer:
    """A rule is valued by the gain at the first decision of each episode where it holds."""

    def __init__(self, rows: Floats, is_open: Flags) -> None:
        """Both are by situation and decision. `is_open` is whether a move could be made."""
        self._rows, self._is_open = rows, is_open
        self._by_column = np.ascontiguousarray(rows.transpose(2, 0, 1))
        self._conditions = conditions_on(rows[is_open], range(rows.shape[-1]))
        self._ranges = np.array(self._conditions, float).reshape(-1, 3)

    def extend(
        self, given: Sequence[Condition], gains: Floats, most: int
    ) -> tuple[float, list[Condition]]:
        """Up to `most` conditions beside those `given`, and a cautious value of the whole rule."""
        chosen: list[Condition] = []
        value, error = self.value(given, gains)
        while len(chosen) < most and self._conditions:
            better, best = self._best([*given, *chosen], gains)
            if better <= value + PRICE_OF_A_CONDITION * error * (value > 0):
                break
            chosen.append(best)
            # An earlier condition may have stood in for the new one.
            for place in range(len(chosen) - 1):
                others = [*given, *chosen[:place], *chosen[place + 1 :]]
                chosen[place] = self._best(others, gains)[1]
            value, error = self.value([*given, *chosen], gains)
        return value, chosen

    def value(self, conditions: Sequence[Condition], gains: Floats) -> tuple[float, float]:
        """The sum of the gains less its standard error, and that error."""
        sums, errors = self._sums(conditions, gains, np.array([[0, MISSING, HIGHEST]]))
        return sums[0] - errors[0], errors[0]

    def best_of(
        self, candidates: Sequence[Condition], given: Sequence[Condition], gains: Floats
    ) -> Condition:
        sums, errors = self._sums(given, gains, np.array(candidates, float))
        return candidates[int(np.argmax(sums - errors))]

    def _best(self, given: Sequence[Condition], gains: Floats) -> tuple[float, Condition]:
        sums, errors = self._sums(given, gains, self._ranges)
        best = int(np.argmax(sums - errors))
        return sums[best] - errors[best], self._conditions[best]

    def _sums(
        self, given: Sequence[Condition], gains: Floats, ranges: Floats
    ) -> tuple[Floats, Floats]:
        where = self._is_open & holding(given, self._rows)
        situations, epochs = (np.ascontiguousarray(each) for each in np.nonzero(where))
        ends = np.searchsorted(situations, situations, side="right")
        return _first_gains(self._by_column, ranges, situations, epochs, ends, gains[where])


@kernel
def _first_gains(
    by_column: Floats,
    ranges: Floats,
    situations: Indexes,
    epochs: Indexes,
    ends: Indexes,
    gains: Floats,
) -> tuple[Floats, Floats]:
    sums, squares = np.zeros(len(ranges)), np.zeros(len(ranges))
    for number in range(len(ranges)):
        column, low, high = ranges[number]
        values, at = by_column[int(column)], 0
        while at < len(gains):
            if low <= values[situations[at], epochs[at]] <= high:
                sums[number] += gains[at]
                squares[number] += gains[at] ** 2
                at = ends[at]
            else:
                at += 1
    return sums, np.sqrt(squares)
