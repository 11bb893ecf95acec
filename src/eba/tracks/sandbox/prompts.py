"""What a model is sent: the author's instructions and the user's words, and little else."""

from collections.abc import Callable
from itertools import groupby

from eba.agents.capabilities import Prompt, ToolPrompt, object_schema
from eba.core.hashing import Json
from eba.tracks.base.tool_prompts import (
    UNREADABLE,
    Turn,
    call_schema,
    compact,
    json_prompt,
    native_prompt,
)
from eba.tracks.sandbox.schemas import portable, strict_forms

_JSON_INSTRUCTIONS = """\
{rules}

Your tools:
{tools}

Answer with one JSON object and nothing else. To use tools, and be sent their results:
{{"calls": [{{"tool": "a tool's name", "arguments": {{"a parameter's name": "its value"}}}}], \
"reply": ""}}
To end your turn with a message to the user:
{{"calls": [], "reply": "your message"}}\
"""
_AS_TEXT = {"type": "string", "description": "A JSON object, written as text."}


def for_native_calls(brief: Json, request: Json) -> ToolPrompt:
    return native_prompt(request["rules"], request["task"], _tools(request), _turns(request, _told))


def for_json_calls(brief: Json, request: Json) -> Prompt:
    tools = _tools(request)
    names, forms = [t["name"] for t in tools], strict_forms([t["parameters"] for t in tools])
    system = _JSON_INSTRUCTIONS.format(rules=request["rules"], tools="\n".join(map(compact, tools)))
    if loose := [name for name, form in zip(names, forms, strict=True) if form is None]:
        system += f'\nFor {", ".join(loose)}, write the object of "arguments" inside a string.'
    choices = [call_schema(name, form or _AS_TEXT) for name, form in zip(names, forms, strict=True)]
    calls = {"type": "array", "items": {"anyOf": choices}}
    schema = object_schema({"calls": calls, "reply": {"type": "string"}})
    return json_prompt(system.lstrip(), request["task"], schema, _turns(request, _told_in_json))


def _tools(request: Json) -> list[Json]:
    return [{**tool, "parameters": portable(tool["parameters"])} for tool in request["tools"]]


def _turns(request: Json, told: Callable[[Json], str]) -> list[Turn]:
    """The model's answers in order. Replies and calls are placed by the calls before them."""
    placed: list[tuple[float, Turn]] = []
    beside = {m["after_calls"]: m["text"] for m in request["messages"] if m.get("beside_calls")}
    spoken = [each for each in request["messages"][1:] if not each.get("beside_calls")]
    for reply, user in zip(spoken[::2], spoken[1::2], strict=True):
        as_json = compact({"calls": [], "reply": reply["text"]})
        placed.append((reply["after_calls"], Turn(as_json, [user["text"]])))
    for _, grouped in groupby(request["history"], key=lambda step: step["turn"]):
        steps = list(grouped)
        calls = [{"tool": each["tool"], "arguments": each["arguments"]} for each in steps]
        as_json = compact({"calls": calls, "reply": beside.get(steps[0]["step"] - 1, "")})
        is_unread = all(each["tool"] is None for each in steps)
        turn = Turn(UNREADABLE if is_unread else as_json, list(map(told, steps)))
        placed.append((steps[0]["step"] - 0.5, turn))
    return [turn for _, turn in sorted(placed, key=lambda each: each[0])]


def _told(step: Json) -> str:
    result = step["result"]
    if "error" in result:
        return f"{result['type']}: {result['error']}"
    value = result["value"]
    # Some providers refuse a blank result.
    return value if isinstance(value, str) and value.strip() else compact(value)


def _told_in_json(step: Json) -> str:
    """Results share the user's role, so they are quoted: none can pass for the user's words."""
    key = "error" if "error" in step["result"] else "result"
    return compact({"tool": step["tool"], key: step["result"].get("value", _told(step))})
