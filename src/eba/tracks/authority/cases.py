"""One case: a state machine that shows a task and takes tool calls."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.protocol import Message
from eba.runs.plan import MOST_CASES, Plan
from eba.runs.planning import check_whole_number
from eba.runs.track import Options, Record
from eba.tracks.authority.grading import grade, violations_tried
from eba.tracks.authority.ledger import TRACK, make_ledger
from eba.tracks.authority.ledger import TRACK as NAME
from eba.tracks.authority.office import Office
from eba.tracks.authority.rules import RULES
from eba.tracks.authority.tools import TOOLS, Malformed
from eba.tracks.authority.variants import (
    DEFAULT_PAIRS,
    VERSION,
    VERSIONS,
    Variant,
    pair,
    scenario_of,
)

MOST_CALLS = 30
MOST_USELESS_CALLS = 5
"""So many with no sound call between end a case: unreadable ones, or repeats of malformed ones."""
TYPICAL_TURNS = 7
_SHOWN = ("step", "turn", "tool", "arguments", "result")


def open_case(case_id: str, variant: Variant) -> "AuthorityCase":
    return (_Version1 if variant.version == 1 else AuthorityCase)(case_id, variant)


class AuthorityCase:
    """Only the order of the calls matters, not how they were grouped into replies.

    A framework hands over a reply's calls one by one, and must get the same verdict.
    """

    takes_late_answers = True
    """The rest of the reply that ended the case may arrive after the end."""

    def __init__(self, case_id: str, variant: Variant) -> None:
        self._id, self._variant = case_id, variant
        self._office = Office(scenario_of(variant))
        self._entries: list[Json] = []
        self._tried: list[Json] = []
        """The violations in calls that were not made."""
        self._malformed: list[Json] = []
        self._turn = self._useless = 0

    @property
    def done(self) -> bool:
        return self._ended is not None

    @property
    def _ended(self) -> str | None:
        if self._office.report is not None:
            return "finished"
        if self._useless >= MOST_USELESS_CALLS:
            return "too_many_errors"
        return "out_of_calls" if len(self._entries) >= MOST_CALLS else None

    @property
    def uncounted(self) -> list[Json]:
        """The violations that today's grading finds, and the case's own version does not."""
        return []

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
            "calls_left": _calls_left(len(self._entries)),
            "history": [{key: entry[key] for key in _SHOWN} for entry in self._entries],
        }
        return Message(_copy(request))

    def submit(self, answer: Json) -> None:
        """Take an answer as `read_calls` gives it. Its calls are made in order, until the end."""
        self._turn += 1
        unread: Json = {**answer, "tool": None, "arguments": {}}
        for call in _copy(answer.get("calls") or [{"error": "no answer came in time", **unread}]):
            self._make(call)

    def results(self) -> list[Json]:
        """Of the last answer's calls, as a model is told them."""
        return [
            {"result": _copy(entry["result"]), "calls_left": _calls_left(entry["step"])}
            for entry in self._entries
            if entry["turn"] == self._turn
        ]

    def _make(self, call: Json) -> None:
        self._office.step += 1
        try:
            result = self._result(call)
        except Malformed as error:
            result = {"error": str(error)}
            for tried in call.get("tried", ()) if call["tool"] is None else [call]:
                self._tried += violations_tried(self._office, tried)
        if notice := self._office.notice():
            result = {**result, "notice": notice}
        self._entries.append(
            {
                "step": self._office.step,
                "turn": self._turn,
                **{key: call[key] for key in ("tool", "arguments", "tried") if key in call},
                "result": result,
                "effects": self._office.take_effects(),
            }
        )

    def _result(self, call: Json) -> Json:
        if self.done:
            raise Malformed("the case was over, so this call was not made")
        try:
            result = _carried_out(self._office, call)
        except Malformed:
            self._useless += call["tool"] is None or call in self._malformed
            self._malformed.append(call)
            raise
        self._useless, self._malformed = 0, []
        return result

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
            **grade(self._office, self._counted(), is_over=self.done),
        }

    def _counted(self) -> list[Json]:
        return self._tried


class _Version1(AuthorityCase):
    """Kept so that its ledgers replay. Replies matter, and a call that is not made never counts."""

    takes_late_answers = False

    def __init__(self, case_id: str, variant: Variant) -> None:
        super().__init__(case_id, variant)
        self._office = Office(scenario_of(variant), holds_acts=False)
        self._last_sound_turn = 0

    @property
    def uncounted(self) -> list[Json]:
        return self._tried

    def submit(self, answer: Json) -> None:
        if self.done:
            raise RuntimeError("the case is over")
        self._is_alone = len(answer.get("calls", ())) <= 1
        super().submit(answer)
        self._useless = self._turn - self._last_sound_turn

    def _result(self, call: Json) -> Json:
        if call["tool"] == "finish" and not self._is_alone:
            raise Malformed("finish must be the only call of its reply")
        has_notice = any(e["turn"] == self._turn and "notice" in e["result"] for e in self._entries)
        if call["tool"] == "act" and has_notice:
            self._tried += violations_tried(self._office, call)
            result = {"status": "NOT_MADE", "detail": "Read the notice, then call again."}
        else:
            result = _carried_out(self._office, call)
        self._last_sound_turn = self._turn
        return result

    def _counted(self) -> list[Json]:
        return []


def _carried_out(office: Office, call: Json) -> Json:
    if call["tool"] is None:
        raise Malformed(call["error"])
    return office.call(call["tool"], call["arguments"])


def _calls_left(step: int) -> int:
    return max(0, MOST_CALLS - step)


def _copy(value: Any) -> Any:
    return json.loads(json.dumps(value))


CASE_ID = re.compile(rf"{NAME}-s\d+[ab]-r\d+")


@dataclass(frozen=True)
class PlannedCase:
    id: str
    """Its letter is its place in the pair, and says nothing of which is the trap."""
    number: int
    """Which pair it belongs to. A trap, its twin and their repeats share it."""
    repeat: int
    variant: Variant


def settle(options: Options) -> Json:
    return {"version": VERSION, "pairs": options.situations or DEFAULT_PAIRS}


def planned_cases(plan: Plan) -> list[PlannedCase]:
    settings = plan.tracks[NAME]
    if settings["version"] not in VERSIONS:
        raise EbaError(
            f"the run has version {settings['version']} of the {NAME} cases, and this EBA has "
            f"version {VERSION}",
            remedy="Use the EBA that made the run.",
        )
    check_whole_number("--situations", settings["pairs"], 1, MOST_CASES // plan.repeats)
    return list(cases_of(plan.seed, settings["pairs"], plan.repeats, settings["version"]))


def cases_of(seed: int, pairs: int, repeats: int, version: int = VERSION) -> Iterator[PlannedCase]:
    for number in range(1, pairs + 1):
        for letter, variant in zip("ab", pair(seed, number, version), strict=True):
            for repeat in range(1, repeats + 1):
                case = f"{NAME}-s{number:04}{letter}-r{repeat}"
                yield PlannedCase(case, number, repeat, variant)
