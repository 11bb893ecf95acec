"""The cache of paid calls to judges, so that repeating a command never pays twice."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self
from uuid import uuid4

from eba.agents.contract import Answer, Usage
from eba.core.hashing import digest
from eba.core.model import Model, Omitted
from eba.files.database import Database, Layout, awaits_salvage, salvaged
from eba.files.writing import unwritable
from eba.judges.judge import JudgeIdentity

COLUMNS = ("key TEXT, content TEXT, usage TEXT", "key")
"""Those of a cache's table, and its primary key."""
FORMAT = 1
_LAYOUT = Layout(b"EBAc", FORMAT, {"calls": COLUMNS}, small_rows=("calls",))
_FAILURE = "failure of "


def stored_answer(content: str, usage: str) -> Answer:
    return Answer(json.loads(content), Usage.model_validate(json.loads(usage)))


class CallCache(ABC):
    """Answers by their question's key, in one table of a run's store or of a `CacheFile`.

    The two differ only in where they note the calls that left no answer.
    """

    def __init__(self, db: Database | None, table: str) -> None:
        self._db, self._table = db, table

    def answer(self, key: str) -> Answer | None:
        query = f"SELECT content, usage FROM {self._table} WHERE key = ?"
        rows = self._db.run(query, key) if self._db else []
        return stored_answer(*rows[0]) if rows else None

    def add_answer(self, key: str, answer: Answer) -> None:
        row = key, json.dumps(answer.content), json.dumps(answer.usage.to_json())
        self._for_writing().insert(self._table, *row, on_conflict="IGNORE")

    @abstractmethod
    def prepare_to_write(self) -> None:
        """Raises `EbaError` if answers could not be kept. Call it before paying for one."""

    @abstractmethod
    def failures(self) -> Mapping[str, str]:
        """By key, why each question that is still unanswered failed when it was last asked."""

    @abstractmethod
    def add_failure(self, key: str, message: str) -> None: ...

    @abstractmethod
    def add_other_tokens(self, judge: JudgeIdentity, usage: Usage) -> None:
        """Count the tokens of a preflight or a failed call."""

    @abstractmethod
    def _for_writing(self) -> Database: ...


class TokensUsed(Model):
    """A count is left out unless the provider reported it for every call."""

    input_tokens: Omitted[int] = None
    output_tokens: Omitted[int] = None


class CacheFile(CallCache):
    """A cache outside a run. The first write makes the file, so a dry run leaves nothing behind.

    Failures and other tokens are rows too, under keys that no question has.
    """

    def __init__(self, path: Path) -> None:
        if awaits_salvage(path):
            with salvaged(path, _LAYOUT):
                pass  # Rows are independent, so the intact ones need no repair.
        super().__init__(Database(path, _LAYOUT) if path.exists() else None, "calls")
        self.path = path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._db is not None:
            self._db.close()

    def prepare_to_write(self) -> None:
        self._for_writing().run(f"PRAGMA user_version = {FORMAT}")  # A write that changes nothing.

    def _for_writing(self) -> Database:
        if self._db is None:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise unwritable(self.path, error) from error
            self._db = Database(self.path, _LAYOUT)
        return self._db

    def failures(self) -> dict[str, str]:
        noted = {key: json.loads(content) for key, content, _ in self._rows_under(_FAILURE)}
        return {key: message for key, message in noted.items() if not self.answer(key)}

    def add_failure(self, key: str, message: str) -> None:
        row = _FAILURE + key, json.dumps(message), "{}"
        self._for_writing().insert(self._table, *row, on_conflict="REPLACE")

    def add_other_tokens(self, judge: JudgeIdentity, usage: Usage) -> None:
        if usage.total_tokens:
            key = f"{_other_tokens_of(judge)}{uuid4()}"
            self._for_writing().insert(
                self._table, key, "null", json.dumps(usage.only_tokens().to_json())
            )

    def tokens_used(self, answers: Sequence[Answer], judges: Iterable[JudgeIdentity]) -> TokensUsed:
        """By these answers, and by these judges' preflights and failed calls."""
        usages = [answer.usage for answer in answers]
        for judge in judges:
            rows = self._rows_under(_other_tokens_of(judge))
            usages += (stored_answer(content, usage).usage for _, content, usage in rows)
        read, written = (
            None if None in counts else sum(filter(None, counts))
            for counts in ([u.input_tokens for u in usages], [u.output_tokens for u in usages])
        )
        return TokensUsed(input_tokens=read, output_tokens=written)

    def _rows_under(self, prefix: str) -> list[tuple[str, str, str]]:
        """The rest of each key that has this prefix, with its content and usage."""
        query = "SELECT key, content, usage FROM calls WHERE key LIKE ?"
        rows = self._db.run(query, f"{prefix}%") if self._db else []
        return [(key.removeprefix(prefix), content, usage) for key, content, usage in rows]


def _other_tokens_of(judge: JudgeIdentity) -> str:
    return f"other tokens of {digest(judge.model_dump())} "
