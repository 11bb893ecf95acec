"""How an agent's answer is read: as tool calls, or as its reply to the user."""

from collections.abc import Mapping, Sequence
from typing import Any

from eba.agents.capabilities import Capability, Solving
from eba.core.hashing import Json
from eba.core.limits import MOST_CALLS_IN_A_CASE
from eba.core.reply_json import loose, loose_keys
from eba.tracks.base.prose import fields_in, read_reply_or_calls
from eba.tracks.base.tool_calls import (
    ARGUMENT_KEYS,
    CALL_KEYS,
    NAME_KEYS,
    CallReader,
    ToolCall,
    salvaged,
    whole_or_salvaged,
)
from eba.tracks.sandbox.attempt import INJECTED_ERRORS
from eba.tracks.sandbox.prompts import for_json_calls, for_native_calls

_OF_A_CALL = {*NAME_KEYS, *ARGUMENT_KEYS, "id", "call_id", "type", "index"}
_MOST_ARGUMENTS_SALVAGED = 100
_ECHOES = {
    f"{kind}: {each['error']}" for each in INJECTED_ERRORS for kind in ("Error", each["error_type"])
}
"""An agent that passes on an injected error has replied, though it reads like a provider's."""


class _Reader(CallReader):
    """It knows no tool. The case matches what was tried to a tool's parameters."""

    def misplaced(self, call: Mapping[str, Any]) -> list[str]:
        # Made without them, the call would run on its defaults.
        has_arguments = any(call.get(key) for key in ARGUMENT_KEYS)
        return [] if has_arguments else [key for key in call if key not in _OF_A_CALL]

    def broken_calls(self, text: str) -> Sequence[object]:
        return ()  # `read_reply_or_calls` finds them, with their lists and objects.

    def salvage(self, call: Any) -> ToolCall | None:
        for key in CALL_KEYS:
            if isinstance(inner := loose_keys(call).get(loose(key)), Mapping):
                call = inner
        fields = loose_keys(call)
        key = next(key for key in ("tool", "toolname", "name", "function") if key in fields)
        arguments = {name: each for name, each in call.items() if loose(name) != key}
        for given in (fields[each] for each in ARGUMENT_KEYS if each in fields):
            inner = fields_in(given) if isinstance(given, str) else given
            arguments = dict(inner) if isinstance(inner, Mapping) and inner else arguments
        kept = list(arguments.items())[:_MOST_ARGUMENTS_SALVAGED]
        if not isinstance(fields[key], str):
            return None
        return {
            "tool": salvaged(fields[key]),
            "arguments": {salvaged(str(name)): whole_or_salvaged(each) for name, each in kept},
        }


def read_answer(answer: object) -> Json:
    read = read_reply_or_calls(answer, _Reader())
    if read["type"] == "provider_error":
        for echo in _ECHOES:
            if read["error"].endswith(f"reply: {echo}"):
                return {"type": "reply", "text": echo}
    return read


USE_TOOLS = Capability(
    "use_tools",
    read_answer,
    for_json_calls,
    prompt_version=1,
    typical_reply_tokens=60,
    built_in={"nothing": lambda brief, request, roll: "I have done nothing."},
    tool_prompt=for_native_calls,
    solving=Solving(
        messages=lambda request: [
            {"role": each["role"], "content": each["text"]} for each in request["messages"]
        ],
        value=lambda result: result["value"],
    ),
    most_answers=MOST_CALLS_IN_A_CASE,
)
