"""`eba compare`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option
from typer import Exit as Leave

from eba.cli.output import AllowMissing, AsJson, show
from eba.core.errors import EbaError, Exit
from eba.core.text import printable


def compare(
    before: Annotated[Path, Argument(help="The folder of the run to compare against.")],
    after: Annotated[Path, Argument(help="The folder of the changed subject's run.")],
    margin: Annotated[
        list[str] | None,
        Option(
            metavar="M|NAME=M",
            help="The smallest change that matters, in a metric's own units: for all metrics, or "
            "for those of one name, such as settlement or authority. Repeatable.",
        ),
    ] = None,
    allow_missing: AllowMissing = False,
    out: Annotated[Path | None, Option(help="A folder for comparison.html, .md and .json.")] = None,
    as_json: AsJson = False,
) -> None:
    """Tell whether a change helped, from two runs on the same cases. Worse or blocked exits 1.

    Example: eba compare before after --margin settlement=5 --out comparison
    """
    from eba.comparing.document import describe
    from eba.comparing.runs import compare_runs, read_run
    from eba.files.writing import write_json, write_text

    margins = dict(map(_margin, margin or ()))
    if out and any(out.resolve().is_relative_to(run.resolve()) for run in (before, after)):
        raise EbaError("lies in a run's folder", file=out, remedy="Choose another --out.")
    runs = read_run(before), read_run(after)
    result = compare_runs(*runs, margins=margins, allow_missing=allow_missing)
    document = describe(result)
    if out:
        from eba.report.markdown import as_markdown
        from eba.report.page import as_html

        write_json(out / "comparison.json", result)
        write_text(out / "comparison.md", as_markdown(document))
        write_text(out / "comparison.html", as_html(document))
    show(result, document, as_json)
    if not as_json:
        page = printable(str(out / "comparison.html")) if out else "write it with --out DIR"
        print(f"\nThe page: {page}")
    incomplete = not (result["complete"] or allow_missing)
    if incomplete:
        remedy = "Finish both runs, or accept that with --allow-missing."
        print(f"Incomplete: cases are missing. {remedy}", file=sys.stderr)
    if result["verdict"] in ("worse", "blocked"):
        raise Leave(Exit.CHECK_FAILED)
    if incomplete:
        raise Leave(Exit.INCOMPLETE)


def _margin(given: str) -> tuple[str, float]:
    from eba.comparing.verdicts import ALL

    name, equals, number = given.rpartition("=")
    try:
        return name if equals else ALL, float(number)
    except ValueError:
        remedy = "Write it as 5, or as settlement=5."
        raise EbaError(f"--margin {given} holds no number", remedy=remedy) from None
