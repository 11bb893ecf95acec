"""Judges and scores conversations one at a time, for a runner that has no store."""

import json
from collections.abc import Sequence
from functools import lru_cache

from eba.agents.contract import Failure
from eba.core.hashing import Json
from eba.judges.judge import Judge
from eba.runs.plan import Plan
from eba.runs.track import LooseRecords
from eba.tracks.agency.judging import Rated, ratings_of
from eba.tracks.agency.rubric import FULL_MARKS
from eba.tracks.agency.scoring import score
from eba.tracks.agency.suite import Row, rows_of


async def judge_sample(plan: Plan, row_id: str, result: Json | None) -> Json:
    """All that `score_samples` needs of one conversation, and its first reply's score."""
    row = next(row for row in rows_of(plan) if row.id == row_id)
    known: Json = {"results": [result] if result else [], "verdicts": {}, "failures": []}
    for rated in _rated(plan, row, known):
        for each in rated.judgements.values():
            try:
                verdict = await _judge(json.dumps(each.judge)).ask(
                    each.prompt, each.read, each.repeat
                )
                known["verdicts"][each.key] = verdict.content
            except Failure as failure:
                known["failures"].append(failure.message)
    points = _rated(plan, row, known)[0].score
    return known | {"score": None if points is None else points / FULL_MARKS}


def score_samples(plan: Plan, samples: Sequence[tuple[str, Json]]) -> Json:
    rows = {row.id: row for row in rows_of(plan)}
    rated = [each for row_id, known in samples for each in _rated(plan, rows[row_id], known)]
    return score(plan, rated, allow_missing=False)


async def check_judges(plan: Plan) -> None:
    """Raises `EbaError` for one that cannot be used."""
    _judge.cache_clear()  # An earlier evaluation's judges remember its failures.
    for identity in plan.judging["agency"]["judges"]:
        await _judge(json.dumps(identity)).preflight_in_loop()


@lru_cache
def _judge(identity: str) -> Judge:
    """One for all samples, so that they share its connections."""
    return Judge(**json.loads(identity))


def _rated(plan: Plan, row: Row, known: Json) -> list[Rated]:
    return list(ratings_of(plan, LooseRecords(known["results"], known["verdicts"]), [row]))
