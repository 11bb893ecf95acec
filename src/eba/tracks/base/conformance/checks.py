"""The checks of an agent. One that an early stop left without evidence is never passed."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal

from eba.agents.identity import Identity
from eba.core.hashing import Json
from eba.core.model import Model
from eba.core.options import Tier
from eba.core.text import counted
from eba.runs.plan import Plan
from eba.runs.planning import plan_from
from eba.runs.track import Case, CaseRef, Track, load_track
from eba.tracks.base.conformance.transcript import StopKind, Transcript

SCENARIOS = 3
COMMONEST_ERRORS = 3


class Asked(Model):
    """The options of `eba conform`. A child process is given them too."""

    timeout: float
    world: str
    suite: str | None = None
    tier: Tier | None = None


class Check(Model):
    track: str = ""
    name: str = ""
    status: Literal["PASSED", "FAILED", "NOT_MEASURED"]
    detail: str
    remedy: str | None = None


def failed(detail: str, remedy: str) -> Check:
    return Check(status="FAILED", detail=detail, remedy=remedy)


class TrackConformance:
    """By default it plays the first cases of a plan, and faults only unreadable answers."""

    takes: tuple[str, ...] = ()
    """The options that are its own. Giving one of them chooses its track."""
    answer_remedy = "Give each answer in the form that the track's documentation shows."

    def __init__(self, track: Track, asked: Asked) -> None:
        self.track, self.asked = track, asked

    def check_options(self) -> None:
        """Raise at bad input, which is no fault of the agent."""

    def is_suite(self, path: Path) -> bool:
        """Whether this is one of its suites and no agent. It must not run the file."""
        return False

    def suite_checks(self, transcript: Transcript | None) -> dict[str, Check]:
        """The checks of `--suite`, with what the agent did in it, if there is one."""
        return {}

    @cached_property
    def plan(self) -> Plan:
        given = {"suite": self.asked.suite} if self.asked.suite else {}
        settled = self.track.settle(self.track.options(**given))
        return plan_from(Identity(form="python", name=""), {self.track.name: settled})

    @cached_property
    def cases(self) -> dict[str, CaseRef]:
        """By the names of their scenarios."""
        return {case.id: case for case in islice(self.track.cases(self.plan), SCENARIOS)}

    def open(self, case: CaseRef) -> Case:
        return self.track.open(self.plan, case)

    def warm_up(self) -> None:
        """Do what is slow the first time, which must not count as the agent's silence."""
        for case in self.cases.values():
            self.open(case).observe()

    def commitment(self, case: Case) -> str | None:
        return None

    def errors(self, case: CaseRef, answers: list[Json]) -> Iterator[str]:
        """What was wrong with the answers in one case."""
        return (each["error"] for each in answers if each["type"] in ("invalid", "crash"))

    def checks(self, transcript: Transcript) -> dict[str, Check]:
        return {
            "runs": self.runs(transcript),
            "valid_answers": self.valid_answers(transcript),
            "timing": self.timing(transcript),
            "one_answer_each": self.one_answer_each(transcript),
        }

    def runs(self, transcript: Transcript) -> Check:
        after_a_crash = (
            "Mend that error. A process must keep reading its input until the message "
            '"end", and Python code must not end the interpreter.'
        )
        after_an_outage = "Start the service that it relies on, and check again."
        finished = counted(len(transcript.scenarios), "scenario")
        return (
            self._stopped(transcript, "crash", after_a_crash)
            or self._stopped(transcript, "outage", after_an_outage)
            or passed(transcript, f"it loaded, and finished {finished}")
        )

    def valid_answers(self, transcript: Transcript) -> Check:
        found = [
            (error, each.name)
            for each in transcript.scenarios
            for error in self.errors(self.cases[each.name], [a.answer for a in each.answers])
        ]
        answers = counted(len(transcript.answers), "answer")
        if not found:
            return passed(transcript, f"no fault in {answers}")
        first = dict(reversed(found))
        commonest = Counter(error for error, _ in found).most_common(COMMONEST_ERRORS)
        errors = "; ".join(f"{error} ({n}, first in {first[error]})" for error, n in commonest)
        return failed(f"{counted(len(found), 'fault')} in {answers}: {errors}", self.answer_remedy)

    def timing(self, transcript: Transcript) -> Check:
        remedy = (
            "Answer sooner, or give more seconds with --timeout, here and in eba run. A process "
            "must end each answer with a newline, and flush its output."
        )
        slowest = max((each.usage.seconds for each in transcript.answers), default=0)
        detail = f"the slowest answer took {slowest:.2f} of {self.asked.timeout:g} seconds"
        return self._stopped(transcript, "late", remedy) or passed(transcript, detail)

    def one_answer_each(self, transcript: Transcript) -> Check:
        remedy = 'Write exactly one answer for each request, and none for "start" or "end".'
        if failure := self._stopped(transcript, "out_of_step", remedy):
            return failure
        usage = [each.usage for each in transcript.answers]
        if extra := sum(each.extra_answers for each in usage):
            return failed(f"it gave {counted(extra, 'answer')} too many", remedy)
        stray = sum(each.stray_lines for each in usage)
        ignored = f"; ignored: {counted(stray, 'other line')} of output" if stray else ""
        return passed(transcript, f"{len(usage)} requests had one answer each{ignored}")

    def place(self, scenario: str, step: int) -> str:
        return f"{scenario}, answer {step + 1}"

    def _stopped(self, transcript: Transcript, kind: StopKind, remedy: str) -> Check | None:
        if not (stop := transcript.stop) or stop.kind != kind:
            return None
        current = transcript.current
        place = self.place(current.name, len(current.answers))
        where = f"at {place if transcript.is_loaded else 'loading'}: "
        is_placed = transcript.answers or kind == "late"
        return failed(where + stop.cause if is_placed else stop.cause, stop.remedy or remedy)


def passed(transcript: Transcript, detail: str) -> Check:
    if transcript.stop:
        answers = counted(len(transcript.answers), "answer")
        return Check(status="NOT_MEASURED", detail=f"it stopped after {answers}")
    return Check(status="PASSED", detail=detail)


def conformance_of(name: str, asked: Asked) -> TrackConformance:
    track = load_track(name, asked)
    kind: type[TrackConformance] = resolve_name(track.conformance)
    return kind(track, asked)
