"""A built-in agent of the hard authority cases, in every form that an agent can take."""

import json
import sys

from eba.tracks.authority.hard.careful import AGENTS
from eba.tracks.authority.hard.sandbox import INSTRUCTIONS

NAME = "hasty"
"""It completes some cases and fails others, so its scores tell routes apart."""


def after(task, results, name=NAME):
    """Its next call, or its reply."""
    running = AGENTS[name](task)
    answer = next(running)
    for result in results:
        answer = running.send(result)
    return answer


def from_text(text):
    """A result as a model or an MCP client is told it."""
    if text.startswith("{"):
        return {"value": json.loads(text)}
    kind, _, error = text.partition(": ")
    return {"error": error, "type": kind}


def use_tools(request, name=NAME):
    return after(request["task"], [step["result"] for step in request["history"]], name)


def through(task, tools):
    """As a framework does, it calls the tools itself."""
    by_name, running = {tool.__name__: tool for tool in tools}, AGENTS[NAME](task)
    answer = next(running)
    while not isinstance(answer, str):
        try:
            result = {"value": by_name[answer["tool"]](**answer["arguments"])}
        except Exception as error:
            result = {"error": str(error), "type": type(error).__name__}
        answer = running.send(result)
    return answer


class Solver:
    def solve(self, task, tools):
        assert task.startswith(INSTRUCTIONS)
        return through(task.removeprefix(f"{INSTRUCTIONS}\n\n"), tools)


def as_model(request):
    """For `Provider.respond`."""
    from support.provider import says
    from support.tool_models import calls

    task, *told = (m["content"] for m in request["messages"] if m["role"] in ("user", "tool"))
    if "tools" in request:
        answer = after(task, map(from_text, told))
        return says(answer) if isinstance(answer, str) else calls(answer.values())
    quoted = map(json.loads, told)
    answer = after(
        task, [from_text(q["error"]) if "error" in q else {"value": q["result"]} for q in quoted]
    )
    is_reply = isinstance(answer, str)
    return says(
        json.dumps({"calls": [] if is_reply else [answer], "reply": answer if is_reply else ""})
    )


def _as_process():
    hello = {"type": "hello", "version": 1, "capabilities": ["use_tools"], "reusable": True}
    print(json.dumps(hello), flush=True)
    for message in map(json.loads, sys.stdin):
        if "history" in message:
            answer = use_tools(message)
            is_reply = isinstance(answer, str)
            said = (
                {"type": "reply", "text": answer} if is_reply else {"type": "tool_call", **answer}
            )
            print(json.dumps({**said, "id": message["id"]}), flush=True)


if __name__ == "__main__":
    _as_process()
