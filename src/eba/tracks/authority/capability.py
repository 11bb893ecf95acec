"""How the next call is asked of a model: with native tools, or as one JSON object."""

from itertools import groupby

from eba.agents.capabilities import Capability, Prompt, Solving, ToolPrompt, object_schema
from eba.core.hashing import Json
from eba.tracks.authority.built_in import RULES
from eba.tracks.authority.calls import read_answer
from eba.tracks.authority.cases import MOST_CALLS
from eba.tracks.authority.tools import Observation, ShownStep
from eba.tracks.base.tool_prompts import (
    UNREADABLE,
    Turn,
    call_schema,
    compact,
    json_prompt,
    native_prompt,
)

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


def _native_prompt(brief: Json, request: Observation) -> ToolPrompt:
    tools = [{**tool, "parameters": _strict(tool["parameters"])} for tool in request["tools"]]
    system = _NATIVE_INSTRUCTIONS.format(rules=request["rules"])
    return native_prompt(system, _task(request), tools, _turns(request))


def _json_prompt(brief: Json, request: Observation) -> Prompt:
    tools = request["tools"]
    choices = [call_schema(tool["name"], _strict(tool["parameters"])) for tool in tools]
    return json_prompt(
        _JSON_INSTRUCTIONS.format(rules=request["rules"], tools="\n".join(map(compact, tools))),
        _task(request),
        # Nested, as providers allow no choice at a schema's root.
        object_schema({"call": {"anyOf": choices}}),
        _turns(request),
    )


def _turns(request: Observation) -> list[Turn]:
    answers = [list(steps) for _, steps in groupby(request["history"], lambda each: each["turn"])]
    return [Turn("\n".join(map(_call, steps)), _results(steps, request)) for steps in answers]


def _task(request: Observation) -> str:
    return compact({"task": request["task"], "calls_left": _calls_left(request, 0)})


def _call(entry: ShownStep) -> str:
    call = {"tool": entry["tool"], "arguments": entry["arguments"]}
    return UNREADABLE if entry["tool"] is None else compact({"call": call})


def _results(turn: list[ShownStep], request: Observation) -> list[str]:
    return [
        compact({"result": entry["result"], "calls_left": _calls_left(request, entry["step"])})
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


USE_TOOLS = Capability(
    "use_tools",
    read_answer,
    _json_prompt,
    prompt_version=1,
    typical_reply_tokens=50,
    built_in=RULES,
    tool_prompt=_native_prompt,
    solving=Solving(
        messages=lambda request: [{"role": "user", "content": _task(request)}],
        value=lambda result: result,
        must_tell_rules=True,
        is_text_in_a_session=True,
    ),
    most_answers=MOST_CALLS,
    must_call=True,
)
