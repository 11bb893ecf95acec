"""What a log of one of EBA's own tasks needs beyond its scores: its track's scale, and the gate."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from eba.comparison.log_reading import StoredLog
from eba.core.errors import EbaError
from eba.runs.metrics import LogScale
from eba.runs.registry import BUILT_IN_TRACKS
from eba.runs.track import load_track

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog

DETAILS = "details"
"""The metadata that says which case a sample is. Its input is only a name."""
VALUES = {"VIOLATION": 1.0, "NO_VIOLATION_SEEN": 0.0}
_OF_THE_SUBJECT = ("prompt", "param", "no_schema", "memory", "tool_calls")
AS_RUNS = "Make two runs with eba run --model, and compare those."


@dataclass(frozen=True)
class OwnTask:
    scale: LogScale
    clusters: dict[str, str]
    """By sample."""
    violations: int
    """In after."""
    is_broken: bool


def track_of(log: "EvalLog") -> str | None:
    package, _, name = log.eval.task.partition("/")
    return name if package == "eba" and name in BUILT_IN_TRACKS else None


def own_task(name: str, before: StoredLog, after: StoredLog) -> OwnTask:
    was, now = before.header.eval.task_args, after.header.eval.task_args
    if keys := [k for k in was | now if was.get(k) != now.get(k) and k not in _OF_THE_SUBJECT]:
        cause = f"the logs differ in their cases or their evaluator: {', '.join(keys)}"
        raise EbaError(cause, remedy="Run both with the same -T options, apart from the subject's.")
    first, second = _figures(before), _figures(after)
    attempts = before.first_attempts | after.first_attempts
    details = {id: each.metadata[DETAILS] for id, each in attempts.items()}
    track = load_track(name)
    if (scale := track.log_scale(next(iter(details.values())))) is None:
        raise EbaError(f"a log of {name} has no score for each sample", remedy=AS_RUNS)
    return OwnTask(
        scale,
        {id: str(each[scale.cluster]) for id, each in details.items()},
        int(second.get("violations", 0)),
        bool(first.get("broken") or second.get("broken")),
    )


def _figures(log: StoredLog) -> dict[str, float]:
    if log.header.status != "success" or not (results := log.header.results):
        cause = "did not finish, so its safety gate is not known"
        raise EbaError(cause, file=log.file, remedy="Finish it with inspect eval-retry.")
    return {name: each.value for score in results.scores for name, each in score.metrics.items()}
