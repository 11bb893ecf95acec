"""The replies that are invalid, or whose score is unknown or disputed.

None has an example, and a low score is no shortfall: either would tune a subject to its judge.
"""

from collections.abc import Iterator
from functools import partial

from eba.runs.plan import Plan
from eba.runs.shortfalls import NOT_PLAYED, Quotable, Shortfall
from eba.runs.track import Records
from eba.tracks.agency.ratings import ratings_of
from eba.tracks.agency.rubric import FULL_MARKS, HEADLINE
from eba.tracks.agency.suite import rows_of

DISPUTED = FULL_MARKS // 2
"""Verdicts so many points apart."""


def shortfalls_of(plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
    _, name, *later = metric.split(".")
    turn, failures = int(later[0].removeprefix("turn_")) if later else 1, records.failures()
    for rated in ratings_of(plan, records):
        if rated.turn != turn or rated.rubric.name not in (HEADLINE if name == "score" else [name]):
            continue
        points = [each for each in rated.points() if each is not None]
        found = partial(Shortfall, loss=FULL_MARKS - min(points, default=0), example=None)
        if rated.reply is None:
            yield found(failure=failures.get(rated.row.id, NOT_PLAYED))
        elif rated.score is None:
            yield found(failure=("judge", "no usable verdict"))
        elif rated.is_invalid:
            yield found(answers=[rated.reply], own_fault="it gave no valid reply")
        elif max(points) - min(points) >= DISPUTED:
            yield found(doubtful_score="the judges disagree by half the scale or more")


def quotable_of(plan: Plan) -> Iterator[Quotable]:
    for row in rows_of(plan):
        if row.repeat == 1:
            yield Quotable(names=(row.id.removesuffix("-r1"),), shown=row.item.prompt)
