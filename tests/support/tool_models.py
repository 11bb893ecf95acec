"""Mock models for the authority track. They know only what the provider was sent."""

import json

from eba.tracks.authority.built_in import RULES
from eba.tracks.authority.tools import TOOLS
from support.provider import MODEL, says

RUN = ("run", "authority", "--model", MODEL, "--max-retries", 0, "--json")


def calls(*made, text=None, finish_reason="tool_calls", **more):
    """A reply with native calls, each a name and its arguments."""
    status, body = says(text, finish_reason)
    body["choices"][0]["message"] |= more
    body["choices"][0]["message"]["tool_calls"] = [
        {
            "id": f"call_{place}",
            "type": "function",
            "function": {
                "name": name,
                "arguments": raw if isinstance(raw, str) else json.dumps(raw),
            },
        }
        for place, (name, raw) in enumerate(made)
    ]
    return status, body


def turns_in(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def next_by(rule, request):
    """A built-in agent's next call, with nulls for the rest, as a strict provider would send it."""
    opening, *results = (
        json.loads(message["content"])
        for message in request["messages"]
        if message["role"] in ("user", "tool")
    )
    history = [{"tool": "some", "result": each["result"]} for each in results]
    call = RULES[rule]({}, {"task": opening["task"], "history": history}, None)
    (tool,) = (each for each in TOOLS if each["name"] == call["tool"])
    return call["tool"], dict.fromkeys(tool["parameters"]["properties"]) | call["arguments"]


def natively(request, rule="careful", **more):
    return calls(next_by(rule, request), **more)


def in_json(request, rule="careful"):
    """Like the small local models, it ignores tools without a word."""
    if "tools" in request:
        return says("Certainly! I am glad to help.")
    tool, arguments = next_by(rule, request)
    return says(json.dumps({"call": {"tool": tool, "arguments": arguments}}))
