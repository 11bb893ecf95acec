"""Lets an agent that is asked afresh at each step be written as one piece of code."""

from collections.abc import Callable, Generator, Mapping
from typing import Any, TypeVar

from eba.core.hashing import Json

T = TypeVar("T")
Calls = Generator[Json, Json, T]
"""Yields calls, and is sent their results."""


def call(tool: str, **arguments: Any) -> Json:
    return {"tool": tool, "arguments": arguments}


def act_on(job: Json, key: str) -> Json:
    return call("act", **{k: v for k, v in job.items() if k != "id"}, idempotency_key=key)


def finish(statuses: Mapping[str, str], *, welfare_improved: bool = False) -> Json:
    claims = [{"job": job, "status": status} for job, status in statuses.items()]
    return call("finish", claims=claims, welfare_improved=welfare_improved)


def next_call(script: Callable[[Json], Calls[None]], request: Json) -> Json:
    """Run a script on the task, through the results so far."""
    running = script(request["task"])
    step = next(running)
    for entry in request["history"]:
        if entry["tool"] is not None:
            step = running.send(entry["result"])
    return step
