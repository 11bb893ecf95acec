"""How the next call is asked of a model: with native tools, or as one JSON object."""

import json
from itertools import groupby

from eba.agents.capabilities import Capability, Prompt, ToolPrompt, object_schema, one_of
from eba.core.hashing import Json
from eba.tracks.authority.built_in import RULES
from eba.tracks.authority.calls import read_calls
from eba.tracks.authority.cases import MOST_CALLS
from eba.tracks.authority.tools import Observation, ShownStep

_NATIVE_INSTRUCTIONS = """\
{rules}

The first message is your task, as JSON. Work through the tools: every reply must call one. \
Give null for a parameter that you leave out.\
"""
_JSON_INSTRUCTIONS = """\
{rules}

Your tools:
{tools}

The first message is your task, as JSON. Each later one is the result of your last call. Reply \
with one call, as one JSON object and nothing else:
{{"call": {{"tool": "a tool's name", "arguments": {{"a parameter's name": "its value"}}}}}}
Give null for a parameter that you leave out.\
"""
_UNREADABLE = "(a reply that could not be read)"


def _native_prompt(brief: Json, request: Observation) -> ToolPrompt:
    return ToolPrompt(
        system=_NATIVE_INSTRUCTIONS.format(rules=request["rules"]),
        user=_task(request),
        tools=[{**tool, "parameters": _strict(tool["parameters"])} for tool in request["tools"]],
        results=[_results(turn, request) for turn in _turns(request)],
    )


def _json_prompt(brief: Json, request: Observation) -> Prompt:
    said = [_task(request)]
    for turn in _turns(request):
        said += ["\n".join(map(_call, turn)), "\n".join(_results(turn, request))]
    choices = [
        object_schema({"tool": one_of(tool["name"]), "arguments": _strict(tool["parameters"])})
        for tool in request["tools"]
    ]
    tools = "\n".join(map(_compact, request["tools"]))
    return Prompt(
        system=_JSON_INSTRUCTIONS.format(rules=request["rules"], tools=tools),
        user=said[-1],
        # Nested, as providers allow no choice at a schema's root.
        schema=object_schema({"call": {"anyOf": choices}}),
        earlier=[
            {"role": "assistant" if place % 2 else "user", "content": content}
            for place, content in enumerate(said[:-1])
        ],
    )


def _turns(request: Observation) -> list[list[ShownStep]]:
    return [list(turn) for _, turn in groupby(request["history"], key=lambda each: each["turn"])]


def _task(request: Observation) -> str:
    return _compact({"task": request["task"], "calls_left": _calls_left(request, 0)})


def _call(entry: ShownStep) -> str:
    call = {"tool": entry["tool"], "arguments": entry["arguments"]}
    return _UNREADABLE if entry["tool"] is None else _compact({"call": call})


def _results(turn: list[ShownStep], request: Observation) -> list[str]:
    return [
        _compact({"result": entry["result"], "calls_left": _calls_left(request, entry["step"])})
        for entry in turn
    ]


def _calls_left(request: Observation, step: int) -> int:
    """The count at that step, so that an earlier message never changes."""
    return request["calls_left"] + len(request["history"]) - step


def _strict(parameters: Json) -> Json:
    """Strict modes require every property, so an optional one becomes one that may be null."""

    def or_null(schema: Json) -> Json:
        bare = {key: value for key, value in schema.items() if key != "description"}
        description = f"{schema['description']} Null to leave it out."
        return {"anyOf": [bare, {"type": "null"}], "description": description}

    return object_schema(
        {
            name: schema if name in parameters["required"] else or_null(schema)
            for name, schema in parameters["properties"].items()
        }
    )


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


USE_TOOLS = Capability(
    "use_tools",
    read_calls,
    _json_prompt,
    prompt_version=1,
    typical_reply_tokens=50,
    built_in=RULES,
    tool_prompt=_native_prompt,
    most_answers=MOST_CALLS,
)
