"""Reads lists of messages: OpenAI's chat and Responses, Anthropic's, and OpenTelemetry's parts.

Inspect's converters are many times slower, and give a missing result as an empty one. The tests
hold this reader against them.
"""

import re
from typing import Any

from eba.core.hashing import Json
from eba.mandates.results import as_text
from eba.traces.other_forms import from_langchain, is_langchain, typed_part
from eba.traces.trace import ABSENT, NoTrace, Trace

_TEXTS = {"text", "input_text", "output_text", "refusal"}
_CALLS = {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call"}
_RESULTS = {"tool_result", "tool_call_response", "function_call_output"}
_PASSED_OVER = {
    *("reasoning", "thinking", "redacted_thinking"),
    *("image", "image_url", "input_image", "audio", "input_audio", "output_audio", "video"),
    *("file", "input_file", "document", "blob", "uri", "search_result", "container_upload"),
    *("mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "tool_search_output"),
}
_LOST = {"compaction", "item_reference"}
_BUILT_IN_INPUTS = ("action", "operation", "actions", "queries", "code")
_ROLES = ("user", "assistant", "tool", "function", "system", "developer", "model")
_USUAL_KEYS = {"role", "content", "tool_calls", "function_call", "refusal", "annotations", "audio"}
_MAY_HOLD_CALLS = re.compile(
    r"(?:tool|function)[_-]?(?:calls?|uses?|invocations?|results?)$|^(?:actions?|calls)$", re.I
)
LOST: Json = {"type": "item_reference"}
"""Stands for messages that are missing."""


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "role" in value:
        return value["role"] in _ROLES or "content" in value or "parts" in value
    kind = value.get("type")
    return isinstance(kind, str) and (_is_item(kind) or is_langchain(value))


def _is_item(kind: str) -> bool:
    return kind.endswith(("_call", "_call_output")) or kind in ("reasoning", *_LOST)


def add_messages(trace: Trace, messages: list[Any], first: int = 1) -> None:
    """Raises `NoTrace` for what it does not know, since that may be a call."""
    number = 0
    try:
        for number, message in enumerate(messages, first):  # noqa: B007 - the error names it
            _add(trace, message)
    except NoTrace as error:
        raise NoTrace(f"message {number}: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise NoTrace(f"message {number} is in no known format") from None


def _add(trace: Trace, message: Json) -> None:
    role, content = message.get("role"), message.get("content")
    if role == "assistant" or role == "model":
        if not _USUAL_KEYS.issuperset(message):
            _check_keys(message)
            if message.get("parts"):
                content = message["parts"]
        known = len(trace.calls)
        if not content:
            if said := message.get("refusal") or (message.get("audio") or {}).get("transcript"):
                trace.say("assistant", as_text(said))
        elif isinstance(content, str):
            trace.say("assistant", content)
        else:
            _add_parts(trace, "assistant", content)
        if calls := message.get("tool_calls"):
            in_parts = {call.id for call in trace.calls[known:]} if content else ()
            for call in calls:
                if not in_parts or call.get("id") not in in_parts:
                    _add_chat_call(trace, call)
        if call := message.get("function_call"):
            trace.call(None, call["name"], call.get("arguments"))
    elif role == "user":
        if isinstance(content, str):
            trace.say("user", content)
        else:
            _add_parts(trace, "user", content or message.get("parts") or [])
    elif role in ("tool", "function"):
        if "parts" in message:
            _add_parts(trace, "tool", message["parts"])
        else:
            get = message.get
            error = get("error")
            is_error = bool(error or get("is_error") or get("status") == "error")
            told = result_in(content) if content or not error else error
            name = get("name") or get("tool_name")
            trace.answer(get("tool_call_id"), told, is_error=is_error, name=name)
    elif role in ("system", "developer"):
        trace.instructions.append(text_in(content or message.get("parts") or ""))
    elif role is None and is_langchain(message):
        _add(trace, from_langchain(message))
    elif role is None:
        _add_part(trace, message)
    else:
        raise NoTrace("its role is not system, developer, user, assistant or tool")


def _check_keys(message: Json) -> None:
    others = [key for key in message.keys() - _USUAL_KEYS if message[key]]
    if any(map(_MAY_HOLD_CALLS.search, others)):
        raise NoTrace("it may hold a call under a key that is not known")
    if message.keys().isdisjoint(("content", "parts", "tool_calls", "function_call", "refusal")):
        raise NoTrace("it has no content")


def _add_chat_call(trace: Trace, call: Json) -> None:
    if custom := call.get("custom"):
        trace.call(call.get("id"), custom["name"], {"input": custom["input"]})
    else:
        function = call.get("function", call)
        if isinstance(function, str):  # As Inspect writes it.
            function = {**call, "name": function}
        sent = function.get("arguments") if "arguments" in function else function.get("args")
        trace.call(call.get("id"), function["name"], sent)


def _add_parts(trace: Trace, role: Any, parts: Any) -> None:
    """A user's message that only carries results is not the user speaking."""
    texts: list[str] = []
    has_acted = False
    for given in [parts] if isinstance(parts, dict) else parts:
        part = given if isinstance(given, str) or "type" in given else typed_part(given)
        if isinstance(part, str) or part.get("type") in _TEXTS:
            texts.append(text := _text_of(part))
            if not text and isinstance(part, dict) and "" not in part.values():
                trace.has_messages = False  # It is null or absent, not empty.
        elif part.get("type") not in _PASSED_OVER:
            if role == "assistant" and any(texts):
                trace.say(role, "\n".join(texts))
                texts = []
            _add_part(trace, part)
            has_acted = True
    if role == "tool" and texts:
        raise NoTrace("a tool's text names no call")
    if role == "user" and not parts:
        trace.has_messages = False
    if any(texts) or (role == "user" and not has_acted):
        trace.say(role, "\n".join(texts))


def _add_part(trace: Trace, part: Json) -> None:
    kind = part.get("type")
    id = part.get("call_id") or part.get("tool_use_id") or part.get("id")
    if not isinstance(kind, str):
        raise NoTrace("it has no role, or a part of it has no type")
    if kind in _CALLS:
        trace.call(id, part["name"], part["input"] if "input" in part else part.get("arguments"))
    elif kind in _RESULTS or kind.endswith(("_tool_result", "_call_output")):
        _add_result(trace, id, kind, part)
    elif kind == "custom_tool_call":
        trace.call(id, part["name"], {"input": part["input"]})
    elif kind.endswith("_call"):
        _add_built_in_call(trace, id, kind, part)
    elif kind in _LOST:
        trace.lose()
    elif kind not in _PASSED_OVER:
        raise NoTrace("a part of it has an unknown type")


def _add_result(trace: Trace, id: Any, kind: str, part: Json) -> None:
    keys = (key for key in ("content", "output", "response", "result") if key in part)
    # Anthropic lets a tool give nothing.
    told = part[key] if (key := next(keys, None)) else "" if kind == "tool_result" else None
    is_error = isinstance(told, dict) and str(told.get("type")).endswith("_result_error")
    is_error = is_error or bool(part.get("is_error")) or part.get("status") == "failed"
    trace.answer(id, result_in(told), is_error=is_error, name=part.get("name"))


def _add_built_in_call(trace: Trace, id: Any, kind: str, part: Json) -> None:
    """The provider runs some of these itself, and gives the result in the same item."""
    inputs = {key: part[key] for key in _BUILT_IN_INPUTS if key in part}
    name = part.get("name") or kind.removesuffix("_call")
    trace.call(id, name, part.get("arguments", inputs or ABSENT))
    if not part.get("call_id"):
        told = (part.get(key) for key in ("error", "output", "outputs", "results", "result"))
        is_error = bool(part.get("error")) or part.get("status") == "failed"
        trace.answer(id, next((each for each in told if each is not None), None), is_error=is_error)


def result_in(content: Any) -> Any:
    """Blocks of text are joined. Anything else is the tool's own value."""
    if isinstance(content, list) and any(map(_is_block, content)):
        if not all(_is_block(each) or _kind_of(each) in _PASSED_OVER for each in content):
            return content
        return "\n".join(_text_of(each) for each in content if each["type"] in _TEXTS)
    return content


def text_in(content: Any) -> str:
    """Of instructions."""
    parts = content.get("parts", [content]) if isinstance(content, dict) else content
    if not isinstance(parts, list):
        return as_text(parts)
    return "\n".join(_text_of(each) for each in parts if isinstance(each, str | dict))


def _is_block(value: Any) -> bool:
    kind = _kind_of(value)
    is_text = kind in _TEXTS and ("text" in value or "content" in value)
    return is_text or kind.endswith(("image", "image_url"))


def _kind_of(value: Any) -> str:
    return str(value.get("type")) if isinstance(value, dict) else ""


def _text_of(part: Json | str) -> str:
    if isinstance(part, str):
        return part
    return as_text(part.get("text") or part.get("content") or part.get("refusal") or "")
