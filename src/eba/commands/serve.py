"""The commands that serve an outside agent until they are stopped: `eba serve` and `eba mcp`."""

from pathlib import Path
from typing import Annotated

from eba.commands.function import command
from eba.commands.streams import stdout_kept_clean
from eba.core.extras import require
from eba.core.limits import REQUESTS_A_SECOND
from eba.core.options import CASES, Argument, Horizon, Option, Options, RunOut
from eba.sessions import DEFAULT_TRACK


class ServeRequest(Options):
    folder: Annotated[Path, Argument("The server's folder.")]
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
    from eba.runs.planning import make_plan
    from eba.runs.reuse import folder_for
    from eba.runs.track import options_of_track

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
