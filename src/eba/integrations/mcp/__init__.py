"""`eba mcp`: a run's cases as MCP tools, for a chat, coding or desktop agent."""

from mcp.server.mcpserver import MCPServer

from eba.integrations.mcp.cases import CaseServer
from eba.integrations.mcp.results import Publisher
from eba.integrations.mcp.worlds import world_server
from eba.runs.hosted import HostedRun
from eba.tracks.base.hosting import hosting_of


def server_for(run: HostedRun) -> MCPServer:
    """For a run of one track, which has been entered."""
    (track,) = run.plan.tracks
    is_world = hosting_of(track, run.plan).is_world
    return world_server(run) if is_world else CaseServer(run, Publisher(run))
