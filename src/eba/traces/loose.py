"""Gathers a file that has one message a line, or is one list of messages, into conversations."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from eba.core.hashing import Json
from eba.traces.messages import LOST, is_message
from eba.traces.records import keys_of_messages, request_in
from eba.traces.trace import value_at

_IDS = (
    *("conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "threadId"),
    *("chat_id", "chatId", "trace_id", "traceId"),
)
_OF_ONE_MESSAGE = ("role", "type", "content", "parts", "tool_calls", "data", "kwargs")
_BESIDE = ("message", "toolUseResult", "tool_use_result")
_NOTES = ("summary", "file-history-snapshot", "queue-operation")


class LooseMessages:
    def __init__(self) -> None:
        self._open: dict[tuple[str, str | None], list[tuple[int, Json]]] = {}
        self._all: list[tuple[str | None, str, list[tuple[int, Json]]]] = []
        self._last: list[tuple[int, Json]] = []
        self._count = 0
        self._broken: list[int] = []

    def __bool__(self) -> bool:
        return bool(self._all)

    def take(self, place: str, record: Any) -> bool:
        """Whether the record is a message, or else an item among messages."""
        if not isinstance(record, dict) or "messages" in record:
            return False
        if _is_note(record):
            return True
        if is_wrapped := _is_wrapped(record):
            record = _taken_out(record)
            if _is_aside(record) and not record["content"]:
                return True
        if not (
            is_message(record) or (self._all and "type" in record and not keys_of_messages(record))
        ):
            return False
        id = next((str(record[key]) for key in _IDS if record.get(key) is not None), None)
        # Responses' items carry no such id. A file may hold one list after another.
        key = place.partition(", ")[0] if place.startswith("list") else "", id
        known = self._open.get(key) if id or "role" in record or key[0] else self._last
        if not known or _starts_again(record, known[0][1]):
            known = self._open[key] = []
            self._all.append((id, place, known))
            if is_wrapped and (record["role"] == "assistant" or _is_aside(record)):
                known.append((self._count, record | LOST | {"role": None}))  # No prompt was saved.
        known.append((self._count, record))
        self._last, self._count = known, self._count + 1
        return True

    def lose(self) -> None:
        self._broken.append(self._count)

    def conversations(self) -> Iterator[tuple[str, Json]]:
        for id, start, numbered in self._all:
            # A broken line may be of any conversation that surrounds it or stands next to it.
            first, last = numbered[0][0], numbered[-1][0]
            near = self._broken[bisect_left(self._broken, first) :]
            lost = [(at - 0.5, LOST) for at in near if at <= last + 1]
            messages = [each for _, each in sorted([*numbered, *lost], key=lambda each: each[0])]
            fields = {k: v for k, v in numbered[0][1].items() if k not in _OF_ONE_MESSAGE}
            if all(each.get("role") == "assistant" for _, each in numbered):
                messages.insert(0, LOST)
            place = "" if len(self._all) == 1 else f"from {start}"
            yield place, {**fields, "id": id, "messages": messages}


def _is_wrapped(line: Json) -> bool:
    """Whether it holds one message under `message`, as a Claude Code session's lines do."""
    match line.get("message"):
        case {"role": role, "content": _} if "role" not in line:
            is_of_many = line.get("type") == role or not line.keys().isdisjoint(_IDS)
            return is_of_many and request_in(line) is line and not keys_of_messages(line)
    return False


def _taken_out(line: Json) -> Json:
    message = {key: value for key, value in line["message"].items() if key != "stop_reason"}
    if _is_aside(line):
        parts = message["content"] if isinstance(message["content"], list) else []
        message["content"] = [each for each in parts if value_at(each, "type") != "text"]
    return {key: line[key] for key in line if key not in _BESIDE} | message


def _is_aside(line: Json) -> bool:
    """A sub-agent's words, and the harness's own, are no part of the talk with the user."""
    return any(map(line.get, ("isSidechain", "parent_tool_use_id", "isMeta", "isCompactSummary")))


def _is_note(line: Json) -> bool:
    """What such a session keeps between its messages."""
    kind = line.get("type")
    is_note = kind in _NOTES or (kind in ("system", "result") and "subtype" in line)
    return is_note and "role" not in line and not keys_of_messages(line)


def _starts_again(message: Json, first: Json) -> bool:
    """The same system prompt again, or one more response in a file of responses alone."""
    if "stop_reason" in first:
        return True
    roles = (message.get("role"), first.get("role"))
    return roles == ("system", "system") and message.get("content") == first.get("content")
