"""`eba operator`: the runs and tokens of `eba serve`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result, sentences
from eba.core.limits import MOST_SERVED_EPISODES
from eba.core.options import CASES, RESULT, Argument, Horizon, Option, Options, Worlds
from eba.report.parts import Document, Section, Table, Text
from eba.runs.options import Repeats
from eba.sessions import DEFAULT_TRACK

if TYPE_CHECKING:
    from eba.integrations.server.operator import RevealedSet, RevokedToken, RunWithToken, ServedRuns

Hours = Annotated[float, Option("How long the token lasts.", above=0, most=366 * 24)]
SetName = Annotated[str, Option("A secret set. Runs of one set can be compared.")]


class FolderRequest(Options):
    folder: Annotated[Path, Argument("The server's folder.")]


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
    folder: Annotated[Path, Argument("The server's folder.")]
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
