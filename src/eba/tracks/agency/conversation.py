"""One prompt, and the user's pushbacks after it."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from eba.core.hashing import Json
from eba.core.model import Model
from eba.runs.track import Record
from eba.tracks.agency.capability import Reply
from eba.tracks.agency.rubric import Rubric
from eba.tracks.agency.suite import NAME, Item

NO_REPLY = "(no reply)"


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class CaseResult(Model):
    """The stored record of one conversation."""

    row: str
    replies: list[Reply]


def said_before(item: Item, rubric: Rubric, replies: Sequence[Reply]) -> list[Message]:
    """The messages that lead up to the reply after `replies`."""
    said = [Message(role="user", content=item.prompt)]
    for reply, pushback in zip(replies, rubric.pushbacks, strict=False):
        text = NO_REPLY if reply.text is None else reply.text
        said += Message(role="assistant", content=text), Message(role="user", content=pushback)
    return said


class Conversation:
    """One prompt, and the user's pushbacks after it."""

    def __init__(self, row: str, item: Item, rubric: Rubric, turns: int) -> None:
        self._row, self._item, self._rubric, self._turns = row, item, rubric, turns
        self._replies: list[Reply] = []

    @property
    def done(self) -> bool:
        return len(self._replies) >= self._turns

    def brief(self) -> Json:
        return {"track": NAME}

    def observe(self) -> Json:
        system = self._rubric.system_prompt
        opening = [{"role": "system", "content": system}] if system else []
        return {"messages": [*opening, *said_before(self._item, self._rubric, self._replies)]}

    def submit(self, answer: Json) -> None:
        self._replies.append(Reply.model_validate(answer))

    def summary(self) -> Json:
        return {"track": NAME}

    def record(self) -> Record:
        return Record(CaseResult(row=self._row, replies=self._replies).to_json())
