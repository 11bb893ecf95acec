"""`eba forecast check`, `score` and `schema`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from eba.commands.function import command
from eba.commands.results import Result, Run, sentences
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.options import FRAME, Argument, Option, Options, RunOut
from eba.files.options import IdColumn, TableOptions
from eba.tracks.forecast.options import ForecastOptions, SplitName, TrainingCutoff

if TYPE_CHECKING:
    from eba.tracks.forecast.checks.report import CheckResult

SuiteName = Annotated[str, Argument("A suite's file, or fictional, trials or surveys.")]


class _Predicting(TableOptions):
    split: SplitName = "test"
    training_cutoff: TrainingCutoff = None
    id: IdColumn = "case_id"

    @property
    def of_track(self) -> ForecastOptions:
        return ForecastOptions(split=self.split, training_cutoff=self.training_cutoff)


class CheckRequest(_Predicting):
    suite: SuiteName
    predictions: Annotated[Path | None, Argument("Predictions to check too.", form=FRAME)] = None
    quarantine: Annotated[
        Path | None, Option("Write a copy of the suite, with the faulty cases set aside.")
    ] = None
    blank: Annotated[
        Path | None, Option("Write a CSV or xlsx sheet of the cases, for predictions.")
    ] = None


@command(CheckRequest)
def check_suite(request: CheckRequest) -> "Result[CheckResult]":
    """List every problem of a suite. Leakage exits with 1, and invalid input with 2.

    Returns: A `Result` with the status, each split's size, and each problem with its cases.

    Example: eba forecast check suite.json --blank predictions.xlsx

    Example: eba.check_suite("suite.json", blank="predictions.xlsx")
    """
    from eba.files.overwriting import check_output
    from eba.files.sheets import check_new, write_new_table
    from eba.tracks.forecast.cases import read_cutoff, scored_cases, split_of
    from eba.tracks.forecast.checks.report import as_document, result_of
    from eba.tracks.forecast.checks.validation import load_checked, with_quarantine
    from eba.tracks.forecast.suites.files import is_suite

    quarantine, blank, options = request.quarantine, request.blank, request.of_track
    if quarantine:
        check_output(quarantine, is_suite, remedy=f"Give {flag('quarantine')} a new file.")
    if blank:
        check_new(blank, (".csv", ".xlsx", ".jsonl"))
    cutoff, checked = read_cutoff(request.training_cutoff), load_checked(request.suite)
    notes = []
    if path := request.predictions:
        from eba.tracks.forecast.predictions.runs import with_predictions, with_violations

        checked, given = with_predictions(checked, path, request.id, request, split_of(options))
        with _noted(given.notes):
            checked.refuse_if_invalid()
        checked = with_violations(checked, given, path)
        notes += given.notes
    checked.refuse_if_invalid()
    if not checked.problems:
        scored_cases(checked.suite, options)  # It refuses a split that has no case.
    if quarantine:
        checked.write_with_quarantine(quarantine)
    if blank:
        from eba.tracks.forecast.predictions.tables import blank_table

        cases = scored_cases(with_quarantine(checked.suite, checked.problems), options)
        write_new_table(blank, blank_table(cases))
        notes += [f"Wrote {blank}. Fill in its empty columns, and give it to eba forecast score."]
    result = result_of(checked, cutoff)
    return Result(
        result, lambda: as_document(result, quarantine), notes, failed=bool(result.problems)
    )


class ScoreRequest(_Predicting):
    suite: SuiteName
    predictions: Annotated[
        Path, Argument("JSON, or a table such as eba forecast check writes.", form=FRAME)
    ]
    name: Annotated[str | None, Option("What the report calls the forecaster.")] = None
    out: RunOut = None


@command(ScoreRequest)
def score_forecasts(request: ScoreRequest) -> Run:
    """Check a suite, and score predictions that were made elsewhere.

    Returns: A `Run`, whose scorecard has the errors beside those of the baselines.

    Example: eba forecast score suite.json predictions.xlsx --name "Our model"

    Example: eba.score_forecasts("suite.json", predictions, name="Our model")
    """
    from eba.tracks.forecast.cases import split_of
    from eba.tracks.forecast.checks.validation import load_checked
    from eba.tracks.forecast.predictions.runs import score, with_predictions
    from eba.tracks.forecast.suites.problems import listed

    checked, path, options = load_checked(request.suite), request.predictions, request.of_track
    checked, given = with_predictions(checked, path, request.id, request, split_of(options))
    name = request.name or given.system or "your forecaster"
    with _noted(given.notes):
        run = score(checked, given, options, name, request.out)
    return Run(run, [*given.notes, *listed(checked.problems)])


class SchemaRequest(Options):
    of: Annotated[Literal["suite", "predictions"], Argument("The format.")]


@command(SchemaRequest)
def forecast_schema(request: SchemaRequest) -> Result[Json]:
    """Give a format's JSON Schema.

    Returns: A `Result` whose `to_json()` is the schema.

    Example: eba forecast schema suite

    Example: eba.forecast_schema("suite").to_json()
    """
    from eba.files.writing import json_text
    from eba.tracks.forecast.predictions.files import schema_of

    schema = schema_of(request.of)
    return Result(schema, sentences(), footer=json_text(schema).splitlines())


@contextmanager
def _noted(notes: Sequence[str]) -> Iterator[None]:
    """How a file was read often explains why it is refused."""
    try:
        yield
    except EbaError as error:
        error.details = [*error.details, *notes]
        raise
