"""`eba judge correct`."""

from typing import TYPE_CHECKING

from eba.commands.function import command
from eba.commands.results import Result
from eba.judges.correction.options import CorrectOptions

if TYPE_CHECKING:
    from eba.judges.correction.results import Correction


@command(CorrectOptions)
def correct_judge(request: CorrectOptions) -> "Result[Correction]":
    """Correct a judge's rate or mean for its errors, from a small labelled sample.

    Returns: A `Result` with the corrected figure, those of the judge and of the labels alone, and
    the judge's errors.

    Example: eba judge correct scores.csv --human human --judge score --sampling random

    Example: eba.correct_judge("scores.csv", human="human", judge="score", sampling="random")
    """
    from eba.judges.correction.estimates import correct_table
    from eba.judges.correction.report import as_document

    correction = correct_table(request)
    return Result(
        correction,
        lambda: as_document(request.table.name, correction),
        json_notes=[f"Warning: {warning}" for warning in correction.warnings],
        complete=correction.complete,
        # The interval or the bounds already allow for any gaps.
        accepted=True,
    )
