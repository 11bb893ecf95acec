"""`eba forecast`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from eba.cli.options import (
    CASES,
    AsJson,
    Decimal,
    Encoding,
    IdColumn,
    Missing,
    Real,
    RunOut,
    Sheet,
    TrainingCutoff,
    option,
)
from eba.cli.output import show, show_run
from eba.core.errors import Exit
from eba.core.text import printable
from eba.files.writing import json_text

if TYPE_CHECKING:
    from collections.abc import Iterable


SuiteName = Annotated[str, Argument(help="A suite's file, or fictional, trials or surveys.")]
Split = Annotated[str, option("NAME", "The split that is forecast: test or validation.", CASES)]


def check(
    suite: SuiteName,
    predictions: Annotated[Path | None, Argument(help="Predictions to check too.")] = None,
    quarantine: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a copy of the suite, with the faulty cases set aside."),
    ] = None,
    blank: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a CSV or xlsx sheet of the cases, for predictions."),
    ] = None,
    split: Split = "test",
    training_cutoff: TrainingCutoff = None,
    id_column: IdColumn = "case_id",
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """List every problem of a suite. Leakage exits with 1, and invalid input with 2.

    Example: eba forecast check suite.json --blank predictions.xlsx
    """
    from eba.files.overwriting import check_output
    from eba.files.sheets import check_new, write_new_table
    from eba.tracks.forecast.cases import read_cutoff, scored_cases
    from eba.tracks.forecast.checks import report
    from eba.tracks.forecast.checks.loading import load_checked
    from eba.tracks.forecast.options import ForecastOptions
    from eba.tracks.forecast.suites.files import is_suite

    if quarantine:
        check_output(quarantine, is_suite, remedy="Give --quarantine a new file.")
    if blank:
        check_new(blank, (".csv", ".xlsx", ".jsonl"))
    cutoff, checked = read_cutoff(training_cutoff), load_checked(suite)
    if predictions:
        from eba.tracks.forecast.predictions.runs import (
            PredictionFile,
            with_predictions,
            with_violations,
        )

        file = PredictionFile(
            predictions, id_column, decimal, sheet, encoding, missing or (), real or ()
        )
        checked, given = with_predictions(checked, file, ForecastOptions(split=split))
        _say(given.notes)
        checked.refuse_if_invalid()
        checked = with_violations(checked, given, predictions)
    checked.refuse_if_invalid()
    if not checked.problems:
        scored_cases(checked.suite, ForecastOptions(split=split))
    if quarantine:
        checked.write_with_quarantine(quarantine)
    if blank:
        from eba.tracks.forecast.checks.leakage import with_quarantine
        from eba.tracks.forecast.predictions.tables import blank_table

        cases = scored_cases(
            with_quarantine(checked.suite, checked.problems), ForecastOptions(split=split)
        )
        write_new_table(blank, blank_table(cases))
        _say([f"Wrote {blank}. Fill in its empty columns, and give it to eba forecast score."])
    result = report.as_json(checked, cutoff)
    show(result, report.as_document(checked, result, quarantine), as_json)
    if checked.problems:
        raise typer.Exit(Exit.CHECK_FAILED)


def score(
    suite: SuiteName,
    predictions: Annotated[
        Path, Argument(help="JSON, or a table such as forecast check --blank writes.")
    ],
    name: Annotated[str | None, Option(help="What the report calls the forecaster.")] = None,
    split: Split = "test",
    training_cutoff: TrainingCutoff = None,
    id_column: IdColumn = "case_id",
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: RunOut = None,
    as_json: AsJson = False,
) -> None:
    """Check a suite, and score predictions that were made elsewhere.

    Example: eba forecast score suite.json predictions.xlsx --name "Our model"
    """
    from eba.tracks.forecast.checks.loading import load_checked
    from eba.tracks.forecast.options import ForecastOptions
    from eba.tracks.forecast.predictions import runs
    from eba.tracks.forecast.suites.problems import listed

    options = ForecastOptions(split=split, training_cutoff=training_cutoff)
    file = runs.PredictionFile(
        predictions, id_column, decimal, sheet, encoding, missing or (), real or ()
    )
    checked, given = runs.with_predictions(load_checked(suite), file, options)
    _say(given.notes)
    run = runs.score(checked, given, options, name or given.system or "your forecaster", out)
    _say(listed(checked.problems))
    show_run(run, as_json)


def schema(
    of: Annotated[Literal["suite", "predictions"], Argument(help="The format.")],
    as_json: AsJson = False,
) -> None:
    """Print a format's JSON Schema.

    Example: eba forecast schema suite
    """
    from eba.tracks.forecast.schemas import schema_of

    sys.stdout.write(json_text(schema_of(of)))


def _say(lines: "Iterable[str]") -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
