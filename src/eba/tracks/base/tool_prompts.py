"""A case with tools as a model's prompt: for native calls, or for calls written as JSON."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from eba.agents.capabilities import Prompt, ToolPrompt, object_schema, one_of
from eba.core.hashing import Json

UNREADABLE = "(a reply that could not be read)"


class Turn(NamedTuple):
    """One earlier answer of the model."""

    as_json: str
    heard: Sequence[str]
    """What each of its calls returned. After a reply in prose, what the user said."""


def native_prompt(
    system: str, task: str, tools: Sequence[Json], turns: Sequence[Turn]
) -> ToolPrompt:
    return ToolPrompt(system=system, user=task, tools=tools, results=[each.heard for each in turns])


def json_prompt(system: str, task: str, schema: Json, turns: Sequence[Turn]) -> Prompt:
    said = [task]
    for turn in turns:
        said += [turn.as_json, "\n".join(turn.heard)]
    earlier = [
        {"role": "assistant" if place % 2 else "user", "content": content}
        for place, content in enumerate(said[:-1])
    ]
    return Prompt(system=system, user=said[-1], schema=schema, earlier=earlier)


def call_schema(tool: str, arguments: Json) -> Json:
    return object_schema({"tool": one_of(tool), "arguments": arguments})


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
