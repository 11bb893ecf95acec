"""Keeps each paid call to a judge, so that the same command never pays for it twice."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Self
from uuid import uuid4
from weakref import WeakValueDictionary

from eba.agents.capabilities import Prompt
from eba.agents.contract import Answer, Failure
from eba.agents.usage import TOKENS, tokens_in
from eba.core.hashing import Json, digest
from eba.files.database import Database, Layout, awaits_salvage, salvaged
from eba.files.writing import unwritable
from eba.judges.judge import Judge

FORMAT = 1
_LAYOUT = Layout(
    b"EBAc", FORMAT, {"calls": ("key TEXT, content TEXT, usage TEXT", "key")}, small_rows=("calls",)
)


class KeptCalls:
    """The file and its folder are made by the first `ask`, so a dry run leaves nothing behind."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        if awaits_salvage(path):
            with salvaged(path, _LAYOUT):
                pass  # Each call stands alone, so there is nothing to mend.
        self._db = Database(path, _LAYOUT) if path.exists() else None
        self._is_writable = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._db is not None:
            self._db.close()

    def has(self, judge: Judge, prompt: Prompt, repeat: int = 1) -> bool:
        return self._find(_key(judge, prompt, repeat)) is not None

    async def ask(
        self, judge: Judge, prompt: Prompt, read: Callable[[str], Json], repeat: int = 1
    ) -> Answer:
        """As `Judge.ask`. A `Failure` is not kept, so the next command asks again."""
        key = _key(judge, prompt, repeat)
        # Two equal calls at once would be paid for twice, and only one could be kept.
        async with self._in_flight.setdefault(key, asyncio.Lock()):
            if (kept := self._find(key)) is not None:
                judge.caution_if_moved(kept.usage)
                return kept
            db = self._writable()
            try:
                answer = await judge.ask(prompt, read, repeat)
            except Failure as failure:
                self.add_other_tokens(judge, failure.usage)
                raise
            row = key, json.dumps(answer.content), json.dumps(answer.usage)
            db.insert("calls", *row, on_conflict="IGNORE")
            return self._find(key) or answer

    def add_other_tokens(self, judge: Judge, usage: Json) -> None:
        """Of a call that left no verdict."""
        if any((tokens := tokens_in(usage)).values()):
            key = f"{_other(judge)} {uuid4()}"
            self._writable().insert("calls", key, "null", json.dumps(tokens))

    def tokens(self, judges: Iterable[Judge], usages: Sequence[Json]) -> Json:
        """Of these verdicts, and of the judges' calls that left none. Empty if unreported."""
        every = [*usages, *map(self.other_tokens, judges)]
        known = (name for name in TOKENS if all(name in usage for usage in every))
        return {name: sum(usage[name] for usage in every) for name in known}

    def other_tokens(self, judge: Judge) -> Json:
        query = "SELECT usage FROM calls WHERE key LIKE ?"
        rows = self._db.run(query, f"{_other(judge)} %") if self._db else []
        return {name: sum(json.loads(usage)[name] for (usage,) in rows) for name in TOKENS}

    def _find(self, key: str) -> Answer | None:
        query = "SELECT content, usage FROM calls WHERE key = ?"
        rows = self._db.run(query, key) if self._db else []
        return Answer(*map(json.loads, rows[0])) if rows else None

    def _writable(self) -> Database:
        """Found out before a call is paid for."""
        if self._db is None:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise unwritable(self.path, error) from error
            self._db = Database(self.path, _LAYOUT)
        if not self._is_writable:
            self._db.run(f"PRAGMA user_version = {FORMAT}")
            self._is_writable = True
        return self._db


def _other(judge: Judge) -> str:
    return f"other tokens of {digest(judge.identity())}"


def _key(judge: Judge, prompt: Prompt, repeat: int) -> str:
    # Not canonical JSON: the order of a schema's properties is the order that the model writes in.
    call = [json.dumps(judge.identity(), sort_keys=True), asdict(prompt), repeat]
    return hashlib.sha256(json.dumps(call).encode()).hexdigest()
