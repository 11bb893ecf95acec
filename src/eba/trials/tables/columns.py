"""The trial's columns, from the data and the assignment, read as the kind of value needed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from eba.core.errors import EbaError
from eba.core.text import counted
from eba.files.decoding import quoted
from eba.files.likely_codes import says_no_answer
from eba.files.missing_codes import MOST_NAMED, NO_CODES, Limits, MissingCodes
from eba.files.tables import FLAGS, Table
from eba.trials.estimation.sample import Codes, Floats, Mask
from eba.trials.plans.plan import Derived, Filter, TrialPlan
from eba.trials.privacy import SMALL_CELL
from eba.trials.tables.categories import (
    BLANK,
    Categories,
    as_ids,
    categories_of,
    first_rows,
    id_codes,
    is_blank,
    key_of,
    varies_within,
)

SYNTHETIC_COLUMN = "eba_synthetic"
"""Its presence marks a table as made up."""
MOST_LABELS = 1000
_CELLS_SAMPLED = 2000


@dataclass(frozen=True)
class Columns:
    file: Path
    tables: tuple[Table, ...]
    """Of equal length. A column is read from the first that has it."""
    derived: dict[str, Derived]
    codes: MissingCodes = NO_CODES
    """The codes for no answer, which are already blanked in the tables."""
    small_cell: int = SMALL_CELL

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

    def sources(self, column: str) -> list[str]:
        """The columns of the file that this one is, or is made from."""
        if column not in self.derived:
            return [column]
        return [name for source in self.derived[column].sources for name in self.sources(source)]

    def check_labels(self, column: str, also_real: Sequence[str] = ()) -> None:
        if column not in self.derived:
            self.codes.check_labels(self.table_of(column), column, also_real=also_real)

    def groups(self, column: str) -> Codes:
        """Clusters or blocks. Refuses a code for no answer, which would form a false group."""
        if column not in self.derived:
            self.codes.check_groups(self.table_of(column), column)
        return id_codes(self.ids(column))

    def where(self, mask: Mask) -> "Columns":
        return self if mask.all() else self._at(pl.Series(mask).arg_true())

    def blanked(self, mask: Mask) -> "Columns":
        """With nothing in these rows, so that what they held cannot be used."""
        rows = pl.when(~pl.lit(pl.Series(mask))).then(pl.int_range(len(mask)))
        return self._at(pl.select(rows).to_series()) if mask.any() else self

    def taken(self, rows: Codes) -> "Columns":
        return self._at(pl.Series(rows))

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
        if column in self.derived:
            return as_ids(self.text(column))
        return as_ids(self.table_of(column).name_series(column))

    def categories(self, column: str, *, are_groups: bool = False) -> Categories:
        text = self.text(column)
        if len(text) > MOST_LABELS and text.n_unique() > MOST_LABELS:
            cause = f"has more than {MOST_LABELS:,} different values, as a column of ids has"
            raise self.error(column, cause, "Name a column that holds a few labels.")
        stored = None if column in self.derived else self.table_of(column).codes(column)
        return categories_of(text, stored, are_groups=are_groups)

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

    def numbers(self, column: str, limits: Limits | None = None) -> Floats:
        if column not in self.derived:
            return self.codes.numbers(self.table_of(column), column, limits=limits)
        rule = self.derived[column]
        parts = np.array([self.numbers(source) for source in rule.sources])
        if rule.column:
            is_inside = within(parts[0], rule.at_least, rule.at_most)
            return np.where(np.isnan(parts[0]), np.nan, is_inside)
        # A missing part makes the whole missing: a partial sum would pass for a low one.
        whole: Floats = parts[0] - parts[1] if rule.difference else parts.sum(axis=0)
        return whole / len(parts) if rule.mean else whole

    def passes(self, rule: Filter) -> Mask:
        """The rows that meet a filter. A blank meets none."""
        if not rule.values:
            return within(self.numbers(rule.column), rule.at_least, rule.at_most)
        found = self.categories(rule.column, are_groups=True)
        return np.isin(found.codes, [code for value in rule.values for code in found.find(value)])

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
        if unread and True in meaning:
            self._refuse_undeclared(column, found, unread, "is neither yes nor no")
        else:
            remedy = "Write yes or no, or leave the cell empty if it is unknown."
            self.check_labels(column)
            self.refuse(column, np.isin(found.codes, unread), "{} is neither yes nor no", remedy)
        return np.array([*(word == is_yes for word in meaning), np.nan], dtype=float)[found.codes]

    def _is_event(self, column: str, found: Categories, event: str) -> Floats:
        events = found.find(event)
        if not events and len(found.labels) > 1:
            cause = f"no cell holds the event {quoted(event)}{listing(found)}"
            raise self.error(column, cause, "Give the event as it is written in the data.")
        others = [code for code in range(len(found.labels)) if code not in events]
        if len(others) > 1:
            noes = [code for code in others if FLAGS.get(key_of(found.labels[code])) is False]
            cause = f"is one of {len(others)} values besides the event {quoted(event)}"
            unread = [code for code in others if code not in noes]
            self._refuse_undeclared(column, found, unread, cause, events, may_spare=not noes)
        elif others and re.fullmatch(r"-?[\d.]+", found.labels[others[0]]):
            # The only other value counts as no, even "Refused", unless it is a code such as -99.
            replace(self, codes=self.codes.with_real([event])).check_labels(column)
        return np.where(found.codes == BLANK, np.nan, np.isin(found.codes, events))

    def _refuse_undeclared(
        self,
        column: str,
        found: Categories,
        labels: list[int],
        cause: str,
        events: Sequence[int] = (),
        may_spare: bool = False,
    ) -> None:
        """Each of these labels needs --real to count as no.

        With `may_spare`, the commonest is taken for the plain no once the others have a meaning.
        """
        counts, is_real = found.counts, self.codes.is_real
        left = [
            code
            for code in sorted(labels, key=counts.__getitem__)
            if not (is_real(column, found.labels[code]) or is_real(column, found.stored[code]))
        ]
        names = [
            found.labels[code] if _may_be_quoted(found, code, self.small_cell) else "VALUE"
            for code in left
        ]
        named = replace(self, codes=self.codes.with_real(found.labels[code] for code in events))
        named.check_labels(column, also_real=[name for name in names if name != "VALUE"])
        answers = [code for code in labels if not says_no_answer(found.labels[code])]
        if not left or (may_spare and left == [max(answers, key=counts.__getitem__, default=-1)]):
            return
        rows = found.codes == left[0]
        value = "a value too rare to quote" if names[0] == "VALUE" else quoted(names[0])
        remedy = self.codes.advice(column, names[:1], list(dict.fromkeys(names)))
        place = f"{self.table_of(column).place(int(rows.argmax()))}, column {quoted(column)}"
        raise EbaError(
            f"{value} ({counted(int(rows.sum()), 'cell')}) {cause}",
            file=self.file,
            place=place,
            remedy=f"{remedy} What is real counts as no, so correct a misspelling.",
        )


def _may_be_quoted(found: Categories, code: int, small_cell: int) -> bool:
    """Whether many rows have this label, or it cannot be a name or an id."""
    label = found.labels[code]
    is_common = found.counts[code] >= small_cell and len(found.labels) <= MOST_NAMED
    return bool(is_common or re.fullmatch(r"-?\d|[-?]+", label) or says_no_answer(label))


def _are_codes(keys: list[str]) -> bool:
    return all(key.isdigit() for key in keys)


def within(values: Floats, least: float | None, most: float | None) -> Mask:
    low, high = -np.inf if least is None else least, np.inf if most is None else most
    return (values >= low) & (values <= high)


def is_safe_to_quote(found: Categories, code: int, small_cell: int = 5) -> bool:
    """A label is no id if the column has few labels, and many rows have this one."""
    return len(found.labels) <= 6 and found.counts[code] >= 2 * small_cell


def listing(found: Categories) -> str:
    if found.labels and all(is_safe_to_quote(found, code) for code in range(len(found.labels))):
        return ". Its values are " + ", ".join(map(quoted, found.labels))
    return ""


def check_constant(
    columns: Columns, column: str, units: Codes, values: Codes | Floats, cause: str, remedy: str
) -> None:
    """Refuses `values` that vary within one of the `units`."""
    faulty = varies_within(units, values)
    if faulty.any():
        other = columns.table_of(column).place(int(first_rows(units)[faulty.argmax()]))
        columns.refuse(column, faulty, f"{cause}, here and at {other}", remedy)


def codes_of(
    plan: TrialPlan | None, missing: Sequence[str] = (), real: Sequence[str] = ()
) -> MissingCodes:
    """Flags may add to a plan's codes, since a plan is written before the data exist."""
    rules = plan.codes if plan else ()
    return MissingCodes(
        [*(f"{rule.column or ''}={value}" for rule in rules for value in rule.missing), *missing],
        [*(f"{rule.column or ''}={value}" for rule in rules for value in rule.real), *real],
    )
