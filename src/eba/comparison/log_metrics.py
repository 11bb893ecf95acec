"""Turns the scores of two Inspect logs into metrics, with a reading for each planned epoch."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import TYPE_CHECKING, Literal

from eba.comparison.log_checks import scorer_options
from eba.comparison.log_reading import StoredLog
from eba.comparison.names import by_name
from eba.comparison.options import LogOptions
from eba.core.errors import EbaError
from eba.core.estimate import NOT_MEASURED
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.files.decoding import quoted
from eba.runs.metrics import LogScale, Metric, Reading
from eba.stats.means import LARGEST_VALUE

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog

GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
MARGIN = 0.02
MOST_SUBGROUPS = 200
UNLIMITED = (-math.inf, math.inf)
Key = tuple[str, int]


@dataclass
class Score:
    """One scorer's value, or one key of it, in both logs."""

    name: str
    scorer: str
    numbers: tuple[dict[Key, float], dict[Key, float]] = field(default_factory=lambda: ({}, {}))
    unread: Counter[str] = field(default_factory=Counter)
    """The values that are no number, and that Inspect would count as 0."""
    is_graded: bool = True
    """Whether every number came from one of Inspect's four grades."""

    def add(self, side: int, key: Key, value: object, given: Mapping[str, float]) -> None:
        if (
            value is None or value != value or value == NOT_MEASURED
        ):  # Inspect marks an unscored sample with NaN.
            return
        number = _number(value, given)
        if number is None:
            self.unread[clipped(value if isinstance(value, str) else repr(value), 40)] += 1
        else:
            self.numbers[side][key] = number
            self.is_graded &= value in GRADES and value not in given


def _number(value: object, given: Mapping[str, float]) -> float | None:
    if isinstance(value, str):
        value = given.get(value, GRADES.get(value, WORDS.get(value.lower(), value)))
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) <= LARGEST_VALUE else None


def scores_in(logs: Sequence[StoredLog], given: Mapping[str, float]) -> list[Score]:
    found: dict[tuple[str, str], Score] = {}
    for side, log in enumerate(logs):
        for key, attempt in log.attempts.items():
            for scorer, value in attempt.scores.items():
                parts = value if isinstance(value, Mapping) else {None: value}
                for part, each in parts.items():
                    name = scorer if part is None else f"{scorer}.{part}"
                    if (scorer, name) not in found:
                        found[scorer, name] = Score(name, scorer)
                    found[scorer, name].add(side, key, each, given)
    # A scorer of dicts gives one NaN for a sample that it cannot score.
    in_parts = {each.scorer for each in found.values() if each.name != each.scorer}
    kept = (s for s in found.values() if any(s.numbers) or s.unread or s.name not in in_parts)
    return sorted(kept, key=lambda each: each.name)


def scorers_of(log: StoredLog) -> set[str]:
    """With those that never got to score."""
    return {
        *scorer_options(log.header),
        *(n for each in log.attempts.values() for n in each.scores),
    }


def declared_cluster(log: "EvalLog") -> str | None:
    """The key by which the task clusters its own standard error."""
    scores = log.results.scores if log.results else ()
    keys = (each.params.get("cluster") for score in scores for each in score.metrics.values())
    return next((key for key in keys if isinstance(key, str)), None)


@dataclass(frozen=True)
class Layout:
    """The samples to compare, each with its cluster and subgroups."""

    logs: Sequence[StoredLog]
    samples: Mapping[str, tuple[str, Mapping[str, str]]]

    @classmethod
    def of(
        cls, logs: Sequence[StoredLog], ids: Sequence[str], cluster: str | None, by: Sequence[str]
    ) -> "Layout":
        clusters = _labels(logs, ids, cluster) if cluster else {}
        seen = (id for id in ids if any(id in log.first_attempts for log in logs))
        if cluster and (lacking := [id for id in seen if id not in clusters]):
            cause = f"{counted(len(lacking), 'sample')}, such as {quoted(lacking[0])}, lack"
            raise EbaError(f"{cause} the metadata {quoted(cluster)}", remedy="Cluster by another.")
        groups = {key: _labels(logs, ids, key) for key in by}
        for key, labels in groups.items():
            if (count := len(set(labels.values()))) > MOST_SUBGROUPS:
                cause = f"the metadata {quoted(key)} has {count:,} values"
                raise EbaError(cause, remedy=f"Choose a key with at most {MOST_SUBGROUPS}.")
        samples = {
            id: (
                f"cluster {clusters[id]}" if id in clusters else f"sample {id}",
                {key: labels[id] for key, labels in groups.items() if id in labels},
            )
            for id in ids
        }
        return cls(logs, samples)

    def clustered(self, clusters: Mapping[str, str]) -> "Layout":
        samples = {id: (clusters.get(id, own), by) for id, (own, by) in self.samples.items()}
        return replace(self, samples=samples)

    def readings(self, score: Score, side: int, limits: tuple[float, float]) -> Iterator[Reading]:
        numbers = score.numbers[side]
        for id, (cluster, subgroups) in self.samples.items():
            for epoch in self.logs[side].epochs:
                value = numbers.get((id, epoch))
                if value is not None and not limits[0] <= value <= limits[1]:
                    raise EbaError(
                        f"{score.name} is {value:g}, outside {limits[0]:g} to {limits[1]:g}",
                        file=self.logs[side].file,
                        place=f"sample {clipped(id, 40)}",
                        remedy=f"Give {flag('limits')} that no score can pass.",
                    )
                least, most = limits if value is None else (value, value)
                yield Reading(id, cluster, least, most, subgroups)


def _labels(logs: Sequence[StoredLog], ids: Sequence[str], key: str) -> dict[str, str]:
    labels = {}
    for id in ids:
        attempts = (log.first_attempts[id] for log in logs if id in log.first_attempts)
        values = (each.metadata.get(key) for each in attempts)
        # Inspect's summaries join runs of spaces, and its full samples do not.
        own = {" ".join(str(value).split()) for value in values if value is not None}
        if len(own) > 1:
            cause = f"the metadata {quoted(key)} of sample {quoted(id)} differs between the logs"
            raise EbaError(cause, remedy="Choose a key that the dataset sets.")
        if own:
            labels[id] = own.pop()
    if not labels:
        keys = {k for log in logs for each in log.first_attempts.values() for k in each.metadata}
        remedy = f"They have: {clipped(', '.join(sorted(keys)), 300) or 'none'}."
        raise EbaError(f"no sample has the metadata {quoted(key)}", remedy=remedy)
    return labels


@dataclass(frozen=True)
class Scale:
    better: Literal["higher", "lower"] | None
    limits: tuple[float, float]
    of_track: LogScale | None = None


def scales_of(scores: Sequence[Score], log: "EvalLog", options: LogOptions) -> dict[str, Scale]:
    """Only what measures being right has a direction of its own."""
    names = [each.name for each in scores]
    better, limits = by_name(names, options.better or {}), by_name(names, options.limits or {})
    reported = log.results.scores if log.results else ()
    accuracies = {
        each.name if each.name == each.scorer else f"{each.scorer}.{each.name}"
        for each in reported
        if "accuracy" in each.metrics
    }
    scales = {}
    for score in scores:
        values = {value for side in score.numbers for value in side.values()}
        is_share = all(0 <= value <= 1 for value in values)
        is_rightness = score.is_graded or (is_share and score.name in (*accuracies, "f1"))
        own_limits = (0.0, 1.0) if is_rightness or values <= {0, 1} else UNLIMITED
        scales[score.name] = Scale(
            better.get(score.name, "higher" if is_rightness else None),
            limits.get(score.name, own_limits),
        )
    return scales


def metrics_of(score: Score, scale: Scale, layout: Layout) -> tuple[Metric, Metric]:
    low, high = scale.limits
    size, best = high - low, low if scale.better == "lower" else high
    if is_unlimited := math.isinf(size):
        size = next((fmean(map(abs, e.values())) for e in score.numbers if any(e.values())), 1)
    before, after = (
        Metric(
            name=score.name,
            better=scale.better or "higher",
            widest=high - low,
            best=None if is_unlimited else best,
            margin=float(f"{MARGIN * size:.2g}"),
            readings=list(layout.readings(score, side, scale.limits)),
            evaluator={},
            situations=len(layout.samples),
        )
        for side in (0, 1)
    )
    if own := scale.of_track:
        fields: Json = {
            "widest": own.widest,
            "margin": own.margin,
            "needs_limits": True,
            "best": None,
        }
        return replace(before, **fields), replace(after, **fields)
    return before, after
