"""A run's SQLite store. Every write is its own commit, so a kill loses nothing that was written."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from eba.agents.contract import FORGOTTEN, Answer, Failure
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.writing import write_text
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, CaseRef, Record

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE answers (
    case_id TEXT, step INTEGER, content TEXT NOT NULL, usage TEXT NOT NULL,
    PRIMARY KEY (case_id, step)
) WITHOUT ROWID;
CREATE TABLE records (
    player TEXT, case_id TEXT, track TEXT NOT NULL, result TEXT NOT NULL, receipt TEXT,
    PRIMARY KEY (player, case_id)
);
CREATE TABLE materials (track TEXT PRIMARY KEY, material BLOB NOT NULL);
CREATE TABLE memories (case_id TEXT PRIMARY KEY, memory TEXT NOT NULL);
CREATE TABLE failures (case_id TEXT PRIMARY KEY, whose TEXT NOT NULL, message TEXT NOT NULL);
CREATE TABLE verdicts (key TEXT PRIMARY KEY, content TEXT NOT NULL, usage TEXT NOT NULL);
CREATE TABLE judge_failures (key TEXT PRIMARY KEY, message TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Only a hosted run has this table. Readers need not know it, so the format stays the same.
_KEYS = """CREATE TABLE IF NOT EXISTS keys (
    case_id TEXT, key TEXT, answer TEXT NOT NULL, acknowledgement TEXT NOT NULL,
    PRIMARY KEY (case_id, key)
) WITHOUT ROWID"""


class Store:
    """Each process opens its own. Answers and failures are the subject's alone."""

    def __init__(self, path: Path, *, any_thread: bool = False) -> None:
        """With `any_thread`, the caller sees to it that threads take turns."""
        self.path = path
        with self._explained():
            self._db = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=not any_thread
            )
            try:
                self._check_format()
            except BaseException:
                self._db.close()
                raise

    def _check_format(self) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version == 0 and not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._db.executescript(_SCHEMA)
        elif version != FORMAT:
            raise EbaError(
                f"the store has format {version}, and this EBA reads format {FORMAT}",
                file=self.path,
                remedy="Upgrade EBA, or choose another folder with --out.",
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Back to one file, which can be copied or read from a read-only folder.
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA busy_timeout = 0")
            self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()

    def prepare_to_play(self, *, survive_power_loss: bool) -> None:
        self._run("PRAGMA journal_mode = WAL")
        self._run(f"PRAGMA synchronous = {'FULL' if survive_power_loss else 'NORMAL'}")

    def note(self, name: str) -> Any:
        found = list(self._json("SELECT value FROM notes WHERE name = ?", name))
        return found[0] if found else None

    def set_note(self, name: str, value: object) -> None:
        self._run("INSERT OR REPLACE INTO notes VALUES (?, ?)", name, json.dumps(value))

    def plan(self, *, with_materials: bool = False) -> Plan | None:
        if (stored := self.note("plan")) is None:
            return None
        materials = self._run("SELECT track, material FROM materials") if with_materials else []
        with self._explained():
            return Plan.model_validate({**stored, "materials": dict(materials)})

    def set_plan(self, plan: Plan) -> None:
        with self.at_once():
            for track, material in plan.materials.items():
                self._run("INSERT OR REPLACE INTO materials VALUES (?, ?)", track, material)
            self.set_note("plan", plan.model_dump())

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Make several writes one commit. Within another such block, they join its commit."""
        if self._db.in_transaction:
            yield
            return
        self._run("BEGIN IMMEDIATE")
        try:
            yield
            self._run("COMMIT")
        except BaseException:
            self._db.rollback()
            raise

    def answers(self, case: str) -> list[Json]:
        return list(self._json("SELECT content FROM answers WHERE case_id = ? ORDER BY step", case))

    def answer_counts(self) -> dict[str, int]:
        return dict(self._run("SELECT case_id, count(*) FROM answers GROUP BY case_id"))

    def usages(self) -> Iterator[Json]:
        return self._json("SELECT usage FROM answers")

    def add_answer(self, case: str, step: int, answer: Answer) -> None:
        row = case, step, json.dumps(answer.content), json.dumps(answer.usage)
        with self.at_once():
            self._run("INSERT INTO answers VALUES (?, ?, ?, ?)", *row)
            if answer.memory:
                memory = json.dumps(answer.memory)
                self._run("INSERT OR REPLACE INTO memories VALUES (?, ?)", case, memory)

    def prepare_to_host(self) -> None:
        self.prepare_to_play(survive_power_loss=True)
        self._run(_KEYS)

    def add_key(self, case: str, key: str, answer: str, acknowledgement: Json) -> None:
        row = case, key, answer, json.dumps(acknowledgement)
        self._run("INSERT INTO keys VALUES (?, ?, ?, ?)", *row)

    def under_key(self, case: str, key: str) -> tuple[str, Json] | None:
        """The digest of the answer that came with an idempotency key, and its acknowledgement."""
        query = "SELECT answer, acknowledgement FROM keys WHERE case_id = ? AND key = ?"
        found = self._run(query, case, key)
        return (found[0][0], json.loads(found[0][1])) if found else None

    def memory(self, case: str) -> Json | None:
        found = list(self._json("SELECT memory FROM memories WHERE case_id = ?", case))
        return found[0] if found else None

    def finished(self, player: str) -> set[str]:
        return {
            case for (case,) in self._run("SELECT case_id FROM records WHERE player = ?", player)
        }

    def add_record(self, player: str, case: CaseRef, record: Record) -> None:
        receipt = json.dumps(record.receipt) if record.receipt and player == SUBJECT else None
        row = player, case.id, case.track, json.dumps(record.result), receipt
        self._run("INSERT INTO records VALUES (?, ?, ?, ?, ?)", *row)
        if player == SUBJECT:
            self._run("DELETE FROM memories WHERE case_id = ?", case.id)

    def results(self, track: str, player: str) -> Iterator[Json]:
        query = "SELECT result FROM records WHERE player = ? AND track = ? ORDER BY case_id"
        return self._json(query, player, track)

    def receipt(self, case: str) -> Json:
        query = "SELECT receipt FROM records WHERE player = ? AND case_id = ?"
        (receipt,) = self._json(query, SUBJECT, case)
        return dict(receipt)

    def cases_with_receipts(self) -> list[str]:
        return [case for (case,) in self._run("SELECT case_id FROM records WHERE receipt NOT NULL")]

    def add_failure(self, case: str, failure: Failure) -> None:
        row = case, failure.whose, failure.message
        self._run("INSERT OR REPLACE INTO failures VALUES (?, ?, ?)", *row)

    def add_void(self, case: str, failure: Failure, standing: int) -> None:
        """Take back all but its first `standing` answers, and what the agent remembered."""
        with self.at_once():
            self._run("DELETE FROM answers WHERE case_id = ? AND step >= ?", case, standing)
            self._run("DELETE FROM memories WHERE case_id = ?", case)
            if standing:
                self._run("INSERT INTO memories VALUES (?, ?)", case, json.dumps(FORGOTTEN))
            self.add_failure(case, failure)

    def add_log(self, case: str, text: str) -> None:
        """Beside the store, in place of an earlier attempt's."""
        write_text(RunFolder(self.path.parent).logs / f"{case}.log", text)

    def failures(self) -> Mapping[str, tuple[str, str]]:
        query = """SELECT case_id, whose, message FROM failures
                   WHERE case_id NOT IN (SELECT case_id FROM records WHERE player = ?)"""
        return {case: (whose, message) for case, whose, message in self._run(query, SUBJECT)}

    def verdict(self, key: str) -> Json | None:
        found = list(self._json("SELECT content FROM verdicts WHERE key = ?", key))
        return found[0] if found else None

    def add_verdict(self, key: str, verdict: Answer) -> None:
        row = key, json.dumps(verdict.content), json.dumps(verdict.usage)
        self._run("INSERT OR IGNORE INTO verdicts VALUES (?, ?, ?)", *row)

    def verdict_usages(self) -> Iterator[Json]:
        return self._json("SELECT usage FROM verdicts")

    def add_judge_failure(self, key: str, failure: Failure) -> None:
        self._run("INSERT OR REPLACE INTO judge_failures VALUES (?, ?)", key, failure.message)

    def judge_failures(self) -> dict[str, str]:
        query = "SELECT * FROM judge_failures WHERE key NOT IN (SELECT key FROM verdicts)"
        return dict(self._run(query))

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    def _json(self, query: str, *values: object) -> Iterator[Any]:
        with self._explained():
            for (text,) in self._db.execute(query, values):
                yield json.loads(text)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError) as error:
            raise StoreError(
                f"the store cannot be used: {error}",
                file=self.path,
                remedy="Check rights and free space. If it is damaged, restore it or start anew.",
            ) from error


class StoreError(EbaError):
    """Ends a run at once: an answer that cannot be stored must not be followed by another."""
