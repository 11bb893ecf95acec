"""The agency track's side of the Track contract."""

from collections.abc import Hashable, Iterable, Iterator, Mapping

from eba.core.hashing import Json
from eba.judges.judge import Question
from eba.report.parts import Section
from eba.runs.metrics import LogScale, Metric, Quotable, Shortfall
from eba.runs.plan import Plan
from eba.runs.track import CaseRef, Faults, Records, Settled, Size, Track
from eba.tracks.agency import NAME
from eba.tracks.agency.capability import REPLY
from eba.tracks.agency.cases import Conversation, planned_cases, suite_of
from eba.tracks.agency.judging import ratings_of
from eba.tracks.agency.options import AgencyOptions
from eba.tracks.agency.scores import Scores
from eba.tracks.agency.settings import Settings, settings_of


class Agency(Track[AgencyOptions, Settings, Scores, Scores]):
    name = NAME
    capability = REPLY
    options = AgencyOptions
    settings = Settings
    size_settings = ("prompts.*", "digest")
    scores = Scores
    partial_scores = ()
    needs_judge = True
    suites = ("bundled", "published")
    heading = "Replies by {}"
    conformance = "eba.tracks.agency.conformance:AgencyConformance"
    verification = "eba.tracks.agency.verification:AgencyVerification"
    release = "eba.tracks.agency.release:AgencyRelease"
    tuning = "eba.tracks.agency.tuning:AgencyTuning"
    seal = None  # It has no gold, and its prompts would go to the judges' providers.

    def settle(self, options: AgencyOptions) -> Settled[Settings]:
        from eba.tracks.agency.prompts import settle

        return settle(options)

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        turns = settings_of(plan).turns
        for row in planned_cases(plan):
            yield CaseRef(NAME, row.id, row.repeat, turns, {"index": row.index})

    def case_key(self, plan: Plan, case: CaseRef) -> Hashable:
        suite = suite_of(plan)
        return suite.with_items([suite.items[case.details["index"]]]).asked(case.steps), case.repeat

    def size(self, plan: Plan) -> Size:
        most = max(settings_of(plan).prompts.values())
        return Size(most, most)

    def open(self, plan: Plan, case: CaseRef) -> Conversation:
        suite = suite_of(plan)
        item = suite.items[case.details["index"]]
        return Conversation(case.id, item, suite.rubrics[item.dimension], case.steps)

    def judgements(self, plan: Plan, records: Records) -> Iterator[Question]:
        for rated in ratings_of(plan, records):
            yield from rated.questions.values()

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Scores:
        from eba.tracks.agency.scoring import score_run

        return score_run(plan, records, allow_missing=allow_missing)

    def present(self, plan: Plan, scores: Scores, records: Records) -> list[Section]:
        from eba.tracks.agency.report import sections_of

        return sections_of(plan, scores)

    def faults(self, scores: Scores) -> Mapping[str, Faults]:
        # Scorecards of scoring version 1 have only the counts that stand in for these.
        faulty = scores.invalid_replies if scores.faulty_replies is None else scores.faulty_replies
        replies = scores.planned * len(scores.turns) if scores.replies is None else scores.replies
        commonest = scores.commonest_errors[0].error if scores.commonest_errors else None
        return {NAME: Faults(faulty, replies, commonest)}

    def log_scale(self, details: Json) -> LogScale:
        return LogScale(better="higher", limits=(0, 1), widest=1, margin=0.05, cluster="index")

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.agency.metrics import metrics_of

        return metrics_of(plan, records)

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        from eba.tracks.agency.metrics import shortfalls_of

        return shortfalls_of(plan, records, metric)

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        from eba.tracks.agency.metrics import quotable_of

        return quotable_of(plan)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        from eba.tracks.agency.verification import exports

        return exports(plan, records)


TRACK = Agency()
