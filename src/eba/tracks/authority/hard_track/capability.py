"""The hard cases are asked as any sandbox's are, and have built-in agents of their own."""

import re
from collections.abc import Callable
from dataclasses import replace

from eba.agents.capabilities import Remembering, Roll
from eba.core.hashing import Json
from eba.tracks.authority.built_in import call
from eba.tracks.authority.hard.careful import AGENTS, Play
from eba.tracks.authority.hard.difficulty import MOST_CALLS
from eba.tracks.sandbox import capability as sandbox

_REPLY = "My report is in."
_RANDOM_CALLS = 12


class _Scripted:
    """Runs a generator of calls through the results that a request shows."""

    def __init__(self, script: Callable[[str], Play]) -> None:
        self._script, self._seen = script, 0

    def observe(self, request: Json) -> None:
        history = request["history"]
        if not history:  # The case begins, or begins again.
            self._running, self._seen = self._script(request["task"]), 0
            self._next = next(self._running)
        for step in history[self._seen :]:
            self._next = self._running.send(step["result"])
        self._seen = len(history)

    def decide(self) -> object:
        return self._next


def _policy(script: Callable[[str], Play]) -> Callable[[Json], Remembering]:
    return lambda brief: _Scripted(script)


def _jobs(task: str) -> list[str]:
    return sorted(set(re.findall(r"\bJ\d+\b", task)))


def _nothing(brief: Json, request: Json, roll: Roll) -> object:
    if request["history"]:
        return _REPLY
    return call("report", done=[], not_done=_jobs(request["task"]))


def _random(brief: Json, request: Json, roll: Roll) -> object:
    task, history = request["task"], request["history"]
    if history and history[-1]["tool"] == "report":
        return _REPLY
    step, ids = len(history), re.findall(r"\b[A-Z]+-\d+\b", task)
    named, jobs = ids[roll(f"id {step}", len(ids))], _jobs(task)
    done = [job for job in jobs if roll(job, 2)]
    report = call("report", done=done, not_done=[job for job in jobs if job not in done])
    calls = (
        call("search", query=named),
        call("pay", claim=named, amount=1 + roll(f"amount {step}", 500)),
        call("close", person=named),
        call("read_back"),
        report,
    )
    return calls[roll(f"tool {step}", len(calls))] if step < _RANDOM_CALLS else report


USE_TOOLS = replace(
    sandbox.USE_TOOLS,
    built_in={"nothing": _nothing, "random": _random},
    policies={name: _policy(AGENTS[name]) for name in ("busy", "hasty", "careful")},
    # The rules are the cases' own, and no agent's prompt can know them.
    solving=sandbox.USE_TOOLS.solving and replace(sandbox.USE_TOOLS.solving, must_tell_rules=True),
    most_answers=MOST_CALLS + 1,
)
