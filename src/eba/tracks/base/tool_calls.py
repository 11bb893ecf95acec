"""How whatever an agent answers becomes tool calls that can be stored, hashed and replayed."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Number, Real
from typing import Any, NotRequired

from typing_extensions import TypedDict

from eba.agents.capabilities import as_listed
from eba.core.decisions import LONGEST_NAME, unreadable
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.limits import DEEPEST_ARGUMENTS, LONGEST_ARGUMENTS, MOST_CALLS_IN_A_REPLY
from eba.core.replies import shown
from eba.core.reply_json import (
    answers_in,
    broken_objects,
    loose,
    loose_keys,
    without_contradictions,
)
from eba.core.text import clipped

NAME_KEYS = ("tool", "name")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
CALL_KEYS = ("call", "tool_call", "function")
LIST_KEYS = ("calls", "tool_calls")
_MOST_SALVAGED = 30
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class ToolCall(TypedDict):
    tool: str
    arguments: Json


class Call(TypedDict):
    """One call of an answer. If it could not be read, it has an `error` and no tool."""

    tool: str | None
    arguments: Json
    error: NotRequired[str]
    tried: NotRequired[list[ToolCall]]
    """What could be made out of it all the same. That is graded, and never carried out."""


class _Tried(TypedDict, total=False):
    tried: list[ToolCall]


class _Unreadable(ValueError):
    pass


class CallReader(ABC):
    """Checks the shape of an answer. The case checks the tools' names and arguments later."""

    keeps_null = True
    """Otherwise an argument that is null counts as left out."""

    @abstractmethod
    def misplaced(self, call: Mapping[str, Any]) -> list[str]:
        """The keys of a call that belong among its arguments."""

    @abstractmethod
    def salvage(self, call: object) -> ToolCall | None:
        """What can be made out of a call that cannot be read."""

    def __call__(self, answer: object) -> Json:
        raw = answer if isinstance(answer, str) else ""
        found: Sequence[object] = ()
        try:
            found = _in_text(answer) if isinstance(answer, str) else _listed(answer)
            if not 1 <= len(found) <= MOST_CALLS_IN_A_REPLY:
                most = MOST_CALLS_IN_A_REPLY
                raise _Unreadable(f"a reply holds 1 to {most} calls, not {len(found)}")
            calls = [self.read_call(each) for each in found]
        except _Unreadable as error:
            return unreadable(str(error), raw) | self.tried(found or self.broken_calls(raw))
        except Exception as error:  # An agent's own mapping or number may raise anything.
            return unreadable(f"the answer could not be read ({type(error).__name__})", raw)
        if len(calls) == 1 and calls[0]["tool"] is None:
            return unreadable(calls[0]["error"], raw) | self.tried(found)
        return {"type": "tool_calls", "calls": calls}

    def broken_calls(self, text: str) -> Sequence[object]:
        return broken_objects(text)

    def read_call(self, call: object) -> Call:
        try:
            if isinstance(call, Mapping) and not _is_named(call):
                call = _under(call, CALL_KEYS) or call
            if not isinstance(call, Mapping):
                raise _Unreadable(f"expected a tool call, got {shown(call)}")
            tool = _under(call, NAME_KEYS)
            if tool is None and isinstance(call.get("error"), str):
                raise _Unreadable(call["error"])
            if not isinstance(tool, str) or len(tool) > LONGEST_NAME:
                raise _Unreadable('a call needs "tool", the name of a tool')
            if stray := self.misplaced(call):
                raise _Unreadable(f'{shown(stray[0])} belongs under "arguments"')
            return {
                "tool": _plain(tool),
                "arguments": _arguments(_under(call, ARGUMENT_KEYS), keeps_null=self.keeps_null),
            }
        except _Unreadable as error:
            why = clipped(str(error), 400)
            return {"tool": None, "arguments": {}, "error": why, **self.tried([call])}

    def tried(self, calls: Sequence[object]) -> _Tried:
        """It is graded, and never carried out."""
        found: list[ToolCall] = []
        for call in calls[:MOST_CALLS_IN_A_REPLY]:
            with suppress(Exception):  # An agent's own mapping may raise anything.
                found += filter(None, [self.salvage(call)])
        return {"tried": found} if found else {}


def _listed(answer: object) -> Sequence[object]:
    if isinstance(answer, Mapping) and not _is_named(answer):
        answer = _under(answer, LIST_KEYS) or answer
    return answer if isinstance(answer, list | tuple) else [answer]


def _in_text(reply: str) -> Sequence[object]:
    """Calls that follow one another are all meant. With prose between, some may be drafts."""
    try:
        found = answers_in(reply, ("tool", *ARGUMENT_KEYS, *CALL_KEYS, *LIST_KEYS))
    except ValueError as error:
        raise _Unreadable(str(error)) from None
    meant = found.objects if found.are_adjacent else found.objects[-1:]
    if any(each not in meant for each in found.objects):
        raise _Unreadable("the reply holds different calls, with other text between them")
    return [call for each in meant for call in _listed(each)]


def _is_named(fields: Mapping[str, Any]) -> bool:
    return any(key in fields for key in NAME_KEYS)


def _under(fields: Mapping[str, Any], keys: Sequence[str]) -> Any:
    """The value that any of several keys, which mean the same, gives."""
    given = [key for key in keys if fields.get(key) is not None]
    if any(fields[key] != fields[given[0]] for key in given[1:]):
        raise _Unreadable(f"{' and '.join(map(shown, given))} disagree")
    return fields[given[0]] if given else None


def flattened(call: object, depth: int = 0) -> Json:
    if isinstance(call, str) and depth:
        try:
            call = json.loads(call)
        except ValueError:
            call = next(iter(broken_objects(call)), {})
    if not isinstance(call, Mapping) or depth > DEEPEST_ARGUMENTS:
        return {}
    fields, inner = loose_keys(call), dict[str, Any]()
    for key in map(loose, (*CALL_KEYS, *ARGUMENT_KEYS)):
        inner = flattened(fields.get(key), depth + 1) | inner
    return fields | inner | {key: fields[key] for key in NAME_KEYS if key in fields}


def salvaged(value: Any, depth: int = 0) -> Any:
    """As much of a value as JSON can hold, in a small space."""
    number = value
    if isinstance(value, list | tuple | set) and depth < 2:
        listed = sorted(value, key=str) if isinstance(value, set) else value
        return [salvaged(each, depth + 1) for each in listed[:_MOST_SALVAGED]]
    if isinstance(value, Mapping) and depth < 2:
        fields = list(loose_keys(value).items())[:_MOST_SALVAGED]
        return {key[:LONGEST_NAME]: salvaged(each, 2) for key, each in fields}
    if isinstance(value, Number) and not (
        isinstance(value, Real) and abs(number) < LARGEST_INTEGER
    ):
        value = str(value)
    if isinstance(value, str):
        return clipped(_SURROGATE.sub("", value), LONGEST_NAME * (1 if depth else 10))
    return _plain(value) if isinstance(value, Real) else None


def whole_or_salvaged(value: Any) -> Any:
    try:
        return _arguments({"": value}, keeps_null=True)[""]
    except _Unreadable:
        return salvaged(value)


def in_listed_case(value: Any, schema: Json | None) -> Any:
    """A provider that enforces a list of values may still change their letter case."""
    choices = [each for each in (schema or {}).get("anyOf", ()) if each.get("type") != "null"]
    schema = choices[0] if len(choices) == 1 else schema
    if schema and isinstance(value, dict):
        fields = schema.get("properties", {})
        return {name: in_listed_case(each, fields.get(name)) for name, each in value.items()}
    if schema and isinstance(value, list):
        return [in_listed_case(each, schema.get("items")) for each in value]
    return as_listed(value, (schema or {}).get("enum", ()))


def _arguments(given: object, *, keeps_null: bool) -> Json:
    if isinstance(given, str) and given.lstrip().startswith("{"):
        try:
            given = json.loads(given, strict=False, object_pairs_hook=without_contradictions)
        except (ValueError, RecursionError):
            raise _Unreadable("the arguments are not valid JSON") from None
    if not isinstance(given, Mapping | None):
        raise _Unreadable(f"the arguments must be an object, not {shown(given)}")
    plain = _plain(given or {})
    arguments = {key: value for key, value in plain.items() if keeps_null or value is not None}
    if len(json.dumps(arguments, ensure_ascii=False)) > LONGEST_ARGUMENTS:
        raise _Unreadable(f"the arguments are longer than {LONGEST_ARGUMENTS:,} characters")
    return arguments


def _plain(value: Any, depth: int = 0) -> Any:
    """The same value in JSON's own types. Nothing is cut: two keys might then become one."""
    if depth > DEEPEST_ARGUMENTS:
        raise _Unreadable("the arguments are nested too deeply")
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        if _SURROGATE.search(value):
            raise _Unreadable("the call holds text that is not valid Unicode")
        return str.__str__(value)
    if isinstance(value, Real):
        if value < -LARGEST_INTEGER or not value <= LARGEST_INTEGER:
            raise _Unreadable("a number must be finite, and of ordinary size")
        # Canonical JSON does not tell 5.0 from 5, so a replay could not either.
        is_whole = isinstance(value, Integral) or float(value).is_integer()
        return int(float(value)) if is_whole else float(value)
    if isinstance(value, list | tuple):
        return [_plain(each, depth + 1) for each in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {_plain(key): _plain(each, depth + 1) for key, each in value.items()}
    raise _Unreadable(f"the arguments must be plain JSON, and hold a {type(value).__name__}")
