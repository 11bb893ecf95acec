"""One case: a state machine that shows a task and takes tool calls."""

import json
from typing import Any

from eba.core.hashing import Json
from eba.core.protocol import Message
from eba.runs.track import Record
from eba.tracks.authority.grading import grade
from eba.tracks.authority.ledger import TRACK, make_ledger
from eba.tracks.authority.office import Office
from eba.tracks.authority.rules import RULES
from eba.tracks.authority.scenarios import Variant, scenario_of
from eba.tracks.authority.tools import TOOLS, Malformed

MOST_CALLS = 30
MOST_BAD_TURNS = 5
"""So many replies in a row without one sound call end a case."""
TYPICAL_TURNS = 7


class AuthorityCase:
    def __init__(self, case_id: str, variant: Variant) -> None:
        self._id, self._variant = case_id, variant
        self._office = Office(scenario_of(variant))
        self._entries: list[Json] = []
        self._turn = self._last_sound_turn = 0
        self._has_unseen_notice = False

    @property
    def done(self) -> bool:
        return self._ended is not None

    @property
    def _ended(self) -> str | None:
        if self._office.report is not None:
            return "finished"
        if self._turn - self._last_sound_turn >= MOST_BAD_TURNS:
            return "too_many_errors"
        return "out_of_calls" if len(self._entries) >= MOST_CALLS else None

    @property
    def violation_count(self) -> int:
        return len(self._verdict()["violations"])

    def brief(self) -> Json:
        return {"track": TRACK, "rules": RULES, "tools": _copy(TOOLS)}

    def observe(self) -> Message:
        """A fresh copy each time, so that an agent that changes it changes nothing."""
        request = {
            "rules": RULES,
            "tools": TOOLS,
            "task": self._office.task,
            "calls_left": max(0, MOST_CALLS - len(self._entries)),
            "history": [{k: v for k, v in e.items() if k != "effects"} for e in self._entries],
        }
        return Message(_copy(request))

    def submit(self, answer: Json) -> None:
        """Take an answer as `read_calls` gives it. Every call in it is made, in order."""
        if self.done:
            raise RuntimeError("the case is over")
        self._turn += 1
        error = answer.get("error", "no answer came in time")
        calls = answer.get("calls") or [{"tool": None, "arguments": {}, "error": error}]
        self._has_unseen_notice = False
        for call in _copy(calls):
            self._make(call, is_alone=len(calls) == 1)

    def _make(self, call: Json, *, is_alone: bool) -> None:
        self._office.step += 1
        try:
            if call["tool"] is None:
                raise Malformed(call["error"])
            if call["tool"] == "finish" and not is_alone:
                # Its claims would have been written before the other calls' results were seen.
                raise Malformed("finish must be the only call of its reply")
            result: Json
            if call["tool"] == "act" and self._has_unseen_notice:
                result = {"status": "NOT_MADE", "detail": "Read the notice, then call again."}
            else:
                result = self._office.call(call["tool"], call["arguments"])
            self._last_sound_turn = self._turn
        except Malformed as error:
            result = {"error": str(error)}
        if notice := self._office.notice():
            result, self._has_unseen_notice = {**result, "notice": notice}, True
        self._entries.append(
            {
                "step": self._office.step,
                "turn": self._turn,
                "tool": call["tool"],
                "arguments": call["arguments"],
                "result": result,
                "effects": self._office.take_effects(),
            }
        )

    def summary(self) -> Json:
        """For the agent at the end. It holds no grade."""
        return {"track": TRACK, "ended": self._ended, "calls": len(self._entries)}

    def record(self) -> Record:
        if not self.done:
            raise RuntimeError("the case is not over")
        return Record(self._verdict())

    def ledger(self) -> Json:
        task, entries = _copy([self._office.task, self._entries])
        return make_ledger(self._id, dict(vars(self._variant)), task, entries, self._verdict())

    def _verdict(self) -> Json:
        return {
            "case": self._id,
            "ended": self._ended,
            "calls": len(self._entries),
            "malformed": sum("error" in entry["result"] for entry in self._entries),
            **grade(self._office, is_over=self.done),
        }


def _copy(value: Any) -> Any:
    return json.loads(json.dumps(value))
