"""Building a suite from a table, and scoring predictions of it."""

import os
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Any

from eba.api.arguments import File, Values, by_column, checked, filled, flags_from, path_of, public
from eba.commands.results import Result, Run
from eba.core.errors import EbaError
from eba.files.cells import DecimalMark
from eba.files.frames import Table, as_file
from eba.tracks.forecast.builder.build import build_file
from eba.tracks.forecast.builder.options import Recipe
from eba.tracks.forecast.builder.summary import as_document
from eba.tracks.forecast.checks.loading import load_checked
from eba.tracks.forecast.options import ForecastOptions
from eba.tracks.forecast.predictions import runs
from eba.tracks.forecast.suites.problems import listed

_DAYS = ("observed_at", "published_at", "test_from", "validation_from")


@public
@flags_from(Recipe)
def build_suite(
    table: Table, *, out: File, rights: str, force: bool = False, **flags: Any
) -> Result:
    """Turn a table into a suite. Arguments are those that `eba forecast build` has for a table."""
    flags |= {name: by_column(flags.get(name)) for name in ("missing", "real")}
    for name in _DAYS:
        if flags.get(name) is not None:
            flags[name] = f"{flags[name]}-01-01"[:10]  # A year or a month gives its first day.
    if not isinstance(table, str | os.PathLike) and flags.get("name") is None:
        flags["name"] = Path(out).stem  # A data frame has no name of its own.
    with ExitStack() as files:
        path = files.enter_context(as_file(table, "table"))
        if flags.get("questions") is not None:
            flags["questions"] = files.enter_context(as_file(flags["questions"], "questions"))
        summary = build_file(filled(Recipe, table=path, rights=rights, **flags), Path(out), force)
    return Result(summary, as_document(summary))


@public
def score_forecasts(
    suite: File,
    predictions: Table,
    *,
    name: str | None = None,
    split: str = "test",
    training_cutoff: str | date | None = None,
    id: str = "case_id",
    missing: Values = (),
    real: Values = (),
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    out: File | None = None,
) -> Run:
    """Check a suite, and score predictions that were made elsewhere."""
    if not isinstance(suite, str | os.PathLike):
        remedy = "Give the path that build_suite wrote as out=, or a bundled suite's name."
        raise EbaError(f"suite= is of type {type(suite).__name__}", remedy=remedy)
    options = ForecastOptions.parse({"split": split, "training_cutoff": training_cutoff})
    decimal = checked("decimal", DecimalMark | None, decimal)
    with as_file(predictions, "predictions") as path:
        file = runs.PredictionFile(
            path, id, decimal, sheet, encoding, by_column(missing), by_column(real)
        )
        loaded, given = runs.with_predictions(load_checked(os.fspath(suite)), file, options)
        name = name or given.system or "your forecaster"
        run = runs.score(loaded, given, options, name, path_of(out))
    return Run(run, [*given.notes, *listed(loaded.problems)])
