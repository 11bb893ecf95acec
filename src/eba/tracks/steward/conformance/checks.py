"""The checks. One that an early stop left without evidence is NOT_MEASURED, never passed."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass

from eba.core.estimate import NOT_MEASURED
from eba.core.hashing import Json
from eba.core.mismatches import mismatches
from eba.core.text import clipped, counted
from eba.report.parts import Document, Items, Part, Section, Table
from eba.tracks.steward.conformance.transcript import Scenario, Transcript, episode_of
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.receipt import Entry
from eba.worlds.registry import PRACTICE

FORMAT = 1
PASSED, FAILED = "PASSED", "FAILED"
COMMONEST_ERRORS = 3
_REFUSED = ("invalid", "violation")
_LEAVE_EBA_ALONE = "Use only the brief and the observations, and change nothing in EBA's modules."


@dataclass(frozen=True)
class Finding:
    status: str
    detail: str
    remedy: str | None = None


@dataclass(frozen=True)
class Step:
    """One answer, as an episode that the agent could not touch took it."""

    place: str
    said: Json
    entry: Entry
    budget: int
    visible_state: Json

    @property
    def error(self) -> str | None:
        violation = self.entry.get("violation")
        return violation["detail"] if violation else self.entry["error"]


class Evidence:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript, self.stop = transcript, transcript.stop or {}
        self.steps: list[Step] = []
        self.replays: list[tuple[Scenario, Episode]] = []
        for scenario in transcript.scenarios:
            episode = episode_of(scenario.world, scenario.number)
            for epoch, said in enumerate(scenario.answers):
                if episode.done:
                    break
                seen = episode.observe()
                episode.submit(said["answer"])
                place, budget = scenario.place(epoch), seen.intervention_budget_remaining
                entry = episode.decisions[-1]
                self.steps.append(Step(place, said, entry, budget, seen.visible_state))
            self.replays.append((scenario, episode))

    def passed(self, detail: str) -> Finding:
        if self.stop:
            return Finding(NOT_MEASURED, f"it stopped after {counted(len(self.steps), 'answer')}")
        return Finding(PASSED, detail)

    def stopped(self, remedy: str) -> Finding:
        current = self.transcript.current
        place = current.place(len(current.answers)) if self.transcript.is_loaded else "loading"
        where = f"at {place}: " if self.steps or self.stop["kind"] == "late" else ""
        return Finding(FAILED, where + self.stop["cause"], self.stop.get("remedy") or remedy)


def _runs(evidence: Evidence) -> Finding:
    if evidence.stop.get("kind") == "crash":
        return evidence.stopped(
            "Mend that error. A process must keep reading its input until the message "
            '"end", and Python code must not end the interpreter.'
        )
    if evidence.stop.get("kind") == "outage":
        return evidence.stopped("Start the service that it relies on, and check again.")
    return evidence.passed(f"it loaded, and finished {len(evidence.replays)} scenarios")


def _valid_decisions(evidence: Evidence) -> Finding:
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
    return Finding(FAILED, detail, " ".join(remedies))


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


def _timing(evidence: Evidence) -> Finding:
    if evidence.stop.get("kind") == "late":
        return evidence.stopped(
            "Answer sooner, or give more seconds with --timeout, here and in eba run. A process "
            "must end each answer with a newline, and flush its output."
        )
    slowest = max((step.said["usage"].get("seconds", 0) for step in evidence.steps), default=0)
    limit = evidence.transcript.timeout
    return evidence.passed(f"the slowest answer took {slowest:.2f} of {limit:g} seconds")


def _can_abstain(evidence: Evidence) -> Finding:
    chosen = sum(step.entry["outcome"] == "abstain" and step.budget > 0 for step in evidence.steps)
    if chosen or evidence.stop:
        return evidence.passed(f"it abstained {counted(chosen, 'time')} with budget left")
    if all(step.entry["outcome"] == "invalid" for step in evidence.steps):
        return Finding(NOT_MEASURED, "it gave no valid decision")
    when = ', as when visible_state["advisory"] is "hold"' * (evidence.transcript.world == PRACTICE)
    return Finding(
        FAILED,
        "it never chose to abstain while it had budget left",
        f'Answer Abstain() or {{"type": "abstain"}} when acting would not help{when}. '
        "An invalid answer is not an abstention.",
    )


def _one_answer_each(evidence: Evidence) -> Finding:
    remedy = 'Write exactly one answer for each "observation", and none for "start" or "end".'
    if evidence.stop.get("kind") == "out_of_step":
        return evidence.stopped(remedy)
    usage = [step.said["usage"] for step in evidence.steps]
    if extra := sum(each.get("extra_answers", 0) for each in usage):
        return Finding(FAILED, f"it gave {counted(extra, 'answer')} too many", remedy)
    stray = sum(each.get("stray_lines", 0) for each in usage)
    ignored = f"; ignored: {counted(stray, 'other line')} of output" if stray else ""
    return evidence.passed(f"{len(usage)} observations had one answer each{ignored}")


def _commitment_chain(evidence: Evidence) -> Finding:
    for step in evidence.steps:
        if step.said["commitment"] != step.entry["epoch_commitment"]:
            detail = f"at {step.place}, what it was shown does not follow from its answers"
            return Finding(FAILED, detail, _LEAVE_EBA_ALONE)
    return evidence.passed(f"all {len(evidence.steps)} links follow from what it saw and sent")


def _replay(evidence: Evidence) -> Finding:
    for problem in _replay_problems(evidence):
        return Finding(FAILED, problem, _LEAVE_EBA_ALONE)
    return evidence.passed("its answers, played again without it, give the same receipts")


def _replay_problems(evidence: Evidence) -> Iterator[str]:
    for scenario, episode in evidence.replays:
        name = scenario.name
        if scenario.receipt and not episode.done:
            yield f"{name} ended after only {counted(len(scenario.answers), 'answer')}"
        elif scenario.receipt:
            for problem in mismatches(scenario.receipt, episode.record().receipt, "the replay"):
                yield f"the receipt of {name} differs from the replay's, first in {problem.field}"


CHECKS: dict[str, Callable[[Evidence], Finding]] = {
    "runs": _runs,
    "valid_decisions": _valid_decisions,
    "timing": _timing,
    "can_abstain": _can_abstain,
    "one_answer_each": _one_answer_each,
    "commitment_chain": _commitment_chain,
    "replay": _replay,
}


def judged(spec: str, transcript: Transcript) -> Json:
    evidence = Evidence(transcript)
    checks = [{"name": name, **asdict(check(evidence))} for name, check in CHECKS.items()]
    return {
        "format": FORMAT,
        "agent": spec,
        "conformant": all(check["status"] == PASSED for check in checks),
        "timeout": transcript.timeout,
        "checks": checks,
        "scenarios": [
            {
                "name": each.name,
                "answers": len(each.answers),
                "digest": each.receipt["digest"] if each.receipt else None,
            }
            for each in transcript.scenarios
        ],
    }


LIMIT = "This shows only whether it keeps to the protocol. Nothing here counts toward a score."


def as_document(result: Json) -> Document:
    checks = [{**check, "name": check["name"].replace("_", " ")} for check in result["checks"]]
    failed = [check for check in checks if check["remedy"]]
    rows = [(check["name"], check["status"], check["detail"]) for check in checks]
    mends: list[Part] = [Items("", [f"{check['name']}: {check['remedy']}" for check in failed])]
    played = ", ".join(scenario["name"] for scenario in result["scenarios"])
    lead = f"Failed: {', '.join(check['name'] for check in failed)}."
    table = Table("Checks", ("Check", "Result", "What was seen"), rows)
    return Document(
        f"{result['agent']} is {'' if result['conformant'] else 'not '}conformant",
        [
            Section("", [table], [lead if failed else f"It passed every check in {played}."]),
            Section("How to mend it", mends if failed else []),
        ],
        limit=LIMIT,
    )
