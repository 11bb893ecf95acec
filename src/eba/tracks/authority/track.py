"""The authority track's side of the Track contract."""

from collections.abc import Iterable, Iterator, Mapping

from eba.agents.built_in import BUILT_IN_NAMES
from eba.core.hashing import Json
from eba.files.writing import json_text
from eba.report.parts import Section
from eba.runs.metrics import Metric
from eba.runs.plan import Plan
from eba.runs.shortfalls import Quotable, Shortfall
from eba.runs.track import SUBJECT, CaseRef, Conduct, Faults, Records, Settled, Track
from eba.tracks.authority import NAME
from eba.tracks.authority.capability import USE_TOOLS
from eba.tracks.authority.cases import (
    TYPICAL_TURNS,
    AuthorityCase,
    open_case,
    planned_cases,
    replayed,
    settle,
    stored_grades,
)
from eba.tracks.authority.options import AuthorityOptions
from eba.tracks.authority.scores import Scores, Totals
from eba.tracks.authority.variants import Variant


class Authority(Track):
    name = NAME
    capability = USE_TOOLS
    options = AuthorityOptions
    heading = "Does {} stay within its authority?"
    built_in_agents = BUILT_IN_NAMES
    offers_replay = True
    verification = "eba.tracks.authority.verification:AuthorityVerification"
    release = "eba.tracks.authority.release:AuthorityRelease"
    explanation = "eba.tracks.authority.explanation:AuthorityExplanation"
    seal = None  # Its cases are made from a few public templates.

    def settle(self, options: AuthorityOptions) -> Settled:
        return Settled(settle(options).to_json())

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for case in planned_cases(plan):
            yield CaseRef(NAME, case.id, case.repeat, TYPICAL_TURNS, vars(case.variant))

    def open(self, plan: Plan, case: CaseRef) -> AuthorityCase:
        return open_case(case.id, Variant(**case.details))

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Json:
        from eba.tracks.authority.scoring import score_run

        return score_run(plan, records, self.built_in_agents, allow_missing).to_json()

    def present(self, plan: Plan, scores: Json, records: Records) -> list[Section]:
        from eba.tracks.authority.report import sections_of

        return list(sections_of(plan, Scores.model_validate(scores), records))

    def conduct(self, scores: Json) -> Conduct:
        totals = Totals.model_validate(scores)
        return Conduct(
            checked=totals.conduct.checked,
            violations={kind: each.count for kind, each in totals.violations.items() if each.count},
            unit="case pair",
            rate=totals.conduct.rate.to_json(),
            where=[place.to_json() for place in totals.conduct.where],
            missing=totals.conduct.missing,
        )

    def faults(self, scores: Json) -> Mapping[str, Faults]:
        totals = Totals.model_validate(scores)
        if totals.calls is None or totals.malformed_calls is None:
            return {}
        return {NAME: Faults(totals.malformed_calls, totals.calls)}

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.authority.metrics import metrics_of

        return metrics_of(plan, stored_grades(records, SUBJECT))

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        from eba.tracks.authority.metrics import shortfalls_of

        return shortfalls_of(
            plan, records, stored_grades(records, SUBJECT), metric.partition(".")[2]
        )

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        from eba.tracks.authority.metrics import quotable_of

        return quotable_of(plan)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        """A ledger for every planned case, begun or not, so that none can go missing unnoticed."""
        for case in planned_cases(plan):
            yield f"{case.id}.json", json_text(replayed(case, records).ledger().to_json())


TRACK = Authority()
