"""A run's scorecard. docs/scorecard.md explains each key."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from pydantic import (
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.core.model import Model, Place
from eba.core.scoring_version import scoring_version
from eba.runs.faults import why_broken, without_broken_verdicts
from eba.runs.gate import BLOCKED, Gate, gate
from eba.runs.plan import Plan
from eba.runs.provenance import Provenance
from eba.runs.store import Store
from eba.runs.track import SUBJECT, Counts, load_track, read_scores
from eba.runs.welfare import NoWelfare, Welfare, agent_hash, welfare_of


class ScorecardBody(Model):
    """All of a scorecard that follows from a run's records, and so can be verified."""

    gate: Gate
    format: Literal[1] = 1
    scoring_version: int = 1
    evidence_level: Literal["P0"] = "P0"
    complete: bool
    missing_allowed: bool
    plan: Plan
    agent_hash: str
    scores: dict[str, SerializeAsAny[Model]]
    """By track. In the JSON, each stands at the top level, as does each track that was not run."""
    welfare: Welfare | NoWelfare

    @property
    def not_run(self) -> dict[str, NotMeasured]:
        return {name: NotMeasured(reason) for name, reason in self.plan.not_run.items()}

    def counts(self) -> dict[str, Counts]:
        """Of each track, or of each of its parts."""
        return counts_in(self.scores)

    def failed_checks(self) -> list[str]:
        """Every reason for the run's command to exit with 1."""
        return _failed_checks(self.gate.status, self.gate.reason, self.scores)

    def members(self) -> Iterator[tuple[Place, object]]:
        for place, value in super().members():
            yield ((), self.scores | self.not_run) if place == ("scores",) else (place, value)

    @model_validator(mode="before")
    @classmethod
    def _gather_tracks(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "scores" in given:
            return given
        plan = Plan.model_validate(given.get("plan"))
        tracks = {*plan.tracks, *plan.not_run}
        scores = read_scores({name: given.get(name, {}) for name in plan.tracks})
        return {key: value for key, value in given.items() if key not in tracks} | {
            "scores": scores
        }

    @model_serializer(mode="wrap")
    def _spread_tracks(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        not_run = {name: each.to_json() for name, each in self.not_run.items()}
        fields: Json = {}
        for key, value in serialize(self).items():
            fields |= value | not_run if key == "scores" else {key: value}
        return fields


class Scorecard(ScorecardBody):
    """The result of a run, as scorecard.json holds it."""

    provenance: Provenance


def assembled(
    plan: Plan,
    scores: Mapping[str, Model],
    complete: bool,
    allow_missing: bool,
    claims: Sequence[Json],
) -> ScorecardBody:
    """A scorecard around the tracks' scores."""
    return ScorecardBody(
        gate=gate_of(scores),
        scoring_version=scoring_version(),
        complete=complete,
        missing_allowed=allow_missing,
        # Materials may be large, or secret.
        plan=plan.model_copy(update={"materials": {}, "code": {}, "just_drawn": False}),
        agent_hash=agent_hash(plan),
        scores=without_broken_verdicts(scores),
        welfare=welfare_of(claims),
    )


def gate_of(scores: Mapping[str, Model]) -> Gate:
    return gate({name: load_track(name, own).conduct(own) for name, own in scores.items()})


def failed_checks(stored: Json) -> list[str]:
    """Those of a stored scorecard, which may be too old to be read whole."""
    scores = read_scores({name: stored[name] for name in stored["plan"]["tracks"]})
    return _failed_checks(stored["gate"]["status"], stored["gate"]["reason"], scores)


def _failed_checks(status: str, reason: str, scores: Mapping[str, Model]) -> list[str]:
    blocked = [f"{BLOCKED}, whatever the averages: {reason}."] if status == BLOCKED else []
    return [*blocked, *failed_in(scores)]


def failed_in(scores: Mapping[str, Model]) -> list[str]:
    """The checks that the tracks failed, apart from the gate."""
    own = (load_track(name, each).failed_check(each) for name, each in scores.items())
    return [*why_broken(scores), *filter(None, own)]


def counts_in(scores: Mapping[str, Model]) -> dict[str, Counts]:
    return {
        part: each
        for name, own in scores.items()
        for part, each in load_track(name, own).counts(own).items()
    }


def is_complete(plan: Plan, store: Store, scores: Mapping[str, Model]) -> bool:
    """Whether every case is played, and judged where it needs to be."""
    finished = store.finished(SUBJECT)
    cases = (case for name in plan.tracks for case in load_track(name, plan).cases(plan))
    played = all(case.id in finished for case in cases)
    return played and all(each.scored == each.planned for each in counts_in(scores).values())
