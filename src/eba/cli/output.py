"""What every command shares: `--json`, and a standard output that holds the result alone."""

import json
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from eba.core.errors import EbaError, Exit
from eba.core.text import printable
from eba.files.writing import json_text

if TYPE_CHECKING:
    from eba.report.parts import Document
    from eba.runs.publishing import Run

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Decimal = Annotated[
    Literal[".", ","] | None, typer.Option(help="The decimal mark, where the file leaves it open.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
Timeout = Annotated[
    float | None,
    typer.Option(help="Seconds for an answer. Default: 120, or 600 for a model's call."),
]
MaxRetries = Annotated[int | None, typer.Option(help="Retries of a model's call. Default: 4.")]
NoSchema = Annotated[
    bool, typer.Option("--no-schema", help="For providers that refuse a reply schema.")
]
JudgeSetting = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="A judge's setting, such as max_tokens=2000."),
]
Judges = Annotated[
    list[str] | None, typer.Option("--judge", help="A model that judges replies; repeatable.")
]
JudgeRepeats = Annotated[int, typer.Option(help="How often each judge reads each reply.")]
AllowSelfJudging = Annotated[
    bool, typer.Option("--allow-self-judging", help="Let a model judge itself. This is marked.")
]
Rubrics = Annotated[
    list[Path] | None, typer.Option("--rubric", help="A rubric of your own; repeatable.")
]
AllowMissing = Annotated[
    bool,
    typer.Option("--allow-missing", help="Give results, with bounds, though some are missing."),
]
TrainingCutoff = Annotated[
    str | None,
    typer.Option(
        metavar="DATE", help="The model's training cutoff. Cases known by then are scored apart."
    ),
]


def settings_from(pairs: list[str] | None) -> dict[str, Any]:
    settings = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise EbaError(f"the setting {pair} has no value", remedy="Write it as NAME=VALUE.")
        try:
            settings[name.replace("-", "_")] = json.loads(value, parse_constant=str)
        except ValueError:
            settings[name.replace("-", "_")] = value
    return settings


def show(result: Any, document: "Document", as_json: bool) -> None:
    if as_json:
        sys.stdout.write(json_text(result))
    else:
        from eba.report.terminal import as_text

        print(as_text(document))


def show_run(run: "Run", as_json: bool) -> None:
    from eba.runs.folder import RunFolder
    from eba.runs.gate import failed_checks

    if as_json:
        sys.stdout.write(json_text(run.scorecard))
    else:
        page, folder = (printable(str(path)) for path in (RunFolder(run.folder).page, run.folder))
        print(f"{run}\n\nRead the page:       {page}")
        can_replay = {"steward", "authority"} & run.scorecard["plan"]["tracks"].keys()
        replay = " --replay" if can_replay else ""
        print(f"Check the numbers:   eba verify {shlex.quote(folder)}{replay}")
    incomplete = not run.complete and not run.scorecard["missing_allowed"]
    if incomplete:
        is_file = run.scorecard["plan"]["subject"]["form"] == "file"
        mend = "Fill the table's gaps, ask a --judge" if is_file else "Run the same command again"
        remedy = f"{mend}, or accept that with --allow-missing."
        print(f"Incomplete: cases are missing. {remedy}", file=sys.stderr)
    if failed := failed_checks(run.scorecard):
        print(printable("\n".join(failed)), file=sys.stderr)
        raise typer.Exit(Exit.CHECK_FAILED)
    if incomplete:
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
