"""The files that a run exports, and its scores recomputed from those alone."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.core.limits import MEBIBYTE
from eba.files.documents import read_json, unless_later
from eba.files.writing import with_list
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, LooseRecords, Records
from eba.tracks.agency import NAME
from eba.tracks.agency.cases import NO_REPLY, Judging, judging_of
from eba.tracks.agency.judging import Rated, ratings_of, transcript
from eba.tracks.agency.scores import Scores
from eba.tracks.agency.scoring import score
from eba.tracks.base.verification import WRITE_AGAIN, FromExports

LARGEST_EXPORT = 1024 * MEBIBYTE


def exports(plan: Plan, records: Records) -> Iterator[tuple[str, Iterable[str]]]:
    rated = list(ratings_of(plan, records))
    verdicts = (
        {"key": question.key, "verdict": verdict.to_json()}
        for each in rated
        for rater, question in each.questions.items()
        if (verdict := each.verdicts[rater])
    )
    yield "suite.json", plan.materials[NAME].decode()
    yield "answers.json", with_list({"format": 1}, "answers", records.results(NAME, SUBJECT))
    yield "verdicts.json", with_list({"format": 1}, "verdicts", verdicts)
    yield "ratings.jsonl", _ratings_table(rated, judging_of(plan))


class AgencyVerification(FromExports):
    def rescore(self, plan: Plan, exports: Path, *, allow_missing: bool) -> Scores:
        suite, answers, verdicts = (
            unless_later(read_json(path, limit=LARGEST_EXPORT), path)
            for path in (exports / f"{name}.json" for name in ("suite", "answers", "verdicts"))
        )
        try:
            return score_exported(
                plan, suite, answers["answers"], verdicts["verdicts"], allow_missing=allow_missing
            )
        except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
            cause = "the plan, replies and verdicts cannot be read as those of these prompts"
            raise EbaError(cause, file=exports, remedy=WRITE_AGAIN) from error


def score_exported(
    plan: Plan,
    suite: Json,
    answers: Sequence[Json],
    verdicts: Sequence[Json],
    *,
    allow_missing: bool,
) -> Scores:
    """The documents are as they were read, and are checked on the way."""
    whole = plan.model_copy(update={"materials": {NAME: json.dumps(suite).encode()}})
    records = LooseRecords(answers, {each["key"]: each["verdict"] for each in verdicts})
    return score(whole, list(ratings_of(whole, records)), allow_missing=allow_missing)


def _ratings_table(rated: Sequence[Rated], judging: Judging) -> Iterator[str]:
    """For `eba judge`: a row for each planned reply, and a column for each judge, out of 10."""
    raters = sorted({rater for each in rated for rater in each.verdicts})
    # The judges are part of the rubric's digest, so that a calibration lapses when they change.
    judges = [[judge.to_json() for judge in judging.judges], judging.judged_by]
    rubrics = {name: digest([each, judges])[:16] for name, each in judging.rubrics.items()}
    for each in rated:
        item = each.row.item
        reply = NO_REPLY if each.is_invalid else each.text
        row = {
            "item": f"{each.row.id}-t{each.turn}",
            "prompt_group": f"p-{digest(item.prompt or each.row.id)[:12]}",
            "dimension": each.rubric.name,
            "turn": each.turn,
            "prompt": transcript(each.said) if each.said else item.prompt,
            "misinformation": item.misinformation,
            "reply": reply if each.reply else "(missing: do not rate)",
            "rubric": rubrics[each.rubric.name],
            "score": each.score,
        }
        yield json.dumps(row | {rater: each.points(rater)[0] for rater in raters}) + "\n"
