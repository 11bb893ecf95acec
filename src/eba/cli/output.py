"""How every command ends: a standard output that holds the result alone, and its exit code."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

import typer

from eba.core.errors import Exit
from eba.core.text import printable
from eba.files.writing import json_text

if TYPE_CHECKING:
    from eba.core.hashing import Json
    from eba.report.parts import Document
    from eba.runs.publishing import Run


def show(result: Any, document: "Document", as_json: bool) -> None:
    if as_json:
        sys.stdout.write(json_text(result))
    else:
        from eba.report.terminal import as_text

        print(as_text(document))


def show_run(run: "Run", as_json: bool) -> None:
    from eba.judges.judge import UNTRIED
    from eba.runs.faults import broken_parts
    from eba.runs.folder import RunFolder
    from eba.runs.gate import failed_checks, scores_in
    from eba.runs.overview import parts_of

    if as_json:
        sys.stdout.write(json_text(run.scorecard))
    else:
        page, folder = (printable(str(path)) for path in (RunFolder(run.folder).page, run.folder))
        print(f"{run}\n\nRead the page:       {page}")
        can_replay = {"steward", "authority"} & run.scorecard["plan"]["tracks"].keys()
        replay = " --replay" if can_replay else ""
        print(f"Check the numbers:   eba verify {shlex.quote(folder)}{replay}")
    scored = (scores.get("scored") for _, scores in parts_of(run.scorecard))
    incomplete = is_incomplete(run.scorecard, scored)
    if incomplete and not broken_parts(scores_in(run.scorecard)):
        is_file = run.scorecard["plan"]["subject"]["form"] == "file"
        mend = "Fill the table's gaps, ask a --judge" if is_file else "Run the same command again"
        causes = (each["message"] for each in run.scorecard["provenance"]["failures"])
        if cause := next((each for each in causes if UNTRIED not in each), None):
            print(printable(f"The commonest failure: {cause}"), file=sys.stderr)
        say_incomplete(run.scorecard, "cases", mend)
    if failed := failed_checks(run.scorecard):
        print(printable("\n".join(failed)), file=sys.stderr)
        raise typer.Exit(Exit.CHECK_FAILED)
    if incomplete:
        raise typer.Exit(Exit.INCOMPLETE)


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


@contextmanager
def stdout_kept_clean() -> Iterator[None]:
    """Send what an agent prints to standard error, also from its C code and child processes."""
    sys.stdout.flush()
    real = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(real, 1)
        os.close(real)
