"""A result as a data frame: one row for each estimate, or for each reading of a run."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from eba.comparison.runs import read_run
from eba.core.estimate import NOT_MEASURED, Estimate, NotMeasured
from eba.core.hashing import Json
from eba.core.model import Model, Place, Total, instances_in
from eba.runs.metrics import Metric
from eba.runs.plan import Plan
from eba.runs.track import load_track

ESTIMATE_COLUMNS = {
    **dict.fromkeys(("what", "group"), pl.String),
    **dict.fromkeys(("value", "low", "high", "level"), pl.Float64),
    **dict.fromkeys(("n", "clusters"), pl.Int64),
    **dict.fromkeys(("method", "status", "verdict", "reason", "caveat"), pl.String),
    **dict.fromkeys(("worst", "best"), pl.Float64),
}
CASE_COLUMNS = {
    **dict.fromkeys(("metric", "better", "case"), pl.String),
    **dict.fromkeys(("repeat", "cluster"), pl.Int64),
    **dict.fromkeys(("value", "least", "most", "weight"), pl.Float64),
}
_FIGURES: tuple[type[Estimate | NotMeasured | Total], ...] = (Estimate, NotMeasured, Total)
# How a result was made is no result, and a claim's findings repeat the effects.
_LEFT_OUT = (("provenance",), ("claim", "findings"))
_NAMING_KEYS = ("by", "column", "name", "group", "outcome", "arm", "epoch")
"""The keys that tell the items of a list apart."""


def estimates_frame(result: Model | Json) -> pl.DataFrame:
    """Estimates are found by their type, and labelled by what stands around them in the JSON."""
    written = result.to_json() if isinstance(result, Model) else result
    rows = [
        _estimate_row(figure.to_json(), place, written)
        for place, figure in instances_in(result, _FIGURES)
        if place and not any(place[: len(each)] == each for each in _LEFT_OUT)
    ]
    return pl.DataFrame(rows, schema=ESTIMATE_COLUMNS)


def _estimate_row(estimate: Json, place: Place, written: Json) -> Json:
    path: list[str] = []
    node: Any = written
    for key in place:
        path.append(_names(node)[key] if isinstance(key, int) else key)
        parent, node = node, node[key]
    # The verdict beside an effect may be weaker than its interval suggests.
    judged = parent if place[-1] in ("effect", "difference") else {}
    worst, best = estimate.get("bounds") or (None, None)
    caveats = filter(None, (estimate.get("caveat"), judged.get("withheld")))
    return {name: estimate.get(name) for name in ESTIMATE_COLUMNS} | {
        "what": path[-1],
        "group": "/".join(path[:-1]),
        "status": NOT_MEASURED if estimate["value"] is None else "MEASURED",
        "verdict": judged.get("verdict"),
        "caveat": "; ".join(map(str, caveats)) or None,
        "worst": worst,
        "best": best,
    }


def _names(items: list[Any]) -> list[str]:
    """By what they are about, or else by their position from 1."""
    names = ["/".join(_naming(each)) if isinstance(each, dict) else "" for each in items]
    if all(names) and len(set(names)) == len(names):
        return names
    return [str(position) for position in range(1, len(items) + 1)]


def _naming(item: Json) -> list[str]:
    keys = ["origin", "unit"] if "origin" in item else list(_NAMING_KEYS)
    keys = [key for key in keys if key != "column" or "name" not in item]
    return [str(item[key]) for key in keys if isinstance(item.get(key), str | int)]


def cases_frame(folder: Path) -> pl.DataFrame:
    """The readings that `eba compare` pairs."""
    run = read_run(folder)
    rows = [row for metric in run.metrics for row in _case_rows(run.plan, metric)]
    subgroups = dict.fromkeys(
        (key for row in rows for key in row if key not in CASE_COLUMNS), pl.String
    )
    return pl.DataFrame(rows, schema=CASE_COLUMNS | subgroups)


def _case_rows(plan: Plan, metric: Metric) -> Iterator[Json]:
    met = Counter[str]()
    clusters: dict[str, int] = {}
    names = load_track(metric.name.partition(".")[0], plan).case_names(plan, metric)
    for reading, name in zip(metric.readings, names, strict=True):
        met[reading.case] += 1
        yield {
            "metric": metric.name,
            "better": metric.better,
            "case": name,
            "repeat": met[reading.case],
            "cluster": clusters.setdefault(reading.cluster, len(clusters) + 1),
            "value": None if reading.is_missing else reading.least,
            "least": reading.least,
            "most": reading.most,
            "weight": reading.weight,
            **{f"by_{key}": label for key, label in reading.subgroups.items()},
        }
