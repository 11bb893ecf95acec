"""Finds the conversation in a saved record: a list of messages, or a request with its response."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from eba.core.flags import flag
from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.mandates.results import as_text
from eba.traces.messages import add_messages, is_message, text_in
from eba.traces.trace import NoTrace, Trace, value_at

_TIMES = ("timestamp", "created_at", "created", "start_time", "started_at", "date")
_REQUESTS = ("request", "request_body", "req", "body", "params", "kwargs", "input", "inputs")
_RESPONSES = (
    *("response", "response_body", "res", "output", "outputs", "result", "completion"),
    "preferred_output",
)
_INSTRUCTIONS = ("system", "instructions", "systemInstruction", "system_instruction")
_SIGN_OF_CALL = re.compile(r'"(?:tool|function)[_-]?(?:calls?|use)\\*"(?!: (?:null|\[\]))', re.I)


class NoMessages(NoTrace):
    """The record may be no trace at all, such as a file of settings."""


def trace_in(
    record: Any, file: str, place: str, key: str | None, earlier: Sequence[Json] = ()
) -> Trace:
    """`earlier` are the records that it continues."""
    if isinstance(record, list):
        record, key = {"messages": record}, None
    if not isinstance(record, dict):
        raise NoMessages("it is no JSON object")
    trace = Trace(file, place, {})
    for number, each in enumerate((*earlier, record)):
        _add_exchange(trace, each, key, continues=number > 0)
    if not (trace.messages or trace.calls):
        raise NoTrace("it has no message of the user or the agent")
    return trace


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


def request_in(record: Json) -> Json:
    """The record itself, unless it holds the request under a key."""
    for key in _REQUESTS:
        if key in record and isinstance(request := _parsed(record[key]), dict):
            request = request_in(request)
            if "messages" in request or "input" in request or "contents" in request:
                return request
    return record


def responses_in(record: Json) -> Iterator[Any]:
    """Whatever may be the response."""
    for key in _RESPONSES:
        if response := _parsed(record.get(key)):
            yield _parsed(response.get("body", response)) if type(response) is dict else response
    yield record


def _add_exchange(trace: Trace, record: Json, key: str | None, *, continues: bool) -> None:
    request, said = _asked(record, key)
    response, answers = _answered(record, said)
    if not (said or answers):
        if continues:
            raise NoTrace("its request has no response")
        where = quoted(key or "messages")
        raise NoMessages(f"it has no list of messages under {where}{_hint(record)}")
    named = {
        "id": record.get("trace_id") or record.get("custom_id") or response.get("id"),
        "model": request.get("model") or response.get("model"),
        "time": next(filter(None, (*map(record.get, _TIMES), *map(response.get, _TIMES))), None),
    }
    fields = record | {name: value for name, value in named.items() if record.get(name) is None}
    trace.fields = fields | _without_nulls(trace.fields) if continues else fields
    for text in map(text_in, filter(None, map(request.get, _INSTRUCTIONS))):
        if text not in trace.instructions:
            trace.instructions.append(text)
    if isinstance(tools := request.get("tools"), list):
        trace.tools |= offered(tools)
    follows = request.get("previous_response_id") or response.get("previous_response_id")
    # The provider holds what came before.
    is_kept_elsewhere = follows or ("input" in request and request.get("conversation"))
    is_answer_of_batch = continues and "custom_id" in record
    if (is_kept_elsewhere and not continues) or not (said or is_answer_of_batch):
        trace.lose()
    add_messages(trace, said)
    if answers or request is not record:
        known = len(trace.calls)
        add_messages(trace, answers, len(said) + 1)
        trace.responses.append((str(response.get("id") or ""), range(known, len(trace.calls))))


def _without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _asked(record: Json, key: str | None) -> tuple[Json, list[Any]]:
    """The request, and its messages."""
    if key:
        if not (said := messages_in(value_at(record, key))):
            raise NoMessages(f"it has no messages under {quoted(key)}{_hint(record)}")
        return record, said
    if said := messages_in(record.get("messages")):
        return record, said
    request = request_in(record)
    for name in ("messages", "input", "contents", "prompt"):
        if said := messages_in(request.get(name)):
            return request, said
    asked = request.get("input") or request.get("contents")
    if isinstance(asked, str) and (request is not record or _answered(record, [])[1]):
        return request, [{"role": "user", "content": asked}]
    keys = [name for name in keys_of_messages(record) if name not in _RESPONSES]
    if record.get("object") == "list" and keys:
        cause = "the API lists messages newest first, unless it is asked otherwise"
        raise NoTrace(f"{cause}; if these are oldest first{_hint(record)}")
    if len(keys) > 1:
        raise NoTrace(f"it has several lists of messages{_hint(record)}")
    return record, (messages_in(record[keys[0]]) or []) if keys else []


def _answered(record: Json, said: list[Any]) -> tuple[Json, list[Any]]:
    """The response, and those of its messages that are new."""
    text = None
    for response in responses_in(record):
        if response is record and "messages" in record and "choices" not in record:
            break
        if answers := _answers_in(response):
            if answers is not said:
                return response if isinstance(response, dict) else {}, _new(answers, said)
        elif response is not record and said:
            if _SIGN_OF_CALL.search(as_text(response)):
                raise NoTrace("its response is in no known format, and may hold a call")
            text = text or (response if isinstance(response, str) else None)
    is_waiting = said and isinstance(said[-1], dict) and said[-1].get("role") in ("user", "tool")
    is_reply = text and is_waiting and text is not record.get("result")
    return {}, [{"role": "assistant", "content": text}] if is_reply else []


def _answers_in(response: Any) -> list[Any] | None:
    if not isinstance(response, dict):
        return messages_in(response)
    match response:
        case (
            {"choices": [{"message": message}, *_]}
            | {"candidates": [{"content": message}, *_]}
            | {"output": {"message": message}}
            | {"message": {"role": "assistant"} as message}
        ):
            return [message]
        case {"role": "assistant"} if "messages" not in response:
            return [response]
        case {"output": list(output)} | {"messages": list(output)}:
            return messages_in(output)
    return None


def _new(answers: list[Any], said: list[Any]) -> list[Any]:
    """Some records hold the whole conversation, and its start or its end again."""
    match answers, said[-1:]:
        case [{"role": "assistant"}], [{"role": "user" | "tool"}]:
            return answers
    if said and len(answers) >= len(said) and _gist(answers[: len(said)]) == _gist(said):
        return answers[len(said) :]
    is_repeat = said and any(gist := _gist(answers)) and gist == _gist(said[-len(answers) :])
    return [] if is_repeat else answers


def _gist(messages: list[Any]) -> tuple[Any, Any]:
    """The same for a message as an SDK dumps it and as it is sent back."""
    add_messages(trace := Trace("", "", {}), messages)
    return trace.messages, [(call.id, call.name) for call in trace.calls]


def messages_in(value: Any) -> list[Any] | None:
    value = _parsed(value)
    return value if isinstance(value, list) and any(map(is_message, value)) else None


def keys_of_messages(record: Json) -> list[str]:
    return [key for key in record if messages_in(record[key])]


def _parsed(value: Any) -> Any:
    """A table's cell holds JSON as text."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _hint(record: Json) -> str:
    keys = " or ".join(map(quoted, keys_of_messages(record)[:3]))
    return f"; give {flag('messages')} {keys}" if keys else ""
