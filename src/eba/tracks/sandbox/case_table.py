"""A sandbox's cases from a table, one in each row."""

import re
import sys
from collections.abc import Callable, Mapping
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import python_keywords
from eba.files.cells import MISSING, DateOrder, DecimalMark
from eba.files.documents import parse_json
from eba.files.headers import folded, listed
from eba.files.tables import FLAGS, Table, read_table
from eba.tracks.sandbox.definition import Case

_OPTIONAL = ("group", "cluster", "user")
_TURN = re.compile(r"turn ?(\d+)")
_NAMES_AN_ID = re.compile(r"(?i:(^|[\W_])(id|code|zip|phone|sku))$|[a-z]I[dD]$")
_ONLY_AN_ID = r"^(0[0-9]+|\+?[0-9]{16,}|\+[0-9]{7,})$"
# With a currency or a percent sign too, so that such a column is refused and not left as text.
_LIKE_A_NUMBER = (
    r"^[-+\u2212(\p{Sc}\s]*([0-9]+([.,'\u2019\s][0-9]{3})*([.,][0-9]*)?|[.,][0-9]+)"
    r"([eE][-+]?[0-9]+)?[%)\p{Sc}\s]*$"
)
_WHOLE = r"^[-+\u2212]?[0-9]+([.,'\u2019\s][0-9]{3})*$"
_FLAG_WORDS = [word for word in FLAGS if len(word) > 1 and word.isalpha() and "check" not in word]
_AS_TEXT = "If the column is text, say so in types."


def read_cases(
    file: str | PathLike[str],
    *,
    id: str = "id",
    task: str = "task",
    types: Mapping[str, type] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: DecimalMark | None = None,
    dates: DateOrder | None = None,
) -> list[Case]:
    """One `eba.Case` for each row of a table.

    The columns group, cluster, user, and turn_1, turn_2 and so on, fill those fields. All others
    make up the state, a dict in which a blank cell is None.

    Args:
        file: CSV, xlsx, JSON or Parquet. A relative path starts at the file that makes this call.
        id: The column of the cases' names.
        task: The column of the user's first messages.
        types: By column: str, int, float, bool, date, or list or dict for JSON. Default: what most
            of its cells are. Dates, and ids such as 007, are text.
        sheet: The sheet of a workbook.
        encoding: Such as "cp1250". Default: detected.
        decimal: "." or ",", where the file leaves it open.
        dates: "dmy", "mdy" or "ymd", where the file leaves it open.

    Returns:
        The cases, in the order of their rows.

    Example:
        eba.read_cases("cases.csv", types={"order": str})
    """
    caller = sys._getframe(1).f_globals.get("__file__") or "."
    path = Path(caller).parent / Path(file).expanduser()
    with python_keywords(dict.fromkeys(("sheet", "encoding", "decimal", "dates"), False)):
        table = read_table(
            path,
            [id, task],
            optional=[name for name in _OPTIONAL if name not in (id, task)],
            others=True,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
            dates=dates,
        )
        return _cases(table, path, id, task, types or {})


def _cases(table: Table, path: Path, id: str, task: str, types: Mapping[str, type]) -> list[Case]:
    others = [name for name in table.columns if name not in (id, task)]
    turns = {name: int(found[1]) for name in others if (found := _TURN.fullmatch(folded(name)))}
    of_state = [name for name in others if name not in (*_OPTIONAL, *turns)]
    for name, kind in types.items():
        if name not in of_state:
            cause = f"types names {name!r}, and the columns of the state are: {listed(of_state)}"
            raise EbaError(cause, file=path)
        if kind not in _READERS:
            remedy = f"Choose: {', '.join(each.__name__ for each in _READERS)}."
            raise EbaError(f"types gives {kind!r} for {name!r}", remedy=remedy)
    ids, tasks = table.labels(id), table.texts(task)
    is_repeat = ~pl.Series(ids).is_first_distinct()
    table.refuse(id, is_repeat, "{} is also the id of an earlier row", "Give each case its own.")
    table.refuse(task, pl.Series(tasks) == "", "the task is blank", "Fill it in.")
    said = [table.texts(name) for name in sorted(turns, key=turns.__getitem__)]
    if "user" in others and said:
        has_both = [
            any(row[1:]) and bool(row[0]) for row in zip(table.texts("user"), *said, strict=True)
        ]
        table.refuse("user", pl.Series(has_both), "this row has turns as well", "Keep one.")
    fields = {name: _texts(table, name) for name in _OPTIONAL if name in others}
    state = {name: _read(table, name, types.get(name)) for name in of_state}
    return [
        Case(
            ids[row],
            tasks[row],
            {name: values[row] for name, values in state.items()},
            turns=[each[row] for each in said if each[row]],
            **{name: values[row] for name, values in fields.items()},
        )
        for row in range(len(table))
    ]


def _read(table: Table, name: str, kind: type | None) -> list[Any]:
    try:
        return _READERS[kind or _likely_type(table, name)](table, name)
    except EbaError as error:
        if kind is None:
            error.remedy = f"{(error.remedy or '').rstrip('.')}. {_AS_TEXT}"
        raise


def _likely_type(table: Table, name: str) -> type:
    """By most of its cells, so that a slip in one is refused and does not turn all into text."""
    text = table.column(name).text
    text = text.filter(~text.str.contains(MISSING))
    if text.is_empty() or _NAMES_AN_ID.search(name) or text.str.contains(_ONLY_AN_ID).any():
        return str
    shares: dict[type, pl.Series] = {
        bool: text.str.to_lowercase().is_in(_FLAG_WORDS),
        float: text.str.contains(_LIKE_A_NUMBER),
        dict: text.str.contains(r'(?s)^(\{\s*["}]|\[\s*([-"\[\]{0-9]|true|false|null)).*'),
    }
    kind = next((kind for kind, fits in shares.items() if 2 * fits.sum() > len(text)), str)
    if kind is float and text.str.contains(_WHOLE).all():
        return (
            int if all(each is None or each.is_integer() for each in _floats(table, name)) else kind
        )
    return kind


def _texts(table: Table, name: str) -> list[Any]:
    return [each or None for each in table.name_series(name)]


def _floats(table: Table, name: str) -> list[Any]:
    return pl.Series(table.numbers(name)).fill_nan(None).to_list()


def _integers(table: Table, name: str) -> list[Any]:
    numbers = pl.Series(table.numbers(name), nan_to_null=True)
    is_inexact = ((numbers % 1 != 0) | (numbers.abs() >= 2**53)).fill_null(False)
    table.refuse(name, is_inexact, "{} is no whole number of up to 15 digits", "Correct the cell.")
    return numbers.cast(pl.Int64).to_list()


def _documents(table: Table, name: str) -> list[Any]:
    column, values = table.column(name), []
    for position, text in zip(column.positions, column.text, strict=True):
        try:
            values.append(parse_json(text, column.origin.file) if text else None)
        except EbaError as error:
            raise column.origin.error(position, error.cause, "Correct the cell.", name) from error
    return values


_READERS: dict[type, Callable[[Table, str], list[Any]]] = {
    str: _texts,
    int: _integers,
    float: _floats,
    bool: Table.flags,
    date: Table.dates,
    list: _documents,
    dict: _documents,
}
