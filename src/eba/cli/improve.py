"""`eba improve`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from eba.cli.options import RESULT, AsJson, Concurrency, Jobs, MaxRetries, option
from eba.cli.output import show, stdout_kept_clean
from eba.core.errors import EbaError, Exit
from eba.core.hashing import Json
from eba.core.text import printable
from eba.files.writing import json_text

File = Annotated[Path, Argument(help="A campaign file.")]
Folder = Annotated[Path, Argument(help="A campaign's folder.")]


def new(file: File, as_json: AsJson = False) -> None:
    """Write a campaign file with every field explained.

    Example: eba improve new campaign.toml
    """
    from eba.improve.template import write_template

    write_template(file)
    if as_json:
        sys.stdout.write(json_text({"file": str(file)}))
    else:
        print(printable(f"Edit it, then run: eba improve size {shlex.quote(str(file))}"))


def size(
    file: File,
    patch: Annotated[
        Path | None, Option(help="A typical patch. Default: the search's first.")
    ] = None,
    out: Annotated[
        Path | None,
        option("DIR", "The pilot's folder. Default: NAME-pilot, beside the file.", RESULT),
    ] = None,
    jobs: Jobs = 1,
    concurrency: Concurrency = None,
    max_retries: MaxRetries = None,
    as_json: AsJson = False,
) -> None:
    """Advise a campaign's sizes and tell their cost. It plays the training cases twice.

    Example: eba improve size examples/campaign.toml
    """
    from eba.improve.pilot import pilot, pilot_document
    from eba.runs.execution import Execution

    how = Execution(jobs, concurrency, max_retries=max_retries)
    with stdout_kept_clean():
        result = pilot(file, out or _beside(file, "pilot"), how, patch)
    show(result, pilot_document(result), as_json)


def run(
    file: File,
    out: Annotated[
        Path | None,
        option("DIR", "The campaign's folder. Default: NAME-run, beside the file.", RESULT),
    ] = None,
    rounds: Annotated[
        int | None, Option(min=0, help="Pause after so many more rounds. 0 writes the briefing.")
    ] = None,
    patch: Annotated[Path | None, Option(help="Play one round, with this patch.")] = None,
    abandon: Annotated[
        bool, Option("--abandon", help="Give up an unfinished round. Its look stays spent.")
    ] = False,
    end: Annotated[
        bool, Option("--end", help="End the campaign for good, budget left or not.")
    ] = False,
    jobs: Jobs = 1,
    concurrency: Concurrency = None,
    max_retries: MaxRetries = None,
    as_json: AsJson = False,
) -> None:
    """Play a campaign until its budget is spent. The same command continues it.

    Example: eba improve run examples/campaign.toml --out tuning
    """
    from eba.improve.runner import run_campaign
    from eba.runs.execution import Execution

    if (rounds is not None) + (patch is not None) + abandon + end > 1:
        raise EbaError(
            "--rounds, --patch, --abandon and --end exclude each other", remedy="Give one."
        )
    how, folder = Execution(jobs, concurrency, max_retries=max_retries), out or _beside(file, "run")
    with stdout_kept_clean():
        summary = run_campaign(
            file, folder, how, rounds=rounds, patch=patch, abandon=abandon, end=end
        )
    _show_campaign(summary, folder, as_json)


def report(folder: Folder, as_json: AsJson = False) -> None:
    """Check a campaign's log, and write its summary, candidates and page again.

    Example: eba improve report tuning
    """
    from eba.improve.outputs import report_again

    _show_campaign(report_again(folder), folder, as_json)


def promote(
    folder: Folder,
    opening: Annotated[Path, Option(help="The signed record that eba seal open wrote.")],
    as_json: AsJson = False,
) -> None:
    """Put the best version through the gates of promotion. Pass or fail, this ends the campaign.

    Example: eba improve promote tuning --opening opening.json
    """
    from eba.improve import outputs as publishing
    from eba.improve.report.campaign import promotion_document

    with stdout_kept_clean():
        promotion = publishing.promote(folder, opening)
    show(promotion, promotion_document(promotion), as_json)
    if not promotion["promoted"]:
        raise typer.Exit(Exit.CHECK_FAILED)


def attach(
    folder: Folder,
    claim: Annotated[Path, Argument(help="The claim that eba trial analyze wrote.")],
    as_json: AsJson = False,
) -> None:
    """Attach a follow-up trial. One that shows harm marks the version for reversal.

    Example: eba improve attach tuning analysis/claim.json
    """
    from eba.improve import outputs as publishing
    from eba.improve.report.campaign import trial_document

    trial = publishing.attach(folder, claim)
    show(trial, trial_document(trial), as_json)
    if trial["reversal"]:
        raise typer.Exit(Exit.CHECK_FAILED)


def _beside(file: Path, ending: str) -> Path:
    return file.parent / f"{file.stem}-{ending}"


def _show_campaign(summary: Json, folder: Path, as_json: bool) -> None:
    from eba.improve.follow_up import reversal
    from eba.improve.log import BEST, BRIEFING, PAGE
    from eba.improve.report.campaign import campaign_document

    show(summary, campaign_document(summary), as_json)
    if not as_json:
        print(printable(f"\nRead the page:      {folder / PAGE}"))
        if not reversal(summary):
            print(printable(f"The best version:   {folder / BEST}"))
        if (folder / BRIEFING).exists():
            print(printable(f"For the next patch: {folder / BRIEFING}"))
    if summary["status"] == "halted" or reversal(summary):
        raise typer.Exit(Exit.CHECK_FAILED)
