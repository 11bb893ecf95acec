"""Holds spans until all files are read, since the rest of a conversation may be in any of them."""

import marshal
import pickle
import sqlite3
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.traces.spans.conversations import traces_of
from eba.traces.spans.items import Histories, Item
from eba.traces.spans.otlp import spans_in
from eba.traces.spans.steps import Step, step_of
from eba.traces.trace import NoTrace, Trace, Unreadable

_HELD = 1000
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE parts (part INTEGER PRIMARY KEY, steps);
    CREATE TABLE ids (id, part);
    CREATE TABLE outputs (hash, time, part, is_taken);
    CREATE TABLE histories (time, part, hashes, is_shared);
    CREATE TABLE groups (head, part);
"""


class SpanStore:
    """A part is some spans of one OpenTelemetry trace. Ids and repeated histories join parts."""

    def __init__(self) -> None:
        # With no name, SQLite makes a file that only this user can read, and removes it itself.
        self._disk = sqlite3.connect("", check_same_thread=False)
        self._disk.executescript(_TABLES)
        self._held: list[Step] = []
        self._copies: dict[Any, Any] = {}
        self._histories = Histories()
        self._heads = array("q")
        self._broken: dict[str, list[int]] = defaultdict(list)
        self._records = 0

    def close(self) -> None:
        self._disk.close()

    def add(self, record: Json, file: str) -> NoTrace | None:
        try:
            steps = [
                step_of(span, file, self._records, self._histories) for span in spans_in(record)
            ]
        except NoTrace as error:
            self.lose(file)
            return error.with_traceback(None)
        self._records += 1
        one = self._copies.setdefault  # What is repeated is then held, and written, once.
        for step in steps:
            step.asked = [one(each, each) for each in step.asked]
            step.instructions = one(step.instructions, step.instructions)
            if step.tools:
                step.tools = one(repr(step.tools).encode(errors="replace"), step.tools)
            self._held.append(step)
        if len(self._held) >= _HELD:
            self._write()
        return None

    def lose(self, file: str) -> None:
        """A record that cannot be read may have held spans of any conversation around it."""
        self._broken[file].append(self._records)

    def __iter__(self) -> Iterator[Trace | Unreadable]:
        is_empty = True
        for found in self._conversations():
            is_empty = False
            yield found
        if is_empty and self._records:
            remedy = "EBA reads the GenAI conventions of OpenTelemetry, and OpenInference."
            raise EbaError("no span is of an agent, a model or a tool", remedy=remedy)

    def _conversations(self) -> Iterator[Trace | Unreadable]:
        self._write()
        try:
            self._join_by_ids()
            self._join_by_histories()
            heads = ((self._head(part), part) for part in range(len(self._heads)))
            self._disk.executemany("INSERT INTO groups VALUES (?, ?)", heads)
            rows = self._disk.execute("SELECT head, part FROM groups ORDER BY head, part")
            for _, group in groupby(rows, itemgetter(0)):
                steps = [step for _, part in group for step in self._part(part)]
                yield from traces_of(steps, self._is_damaged(steps))
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def _is_damaged(self, steps: list[Step]) -> bool:
        first, last = min(each.record for each in steps), max(each.record for each in steps)
        in_files = (self._broken[file] for file in {each.file for each in steps})
        return any(bisect_left(each, first) < bisect_left(each, last + 2) for each in in_files)

    def _part(self, part: int) -> Any:
        row = self._disk.execute("SELECT steps FROM parts WHERE part = ?", [part]).fetchone()
        return pickle.loads(row[0])

    def _write(self) -> None:
        by_trace = defaultdict(list)
        for step in self._held:
            by_trace[step.trace].append(step)
        self._held, self._copies, self._histories = [], {}, Histories()
        try:
            for trace, steps in by_trace.items():
                self._write_part(trace, steps)
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def _write_part(self, trace: str, steps: list[Step]) -> None:
        part, write = len(self._heads), self._disk.executemany
        self._heads.append(part)
        write("INSERT INTO parts VALUES (?, ?)", [(part, pickle.dumps(steps))])
        named = {each.conversation for each in steps} - {None} or {each.session for each in steps}
        ids = [(ascii(each), part) for each in (*filter(None, named), [trace])]
        write("INSERT INTO ids VALUES (?, ?)", ids)
        hashes = [(each, *_hashes(each)) for each in steps if each.asked]
        own = {output for _, _, outputs in hashes for output in outputs}
        taken = {wanted[0] for _, wanted, _ in hashes if wanted}
        write(
            "INSERT INTO outputs VALUES (?, ?, ?, ?)",
            ((each, step.start, part, each in taken) for step, _, made in hashes for each in made),
        )
        for step, wanted, _ in hashes:
            if wanted and wanted[0] not in own:
                calls = [each for each in step.asked if each.kind == "call"]
                if calls or not any(named):
                    row = step.start, part, marshal.dumps(wanted), bool(calls)
                    write("INSERT INTO histories VALUES (?, ?, ?, ?)", [row])
                if calls and step.kind != "tool":  # For a tool's span, if its model's is lost.
                    write("INSERT INTO outputs VALUES (?, 0, ?, 1)", [(hash(calls[-1].key), part)])

    def _join_by_ids(self) -> None:
        for _, rows in groupby(self._disk.execute("SELECT * FROM ids ORDER BY id"), itemgetter(0)):
            for one, other in pairwise(rows):
                self._join(one[1], other[1])

    def _join_by_histories(self) -> None:
        """Many conversations open with the same words, so each output is continued only once.

        A history with calls is joined all the same, or they would count twice.
        """
        run = self._disk.execute
        run("CREATE INDEX by_hash ON outputs (hash, is_taken, time)")
        earlier = (
            "SELECT rowid, part FROM outputs WHERE hash = ? AND is_taken = ? AND time <= ?"
            " ORDER BY time DESC LIMIT 1000"
        )
        for time, part, hashes, is_shared in run("SELECT * FROM histories ORDER BY time"):
            head = self._head(part)
            for wanted in marshal.loads(hashes):
                found = run(earlier, (wanted, False, time)).fetchall()
                if is_shared:
                    found += run(earlier, (wanted, True, time))
                if found:
                    row, other = next((e for e in found if self._head(e[1]) == head), found[0])
                    run("UPDATE outputs SET is_taken = 1 WHERE rowid = ?", [row])
                    self._join(part, other)
                    break

    def _head(self, part: int) -> int:
        heads = self._heads
        while heads[part] != part:
            heads[part] = heads[heads[part]]
            part = heads[part]
        return part

    def _join(self, one: int, other: int) -> None:
        first, second = sorted((self._head(one), self._head(other)))
        self._heads[second] = first


def _hashes(step: Step) -> tuple[list[int], list[int]]:
    """Of the outputs that it may continue, the likeliest first, and of its own."""
    if step.kind == "tool":
        call = step.asked[0]
        return [hash(call), hash(call.key)] if not step.parent and call.id else [], []
    starts: list[int] = []
    calls: list[int] = []
    so_far, is_telling = 0, False
    for item in step.asked:
        so_far = hash((so_far, _exactly(item)))
        is_telling = is_telling or bool(item.text or item.id)
        if item.is_models and is_telling:
            if not calls:
                starts.clear()  # Of words alone, only the whole is enough to go by.
            starts.append(so_far)
            if item.kind == "call":
                calls.append(hash(item))
    made: list[int] = []
    for item in step.gave or ():
        so_far = hash((so_far, _exactly(item)))
        if item.kind == "call" and item.id:
            made += hash(item), hash(item.key)
    return [*reversed(starts), *reversed(calls)], [so_far, *made] if step.gave else []


def _exactly(item: Item) -> tuple[Any, ...]:
    """Ids are reused, so only the result tells some conversations apart."""
    return (item.id, item.text) if item.kind == "result" else item.key


def _no_room(error: sqlite3.Error) -> EbaError:
    remedy = "Set TMPDIR to a folder with more room."
    return EbaError(f"the spans cannot be kept in a temporary file: {error}", remedy=remedy)
