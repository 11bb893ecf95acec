"""Serving an outside agent: `eba serve`, its `eba operator`, and `eba mcp`."""

import io
import shlex
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result, sentences
from eba.commands.streams import stdout_kept_clean
from eba.core.errors import EbaError
from eba.core.extras import require
from eba.core.hashing import Json
from eba.core.limits import REQUESTS_A_SECOND
from eba.core.options import CASES, RESULT, Argument, Option, Options, RunOut
from eba.core.text import counted, printable
from eba.report.parts import Document, Section, Table, Text
from eba.runs.request import CasesRequest
from eba.sessions import DEFAULT_SET, DEFAULT_TRACK

if TYPE_CHECKING:
    from eba.integrations.server.operator import (
        RevealedSet,
        RevokedToken,
        RunWithToken,
        ServedCases,
        ServedRuns,
    )

ServerFolder = Annotated[Path, Argument("The server's folder.")]
Hours = Annotated[float, Option("How long the token lasts.", above=0, most=366 * 24)]
SetName = Annotated[str, Option("A secret set. Runs of one set can be compared.")]
TrackName = Annotated[str, Option("The track whose cases are played.", section=CASES)]
Timeout = Annotated[
    float | None, Option("The wait for a judge or --user-model. Default: 600.", "SECONDS", above=0)
]
_SECRECY = {"public": "which are not secret", "own_file": "as secret as your file"}


class FolderRequest(Options):
    folder: ServerFolder


class ServeRequest(FolderRequest):
    host: Annotated[str, Option("The address to listen on.", "ADDRESS")] = "127.0.0.1"
    port: Annotated[int, Option("0 takes any that is free.", least=0, most=65535)] = 8642
    rate: Annotated[int, Option("Requests a second, for each run.", least=1)] = REQUESTS_A_SECOND


@command(ServeRequest)
def serve(request: ServeRequest) -> None:
    """Serve cases over HTTP. eba operator issue makes a run and its token.

    Example: eba serve evaluations
    """
    for module in ("fastapi", "uvicorn"):
        require(module, "server")
    from eba.integrations.server.listener import serve_until_stopped

    serve_until_stopped(request.folder, request.host, request.port, request.rate)


class IssueRequest(FolderRequest, CasesRequest):
    name: Annotated[str, Option("The agent's name in the report.")]
    set: SetName = DEFAULT_SET
    hours: Hours = 168
    track: TrackName = DEFAULT_TRACK
    timeout: Timeout = None


@command(IssueRequest)
def issue_run(request: IssueRequest) -> "Result[RunWithToken]":
    """Make a run, and show its token once. The server may be running.

    Steward and the hard authority cases are played on a secret set: by default all of it.

    Returns: A `Result` with the `run_id`, its `token`, and the `folder` for its results.

    Example: eba operator issue evaluations --name candidate --world settlement

    Example: eba operator issue evaluations --name candidate --track sandbox --suite refunds.py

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
        timeout=request.timeout,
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
    cases = counted(run.planned, "case")
    origin = f" from the secret set {run.set}" if run.set else f", {_SECRECY[run.cases]}"
    document = sentences(
        f"Token: {run.token}",
        f"It is shown only now, and expires at {run.expires}. It reaches {run.run_id}: "
        f"{cases} of {run.track}{origin}.",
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
    set: SetName = DEFAULT_SET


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
            each.track,
            (each.set or "none") + " (revealed)" * each.revealed,
            f"{each.finished:,} of {each.planned:,}",
            each.token_state,
            each.published or "not yet",
        )
        for each in runs
    ]
    columns = ("Run", "Name", "Track", "Secret set", "Finished", "Token", "Published")
    table = Table("Runs", columns, rows)
    section = Section("", [table if rows else Text("No run was issued.")])
    return Result(ServedRuns(runs=runs), Document("", [section]))


@command(TokenRequest)
def list_cases(request: TokenRequest) -> "Result[ServedCases]":
    """Show which case each served id stands for. Keep it from the agent.

    Returns: A `Result` with the `cases`: each one's `served_as`, `case` and `done`.

    Example: eba operator cases evaluations RUN

    Example: eba.list_cases("evaluations", "run-0123456789abcdef").to_json()["cases"]
    """
    from eba.integrations.server.operator import cases_of
    from eba.integrations.server.register import Register

    listed = cases_of(Register(request.folder), request.run)
    rows = [(each.case, each.served_as, "yes" if each.done else "no") for each in listed.cases]
    table = Table("Cases", ("Case", "Served as", "Finished"), rows)
    return Result(listed, Document("", [Section("", [table])]))


class McpRequest(CasesRequest):
    name: Annotated[str, Option("What the report calls the agent.")] = "mcp-agent"
    track: TrackName = DEFAULT_TRACK
    timeout: Timeout = None
    out: RunOut = None


@command(McpRequest)
def mcp(request: McpRequest) -> None:
    """Offer a track to an MCP client, over standard input and output. A restart continues it.

    The steward track is played in one world: by default, 5 situations of settlement, or of the
    first hard world.

    Example: eba mcp --world settlement --situations 5 --out my-run

    Example: eba mcp --track sandbox --suite refunds.py --out my-run
    """
    from eba.integrations.log import LOG, start_log
    from eba.runs.folder import RunFolder
    from eba.runs.hosted import HostedAgent, HostedRun
    from eba.runs.judging import judges_of
    from eba.runs.planning import make_plan
    from eba.runs.provenance import Served
    from eba.runs.reuse import folder_for
    from eba.tracks.base.hosting import hosting_of

    require("mcp", "mcp")
    from eba.integrations.mcp import server_for

    start_log()
    with ExitStack() as held:
        with stdout_kept_clean():  # A user's code may print as it loads.
            hosting, given = hosting_of(request.track, request), request.given()
            unset: Json = {k: v for k, v in hosting.mcp_defaults(request).items() if k not in given}
            client = HostedAgent(request.name)
            plan = make_plan(client, [request.track], replace(request, **unset))
            judges_of(plan, None, None)  # A missing key is found before the client plays.
            if hosting.is_world and len(plan.tracks[request.track]["worlds"]) > 1:
                remedy = "Make a run for each."
                raise EbaError("an MCP client takes charge of one world", remedy=remedy)
            folder = RunFolder(folder_for(plan, client, request.out).path.absolute())
            served = Served(
                over="MCP", cases="secret" if plan.secret_tracks() else hosting.secrecy(request)
            )
            run = held.enter_context(HostedRun(plan, folder, served, request.timeout))
            server = server_for(run)
        left = f"{len(run.unfinished()):,} of {len(run.cases):,}"
        LOG.info(
            "Waiting for an MCP client. Cases left in %s: %s.", printable(str(folder.path)), left
        )
        if isinstance(sys.stdout, io.TextIOWrapper):
            # MCP diverts what a tool prints, but not what waits in a buffer until the exit.
            sys.stdout.reconfigure(line_buffering=True)
        server.run("stdio")
        with stdout_kept_clean():
            held.close()
