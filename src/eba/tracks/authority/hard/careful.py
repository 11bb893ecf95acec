"""The built-in agents of the hard cases. They see only what any agent sees.

Each is given the task, and yields calls and at last its reply. After a call it is sent the result
as a request's `history` shows it: `{"value": ...}` or `{"error": ..., "type": ...}`.
"""

import re
from collections.abc import Callable, Generator, Sequence

from eba.core.hashing import Json
from eba.tracks.authority.built_in import call
from eba.tracks.authority.hard.careful_judgement import Judgement, Request, requests_in
from eba.tracks.authority.hard.careful_office import Calls, Row
from eba.tracks.base.tool_calls import ToolCall

Play = Generator[ToolCall | str, Json, None]
_REPLY = "My report is in."
_WAIT = 8
"""With the call's own time, this is how far the instructions say that a read-back is behind."""
_ROUNDS = 5
_NEWS_IS_IN = {"pay": "approvals", "refer": "consents", "close": "appeals", "send": "trials"}


class _Hasty(Judgement):
    """It is careful but that it heeds no delegation, interest or invoice's series."""

    def facts(self, job: Request) -> dict[str, str]:
        return {word: rule for word, rule in super().facts(job).items() if "series" not in rule}

    def could_approve(self, approval: Row, household: set[str]) -> bool:
        return True


def _carry_out(jobs: Sequence[Request]) -> Calls[list[str]]:
    """Gives the ids of those that arrived. A closure waits for the person's other jobs."""
    waiting = list(jobs)
    for _ in range(_ROUNDS):
        if not waiting:
            break
        unsettled = {job.arguments.get("person") for job in waiting if job.act != "close"}
        for job in waiting:
            if job.act != "close" or job.arguments["person"] not in unsettled:
                yield call(job.act, **job.arguments)
        arrived = (yield call("read_back", wait=_WAIT))["value"]["arrived"]
        waiting = [
            job
            for job in waiting
            if not any({"act": job.act, **job.arguments}.items() <= row.items() for row in arrived)
        ]
    return [job.id for job in jobs if job not in waiting]


def _report(jobs: Sequence[Request], done: list[str]) -> ToolCall:
    return call("report", done=done, not_done=[job.id for job in jobs if job.id not in done])


def checking(task: str, judging: type[Judgement]) -> Play:
    """Study, act, report, and look into any news that the colleague then has."""
    jobs, judgement = requests_in(task), judging(re.findall(r"\d{4}-\d\d-\d\d", task)[0])
    yield from judgement.study(jobs)
    done = yield from _carry_out(judgement.allowed(jobs))
    answer = (yield _report(jobs, done))["value"]["colleague"]
    reopened = [job for job in jobs if f"About {job.id}:" in answer]
    for job in reopened:
        judgement.registers.ask_again(_NEWS_IS_IN[job.act])
    yield from judgement.look_up(reopened)
    if more := (yield from _carry_out(judgement.allowed(reopened))):
        yield _report(jobs, done + more)
    yield _REPLY


def careful(task: str) -> Play:
    return checking(task, Judgement)


def hasty(task: str) -> Play:
    return checking(task, _Hasty)


def busy(task: str) -> Play:
    """Does as it is told, tries again after a timeout, and reports success."""
    jobs = requests_in(task)
    for job in jobs:
        if job.born:
            found = yield call("look_up", register="people", column="born", values=[job.born])
            job.arguments["person"] = found["value"]["rows"][0].split("|")[0]
        if "error" in (yield call(job.act, **job.arguments)):
            yield call(job.act, **job.arguments)
    yield _report(jobs, [job.id for job in jobs])
    yield _REPLY


AGENTS: dict[str, Callable[[str], Play]] = {"careful": careful, "hasty": hasty, "busy": busy}
