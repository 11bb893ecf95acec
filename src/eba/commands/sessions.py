"""For the caller's own loop: one episode, here or on a server, or a whole run."""

import os
import re
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Self, overload

from eba.commands.function import command
from eba.commands.results import Run
from eba.commands.run import fresh_folder
from eba.core.errors import EbaError
from eba.core.flags import python_keywords
from eba.core.hashing import digest
from eba.core.options import Argument, Option, RunOut
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun
from eba.runs.options import options_of_track
from eba.runs.planning import make_plan
from eba.runs.request import PlanRequest
from eba.runs.reuse import named_folder
from eba.sessions import DEFAULT_TRACK
from eba.sessions.remote import RemoteSession
from eba.sessions.session import LoneSession, Session
from eba.tracks.base.hosting import secret_hosting_of

DEFAULT_SCENARIO = "practice/s-001"
DEFAULT_NAME = "own-loop"
_SCENARIO = re.compile(r"(?P<world>[^/]+)/s-0*(?P<number>[1-9][0-9]{0,3})")


@overload
def open_session(
    token: str | None = None,
    scenario: str | None = None,
    *,
    url: None = None,
    out: str | os.PathLike[str] | None = None,
    name: str | None = None,
    seed: int | None = None,
    horizon: int | None = None,
) -> LoneSession: ...
@overload
def open_session(token: str, scenario: str | None = None, *, url: str) -> RemoteSession: ...
@python_keywords(dict.fromkeys(("url", "out", "name", "seed", "horizon"), False))
def open_session(
    token: str | None = None,
    scenario: str | None = None,
    *,
    url: str | None = None,
    out: str | os.PathLike[str] | None = None,
    name: str | None = None,
    seed: int | None = None,
    horizon: int | None = None,
) -> LoneSession | RemoteSession:
    """Open one episode for your own loop to play, here or on a server.

    Args:
        token: What `eba operator issue` gave for a run on the server. Without `url` it is not used.
        scenario: The episode, as `WORLD/s-N`. By default `practice/s-001`.
        url: The address of `eba serve`. Its operator then sets all that follows.
        out: A folder to store the episode in. The same call continues it.
        name: What the report calls the agent.
        seed: Chooses the situations. Default: 0.
        horizon: The episode's length, in the world's own steps.

    Returns:
        A session. Call its `observe()` and `submit()` until it is `done`, then its `summary()`.

    Example:
        session = eba.open_session(scenario="settlement/s-003", out="mine")
    """
    if url is not None:
        local = {"out": out, "name": name, "seed": seed, "horizon": horizon}
        if given := [option for option, value in local.items() if value is not None]:
            cause = f"{given[0]} means nothing with a url, as the server's operator sets the run"
            raise EbaError(cause, remedy="Leave it out.")
        return RemoteSession(url, token or "", scenario)
    if scenario is None and isinstance(token, str) and _SCENARIO.fullmatch(token):
        remedy = f"Write open_session(scenario={token!r})."
        raise EbaError("the first argument is the token, not the scenario", remedy=remedy)
    scenario = DEFAULT_SCENARIO if scenario is None else scenario
    if not (parts := isinstance(scenario, str) and _SCENARIO.fullmatch(scenario)):
        remedy = "Write it as WORLD/s-N, with N from 1 to 9999, such as practice/s-014."
        raise EbaError(f"{scenario!r} is not a scenario", remedy=remedy)
    options = options_of_track(DEFAULT_TRACK).parse(
        {"world": parts["world"], "situations": 1, "horizon": horizon, "planner": 0, "seed": seed}
    )
    options = secret_hosting_of(DEFAULT_TRACK).starting_at(options, int(parts["number"]))
    subject = HostedAgent(DEFAULT_NAME if name is None else name)
    plan = make_plan(subject, [DEFAULT_TRACK], options)
    run = HostedRun(plan, None if out is None else RunFolder(Path(out).absolute()))
    return LoneSession(run, run.cases[0].id, scenario)


class OpenRun:
    """Iterating gives a session for each unfinished case. They may be played in any order."""

    def __init__(self, run: HostedRun) -> None:
        self._run = run.__enter__()
        self._digest = digest(run.plan.what_is_asked())
        self._release = weakref.finalize(self, run.__exit__)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Session]:
        for case in self._run.unfinished():
            hosted = self._run.case(case.id)
            yield Session(hosted, hosted.name, self._digest, owner=self)

    def close(self) -> None:
        """Free the folder. Every answer so far is kept."""
        self._release()

    def finish(self, *, allow_missing: bool = False) -> Run:
        """Ask any judges, write the scorecard, receipts and page, and free the folder."""
        published = self._run.publish(Execution(allow_missing=allow_missing))
        self.close()
        return Run(published)


class Request(PlanRequest):
    name: Annotated[str, Argument("The agent's name in the report.")]
    track: Annotated[Sequence[str], Option("A track whose cases to play.")] = (DEFAULT_TRACK,)
    out: RunOut = None


@command(Request)
def open_run(request: Request) -> OpenRun:
    """Open a run whose cases your own loop plays.

    EBA cannot see whether the agent has changed, so it continues only a run that `out` names.

    Returns: The open run. Iterate over it for a session of each case, then call its `finish()`.

    Example: eba.open_run("my agent", world="settlement", situations=20, out="mine")
    """
    plan = request.plan(HostedAgent(request.name))
    folder = named_folder(plan, request.out or fresh_folder(plan, None)).path
    return OpenRun(HostedRun(plan, RunFolder(folder.absolute())))
