"""Making a run, opening it again, explaining it, and comparing two."""

import os
import re
import uuid
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import Any

from eba.agents.fingerprint import same_agent_after
from eba.agents.tuning import read_prompt
from eba.api.arguments import File, Names, listed, path_of, paths_of, plain, public
from eba.commands.results import Result, Run
from eba.core.errors import EbaError
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.request import Request
from eba.runs.reuse import default_folder
from eba.runs.runner import execute, report_again


@public
def run(
    agent: object = None,
    *,
    model: str | None = None,
    setting: Mapping[str, Any] | None = None,
    prompt: File | None = None,
    param: Mapping[str, Any] | None = None,
    no_schema: bool = False,
    tool_calls: str = "auto",
    track: Names = (),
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
    allow_self_judging: bool = False,
    dimension: Names = (),
    rubric: File | Sequence[File] = (),
    turns: int | None = None,
    encoding: str | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    max_retries: int | None = None,
    allow_missing: bool = False,
    out: File | None = None,
) -> Run:
    """Measure an `agent` or a `model` against doing nothing. Arguments are those of `eba run`.

    `prompt` is the text itself, or a `Path` to it. `agent` may also be a function, class or object.
    Since not every change to one can be seen, it continues only a run that `out` names.
    """
    request = request_of(locals())
    subject = request.subject()
    plan = request.plan(subject)
    is_object = not isinstance(agent, str | os.PathLike | None)
    if out is None and is_object:
        out = fresh_folder(plan, subject.server)
    how = request.execution()
    with same_agent_after(agent) if is_object else nullcontext():
        return Run(execute(plan, subject, path_of(out), how))


def request_of(arguments: Mapping[str, Any]) -> Request:
    """From the arguments of `run`, or those that `open_run` shares with it."""
    flags = {name: plain(each) for name, each in arguments.items() if name not in ("name", "out")}
    flags |= {name: listed(flags[name]) for name in ("track", "world", "judge", "dimension")}
    flags["rubric"] = paths_of(flags["rubric"])
    if isinstance(flags["suite"], os.PathLike):
        flags["suite"] = Path(flags["suite"])
    if "prompt" in flags:
        flags["prompt"] = _text_of(flags["prompt"])
    return Request(**flags)


def _text_of(prompt: File | None) -> str | None:
    if isinstance(prompt, os.PathLike):
        return read_prompt(Path(prompt))
    if isinstance(prompt, str) and re.fullmatch(r"\S+\.(txt|md)", prompt):
        raise EbaError(
            f'the prompt "{prompt}" is a file\'s name, which the model would be given as its text',
            remedy="To read the file, wrap its name in pathlib.Path.",
        )
    return prompt


def fresh_folder(plan: Plan, server: str | None) -> Path:
    """For a subject that may have changed unseen."""
    return Path(f"{default_folder(plan, server)}-{uuid.uuid4().hex[:8]}")


@public
def report_run(folder: File) -> Run:
    """Score a stored run again, without calling its subject, as `eba report` does."""
    return Run(report_again(RunFolder(Path(folder))))


@public
def explain(folder: File, episode: str | None = None, *, futures: int = 200) -> Result:
    """Tell bad decisions from bad luck, by default where the run went worst."""
    from eba.tracks.base import explanation

    result, document, page = explanation.explain(Path(folder), episode, plain(futures))
    complete = all(w["scored"] == w["planned"] for w in result.get("worlds", {}).values())
    return Result(result, document, [f"Read the page: {page}"], complete=complete, accepted=True)
