"""The files that a run writes of its plays, and its records as they are read back from those."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.limits import MEBIBYTE
from eba.core.mismatches import Problem
from eba.files.documents import read_json, unless_later
from eba.files.writing import with_list
from eba.runs.plan import Plan
from eba.runs.track import ANSWERS_FILE, Records
from eba.tracks.base.verification import WRITE_AGAIN
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.claims import questions_of
from eba.tracks.sandbox.planned import PlannedSandbox

SUITE_FILE = "suite.json"
_LARGEST = 1024 * MEBIBYTE


def exports(sandbox: PlannedSandbox, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
    """Every planned play has a line, begun or not, so that none can go missing unnoticed."""
    suite, judged = sandbox.suite_text, (each.key for each in questions_of(sandbox, records))
    verdicts = {key: verdict for key in judged if (verdict := records.verdict(key))}
    head = {"format": 1, "verdicts": verdicts, "digest": digest_of([json.loads(suite), verdicts])}
    plays = (
        {"case": each.id, "answers": answers, "digest": digest_of([each.id, answers])}
        for each in sandbox.plays()
        for answers in [records.answers(each.id)]
    )
    yield SUITE_FILE, suite
    yield ANSWERS_FILE, with_list(head, "plays", plays)


@dataclass(frozen=True)
class Exported:
    """As it was read, so any part of it may be forged."""

    suite: Json
    stored: Json

    @classmethod
    def read(cls, folder: Path) -> "Exported":
        paths = (folder / name for name in (SUITE_FILE, ANSWERS_FILE))
        return cls(*(unless_later(read_json(path, limit=_LARGEST), path) for path in paths))

    @property
    def answers(self) -> dict[str, list[Json]]:
        return {each["case"]: each["answers"] for each in self.stored["plays"]}

    @property
    def records(self) -> tuple[dict[str, list[Json]], Json]:
        """The answers by play, and the judges' verdicts by key."""
        return self.answers, self.stored["verdicts"]

    @property
    def digest(self) -> str:
        return digest_of([each["digest"] for each in (self.stored, *self.stored["plays"])])

    def whole(self, plan: Plan) -> Plan:
        return plan.model_copy(update={"materials": {NAME: json.dumps(self.suite).encode()}})

    def mismatches(self, sandbox: PlannedSandbox) -> list[Problem]:
        try:
            return list(self._mismatches(sandbox))
        except (LookupError, TypeError, ValueError) as error:
            cause = f"the plan and the plays cannot be read as those of {sandbox.track}"
            raise EbaError(
                cause, file=f"{sandbox.place}/{ANSWERS_FILE}", remedy=WRITE_AGAIN
            ) from error

    def _mismatches(self, sandbox: PlannedSandbox) -> Iterator[Problem]:
        if self.stored["digest"] != digest_of([self.suite, self.stored["verdicts"]]):
            yield Problem(
                f"{sandbox.place}/{SUITE_FILE}", "or a judge's verdict is not as it was written"
            )
        if len(self.suite["cases"]) != sandbox.size:
            yield Problem(
                f"{sandbox.place}/{SUITE_FILE}", "has another number of cases than the plan"
            )
            return
        waiting = dict.fromkeys(each.id for each in sandbox.plays())
        for each in self.stored["plays"]:
            place = f"{sandbox.place}/{ANSWERS_FILE}: {str(each['case'])[:80]}"
            if waiting.pop(each["case"], True):
                yield Problem(place, "is extra: the scorecard's plan has no such play")
            elif each["digest"] != digest_of([each["case"], each["answers"]]):
                yield Problem(place, "is not as it was written: its digest differs")
        yield from (
            Problem(f"{sandbox.place}/{ANSWERS_FILE}: {name}", "is missing") for name in waiting
        )


def digest_of(value: object) -> str:
    """Not of canonical JSON, which refuses the large numbers that a tool may give."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
