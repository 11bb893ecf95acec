"""Saves a data frame as a temporary file, so that it passes the same checks as any table."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from eba.core.errors import EbaError

Table = Any
"""A path, or a pandas or Polars data frame."""
NAME = "data frame"


def is_frame(path: Path) -> bool:
    """Whether the path stands for a data frame, which has no name of its own."""
    return path.name == NAME


@contextmanager
def as_file(table: Table, argument: str) -> Iterator[Path]:
    if isinstance(table, str | os.PathLike):
        yield Path(table)
        return
    with TemporaryDirectory() as scratch:
        path, name = Path(scratch, NAME), f"the {NAME} in {argument}="
        _in_polars(table, argument).write_parquet(path)
        try:
            yield path
        except EbaError as error:
            _rename(error, str(path), name)
            raise


def _rename(error: EbaError, old: str, new: str) -> None:
    """The temporary file's path would mean nothing to the caller."""
    error.cause = error.cause.replace(old, new)
    error.file = error.file and error.file.replace(old, new)
    error.remedy = error.remedy and error.remedy.replace(old, new)
    error.details = [line.replace(old, new) for line in error.details]
    error.args = (error.cause,)


def _in_polars(table: Table, argument: str) -> pl.DataFrame:
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        return table.lazy().collect()
    import pandas as pd

    if not isinstance(table, pd.DataFrame):
        remedy = "Give a path, or a pandas or Polars data frame."
        raise EbaError(f"{argument}= is of type {type(table).__name__}", remedy=remedy)
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(levels) if levels else table
    names = [str(name) for name in table.columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise EbaError(f"{argument}= has two columns {twice[0]!r}", remedy="Rename one.")
    return pl.DataFrame([_column(str(name), column) for name, column in table.items()])


def _column(name: str, column: Any) -> pl.Series:
    """Polars' own conversion needs pyarrow for text, which EBA does not depend on."""
    values = column.astype(object).where(column.notna(), None).tolist()
    try:
        series = pl.Series(name, values)
        if series.dtype != pl.Object and len(set(map(type, values)) - {type(None)}) <= 1:
            return series
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass
    # Mixed cells are read from their text, as in a CSV file.
    return pl.Series(name, [None if each is None else str(each) for each in values], pl.String)
