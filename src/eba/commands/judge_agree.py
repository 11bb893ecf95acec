"""`eba judge agree`."""

from typing import TYPE_CHECKING

from eba.commands.function import command
from eba.commands.results import Result
from eba.judges.agreement.options import AgreeOptions

if TYPE_CHECKING:
    from eba.judges.agreement.results import Agreement


@command(AgreeOptions)
def measure_agreement(request: AgreeOptions) -> "Result[Agreement]":
    """Measure how far people, judges and a judge's repeats agree, beyond chance.

    Returns: A `Result` with alpha, kappa, percent agreement and Kendall's tau, for each group and
    each pair of raters.

    Example: eba judge agree ratings.csv --human ann --human bo --judge openai/gpt-6.2-sol
    --level ordinal

    Example: eba.measure_agreement("ratings.csv", human=["ann", "bo"], judge="j", level="ordinal")
    """
    from eba.judges.agreement.coefficients import agreement_of
    from eba.judges.agreement.panel import read_panel
    from eba.judges.agreement.report import as_document

    agreement = agreement_of(read_panel(request))
    return Result(agreement, lambda: as_document(request.table.name, agreement))
