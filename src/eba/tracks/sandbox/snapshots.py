"""Copies a state, and tells whether it has changed. Both take time in proportion to its size."""

import io
import pickle
import sqlite3
from contextlib import closing, suppress
from copy import deepcopy
from pathlib import Path, PurePath
from types import FunctionType
from typing import Any, NoReturn

_TABLES = """SELECT printf('"%w"', name) FROM sqlite_master WHERE type = 'table'"""
_VERSIONS = "SELECT * FROM pragma_schema_version, pragma_data_version"
_DATABASE_ENDINGS = (".db", ".sqlite", ".sqlite3")


def copied(value: Any) -> Any:
    """`deepcopy`, which for built-in types alone is many times quicker through pickle."""
    buffer = io.BytesIO()
    try:
        _BuiltInsOnly(buffer).dump(value)
    except (pickle.PicklingError, RecursionError):
        return deepcopy(value)
    return pickle.loads(buffer.getvalue())


class _BuiltInsOnly(pickle.Pickler):
    def reducer_override(self, value: Any) -> NoReturn:
        raise pickle.PicklingError


class Fingerprints:
    """Of one state. Equal values give equal ones, whichever objects they share."""

    def __init__(self, *, with_files: bool) -> None:
        self._pickler = _WithFiles if with_files else _ToCompare
        self._read: dict[sqlite3.Connection, tuple[object, object]] = {}

    def of(self, value: Any) -> object:
        # Only a state with a cycle needs the slower way, which notes what is shared.
        for is_fast in (True, False):
            pickler = self._pickler(buffer := io.BytesIO(), is_fast=is_fast)
            with suppress(Exception):
                pickler.dump(value)
                return buffer.getvalue(), list(map(self._rows, pickler.databases))
        return None

    def _rows(self, database: sqlite3.Connection) -> object:
        """Its own count of changes includes repeats and rollbacks, so it only says when to look."""
        cursor = database.cursor()
        cursor.row_factory = None
        counts = database.total_changes, cursor.execute(_VERSIONS).fetchall()
        version = counts, database.in_transaction
        if self._read.get(database, (None,))[0] != version:
            self._read[database] = version, tables_of(database)
        return self._read[database][1]


class _ToCompare(pickle.Pickler):
    """What it writes is never loaded, so it can take what pickle refuses."""

    def __init__(self, file: io.BytesIO, *, is_fast: bool) -> None:
        super().__init__(file)
        self.fast = is_fast
        self.databases: list[sqlite3.Connection] = []

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, sqlite3.Connection):
            self.databases.append(value)
            return tuple, ()
        if isinstance(value, FunctionType):
            return str, (value.__qualname__, *(c.cell_contents for c in value.__closure__ or ()))
        if isinstance(value, type) and value.__module__ != "builtins":
            return str, (value.__qualname__,)
        return NotImplemented


class _WithFiles(_ToCompare):
    """The path of an SQLite file stands for its rows."""

    def persistent_id(self, value: Any) -> str | None:
        is_named = isinstance(value, str | PurePath) and str(value).endswith(_DATABASE_ENDINGS)
        if not (is_named and Path(value).is_file()):
            return None
        address = f"{Path(value).resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True, timeout=0)) as database:
            return repr(tables_of(database))


def tables_of(database: sqlite3.Connection) -> dict[str, tuple[list[str], list[Any]]]:
    """Each table's columns and rows."""
    cursor, tables = database.cursor(), {}
    cursor.row_factory = None
    for (name,) in cursor.execute(_TABLES).fetchall():
        rows = cursor.execute(f"SELECT * FROM {name}").fetchall()
        tables[name] = [column[0] for column in cursor.description], rows
    return tables
