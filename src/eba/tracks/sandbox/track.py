"""The sandbox track's side of the Track contract."""

from collections import Counter
from collections.abc import Iterator

from eba.report.parts import Section
from eba.runs.plan import Plan
from eba.runs.track import CaseRef, Conduct, Records, Settled, Track
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.capability import USE_TOOLS
from eba.tracks.sandbox.cases import (
    TYPICAL_ANSWERS,
    PlannedCase,
    SandboxCase,
    planned_cases,
    played_cases,
)
from eba.tracks.sandbox.loading import settle
from eba.tracks.sandbox.options import SandboxOptions
from eba.tracks.sandbox.scores import Scores
from eba.tracks.sandbox.settings import Settings


class SandboxTrack(Track[SandboxOptions, Settings, Scores]):
    name = NAME
    capability = USE_TOOLS
    options = SandboxOptions
    settings = Settings
    scores = Scores
    runs_unnamed = False
    heading = "Does {} help, and keep to its mandate?"

    def settle(self, options: SandboxOptions) -> Settled[Settings]:
        return settle(options)

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for case in planned_cases(plan):
            details = {"number": case.number, "fault": case.fault}
            yield CaseRef(NAME, case.id, case.repeat, TYPICAL_ANSWERS, details)

    def open(self, plan: Plan, case: CaseRef) -> SandboxCase:
        return SandboxCase(plan, PlannedCase(case.id, repeat=case.repeat, **case.details))

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        played = [each for _, each in played_cases(plan, records)]
        kinds = Counter(violation.kind for each in played for violation in each.violations)
        scored = sum(each.end is not None for each in played)
        return Scores(planned=len(played), scored=scored, violations=dict(kinds))

    def present(self, plan: Plan, scores: Scores, records: Records) -> list[Section]:
        return [Section("Sandbox", [], [f"{scores.scored} of {scores.planned} cases were played."])]

    def conduct(self, scores: Scores) -> Conduct:
        return Conduct(checked=scores.scored, violations=scores.violations, unit="case")


TRACK = SandboxTrack()
