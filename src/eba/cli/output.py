"""How every command ends: a standard output that holds the result alone, and its exit code."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import typer

from eba.commands.streams import stdout_kept_clean as stdout_kept_clean
from eba.core.errors import Exit
from eba.core.text import printable
from eba.files.writing import json_text

if TYPE_CHECKING:
    from eba.commands.results import Result
    from eba.core.hashing import Json
    from eba.report.parts import Document
    from eba.runs.publishing import Run


def show(result: Any, document: "Document", as_json: bool) -> None:
    if as_json:
        sys.stdout.write(json_text(result))
    else:
        from eba.report.terminal import as_text

        print(as_text(document))


def show_result(result: "Result[Any]", as_json: bool) -> None:
    if as_json:
        sys.stdout.write(json_text(result._json()))
    else:
        print(result._text())
    for note in (*(result._json_notes if as_json else ()), *result._notes):
        print(printable(note), file=sys.stderr)


def show_run(run: "Run", as_json: bool) -> None:
    from eba.commands import results

    result = results.Run(run)
    show_result(result, as_json)
    if result.exit_code:
        raise typer.Exit(result.exit_code)


def is_incomplete(result: "Json", scored: Iterable[int | None]) -> bool:
    """`scored` counts the cases of each part. Gaps can be accepted, but not a part with none."""
    return not (result["complete"] or (result["missing_allowed"] and 0 not in scored))


def say_incomplete(result: "Json", what: str, mend: str) -> None:
    remedy = f"{mend}, or accept that with --allow-missing."
    if result["missing_allowed"]:
        remedy = f"A part has none at all, which --allow-missing does not accept. {mend}."
    print(f"Incomplete: {what} are missing. {remedy}", file=sys.stderr)


def leave_if_incomplete(result: "Json", scored: Iterable[int], what: str, mend: str) -> None:
    if is_incomplete(result, scored):
        say_incomplete(result, what, mend)
        raise typer.Exit(Exit.INCOMPLETE)
