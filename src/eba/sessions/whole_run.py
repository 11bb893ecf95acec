"""`eba.open_run`: every case of a plan, played by the caller's own loop."""

import os
import uuid
import weakref
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Self

from eba.core.hashing import digest
from eba.judges.panel import panel_of
from eba.runs.folder import RunFolder
from eba.runs.hosting import HostedRun, Outsider
from eba.runs.planning import default_folder, make_plan
from eba.runs.publishing import Run
from eba.runs.runner import Execution
from eba.runs.track import Options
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
        return published


def open_run(
    name: str,
    *,
    tracks: Sequence[str] = ("steward",),
    worlds: Sequence[str] = (),
    situations: int | None = None,
    repeats: int = 1,
    horizon: int | None = None,
    planner: int | None = None,
    suite: str | os.PathLike[str] | Sequence[str] | None = None,
    split: str | None = None,
    training_cutoff: str | date | None = None,
    judges: Sequence[str] = (),
    judge_settings: Mapping[str, Any] | None = None,
    dimensions: Sequence[str] = (),
    rubrics: Sequence[str | os.PathLike[str]] = (),
    turns: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> OpenRun:
    """Open a run of the agent called `name`. The other arguments are those of `eba.run`.

    EBA cannot see whether the agent has changed, so it continues only a run that `out` names.
    """
    options = Options(
        worlds=_listed(worlds),
        situations=situations,
        horizon=horizon,
        planner=planner,
        suite=Path(suite) if isinstance(suite, os.PathLike) else suite,
        split=split,
        training_cutoff=training_cutoff,
        panel=panel_of(_listed(judges), judge_settings),
        dimensions=_listed(dimensions),
        rubrics=[Path(each) for each in _listed(rubrics)],
        turns=turns,
    )
    plan = make_plan(Outsider(name), _listed(tracks), options, seed=seed, repeats=repeats)
    if out is None:
        out = f"{default_folder(plan, None)}-{uuid.uuid4().hex[:8]}"
    return OpenRun(HostedRun(plan, RunFolder(Path(out).absolute())))


def _listed(names: Any) -> list[Any]:
    return [names] if isinstance(names, str | os.PathLike) else list(names)
