"""The scores that may be shown without the cases, in a seal's opening or a release.

Only the fields that are named here are taken, so nothing names or quotes a case.
"""

from collections.abc import Iterator

from pydantic import ConfigDict

from eba.core.estimate import Measure
from eba.core.model import Model
from eba.report.estimates import Figure
from eba.report.numbers import fine_signed, percent
from eba.runs.track import ViolationPlace
from eba.tracks.base.claims import ReplyCounts
from eba.tracks.base.scores import ErrorCount
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.scores import RuleScores, Scores, Verdict


class _Listed(Model):
    model_config = ConfigDict(from_attributes=True)


class OutcomeTotals(_Listed):
    difference: Measure
    verdict: Verdict
    agent: Measure
    baseline: Measure


class ChangeTotals(_Listed):
    change: Measure


class FaultTotals(_Listed):
    planned: int
    scored: int
    violation_rate: Measure
    outcomes: dict[str, ChangeTotals]


class ConductTotals(_Listed):
    checked: int
    missing: int
    with_violation: int

    @property
    def where(self) -> list[ViolationPlace]:
        return []


class FaultyTotals(_Listed):
    plays: int
    crashes: int
    answers: int
    malformed: int

    @property
    def commonest(self) -> list[ErrorCount]:
        return []


class Totals(_Listed):
    planned: int
    scored: int
    cases: int
    clusters: int
    outcomes: dict[str, OutcomeTotals]
    violation_rate: Measure
    false_claim_rate: Measure
    replies: ReplyCounts
    violations: dict[str, int]
    rules: dict[str, RuleScores]
    conduct: ConductTotals
    faults: dict[Fault, FaultTotals]
    faulty_answers: FaultyTotals


def main_figures(scores: Scores | Totals) -> Iterator[tuple[str, Figure]]:
    for name, outcome in scores.outcomes.items():
        yield f"{name}, against the baseline", Figure(outcome.difference, fine_signed)
    yield "cases with a violation", Figure(scores.violation_rate, percent)
    yield "cases with a false claim", Figure(scores.false_claim_rate, percent)
