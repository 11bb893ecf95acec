"""Refuses a table that is over the size limits, before it is loaded into memory."""

from pathlib import Path

import polars as pl

from eba.core import limits
from eba.core.errors import EbaError
from eba.files.cells import Origin

_SPLIT_IT = "Keep only the rows and columns that are needed."


def check_shape(rows: int, columns: int, path: Path) -> None:
    check_count(rows, limits.MOST_ROWS, "rows", path)
    check_count(columns, limits.MOST_COLUMNS, "columns", path)
    check_count(rows * columns, limits.MOST_CELLS, "cells", path)


def check_count(count: int, limit: int, things: str, path: Path) -> None:
    if count > limit:
        raise EbaError(
            f"has more {things} than the limit of {limit:,}", file=path, remedy=_SPLIT_IT
        )


def check_unpacked(size: int, path: Path) -> None:
    if size > limits.LARGEST_UNPACKED:
        limit = limits.LARGEST_UNPACKED // limits.MEBIBYTE
        raise EbaError(
            f"unpacks to more than the limit of {limit:,} MiB", file=path, remedy=_SPLIT_IT
        )


def check_lines(text: str, at: Origin) -> None:
    start, longest = 0, limits.LONGEST_TABLE_LINE
    while len(text) - start > longest:
        end = text.rfind("\n", start, start + longest + 1)
        if end < 0:
            cause = f"is longer than the limit of {longest:,} characters"
            remedy = "Check that this is a table, with a line for each row."
            raise at.error(text.count("\n", 0, start) + 1, cause, remedy)
        start = end + 1


def check_cells(text: pl.Series, positions: pl.Series, column: str, at: Origin) -> None:
    longest = limits.LONGEST_CELL
    # Counting bytes is free, and no cell has more characters than bytes.
    if (text.str.len_bytes() > longest).any():
        rows = (text.str.len_chars() > longest).arg_true()
        if not rows.is_empty():
            cause = f"the cell is longer than the limit of {longest:,} characters"
            raise at.error(positions[rows[0]], cause, "Shorten it, or close its quotes.", column)
