"""Reads a column of dates, numbers or labels as times, and finds the columns that hold times."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from eba.core.errors import EbaError
from eba.trials.analysis import column_names
from eba.trials.analysis.setup import Setup
from eba.trials.estimation.periods import MOST_BINS, periods_of
from eba.trials.estimation.sample import Codes
from eba.trials.tables.categories import BLANK, is_blank
from eba.trials.tables.columns import Columns

_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:|$)"
_DATE = (
    r"^(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}|\d\d?\.?[- ]?\pL{3,9}\.?,?[- ]?\d{2,4}"
    r"|\pL{3,9}\.? \d\d?,? \d{4})\b"
)
_CELLS_SAMPLED = 2000
_FIRST_UNIX_TIME = 1e8
MOST_BLANK = 0.2
"""If more of a date column is blank, it dates an event that only some people had."""


@dataclass(frozen=True, eq=False)
class Times:
    column: str
    codes: Codes
    """From 0, in order if `is_ordered`."""
    is_ordered: bool
    is_calendar: bool = False

    @property
    def count(self) -> int:
        return int(self.codes.max(initial=BLANK)) + 1

    @cached_property
    def periods(self) -> Codes:
        return periods_of(self.codes) if self.is_ordered else self.codes

    @property
    def period_count(self) -> int:
        return int(self.periods.max(initial=BLANK)) + 1


def times_in(columns: Columns, column: str) -> Times:
    cells = columns.text(column)
    text = cells.unique()
    text = text.filter(~is_blank(text))

    def in_order(values: pl.Series, is_calendar: bool) -> Times:
        codes = cells.replace_strict(text, _ranks(values), default=BLANK, return_dtype=pl.Int64)
        return Times(column, codes.to_numpy(), True, is_calendar)

    if text.is_empty():
        return Times(column, np.full(len(cells), BLANK), False)
    if text.str.contains(_ISO).all():
        return in_order(text.str.replace("T", " ", literal=True), True)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if not numbers.null_count():
        return in_order(numbers, bool((numbers > _FIRST_UNIX_TIME).all()))
    if text.str.contains(_DATE).all():
        # Each day is parsed once, however many times of day it has.
        day = cells.str.extract(_DATE)
        is_first = day.is_first_distinct() & day.is_not_null()
        days = pl.Series(columns.where(is_first.to_numpy()).days(column))
        return in_order(text.str.extract(_DATE).replace_strict(day.filter(is_first), days), True)
    found = columns.categories(column)
    numbered = [re.fullmatch(r"(\D*)(\d+)(\D*)", label.casefold()) for label in found.labels]
    if len({match and match.group(1, 3) for match in numbered}) > 1 or None in numbered:
        return Times(column, found.codes, False)
    order = _ranks(pl.Series([float(match[2]) for match in numbered if match]))
    return Times(column, np.append(order, BLANK)[found.codes], True)


def _ranks(values: pl.Series) -> Codes:
    return (values.rank("dense").cast(pl.Int64) - 1).to_numpy()


def spare_columns(columns: Columns, setup: Setup) -> dict[str, pl.Series]:
    """The first cells of each column that was read and is not the arm, take-up or an outcome."""
    taken = {setup.design.arm, setup.design.took, *(each.column for _, each in setup.outcomes)}
    taken |= {source for rule in setup.derived if rule.name in taken for source in rule.sources}
    names = [name for table in columns.tables for name in table.columns if name not in taken]
    spare = {}
    for name in dict.fromkeys(names):
        with suppress(EbaError):
            spare[name] = columns.text(name).head(_CELLS_SAMPLED)
    return spare


def time_columns(columns: Columns, setup: Setup, spare: dict[str, pl.Series]) -> Iterator[Times]:
    """The columns that say when a row was assigned or seen, by their name or their dates."""
    for name, cells in spare.items():
        filled = cells.filter(~is_blank(cells))
        is_dated = len(filled) > 0 and filled.str.contains(f"{_ISO}|{_DATE}").all()
        is_named = name == setup.design.assigned_on or column_names.names_a_time(name)
        if name == setup.period:
            continue
        if not (is_named or (is_dated and not column_names.names_a_later_event(name))):
            continue
        times = readable_times(columns, name)
        if times is None or times.count < 2 or (times.codes == BLANK).mean() > MOST_BLANK:
            continue
        is_duration = column_names.may_name_a_duration(name) and times.count > 2 * MOST_BINS
        if times.is_calendar or not is_duration:
            yield times


def readable_times(columns: Columns, column: str) -> Times | None:
    """Falls back to unordered labels for dates that cannot be parsed."""
    with suppress(EbaError):
        return times_in(columns, column)
    with suppress(EbaError):
        return Times(column, columns.categories(column).codes, False)
    return None
