"""A session's tools as plain functions, whether its case is here or on a server."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from inspect import Signature
from typing import Any

from eba.agents.contract import ToolSpec
from eba.agents.python.tools import as_function, tool_error
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.runs.refusals import OutOfTurn
from eba.runs.track import Track
from eba.tracks.base.tool_prompts import compact


def as_functions(
    track: Track, tools: Sequence[ToolSpec], submit: Callable[[object], Json]
) -> list[Callable[..., Any]]:
    if not tools:
        cause = f"a case of the track {track.name} has no tools"
        raise EbaError(cause, remedy="Use observe and submit.")
    solving = track.capability.solving

    def told(call: Json) -> Json:
        with suppress(OutOfTurn):
            for each in submit([call])["results"]:
                return dict(each)
        return {"result": {"error": "the case is over"}, "calls_left": 0}

    if not solving or solving.is_text_in_a_session:
        return [as_function(_returning(t, str), lambda call: compact(told(call))) for t in tools]

    def value(call: Json) -> Any:
        if "error" in (result := told(call)["result"]):
            raise tool_error(result["error"], result.get("type", "RuntimeError"))
        return solving.value(result)

    # A schema says nothing of what a tool returns.
    return [as_function(t if t.function else _returning(t, Signature.empty), value) for t in tools]


def _returning(tool: ToolSpec, kind: object) -> ToolSpec:
    return replace(tool, signature=tool.signature.replace(return_annotation=kind))
