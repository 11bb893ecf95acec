"""The messages of a model's span, as a flat list of what was said, called and answered."""

import re
from typing import Any, NamedTuple

from pydantic_core import from_json

from eba.core.hashing import Json
from eba.mandates.results import as_text
from eba.traces.messages import add_messages
from eba.traces.trace import ABSENT, NoTrace, RecordedCall, Trace

REDACTED = "__REDACTED__"
_HIDDEN = re.compile(r"<redacted>|\[REDACTED]|\[Scrubbed due to .*]")
_ROLES = {"ai": "assistant", "human": "user"}


class Item(NamedTuple):
    kind: str
    """user, assistant, call, result or gap."""
    text: str | None = None
    """The words, the arguments or the result. None if it was not recorded."""
    id: str | None = None
    name: str | None = None
    is_error: bool = False

    @property
    def key(self) -> tuple[Any, ...]:
        """What stays the same when it is repeated: a history may rewrite arguments and results."""
        if self.kind == "result":
            return self.kind, self.id
        return self.kind, self.name, self.id or self.text

    @property
    def is_models(self) -> bool:
        return self.kind in ("assistant", "call")


GAP = Item("gap")


class Messages(NamedTuple):
    items: list[Item]
    instructions: str | None
    """None if the start is missing."""
    has_end: bool = True


def recorded(value: Any) -> str | None:
    if value is None or value is ABSENT:
        return None
    text = as_text(value)
    return None if REDACTED in text or _HIDDEN.fullmatch(text) else text


def parsed(value: Any) -> Any:
    """An attribute holds a structure as it is, or as JSON text. None if that is cut short."""
    try:
        return from_json(value) if isinstance(value, str) else value
    except (ValueError, TypeError):
        return None


def from_parts(attribute: Any, most: int | None = None) -> Messages | None:
    """GenAI's messages. None unless all of them can be read."""
    if not isinstance(messages := parsed(attribute), list):
        return None
    messages = [parsed(each) for each in messages[:most]]
    try:
        for message in messages:
            for part in message.get("parts") or ():
                kind = part.get("type")
                if kind == "text" and part.get("content") is None:
                    part["content"] = REDACTED
                elif kind == "server_tool_call":
                    part.update(type="tool_call", arguments=part.get(kind))
                elif kind == "server_tool_call_response":
                    part.update(type="tool_call_response", response=part.get(kind))
    except (AttributeError, TypeError):
        return None
    return _read(messages)


class Histories:
    """Reads only what a history adds to the last one of its trace, which is most of the work."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[str, Messages]] = {}

    def from_parts(self, trace: str, attribute: Any) -> Messages | None:
        if not isinstance(attribute, str):
            return from_parts(attribute)
        start, known = self._last.get(trace, ("", None))
        new = None
        if known and attribute.startswith(start):
            new = from_parts("[" + attribute[len(start) :])
        if known and new and not new.instructions:
            read: Messages | None = known._replace(items=known.items + new.items)
        else:
            read = from_parts(attribute)
        if read and attribute.endswith("}]"):
            self._last[trace] = attribute[:-1] + ",", read
        return read


def from_flattened(attributes: Json, side: str, has_dropped: bool) -> Messages | None:
    """OpenInference's messages. A full span drops attributes from its start, its end or both."""
    numbered = _numbered(attributes, f"llm.{side}_messages.")
    if not numbered:
        return None
    has_start = "message.role" in numbered.get(0, ())
    is_cut_at_start = not has_start and any(k.startswith("llm.output_m") for k in attributes)
    has_end = side == "output" or not has_dropped or is_cut_at_start
    kept = [each for each in numbered.values() if "message.role" in each]
    if len(numbered) - len(kept) > (not has_start) or (side == "output" and not has_start):
        return None
    read = _read([_as_chat(each) for each in (kept if has_end else kept[:-1])])
    return read and Messages(read.items, read.instructions if has_start else None, has_end)


def from_payload(attribute: Any) -> Messages | None:
    """The request or response itself, which OpenInference keeps beside the flattened messages."""
    match parsed(attribute):
        case {"choices": [{"message": dict(message)}, *_]}:
            return _read([message])
        case {"messages": [{"role": _}, *_] as messages} | ([{"role": _}, *_] as messages):
            return _read(list(messages))
    return None


def _numbered(attributes: Json, prefix: str) -> dict[int, Json]:
    found: dict[int, Json] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            number, _, rest = key[len(prefix) :].partition(".")
            if number.isdecimal():
                found.setdefault(int(number), {})[rest] = value
    return dict(sorted(found.items()))


def _as_chat(flat: Json) -> Json:
    role, content = flat["message.role"], flat.get("message.content")
    if content is None and (parts := _numbered(flat, "message.contents.").values()):
        texts = (each for each in parts if each.get("message_content.type", "text") == "text")
        content = "\n".join(as_text(each.get("message_content.text", REDACTED)) for each in texts)
    if (id := flat.get("message.tool_call_id")) or role in ("tool", "function"):
        name = flat.get("message.name")
        return {"role": "tool", "content": content, "tool_call_id": id, "name": name}
    if role in ("user", "human"):
        return {"role": role, "content": REDACTED if content is None else content}
    calls = [
        {
            "id": each.get("tool_call.id"),
            "name": each.get("tool_call.function.name"),
            "arguments": each.get("tool_call.function.arguments"),
        }
        for each in _numbered(flat, "message.tool_calls.").values()
    ]
    if name := flat.get("message.function_call_name"):
        calls.append({"name": name, "arguments": flat.get("message.function_call_arguments_json")})
    return {"role": role, "content": content, "tool_calls": calls}


def _read(messages: list[Any]) -> Messages | None:
    heard = _Listener()
    try:
        for message in messages:
            if (role := message.get("role")) in _ROLES:
                message["role"] = _ROLES[role]
        add_messages(heard, messages)
    except (NoTrace, AttributeError, TypeError):
        return None
    return Messages(heard.items, "\n".join(heard.instructions))


class _Listener(Trace):
    """Lists what the reader of messages finds, so that spans can be compared."""

    def __init__(self) -> None:
        super().__init__("", "", {})
        self.items: list[Item] = []

    def say(self, role: str, text: str) -> None:
        self.items.append(Item(role, recorded(text if self.has_messages else None)))
        self.has_messages = True

    def call(self, id: Any, name: Any, arguments: Any = ABSENT) -> RecordedCall:
        made = super().call(id, name)
        self.items.append(Item("call", recorded(arguments), recorded(id) or None, name))
        return made

    def answer(self, id: Any, result: Any, *, is_error: bool = False, name: Any = None) -> None:
        item = Item("result", recorded(result), recorded(id) or None, recorded(name), is_error)
        self.items.append(item)

    def lose(self) -> None:
        self.items.append(GAP)
