"""`eba.open_session`: one episode, here or on a server."""

import os
import re
from pathlib import Path
from typing import overload

from eba.agents.outsider import Outsider
from eba.api.arguments import public
from eba.core.errors import EbaError
from eba.runs.folder import RunFolder
from eba.runs.hosting import HostedRun
from eba.runs.planning import make_plan
from eba.runs.track import Options
from eba.sessions.remote import RemoteSession
from eba.sessions.session import LoneSession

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
@public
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
    """Open the episode `WORLD/s-N`, by default `practice/s-001`, for your own loop to play.

    With `out` it is stored there, and the same call continues it. With `url` it is a case of the
    run that `token` stands for on `eba serve`. Without `url` the token is not used.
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
    options = Options([parts["world"]], 1, horizon, planner=0, first_situation=int(parts["number"]))
    subject = Outsider(DEFAULT_NAME if name is None else name)
    plan = make_plan(subject, ["steward"], options, seed=0 if seed is None else seed, repeats=1)
    run = HostedRun(plan, None if out is None else RunFolder(Path(out).absolute()))
    return LoneSession(run, run.cases[0].id, scenario)
