"""Serving an outside agent: `eba serve`, its `eba operator`, and `eba mcp`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result, sentences
from eba.commands.streams import stdout_kept_clean
from eba.core.extras import require
from eba.core.limits import MOST_SERVED_EPISODES, REQUESTS_A_SECOND
from eba.core.options import CASES, RESULT, Argument, Horizon, Option, Options, RunOut, Worlds
from eba.report.parts import Document, Section, Table, Text
from eba.runs.options import Repeats
from eba.sessions import DEFAULT_TRACK

if TYPE_CHECKING:
    from eba.integrations.server.operator import RevealedSet, RevokedToken, RunWithToken, ServedRuns

ServerFolder = Annotated[Path, Argument("The server's folder.")]
Hours = Annotated[float, Option("How long the token lasts.", above=0, most=366 * 24)]
SetName = Annotated[str, Option("A secret set. Runs of one set can be compared.")]


class FolderRequest(Options):
    folder: ServerFolder


class ServeRequest(FolderRequest):
    host: Annotated[str, Option("The address to listen on.", "ADDRESS")] = "127.0.0.1"
    port: Annotated[int, Option("0 takes any that is free.", least=0, most=65535)] = 8642
    rate: Annotated[int, Option("Requests a second, for each run.", least=1)] = REQUESTS_A_SECOND


@command(ServeRequest)
def serve(request: ServeRequest) -> None:
    """Serve secret situations over HTTP. eba operator issue makes a run and its token.

    Example: eba serve evaluations
    """
    for module in ("fastapi", "uvicorn"):
        require(module, "server")
    from eba.integrations.server.listener import serve_until_stopped

    serve_until_stopped(request.folder, request.host, request.port, request.rate)


class IssueRequest(FolderRequest):
    name: Annotated[str, Option("The agent's name in the report.")]
    set: SetName = "default"
    hours: Hours = 168
    track: Annotated[str, Option("A track that has secret cases.")] = DEFAULT_TRACK
    world: Worlds = ()
    situations: Annotated[
        int | None,
        Option(
            "In each world. Default: the whole set, or 100 for a new one.",
            section=CASES,
            least=1,
            most=MOST_SERVED_EPISODES,
        ),
    ] = None
    horizon: Horizon = None
    repeats: Repeats = 1
    planner: Annotated[
        int | None, Option("How many the planner plays too.", section=CASES, least=0)
    ] = None


@command(IssueRequest)
def issue_run(request: IssueRequest) -> "Result[RunWithToken]":
    """Make a run, and show its token once. The server may be running.

    Returns: A `Result` with the `run_id`, its `token`, and the `folder` for its results.

    Example: eba operator issue evaluations --name candidate --world settlement

    Example: eba.issue_run("evaluations", name="candidate", world="settlement").to_json()["token"]
    """
    from eba.integrations.server.operator import issue

    run = issue(
        request.folder,
        request.track,
        request,
        name=request.name,
        secret_set=request.set,
        hours=request.hours,
    )
    return _with_token(run)


class TokenRequest(Options):
    folder: ServerFolder
    run: Annotated[str, Argument("A run's id, as eba operator list shows it.")]


class RenewRequest(TokenRequest):
    hours: Hours = 168


@command(RenewRequest)
def renew_token(request: RenewRequest) -> "Result[RunWithToken]":
    """Give a run a new token. Its last one stops working, and its decisions are kept.

    Returns: A `Result` with the new `token`, and when it `expires`.

    Example: eba operator renew evaluations RUN --hours 24

    Example: eba.renew_token("evaluations", "run-0123456789abcdef", hours=24)
    """
    from eba.integrations.server.operator import renew
    from eba.integrations.server.register import Register

    return _with_token(renew(Register(request.folder), request.run, request.hours))


def _with_token(run: "RunWithToken") -> "Result[RunWithToken]":
    document = sentences(
        f"Token: {run.token}",
        f"It is shown only now, and expires at {run.expires}. It reaches {run.run_id}: "
        f"{run.planned:,} episodes from the set {run.set}.",
        f"The results will stand in {run.folder}",
    )
    return Result(run, document)


@command(TokenRequest)
def revoke_token(request: TokenRequest) -> "Result[RevokedToken]":
    """Make a run's token stop working at once.

    Returns: A `Result` with the run's `token_state`.

    Example: eba operator revoke evaluations RUN

    Example: eba.revoke_token("evaluations", "run-0123456789abcdef")
    """
    from eba.integrations.server.operator import RevokedToken
    from eba.integrations.server.register import Register

    run = request.run
    Register(request.folder).revoke(run)
    return Result(RevokedToken(run_id=run), sentences(f"The token of {run} is revoked."))


class RevealRequest(FolderRequest):
    out: Annotated[Path, Option("A new file for the keys.", section=RESULT)]
    set: SetName = "default"


@command(RevealRequest)
def reveal_keys(request: RevealRequest) -> "Result[RevealedSet]":
    """Write out a set's keys, so that anyone can replay its runs. It is never played again.

    Returns: A `Result` with the set's `digest` and the `file` that was written.

    Example: eba operator reveal evaluations --out keys.json

    Example: eba.reveal_keys("evaluations", out="keys.json")
    """
    from eba.integrations.server.operator import reveal
    from eba.integrations.server.register import Register

    revealed = reveal(Register(request.folder), request.set, request.out)
    document = sentences(
        f"The set {revealed.set} is revealed, and takes no more runs.",
        f"Replay a run with: eba verify RUN --replay --keys {shlex.quote(revealed.file)}",
    )
    return Result(revealed, document)


@command(FolderRequest)
def list_runs(request: FolderRequest) -> "Result[ServedRuns]":
    """Show every run, how far it has come, and the state of its token.

    Returns: A `Result` with the `runs`. It holds no token.

    Example: eba operator list evaluations

    Example: eba.list_runs("evaluations").to_json()["runs"]
    """
    from eba.integrations.server.operator import ServedRuns, state_of
    from eba.integrations.server.register import Register

    register = Register(request.folder)
    runs = [state_of(register, entry) for entry in register.entries()]
    rows = [
        (
            each.run_id,
            each.name,
            each.set + " (revealed)" * each.revealed,
            f"{each.finished:,} of {each.planned:,}",
            each.token_state,
            each.published or "not yet",
        )
        for each in runs
    ]
    table = Table("Runs", ("Run", "Name", "Set", "Finished", "Token", "Published"), rows)
    section = Section("", [table if rows else Text("No run was issued.")])
    return Result(ServedRuns(runs=runs), Document("", [section]))


class McpRequest(Options):
    name: Annotated[str, Option("What the report calls the agent.")] = "mcp-agent"
    world: Annotated[str, Option("The world; see eba worlds list.", section=CASES)] = "settlement"
    situations: Annotated[int, Option("How many episodes the agent plays.", section=CASES)] = 5
    seed: Annotated[int, Option("Chooses the situations.", section=CASES)] = 0
    horizon: Horizon = None
    out: RunOut = None


@command(McpRequest)
def mcp(request: McpRequest) -> None:
    """Offer a world to an MCP client, over standard input and output. A restart continues it.

    Example: eba mcp --world settlement --situations 5 --out my-run
    """
    from eba.report.progress import Reporter
    from eba.runs.folder import RunFolder
    from eba.runs.hosted import HostedAgent, HostedRun
    from eba.runs.options import options_of_track
    from eba.runs.planning import make_plan
    from eba.runs.reuse import folder_for

    require("mcp", "mcp")
    from eba.integrations.mcp import server_for

    shared = {name: getattr(request, name) for name in ("world", "situations", "horizon", "seed")}
    options = options_of_track(DEFAULT_TRACK).parse(shared)
    with stdout_kept_clean():  # A world from another package may print as it loads.
        plan = make_plan(client := HostedAgent(request.name), [DEFAULT_TRACK], options)
        folder = RunFolder(folder_for(plan, client, request.out).path.absolute())
        hosted = HostedRun(plan, folder)
    with hosted as run:
        left = f"{len(run.unfinished()):,} of {len(run.cases):,}"
        Reporter().say(f"Waiting for an MCP client. Episodes left in {folder.path}: {left}.")
        server_for(run).run("stdio")
