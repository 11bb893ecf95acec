"""Every figure of a result as one flat table, which the data set card describes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypedDict

from pydantic_core import to_jsonable_python

from eba.core.estimate import Estimate, Measure
from eba.core.hashing import digest
from eba.core.model import Model, Place, estimates_in
from eba.runs.metrics import Metric
from eba.runs.scorecard import ScorecardBody

_LABELS = ("column", "group", "arm", "outcome", "origin", "unit")
_NOT_RESULTS = ("plan", "claim")
"""Of a claim file. Its claim only repeats figures of its analysis."""


class FigureRow(TypedDict):
    figure: str
    value: float | None
    low: float | None
    high: float | None
    level: float | None
    n: int | None
    method: str | None
    worst: float | None
    best: float | None
    note: str | None


class CaseRow(TypedDict):
    metric: str
    case: str
    cluster: str
    value: float | None
    weight: float


def results_of(result: Model | Mapping[str, Model]) -> Iterator[FigureRow]:
    """Of a scorecard, a trial's claim file, or each track's scores in a seal's opening."""
    for name, measure in named_estimates(result):
        estimate = measure if isinstance(measure, Estimate) else None
        worst, best = measure.bounds or (None, None)
        yield {
            "figure": name,
            "value": measure.value,
            "low": measure.low,
            "high": measure.high,
            "level": estimate.level if estimate and estimate.low is not None else None,
            "n": estimate.n if estimate else None,
            "method": estimate.method if estimate else None,
            "worst": worst,
            "best": best,
            "note": measure.reason or (estimate.caveat if estimate else None),
        }


def named_estimates(result: Model | Mapping[str, Model]) -> Iterator[tuple[str, Measure]]:
    """Each is named by its place in the result's JSON, as in gate/tracks/NAME/rate."""
    parts: Mapping[str, object]
    if isinstance(result, ScorecardBody):
        parts = {"gate": result.gate, **result.scores, **result.not_run, "welfare": result.welfare}
    else:
        parts = {name: each for name, each in dict(result).items() if name not in _NOT_RESULTS}
    stored = to_jsonable_python(parts)
    for place, measure in estimates_in(parts):
        yield "/".join(_steps(stored, place)), measure


def _steps(stored: Any, place: Place) -> Iterator[str]:
    """An item of a list is named by its labels, or else by its number."""
    for step in place:
        stored = stored[step]
        if isinstance(step, int):
            labels = (stored.get(key) for key in _LABELS) if isinstance(stored, dict) else ()
            yield ", ".join(each for each in labels if isinstance(each, str)) or str(step + 1)
        else:
            yield step


def cases_of(metrics: Iterable[Metric]) -> Iterator[CaseRow]:
    """A reading's own name may be a secret key, so each is known by a hash."""
    for metric in metrics:
        for each in metric.readings:
            yield {
                "metric": metric.name,
                "case": digest(["case", ascii(each.case)])[:16],
                "cluster": digest(["cluster", ascii(each.cluster)])[:16],
                "value": None if each.is_missing else float(each.least),
                "weight": float(each.weight),
            }


def as_lines(rows: Iterable[FigureRow | CaseRow]) -> Iterator[str]:
    return (json.dumps(row, allow_nan=False) + "\n" for row in rows)
