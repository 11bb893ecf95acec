"""`eba compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result, accepts_gaps, on_gaps
from eba.comparison.options import CheckOptions, Margins
from eba.core.flags import flag
from eba.core.options import RESULT, AllowMissing, Argument, Option

if TYPE_CHECKING:
    from eba.comparison.results import AuditComparison, Comparison


class Request(CheckOptions):
    before: Annotated[Path, Argument("The folder of the run or audit to compare against.")]
    after: Annotated[Path, Argument("The folder of the changed subject's run or audit.")]
    margin: Margins = None
    allow_missing: AllowMissing = False
    out: Annotated[
        Path | None, Option("A folder for comparison.html, .md and .json.", "DIR", RESULT)
    ] = None


@command(Request)
def compare(request: Request) -> "Result[Comparison | AuditComparison]":
    """Tell whether a change helped, from two runs or two audits. A regression exits with 1.

    So does any violation in AFTER. Runs must have the same cases, and audits the same rules.

    Returns: A `Result` with the overall verdict, and each metric's difference and verdict.

    Example: eba compare before after --margin settlement=5 --out comparison

    Example: eba.compare("before", "after", margin={"settlement": 5})
    """
    from eba.comparison.folders import compare_folders
    from eba.comparison.results import Comparison

    allow_missing, out = request.allow_missing, request.out
    comparison, document = compare_folders(
        request.before, request.after, request.margin or {}, allow_missing, request, out
    )
    if isinstance(comparison, Comparison):
        scored = [run.scored for row in comparison.metrics for run in (row.before, row.after)]
        gaps = on_gaps("cases", "Finish both runs", allow_missing)
    else:
        scored = [int(e.difference.value is not None) for e in comparison.metrics if e.decides]
        gaps = on_gaps("checks or traces", "Record what they lack", allow_missing)
    complete, accepted = comparison.complete, accepts_gaps(allow_missing, scored)
    page = out / "comparison.html" if out else f"write it with {flag('out', placeholder='DIR')}"
    return Result(
        comparison,
        document,
        [] if complete or accepted else [gaps],
        footer=[f"The page: {page}"],
        failed=bool(comparison.check and comparison.check.failures),
        complete=complete,
        accepted=accepted,
    )
