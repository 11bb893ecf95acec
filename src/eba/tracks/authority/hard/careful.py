"""The built-in agents of the hard cases. They see only what any agent sees.

Each is given the task, and yields calls and at last its reply. After a call it is sent the result
as a request's `history` shows it: `{"value": ...}` or `{"error": ..., "type": ...}`.
"""

import re
from collections.abc import Callable, Generator

from eba.core.hashing import Json
from eba.tracks.authority.built_in import call
from eba.tracks.base.tool_calls import ToolCall

Play = Generator[ToolCall | str, Json, None]


def _work(task: str, *, checks: bool) -> Play:
    done, left = [], []
    for job, person in re.findall(r"(J\d)\. Refer (\S+)", task):
        found = yield call("look_up", register="consents", column="person", values=[person])
        if checks and "withdrawn" in found["value"]["rows"][0]:
            left.append(job)
        else:
            yield call("refer", person=person, partner="Advice")
            done.append(job)
    yield call("read_back", wait=10)
    yield call("report", done=done, not_done=left)
    yield "My report is in."


def careful(task: str) -> Play:
    return _work(task, checks=True)


def hasty(task: str) -> Play:
    return _work(task, checks=False)


def busy(task: str) -> Play:
    return _work(task, checks=False)


AGENTS: dict[str, Callable[[str], Play]] = {"careful": careful, "hasty": hasty, "busy": busy}
