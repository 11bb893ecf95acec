"""`eba summarize`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import AllowMissing, AsJson, Decimal, Encoding, Missing, Real, Sheet, option
from eba.cli.output import leave_if_incomplete, show
from eba.core.errors import EbaError


def summarize(
    file: Annotated[Path, Argument(help="A table with one row for each planned run.")],
    situation: Annotated[str, Option(metavar="COL", help="The column that names the situation.")],
    score: Annotated[
        str, Option(metavar="COL", help="The column of differences from doing nothing.")
    ],
    scale: Annotated[
        tuple[float, float] | None,
        option("LOW HIGH", "The lowest and highest score that could occur."),
    ] = None,
    allow_missing: AllowMissing = False,
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Give the scorecard's statistics for any table of paired results. Gaps exit with 3.

    Example: eba summarize results.csv --situation seed --score difference
    """
    from eba.files.missing_codes import MissingCodes
    from eba.files.tables import read_table
    from eba.tracks.steward import summary as summarizing

    table = read_table(file, [situation, score], decimal=decimal, sheet=sheet, encoding=encoding)
    # In a column of differences, -1 and -9 are ordinary values.
    codes = MissingCodes(missing or (), real or ()).with_real(map(str, range(-9, 0)))
    table = codes.checked(table, [score], scale)
    situations, scores = table.labels(situation), table.numbers(score)
    try:
        summary = summarizing.summarize(situations, scores, scale)
    except EbaError as error:
        raise EbaError(
            error.cause, file=file, place=f"column {score}", remedy=error.remedy
        ) from error
    summary["missing_allowed"] = allow_missing
    show(summary, summarizing.as_document(file.name, summary), as_json)
    leave_if_incomplete(summary, [summary["scored"]], "scores", "Fill the table's gaps")
