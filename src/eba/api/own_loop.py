"""`eba.open_run`: every case of a plan, played by the caller's own loop."""

import weakref
from collections.abc import Iterator, Sequence
from typing import Annotated, Self

from eba.agents.outsider import Outsider
from eba.commands.function import command
from eba.commands.results import Run
from eba.commands.run import fresh_folder
from eba.core.hashing import digest
from eba.core.options import Argument, Option, RunOut
from eba.runs.folder import RunFolder
from eba.runs.hosting import HostedRun
from eba.runs.request import PlanRequest
from eba.runs.runner import Execution
from eba.sessions.session import Session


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
            yield Session(self._run.case(case.id), case.id, self._digest, owner=self)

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
    track: Annotated[Sequence[str], Option("A track whose cases to play.")] = ("steward",)
    out: RunOut = None


@command(Request)
def open_run(request: Request) -> OpenRun:
    """Open a run whose cases your own loop plays.

    EBA cannot see whether the agent has changed, so it continues only a run that `out` names.

    Returns: The open run. Iterate over it for a session of each case, then call its `finish()`.

    Example: eba.open_run("my agent", world="settlement", situations=20, out="mine")
    """
    plan = request.plan(Outsider(request.name))
    folder = request.out or fresh_folder(plan, None)
    return OpenRun(HostedRun(plan, RunFolder(folder.absolute())))
