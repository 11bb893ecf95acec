"""`eba.open_run`: every case of a plan, played by the caller's own loop."""

import weakref
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Self

from eba.agents.outsider import Outsider
from eba.api.arguments import File, Names, public
from eba.api.running import fresh_folder, request_of
from eba.commands.results import Run
from eba.core.hashing import digest
from eba.runs.folder import RunFolder
from eba.runs.hosting import HostedRun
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


@public
def open_run(
    name: str,
    *,
    track: Names = ("steward",),
    world: Names = (),
    situations: int | None = None,
    repeats: int = 1,
    horizon: int | None = None,
    planner: int | None = None,
    suite: File | Sequence[str] | None = None,
    split: str | None = None,
    training_cutoff: str | date | None = None,
    judge: Names = (),
    judge_setting: Mapping[str, Any] | None = None,
    judge_repeats: int = 1,
    no_schema: bool = False,
    dimension: Names = (),
    rubric: File | Sequence[File] = (),
    turns: int | None = None,
    seed: int = 0,
    out: File | None = None,
) -> OpenRun:
    """Open a run of the agent called `name`. The other arguments are those of `eba.run`.

    EBA cannot see whether the agent has changed, so it continues only a run that `out` names.
    """
    plan = request_of(locals()).plan(Outsider(name))
    folder = fresh_folder(plan, None) if out is None else Path(out)
    return OpenRun(HostedRun(plan, RunFolder(folder.absolute())))
