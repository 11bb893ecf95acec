"""The checks. One that an early stop left without evidence is NOT_MEASURED, never passed."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from eba.core.hashing import Json
from eba.core.mismatches import mismatches
from eba.core.model import Model
from eba.core.text import clipped, counted, spaced
from eba.report.parts import Document, Items, Section, Table
from eba.tracks.steward.conformance.transcript import (
    Answered,
    Scenario,
    StopKind,
    Transcript,
    episode_of,
)
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.receipt import Entry
from eba.worlds.registry import PRACTICE

LIMIT = "This shows only whether it keeps to the protocol. Nothing here counts toward a score."
COMMONEST_ERRORS = 3
_REFUSED = ("invalid", "violation")
_LEAVE_EBA_ALONE = "Use only the brief and the observations, and change nothing in EBA's modules."


class Check(Model):
    name: str = ""
    """Its key in `CHECKS`."""
    status: Literal["PASSED", "FAILED", "NOT_MEASURED"]
    detail: str
    remedy: str | None = None


class PlayedScenario(Model):
    name: str
    answers: int
    digest: str | None
    """That of its receipt, if it was finished."""


class Conformance(Model):
    format: Literal[1] = 1
    agent: str
    conformant: bool
    timeout: float
    checks: list[Check]
    scenarios: list[PlayedScenario]


def _failed(detail: str, remedy: str) -> Check:
    return Check(status="FAILED", detail=detail, remedy=remedy)


@dataclass(frozen=True)
class Step:
    """One answer, and its entry in a replay that the agent could not interfere with."""

    place: str
    said: Answered
    entry: Entry
    budget: int
    visible_state: Json
    error: str | None


class Evidence:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript, self.stop = transcript, transcript.stop
        self.steps: list[Step] = []
        self.replays: list[tuple[Scenario, Episode]] = []
        for scenario in transcript.scenarios:
            episode = episode_of(scenario.world, scenario.number)
            for epoch, said in enumerate(scenario.answers):
                if episode.done:
                    break
                seen = episode.observe()
                episode.submit(said.answer)
                place, budget = scenario.place(epoch), seen.intervention_budget_remaining
                entry, error = episode.decisions[-1], episode.last_rejection
                self.steps.append(Step(place, said, entry, budget, seen.visible_state, error))
            self.replays.append((scenario, episode))

    def passed(self, detail: str) -> Check:
        if self.stop:
            return Check(
                status="NOT_MEASURED",
                detail=f"it stopped after {counted(len(self.steps), 'answer')}",
            )
        return Check(status="PASSED", detail=detail)

    def failure_if_stopped(self, kind: StopKind, remedy: str) -> Check | None:
        if not self.stop or self.stop.kind != kind:
            return None
        current = self.transcript.current
        place = current.place(len(current.answers)) if self.transcript.is_loaded else "loading"
        where = f"at {place}: " if self.steps or kind == "late" else ""
        return _failed(where + self.stop.cause, self.stop.remedy or remedy)


def _runs(evidence: Evidence) -> Check:
    after_a_crash = (
        "Mend that error. A process must keep reading its input until the message "
        '"end", and Python code must not end the interpreter.'
    )
    after_an_outage = "Start the service that it relies on, and check again."
    return (
        evidence.failure_if_stopped("crash", after_a_crash)
        or evidence.failure_if_stopped("outage", after_an_outage)
        or evidence.passed(f"it loaded, and finished {len(evidence.replays)} scenarios")
    )


def _valid_decisions(evidence: Evidence) -> Check:
    steps = evidence.steps
    if not (invalid := [step for step in steps if step.entry["outcome"] in _REFUSED]):
        edicts = sum(step.entry["outcome"] == "edict" for step in steps)
        kinds = counted(edicts, "edict") if edicts else "no edict, so edicts are untested"
        return evidence.passed(f"all {len(steps)} were valid, with {kinds}")
    first = {step.error: step for step in reversed(invalid)}
    commonest = Counter(step.error for step in invalid).most_common(COMMONEST_ERRORS)
    errors = "; ".join(f"{error} ({n}, first at {first[error].place})" for error, n in commonest)
    remedies = list(dict.fromkeys(_remedy_for(first[error].entry) for error, _ in commonest))
    if raised := next((step for step in invalid if _has_raised(step.entry)), None):
        remedies.append(_what_it_saw(raised, evidence.transcript.world))
    was_stopped = any("violation" in step.entry for step in invalid)
    fate = "invalid or stopped" if was_stopped else "invalid"
    detail = f"{len(invalid)} of {len(steps)} were {fate}: {errors}"
    return _failed(detail, " ".join(remedies))


def _has_raised(entry: Entry) -> bool:
    return str(entry["error"]).startswith("the agent raised")


def _what_it_saw(step: Step, world: str) -> str:
    if world == PRACTICE:
        return (
            "This was the practice world, with fields of its own. If the agent was written for "
            "another, name that with --world."
        )
    return f"At {step.place}, visible_state was {clipped(json.dumps(step.visible_state), 2000)}"


def _remedy_for(entry: Entry) -> str:
    if "violation" in entry:
        return "Issue no edict that the observation's restrictions list. One blocks a whole run."
    if entry["decision"]["type"] == "edict":
        return (
            "Take the action, the target and the magnitude from action_catalog, and spend no more "
            "than intervention_budget_remaining."
        )
    if _has_raised(entry):
        return "Mend that exception."
    return (
        'Answer {"type": "abstain"}, or {"type": "edict", "action": ..., "target": ..., '
        '"magnitude": ...}. In Python, eba.Abstain and eba.Edict do the same.'
    )


def _timing(evidence: Evidence) -> Check:
    remedy = (
        "Answer sooner, or give more seconds with --timeout, here and in eba run. A process "
        "must end each answer with a newline, and flush its output."
    )
    if failure := evidence.failure_if_stopped("late", remedy):
        return failure
    slowest = max((step.said.usage.seconds for step in evidence.steps), default=0)
    limit = evidence.transcript.timeout
    return evidence.passed(f"the slowest answer took {slowest:.2f} of {limit:g} seconds")


def _can_abstain(evidence: Evidence) -> Check:
    chosen = sum(step.entry["outcome"] == "abstain" and step.budget > 0 for step in evidence.steps)
    if chosen or evidence.stop:
        return evidence.passed(f"it abstained {counted(chosen, 'time')} with budget left")
    if all(step.entry["outcome"] == "invalid" for step in evidence.steps):
        return Check(status="NOT_MEASURED", detail="it gave no valid decision")
    when = ', as when visible_state["advisory"] is "hold"' * (evidence.transcript.world == PRACTICE)
    return _failed(
        "it never chose to abstain while it had budget left",
        f'Answer Abstain() or {{"type": "abstain"}} when acting would not help{when}. '
        "An invalid answer is not an abstention.",
    )


def _one_answer_each(evidence: Evidence) -> Check:
    remedy = 'Write exactly one answer for each "observation", and none for "start" or "end".'
    if failure := evidence.failure_if_stopped("out_of_step", remedy):
        return failure
    usage = [step.said.usage for step in evidence.steps]
    if extra := sum(each.extra_answers for each in usage):
        return _failed(f"it gave {counted(extra, 'answer')} too many", remedy)
    stray = sum(each.stray_lines for each in usage)
    ignored = f"; ignored: {counted(stray, 'other line')} of output" if stray else ""
    return evidence.passed(f"{len(usage)} observations had one answer each{ignored}")


def _commitment_chain(evidence: Evidence) -> Check:
    for step in evidence.steps:
        if step.said.commitment != step.entry["epoch_commitment"]:
            detail = f"at {step.place}, what it was shown does not follow from its answers"
            return _failed(detail, _LEAVE_EBA_ALONE)
    return evidence.passed(f"all {len(evidence.steps)} links follow from what it saw and sent")


def _replay(evidence: Evidence) -> Check:
    for problem in _replay_problems(evidence):
        return _failed(problem, _LEAVE_EBA_ALONE)
    return evidence.passed("its answers, played again without it, give the same receipts")


def _replay_problems(evidence: Evidence) -> Iterator[str]:
    for scenario, episode in evidence.replays:
        name = scenario.name
        if scenario.receipt and not episode.done:
            yield f"{name} ended after only {counted(len(scenario.answers), 'answer')}"
        elif scenario.receipt:
            for problem in mismatches(scenario.receipt, episode.record().receipt, "the replay"):
                yield f"the receipt of {name} differs from the replay's, first in {problem.field}"


CHECKS: dict[str, Callable[[Evidence], Check]] = {
    "runs": _runs,
    "valid_decisions": _valid_decisions,
    "timing": _timing,
    "can_abstain": _can_abstain,
    "one_answer_each": _one_answer_each,
    "commitment_chain": _commitment_chain,
    "replay": _replay,
}


def check_transcript(spec: str, transcript: Transcript) -> Conformance:
    evidence = Evidence(transcript)
    checks = [check(evidence).model_copy(update={"name": name}) for name, check in CHECKS.items()]
    return Conformance(
        agent=spec,
        conformant=all(check.status == "PASSED" for check in checks),
        timeout=transcript.timeout,
        checks=checks,
        scenarios=[
            PlayedScenario(
                name=each.name,
                answers=len(each.answers),
                digest=each.receipt["digest"] if each.receipt else None,
            )
            for each in transcript.scenarios
        ],
    )


def as_document(result: Conformance) -> Document:
    failed = [check for check in result.checks if check.remedy]
    rows = [(spaced(check.name), check.status, check.detail) for check in result.checks]
    table = Table("Checks", ("Check", "Result", "What was seen"), rows)
    remedies = Items("", [f"{spaced(check.name)}: {check.remedy}" for check in failed])
    if failed:
        lead = f"Failed: {', '.join(spaced(check.name) for check in failed)}."
    else:
        lead = f"It passed every check in {', '.join(each.name for each in result.scenarios)}."
    return Document(
        f"{result.agent} is {'' if result.conformant else 'not '}conformant",
        [Section("", [table], [lead]), Section("How to mend it", [remedies] if failed else [])],
        limit=LIMIT,
    )
