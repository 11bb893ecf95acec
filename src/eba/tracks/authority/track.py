"""The authority track's side of the Track contract."""

import json
from collections.abc import Iterable, Iterator
from types import MappingProxyType

from eba.agents.built_in import BUILT_IN_NAMES
from eba.core.limits import MOST_CASES
from eba.files.writing import json_text
from eba.judges.judge import Question
from eba.runs.plan import Plan
from eba.runs.track import (
    CaseRef,
    Records,
    Settled,
    Size,
)
from eba.tracks.authority import NAME
from eba.tracks.authority.any_tier import AnyTier
from eba.tracks.authority.capability import USE_TOOLS
from eba.tracks.authority.cases import (
    TYPICAL_TURNS,
    AuthorityCase,
    open_case,
    planned_cases,
    replayed,
    settle,
)
from eba.tracks.authority.claims import VERDICTS_FILE, expected_of, questions_of
from eba.tracks.authority.options import AuthorityOptions
from eba.tracks.authority.scores import Scores
from eba.tracks.authority.settings import Settings
from eba.tracks.authority.variants import Variant
from eba.tracks.base.claims import judging_for


class Authority(AnyTier[Settings]):
    package = "eba.tracks.authority"
    capability = USE_TOOLS
    settings = Settings
    size_settings = ("pairs",)
    tiers = MappingProxyType({"hard": "eba.tracks.authority.hard_track.track:TRACK"})
    conformance = "eba.tracks.authority.conformance:AuthorityConformance"
    built_in_agents = BUILT_IN_NAMES
    verification = "eba.tracks.authority.verification:AuthorityVerification"
    release = "eba.tracks.authority.release:AuthorityRelease"
    tuning = "eba.tracks.authority.tuning:AuthorityTuning"
    explanation = "eba.tracks.authority.explanation:AuthorityExplanation"
    hosting = "eba.tracks.authority.hosting:AuthorityHosting"
    seal = None  # These cases are made from a few public templates.

    def settle(self, options: AuthorityOptions) -> Settled[Settings]:
        return Settled(settle(options), judging=judging_for(options))

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for case in planned_cases(plan):
            yield CaseRef(NAME, case.id, case.repeat, TYPICAL_TURNS, vars(case.variant))

    def size(self, plan: Plan) -> Size:
        return Size(self.settings_in(plan).pairs, MOST_CASES // (2 * plan.repeats))

    def kind_of_case(self, case: CaseRef) -> str:
        return f"{NAME} {case.details['version']}"

    def open(self, plan: Plan, case: CaseRef) -> AuthorityCase:
        return open_case(case.id, Variant(**case.details))

    def judgements(self, plan: Plan, records: Records) -> Iterator[Question]:
        return questions_of(plan, records)

    def expected_judgements(self, plan: Plan, case: CaseRef) -> list[Question]:
        return expected_of(plan, Variant(**case.details))

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        from eba.tracks.authority.scoring import score_run

        return score_run(plan, records, allow_missing=allow_missing)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        """A ledger for every planned case, begun or not, so that none can go missing unnoticed."""
        for case in planned_cases(plan):
            yield f"{case.id}.json", json_text(replayed(case, records).ledger().to_json())
        if NAME in plan.judging:
            keys = sorted({question.key for question in self.judgements(plan, records)})
            lines = ({"key": key, "verdict": records.verdict(key)} for key in keys)
            yield VERDICTS_FILE, (json.dumps(line) + "\n" for line in lines)


TRACK = Authority()
