"""A run's SQLite store. Every write is its own commit, so a kill loses nothing that was written."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from eba.agents.contract import FORGOTTEN, USER_MODEL, Answer, Failure, StoredFailure, Usage
from eba.agents.inputs import Digests
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.text import counted, printable
from eba.files.database import Database, Layout, StoreError, salvaged, set_aside
from eba.files.writing import write_text
from eba.judges.cache import COLUMNS, CallCache, stored_answer
from eba.judges.judge import JudgeIdentity
from eba.runs.plan import DATA_READ, Plan
from eba.runs.track import SUBJECT, CaseRef, Record, load_track

FORMAT = 1
SALVAGED = "salvaged"
"""Names the note that marks a store rebuilt after damage, whose records need repair."""
JUDGES = "judges"
"""Beside `SUBJECT`, the other party that tokens are spent on."""
LAST_REPORT = "last report"
"""Names the note by which a repeated command knows that it has nothing new to report."""
_INPUT = "input"
_LAYOUT = Layout(
    b"EBAr",
    FORMAT,
    {
        "notes": ("name TEXT, value TEXT", "name"),
        "materials": ("track TEXT, material BLOB", "track"),
        "answers": ("case_id TEXT, step INTEGER, content TEXT, usage TEXT", "case_id, step"),
        "records": (
            "player TEXT, case_id TEXT, track TEXT, result TEXT, receipt TEXT",
            "player, case_id",
        ),
        "memories": ("case_id TEXT, memory TEXT", "case_id"),
        "failures": ("case_id TEXT, whose TEXT, message TEXT", "case_id"),
        "verdicts": COLUMNS,
        "judge_failures": ("key TEXT, message TEXT", "key"),
        "keys": ("case_id TEXT, key TEXT, answer TEXT, acknowledgement TEXT", "case_id, key"),
    },
    small_rows=("answers", "keys"),
)


class Store:
    """Each process opens its own. Answers and failures are the subject's alone."""

    def __init__(self, path: Path, *, any_thread: bool = False, check: bool = True) -> None:
        """With `any_thread`, the caller must let only one thread use it at a time.

        The `check` for damage reads the whole file. A worker can leave it to its parent.
        """
        self.path = path
        self.logs = path.with_name("logs")
        self._db = Database(path, _LAYOUT, any_thread=any_thread, check=check)
        self._run, self._insert = self._db.run, self._db.insert
        self.cache = VerdictCache(self, self._db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def prepare_to_play(self, *, survive_power_loss: bool) -> None:
        self._run("PRAGMA journal_mode = WAL")
        self._run(f"PRAGMA synchronous = {'FULL' if survive_power_loss else 'NORMAL'}")

    def flushed_behind(self) -> AbstractContextManager[None]:
        """Syncs to disk in the background, so that one write does not delay concurrent cases."""
        return self._db.flushed_behind()

    def digest(self) -> str:
        """Of all that a report is made from, by the checksums of its rows."""
        hasher = hashlib.sha256()
        for table in _LAYOUT.tables:
            where = f"WHERE name != '{LAST_REPORT}'" * (table == "notes")
            checksums = self._run(f"SELECT checksum FROM {table} {where} ORDER BY checksum")
            hasher.update(repr(checksums).encode())
        return hasher.hexdigest()

    def note(self, name: str) -> Any:
        return self._one("SELECT value FROM notes WHERE name = ?", name)

    def set_note(self, name: str, value: object) -> None:
        self._insert("notes", name, json.dumps(value), on_conflict="REPLACE")

    def plan(self, *, with_materials: bool = False) -> Plan | None:
        if (stored := self.note("plan")) is None:
            return None
        materials = self._run("SELECT track, material FROM materials") if with_materials else []
        with self._db.explained():
            return Plan.model_validate({**stored, "materials": dict(materials)})

    def continued(self, plan: Plan) -> Plan:
        """`plan`, with what it must keep of the run that began here."""
        stored = self.plan(with_materials=bool(plan.code) or plan.just_drawn)
        if stored and plan.just_drawn:
            plan = _with_keys_of(stored, plan)
        return plan.continuing(stored)

    def set_plan(self, plan: Plan) -> None:
        with self.at_once():
            for track, material in plan.materials.items():
                self._insert("materials", track, material, on_conflict="REPLACE")
            self.set_note("plan", plan.model_dump())

    def at_once(self) -> AbstractContextManager[None]:
        """Make several writes one commit. Within another such block, they join its commit."""
        return self._db.at_once()

    def answers(self, case: str) -> list[Json]:
        return list(self._json("SELECT content FROM answers WHERE case_id = ? ORDER BY step", case))

    def answers_with_usage(self, case: str) -> list[Answer]:
        """If the case is unfinished, the last one has the player's memory."""
        query = "SELECT content, usage FROM answers WHERE case_id = ? ORDER BY step"
        answers = [stored_answer(*row) for row in self._run(query, case)]
        return [*answers[:-1], *(replace(a, memory=self.memory(case)) for a in answers[-1:])]

    def inputs(self) -> Digests | None:
        """What the subject has read. None where that was not recorded."""
        return self._digests(_INPUT) if self.note(_INPUT) else None

    def data_read(self) -> Digests:
        """What the tracks' own code has read while cases were played."""
        return self._digests(DATA_READ)

    def add_data_read(self, read: Digests) -> None:
        self._add_inputs(read, DATA_READ)

    def _digests(self, kind: str) -> Digests:
        rows = self._run("SELECT name, value FROM notes WHERE name LIKE ?", f"{kind} %")
        return {json.loads(name.removeprefix(kind)): json.loads(value) for name, value in rows}

    def set_inputs(self, inputs: Digests) -> None:
        with self.at_once():
            self._run("DELETE FROM notes WHERE name LIKE ?", f"{_INPUT} %")
            self.set_note(_INPUT, True)
            self._add_inputs(inputs)

    def _add_inputs(self, inputs: Digests, kind: str = _INPUT) -> None:
        for name, value in inputs.items():
            # The first reading stands, unless the file proves to be the agent's own output.
            row = f"{kind} {json.dumps(name)}", json.dumps(value)
            self._insert("notes", *row, on_conflict="IGNORE" if value else "REPLACE")

    def answer_counts(self) -> dict[str, int]:
        return dict(self._run("SELECT case_id, count(*) FROM answers GROUP BY case_id"))

    def usages(self, *, of_user: bool = False) -> Iterator[Usage]:
        every = map(Usage.model_validate, self._json("SELECT usage FROM answers"))
        return (usage for usage in every if usage.of_user == of_user)

    def add_answer(self, case: str, step: int, answer: Answer) -> None:
        content = dict(answer.content)
        read = content.pop(DATA_READ, {})
        row = case, step, json.dumps(content), json.dumps(answer.usage.to_json())
        with self.at_once():
            self.add_data_read(read)
            self._insert("answers", *row)
            self._add_inputs(answer.inputs)
            if answer.memory:
                memory = json.dumps(answer.memory)
                self._insert("memories", case, memory, on_conflict="REPLACE")

    def add_usage(self, case: str, step: int, usage: Usage) -> None:
        """Add to an answer what its agent reported only later."""
        query = "SELECT content, usage FROM answers WHERE case_id = ? AND step = ?"
        ((content, stored),) = self._run(query, case, step)
        total = json.dumps((Usage.model_validate_json(stored) + usage).to_json())
        self._insert("answers", case, step, content, total, on_conflict="REPLACE")

    def add_key(self, case: str, key: str, answer: str, acknowledgement: Json) -> None:
        self._insert("keys", case, key, answer, json.dumps(acknowledgement))

    def under_key(self, case: str, key: str) -> tuple[str, Json] | None:
        """The digest of the answer that came with an idempotency key, and its acknowledgement."""
        query = "SELECT answer, acknowledgement FROM keys WHERE case_id = ? AND key = ?"
        found = self._run(query, case, key)
        return (found[0][0], json.loads(found[0][1])) if found else None

    def memory(self, case: str) -> Json | None:
        memory: Json | None = self._one("SELECT memory FROM memories WHERE case_id = ?", case)
        return memory

    def finished(self, player: str) -> set[str]:
        return {
            case for (case,) in self._run("SELECT case_id FROM records WHERE player = ?", player)
        }

    def add_record(self, player: str, case: CaseRef, record: Record) -> None:
        receipt = json.dumps(record.receipt) if record.receipt and player == SUBJECT else None
        row = player, case.id, case.track, json.dumps(record.result), receipt
        with self.at_once():
            self._insert("records", *row)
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
        self._insert("failures", case, failure.whose, failure.message, on_conflict="REPLACE")
        self.add_other_tokens(USER_MODEL if failure.whose == USER_MODEL else SUBJECT, failure.usage)

    def add_other_tokens(self, whose: str, usage: Usage) -> None:
        """Count the tokens of a preflight or a failed call."""
        if usage.total_tokens:
            with self.at_once():
                total = self.other_tokens(whose) + usage.only_tokens()
                self.set_note(f"other tokens of {whose}", total.to_json())

    def other_tokens(self, whose: str) -> Usage:
        return Usage.model_validate(self.note(f"other tokens of {whose}") or {})

    def add_void(self, case: str, failure: Failure, kept: int) -> None:
        """Discard all but its first `kept` answers, and the agent's memory."""
        with self.at_once():
            discarded = "FROM answers WHERE case_id = ? AND step >= ?"
            for usage in list(self._json(f"SELECT usage {discarded}", case, kept)):
                self.add_other_tokens(SUBJECT, Usage.model_validate(usage))
            self._run(f"DELETE {discarded}", case, kept)
            self._run("DELETE FROM memories WHERE case_id = ?", case)
            if kept:
                self._insert("memories", case, json.dumps(FORGOTTEN))
            self.add_failure(case, failure)

    def reopen(self, case: str, *, is_begun: bool) -> None:
        """Discard the case's record. One that `is_begun` resumes without the agent's memory."""
        self._run("DELETE FROM records WHERE player = ? AND case_id = ?", SUBJECT, case)
        if is_begun:
            self._insert("memories", case, json.dumps(FORGOTTEN), on_conflict="REPLACE")

    def move_cases(self, ids: Mapping[str, str | None]) -> None:
        """Give cases new ids, or with None discard them. Records name their case, so they go."""
        with self.at_once():
            for table in ("answers", "memories", "failures", "keys"):
                self._move(table, "case_id", ids)
            for case in ids:
                self._run("DELETE FROM records WHERE case_id = ?", case)
        logs = {case: path for case in ids if (path := self.logs / f"{case}.log").exists()}
        texts = {case: path.read_text("utf-8") for case, path in logs.items()}
        for path in logs.values():
            path.unlink()
        for case, text in texts.items():
            self.add_log(ids[case] or case, text)

    def move_verdicts(self, keys: Mapping[str, str]) -> None:
        self._move("verdicts", "key", keys)

    def _move(self, table: str, first_column: str, names: Mapping[str, str | None]) -> None:
        """By writing each row again, since it holds a checksum."""
        query = f"FROM {table} WHERE {first_column} = ?"
        rows = [row for name in names for row in self._run(f"SELECT * {query}", name)]
        for name in names:
            self._run(f"DELETE {query}", name)
        for name, *values, _checksum in rows:
            if names[name]:
                self._insert(table, names[name], *values, on_conflict="REPLACE")

    def add_log(self, case: str, text: str) -> None:
        """Replaces the log of an earlier attempt at the case."""
        write_text(self.logs / f"{case}.log", text)

    def failures(self) -> Mapping[str, StoredFailure]:
        query = """SELECT case_id, whose, message FROM failures
                   WHERE case_id NOT IN (SELECT case_id FROM records WHERE player = ?)"""
        return {case: StoredFailure(*failure) for case, *failure in self._run(query, SUBJECT)}

    def verdict(self, key: str) -> Json | None:
        answer = self.cache.answer(key)
        return answer.content if answer else None

    def _one(self, query: str, *values: object) -> Any:
        found = self._run(query, *values)
        return json.loads(found[0][0]) if found else None

    def _json(self, query: str, *values: object) -> Iterator[Any]:
        return (json.loads(text) for (text,) in self._db.rows(query, *values))


def _with_keys_of(stored: Plan, plan: Plan) -> Plan:
    tracks, materials = dict(plan.tracks), dict(plan.materials)
    for name in stored.materials.keys() & stored.secret_tracks() & plan.tracks.keys():
        if (track := load_track(name, plan)) is load_track(name, stored):
            kept = track.with_keys_of(stored, plan)
            tracks[name], materials[name] = kept.settings.to_json(), kept.material
    return plan.model_copy(update={"tracks": tracks, "materials": materials})


class VerdictCache(CallCache):
    """The cache of calls to judges, within a run's store."""

    def __init__(self, store: Store, db: Database) -> None:
        super().__init__(db, "verdicts")
        self._store, self._opened = store, db

    def prepare_to_write(self) -> None:
        self._store.prepare_to_play(survive_power_loss=True)

    def usages(self) -> Iterator[Usage]:
        return map(Usage.model_validate, self._store._json("SELECT usage FROM verdicts"))

    def failures(self) -> dict[str, str]:
        query = (
            "SELECT key, message FROM judge_failures WHERE key NOT IN (SELECT key FROM verdicts)"
        )
        return dict(self._opened.run(query))

    def add_failure(self, key: str, message: str) -> None:
        self._opened.insert("judge_failures", key, message, on_conflict="REPLACE")

    def add_other_tokens(self, judge: JudgeIdentity, usage: Usage) -> None:
        self._store.add_other_tokens(JUDGES, usage)

    def _for_writing(self) -> Database:
        return self._opened


@contextmanager
def read_only(path: Path) -> Iterator[Store]:
    """Opens a copy, since SQLite may write to a file that it only reads."""
    with TemporaryDirectory() as scratch:
        for name in (path.name + ending for ending in ("", "-wal", "-journal")):
            if path.with_name(name).exists():
                shutil.copyfile(path.with_name(name), Path(scratch, name))
        try:
            with Store(Path(scratch, path.name)) as store:
                yield store
        except EbaError as error:
            if error.file and error.file.startswith(scratch):
                error.file = str(path.parent / Path(error.file).relative_to(scratch))
            raise


def copy_store(source: Path, path: Path) -> None:
    """Whole or not at all."""
    with read_only(source) as copy, TemporaryDirectory(dir=path.parent) as scratch:
        copy._run("VACUUM INTO ?", str(partial := Path(scratch, path.name)))
        partial.replace(path)


def salvage(path: Path) -> None:
    """Rebuild a store from the intact rows of a damaged one."""
    with salvaged(path, _LAYOUT) as db:
        if not db.run("SELECT 1 FROM notes WHERE name = 'plan'"):
            raise StoreError(
                "has lost its plan, so nothing shows which run its answers belong to",
                file=set_aside(path),
                remedy=f"Restore it from a copy, or start anew with another {flag('out')}.",
            )
        # An answer means nothing without those before it.
        db.run("""DELETE FROM answers WHERE step > (SELECT count(*) FROM answers AS earlier
                  WHERE earlier.case_id = answers.case_id AND earlier.step < answers.step)""")
        db.run("""DELETE FROM keys WHERE json_extract(acknowledgement, '$.epoch')
                  >= (SELECT count(*) FROM answers WHERE case_id = keys.case_id)""")
        # What an agent remembered may be of answers that are lost.
        db.run("DELETE FROM memories")
        db.insert("notes", SALVAGED, "true", on_conflict="REPLACE")
        kept = ", ".join(
            counted(db.run(f"SELECT count(*) FROM {noun}s")[0][0], noun)
            for noun in ("answer", "record", "verdict")
        )
    logging.getLogger("eba").warning("Saved from %s: %s.", printable(str(set_aside(path))), kept)
