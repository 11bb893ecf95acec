"""`eba improve`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.agents.options import Concurrency, MaxRetries
from eba.commands.function import command
from eba.commands.results import Result, sentences
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import RESULT, Argument, Option, Options
from eba.runs.options import Jobs

if TYPE_CHECKING:
    from eba.improve.entries import Promotion, Trial
    from eba.improve.pilot import Sizing
    from eba.improve.summary import Summary
    from eba.runs.execution import Execution


class FileRequest(Options):
    file: Annotated[Path, Argument("A campaign file.")]


class FolderRequest(Options):
    folder: Annotated[Path, Argument("A campaign's folder.")]


class PlayRequest(FileRequest):
    jobs: Jobs = 1
    concurrency: Concurrency = None
    max_retries: MaxRetries = None

    def execution(self) -> "Execution":
        from eba.runs.execution import Execution

        return Execution(self.jobs, self.concurrency, max_retries=self.max_retries)

    def beside_file(self, ending: str) -> Path:
        return self.file.parent / f"{self.file.stem}-{ending}"


@command(FileRequest)
def new_campaign(request: FileRequest) -> Result:
    """Write a campaign file with every field explained.

    Returns: A `Result` with the name of the `file`.

    Example: eba improve new campaign.toml

    Example: eba.new_campaign("campaign.toml")
    """
    from eba.improve.campaign import write_template

    write_template(request.file)
    advice = f"Edit it, then run: eba improve size {shlex.quote(str(request.file))}"
    return Result({"file": str(request.file)}, sentences(), footer=[advice])


class SizeRequest(PlayRequest):
    patch: Annotated[Path | None, Option("A typical patch. Default: the search's first.")] = None
    out: Annotated[
        Path | None,
        Option("The pilot's folder. Default: NAME-pilot, beside the file.", "DIR", RESULT),
    ] = None


@command(SizeRequest)
def size_campaign(request: SizeRequest) -> "Result[Sizing]":
    """Advise a campaign's sizes and tell their cost. It plays the training cases twice.

    Returns: A `Result` with the `training` and `validation` that are advised, and `most_cost`.

    Example: eba improve size examples/campaign.toml

    Example: eba.size_campaign("examples/campaign.toml")
    """
    from eba.improve.pilot import pilot, pilot_document

    folder = request.out or request.beside_file("pilot")
    advice = pilot(request.file, folder, request.execution(), request.patch)
    return Result(advice, lambda: pilot_document(advice))


class RunRequest(PlayRequest):
    rounds: Annotated[
        int | None, Option("Pause after so many more rounds. 0 writes the briefing.", least=0)
    ] = None
    patch: Annotated[Path | None, Option("Play one round, with this patch.")] = None
    abandon: Annotated[bool, Option("Give up an unfinished round. Its look stays spent.")] = False
    end: Annotated[bool, Option("End the campaign for good, budget left or not.")] = False
    out: Annotated[
        Path | None,
        Option("The campaign's folder. Default: NAME-run, beside the file.", "DIR", RESULT),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if len({"rounds", "patch", "abandon", "end"}.intersection(self.given())) > 1:
            names = f"{flag('rounds')}, {flag('patch')}, {flag('abandon')} and {flag('end')}"
            raise EbaError(f"{names} exclude each other", remedy="Give one.")


@command(RunRequest)
def run_campaign(request: RunRequest) -> "Result[Summary]":
    """Play a campaign until its budget is spent. The same command continues it.

    Returns: A `Result` with the campaign's summary: its `status`, `rounds` and `best` version.

    Example: eba improve run examples/campaign.toml --out tuning

    Example: eba.run_campaign("examples/campaign.toml", out="tuning")
    """
    from eba.improve import runner

    folder = request.out or request.beside_file("run")
    if request.end:
        return _campaign_result(runner.end_campaign(request.file, folder), folder)
    summary = runner.run_campaign(
        request.file,
        folder,
        request.execution(),
        rounds=request.rounds,
        patch=request.patch,
        abandon=request.abandon,
    )
    return _campaign_result(summary, folder)


@command(FolderRequest)
def report_campaign(request: FolderRequest) -> "Result[Summary]":
    """Check a campaign's log, and write its summary, candidates and page again.

    Returns: A `Result` with the campaign's summary: its `status`, `rounds` and `best` version.

    Example: eba improve report tuning

    Example: eba.report_campaign("tuning")
    """
    from eba.improve.log import held
    from eba.improve.outputs import publish

    with held(request.folder) as log:
        return _campaign_result(publish(log, log.campaign_file), request.folder)


class PromoteRequest(FolderRequest):
    opening: Annotated[Path, Option("The signed record that eba seal open wrote.")]


@command(PromoteRequest)
def promote_campaign(request: PromoteRequest) -> "Result[Promotion]":
    """Put the best version through the gates of promotion. Pass or fail, this ends the campaign.

    Returns: A `Result` that says whether it was `promoted`, with each of the `gates`.

    Example: eba improve promote tuning --opening opening.json

    Example: eba.promote_campaign("tuning", opening="opening.json")
    """
    from eba.improve.promotion import promote
    from eba.improve.report.campaign import promotion_document

    promotion = promote(request.folder, request.opening)
    return Result(promotion, promotion_document(promotion), failed=not promotion.promoted)


class AttachRequest(FolderRequest):
    claim: Annotated[Path, Argument("The claim that eba trial analyze wrote.")]


@command(AttachRequest)
def attach_to_campaign(request: AttachRequest) -> "Result[Trial]":
    """Attach a follow-up trial. One that shows harm marks the version for reversal.

    Returns: A `Result` with the trial's `harms`, and the `reversal` that they call for.

    Example: eba improve attach tuning analysis/claim.json

    Example: eba.attach_to_campaign("tuning", "analysis/claim.json")
    """
    from eba.improve.follow_up import attach
    from eba.improve.report.campaign import trial_document

    trial = attach(request.folder, request.claim)
    return Result(trial, trial_document(trial), failed=bool(trial.reversal))


def _campaign_result(summary: "Summary", folder: Path) -> "Result[Summary]":
    from eba.improve.log import BEST, BRIEFING, PAGE
    from eba.improve.report.campaign import campaign_document

    footer = [f"Read the page:      {folder / PAGE}"]
    if not summary.reversal:
        footer.append(f"The best version:   {folder / BEST}")
    if (folder / BRIEFING).exists():
        footer.append(f"For the next patch: {folder / BRIEFING}")
    failed = summary.status == "halted" or bool(summary.reversal)
    return Result(summary, lambda: campaign_document(summary), footer=footer, failed=failed)
