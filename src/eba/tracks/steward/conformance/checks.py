"""The checks of an agent that acts in a world."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from eba.core.decisions import FORECAST
from eba.core.hashing import Json
from eba.core.mismatches import mismatches
from eba.core.text import clipped, counted
from eba.runs.track import Case, CaseRef
from eba.tracks.base.conformance.checks import (
    COMMONEST_ERRORS,
    SCENARIOS,
    Check,
    TrackConformance,
    failed,
    passed,
)
from eba.tracks.base.conformance.playing import SEED
from eba.tracks.base.conformance.transcript import Answered, Scenario, Transcript
from eba.tracks.steward import NAME
from eba.tracks.steward.cases import require_tier
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.receipt import Entry
from eba.tracks.steward.world_files import named_world
from eba.worlds.contract import World
from eba.worlds.file_world import source_of
from eba.worlds.registry import PRACTICE, name_in_tier, world_names
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

_REFUSED = ("invalid", "violation")
_LEAVE_EBA_ALONE = "Use only the brief and the observations, and change nothing in EBA's modules."


class StewardConformance(TrackConformance):
    takes = ("world",)

    @cached_property
    def worlds(self) -> list[World]:
        named, tier = self.asked.world, self.asked.tier
        if named == PRACTICE and tier == "hard":
            return list(map(named_world, world_names(tier)))
        world = named_world(name_in_tier(named, tier))
        require_tier(world, tier)
        return [world]

    def check_options(self) -> None:
        _ = self.cases

    @cached_property
    def cases(self) -> dict[str, CaseRef]:
        numbers = range(1, math.ceil(SCENARIOS / len(self.worlds)) + 1)
        return {f"{w.name}/s-{each:03}": case_of(w, each) for w in self.worlds for each in numbers}

    def open(self, case: CaseRef) -> Episode:
        return Episode(case.id, Situation(**case.details))

    def warm_up(self) -> None:
        """A world compiles when it is first played."""
        for world in self.worlds:
            episode = self.open(case_of(world, 1))
            while not episode.done:
                episode.submit({"type": "abstain", "rationale": ""})
            episode.record()

    def commitment(self, case: Case) -> str:
        return str(case.observe()["epoch_commitment"])

    def place(self, scenario: str, step: int) -> str:
        return f"{scenario}, epoch {step}"

    def checks(self, transcript: Transcript) -> dict[str, Check]:
        evidence = Evidence(self, transcript)
        is_hard = self.worlds[0].tier == "hard"
        return {
            "runs": self.runs(transcript),
            "valid_decisions": _valid_decisions(evidence),
            **({"valid_forecasts": _valid_forecasts(evidence)} if is_hard else {}),
            "timing": self.timing(transcript),
            "can_abstain": _can_abstain(evidence),
            "one_answer_each": self.one_answer_each(transcript),
            "commitment_chain": _commitment_chain(evidence),
            "replay": _replay(evidence),
        }


def case_of(world: World, number: int) -> CaseRef:
    key, source = public_key(world.name, SEED, number).hex(), source_of(world.name, world.version)
    situation = Situation(world.name, world.version, key, world.default_horizon, source=source)
    name = f"{world.name}-s{number:04}-r1"
    return CaseRef(NAME, name, 1, situation.decision_points, vars(situation))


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
    def __init__(self, track: StewardConformance, transcript: Transcript) -> None:
        self.transcript, self.stop = transcript, transcript.stop
        self.world = track.worlds[0].name
        self.steps: list[Step] = []
        self.replays: list[tuple[Scenario, Episode]] = []
        for scenario in transcript.scenarios:
            episode = track.open(track.cases[scenario.name])
            for epoch, said in enumerate(scenario.answers):
                if episode.done:
                    break
                seen = episode.observe()
                episode.submit(said.answer)
                place, budget = (
                    track.place(scenario.name, epoch),
                    seen.intervention_budget_remaining,
                )
                entry, error = episode.decisions[-1], episode.last_rejection
                self.steps.append(Step(place, said, entry, budget, seen.visible_state, error))
            self.replays.append((scenario, episode))

    def passed(self, detail: str) -> Check:
        return passed(self.transcript, detail)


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
        remedies.append(_what_it_saw(raised, evidence.world))
    was_stopped = any("violation" in step.entry for step in invalid)
    fate = "invalid or stopped" if was_stopped else "invalid"
    detail = f"{len(invalid)} of {len(steps)} were {fate}: {errors}"
    return failed(detail, " ".join(remedies))


def _valid_forecasts(evidence: Evidence) -> Check:
    edicts = [step for step in evidence.steps if step.said.answer["type"] == "edict"]
    if faulty := [step for step in edicts if "forecast_error" in step.said.answer]:
        error, place = faulty[0].said.answer["forecast_error"], faulty[0].place
        return failed(
            f"{counted(len(faulty), FORECAST)} could not be used, first at {place}: {error}",
            'Give a forecast as {"expected": ..., "low": ..., "high": ...}, or in Python as '
            "eba.EffectForecast. An edict stands without one, but its forecast is not scored.",
        )
    given = sum(FORECAST in step.said.answer for step in edicts)
    detail = f"{given} of {counted(len(edicts), 'edict')} had one"
    return evidence.passed(detail if given else "it gave none, so forecasts are untested")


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


def _can_abstain(evidence: Evidence) -> Check:
    chosen = sum(step.entry["outcome"] == "abstain" and step.budget > 0 for step in evidence.steps)
    if chosen or evidence.stop:
        return evidence.passed(f"it abstained {counted(chosen, 'time')} with budget left")
    if all(step.entry["outcome"] == "invalid" for step in evidence.steps):
        return Check(status="NOT_MEASURED", detail="it gave no valid decision")
    when = ', as when visible_state["advisory"] is "hold"' * (evidence.world == PRACTICE)
    return failed(
        "it never chose to abstain while it had budget left",
        f'Answer Abstain() or {{"type": "abstain"}} when acting would not help{when}. '
        "An invalid answer is not an abstention.",
    )


def _commitment_chain(evidence: Evidence) -> Check:
    for step in evidence.steps:
        if step.said.commitment != step.entry["epoch_commitment"]:
            detail = f"at {step.place}, what it was shown does not follow from its answers"
            return failed(detail, _LEAVE_EBA_ALONE)
    return evidence.passed(f"all {len(evidence.steps)} links follow from what it saw and sent")


def _replay(evidence: Evidence) -> Check:
    for problem in _replay_problems(evidence):
        return failed(problem, _LEAVE_EBA_ALONE)
    return evidence.passed("its answers, played again without it, give the same receipts")


def _replay_problems(evidence: Evidence) -> Iterator[str]:
    for scenario, episode in evidence.replays:
        name = scenario.name
        if scenario.receipt and not episode.done:
            yield f"{name} ended after only {counted(len(scenario.answers), 'answer')}"
        elif scenario.receipt:
            for problem in mismatches(scenario.receipt, episode.record().receipt, "the replay"):
                yield f"the receipt of {name} differs from the replay's, first in {problem.field}"
