"""The table that a sheet is drawn from, and the key that ties the sheet's rows to it.

The key holds what the sheet hides, and is kept from the people who label.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from eba.core.errors import EbaError, Mismatch
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.limits import LARGEST_TABLE
from eba.core.model import Model
from eba.core.text import counted
from eba.files.decoding import quoted
from eba.files.documents import read_json
from eba.files.sheets import Value
from eba.files.tables import Table
from eba.files.validation import validated
from eba.files.writing import with_list, write_text
from eba.judges.label_tables import Conditions, rows_where
from eba.judges.options import LabelTableOptions
from eba.stats.arrays import Indexes

# Not 007, nor more digits than a spreadsheet keeps: those are codes.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})([.,][0-9]+)?([eE][-+][0-9]+)?")
_DOUBTFUL_COMMA = re.compile(r",[0-9]{3}$")


@dataclass(frozen=True)
class Source:
    path: Path
    table: Table
    kept: Indexes
    """The table's rows that meet --where. Every list here has an entry for each of them."""
    values: dict[str, list[Value]]
    names: list[str]
    """Each row's ids, or else its number."""

    def place(self, row: int) -> str:
        return self.table.place(int(self.kept[row]))

    def fingerprints(self, columns: Iterable[str]) -> list[str]:
        rows = zip(*(self.values[column] for column in sorted(columns)), strict=True)
        return [digest([_comparable(value) for value in row])[:12] for row in rows]


def read_source(
    options: LabelTableOptions,
    *,
    shown: Sequence[str],
    ids: Sequence[str],
    where: Conditions,
    also: Sequence[str] = (),
) -> Source:
    path, needed = options.table, list(dict.fromkeys([*ids, *shown, *where, *also]))
    table = options.read(path, needed, others=True)
    kept = rows_where(table, where, options)
    values = {}
    for column in table.columns:
        cells = _values(table, column, is_prose=column in shown)
        values[column] = [cells[row] for row in kept]
    labels = [table.labels(column) for column in ids]
    names = [" | ".join(label[row] for label in labels) or str(n) for n, row in enumerate(kept, 1)]
    source = Source(path, table, kept, values, names)
    first_rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if first_rows.setdefault(name, row) != row:
            raise EbaError(
                f"the id {quoted(name)} is also that of {source.place(first_rows[name])}",
                file=path,
                place=source.place(row),
                remedy=f"Repeat {flag('id')} for each column that tells rows apart, "
                "or leave it out.",
            )
    return source


def _values(table: Table, column: str, is_prose: bool) -> list[Value]:
    texts = table.verbatim(column)
    written = set(texts) - {""}
    if not is_prose and written <= {"true", "false"}:
        return [text == "true" if text else None for text in texts]
    # 1,2 may be a list, so it stays text. 1,234 is converted, as only this file shows its meaning.
    keeps_commas = any("," in text for text in written) and not any(
        map(_DOUBTFUL_COMMA.search, written)
    )
    if not is_prose and not keeps_commas and all(map(_PLAIN_NUMBER.fullmatch, written)):
        numbers = [_plain(number) for number in table.numbers(column).tolist()]
        # Ids such as 1.1 and 1.10 would become one.
        if len(set(numbers) - {None}) >= len(written):
            return numbers
    return [text or None for text in texts]


def _plain(number: float) -> Value:
    if math.isnan(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _comparable(value: Value) -> str:
    """The same after a change of format, decimal mark or line ends."""
    if isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
        value = float(value.replace(",", "."))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.15g}"
    return "" if value is None else " ".join(unicodedata.normalize("NFC", str(value)).split())


SHEET_ID, LABEL = "sheet_id", "label"


class KeyRow(Model):
    name: str
    group: str
    sampling_probability: float = Field(gt=0, le=1)
    sheet_id: str | None
    """None if the row was not drawn."""
    shown_digest: str
    digest: str


class Key(Model):
    format: Literal[1]
    source: str
    source_digest: str
    seed: int
    columns: list[str]
    shown: list[str] = Field(min_length=1)
    ids: list[str]
    where: Conditions
    rows: list[KeyRow] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_unedited(self) -> Self:
        if digest([row.digest for row in self.rows]) != self.source_digest:
            raise ValueError("its rows do not match its source_digest")
        sizes = Counter(row.group for row in self.rows)
        drawn = Counter(row.group for row in self.rows if row.sheet_id)
        for number, row in enumerate(self.rows, start=1):
            if not math.isclose(row.sampling_probability, drawn[row.group] / sizes[row.group]):
                raise ValueError(
                    f"it was edited: the sampling_probability of row {number} is not the share "
                    "of its group that was drawn"
                )
        return self


def write_key(path: Path, key: Key) -> None:
    document = key.to_json()
    rows = document.pop("rows")
    write_text(path, with_list(document, "rows", rows))


def read_key(path: Path) -> Key:
    remedy = "Give the key that eba judge label wrote with the sheet, unchanged."
    return validated(Key, read_json(path, limit=LARGEST_TABLE), path, remedy)


def rows_in_order_of(source: Source, key: Key, rescored: bool) -> list[KeyRow]:
    """The key's entry for each row of the source, once that is known not to have changed."""

    def changed(cause: str, place: str | None = None, otherwise: str = "") -> Mismatch:
        remedy = (
            f"Give the table that the sheet was drawn from, {key.source}, as it was{otherwise}."
        )
        return Mismatch(cause, file=source.path, place=place, remedy=remedy)

    if len(source.names) != len(key.rows):
        had = f"{len(key.rows):,} when the sheet was drawn"
        raise changed(f"has changed: it has {counted(len(source.names), 'row')}, and had {had}")
    by_name = {row.name: row for row in key.rows}
    for row, name in enumerate(source.names):
        if name not in by_name:
            raise changed("has changed: this row's id is new", source.place(row))
    rows = [by_name[name] for name in source.names]
    for row, seen in enumerate(source.fingerprints(key.shown)):
        if seen != rows[row].shown_digest:
            raise changed("has changed in the columns shown to people", source.place(row))
    if rescored:
        return rows
    otherwise = f", or add {flag('rescored')} if only the judge's scores are new"
    if lost := [column for column in key.columns if column not in source.values]:
        raise changed(f"has changed: it has lost the column {lost[0]}", None, otherwise)
    for row, seen in enumerate(source.fingerprints(key.columns)):
        if seen != rows[row].digest:
            raise changed("has changed since the sheet was drawn", source.place(row), otherwise)
    return rows
