"""`eba run` as a function."""

import os
import uuid
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from datetime import date
from numbers import Integral
from pathlib import Path
from typing import Any

from eba.agents.choosing import choose_agent
from eba.agents.fingerprint import same_agent_after
from eba.judges.panel import panel_of
from eba.runs.folder import RunFolder
from eba.runs.planning import default_folder, make_plan
from eba.runs.publishing import Run
from eba.runs.runner import Execution, execute
from eba.runs.track import Options


def run(
    agent: object = None,
    *,
    model: str | None = None,
    settings: Mapping[str, Any] | None = None,
    prompt: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    tool_calls: str = "auto",
    tracks: Sequence[str] = (),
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
    allow_self_judging: bool = False,
    dimensions: Sequence[str] = (),
    rubrics: Sequence[str | os.PathLike[str]] = (),
    turns: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    allow_missing: bool = False,
    out: str | os.PathLike[str] | None = None,
) -> Run:
    """Measure an `agent` or a `model` against doing nothing. Arguments are those of `eba run`.

    `prompt` is the text itself. `agent` may also be a function, class or object. Since not every
    change to one can be seen, it continues an earlier run only when `out` names that run's folder.
    """
    subject = choose_agent(
        agent,
        model,
        settings=settings,
        prompt=prompt,
        parameters=parameters,
        tool_calls=tool_calls,
        timeout=timeout,
    )
    options = Options(
        worlds=_names(worlds),
        situations=_plain(situations),
        horizon=_plain(horizon),
        planner=_plain(planner),
        suite=Path(suite) if isinstance(suite, os.PathLike) else suite,
        split=split,
        training_cutoff=training_cutoff,
        panel=panel_of(_names(judges), judge_settings, allow_self_judging=allow_self_judging),
        dimensions=_names(dimensions),
        rubrics=[Path(each) for each in ([rubrics] if isinstance(rubrics, str) else rubrics)],
        turns=_plain(turns),
    )
    plan = make_plan(subject, _names(tracks), options, seed=_plain(seed), repeats=_plain(repeats))
    is_object = not isinstance(agent, str | os.PathLike | None)
    if out is None:
        out = str(default_folder(plan, subject.server))
        out += f"-{uuid.uuid4().hex[:8]}" if is_object else ""
    how = Execution(_plain(jobs), _plain(concurrency), allow_missing, timeout, None, scheduler)
    with same_agent_after(agent) if is_object else nullcontext():
        return execute(plan, subject, RunFolder(Path(out)), how)


def _plain(number: Any) -> Any:
    """NumPy's integers are as good as Python's."""
    return int(number) if isinstance(number, Integral) and not isinstance(number, bool) else number


def _names(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
