"""The trial's columns, from the data and the assignment, read as the kind of value needed."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from eba.core.errors import EbaError
from eba.files.decoding import quoted
from eba.files.tables import FLAGS, Table
from eba.trials.analysis.categories import (
    BLANK,
    Categories,
    as_ids,
    categories_of,
    is_blank,
    key_of,
)
from eba.trials.estimation.sample import Floats, Mask
from eba.trials.plans.plan import Derived

_NOT_KNOWN = re.compile(
    r"lost( to follow.?up)?|ltfu|unknown|not (known|recorded|measured)|no (data|answer|response)"
    r"|drop(ped)?.?out|withdr[ae]wn?|refused|pending|\?+|-+"
)

MOST_LABELS = 1000
_CELLS_SAMPLED = 2000


@dataclass(frozen=True)
class Columns:
    file: Path
    tables: tuple[Table, ...]
    """Of equal length. A column is read from the first that has it."""
    derived: dict[str, Derived]

    def __len__(self) -> int:
        return len(self.tables[0])

    def __contains__(self, column: object) -> bool:
        if not isinstance(column, str):
            return False
        if column in self.derived:
            return all(source in self for source in self.derived[column].sources)
        return any(column in table for table in self.tables)

    def table_of(self, column: str) -> Table:
        if column in self.derived:
            return self.table_of(self.derived[column].sources[0])
        return next(table for table in self.tables if column in table)

    def where(self, mask: Mask) -> "Columns":
        return self if mask.all() else self._at(pl.Series(mask).arg_true())

    def blanked(self, mask: Mask) -> "Columns":
        """With nothing in these rows, so that what they held cannot be used."""
        rows = pl.when(~pl.lit(pl.Series(mask))).then(pl.int_range(len(mask)))
        return self._at(pl.select(rows).to_series()) if mask.any() else self

    def _at(self, rows: pl.Series) -> "Columns":
        return replace(self, tables=tuple(table.at(rows) for table in self.tables))

    def refuse(self, column: str, faulty: Mask, cause: str, remedy: str) -> None:
        if column in self.derived:
            cause = f"in the derived {quoted(column)}, {cause}"
            self.refuse(self.derived[column].sources[0], faulty, cause, remedy)
        else:
            self.table_of(column).refuse(column, pl.Series(faulty), cause, remedy)

    def error(self, column: str, cause: str, remedy: str) -> EbaError:
        return EbaError(cause, file=self.file, place=f"column {quoted(column)}", remedy=remedy)

    def text(self, column: str) -> pl.Series:
        if column in self.derived:
            return pl.Series(self.numbers(column)).fill_nan(None).cast(pl.String).fill_null("")
        return self.table_of(column).text_series(column)

    def ids(self, column: str) -> pl.Series:
        return as_ids(self.text(column))

    def categories(self, column: str) -> Categories:
        text = self.text(column)
        if len(text) > MOST_LABELS and text.n_unique() > MOST_LABELS:
            cause = f"has more than {MOST_LABELS:,} different values, as a column of ids has"
            raise self.error(column, cause, "Name a column that holds a few labels.")
        stored = None if column in self.derived else self.table_of(column).codes(column)
        return categories_of(text, stored)

    def days(self, column: str) -> "np.ndarray[tuple[int], np.dtype[np.datetime64]]":
        return self.table_of(column).date_series(column).to_numpy()

    def is_text(self, column: str) -> bool:
        """Whether most cells are words. A stray word among numbers is a fault, not a label."""
        if column in self.derived:
            return False
        table = self.table_of(column)
        stored = table.codes(column)
        if stored is not None and stored.null_count() < len(stored):
            return False
        text = table.text_series(column)
        filled = text.filter(text != "").head(_CELLS_SAMPLED)
        filled = filled.filter(~is_blank(filled))
        is_number = filled.str.contains(r"^\W*\d[\d\W]*([eE][-+]?\d+)?$")
        return 2 * int(is_number.sum()) < len(filled)

    def holds_only(self, column: str, words: Collection[str]) -> bool:
        text = self.text(column).unique()
        return bool(text.filter(~is_blank(text)).str.to_lowercase().is_in(list(words)).all())

    def numbers(self, column: str) -> Floats:
        if column not in self.derived:
            return self.table_of(column).numbers(column)
        rule = self.derived[column]
        parts = np.array([self.numbers(source) for source in rule.sources])
        if rule.column:
            is_inside = within(parts[0], rule.at_least, rule.at_most)
            return np.where(np.isnan(parts[0]), np.nan, is_inside)
        # A missing part makes the whole missing: a partial sum would pass for a low one.
        whole: Floats = parts[0] - parts[1] if rule.difference else parts.sum(axis=0)
        return whole / len(parts) if rule.mean else whole

    def yes_no(self, column: str, event: str | None = None) -> Floats:
        """1, 0, or NaN where blank."""
        found = self.categories(column)
        keys = [key_of(label) for label in found.labels]
        meaning = [FLAGS.get(key) for key in keys]
        is_yes = FLAGS.get(key_of(event or "yes"))
        if event is None:
            coded = [bool(n) if n in (0, 1) else None for n in found.stored]
            meaning = [
                word if word is not None else n for word, n in zip(meaning, coded, strict=True)
            ]
        elif is_yes is None or not {True, False} <= set(meaning) or _are_codes(keys):
            return self._is_event(column, found, event)
        unread = [code for code, word in enumerate(meaning) if word is None]
        remedy = "Write yes or no, or leave the cell empty if it is unknown."
        self.refuse(column, np.isin(found.codes, unread), "{} is neither yes nor no", remedy)
        return np.array([*(word == is_yes for word in meaning), np.nan], dtype=float)[found.codes]

    def _is_event(self, column: str, found: Categories, event: str) -> Floats:
        events = found.find(event)
        if not events and len(found.labels) > 1:
            cause = f"no cell holds the event {quoted(event)}{listing(found)}"
            raise self.error(column, cause, "Give the event as it is written in the data.")
        others = [code for code in range(len(found.labels)) if code not in events]
        unknown = [code for code in others if _NOT_KNOWN.fullmatch(key_of(found.labels[code]))]
        if len(others) > 1:
            cause = "a word such as lost or unknown would count as no event"
            remedy = "Leave the cell empty if the outcome is unknown, or else give it another word."
            self.refuse(column, np.isin(found.codes, unknown), cause, remedy)
        return np.where(found.codes == BLANK, np.nan, np.isin(found.codes, events))


def _are_codes(keys: list[str]) -> bool:
    return all(key.isdigit() for key in keys)


def within(values: Floats, least: float | None, most: float | None) -> Mask:
    low, high = -np.inf if least is None else least, np.inf if most is None else most
    return (values >= low) & (values <= high)


def can_be_named(found: Categories, code: int, small_cell: int = 5) -> bool:
    """Few labels, and many rows for this one: then it is nobody's id."""
    return len(found.labels) <= 6 and found.counts[code] >= 2 * small_cell


def listing(found: Categories) -> str:
    if found.labels and all(can_be_named(found, code) for code in range(len(found.labels))):
        return ". Its values are " + ", ".join(map(quoted, found.labels))
    return ""
