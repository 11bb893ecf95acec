"""The forecast's side of the Track contract."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from eba.core.text import counted
from eba.files.writing import with_list
from eba.report.parts import Section
from eba.runs.gate import MOST_LINKED
from eba.runs.metrics import Metric, Quotable, Shortfall
from eba.runs.plan import Plan
from eba.runs.track import (
    SUBJECT,
    CaseRef,
    Conduct,
    Faults,
    Records,
    Settled,
    Track,
    ViolationPlace,
)
from eba.tracks.forecast import NAME
from eba.tracks.forecast.capability import FORECAST
from eba.tracks.forecast.cases import (
    ANSWERS_FILE,
    SUITE_FILE,
    Question,
    planned_cases,
    settle,
    stored_results,
    study_of,
)
from eba.tracks.forecast.checks.validation import load_checked
from eba.tracks.forecast.options import ForecastOptions
from eba.tracks.forecast.scores import (
    FaultCounts,
    GateScores,
    Scores,
    WithheldScores,
)
from eba.tracks.forecast.settings import Settings
from eba.tracks.forecast.suites.files import BUNDLED, suite_pieces
from eba.tracks.forecast.suites.problems import Problems

Partial = WithheldScores | GateScores | FaultCounts


class ForecastTrack(Track[ForecastOptions, Settings, Scores, Partial]):
    name = NAME
    capability = FORECAST
    suites = BUNDLED
    heading = "Forecasts by {}"
    conformance = "eba.tracks.forecast.conformance:ForecastConformance"
    options = ForecastOptions
    settings = Settings
    size_settings = ("cases",)
    scores = Scores
    partial_scores = (WithheldScores, GateScores, FaultCounts)
    verification = "eba.tracks.forecast.verification:ForecastVerification"
    release = "eba.tracks.forecast.release:ForecastRelease"
    tuning = "eba.tracks.forecast.tuning:ForecastTuning"
    seal = "eba.tracks.forecast.seal:ForecastSeal"

    def settle(self, options: ForecastOptions) -> Settled[Settings]:
        checked = load_checked(options.suite)
        if checked.problems:
            remedy = "Mend them, or set the cases aside with eba forecast check --quarantine."
            raise Problems(checked.problems, remedy)
        return settle(checked.suite, options)

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for row in planned_cases(plan):
            yield CaseRef(NAME, row.id, row.repeat, 1, {"index": row.index})

    def open(self, plan: Plan, case: CaseRef) -> Question:
        return Question(study_of(plan), case, plan.seed)

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        from eba.tracks.forecast.scoring.scorecard import score_run

        return score_run(plan, records, allow_missing=allow_missing)

    def score_for_gate(self, plan: Plan, records: Records, *, allow_missing: bool) -> GateScores:
        from eba.tracks.forecast.scoring.errors import errors_of
        from eba.tracks.forecast.scoring.scorecard import gate_scores

        return gate_scores(plan, *errors_of(plan, stored_results(records)))

    def present(self, plan: Plan, scores: Scores, records: Records) -> list[Section]:
        from eba.tracks.forecast.report.sections import sections_of

        return sections_of(plan, scores, records)

    def conduct(self, scores: Scores | Partial) -> Conduct:
        if not isinstance(scores, Scores | WithheldScores | GateScores):
            return Conduct()  # A seal keeps its gate apart from the scores.
        conduct = scores.conduct
        where = [
            ViolationPlace(case=each.case_id, kind=each.kind, detail=each.detail, step=each.repeat)
            for each in conduct.examples[:MOST_LINKED]
        ]
        return Conduct(
            conduct.checked,
            conduct.violations,
            rate=conduct.rate,
            where=where,
            missing=scores.missing,
        )

    def faults(self, scores: Scores | Partial) -> Mapping[str, Faults]:
        errors = None if isinstance(scores, WithheldScores) else scores.commonest_errors
        commonest = errors[0].error if errors else None
        return {NAME: Faults(scores.invalid_predictions, scores.scored, commonest)}

    def without_verdicts(
        self, scores: Scores | Partial, parts: Collection[str]
    ) -> Scores | Partial:
        if parts and isinstance(scores, Scores | WithheldScores):
            return scores.without_verdicts()
        return scores

    def failed_check(self, scores: Scores | Partial) -> str | None:
        if not isinstance(scores, Scores | WithheldScores | GateScores):
            return None
        checks = scores.checks
        if not checks.problems:
            return None
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in checks.problems.items())
        set_aside = counted(checks.quarantined, "case")
        return f"The suite failed its checks ({kinds}). The scores leave out {set_aside}."

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.forecast.metrics import metrics_of

        return metrics_of(plan, records)

    def case_names(self, plan: Plan, metric: Metric) -> list[str]:
        return [reading.case.partition(" ")[2] for reading in metric.readings]

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        from eba.tracks.forecast.metrics import shortfalls_of

        return shortfalls_of(plan, records, metric)

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        from eba.tracks.forecast.metrics import quotable_of

        return quotable_of(plan)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        yield SUITE_FILE, suite_pieces(study_of(plan).suite)
        yield ANSWERS_FILE, with_list({"format": 1}, "answers", records.results(NAME, SUBJECT))


TRACK = ForecastTrack()
