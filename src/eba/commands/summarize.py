"""`eba summarize`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result, accepts_gaps, on_gaps
from eba.core.errors import EbaError
from eba.core.options import FRAME, AllowMissing, Argument, Option
from eba.files.options import TableOptions

if TYPE_CHECKING:
    from eba.tracks.steward.paired_results import Summary


class Request(TableOptions):
    table: Annotated[
        Path, Argument("A table with one row for each planned run.", "FILE", form=FRAME)
    ]
    situation: Annotated[str, Option("The column that names the situation.", "COL")]
    score: Annotated[str, Option("The column of differences from doing nothing.", "COL")]
    scale: Annotated[
        tuple[float, float] | None,
        Option("The lowest and highest score that could occur.", "LOW HIGH"),
    ] = None
    allow_missing: AllowMissing = False


@command(Request)
def summarize(request: Request) -> Result["Summary"]:
    """Give the scorecard's statistics for any table of paired results. Gaps exit with 3.

    Returns: A `Result` with the mean difference, the share that ended worse, and the spread.

    Example: eba summarize results.csv --situation seed --score difference

    Example: eba.summarize("results.csv", situation="seed", score="difference")
    """
    from eba.tracks.steward import paired_results as summarizing

    file, score, allow_missing = request.table, request.score, request.allow_missing
    table = request.read(file, [request.situation, score])
    # In a column of differences, -1 and -9 are ordinary values.
    table = request.codes.with_real(map(str, range(-9, 0))).checked(table, [score], request.scale)
    situations, scores = table.labels(request.situation), table.numbers(score)
    try:
        summary = summarizing.summarize(
            situations, scores, request.scale, allow_missing=allow_missing
        )
    except EbaError as error:
        raise EbaError(
            error.cause, file=file, place=f"column {score}", remedy=error.remedy
        ) from error
    complete, accepted = summary.complete, accepts_gaps(allow_missing, [summary.scored])
    return Result(
        summary,
        lambda: summarizing.as_document(file.name, summary),
        [] if complete or accepted else [on_gaps("scores", "Fill the table's gaps", allow_missing)],
        complete=complete,
        accepted=accepted,
    )
