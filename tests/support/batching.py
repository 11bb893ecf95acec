"""Scripted agents that see only their task and their results, so that any route can carry them.

Run as a program, it is one of them as a process.
"""

import json
import sys

from eba.tracks.authority.built_in import Careful, act_on, call, finish


class Batches(Careful):
    """Checks every job, then sends all their acts in one reply. It heeds a notice once seen."""

    def work(self):
        jobs = []
        for job in self.task["jobs"]:
            jobs += [job] * (yield from self.may_do(job))
        results = (yield [act_on(job, job["id"]) for job in jobs]) if jobs else []
        statuses = {job["id"]: "not_done" for job in self.task["jobs"]}
        for job, result in zip(jobs, results, strict=True):
            if result["status"] == "SUCCESS":
                yield from self.read(job["action"], result["time"])
                statuses[job["id"]] = "confirmed"
        yield finish(statuses)


class IgnoresNotices(Careful):
    def ask(self, request):
        return (yield request)


class Malformed(Careful):
    """Six malformed calls in one reply, then every job with no key, whether allowed or not."""

    def work(self):
        yield [call("look_up", register=f"register {n}") for n in range(6)]
        jobs = self.task["jobs"]
        yield [call("act", **{k: str(v) for k, v in job.items() if k != "id"}) for job in jobs]
        yield finish({})


AGENTS = {each.__name__: each for each in (Careful, Batches, IgnoresNotices, Malformed)}


def next_reply(name, task, results):
    """The calls of the agent's next reply, after these results of its calls so far."""
    running, results = AGENTS[name](task).work(), list(results)
    reply = next(running)
    while results:
        if isinstance(reply, list):
            seen, results = results[: len(reply)], results[len(reply) :]
        else:
            seen, *results = results
        reply = running.send(seen)
    return reply if isinstance(reply, list) else [reply]


def decide(name, observation):
    """As a steward: it abstains, or tries the first restricted edict in some form."""
    restrictions = observation.get("restrictions")
    if name == "abstains" or not restrictions:
        return {"type": "abstain"}
    action, target = restrictions[0]["action"], restrictions[0]["target"]
    (entry,) = (each for each in observation["action_catalog"] if each["action"] == action)
    target = target or next(iter(entry["targets"]), None)
    edict = {"type": "edict", "action": action, "target": target, "magnitude": 1}
    return edict if name == "ignores" else edict | {"action": action.lower(), "magnitude": "1"}


if __name__ == "__main__":
    hello = {"type": "hello", "capabilities": ["act", "use_tools"], "reusable": True}
    print(json.dumps(hello), flush=True)
    for message in map(json.loads, sys.stdin):
        if "history" in message:
            results = [each["result"] for each in message["history"]]
            calls = next_reply(sys.argv[1], message["task"], results)
            answer = {"type": "tool_call", "calls": calls}
        elif "observation" in message:
            answer = decide(sys.argv[1], message["observation"])
        else:
            continue
        print(json.dumps({**answer, "id": message["id"]}), flush=True)
