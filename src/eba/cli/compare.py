"""`eba compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument
from typer import Exit as Leave

from eba.cli.options import RESULT, AllowMissing, AsJson, Margins, margins_from, option
from eba.cli.output import is_incomplete, say_incomplete, show
from eba.core.errors import Exit
from eba.core.text import printable


def compare(
    before: Annotated[Path, Argument(help="The folder of the run to compare against.")],
    after: Annotated[Path, Argument(help="The folder of the changed subject's run.")],
    margin: Margins = None,
    allow_missing: AllowMissing = False,
    out: Annotated[
        Path | None, option("DIR", "A folder for comparison.html, .md and .json.", RESULT)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Tell whether a change helped, from two runs on the same cases. A regression exits with 1.

    Example: eba compare before after --margin settlement=5 --out comparison
    """
    from eba.comparison.runs import compare_folders, has_failed

    result, document = compare_folders(before, after, margins_from(margin), allow_missing, out)
    show(result, document, as_json)
    if not as_json:
        page = printable(str(out / "comparison.html")) if out else "write it with --out DIR"
        print(f"\nThe page: {page}")
    scored = (row[side]["scored"] for row in result["metrics"] for side in ("before", "after"))
    incomplete = is_incomplete(result, scored)
    if incomplete:
        say_incomplete(result, "cases", "Finish both runs")
    if has_failed(result):
        raise Leave(Exit.CHECK_FAILED)
    if incomplete:
        raise Leave(Exit.INCOMPLETE)
