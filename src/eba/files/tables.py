"""Reads a table in any format. What could be read in two ways is refused, never guessed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import LARGEST_TABLE
from eba.files.cells import MISSING, Cells, Column, DateOrder, DecimalMark
from eba.files.dates import parse_dates
from eba.files.decoding import decode, read_bytes
from eba.files.delimited import read_delimited
from eba.files.headers import Others, Wanted
from eba.files.ids import check_not_rounded
from eba.files.numbers import parse_numbers
from eba.files.sizes import check_cells
from eba.files.stata_spss import package_of, read_stata_or_spss
from eba.files.typed_formats import read_json_rows, read_parquet
from eba.files.workbooks import read_workbook, unpacked

_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an xls workbook, or one with a password",
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ": "compressed",
    rb"%PDF": "a PDF document",
    rb"(?i)\s*<(!doctype|html|table|\?xml)": "HTML or XML",
    rb"version https://git-lfs": "a Git LFS pointer to data that were not fetched",
}
_ZIP = b"PK\x03\x04"
_FORMATTED_INTEGER = r"^-?([0-9]+\.0|[1-9][0-9]{0,2}([,\s][0-9]{3})+)$"
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{\]])')
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_SPREADSHEET_ERROR = r"^#(DIV/0!|NAME\?|[A-Z]+!)$"
_TRUE = "true t yes y 1 1.0 wahr ja j vrai oui verdadero sí si vero waar checked"
_FALSE = "false f no n 0 0.0 falsch nein faux non falso onwaar nee unchecked"
FLAGS = {**dict.fromkeys(_TRUE.split(), True), **dict.fromkeys(_FALSE.split(), False)}


class Table:
    """The columns that were asked for. Each is checked when it is read as a kind of value."""

    def __init__(self, cells: Cells, decimal: DecimalMark | None, dates: DateOrder | None) -> None:
        self._cells = cells
        self._decimal = decimal
        self._dates = dates
        self._first = next(iter(cells.columns.values()))

    def __len__(self) -> int:
        return len(self._first.text)

    def __contains__(self, column: str) -> bool:
        return column in self._cells.columns

    @property
    def columns(self) -> list[str]:
        """In the file's order: those asked for under that name, and others as written."""
        return list(self._cells.columns)

    def at(self, rows: pl.Series) -> "Table":
        """The rows with these indexes, and a blank one for each null."""
        columns = {name: column.at(rows) for name, column in self._cells.columns.items()}
        return Table(replace(self._cells, columns=columns), self._decimal, self._dates)

    def column(self, column: str) -> Column:
        return self._cells.columns[column]

    def blanked(self, column: str, rows: pl.Series) -> "Table":
        """With these cells of one column emptied."""
        cells = self.column(column)
        kept = pl.select(pl.when(~rows).then(pl.int_range(len(rows)))).to_series()
        columns = self._cells.columns | {column: replace(cells.at(kept), positions=cells.positions)}
        return Table(replace(self._cells, columns=columns), self._decimal, self._dates)

    def place(self, row: int) -> str:
        """Where the user finds the row with this index, such as "line 7"."""
        return self._first.origin.place(self._first.positions[row])

    def description(self, column: str) -> str:
        """A variable's label in Stata or SPSS, a question's wording in Qualtrics, or else ""."""
        return self._cells.columns[column].description

    def refuse(self, column: str, faulty: pl.Series, cause: str, remedy: str) -> None:
        """Raise, naming the lines, if any row is faulty."""
        self._cells.columns[column].refuse(faulty, cause, remedy)

    def texts(self, column: str) -> list[str]:
        """Text as it was written, without padding. A blank is ""."""
        return self.text_series(column).to_list()

    def verbatim(self, column: str) -> list[str]:
        """Free text. Padding is kept in JSON and Parquet; in other formats it is only layout."""
        cells = self._cells.columns[column]
        return (cells.text if cells.untrimmed is None else cells.untrimmed.fill_null("")).to_list()

    def labels(self, column: str) -> list[str]:
        """Ids as they were written, without padding."""
        text = self.label_series(column)
        self.refuse(column, text == "", "the id is blank", "Fill it in, or delete the row.")
        return text.to_list()

    def label_series(self, column: str) -> pl.Series:
        """Like `labels`, but a blank is allowed, as ""."""
        cells = self._cells.columns[column]
        text = cells.text.str.normalize("NFC")
        cells.refuse(
            text.str.contains(_SPREADSHEET_ERROR) | (text == "#N/A"),
            "{} is a spreadsheet error, not an id",
            "Mend or recalculate the formula.",
        )
        check_not_rounded(cells)
        is_formatted = text.str.contains(_FORMATTED_INTEGER)
        if is_formatted.any():
            bare = text.str.replace_all(r"\.0$|[,\s]", "")
            cells.refuse(
                is_formatted & bare.is_in(text.unique().to_list()),
                "{} also appears as bare digits, and may or may not be the same id",
                "Write each id in one way.",
            )
        return text

    def name_series(self, column: str) -> pl.Series:
        """Text that identifies people or groups, and so must not have been rounded."""
        check_not_rounded(self._cells.columns[column])
        return self.text_series(column)

    def text_series(self, column: str) -> pl.Series:
        """Text without padding, in one Unicode form. A blank is ""."""
        cells = self._cells.columns[column]
        if cells.text.str.starts_with("#").any():
            cells.refuse(
                cells.text.str.contains(_SPREADSHEET_ERROR),
                "{} is a spreadsheet error",
                "Mend or recalculate the formula.",
            )
        is_ascii = (cells.text.str.len_bytes() == cells.text.str.len_chars()).all()
        return cells.text if is_ascii else cells.text.str.normalize("NFC")

    def codes(self, column: str) -> pl.Series | None:
        """The numbers that the format itself stores, such as those behind Stata's labels."""
        return self._cells.columns[column].stored

    def numbers(self, column: str, *, percent: bool = False) -> NDArray[np.float64]:
        """Finite numbers, with NaN for missing cells only. `percent` allows 25% for 0.25."""
        numbers = parse_numbers(self._cells.columns[column], self._cells, self._decimal, percent)
        return numbers.to_numpy(writable=True)

    def dates(self, column: str) -> list[date | None]:
        """Days, with None for missing cells only. A year or a month gives its first day."""
        return self.date_series(column).to_list()

    def date_series(self, column: str) -> pl.Series:
        return parse_dates(self._cells.columns[column], self._cells, self._dates)

    def flags(self, column: str) -> list[bool | None]:
        """Yes or no, with None for missing cells only."""
        return self.flag_series(column).to_list()

    def flag_series(self, column: str) -> pl.Series:
        cells = self._cells.columns[column]
        flags = cells.text.str.to_lowercase().replace_strict(FLAGS, default=None)
        cells.refuse(
            flags.is_null() & ~cells.text.str.contains(MISSING),
            "{} is neither true nor false",
            "Write true or false, or leave the cell empty if it is unknown.",
        )
        return flags


def read_table(
    path: Path,
    columns: Sequence[str],
    *,
    optional: Sequence[str] = (),
    others: Others = False,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    dates: DateOrder | None = None,
    private: bool = False,
    allow_empty: bool = False,
) -> Table:
    """Read `columns`, whose names also find the header, the delimiter and the sheet.

    `optional` columns are read if present, and so are the named columns that `others` admits.
    With `private`, for tables of people, no error quotes a cell or a row.
    """
    if not columns or not all(column.strip() for column in (*columns, *optional)):
        raise EbaError("a column's name is blank", file=path, remedy="Name the columns to read.")
    cells = _read_cells(path, Wanted(columns, optional, others, private), sheet, encoding)
    for column in cells.columns.values():
        check_cells(column.text, column.positions, column.name, column.origin)
    table = Table(cells, decimal, dates)
    if len(table) == 0 and not allow_empty:
        raise EbaError("has a header but no rows", file=path, remedy="Save or export it again.")
    return table


def _read_cells(path: Path, wanted: Wanted, sheet: str | None, encoding: str | None) -> Cells:
    """The content decides the format, because exports are often misnamed."""
    data = read_bytes(path, LARGEST_TABLE)
    if data.startswith(_ZIP):
        data = unpacked(data, path)
    for start, kind in _OTHER_FORMATS.items():
        if re.match(start, data):
            remedy = "Give the table as plain CSV, JSON, Parquet or xlsx."
            raise EbaError(f"is {kind}", file=path, remedy=remedy)
    if data.startswith(_ZIP):
        return read_workbook(data, path, wanted, sheet)
    if sheet is not None:
        remedy = f"Leave out {flag('sheet')}."
        raise EbaError("is not a workbook, so it has no sheets", file=path, remedy=remedy)
    if package := package_of(data):
        return read_stata_or_spss(package, path, wanted)
    if data.startswith(b"PAR1") and b"\0" in data:
        return read_parquet(data, path, wanted)
    text = decode(data, path, encoding)
    if path.suffix.lower() in _JSON_SUFFIXES or _JSON_START.match(text):
        return read_json_rows(text, path, wanted)
    return read_delimited(text, path, wanted)
