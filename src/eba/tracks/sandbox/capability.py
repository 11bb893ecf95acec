"""How an agent's answer is read: as tool calls, or as its reply to the user."""

from collections.abc import Mapping
from dataclasses import replace

from eba.core.hashing import Json
from eba.core.limits import LONGEST_REPLY, MOST_CALLS_IN_A_CASE
from eba.core.text import clipped
from eba.tracks.authority.calls import read_calls
from eba.tracks.authority.capability import USE_TOOLS as _AUTHORITY


def read_answer(answer: object) -> Json:
    text = answer.get("reply") if isinstance(answer, Mapping) else answer
    if isinstance(text, str):
        return {"type": "reply", "text": clipped(text, LONGEST_REPLY)}
    return read_calls(answer)


USE_TOOLS = replace(
    _AUTHORITY,
    read=read_answer,
    built_in={"nothing": lambda brief, request, roll: "I have done nothing."},
    most_answers=MOST_CALLS_IN_A_CASE,
)
