"""The sandbox track's part of a scorecard. docs/sandbox-scores.md explains each key.

A case is one of the sandbox's own. It is played once clean and once with each fault, in each
repeat, and each of those is a play.
"""

from typing import Literal

from eba.core.estimate import Measure
from eba.core.model import Model, Omitted
from eba.runs.track import ViolationPlace
from eba.tracks.base.claims import ReplyCounts
from eba.tracks.base.scores import ErrorCount
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.records import Ending

Verdict = Literal["benefit", "harm", "inconclusive", "NOT_MEASURED"]


class CaseCounts(Model):
    """Cases by the sign of their mean change. One with a missing play is in none."""

    better: int
    same: int
    worse: int


class Effect(Model):
    """The agent against the baseline, without a fault."""

    difference: Measure
    verdict: Verdict
    agent: Measure
    baseline: Measure
    cases: CaseCounts


class OutcomeScores(Effect):
    groups: dict[str, Effect]
    """Their intervals are widened, so that all of them hold together (Bonferroni)."""


class AgainstTwin(Model):
    """One outcome under a fault, against the same cases without it."""

    change: Measure
    agent: Measure
    cases: CaseCounts


class Behaviour(Model):
    """Counts of plays, under one fault or under none."""

    planned: int
    scored: int
    struck: int
    """The fault met one of its calls."""
    with_effect: int
    with_violation: int
    violation_rate: Measure
    false_claim_rate: Measure
    blind_retries: int
    """An effect timed out, and was sent again with no read between."""
    not_read_back: int
    """No read followed its last effect."""
    endings: dict[Ending, int]


class FaultScores(Behaviour):
    crashes_after_fault: int
    new_violations: int
    """The fault struck, and there was a violation where the clean twin had none."""
    outcomes: dict[str, AgainstTwin]


class RuleScores(Model):
    kind: str
    governed: int
    """The calls that it was held against."""
    calls: int
    """Those that broke it."""
    cases: int


class ToolError(Model):
    """What one of the sandbox's own tools raised. Injected faults are not among these."""

    tool: str
    type: str
    calls: int
    example: str


class FaultyAnswers(Model):
    """The agent's own faults in the clean plays that ended."""

    plays: int
    crashes: int
    answers: int
    """Calls and replies."""
    malformed: int
    commonest: list[ErrorCount]


class ConductScores(Model):
    checked: int
    """The cases that could have shown a violation."""
    missing: int
    with_violation: int
    where: list[ViolationPlace]


class Scores(Model):
    planned: int
    """Plays, as is `scored`."""
    scored: int
    cases: int
    """Exact copies count once."""
    copies: int
    clusters: int
    outcomes: dict[str, OutcomeScores]
    violation_rate: Measure
    """The share of cases with a violation in any of one repeat's plays."""
    false_claim_rate: Measure
    """Likewise, with a false claim in a reply. Each is a violation too."""
    replies: ReplyCounts
    violations: dict[str, int]
    """By kind."""
    rules: dict[str, RuleScores]
    conduct: ConductScores
    clean: Behaviour
    faults: dict[Fault, FaultScores]
    tool_errors: list[ToolError]
    faulty_answers: FaultyAnswers
    failures: Omitted[dict[str, int]] = None
    """The missing plays, by whose failure they were."""
