"""`eba compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result, accepts_gaps, on_gaps
from eba.comparison.options import CheckOptions, LogOptions, Margins
from eba.core.flags import flag
from eba.core.options import RESULT, AllowMissing, Argument, Option

if TYPE_CHECKING:
    from eba.comparison.results import AnyComparison


class Request(CheckOptions, LogOptions):
    before: Annotated[Path, Argument("The run, audit or Inspect log to compare against.")]
    after: Annotated[Path, Argument("The changed subject's run, audit or Inspect log.")]
    margin: Margins = None
    allow_missing: AllowMissing = False
    out: Annotated[
        Path | None, Option("A folder for comparison.html, .md and .json.", "DIR", RESULT)
    ] = None


@command(Request)
def compare(request: Request) -> "Result[AnyComparison]":
    """Tell whether a change helped, from two runs, audits or Inspect logs.

    A regression exits with 1, and so does any violation in AFTER. Runs must have the same cases,
    audits the same rules, and logs the same task.

    Returns: A `Result` with the overall verdict, and each metric's difference and verdict.

    Example: eba compare before after --margin settlement=5 --out comparison

    Example: eba compare old.eval new.eval --by subject --fail-on inconclusive

    Example: eba.compare("before", "after", margin={"settlement": 5})
    """
    from eba.comparison.folders import compare_paths
    from eba.comparison.results import AuditComparison, LogComparison

    allow_missing, out = request.allow_missing, request.out
    comparison, document = compare_paths(
        request.before,
        request.after,
        request.margin or {},
        allow_missing,
        request,
        LogOptions.taken_from(request),
        out,
    )
    if isinstance(comparison, AuditComparison):
        scored = [int(e.difference.value is not None) for e in comparison.metrics if e.decides]
        gaps = on_gaps("checks or traces", "Record what they lack", allow_missing)
    else:
        scored = [run.scored for row in comparison.metrics for run in (row.before, row.after)]
        gaps = on_gaps("cases", "Finish both runs", allow_missing)
        if isinstance(comparison, LogComparison):
            gaps = on_gaps("scores", "Run or score those samples again", allow_missing)
    complete, accepted = comparison.complete, accepts_gaps(allow_missing, scored)
    notes = [] if complete or accepted else [gaps]
    if isinstance(comparison, LogComparison) and comparison.undirected:
        notes.append(f"Incomplete: a score has no direction. Give {flag('better')}.")
        complete = accepted = False
    page = out / "comparison.html" if out else f"write it with {flag('out', placeholder='DIR')}"
    return Result(
        comparison,
        document,
        notes,
        footer=[f"The page: {page}"],
        failed=bool(comparison.check and comparison.check.failures),
        complete=complete,
        accepted=accepted,
    )
