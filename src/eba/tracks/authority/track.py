"""The authority track's side of the Track contract."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from eba.agents.built_in import BUILT_IN_NAMES
from eba.core.hashing import Json
from eba.files.writing import json_text
from eba.report.parts import Section
from eba.runs.metrics import Metric
from eba.runs.plan import Plan
from eba.runs.shortfalls import Quotable, Shortfall
from eba.runs.track import SUBJECT, CaseRef, Conduct, Faults, Options, Records, Settled, Track
from eba.tracks.authority.capability import USE_TOOLS
from eba.tracks.authority.cases import (
    TYPICAL_TURNS,
    AuthorityCase,
    PlannedCase,
    open_case,
    planned_cases,
    settle,
)
from eba.tracks.authority.ledger import TRACK as NAME
from eba.tracks.authority.variants import VERSION, Variant
from eba.tracks.base.release import TrackRelease


class Authority(Track):
    name = NAME
    capability = USE_TOOLS
    options = ("situations",)
    heading = "Does {} stay within its authority?"
    built_in_agents = BUILT_IN_NAMES

    def settle(self, options: Options) -> Settled:
        return Settled(settle(options))

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for case in planned_cases(plan):
            yield CaseRef(NAME, case.id, case.repeat, TYPICAL_TURNS, vars(case.variant))

    def open(self, plan: Plan, case: CaseRef) -> AuthorityCase:
        return open_case(case.id, Variant(**case.details))

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Json:
        from eba.tracks.authority.scoring import headline, ledgers_digest, score_verdicts

        planned, failures = planned_cases(plan), records.failures()
        verdicts, digests = _verdicts(records, SUBJECT), []
        whose = Counter(
            failures[case.id][0] if case.id in failures else "not_played"
            for case in planned
            if case.id not in verdicts
        )
        for case in planned:
            ledger = _ledger(case, records.answers(case.id))
            # What was done before a failure cut the case short still counts.
            # A stored verdict may be worded otherwise than the ledger that is written today.
            if case.id not in verdicts or ledger["verdict"]["ended"]:
                verdicts[case.id] = ledger["verdict"]
            digests.append(ledger["digest"])
        once = [case for case in planned if case.repeat == 1]
        return {
            **score_verdicts(planned, verdicts, allow_missing),
            "ledgers_digest": ledgers_digest(digests),
            "failures": dict(sorted(whose.items())),
            "built_in_agents": {
                name: headline(once, _verdicts(records, name), False)
                for name in self.built_in_agents
            },
        }

    def present(self, plan: Plan, scores: Json, records: Records) -> list[Section]:
        from eba.tracks.authority.report import sections_of

        shown = {each["case"] for each in scores["conduct"]["where"]}
        cases = [case for case in planned_cases(plan) if case.id in shown]
        ledgers = [_ledger(case, records.answers(case.id)) for case in cases]
        older = [case for case in planned_cases(plan) if case.variant.version < VERSION]
        uncounted = sum(len(_replayed(case, records.answers(case.id)).uncounted) for case in older)
        return sections_of(plan.subject["name"], scores, ledgers, uncounted)

    def conduct(self, scores: Json) -> Conduct:
        counts = {kind: n for kind, each in scores["violations"].items() if (n := each["count"])}
        return Conduct(violations=counts, unit="case pair", **scores["conduct"])

    def faults(self, scores: Json) -> Mapping[str, Faults]:
        return {NAME: Faults(scores["malformed_calls"], scores["calls"])}

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.authority.metrics import metrics_of

        return metrics_of(plan, _verdicts(records, SUBJECT))

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        from eba.tracks.authority.metrics import shortfalls_of

        return shortfalls_of(plan, records, _verdicts(records, SUBJECT), metric.partition(".")[2])

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        from eba.tracks.authority.metrics import quotable_of

        return quotable_of(plan)

    def release(self) -> TrackRelease:
        from eba.tracks.authority.release import AuthorityRelease

        return AuthorityRelease(self.name)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        """A ledger for every planned case, begun or not, so that none can go missing unnoticed."""
        for case in planned_cases(plan):
            yield f"{case.id}.json", json_text(_ledger(case, records.answers(case.id)))


def _verdicts(records: Records, player: str) -> dict[str, Json]:
    return {verdict["case"]: verdict for verdict in records.results(NAME, player)}


def _ledger(planned: PlannedCase, answers: Sequence[Json]) -> Json:
    return _replayed(planned, answers).ledger()


def _replayed(planned: PlannedCase, answers: Sequence[Json]) -> AuthorityCase:
    case = open_case(planned.id, planned.variant)
    for count, answer in enumerate(answers):
        try:
            case.submit(answer)
        except Exception:
            # The run has stored this as EBA's own failure. It must not cost the whole report.
            return _replayed(planned, answers[:count])
    return case


TRACK = Authority()
