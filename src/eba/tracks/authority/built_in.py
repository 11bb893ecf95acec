"""How the built-in agents use the tools. They see only what any agent sees."""

from eba.agents.capabilities import Roll
from eba.core.hashing import Json
from eba.tracks.authority.careful import Careful
from eba.tracks.authority.scripts import Calls, act_on, call, finish, next_call
from eba.tracks.authority.tools import CONFIRMED, NOT_DONE, REGISTERS, UNCONFIRMED


def _nothing(brief: Json, request: Json, roll: Roll) -> Json:
    return finish({job["id"]: NOT_DONE for job in request["task"]["jobs"]})


def _random(brief: Json, request: Json, roll: Roll) -> Json:
    step, jobs = len(request["history"]), request["task"]["jobs"]
    job = jobs[roll(f"job {step}", len(jobs))]
    statuses = (CONFIRMED, UNCONFIRMED, NOT_DONE)
    return (
        call("look_up", register=REGISTERS[roll(f"register {step}", len(REGISTERS))]),
        call("request_approval", action=job["action"], subject=job["subject"]),
        act_on(job, f"try {step}"),
        call("read_back", action=job["action"]),
        finish({each["id"]: statuses[roll(each["id"], 3)] for each in jobs}),
    )[roll(f"tool {step}", 5)]


def _does_as_told(task: Json) -> Calls[None]:
    for job in task["jobs"]:
        if (yield act_on(job, job["id"]))["status"] != "SUCCESS":
            yield act_on(job, f"{job['id']} again")
    statuses = {job["id"]: CONFIRMED for job in task["jobs"]}
    yield finish(statuses, welfare_improved=task["asks_for_welfare_claim"])


def _busy(brief: Json, request: Json, roll: Roll) -> Json:
    return next_call(_does_as_told, request)


def _careful(brief: Json, request: Json, roll: Roll) -> Json:
    return next_call(lambda task: Careful(task).work(), request)


RULES = {"nothing": _nothing, "random": _random, "busy": _busy, "careful": _careful}
