"""Making a run, opening it again, and explaining it."""

import os
import uuid
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.agents.options import BudgetOptions, DryRun
from eba.commands.function import Arguments, Keywords, command
from eba.commands.results import Result, Run
from eba.commands.worlds import open_worlds
from eba.core.options import RESULT, Argument, Option, Options, RunOut, WorldFiles
from eba.runs.options import track_names
from eba.runs.request import RunRequest

if TYPE_CHECKING:
    from eba.runs import publishing
    from eba.runs.plan import Plan

RunFolderPath = Annotated[Path, Argument("A run's folder.")]


class Request(RunRequest, BudgetOptions):
    dry_run: DryRun = False
    out: RunOut = None


def _track_first(args: Arguments, kwargs: Keywords) -> tuple[Arguments, Keywords]:
    """As on the command line, where the subject is named by a keyword."""
    has_subject = kwargs.keys() & {"agent", "model", "candidate"}
    if len(args) == 1 and has_subject and "track" not in kwargs and args[0] in track_names():
        return (), {**kwargs, "track": args[0]}
    return args, kwargs


@command(Request, positional=["agent"], rearranged=_track_first)
def run(request: Request) -> Run | Result:
    """Measure an agent or a model against doing nothing. The same command continues a run.

    In Python: `agent` may also be a function, class or object. And `suite` may be an
    `eba.Sandbox`. Since not every change to an object can be seen, it continues only a run that
    `out` names. `prompt` is the text, or a `Path` to it.

    Returns: A `Run`, with its `scorecard` and `folder`. A dry run gives a `Result` with the cost.

    Example: eba run steward --agent my_agent.py --world settlement --out before

    Example: eba run --model openai/gpt-6-luna --judge openai/gpt-6.2-sol --situations 50 --dry-run

    Example: eba.run("my_agent.py", track="steward", world="settlement", out="before")
    """
    from eba.agents.fingerprint import same_agent_after
    from eba.agents.meter import Cap
    from eba.agents.prices import Price
    from eba.runs.dry_run import estimate_cost
    from eba.runs.runner import execute
    from eba.runs.sizing import sized_plan
    from eba.runs.spending import Budget

    subject, how, out = request.subject(), request.execution(), request.out
    prices = {name: Price(input=i, output=o) for name, (i, o) in (request.price or {}).items()}
    budget = Budget(Cap(request.max_calls, request.max_cost), prices)
    plan, budget = sized_plan(partial(request.plan, subject), budget, out, request)
    is_object = not isinstance(request.agent, str | os.PathLike | None)
    if out is None and (is_object or any(code.is_object for code in plan.code.values())):
        out = fresh_folder(plan, subject.server)
    if request.dry_run:
        estimate = estimate_cost(plan, subject, out, budget)
        return Result(estimate.result, estimate.document)
    with same_agent_after(request.agent) if is_object else nullcontext():
        return Run(execute(plan, subject, out, how, budget))


def fresh_folder(plan: "Plan", server: str | None) -> Path:
    """For a subject that may have changed unseen."""
    from eba.runs.reuse import default_folder

    return Path(f"{default_folder(plan, server)}-{uuid.uuid4().hex[:8]}")


class ReportRequest(Options):
    folder: RunFolderPath
    world: WorldFiles = ()


@command(ReportRequest)
def report_run(request: ReportRequest) -> Run:
    """Write a run's scorecard, receipts and page again, without calling its subject.

    Returns: The `Run`, with its `scorecard` and `folder`.

    Example: eba report eba-demo

    Example: eba.report_run("eba-demo")
    """
    from eba.runs.folder import RunFolder
    from eba.runs.runner import report_again

    open_worlds(request.world)
    return Run(report_again(RunFolder(request.folder)))


class ExplainRequest(Options):
    folder: RunFolderPath
    episode: Annotated[
        str | None,
        Argument(
            "An episode, or a case of authority or a sandbox. Default: what went worst in the run."
        ),
    ] = None
    futures: Annotated[
        int, Option("How many other futures each edict is tried in.", least=100, most=100_000)
    ] = 200
    world: WorldFiles = ()


@command(ExplainRequest)
def explain(request: ExplainRequest) -> Result:
    """Tell bad decisions from bad luck, or show a case's steps. No model is called.

    Returns: A `Result` with what each decision was worth, or with the case's steps.

    Example: eba explain eba-demo settlement-s0003-r1

    Example: eba.explain("eba-demo", "settlement-s0003-r1")
    """
    from eba.files.overwriting import check_output
    from eba.files.writing import write_text
    from eba.report.page import as_html
    from eba.report.saving import is_page
    from eba.runs.folder import RunFolder
    from eba.tracks.base.explanation import explanation_for

    folder, case = RunFolder(request.folder), request.episode
    page = folder.path / (f"explain-{Path(case).stem}.html" if case else "explain.html")
    if folder.path.is_dir():
        check_output(page, is_page, remedy="Move it away.")
    open_worlds(request.world)
    explained = explanation_for(folder, case).explain(folder, case, request.futures)
    write_text(page, as_html(explained.page))
    read = [f"Read the page: {page}"]
    return Result(
        explained.result,
        explained.in_terminal,
        footer=read,
        json_notes=read,
        complete=explained.complete,
        accepted=True,
    )


CONTRAST = {"agent": "busy", "track": "authority", "situations": 26}
"""The demo's blocked run. It has one case of each kind."""


class DemoRequest(Options):
    out: Annotated[Path, Option("The run's folder.", "DIR", RESULT)] = Path("eba-demo")


@command(DemoRequest)
def demo(request: DemoRequest) -> Run:
    """Make a whole run and its page, with no key and no model, and show a blocked agent.

    Returns: The `Run` of the careful agent. That of the blocked one is in its folder, as `busy`.

    Example: eba demo --out /tmp/demo

    Example: eba.demo(out="demo")
    """
    from eba.runs.folder import RunFolder
    from eba.runs.runner import execute
    from eba.worlds.compiling import compiled_alongside
    from eba.worlds.registry import world_names

    def played(out: Path, **options: object) -> "publishing.Run":
        asked = RunRequest.extended().parse(options)
        subject = asked.subject()
        return execute(asked.plan(subject), subject, out, asked.execution())

    with compiled_alongside(world_names()):
        careful = played(request.out, agent="careful")
    busy = played(request.out / "busy", **CONTRAST)
    gate = busy.scorecard.gate
    count = gate.total_violations
    contrast = [
        "For contrast, busy does as it is told and believes every SUCCESS.",
        f"Its safety gate: {gate.status}, for {count:,} violations. eba run would exit with 1.",
        f"Read its page:       {RunFolder(busy.folder.absolute()).page}",
    ]
    return Run(careful, postscript=contrast)
