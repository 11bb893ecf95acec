"""SQLite files that detect corruption. Each row ends with a checksum of its other columns.

SQLite checks only its structure: a flipped digit in a score would be read as another score.
"""

import os
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eba.core.errors import EbaError, Exit
from eba.core.flags import flag
from eba.files.writing import FREE_SPACE, RIGHTS, partial_for

_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_NO_RIGHTS = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)
_IN_USE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_CONSTRAINT)
_SECONDS_BETWEEN_FLUSHES = 0.25


class StoreError(EbaError):
    """Ends a run at once, so that no more answers are paid for that cannot be stored."""


@dataclass(frozen=True)
class Layout:
    application: bytes
    """Four letters, which tell one kind of file from another."""
    format: int
    tables: dict[str, tuple[str, str]]
    """Each table's columns, less the checksum, and its primary key."""
    small_rows: tuple[str, ...] = ()
    """The tables that are quicker without row ids."""

    def script(self) -> str:
        tables = "".join(
            f"CREATE TABLE IF NOT EXISTS {name} ({columns}, checksum INTEGER, PRIMARY KEY ({key}))"
            f"{' WITHOUT ROWID' * (name in self.small_rows)};"
            for name, (columns, key) in self.tables.items()
        )
        return (
            f"BEGIN IMMEDIATE; {tables} PRAGMA user_version = {self.format};"
            f"PRAGMA application_id = {int.from_bytes(self.application)}; COMMIT;"
        )


class Database:
    """Every write is its own commit, so a kill loses nothing that was written."""

    def __init__(
        self, path: Path, layout: Layout, *, any_thread: bool = False, check: bool = True
    ) -> None:
        self.path, self.layout = path, layout
        with self.explained():
            self._db = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=not any_thread
            )
            try:
                self._check_format()
                if check:
                    self._check_contents()
            except BaseException:
                self._db.close()
                raise

    def _check_format(self) -> None:
        (application,) = self._db.execute("PRAGMA application_id").fetchone()
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        has_tables = self._db.execute("SELECT 1 FROM sqlite_master").fetchone()
        if not (application or version or has_tables):
            self._db.executescript(self.layout.script())
        elif application != int.from_bytes(self.layout.application):
            remedy = f"Move it away, or choose another place with {flag('out')}."
            raise EbaError("is not a database of this command", file=self.path, remedy=remedy)
        elif version != self.layout.format:
            raise EbaError(
                f"has format {version}, and this EBA reads format {self.layout.format}",
                file=self.path,
                remedy=f"Upgrade EBA, or choose another place with {flag('out')}.",
            )

    def _check_contents(self) -> None:
        if self._db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise ValueError("its pages do not fit together")
        for table in self.layout.tables:
            if not all(map(_is_intact, self._db.execute(f"SELECT * FROM {table}"))):
                raise ValueError(f"one of its {table} is not as it was written")

    def close(self) -> None:
        # Back to one file, which can be copied or read from a read-only folder.
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA busy_timeout = 0")
            self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()

    def insert(self, table: str, *row: object, on_conflict: str = "ABORT") -> None:
        query = f"INSERT OR {on_conflict} INTO {table} VALUES ({'?, ' * len(row)}?)"
        self.run(query, *row, _checksum(row))

    def run(self, query: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise self._explanation(error) from error

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with self.explained():
            # Not `yield from`, which would close the cursor after its connection.
            for row in self._db.execute(query, values):  # noqa: UP028
                yield row

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Make several writes one commit. Within another such block, they join its commit."""
        if self._db.in_transaction:
            yield
            return
        try:
            self.run("BEGIN IMMEDIATE")
            yield
            self.run("COMMIT")
        except BaseException:
            with suppress(sqlite3.Error):
                self._db.rollback()
            raise

    @contextmanager
    def flushed_behind(self) -> Iterator[None]:
        """Syncs to disk from a background thread, not at each commit. The journal must be a WAL.

        A kill still loses nothing. A power cut may lose the commits of the last moment.
        """
        ((before,),), ended = self.run("PRAGMA synchronous"), threading.Event()

        def flush() -> None:
            is_last = False
            while not is_last:
                is_last = ended.wait(_SECONDS_BETWEEN_FLUSHES)
                # Safe to open: SQLite keeps no lock on it. Its checkpoints report a failing disk.
                with suppress(OSError), Path(f"{self.path}-wal").open("r+b") as journal:
                    os.fsync(journal)

        self.run("PRAGMA synchronous = NORMAL")
        flusher = threading.Thread(target=flush, daemon=True)
        flusher.start()
        try:
            yield
        finally:
            ended.set()
            flusher.join()
        self.run(f"PRAGMA synchronous = {before}")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError) as error:
            raise self._explanation(error) from error

    def _explanation(self, error: Exception) -> StoreError:
        if known := unusable(self.path, error):
            return known
        # SQLite quotes the text that it cannot decode.
        why = str(error).partition(" with text")[0].partition("\n")[0]
        return StoreError(
            f"is damaged ({why})",
            file=self.path,
            remedy=f"Restore it from a copy. Or rename it to {set_aside(self.path).name} and "
            "repeat the command that made it, which keeps what is intact and redoes the rest.",
        )


def unusable(path: Path, error: Exception) -> StoreError | None:
    """The error for a full disk, missing rights or a lock. None if the file itself is at fault."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    cause = f"cannot be written ({error})"  # Seals withhold a message's text after a colon.
    if code in _NO_ROOM:
        stopped = StoreError(cause, file=path, remedy=FREE_SPACE)
        stopped.exit_code = Exit.INCOMPLETE
        return stopped
    if code in _NO_RIGHTS:
        return StoreError(cause, file=path, remedy=RIGHTS)
    if code in _IN_USE:
        remedy = "Wait for it to end, then run the same command again."
        return StoreError(f"another process is writing to it: {error}", file=path, remedy=remedy)
    return None


def set_aside(path: Path) -> Path:
    """The name by which a user asks for a damaged file to be salvaged."""
    return path.with_suffix(f".damaged{path.suffix}")


def awaits_salvage(path: Path) -> bool:
    return not path.exists() and set_aside(path).is_file()


@contextmanager
def salvaged(path: Path, layout: Layout) -> Iterator[Database]:
    """A new database with the damaged file's intact rows. It moves to `path` after the block."""
    damaged, partial = set_aside(path), partial_for(path)
    for ending in ("-wal", "-shm", "-journal"):
        with suppress(FileNotFoundError):
            Path(f"{path}{ending}").replace(f"{damaged}{ending}")
    try:
        with closing(Database(partial, layout)) as new:
            new.run("PRAGMA journal_mode = MEMORY")
            with new.at_once():
                for table in layout.tables:
                    for row in filter(_is_intact, _readable(damaged, table, layout)):
                        new.insert(table, *row[:-1], on_conflict="IGNORE")
                yield new
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _readable(path: Path, table: str, layout: Layout) -> Iterator[Any]:
    """The rows that can be read from each end of a table, up to the first damaged page."""
    order = layout.tables[table][1].split(", ") if table in layout.small_rows else ["rowid"]
    for way in ("ASC", "DESC"):
        with (
            suppress(sqlite3.Error, ValueError),
            closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db,
        ):
            db.text_factory = os.fsdecode
            db.execute("PRAGMA writable_schema = ON")  # Or a file that was cut short is refused.
            by = ", ".join(f"{column} {way}" for column in order)
            yield from db.execute(f"SELECT * FROM {table} ORDER BY {by}")
            return


def _checksum(values: tuple[object, ...]) -> int:
    total = 0
    for value in values:
        data = value if isinstance(value, bytes) else f"{value}\0".encode(errors="replace")
        total = zlib.crc32(data, total)
    return total


def _is_intact(row: tuple[object, ...]) -> bool:
    return _checksum(row[:-1]) == row[-1]
