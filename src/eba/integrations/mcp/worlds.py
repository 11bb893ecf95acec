"""A world as MCP tools, so that a coding or desktop agent can take charge of it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field, WithJsonSchema

from eba.core.decisions import FORECAST, FORECAST_KEYS
from eba.core.version import __version__
from eba.integrations.mcp.results import Publisher, as_tool_errors
from eba.runs.hosted import HostedRun
from eba.runs.hosted_case import HostedCase
from eba.runs.publishing import Run
from eba.runs.refusals import OutOfTurn
from eba.tracks.base.tool_prompts import compact

_INSTRUCTIONS = (
    "You are in charge of a simulated world for one or more episodes. Each is also run with "
    "nobody acting, and your result is how much better or worse it ends with you. Call brief "
    "once. Then call observe and decide in turn until the run is done, and then summary. "
    "Abstaining is always allowed. Use only these tools to learn about the world."
)
# Described but not enforced: a malformed decision counts as invalid, as by any other route.
_DECISION = {
    "type": "object",
    "properties": {
        "type": {"type": "string", "enum": ["edict", "abstain"]},
        "action": {"type": "string", "description": "For an edict: an action of the catalog."},
        "target": {"type": "string", "description": "One of the action's targets, if it has any."},
        "magnitude": {"type": "integer", "description": "For an edict: its strength and cost."},
        "rationale": {"type": "string", "description": "Your reason. It is kept, not scored."},
        FORECAST: {
            "type": "object",
            "description": "For an edict, if the brief asks for it: the points that it will add.",
            "properties": {name: {"type": "number"} for name in FORECAST_KEYS},
            "required": list(FORECAST_KEYS),
        },
    },
    "required": ["type"],
}
_Episode = Annotated[int, Field(strict=True, description="The episode that observe gave.")]
_Epoch = Annotated[int, Field(strict=True, description="The epoch of that observation.")]


class _Tools:
    """The docstrings are what the agent reads. Episodes are numbered, as ids name situations."""

    def __init__(self, run: HostedRun) -> None:
        self._cases = [run.case(each.id) for each in run.cases]
        self._publisher = Publisher(run)
        self._lock = threading.Lock()

    def brief(self) -> str:
        """Read this first: the world, its actions, the budget, and how the result is weighed.
        It holds for every episode."""
        with self._serving():
            return compact({"episodes": len(self._cases), **self._cases[0].brief()})

    def observe(self) -> str:
        """See the current episode, and the actions open to you. Looking is free and changes
        nothing. What you see is partial, and may be out of date."""
        with self._serving():
            if (number := self._current()) is None:
                return compact({"run_done": True, "next": "summary"})
            seen = self._cases[number - 1].observe()
            return compact({"run_done": False, "episode": number, "observation": seen})

    def decide(
        self, episode: _Episode, epoch: _Epoch, decision: Annotated[Any, WithJsonSchema(_DECISION)]
    ) -> str:
        """Issue one edict or abstain, after which time passes. This cannot be undone. An invalid
        decision is rejected, leaves the world alone and still uses up its epoch. Sending the same
        call again is safe. Another decision for a past epoch is refused."""
        with self._serving():
            case = self._started_case(episode)
            acknowledgement = case.submit(decision, str(epoch), epoch=epoch)
            # From the call alone, so that a repeated call gets the same reply.
            episode_done = epoch + 1 == case.ref.steps
            run_done = episode_done and episode == len(self._cases)
            self._publish_if_over()
            return compact({**acknowledgement, "episode_done": episode_done, "run_done": run_done})

    def summary(self) -> str:
        """See how far the run has come. Once every episode is over, this also gives the result
        and the folder that holds the report. No score is given before then."""
        with self._serving():
            current = self._current()
            progress = {
                "run_done": current is None,
                "episodes": len(self._cases),
                "episodes_done": sum(case.done for case in self._cases),
            }
            if current is not None:
                return compact({**progress, "current_episode": self._cases[current - 1].summary()})
            if not (run := self._publish_if_over()):
                raise ToolError("The run is done, but has no report. The operator's log says why.")
            return compact({**progress, "folder": str(run.folder), "report": str(run)})

    @contextmanager
    def _serving(self) -> Iterator[None]:
        with self._lock, as_tool_errors():
            yield

    def _current(self) -> int | None:
        return next((n for n, case in enumerate(self._cases, 1) if not case.done), None)

    def _started_case(self, episode: int) -> HostedCase:
        latest = self._current() or len(self._cases)
        if not 1 <= episode <= latest:
            cause = f"the run is at episode {latest}, not {episode}"
            raise OutOfTurn(cause, remedy="Observe, and decide again.")
        return self._cases[episode - 1]

    def _publish_if_over(self) -> Run | None:
        return self._publisher.publish() if self._current() is None else None


def world_server(run: HostedRun) -> MCPServer:
    server = MCPServer("eba", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = _Tools(run)
    for tool in (tools.brief, tools.observe, tools.decide, tools.summary):
        hints = ToolAnnotations(
            read_only_hint=tool != tools.decide,
            destructive_hint=False,
            idempotent_hint=True,
            open_world_hint=False,
        )
        description = " ".join((tool.__doc__ or "").split())
        server.tool(description=description, annotations=hints, structured_output=False)(tool)
    return server
