"""A server's folder: its runs, their tokens and its secret sets. Several processes may use it."""

import hashlib
import re
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from eba.core.errors import EbaError
from eba.files.database import unusable
from eba.runs.folder import RunFolder

TokenState = Literal["valid", "expired", "revoked"]
Published = Literal["complete", "incomplete"]

FORMAT = 1
_RESTORE = "Restore it from a copy. Each folder under runs/ stands alone, for eba report."

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, secret_set TEXT NOT NULL,
    token_hash TEXT UNIQUE, expires REAL NOT NULL, published TEXT
);
CREATE TABLE IF NOT EXISTS revealed (secret_set TEXT PRIMARY KEY);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    secret_set: str
    """Empty if its cases are not secret."""
    token_hash: str | None
    """None once it is revoked."""
    expires: float
    published: Published | None
    """Whether the folder was last published complete or incomplete."""

    @property
    def token_state(self) -> TokenState:
        if self.token_hash is None:
            return "revoked"
        return "valid" if time.time() < self.expires else "expired"

    @property
    def expiry(self) -> str:
        return datetime.fromtimestamp(self.expires, UTC).isoformat(timespec="seconds")


class Register:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path, self._file = path, path / "server.sqlite"
        if create:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for private in ("runs", "sets"):
                (path / private).mkdir(mode=0o700, exist_ok=True)
        elif not self._file.is_file():
            remedy = "Name the folder that eba serve or eba operator issue was given."
            raise EbaError("this is not a server's folder", file=path, remedy=remedy)
        ((version,),) = self._run("PRAGMA user_version")
        if version == 0:
            with self._connected() as db:
                db.executescript(_SCHEMA)
        elif version != FORMAT:
            cause = f"has format {version}, and this EBA reads format {FORMAT}"
            raise EbaError(cause, file=self._file, remedy="Upgrade EBA.")
        if self._run("PRAGMA integrity_check(1)") != [("ok",)]:
            raise EbaError("is damaged", file=self._file, remedy=_RESTORE)

    def folder(self, run: str) -> RunFolder:
        return RunFolder(self.path / "runs" / run)

    def set_file(self, name: str) -> Path:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
            remedy = "Use up to 64 small letters, digits, - and _."
            raise EbaError(f"{name!r} cannot name a secret set", remedy=remedy)
        return self.path / "sets" / f"{name}.json"

    def entries(self) -> list[Entry]:
        return [Entry(*row) for row in self._run("SELECT * FROM runs ORDER BY rowid")]

    def entry(self, run: str) -> Entry:
        if not (rows := self._run("SELECT * FROM runs WHERE id = ?", run)):
            # Not quoted, as a token is easily pasted in its place.
            raise EbaError("has no such run", file=self.path, remedy="See eba operator list.")
        return Entry(*rows[0])

    def holder_of(self, token: str) -> Entry | None:
        rows = self._run("SELECT * FROM runs WHERE token_hash = ?", _hashed(token))
        return Entry(*rows[0]) if rows else None

    def add(self, run: str, name: str, secret_set: str) -> None:
        self._run("INSERT INTO runs VALUES (?, ?, ?, NULL, 0, NULL)", run, name, secret_set)

    def new_token(self, run: str, seconds: float) -> str | None:
        """Replaces the run's last token. Gives None if its set is revealed."""
        token = f"eba_{secrets.token_hex(32)}"
        query = """UPDATE runs SET token_hash = ?, expires = ?,
                   published = nullif(published, 'incomplete')
                   WHERE id = ? AND secret_set NOT IN (SELECT * FROM revealed) RETURNING id"""
        return token if self._run(query, _hashed(token), time.time() + seconds, run) else None

    def revoke(self, run: str) -> None:
        self._run("UPDATE runs SET token_hash = NULL WHERE id = ?", self.entry(run).id)

    def mark_published(self, entry: Entry, *, complete: bool) -> None:
        # A token that was renewed meanwhile keeps an incomplete run open.
        query = "UPDATE runs SET published = ? WHERE id = ? AND (? OR token_hash IS ?)"
        state = "complete" if complete else "incomplete"
        self._run(query, state, entry.id, complete, entry.token_hash)

    def mark_unpublished(self, run: str) -> None:
        self._run("UPDATE runs SET published = NULL WHERE id = ?", run)

    def is_revealed(self, secret_set: str) -> bool:
        return bool(self._run("SELECT 1 FROM revealed WHERE secret_set = ?", secret_set))

    def mark_revealed(self, secret_set: str) -> bool:
        """Refused while a valid token can play it. One statement, so none is issued meanwhile."""
        query = """INSERT OR IGNORE INTO revealed SELECT :set WHERE NOT EXISTS (
                   SELECT 1 FROM runs WHERE secret_set = :set AND token_hash NOT NULL
                   AND expires > :now AND published IS NOT 'complete')"""
        self._execute(query, {"set": secret_set, "now": time.time()})
        return self.is_revealed(secret_set)

    def _run(self, query: str, *values: object) -> list[Any]:
        return self._execute(query, values)

    def _execute(self, query: str, values: Any) -> list[Any]:
        with self._connected() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=30, isolation_level=None)) as db:
                yield db
        except sqlite3.Error as error:
            damaged = EbaError(f"is damaged ({error})", file=self._file, remedy=_RESTORE)
            raise unusable(self._file, error) or damaged from error


def _hashed(token: str) -> str:
    """256 random bits need no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
