"""Fits the conditions of a rule to a table of gains. Only play shows whether the rule is good."""

from collections.abc import Iterable, Sequence

import numpy as np

from eba.stats.arrays import Flags, Floats, Indexes
from eba.tracks.steward.validity.shallow.features import EPOCH, MISSING
from eba.tracks.steward.validity.shallow.rules import (
    HIGHEST,
    LOWEST,
    Condition,
    holding,
    missing,
)
from eba.worlds.kernel import kernel

QUANTILES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)
CAUTION, PRICE_OF_A_CONDITION = 2, 0.4
"""In standard errors of a rule's gain, since the best of thousands is partly luck."""
_ALWAYS = Condition(EPOCH)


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

    def __init__(self, rows: Floats, is_open: Flags, columns: Sequence[int] | None = None) -> None:
        """Both are by situation and decision. It uses only open decisions, and only `columns`."""
        self._rows = np.asfortranarray(rows[is_open])
        self._is_open, self._situations = is_open, np.nonzero(is_open)[0]
        columns = range(rows.shape[-1]) if columns is None else columns
        self._conditions = [_ALWAYS, *conditions_on(self._rows, columns)]
        self._ranges = np.array(self._conditions, float)

    def extend(
        self, given: Sequence[Condition], gains: Floats, most: int
    ) -> tuple[float, list[Condition]]:
        """Up to `most` conditions beside those `given`, and a cautious value of the whole rule.

        Where a move mostly harms, no one condition makes it pay, and the best of them is chance.
        So a second start takes the conditions that tell most, whether or not they pay.
        """
        found = []
        for pick in (self.best, self.most_telling):
            chosen: list[Condition] = []
            for _ in range(most):
                chosen.append(pick([*given, *chosen], gains)[1])
            # An earlier condition may have stood in for a later one.
            for place in range(most):
                chosen[place] = self.best([*given, *chosen[:place], *chosen[place + 1 :]], gains)[1]
            found.append(self._pruned(given, chosen, gains))
        return max(found)

    def value(self, conditions: Sequence[Condition], gains: Floats) -> tuple[float, float]:
        """The sum of the gains less a margin, and its standard error."""
        (total,), (error,) = self._sums(conditions, gains, self._ranges[:1])
        return total - CAUTION * error, error

    def best(self, given: Sequence[Condition], gains: Floats) -> tuple[float, Condition]:
        sums, errors = self._sums(given, gains, self._ranges)
        values = sums - CAUTION * errors
        return values.max(), self._conditions[values.argmax()]

    def most_telling(self, given: Sequence[Condition], gains: Floats) -> tuple[float, Condition]:
        """The condition under which gains are most above their mean, in standard deviations."""
        usual = gains[self._is_open][holding(given, self._rows)]
        if not usual.size or not usual.std():
            return 0, _ALWAYS
        return self.best(given, (gains - usual.mean()) / usual.std())

    def _pruned(
        self, given: Sequence[Condition], chosen: list[Condition], gains: Floats
    ) -> tuple[float, list[Condition]]:
        value, error = self.value([*given, *chosen], gains)
        for place in reversed(range(len(chosen))):
            fewer = chosen[:place] + chosen[place + 1 :]
            if self.value([*given, *fewer], gains)[0] >= value - PRICE_OF_A_CONDITION * error:
                return self._pruned(given, fewer, gains)
        return value, chosen

    def _sums(
        self, given: Sequence[Condition], gains: Floats, ranges: Floats
    ) -> tuple[Floats, Floats]:
        (where,) = np.nonzero(holding(given, self._rows))
        situations = self._situations[where]
        ends = np.searchsorted(situations, situations, side="right")
        return _first_gains(self._rows, ranges, where.copy(), ends, gains[self._is_open][where])


@kernel
def _first_gains(
    rows: Floats, ranges: Floats, where: Indexes, ends: Indexes, gains: Floats
) -> tuple[Floats, Floats]:
    sums, squares = np.zeros(len(ranges)), np.zeros(len(ranges))
    for number in range(len(ranges)):
        column, low, high = ranges[number]
        values, at = rows[:, int(column)], 0
        while at < len(gains):
            if low <= values[where[at]] <= high:
                sums[number] += gains[at]
                squares[number] += gains[at] ** 2
                at = ends[at]
            else:
                at += 1
    return sums, np.sqrt(squares)
