"""Copies a state, and tells whether it has changed. Both take time in proportion to its size."""

import io
import marshal
import pickle
import sqlite3
from contextlib import suppress
from copy import deepcopy
from typing import Any, NoReturn

_TABLES = """SELECT printf('"%w"', name) FROM sqlite_master WHERE type = 'table'"""
_VERSIONS = "SELECT * FROM pragma_schema_version, pragma_data_version"
_WITHOUT_REFERENCES = 2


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

    def __init__(self) -> None:
        self._read: dict[sqlite3.Connection, tuple[object, object]] = {}

    def of(self, value: Any) -> object:
        with suppress(ValueError, BufferError):
            return marshal.dumps(value, _WITHOUT_REFERENCES)
        pickler = _WithoutDatabases(buffer := io.BytesIO())
        try:
            pickler.dump(value)
            return buffer.getvalue(), list(map(self._rows, pickler.databases))
        except Exception:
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


class _WithoutDatabases(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.fast = True
        self.databases: list[sqlite3.Connection] = []

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, sqlite3.Connection):
            return NotImplemented
        self.databases.append(value)
        return tuple, ()


def tables_of(database: sqlite3.Connection) -> dict[str, tuple[list[str], list[Any]]]:
    """Each table's columns and rows."""
    cursor, tables = database.cursor(), {}
    cursor.row_factory = None
    for (name,) in cursor.execute(_TABLES).fetchall():
        rows = cursor.execute(f"SELECT * FROM {name}").fetchall()
        tables[name] = [column[0] for column in cursor.description], rows
    return tables
