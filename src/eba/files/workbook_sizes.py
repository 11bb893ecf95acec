"""What a workbook would take in memory, which a few kilobytes of zipped XML can make vast.

fastexcel lays out the whole rectangle around a sheet's cells, and ends the process if it cannot.
"""

import re
import zipfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.limits import MOST_COLUMNS, MOST_SHEET_CELLS
from eba.files.decoding import quoted
from eba.files.sizes import check_unpacked

_ROW_OR_CELL = re.compile(
    rb"""<(?:\w++:)?(row|c)(?=[\s/>])
    ((?:[^<>]*?\sr\s*+=\s*+["']([A-Za-z]{0,9})(\d{1,20}))?[^<>]*+)>
    (?:\s*+<(?:\w++:)?v>(\d{1,20})<)?""",
    re.VERBOSE,
)
_SHARED_TEXT_END = re.compile(rb"</(?:\w++:)?si>|<(?:\w++:)?si\s*+/>")
_DECLARED_TEXTS = re.compile(rb"""uniqueCount\s*+=\s*+["'](\d++)""")


def check_archive(archive: zipfile.ZipFile, path: Path) -> None:
    check_unpacked(sum(part.file_size for part in archive.infolist()), path)
    # A part that is larger than it says fails its checksum here.
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(damaged)


def check_sheets(archive: zipfile.ZipFile, parts: Iterable[tuple[str, str]], path: Path) -> None:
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
def column_number(letters: bytes) -> int:
    """A is 1."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1]))


def _shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    """A text is stored once, however many cells hold it."""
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
        column = column_number(letters) if letters else column + 1
        if not attributes.endswith(b"/"):  # Such a cell has only a format.
            rows, columns = max(rows, int(number) if number else row), max(columns, column)
            if value and b't="s"' in attributes and int(value) < len(shared):
                text += shared[int(value)]
    return rows, columns, text
