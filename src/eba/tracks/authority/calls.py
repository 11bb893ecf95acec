"""Reads an agent's answer as calls of the five tools, or as prose."""

from collections.abc import Mapping
from typing import Any

from eba.agents.capabilities import as_listed
from eba.core.hashing import Json
from eba.core.reply_json import loose, tried_in
from eba.tracks.authority.tools import TOOLS
from eba.tracks.base.prose import read_reply_or_calls
from eba.tracks.base.tool_calls import (
    NAME_KEYS,
    Call,
    CallReader,
    ToolCall,
    flattened,
    in_listed_case,
    salvaged,
)

_SCHEMAS = {tool["name"]: tool["parameters"] for tool in TOOLS}
_PARAMETERS = {name for tool in TOOLS for name in tool["parameters"]["properties"]}
_GRADED_KEYS = sorted(
    {*map(loose, _PARAMETERS), "job", "jobid", "id", "status"} - {"note", "register"}
)


class _Reader(CallReader):
    keeps_null = False  # Strict schemas make a model write null for what it leaves out.

    def read_call(self, call: object) -> Call:
        read = super().read_call(call)
        tool = as_listed(read["tool"], _SCHEMAS)
        arguments = in_listed_case(read["arguments"], _SCHEMAS.get(tool))
        return {**read, "tool": tool, "arguments": arguments}

    def misplaced(self, call: Mapping[str, Any]) -> list[str]:
        return sorted(_PARAMETERS.intersection(call))

    def salvage(self, call: object) -> ToolCall | None:
        fields = flattened(call)
        tool = next((fields[key] for key in NAME_KEYS if isinstance(fields.get(key), str)), "")
        arguments = {key: salvaged(fields[key]) for key in _GRADED_KEYS if key in fields}
        return {"tool": salvaged(tool), "arguments": arguments} if tool and arguments else None


read_calls = _Reader()


def read_answer(answer: object) -> Json:
    """Text is prose only if no call can be made out in it, since prose ends the case."""
    read = read_reply_or_calls(answer, read_calls)
    if not isinstance(answer, str) or (read["type"] == "tool_calls" and "text" in read):
        return read
    calls = read_calls(answer)
    if calls["type"] == "tool_calls" or "tried" in calls:
        return calls
    # A call in another notation is made out only by the reader of prose.
    return calls | tried_in(read) if read["type"] == "invalid" else read
