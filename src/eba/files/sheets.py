"""Writes tables that people open in a spreadsheet, in which text must never run as a formula."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.files.overwriting import check_output

Value = str | float | bool | None
Columns = Mapping[str, Sequence[Value]]

LONGEST_CELL = 32_767 // 2
"""Excel counts in UTF-16, where a character may take two of a cell's 32,767 units."""
MOST_ROWS = 1_048_575

_LIKE_A_FORMULA = r"['\s]*[=+\-@\uff1d\uff0b\uff0d\uff20\t\r]"
_NEGATIVE_NUMBER = r"-[0-9]+([.,][0-9]+)?"


def escaped(text: str) -> str:
    """Puts a ' before what looks like a formula, even one that has a ', so it can be undone."""
    is_risky = re.match(_LIKE_A_FORMULA, text) and not re.fullmatch(_NEGATIVE_NUMBER, text)
    return f"'{text}" if is_risky else text


def unescaped(text: str) -> str:
    """The inverse of `escaped`."""
    return text[1:] if text.startswith("'") and escaped(text[1:]) == text else text


def check_new(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        remedy = f"End its name in {' or '.join(suffixes)}."
        raise EbaError("is not a kind of file that can be written here", file=path, remedy=remedy)
    remedy = "It is never overwritten. Choose another name, or delete it if you do not need it."
    check_output(path, remedy=remedy)


def write_new_table(path: Path, columns: Columns) -> None:
    """The suffix sets the format. No file is ever replaced, because it may hold someone's work."""
    writers = {".csv": _as_csv, ".xlsx": _as_workbook, ".jsonl": _as_json_lines}
    check_new(path, list(writers))
    if path.suffix.lower() == ".xlsx" and max(map(len, columns.values())) > MOST_ROWS:
        raise EbaError("would have too many rows for a workbook", file=path, remedy="Write CSV.")
    data = writers[path.suffix.lower()](columns)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("xb")
        try:
            with file:
                file.write(data)
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        remedy = "Check the folder's rights and free space, then run the same command again."
        raise EbaError(f"cannot be written: {error.strerror}", file=path, remedy=remedy) from error


def _as_json_lines(columns: Columns) -> bytes:
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return "".join(json.dumps(row, allow_nan=False) + "\n" for row in rows).encode()


def _as_csv(columns: Columns) -> bytes:
    def cell(value: Value) -> Value:
        if isinstance(value, bool):
            return json.dumps(value)
        # With a NUL in it, a file is no longer read as text.
        return escaped(value.replace("\0", "\u2400")) if isinstance(value, str) else value

    text = io.StringIO(newline="")
    # Quotes keep a semicolon or tab in a reply from starting a cell, where those also separate.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(cell, row) for row in [columns, *zip(*columns.values(), strict=True)])
    # Without the byte-order mark, Excel does not read UTF-8.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _as_workbook(columns: Columns) -> bytes:
    from xlsxwriter import Workbook

    data = io.BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        heading = book.add_format({"bold": True})
        # The format @ keeps text from turning into a formula when someone edits its cell.
        prose = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        other = book.add_format({"valign": "top"})
        for index, (name, values) in enumerate(_in_cells_that_fit(columns)):
            longest = max(len(str(value)) for value in [name, *values])
            sheet.set_column(index, index, min(max(longest + 2, 12), 90), other)
            for row, value in enumerate([name, *values]):
                style = prose if row else heading
                if not isinstance(value, str):
                    sheet.write(row, index, value, other)
                elif value.startswith("<r>") and value.endswith("</r>"):
                    # XlsxWriter would take this for its own markup, and copy it into the XML.
                    sheet.write_rich_string(row, index, value[0], value[1], value[2:], style)
                else:
                    sheet.write_string(row, index, value, style)
    return data.getvalue()


def _in_cells_that_fit(columns: Columns) -> list[tuple[str, Sequence[Value]]]:
    """Text that is too long for a cell goes on in further columns."""
    fitted: list[tuple[str, Sequence[Value]]] = []
    for name, values in columns.items():
        longest = max((len(value) for value in values if isinstance(value, str)), default=0)
        for part, start in enumerate(range(0, longest or 1, LONGEST_CELL), start=1):
            pieces = [
                value[start : start + LONGEST_CELL] or None if isinstance(value, str) else value
                for value in (v if part == 1 or isinstance(v, str) else None for v in values)
            ]
            fitted.append((name if part == 1 else f"{name} (part {part})", pieces))
    return fitted
