"""Reads the formats whose cells have types and whose rows are all data: JSON and Parquet."""

import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from eba.core.errors import EbaError
from eba.files import sizes
from eba.files.cells import Cells, Column, Origin, trimmed
from eba.files.decoding import quoted
from eba.files.documents import json_error, object_with_unique_keys
from eba.files.headers import Wanted, folded, locate_columns
from eba.files.survey_headers import IMPORT_ID

# Unlike a document, a table may hold NaN: it is how Python writes a missing number.
_PARSER = json.JSONDecoder(object_pairs_hook=object_with_unique_keys)
_ONE_OBJECT_A_ROW = 'Write a list of objects, or one object a line, such as {"id": 1, "score": 2}.'
_ONE_VALUE_A_CELL = "Give each row one plain value in this column."


def read_parquet(data: bytes, path: Path, wanted: Wanted) -> Cells:
    at = Origin(path, "row", wanted.private)
    try:
        names = list(pl.read_parquet_schema(io.BytesIO(data)))
        found = {column: names[i] for column, i in locate_columns(names, wanted, path).items()}
        rows = pl.scan_parquet(io.BytesIO(data)).select(pl.len()).collect().item()
        sizes.check_shape(rows, len(found), path)
        frame = pl.read_parquet(io.BytesIO(data), columns=sorted(set(found.values())))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        remedy = "Copy or export it again."
        raise EbaError("is a damaged Parquet file", file=path, remedy=remedy) from error
    # Cells that repeat a text share it until they are trimmed.
    sizes.check_unpacked(sum(map(_bytes_of_text, frame)), path)
    positions = pl.int_range(1, len(frame) + 1, eager=True)
    columns = [typed_column(column, at, positions, frame[name]) for column, name in found.items()]
    return typed_cells(columns)


def _bytes_of_text(values: pl.Series) -> int:
    if values.dtype in (pl.Categorical, pl.Enum):
        counts = values.drop_nulls().alias("label").value_counts()
        return sum(len(label.encode()) * count for label, count in counts.iter_rows())
    return int(values.str.len_bytes().cast(pl.Int64).sum()) if values.dtype == pl.String else 0


def read_json_rows(text: str, path: Path, wanted: Wanted) -> Cells:
    if text.lstrip().startswith("["):
        at = Origin(path, "item", wanted.private)
        rows = _parse(text, at)
        positions = pl.int_range(1, len(rows) + 1, eager=True)
    else:
        at = Origin(path, "line", wanted.private)
        sizes.check_shape(text.count("\n", 0, -1), 1, path)
        by_line = _parse_lines(text, at)
        rows, positions = list(by_line.values()), pl.Series(list(by_line))
    if not rows:
        raise EbaError("has no rows", file=path, remedy=_ONE_OBJECT_A_ROW)
    if set(map(type, rows)) != {dict}:
        stray = next(index for index, row in enumerate(rows) if not isinstance(row, dict))
        raise at.error(positions[stray], "is not a JSON object", _ONE_OBJECT_A_ROW)

    keys = list(dict.fromkeys(key for row in rows for key in row))
    columns = []
    # Keys that only some rows have may be ids.
    are_names = wanted.private and len(rows) > 1 and all(len(row) == len(keys) for row in rows)
    indexes = locate_columns(keys, wanted, path, are_names=are_names)
    sizes.check_shape(len(rows), len(indexes), path)
    spellings: dict[str, list[str]] = {}
    for key in keys:
        spellings.setdefault(folded(key), []).append(key)
    for column, index in indexes.items():
        _check_spelling(keys[index], spellings[folded(keys[index])], rows, at, positions)
        columns.append(_from_values(column, at, positions, [row.get(keys[index]) for row in rows]))
    return typed_cells(columns)


def _parse(text: str, at: Origin, first_line: int = 1) -> Any:
    try:
        return _PARSER.decode(text)
    except (ValueError, RecursionError) as error:
        raise json_error(
            error, text, at.file, first_line=first_line, allow_nan=True, private=at.private
        ) from error


def _parse_lines(text: str, at: Origin) -> dict[int, Any]:
    lines = text.replace("\n\ufeff", "\n").split("\n")
    if next(filter(str.strip, lines), "").strip() == "{":
        raise EbaError("is one JSON object, not a table", file=at.file, remedy=_ONE_OBJECT_A_ROW)
    return {n: _parse(line, at, n) for n, line in enumerate(lines, start=1) if line.strip()}


def _check_spelling(
    key: str, alike: list[str], rows: list[dict[str, Any]], at: Origin, positions: pl.Series
) -> None:
    """A row that spells a key in another way would seem to lack the value."""
    for other in alike:
        if other != key:
            for position, row in zip(positions, rows, strict=True):
                if other in row and key not in row:
                    cause = f"has the key {quoted(other)} where other rows have {quoted(key)}"
                    raise at.error(position, cause, "Spell it the same way in every row.")


def _from_values(name: str, at: Origin, positions: pl.Series, values: list[Any]) -> Column:
    kinds = set(map(type, values)) - {type(None)}
    if kinds & {list, dict}:
        row = next(index for index, value in enumerate(values) if isinstance(value, list | dict))
        raise at.error(positions[row], "holds a list or an object", _ONE_VALUE_A_CELL, name)
    for plain, dtype in (({str}, pl.String), ({int}, pl.Int64), ({int, float}, pl.Float64)):
        if kinds <= plain:
            try:
                return typed_column(name, at, positions, pl.Series(values, dtype=dtype))
            except (TypeError, ValueError, OverflowError):
                break  # an integer beyond 64 bits, or half of a surrogate pair
    text = pl.Series([_spelled(value) for value in values], dtype=pl.String)
    stored = pl.Series([v if isinstance(v, float) else None for v in values], dtype=pl.Float64)
    return Column(name, at, positions, pl.select(trimmed(pl.lit(text))).to_series(), stored)


def _spelled(value: str | float | None) -> str:
    if isinstance(value, str):
        return value.encode("utf-8", "backslashreplace").decode()
    if value is None or value != value:
        return ""
    return json.dumps(value).removesuffix(".0")


def typed_column(name: str, at: Origin, positions: pl.Series, values: pl.Series) -> Column:
    if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Duration):
        raise EbaError(
            f"holds values of type {values.dtype.base_type()}, which are neither text nor numbers",
            file=at.file,
            place=f"column {quoted(name)}",
            remedy=_ONE_VALUE_A_CELL,
        )
    if values.dtype.is_float():
        values = values.fill_nan(None)
    text = values.cast(pl.String)
    if values.dtype.is_numeric():
        read = Column(name, at, positions, text.str.replace(r"\.0+$", "").fill_null(""), values)
        return replace(read, exact_below=2.0**24) if values.dtype == pl.Float32 else read
    return Column(name, at, positions, pl.select(trimmed(pl.lit(text))).to_series(), untrimmed=text)


def typed_cells(columns: list[Column]) -> Cells:
    """A program wrote these rows, so none is taken for a title, a total or a note."""
    columns[0].refuse(
        columns[0].text.head(2).str.contains(IMPORT_ID),
        "this row and any above it are from the header of a Qualtrics export",
        "Leave them out, or give the export itself.",
    )
    return Cells({column.name: column for column in columns}, usual_decimal=".", is_typed=True)
