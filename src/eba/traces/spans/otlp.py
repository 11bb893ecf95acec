"""Spans as they are saved: OTLP JSON, or what the Python SDK's console exporter prints."""

import base64
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from eba.core.hashing import Json
from eba.traces.trace import NoTrace

_PARENT_IS_REMOTE = 0x200
_DEFAULT_MOST_ATTRIBUTES = 128
_ERRORS = (2, "2", "STATUS_CODE_ERROR", "ERROR")


class Span(NamedTuple):
    trace: str
    id: str
    parent: str
    """Empty if it has none in its own process."""
    remote_parent: str
    name: str
    start: int
    end: int
    attributes: Json
    resource: Json
    has_dropped: bool
    error: str | None


def holds_spans(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    context = record.get("context")
    is_printed = isinstance(context, dict) and "span_id" in context and "attributes" in record
    return (
        is_printed or "resourceSpans" in record or "resource_spans" in record or _is_tempo(record)
    )


def _is_tempo(record: Json) -> bool:
    """Grafana Tempo has another name for the outer list."""
    match record.get("batches"):
        case [{"scopeSpans": _} | {"instrumentationLibrarySpans": _}, *_]:
            return True
    return False


def spans_in(record: Json) -> list[Span]:
    try:
        return [_printed(record)] if "context" in record else list(_batch(record))
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise NoTrace("its spans are not OTLP JSON") from None


def _batch(record: Json) -> Iterator[Span]:
    if "resource_spans" in record:
        record = _in_camel_case(record)
    for source in record.get("resourceSpans") or record.get("batches") or ():
        resource = _attributes((source.get("resource") or {}).get("attributes"))
        for scope in source.get("scopeSpans") or source.get("instrumentationLibrarySpans") or ():
            for span in scope.get("spans") or ():
                attributes, status = _attributes(span.get("attributes")), span.get("status") or {}
                events = (_attributes(each.get("attributes")) for each in span.get("events") or ())
                parent = _id(span.get("parentSpanId") or "")
                is_remote = int(span.get("flags") or 0) & _PARENT_IS_REMOTE
                yield Span(
                    _own_id(span["traceId"]),
                    _own_id(span["spanId"]),
                    "" if is_remote else parent,
                    parent if is_remote else "",
                    str(span.get("name", "")),
                    start := _nanoseconds(span["startTimeUnixNano"]),
                    max(start, _nanoseconds(span.get("endTimeUnixNano") or 0)),
                    attributes,
                    resource,
                    bool(int(span.get("droppedAttributesCount") or 0)),
                    _error(status.get("code"), status.get("message"), attributes, events),
                )


def _printed(span: Json) -> Span:
    attributes, status = span["attributes"] or {}, span.get("status") or {}
    events = (each.get("attributes") or {} for each in span.get("events") or ())
    start, end = (
        _nanoseconds(round(datetime.fromisoformat(span[key]).timestamp() * 1e6) * 1000)
        for key in ("start_time", "end_time")
    )
    return Span(
        _own_id(span["context"]["trace_id"]),
        _own_id(span["context"]["span_id"]),
        _id(span.get("parent_id") or ""),
        "",
        str(span.get("name", "")),
        start,
        end,
        dict(attributes),
        dict((span.get("resource") or {}).get("attributes") or {}),
        len(attributes) >= _DEFAULT_MOST_ATTRIBUTES,  # This form does not say.
        _error(status.get("status_code"), status.get("description"), attributes, events),
    )


def _error(code: Any, message: Any, attributes: Json, events: Iterator[Json]) -> str | None:
    if code not in _ERRORS and not attributes.get("error.type"):
        return None
    raised = (each.get(f"exception.{key}") for each in events for key in ("type", "message"))
    said = (attributes.get("error.type"), str(message or "").partition("\n")[0], *raised)
    return " ".join(str(each) for each in said if each)


def _nanoseconds(value: Any) -> int:
    if not 0 <= (time := int(value)) < 2**63:
        raise ValueError
    return time


def _id(text: str) -> str:
    """OTLP asks for hex, but Protocol Buffers' own JSON has base64."""
    if text.endswith("="):
        text = base64.urlsafe_b64decode(text).hex()
    text = text.lower().removeprefix("0x")
    return text if text.strip("0") else ""


def _own_id(text: str) -> str:
    if not (id := _id(text)):
        raise ValueError
    return id


def _attributes(pairs: list[Json] | None) -> Json:
    return {str(each["key"]): _value(each.get("value") or {}) for each in pairs or ()}


def _value(typed: Json) -> Any:
    for kind, value in typed.items():
        if kind == "arrayValue":
            return [_value(each or {}) for each in value.get("values") or ()]
        if kind == "kvlistValue":
            return _attributes(value.get("values"))
        return int(value) if kind == "intValue" else value
    return None


def _in_camel_case(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key[0] + key.title().replace("_", "")[1:]: _in_camel_case(each)
            for key, each in value.items()
        }
    return list(map(_in_camel_case, value)) if isinstance(value, list) else value
