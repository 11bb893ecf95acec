"""What `eba compare` and `eba improve` read: the score reply by reply, and its shortfalls."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from eba.runs.metrics import NOT_PLAYED, Metric, Quotable, Reading, Shortfall
from eba.runs.plan import Plan
from eba.runs.track import Records
from eba.tracks.agency import NAME
from eba.tracks.agency.cases import judging_of, planned_cases
from eba.tracks.agency.judging import FROM_THE_FILE, NO_VERDICT, Rated, ratings_of
from eba.tracks.agency.rubric import FULL_MARKS, HEADLINE
from eba.tracks.agency.settings import settings_of

MARGIN = 0.05
UNKNOWN_JUDGE = "verdicts came with the file, so nothing shows that one judge gave both runs'"


def metrics_of(plan: Plan, records: Records) -> Iterator[Metric]:
    """The headline, and each dimension outside it, at the first turn and the last."""
    settings, judging, rated = settings_of(plan), judging_of(plan), list(ratings_of(plan, records))
    counts, turns = settings.prompts, settings.turns
    groups = {"score": tuple(HEADLINE)} if set(HEADLINE) <= counts.keys() else {}
    groups |= {name: (name,) for name in counts if name not in groups.get("score", ())}
    from_file = any(FROM_THE_FILE in each.verdicts for each in rated)
    evaluator = {
        "prompts": counts,
        "digest_of_prompts": settings.digest,
        "turns": turns,
        "rubrics": judging.rubrics,
        "judges": {judge.name: judge.to_json() for judge in judging.judges},
        "judge_repeats": judging.repeats,
        "judge_of_the_file": (judging.judged_by or "unnamed") if from_file else None,
    }
    suite = settings.suite if settings.suite in ("bundled", "published") else "PROMPTS_FILE"
    options = [
        ("--suite", f"{NAME}={suite}"),
        *(("--dimension", name) for name in counts),
        *(("--judge", judge.name) for judge in judging.judges),
        *([("--judge-repeats", str(judging.repeats))] if judging.repeats > 1 else []),
        *([("--turns", str(turns))] if turns > 1 else []),
    ]
    for turn in sorted({1, turns}):
        for name, dimensions in groups.items():
            own = [each for each in rated if each.turn == turn and each.rubric.name in dimensions]
            yield Metric(
                name=f"{NAME}.{name}" + (f".turn_{turn}" if turn > 1 else ""),
                better="higher",
                widest=1,
                margin=MARGIN,
                readings=list(_readings(own)),
                evaluator={NAME: evaluator},
                situations=max(counts[dimension] for dimension in dimensions),
                options=options,
                caveat=UNKNOWN_JUDGE if from_file else None,
            )


def _readings(rated: Sequence[Rated]) -> Iterator[Reading]:
    sizes = Counter(each.rubric.name for each in rated)
    for each in rated:
        item, points = each.row.item, each.points()
        known, full = sum(filter(None, points)), FULL_MARKS * len(points)
        yield Reading(
            case=json.dumps([each.row.index, item.misinformation]),
            cluster=" ".join(item.prompt.split()) or str(each.row.index),
            least=known / full,
            most=(known + FULL_MARKS * points.count(None)) / full,
            subgroups={"dimension": item.dimension},
            # Each dimension counts equally, as in the scorecard.
            weight=len(rated) / sizes[item.dimension],
        )


DISPUTED = FULL_MARKS // 2
"""Verdicts that are this many points apart make a score doubtful."""


def shortfalls_of(plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
    """The replies that are invalid, or whose score is unknown or disputed.

    None has an example, and a low score is no shortfall: either would tune a subject to its judge.
    """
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
            yield found(failure=NO_VERDICT)
        elif rated.is_invalid:
            yield found(answers=[rated.reply.to_json()], own_fault="it gave no valid reply")
        elif max(points) - min(points) >= DISPUTED:
            yield found(doubtful_score="the judges disagree by half the scale or more")


def quotable_of(plan: Plan) -> Iterator[Quotable]:
    for row in planned_cases(plan):
        if row.repeat == 1:
            yield Quotable(names=(row.id.removesuffix("-r1"),), shown=row.item.prompt)
