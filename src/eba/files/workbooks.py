"""Reads one sheet of an xlsx workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import fastexcel
import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import LARGEST_TABLE, MOST_COLUMNS, MOST_SHEET_CELLS, ROWS_SEARCHED
from eba.files import grids
from eba.files.cells import MISSING, Cells, Column, Origin, trimmed
from eba.files.decoding import quoted
from eba.files.grids import POSITION
from eba.files.headers import Wanted, find_header, folded, listed, locate_columns
from eba.files.sizes import check_count, check_unpacked
from eba.files.survey_rows import as_respondents

_LETTERS, _ROW = rb"\$?([A-Z]{1,3})", rb"\$?(\d{1,7})"
_MERGED = re.compile(rb'mergeCell ref="' + _LETTERS + _ROW + b":" + _LETTERS + _ROW)
_SUM_OF_OWN_COLUMN = re.compile(
    rb'c r="([A-Z]{1,3})(\d{1,7})"[^<>]*+>\s*+<(?:\w++:)?f\b[^<>]*+>[^<]{0,20}?'
    rb"\b(?:SUM|SUBTOTAL|AVERAGE|MEDIAN|COUNTA?)\((?:\d+,)?\$?\1\$?\d+:\$?\1" + _ROW + rb"\)"
)
_UNMERGE = "Unmerge the cells. Keep one row for the header, and one for each case."


_UNCALCULATED = "#UNCALCULATED!"

_NO_TABLE = re.compile(r"^__MACOSX/|/$|\.DS_Store$")
_CELL = rb'<(?:\w+:)?c (?=[^<>]*?\br="([A-Z]+)(\d+)")'
_FORMULA = rb"\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*>[^<]*</[\w:]+>)\s*"
_ERROR_CELL = re.compile(_CELL + rb'[^<>]*\bt="e"[^<>]*>(?:' + _FORMULA + rb")?\s*<[\w:]+>([^<]+)")
_UNCALCULATED_CELL = re.compile(
    _CELL + rb'(?![^<>]*\bt="str")[^<>]*>' + _FORMULA + rb"(?:<[\w:]+ ?/>|<[\w:]+></[\w:]+>)?\s*</"
)
_ROW_OR_CELL = re.compile(
    rb"""<(?:\w++:)?(row|c)(?=[\s/>])
    ((?:[^<>]*?\sr\s*+=\s*+["']([A-Za-z]{0,9})(\d{1,20}))?[^<>]*+)>
    (?:\s*+<(?:\w++:)?v>(\d{1,20})<)?""",
    re.VERBOSE,
)
_SHARED_TEXT_END = re.compile(rb"</(?:\w++:)?si>|<(?:\w++:)?si\s*+/>")
_DECLARED_TEXTS = re.compile(rb"""uniqueCount\s*+=\s*+["'](\d++)""")
_DAMAGE = (
    fastexcel.FastExcelError,
    ElementTree.ParseError,
    zipfile.BadZipFile,
    zlib.error,
    # zipfile raises these for a part that is absent, cut short, encrypted or oddly packed.
    KeyError,
    EOFError,
    RuntimeError,
    ValueError,
)


def read_workbook(data: bytes, path: Path, wanted: Wanted, sheet: str | None) -> Cells:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_archive(archive, path)
            parts = _sheet_parts(archive)
            opened = [name for name in parts if sheet is None or folded(name) == folded(sheet)]
            _check_sheet_sizes(archive, [(name, parts[name]) for name in opened], path)
            book = fastexcel.read_excel(data)
            name = _choose_sheet(book, list(parts), path, wanted, sheet)
            return _read_sheet(book, name, archive.read(parts[name]), path, wanted)
    except _DAMAGE as error:
        raise EbaError(
            "is not an xlsx workbook, or is damaged",
            file=path,
            remedy="Save it again as xlsx or CSV. If it is an archive, unpack it.",
        ) from error


def unpacked(data: bytes, path: Path) -> bytes:
    """The one file in a zip archive, which is how survey tools hand over an export."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if not _NO_TABLE.search(name)]
            if not names or any(name.endswith(".xml") for name in names):
                return data
            if len(names) > 1:
                cause = f"is an archive of several files: {listed(names)}"
                raise EbaError(cause, file=path, remedy="Unpack it, and name one of them.")
            check_count(archive.getinfo(names[0]).file_size, LARGEST_TABLE, "bytes", path)
            return archive.read(names[0])
    except _DAMAGE:
        return data  # Reading it as a workbook then says what is wrong.


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet of cells is. A chart can be a sheet too, and is left out."""
    targets = {
        link.attrib["Id"]: link.attrib["Target"]
        for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        if link.attrib["Type"].endswith("/worksheet")
    }
    return {
        sheet.attrib["name"]: "xl/" + targets[link].lstrip("/").removeprefix("xl/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for attribute, link in sheet.attrib.items()
        if attribute.endswith("}id") and link in targets
    }


def _choose_sheet(
    book: fastexcel.ExcelReader,
    names: list[str],
    path: Path,
    wanted: Wanted,
    asked: str | None,
) -> str:
    if asked is not None:
        same = [name for name in names if name == asked]
        fitting = same or [name for name in names if folded(name) == folded(asked)]
    elif len(names) == 1:
        fitting = names
    else:
        headers = {
            name: find_header(_load(book, name, "string", ROWS_SEARCHED)[0].rows(), wanted)
            for name in names
        }
        fitting = [name for name in names if headers[name].complete]
        # With no fit, the likeliest sheet is read, so that the error lists its columns.
        fitting = fitting or sorted(names, key=lambda n: headers[n].likeness, reverse=True)[:1]
    if len(fitting) == 1:
        return fitting[0]
    cause = (
        f"several sheets fit: {listed(fitting)}"
        if fitting
        else f"has no sheet {quoted(asked or '')}. Its sheets are: {listed(names)}"
    )
    raise EbaError(cause, file=path, remedy=f"Choose one with {flag('sheet')}.")


def _read_sheet(
    book: fastexcel.ExcelReader, name: str, xml: bytes, path: Path, wanted: Wanted
) -> Cells:
    at = Origin(path, f"sheet {quoted(name)}, row", wanted.private)
    text, first_column = _load(book, name, "string")
    if text.is_empty():
        place = f"sheet {quoted(name)}"
        raise EbaError("is empty", file=path, place=place, remedy="Save or export it again.")
    text = _with_error_cells(text, first_column, xml)
    header = find_header(text.head(ROWS_SEARCHED).rows(), wanted)
    names = [""] * first_column + list(header.names)  # so that a message counts columns from A
    aliases = {name: [i + first_column for i in each] for name, each in header.aliases.items()}
    place = f"{at.unit} {header.row + 1}"
    located = locate_columns(names, wanted, path, place, header.is_certain, aliases)
    indexes = {column: index - first_column for column, index in located.items()}

    grid = text.with_columns(pl.int_range(1, pl.len() + 1).alias(POSITION))
    required = [indexes[column] for column in wanted.required]
    grids.check_rows_above(grid, header.row, required, indexes.values(), at)
    rows = grids.data_rows(grid, header)
    grids.check_only_data(rows, header, required, at)
    _check_no_sums(xml, rows[POSITION], [index + 1 for index in located.values()], at)
    shown = _resolve_merged_cells(
        xml, text, first_column, rows[POSITION], indexes, wanted.required, at
    )

    # fastexcel rounds a number that it reads as text, and parses text that it reads as a number.
    # Only its reading as booleans tells the two apart: text then comes back null.
    numbers, truths = _load(book, name, "float")[0], _load(book, name, "boolean")[0]
    columns = {}
    for column, i in indexes.items():
        own, number, truth = (each[:, i][shown[column] - 1] for each in (text, numbers, truths))
        is_number = truth.is_not_null() & ~own.is_in(["true", "false"])
        stored = pl.select(pl.when(is_number).then(number)).to_series()
        columns[column] = Column(column, at, rows[POSITION], own, stored)
    if header.export:
        columns = as_respondents(header.export, columns, indexes, rows, wanted)
    others = [rows[:, i] for i in range(text.width) if i not in indexes.values()]
    return Cells(columns, usual_decimal=None, others=others, is_typed=True)


def _load(
    book: fastexcel.ExcelReader,
    name: str,
    kind: Literal["string", "float", "boolean"],
    row_count: int | None = None,
) -> tuple[pl.DataFrame, int]:
    """The cells from row 1 on, and the number of empty columns to their left."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=row_count, dtypes=kind)
    frame = sheet.to_polars().with_columns(trimmed(pl.col(pl.String)))
    return frame, min((column.absolute_index for column in sheet.selected_columns), default=0)


def _with_error_cells(text: pl.DataFrame, first_column: int, xml: bytes) -> pl.DataFrame:
    """fastexcel reads #DIV/0! as an empty cell, which would pass for a missing value."""
    by_column: dict[int, dict[int, str]] = {}
    for letters, row, value in _error_cells(xml):
        column = _column_number(letters)
        if 0 < column - first_column <= text.width and int(row) <= text.height:
            by_column.setdefault(column - first_column - 1, {})[int(row) - 1] = value
    return text.with_columns(
        text[:, index].clone().scatter(list(cells), list(cells.values()))
        for index, cells in by_column.items()
    )


def _error_cells(xml: bytes) -> Iterator[tuple[bytes, bytes, str]]:
    if b't="e"' in xml:
        for letters, row, value in _ERROR_CELL.findall(xml):
            yield letters, row, value.decode(errors="replace")
    if b"f>" in xml:
        for letters, row in _UNCALCULATED_CELL.findall(xml):
            yield letters, row, _UNCALCULATED


# Formulas and merged cells.


def _resolve_merged_cells(
    xml: bytes,
    text: pl.DataFrame,
    first_column: int,
    positions: pl.Series,
    indexes: Mapping[str, int],
    required: Collection[str],
    at: Origin,
) -> dict[str, pl.Series]:
    """For each column, the row whose value shows at each position: a merged cell's first."""
    merges = [
        (_column_number(left) - first_column - 1, int(top), _column_number(right), int(bottom))
        for left, top, right, bottom in _MERGED.findall(xml)
    ]
    if not merges or positions.is_empty():
        return dict.fromkeys(indexes, positions)
    ranges = pl.DataFrame(merges, ["left", "top", "right", "bottom"], orient="row").sort("top")
    ranges = ranges.filter(pl.col("top") > 0, pl.col("left") >= 0)
    row, top, left = pl.col("row"), pl.col("top"), pl.col("left")
    shown = {}
    for column, index in indexes.items():
        cells = pl.DataFrame({"row": positions, "own": text[:, index].gather(positions - 1)})
        over = ranges.filter(left <= index, pl.col("right") > first_column + index)
        cells = cells.join_asof(over, left_on="row", right_on="top")
        is_covered = (row <= pl.col("bottom")) & (pl.col("own") == "")
        # A value merged across columns is a heading or a remark, and one from above is a header.
        misfits = cells.filter(is_covered, (left < index) | (top < positions[0]))
        for each in misfits.iter_rows(named=True):
            if not re.match(MISSING, text[each["top"] - 1, each["left"]]):
                other = "another column" if each["left"] < index else "the header"
                raise at.error(each["row"], f"the cell is merged with {other}", _UNMERGE, column)
        shown[column] = cells.select(pl.when(is_covered).then(top).otherwise(row)).to_series()
    is_repeat = pl.all_horizontal(shown[column] != positions for column in required or indexes)
    if len(repeats := positions.filter(pl.select(is_repeat).to_series())):
        cause = "its cells are merged with those above, so it may or may not be a case of its own"
        raise at.error(repeats[0], cause, _UNMERGE)
    return shown


def _check_no_sums(xml: bytes, positions: pl.Series, columns: Collection[int], at: Origin) -> None:
    """Finds an unlabelled totals row by its formula. `columns` count from A as 1."""
    if b"f>" not in xml or positions.is_empty():
        return
    for letters, row, last_summed in _SUM_OF_OWN_COLUMN.findall(xml):
        is_read = _column_number(letters) in columns and int(row) in positions
        # Excel writes a formula that was dragged along a row in its first cell only.
        if positions[0] < int(last_summed) < int(row) and (is_read or int(row) == positions[-1]):
            cause = f"the formula in {(letters + row).decode()} makes this look like a totals row"
            remedy = "Delete the row or, if it is data, paste its values in place of formulas."
            raise at.error(int(row), cause, remedy)


# Size limits. A few kilobytes of zipped XML can describe a vast sheet. fastexcel allocates the
# whole rectangle around its cells, and ends the process if it cannot.


def _check_archive(archive: zipfile.ZipFile, path: Path) -> None:
    check_unpacked(sum(part.file_size for part in archive.infolist()), path)
    # A part that is larger than it says fails its checksum here.
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(damaged)


def _check_sheet_sizes(
    archive: zipfile.ZipFile, parts: Iterable[tuple[str, str]], path: Path
) -> None:
    shared = _shared_lengths(archive)
    for name, part in parts:
        rows, columns, text = _extent(archive.read(part), shared)
        check_unpacked(text, path)
        if columns > MOST_COLUMNS or rows * columns > MOST_SHEET_CELLS:
            raise EbaError(
                f"reaches to row {rows:,} and column {columns:,}, "
                f"past the limit of {MOST_SHEET_CELLS:,} cells or {MOST_COLUMNS:,} columns",
                file=path,
                place=f"sheet {quoted(name)}",
                remedy="Delete any stray cell far from the table (Ctrl+End finds it), or use CSV.",
            )


@cache
def _column_number(letters: bytes) -> int:
    """A is 1."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1]))


def _shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    """The length of each shared string, which is stored once however many cells hold it."""
    names = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    xml = b"".join(map(archive.read, names))
    if (declared := _DECLARED_TEXTS.search(xml)) and int(declared[1]) > MOST_SHEET_CELLS:
        raise zipfile.BadZipFile("it declares more texts than a sheet has cells")
    return list(map(len, _SHARED_TEXT_END.split(xml)))


def _extent(xml: bytes, shared: list[int]) -> tuple[int, int, int]:
    """The last row and column that hold anything, and the bytes of shared text in the cells."""
    row = column = rows = columns = text = 0
    for match in _ROW_OR_CELL.finditer(xml):
        kind, attributes, letters, number, value = match.groups()
        if kind == b"row":
            row, column = int(number) if number else row + 1, 0
            continue
        column = _column_number(letters) if letters else column + 1
        if not attributes.endswith(b"/"):  # Such a cell has only a format.
            rows, columns = max(rows, int(number) if number else row), max(columns, column)
            if value and b't="s"' in attributes and int(value) < len(shared):
                text += shared[int(value)]
    return rows, columns, text
