"""Finds the conversation in a saved record: a list of messages, or a request with its response."""

from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from eba.core.flags import flag
from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.traces.messages import add_messages, is_message, result_in
from eba.traces.trace import NoTrace, Trace, value_at

_TIMES = ("timestamp", "created_at", "created", "start_time", "started_at", "date")


class NoMessages(NoTrace):
    """The record may be no trace at all, such as a file of settings."""


def trace_in(record: Any, file: str, place: str, key: str | None) -> Trace:
    if isinstance(record, list):
        record, key = {"messages": record}, None
    if not isinstance(record, dict):
        raise NoMessages("it is no JSON object")
    request, said, answers = _exchange(record, key)
    trace = Trace(file, place, _fields(record, request))
    if instructions := request.get("system") or request.get("instructions"):
        trace.instructions.append(str(result_in(instructions)))
    if isinstance(tools := request.get("tools"), list):
        trace.tools = offered(tools)
    if request.get("previous_response_id") or ("input" in request and request.get("conversation")):
        trace.lose()  # The provider holds what came before.
    add_messages(trace, said + answers if answers else said)
    if not (trace.messages or trace.calls):
        raise NoTrace("it has no message of the user or the agent")
    return trace


def holds_traces(record: Any) -> list[Any] | None:
    """The list within a wrapper such as {"data": [...]}."""
    lists = [each for each in record.values() if isinstance(each, list) and each]
    found = [each for each in lists if _messages_in(each[0]) or _keys_of_messages(each[0])]
    return found[0] if len(found) == 1 else None


def offered(tools: list[Any]) -> dict[str, Json]:
    functions = (each.get("function", each) for each in tools if isinstance(each, dict))
    return {
        each["name"]: {
            "description": each.get("description") or "",
            "parameters": each.get("parameters") or each.get("input_schema") or {},
        }
        for each in functions
        if isinstance(each, dict) and isinstance(each.get("name"), str)
    }


def _exchange(record: Json, key: str | None) -> tuple[Json, list[Any], list[Any]]:
    """The request, its messages, and those of the response."""
    if key:
        if not (said := _messages_in(value_at(record, key))):
            raise NoMessages(f"it has no messages under {quoted(key)}{_hint(record)}")
        return record, said, _answers(record, said)
    for request in (record, record.get("request"), record.get("body"), record.get("input")):
        if isinstance(request, dict) and (said := _asked(request, record)):
            return request, said, _answers(record, said)
    if len(keys := _keys_of_messages(record)) != 1:
        raise NoMessages(f'it has no list of messages under "messages"{_hint(record)}')
    said = _messages_in(record[keys[0]]) or []
    if keys == ["output"]:  # A response alone.
        said = [{"type": "item_reference"}, *said]
    return record, said, []


def _asked(request: Json, record: Json) -> list[Any] | None:
    asked = request.get("input")
    if said := _messages_in(request.get("messages")) or _messages_in(asked):
        return said
    is_answered = isinstance(asked, str) and _answers(record, [])
    return [{"role": "user", "content": asked}] if is_answered else None


def _answers(record: Json, said: list[Any]) -> list[Any]:
    for response in (record.get("response"), record.get("output"), record):
        if isinstance(response, dict) and isinstance(response.get("body"), dict):
            response = response["body"]
        answers = _answers_in(response)
        if answers and answers is not said:
            # Some records hold the whole conversation, and its end again.
            if answers[: len(said)] == said:
                return answers[len(said) :]
            return [] if said[-len(answers) :] == answers else answers
    return []


def _answers_in(response: Any) -> list[Any] | None:
    if not isinstance(response, dict):
        return _messages_in(response) if isinstance(response, list) else None
    match response:
        case {"choices": [{"message": message}, *_]}:
            return [message]
        case {"role": "assistant"}:
            return [response]
        case {"output": list(output)}:
            return _messages_in(output)
    return None


def _messages_in(value: Any) -> list[Any] | None:
    """A table's cell holds them as JSON text."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError, TypeError):
            value = from_json(value)
    return value if isinstance(value, list) and any(map(is_message, value)) else None


def _keys_of_messages(record: Any) -> list[str]:
    return [key for key in record if _messages_in(record[key])] if isinstance(record, dict) else []


def _hint(record: Json) -> str:
    keys = " or ".join(map(quoted, _keys_of_messages(record)[:3]))
    return f"; give {flag('messages')} {keys}" if keys else ""


def _fields(record: Json, request: Json) -> Json:
    named = {
        "id": record.get("trace_id"),
        "model": request.get("model"),
        "time": next(filter(None, map(record.get, _TIMES)), None),
    }
    return named | record
