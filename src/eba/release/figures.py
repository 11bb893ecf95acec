"""Every figure of a result as one flat table, which the data set card describes."""

import json
from collections.abc import Iterable, Iterator
from typing import TypedDict

from eba.core.hashing import Json, digest
from eba.runs.metrics import Metric

_LABELS = ("column", "group", "arm", "outcome", "origin", "unit")
_NOT_RESULTS = ("provenance", "plan", "claim")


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


def results_of(result: Json) -> Iterator[FigureRow]:
    """Of a scorecard, a claim or an opening as stored, which an older EBA may have written."""
    for part, value in result.items():
        if part not in _NOT_RESULTS:
            yield from _figures(value, [part])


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


def _figures(value: object, path: list[str]) -> Iterator[FigureRow]:
    if isinstance(value, list):
        for index, each in enumerate(value):
            yield from _figures(each, [*path, _label(each) or str(index + 1)])
    elif isinstance(value, dict):
        if _is_figure(value):
            worst, best = value.get("bounds") or (None, None)
            yield {
                "figure": "/".join(path),
                "value": value.get("value"),
                "low": value.get("low"),
                "high": value.get("high"),
                "level": value.get("level"),
                "n": value.get("n"),
                "method": value.get("method"),
                "worst": worst,
                "best": best,
                "note": value.get("reason") or value.get("caveat"),
            }
        for key, each in value.items():
            yield from _figures(each, [*path, key])


def _is_figure(value: Json) -> bool:
    has_form = "method" in value or "status" in value
    return has_form and "value" in value and not isinstance(value["value"], dict)


def _label(item: object) -> str:
    named = (item.get(key) for key in _LABELS) if isinstance(item, dict) else ()
    return ", ".join(each for each in named if isinstance(each, str))
