"""The table that a sheet is drawn from, with each cell as the kind of value that it holds."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.files.decoding import quoted
from eba.files.sheets import Value
from eba.files.tables import Table
from eba.judges.label_tables import Conditions, rows_where
from eba.judges.table_options import LabelTableOptions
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
    """What tells a row from the others: its ids, or else its number."""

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
    # 1,2 may be a list, and reads as the same number later. Only 1,234 needs this file to tell.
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
