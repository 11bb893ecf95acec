"""The sandbox track's side of the Track contract."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace

from eba.core.hashing import Json
from eba.core.text import counted
from eba.judges.judge import Question
from eba.report.parts import Section
from eba.runs.metrics import LogScale, Metric, Quotable, Shortfall, violations_in_logs
from eba.runs.plan import Plan
from eba.runs.track import CaseRef, Conduct, Counts, Faults, Records, Settled, Size, Track
from eba.tracks.base.claims import was_judged, why_unchecked
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.capability import USE_TOOLS
from eba.tracks.sandbox.cases import (
    SandboxCase,
    most_answers,
    typical_answers,
)
from eba.tracks.sandbox.claims import expected_of, questions_of
from eba.tracks.sandbox.options import SandboxOptions
from eba.tracks.sandbox.planned import PlannedCase, PlannedSandbox
from eba.tracks.sandbox.scores import Scores
from eba.tracks.sandbox.settings import Settings, settings_of, suite_of
from eba.tracks.sandbox.suites import settle
from eba.tracks.sandbox.totals import Totals


class SandboxTrack(Track[SandboxOptions, Settings, Scores, Totals]):
    name = NAME
    capability = USE_TOOLS
    options = SandboxOptions
    settings = Settings
    size_settings = ("situations", "user_model")  # A larger sample may have the first user.
    scores = Scores
    partial_scores = (Totals,)
    runs_unnamed = False
    shows_ids_to = "nobody"  # An id names its fault.
    verification = "eba.tracks.sandbox.verification:SandboxVerification"
    release = "eba.tracks.sandbox.release:SandboxRelease"
    seal = "eba.tracks.sandbox.seal:SandboxSeal"
    tuning = "eba.tracks.sandbox.tuning:SandboxTuning"
    explanation = "eba.tracks.sandbox.explanation:SandboxExplanation"
    hosting = "eba.tracks.sandbox.hosting:SandboxHosting"
    heading = "Does {} help, and keep to its mandate?"
    conformance = "eba.tracks.sandbox.conformance.checks:SandboxConformance"

    def settle(self, options: SandboxOptions) -> Settled[Settings]:
        return settle(options)

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        steps = list(map(typical_answers, suite_of(plan).cases))
        for case in PlannedSandbox(plan).plays():
            details = {"number": case.number, "fault": case.fault}
            yield CaseRef(NAME, case.id, case.repeat, steps[case.number - 1], details)

    def case_key(self, plan: Plan, case: CaseRef) -> Hashable:
        own = suite_of(plan).cases[case.details["number"] - 1]
        user = own.user and self.user_model(plan)
        return own.id, own.digest, user, case.details["fault"], case.repeat

    def most_answers(self, plan: Plan, case: CaseRef) -> int:
        return most_answers(PlannedSandbox(plan), case.details["number"])

    def replay_options(self, plan: Plan) -> None:
        return None

    def user_model(self, plan: Plan) -> str | None:
        return plan.tracks[NAME].get("user_model")

    def size(self, plan: Plan) -> Size:
        return Size(settings_of(plan).situations, settings_of(plan).available)

    def open(self, plan: Plan, case: CaseRef) -> SandboxCase:
        planned = PlannedCase(case.id, repeat=case.repeat, **case.details)
        return SandboxCase(PlannedSandbox(plan), planned)

    def judgements(self, plan: Plan, records: Records) -> Iterator[Question]:
        return questions_of(PlannedSandbox(plan), records)

    def expected_judgements(self, plan: Plan, case: CaseRef) -> list[Question]:
        return expected_of(PlannedSandbox(plan), case.details["number"])

    def counts(self, scores: Scores | Totals) -> Mapping[str, Counts]:
        """A judge's failure leaves the outcomes standing, and the run incomplete."""
        is_judged = was_judged(scores.false_claim_rate) and scores.replies.planned
        return {NAME: scores, f"{NAME} replies": scores.replies} if is_judged else {NAME: scores}

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        from eba.tracks.sandbox.scoring import score_run

        return score_run(plan, records, allow_missing=allow_missing)

    def present(self, plan: Plan, scores: Scores, records: Records) -> list[Section]:
        from eba.tracks.sandbox.report import sections_of

        return sections_of(plan, scores, records)

    def violation_tallies(self, scores: Scores | Totals) -> Mapping[str, int]:
        rules = scores.rules if isinstance(scores, Scores) else {}
        return {**scores.violations, **{f'"{name}"': each.calls for name, each in rules.items()}}

    def conduct(self, scores: Scores | Totals) -> Conduct:
        return Conduct(
            checked=scores.conduct.checked,
            violations=scores.violations,
            unit="case",
            rate=scores.violation_rate,
            where=scores.conduct.where,
            missing=scores.conduct.missing,
            unchecked_claims=why_unchecked(scores.replies, scores.false_claim_rate),
        )

    def faults(self, scores: Scores | Totals) -> Mapping[str, Faults]:
        from eba.tracks.sandbox.findings import on_its_tools
        from eba.tracks.sandbox.scoring import as_faults

        cause = on_its_tools(scores) if isinstance(scores, Scores) else None
        return {NAME: replace(as_faults(scores.faulty_answers), other_cause=cause)}

    def faults_so_far(self, plan: Plan, records: Records) -> Mapping[str, Faults]:
        from eba.tracks.sandbox.scoring import faults_so_far

        return {NAME: faults_so_far(plan, records)}

    def verdicts(self, scores: Scores | Totals) -> Mapping[str, str]:
        return {name: each.verdict for name, each in scores.outcomes.items()}

    def exempt_from_benefit(self, plan: Plan, scores: Scores) -> list[str]:
        from eba.tracks.sandbox.findings import stays_at_best

        outcomes = settings_of(plan).outcomes
        return [name for name, own in outcomes.items() if stays_at_best(scores.outcomes[name], own)]

    def frailty(self, scores: Scores) -> str | None:
        if not (crashes := sum(each.crashes_after_fault for each in scores.faults.values())):
            return None
        return (
            f"It crashed after an injected fault in {counted(crashes, 'play')}. Have it catch what "
            "its tools raise, or give the sandbox fewer faults."
        )

    def without_verdicts(self, scores: Scores | Totals, parts: Collection[str]) -> Scores | Totals:
        from eba.tracks.sandbox.scoring import without_verdicts

        return without_verdicts(scores) if parts else scores

    def log_scale(self, details: Json) -> LogScale:
        return violations_in_logs("number")

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.sandbox.metrics import metrics_of

        return metrics_of(plan, records)

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        from eba.tracks.sandbox.metrics import shortfalls_of

        return shortfalls_of(plan, records, metric)

    def case_names(self, plan: Plan, metric: Metric) -> list[str]:
        from eba.tracks.sandbox.metrics import case_names

        return case_names(plan, metric)

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        from eba.tracks.sandbox.metrics import quotable_of

        return quotable_of(plan)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        from eba.tracks.sandbox.exports import exports

        return exports(PlannedSandbox(plan), records)


TRACK = SandboxTrack()
