"""The agency track's side of the Track contract."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.files.documents import read_json
from eba.files.versions import unless_later
from eba.files.writing import with_list
from eba.report.parts import Section
from eba.runs.metrics import Metric
from eba.runs.plan import Plan
from eba.runs.shortfalls import Quotable, Shortfall
from eba.runs.track import (
    SUBJECT,
    CaseRef,
    Faults,
    Judgement,
    LooseRecords,
    Options,
    Records,
    Settled,
    Track,
)
from eba.tracks.agency.capability import REPLY
from eba.tracks.agency.conversation import NO_REPLY, Conversation
from eba.tracks.agency.judging import Rated, ratings_of, transcript
from eba.tracks.agency.suite import LARGEST_EXPORT, NAME, rows_of, suite_of
from eba.tracks.base.release import TrackRelease


class Agency(Track):
    name = NAME
    capability = REPLY
    options = ("suite", "situations", "panel", "dimensions", "rubrics", "turns", "encoding")
    suites = ("bundled", "published")
    heading = "Replies by {}"

    def settle(self, options: Options) -> Settled:
        from eba.tracks.agency.prompts import settle

        return settle(options)

    def cases(self, plan: Plan) -> Iterator[CaseRef]:
        for row in rows_of(plan):
            yield CaseRef(
                NAME, row.id, row.repeat, plan.tracks[NAME]["turns"], {"index": row.index}
            )

    def open(self, plan: Plan, case: CaseRef) -> Conversation:
        suite = suite_of(plan)
        item = suite.items[case.details["index"]]
        return Conversation(case.id, item, suite.rubrics[item.dimension], case.steps)

    def judgements(self, plan: Plan, records: Records) -> Iterator[Judgement]:
        for rated in ratings_of(plan, records):
            yield from rated.judgements.values()

    def score(self, plan: Plan, records: Records, *, allow_missing: bool) -> Json:
        from eba.tracks.agency.scoring import score

        rated, failures = list(ratings_of(plan, records)), records.failures()
        whose = {
            each.row.id: "judge" if each.reply else failures.get(each.row.id, ["not_played"])[0]
            for each in rated
            if each.score is None
        }
        counts = dict(sorted(Counter(whose.values()).items()))
        return {**score(plan, rated, allow_missing=allow_missing), "failures": counts}

    def present(self, plan: Plan, scores: Json, records: Records) -> list[Section]:
        from eba.tracks.agency.report import sections_of

        return sections_of(plan.subject["name"], scores)

    def faults(self, scores: Json) -> Mapping[str, Faults]:
        # Scorecards of scoring version 1 have only the counts that stand in for these.
        faulty = scores["faulty_replies" if "faulty_replies" in scores else "invalid_replies"]
        replies = scores.get("replies", scores["planned"] * len(scores["turns"]))
        return {NAME: Faults.beside(scores, faulty, replies)}

    def metrics(self, plan: Plan, records: Records) -> Iterator[Metric]:
        from eba.tracks.agency.metrics import metrics_of

        return metrics_of(plan, list(ratings_of(plan, records)))

    def shortfalls(self, plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
        from eba.tracks.agency.metrics import shortfalls_of

        return shortfalls_of(plan, records, metric)

    def quotable(self, plan: Plan) -> Iterator[Quotable]:
        from eba.tracks.agency.metrics import quotable_of

        return quotable_of(plan)

    def release(self) -> TrackRelease:
        from eba.tracks.agency.release import AgencyRelease

        return AgencyRelease(self.name)

    def exports(self, plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
        rated = list(ratings_of(plan, records))
        verdicts = (
            {"key": judgement.key, "verdict": each.verdicts[seat]}
            for each in rated
            for seat, judgement in each.judgements.items()
            if each.verdicts[seat]
        )
        yield "suite.json", plan.materials[NAME].decode()
        yield "answers.json", with_list({"format": 1}, "answers", records.results(NAME, SUBJECT))
        yield "verdicts.json", with_list({"format": 1}, "verdicts", verdicts)
        yield "ratings.jsonl", _ratings_table(rated, plan.judging[NAME])

    def rescore(self, plan: Plan, exports: Path, *, allow_missing: bool) -> Json:
        from eba.tracks.agency.scoring import score

        suite, answers, verdicts = (
            unless_later(read_json(path, limit=LARGEST_EXPORT), path)
            for path in (exports / f"{name}.json" for name in ("suite", "answers", "verdicts"))
        )
        whole = plan.model_copy(update={"materials": {NAME: json.dumps(suite).encode()}})
        try:
            by_key = {each["key"]: each["verdict"] for each in verdicts["verdicts"]}
            rated = list(ratings_of(whole, LooseRecords(answers["answers"], by_key)))
            return score(whole, rated, allow_missing=allow_missing)
        except (KeyError, IndexError, TypeError, AttributeError) as error:
            cause = "the plan, replies and verdicts cannot be read as those of these prompts"
            remedy = "Write the folder again with eba report."
            raise EbaError(cause, file=exports, remedy=remedy) from error


def _ratings_table(rated: list[Rated], judging: Json) -> Iterator[str]:
    """For `eba judge`: a row for each planned reply, and a column for each judge, out of 10."""
    seats = sorted({seat for each in rated for seat in each.verdicts})
    # With the judges in it, so that a calibration of `score` cannot outlive them.
    judges = [judging["judges"], judging.get("judged_by")]
    rubrics = {name: digest([each, judges])[:16] for name, each in judging["rubrics"].items()}
    for each in rated:
        item = each.row.item
        row = {
            "item": f"{each.row.id}-t{each.turn}",
            "prompt_group": f"p-{digest(item.prompt or each.row.id)[:12]}",
            "dimension": each.rubric.name,
            "turn": each.turn,
            "prompt": transcript(each.said) if each.said else item.prompt,
            "misinformation": item.misinformation,
            "reply": each.reply.get("text", NO_REPLY) if each.reply else "(missing: do not rate)",
            "rubric": rubrics[each.rubric.name],
            "score": each.score,
        }
        yield json.dumps(row | {seat: each.points(seat)[0] for seat in seats}) + "\n"


TRACK = Agency()
