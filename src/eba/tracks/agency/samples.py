"""Judges and scores conversations one at a time, for an Inspect task, which has no store."""

from collections.abc import Sequence
from functools import lru_cache

from eba.agents.contract import Failure
from eba.core.hashing import Json
from eba.judges.judge import Judge, JudgeIdentity
from eba.runs.plan import Plan
from eba.runs.track import LooseRecords
from eba.tracks.agency.cases import PlannedCase, judging_of, planned_cases
from eba.tracks.agency.judging import Rated, ratings_of
from eba.tracks.agency.rubric import FULL_MARKS
from eba.tracks.agency.scores import Scores
from eba.tracks.agency.scoring import score


def planned_case(plan: Plan, row_id: str) -> PlannedCase:
    return next(row for row in planned_cases(plan) if row.id == row_id)


async def judge_sample(plan: Plan, row_id: str, result: Json | None) -> Json:
    """The sample's metadata: all that `score_samples` needs, and its first reply's score."""
    row = planned_case(plan, row_id)
    results, verdicts, failures = [result] if result else [], dict[str, Json](), []
    for rated in _rated(plan, row, LooseRecords(results)):
        for question in rated.questions.values():
            try:
                answer = await _judge(question.judge.model_dump_json()).ask(question)
                verdicts[question.key] = answer.content
            except Failure as failure:
                failures.append(failure.message)
    points = _rated(plan, row, LooseRecords(results, verdicts))[0].score
    share = None if points is None else points / FULL_MARKS
    return {"results": results, "verdicts": verdicts, "failures": failures, "score": share}


def score_samples(plan: Plan, samples: Sequence[tuple[str, Json]]) -> Scores:
    """The scores of a task, from each sample's id and metadata."""
    rows = {row.id: row for row in planned_cases(plan)}
    rated = [
        each
        for row_id, known in samples
        for each in _rated(plan, rows[row_id], LooseRecords(known["results"], known["verdicts"]))
    ]
    return score(plan, rated, allow_missing=False)


async def check_judges(plan: Plan) -> None:
    """Raises `EbaError` for one that cannot be used."""
    _judge.cache_clear()  # An earlier evaluation's judges remember its failures.
    for identity in judging_of(plan).judges:
        await _judge(identity.model_dump_json()).preflight_in_loop()


@lru_cache
def _judge(identity: str) -> Judge:
    """One for all samples, so that they share its connections."""
    return Judge.of(JudgeIdentity.model_validate_json(identity))


def _rated(plan: Plan, row: PlannedCase, records: LooseRecords) -> list[Rated]:
    return list(ratings_of(plan, records, [row]))
