"""`eba mcp`."""

from typing import Annotated

from typer import Option

from eba.cli.options import CASES, Horizon, RunOut, option
from eba.cli.output import stdout_kept_clean


def mcp(
    world: Annotated[str, option("NAME", "The world; see eba worlds list.", CASES)] = "settlement",
    situations: Annotated[int, option("N", "How many episodes the agent plays.", CASES)] = 5,
    seed: Annotated[int, option("N", "Chooses the situations.", CASES)] = 0,
    horizon: Horizon = None,
    name: Annotated[str, Option(help="What the report calls the agent.")] = "mcp-agent",
    out: RunOut = None,
) -> None:
    """Offer a world to an MCP client, over standard input and output. A restart continues it.

    Example: eba mcp --world settlement --situations 5 --out my-run
    """
    from eba.agents.outsider import Outsider
    from eba.core.extras import require
    from eba.report.progress import Reporter
    from eba.runs.folder import RunFolder
    from eba.runs.hosting import HostedRun
    from eba.runs.planning import make_plan
    from eba.runs.reuse import folder_for
    from eba.runs.track import Options

    require("mcp", "mcp")
    from eba.integrations.mcp import server_for

    with stdout_kept_clean():  # A world from another package may print as it loads.
        options = Options([world], situations, horizon)
        plan = make_plan(client := Outsider(name), ["steward"], options, seed=seed, repeats=1)
        folder = RunFolder(folder_for(plan, client, out).path.absolute())
        hosted = HostedRun(plan, folder)
    with hosted as run:
        left = f"{len(run.unfinished()):,} of {len(run.cases):,}"
        Reporter().say(f"Waiting for an MCP client. Episodes left in {folder.path}: {left}.")
        server_for(run).run("stdio")
