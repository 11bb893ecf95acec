"""A run's readings, case by case: those that `eba compare` pairs."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from eba.comparison.runs import read_run
from eba.core.hashing import Json
from eba.runs.metrics import Metric
from eba.runs.plan import Plan
from eba.runs.track import load_track

COLUMNS = {
    **dict.fromkeys(("metric", "better", "case"), pl.String),
    **dict.fromkeys(("repeat", "cluster"), pl.Int64),
    **dict.fromkeys(("value", "least", "most", "weight"), pl.Float64),
}


def cases_in(folder: Path) -> pl.DataFrame:
    run = read_run(folder)
    rows = [row for metric in run.metrics for row in _rows(run.plan, metric)]
    subgroups = dict.fromkeys((key for row in rows for key in row if key not in COLUMNS), pl.String)
    return pl.DataFrame(rows, schema=COLUMNS | subgroups)


def _rows(plan: Plan, metric: Metric) -> Iterator[Json]:
    met = Counter[str]()
    clusters: dict[str, int] = {}
    names = load_track(metric.name.partition(".")[0]).case_names(plan, metric)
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
