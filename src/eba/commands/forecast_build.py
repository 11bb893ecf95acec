"""`eba forecast build`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MOST_CASES
from eba.core.options import FRAME, RESULT, Argument, Force, Option
from eba.tracks.forecast.builder.options import COLUMN_OR_TEXT, Recipe, SuiteOptions

if TYPE_CHECKING:
    from eba.tracks.forecast.builder.report import BuildSummary
    from eba.tracks.forecast.checks.report import CheckResult

CASES, FUTURES = 120, 100
_FOR_A_WORLD = ("world", "cases", "futures", "seed", "out", "force")


class Request(SuiteOptions):
    table: Annotated[
        Path | None, Argument("Responses, answer counts or shares, or study effects.", form=FRAME)
    ] = None
    out: Annotated[
        Path | None, Option("The suite's file. Required for a table.", section=RESULT)
    ] = None
    rights: Annotated[
        str | None,
        Option("The table's licence or permission. Required for a table.", COLUMN_OR_TEXT),
    ] = None
    world: Annotated[str | None, Option("In place of a table: simulate fresh cases.")] = None
    cases: Annotated[
        int | None, Option(f"World: how many. Default: {CASES}.", least=1, most=MOST_CASES)
    ] = None
    futures: Annotated[
        int | None, Option(f"World: for each effect. Default: {FUTURES}.", least=20, most=100_000)
    ] = None
    seed: Annotated[
        int | None,
        Option("Chooses the split (default 0), or a world's cases (default: at random)."),
    ] = None
    force: Force = False


@command(Request)
def build_suite(request: Request) -> "Result[BuildSummary | CheckResult]":
    """Turn a table into a suite. --response, --count, --share or --effect says what it holds.

    Returns: A `Result` with each split's size. For a table, it also has how each question was read,
    and the rows that were left out.

    Example: eba forecast build polls.csv --out polls.json --question text --share yes --share no
    --remainder unsure --date end --rights "CC BY 4.0"

    Example: eba.build_suite(polls, out="polls.json", question="text", share=["yes", "no"],
    date="end", rights="CC BY 4.0")
    """
    return _from_world(request, request.world) if request.world else _from_table(request)


def _from_table(request: Request) -> "Result[BuildSummary]":
    table, out, rights = request.table, request.out, request.rights
    if not (table and out and rights) or request.cases or request.futures:
        raise EbaError(
            f"give a TABLE with {flag('out')} and {flag('rights')}, or a {flag('world')}",
            remedy=f"{flag('cases')} and {flag('futures')} are for {flag('world')}. "
            f"See {flag('help')}.",
        )

    from eba.files.frames import is_frame
    from eba.tracks.forecast.builder.build import build_file
    from eba.tracks.forecast.builder.report import as_document

    options = SuiteOptions.taken_from(request)
    if is_frame(table) and not options.name:
        options = replace(options, name=out.stem)
    recipe = Recipe(table=table, rights=rights, seed=request.seed or 0, **vars(options))
    summary = build_file(recipe, out, request.force)
    return Result(summary, lambda: as_document(summary))


def _from_world(request: Request, world: str) -> "Result[CheckResult]":
    if unfit := [name for name in request.given() if name not in _FOR_A_WORLD]:
        takes = f"{flag('cases')}, {flag('futures')}, {flag('seed')} and {flag('out')}"
        raise EbaError(
            f"{'a table' if request.table else flag(unfit[0])} was given",
            remedy=f"{flag('world')} takes {takes}.",
        )

    from eba.files.overwriting import check_output, or_force
    from eba.files.writing import write_text
    from eba.tracks.forecast.builder.oracle import oracle_suite
    from eba.tracks.forecast.checks.report import as_document, result_of
    from eba.tracks.forecast.checks.validation import Checked
    from eba.tracks.forecast.suites.files import suite_pieces

    out = request.out or Path(f"{world}-oracle.json")
    check_output(out, force=request.force, remedy=or_force())
    suite = oracle_suite(world, request.cases or CASES, request.futures or FUTURES, request.seed)
    write_text(out, suite_pieces(suite))
    result = result_of(Checked(suite, []), out=out)
    return Result(result, lambda: as_document(result, out))
