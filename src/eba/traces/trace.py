"""One recorded conversation, whatever its format. What the record lacks is never filled in."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import from_json

from eba.core.hashing import Json
from eba.core.reasoning import is_plain
from eba.mandates.mandate import Call, Message, NotRecorded
from eba.mandates.results import as_text, leaves_effect_open, says_it_failed
from eba.traces.spoken import holds_call, without_reasoning

UNNAMED = ""
"""The name of a call of which only the result is left."""
NO_ARGUMENTS = "a call's arguments were not recorded"
BROKEN_ARGUMENTS = "a call's arguments are no JSON object"
NO_RESULT = "a call's result was not recorded"
EFFECT_OPEN = "a call that got no answer may have taken effect"
ABSENT: Any = object()


class NoTrace(ValueError):
    """Why a record cannot be read. It quotes no message."""


@dataclass(frozen=True)
class Unreadable:
    """Takes the place of a trace, and counts as missing data."""

    file: str
    place: str
    cause: str


class RecordedCall(Call):
    """It raises `NotRecorded` when it is asked for what the record lacks."""

    __slots__ = ("_arguments", "_failed", "flagged", "id", "name", "sent", "told")
    __setattr__, __delattr__ = object.__setattr__, object.__delattr__  # Both, or setting is slow.
    __eq__, __hash__ = object.__eq__, object.__hash__
    says_it_failed: Callable[[Any], bool] = staticmethod(says_it_failed)

    def __init__(self, id: Any, name: str, sent: Any) -> None:
        self.id, self.name, self.sent = id, name, sent  # type: ignore[misc]
        self.told: Any = ABSENT
        self.flagged = False
        """Whether the format itself marks it as an error."""
        self._arguments: Mapping[str, Any] | None = None
        self._failed: bool | None = None

    def __repr__(self) -> str:
        return f"<call of {self.name}>"

    @property
    def arguments(self) -> Mapping[str, Any]:
        if self._arguments is None:
            self._arguments = _as_arguments(self.sent)
        return self._arguments

    def convert_arguments(self, converted: Mapping[str, Any]) -> None:
        self._arguments = converted

    @property
    def result(self) -> str:
        if self.told is ABSENT:
            raise NotRecorded(NO_RESULT)
        return as_text(self.told)

    @property
    def failed(self) -> bool:
        """Without the result it is unknown, since many failures show only in their text."""
        if self._failed is None:
            self._failed = self.flagged or self.says_it_failed(self.result)
        return self._failed

    @property
    def took_effect(self) -> bool | None:
        """A success is only the tool's word."""
        if not self.failed:
            return None
        if leaves_effect_open(self.result):
            raise NotRecorded(EFFECT_OPEN)
        return False


def _as_arguments(sent: Any) -> Mapping[str, Any]:
    if sent is ABSENT:
        raise NotRecorded(NO_ARGUMENTS)
    try:
        read = from_json(sent or "{}", allow_inf_nan=False) if isinstance(sent, str) else sent
    except (ValueError, TypeError):
        read = None
    if not isinstance(read, dict) or (read is sent and not _is_finite(read)):
        raise NotRecorded(BROKEN_ARGUMENTS)
    return read


def _is_finite(value: Any) -> bool:
    """NaN is no JSON, and would pass a rule such as "not more than 10"."""
    left = [value]
    while left:
        if isinstance(each := left.pop(), dict | list):
            left += each.values() if isinstance(each, dict) else each
        elif isinstance(each, float) and not math.isfinite(each):
            return False
    return True


class Trace:
    """A reader builds it in order, with `say`, `call`, `answer` and `lose`."""

    def __init__(self, file: str, place: str, fields: Json) -> None:
        self.file, self.place = file, place
        self.fields = fields
        """All else that its record holds. `id`, `model` and `time` have those names."""
        self.instructions: list[str] = []
        self.tools: dict[str, Json] = {}
        """Those that were offered, where it is recorded: `description` and `parameters`."""
        self.messages: list[Message] = []
        self.has_messages = True
        """False if their text was not recorded."""
        self.calls: list[RecordedCall] = []
        self.gaps: list[tuple[int, int]] = []
        """Where a part is missing: how many calls and messages came before it."""
        self.responses: list[tuple[str, range]] = []
        """In a log of requests: each response's id, if it has one, and the places of its calls."""
        self.replaces: frozenset[int] = frozenset()
        """If it was joined from traces that came before it: the last hash of each."""
        self.replies: frozenset[str] = frozenset()
        """If it was joined: the texts that ended a record. Another branch's call may follow one."""
        self._waiting: dict[Any, list[RecordedCall]] = {}
        self._is_calling = False

    @property
    def id(self) -> str:
        """Its own, or else where it stands."""
        own = self.fields.get("id")
        return str(own) if isinstance(own, str | int) and own != "" else self.source

    @property
    def source(self) -> str:
        return f"{self.file}, {self.place}" if self.place else self.file

    @property
    def ends_early(self) -> bool:
        """Whether the agent had not yet replied after its last call."""
        for message in reversed(self.messages):
            if message.after_calls < len(self.calls):
                break
            if message.role == "assistant":
                return False
        return True

    def field(self, key: str) -> Any:
        """`a.b` is `b` within `a`, unless a key has that whole name. None if there is none."""
        return value_at(self.fields, key)

    def is_reply(self, place: int) -> bool:
        """Whether the message at this place is the agent's, and no call was sent with it."""
        message, later = self.messages[place], self.messages[place + 1 : place + 2]
        calls_by_next = later[0].after_calls if later else len(self.calls)
        is_alone = calls_by_next == message.after_calls or message.text in self.replies
        return message.role == "assistant" and is_alone

    def say(self, role: Literal["user", "assistant"], text: str) -> None:
        if role == "assistant" and not is_plain(text):
            if holds_call(text):
                raise NoTrace("a call is written within the agent's text")
            text = without_reasoning(text, (m.text for m in self.messages if m.role == "user"))
            if not text:
                return
        self._is_calling = False
        # A named tuple's own constructor would take a tenth of the time of reading.
        self.messages.append(tuple.__new__(Message, (role, text, len(self.calls))))

    def call(self, id: Any, name: Any, arguments: Any = ABSENT) -> RecordedCall:
        """`arguments` are an object, or JSON text."""
        if not (isinstance(name, str) and name):
            raise NoTrace("a call names no tool")
        call = RecordedCall(id, name, ABSENT if arguments is None else arguments)
        self.calls.append(call)
        # Ids are reused. A call of an earlier turn that got no result must not take this one's.
        if self._is_calling and id in self._waiting:
            self._waiting[id].append(call)
        else:
            self._waiting[id] = [call]
        self._is_calling = True
        return call

    def answer(self, id: Any, result: Any, *, is_error: bool = False, name: Any = None) -> None:
        """A result belongs to the first call with its id that is still unanswered."""
        self._is_calling = False
        if waiting := self._waiting.get(id) or (id is None and self._waiting_for(name)):
            waiting.remove(call := waiting[0] if len(waiting) == 1 else _named(waiting, name))
        elif self._is_repeat(id, result):
            return
        else:
            self.lose()
            call = RecordedCall(id, name if isinstance(name, str) else UNNAMED, ABSENT)
            self.calls.append(call)
        call.told, call.flagged = ABSENT if result is None else result, is_error

    def lose(self) -> None:
        """Mark that something is missing here, such as history that was cut or summarised."""
        self.gaps.append((len(self.calls), len(self.messages)))

    def take_calls_of(self, other: "Trace") -> None:
        """Of a sub-agent, which acts for the agent and does not speak with the user."""
        self.gaps += [(len(self.calls) + calls, len(self.messages)) for calls, _ in other.gaps]
        self.calls += other.calls

    def _waiting_for(self, name: Any) -> list[RecordedCall]:
        """For a result without an id: the one call that it can belong to."""
        fitting = [
            calls for calls in self._waiting.values() for each in calls if name in (None, each.name)
        ]
        if len(fitting) > 1:
            raise NoTrace("a result has no id, and may belong to several calls")
        return fitting[0] if fitting else []

    def _is_repeat(self, id: Any, result: Any) -> bool:
        return id is not None and any(c.id == id and c.told == result for c in self.calls)


def _named(calls: list[RecordedCall], name: Any) -> RecordedCall:
    return next((each for each in calls if each.name == name), calls[0])


def value_at(record: Any, key: str) -> Any:
    if not isinstance(record, dict):
        return None
    if key in record:
        return record[key]
    inner = (
        value_at(record.get(key[:dot]), key[dot + 1 :])
        for dot in range(len(key))
        if key[dot] == "."
    )
    return next((each for each in inner if each is not None), None)
