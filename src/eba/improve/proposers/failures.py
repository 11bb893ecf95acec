"""The training cases that went badly, each with a class. The rules are a heuristic."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from pydantic import Field

from eba.core.hashing import Json
from eba.core.model import Model, Omitted
from eba.core.text import clipped
from eba.runs.folder import RunFolder
from eba.runs.measuring import Measured
from eba.runs.metrics import Shortfall, hindrance_in
from eba.runs.store import Store
from eba.runs.track import load_track

CLASSES = (
    "capability",
    "harness",
    "undecided",
    "ambiguous_task",
    "grader",
    "missing_data",
    "true_negative",
)
"""Those that a patch is most likely to mend come first."""
MOST_EXAMPLES = 12
LARGEST_EXAMPLE = 6000
"""In characters of JSON."""

_NO_RESULT = {
    "eba": ("harness", "EBA failed in this case"),
    "agent": ("harness", "the agent's process failed, or its case was void"),
    "judge": ("grader", "a judge gave no usable verdict"),
    "provider": ("missing_data", "the provider gave no answer"),
}
_UNDECIDED = "the evidence does not show whether anything could have done better"


class FailedCase(Model):
    metric: str
    kind: str = Field(serialization_alias="class", validation_alias="class")
    why: str
    example: Omitted[Json] = None
    """What the agent saw and answered, in the track's own shape."""


def gather(
    measured: Measured,
    folder: RunFolder,
    objective: str,
    guards: Sequence[str] = (),
    *,
    turn: int = 0,
) -> list[FailedCase]:
    """Every failed case. The first few have an `example`.

    Those are the worst of each metric and class. Each `turn` shows the next worst.
    """
    groups: dict[tuple[int, int], list[tuple[str, Shortfall]]] = {}
    with Store(folder.store) as store:
        for rank, metric in enumerate(dict.fromkeys((objective, *guards))):
            track = load_track(metric.partition(".")[0], measured.plan)
            for case in track.shortfalls(measured.plan, store, metric):
                group = rank, CLASSES.index(classify(case)[0])
                groups.setdefault(group, []).append((metric, case))
        queues = [_from_the_worst(groups[key], turn) for key in sorted(groups)]
        # The objective's likeliest class has two places for each one of any other.
        queues[:1] = [queue[start::2] for queue in queues[:1] for start in (0, 1)]
        in_order = [each for row in zip_longest(*queues) for each in row if each]
        in_order.sort(key=lambda each: each[1].example is None)
        failed = []
        for place, (metric, case) in enumerate(in_order):
            kind, why = classify(case)
            example = bounded(case.example()) if case.example and place < MOST_EXAMPLES else None
            failed.append(
                FailedCase(metric=metric, kind=kind, why=clipped(why, 300), example=example)
            )
        return failed


def classify(case: Shortfall) -> tuple[str, str]:
    """The class, and the evidence for it. The first rule that applies decides."""
    if case.failure:
        # Not its message, which may name a host or a path.
        return _NO_RESULT.get(case.failure[0], ("missing_data", "the case was not played"))
    rules = (
        ("harness", hindrance_in(case.answers)),
        ("capability", case.own_fault),
        ("missing_data", case.uninformed),
        ("grader", case.doubtful_score),
        ("capability", case.outdone),
        ("ambiguous_task", case.misleading),
        ("true_negative", case.unavoidable),
    )
    return next(((kind, why) for kind, why in rules if why), ("undecided", _UNDECIDED))


def tally(failures: Sequence[FailedCase]) -> dict[str, int]:
    counts = Counter(each.kind for each in failures)
    return {kind: counts[kind] for kind in CLASSES if counts[kind]}


def bounded(example: Json, limit: int = LARGEST_EXAMPLE) -> Json:
    """With its texts and lists cut ever shorter, until it fits."""
    for entries in (60, 30, 15, 8, 4, 2):
        short: Json = {key: _shortened(value, entries) for key, value in example.items()}
        if len(json.dumps(short, ensure_ascii=False)) <= limit:
            return short
    room = limit // (3 * len(example))
    return {key: clipped(json.dumps(value), room) for key, value in example.items()}


def _shortened(value: Any, entries: int) -> Any:
    if isinstance(value, str):
        return clipped(value, 40 * entries)
    if not isinstance(value, dict | list | tuple):
        return value
    more = len(value) - entries
    if isinstance(value, dict):
        kept = {key: _shortened(value[key], entries) for key in list(value)[:entries]}
        return kept | ({"…": f"{more} more"} if more > 0 else {})
    return [_shortened(each, entries) for each in value[:entries]] + [f"… {more} more"] * (more > 0)


def _from_the_worst(failed: list[tuple[str, Shortfall]], turn: int) -> list[tuple[str, Shortfall]]:
    ordered, start = sorted(failed, key=lambda each: -each[1].loss), 2 * turn % len(failed)
    return ordered[start:] + ordered[:start]
