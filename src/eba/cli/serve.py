"""`eba serve`, and the operator's commands under `eba operator`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import CASES, RESULT, AsJson, Horizon, Repeats, Texts, option
from eba.cli.output import show
from eba.core.hashing import Json

Folder = Annotated[Path, Argument(help="The server's folder.")]
RunId = Annotated[str, Argument(help="A run's id, as eba operator list shows it.")]
Hours = Annotated[float, Option(help="How long the token lasts.")]
SetName = Annotated[str, Option("--set", help="A secret set. Runs of one set can be compared.")]


def issue(
    folder: Folder,
    name: Annotated[str, Option(help="The agent's name in the report.")],
    secret_set: SetName = "default",
    world: Annotated[
        Texts, option("NAME", "A world; see eba worlds list. Default: all.", CASES)
    ] = None,
    situations: Annotated[
        int | None,
        option("N", "In each world. Default: the whole set, or 100 for a new one.", CASES),
    ] = None,
    horizon: Horizon = None,
    repeats: Repeats = 1,
    planner: Annotated[int | None, option("N", "How many the planner plays too.", CASES)] = None,
    hours: Hours = 168,
    track: Annotated[str, Option(help="Only steward has secret cases.")] = "steward",
    as_json: AsJson = False,
) -> None:
    """Make a run, and show its token once. The server may be running.

    Example: eba operator issue evaluations --name candidate --world settlement
    """
    from eba.integrations.server import operator
    from eba.tracks.steward.options import StewardOptions

    options = StewardOptions(
        world=world or (), situations=situations, horizon=horizon, planner=planner
    )
    order = operator.Order(name, track, secret_set, options, repeats, hours)
    _show_token(operator.issue(folder, order), as_json)


def renew(folder: Folder, run: RunId, hours: Hours = 168, as_json: AsJson = False) -> None:
    """Give a run a new token. Its last one stops working, and its decisions are kept.

    Example: eba operator renew evaluations RUN --hours 24
    """
    from eba.integrations.server import operator
    from eba.integrations.server.register import Register

    _show_token(operator.renew(Register(folder), run, hours), as_json)


def revoke(folder: Folder, run: RunId, as_json: AsJson = False) -> None:
    """Make a run's token stop working at once.

    Example: eba operator revoke evaluations RUN
    """
    from eba.integrations.server.register import Register

    Register(folder).revoke(run)
    _say({"run_id": run, "token_state": "revoked"}, [f"The token of {run} is revoked."], as_json)


def list_runs(folder: Folder, as_json: AsJson = False) -> None:
    """Show every run, how far it has come, and the state of its token.

    Example: eba operator list evaluations
    """
    from eba.integrations.server.operator import described
    from eba.integrations.server.register import Register
    from eba.report.parts import Document, Section, Table, Text

    register = Register(folder)
    runs = [described(register, entry) for entry in register.entries()]
    rows = [
        (
            each["run_id"],
            each["name"],
            each["set"] + " (revealed)" * each["revealed"],
            f"{each['finished']:,} of {each['planned']:,}",
            each["token_state"],
            each["published"] or "not yet",
        )
        for each in runs
    ]
    table = Table("Runs", ("Run", "Name", "Set", "Finished", "Token", "Published"), rows)
    section = Section("", [table if rows else Text("No run was issued.")])
    show({"runs": runs}, Document("", [section]), as_json)


def reveal(
    folder: Folder,
    out: Annotated[Path, option("FILE", "A new file for the keys.", RESULT)],
    secret_set: SetName = "default",
    as_json: AsJson = False,
) -> None:
    """Write out a set's keys, so that anyone can replay its runs. It is never played again.

    Example: eba operator reveal evaluations --out keys.json
    """
    from eba.integrations.server import operator
    from eba.integrations.server.register import Register

    result = operator.reveal(Register(folder), secret_set, out)
    how = f"Replay a run with: eba verify RUN --replay --keys {shlex.quote(str(out))}"
    _say(result, [f"The set {secret_set} is revealed, and takes no more runs.", how], as_json)


def _show_token(run: Json, as_json: bool) -> None:
    lines = [
        f"Token: {run['token']}",
        f"It is shown only now, and expires at {run['expires']}. It reaches {run['run_id']}: "
        f"{run['planned']:,} episodes from the set {run['set']}.",
        f"The results will stand in {run['folder']}",
    ]
    _say(run, lines, as_json)


def _say(result: Json, lines: list[str], as_json: bool) -> None:
    from eba.report.parts import Document, Section

    show(result, Document("", [Section("", [], lines)]), as_json)
