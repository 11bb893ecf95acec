"""Writes OpenAI messages as the spans that an instrumented agent would have left."""

import json
from itertools import count

_numbers = count(1)


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(typed, value))}}
    kinds = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}
    if value is None:
        return {}
    return {kinds[type(value)]: str(value) if type(value) is int else value}


def pairs(attributes):
    return [{"key": key, "value": typed(value)} for key, value in attributes.items()]


def span(attributes, start, end=None, parent=None, **more):
    number = next(_numbers)
    return {
        "traceId": parent["traceId"] if parent else f"{number:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": parent["spanId"] if parent else "",
        "name": "span",
        "startTimeUnixNano": str(1_800_000_000 * 10**9 + start),
        "endTimeUnixNano": str(1_800_000_000 * 10**9 + (end or start + 5)),
        "attributes": pairs(attributes),
        **more,
    }


def batch(spans):
    resource = {"attributes": pairs({"service.name": "shop"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


def save(path, spans, size=50):
    """As the Collector's file exporter does."""
    batches = (batch(spans[at : at + size]) for at in range(0, len(spans), size))
    path.write_text("".join(json.dumps(each) + "\n" for each in batches))
    return path


def in_parts(message, result="response"):
    role, text = message["role"], message.get("content")
    if role == "tool":
        part = {"type": "tool_call_response", "id": message["tool_call_id"], result: text}
        return {"role": role, "parts": [part]}
    calls = message.get("tool_calls") or ()
    parts = [{"type": "text", "content": text}] if text else []
    parts += [{"type": "tool_call", "id": each["id"], **each["function"]} for each in calls]
    return {"role": role, "parts": parts}


def genai_model(asked, gave, write=json.dumps, result="response"):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "small",
        "gen_ai.input.messages": write([in_parts(each, result) for each in asked]),
        "gen_ai.output.messages": write([in_parts(gave)]),
    }


def structured_model(asked, gave):
    return genai_model(asked, gave, list, "result")


def genai_tool(call, result):
    return {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": call["function"]["name"],
        "gen_ai.tool.call.id": call["id"],
        "gen_ai.tool.call.arguments": call["function"]["arguments"],
        "gen_ai.tool.call.result": result,
    }


def openinference_model(asked, gave):
    flat = {"openinference.span.kind": "LLM", "llm.model_name": "small"}
    for side, messages in (("input", asked), ("output", [gave])):
        for number, message in enumerate(messages):
            at = f"llm.{side}_messages.{number}.message"
            keys = ("role", "content", "tool_call_id")
            flat |= {f"{at}.{key}": message[key] for key in keys if message.get(key)}
            for place, call in enumerate(message.get("tool_calls") or ()):
                of = f"{at}.tool_calls.{place}.tool_call"
                flat[f"{of}.id"] = call["id"]
                flat |= {f"{of}.function.{key}": value for key, value in call["function"].items()}
    return flat


def openinference_tool(call, result):
    return {
        "openinference.span.kind": "TOOL",
        "tool.name": call["function"]["name"],
        "input.value": call["function"]["arguments"],
        "output.value": result,
    }


def as_spans(messages, model=genai_model, tool=None, parent=None, start=0, shown=list, **more):
    """Without a parent, each span is a trace of its own. `shown` trims the history."""
    spans, waiting = [], []
    for place, message in enumerate(messages):
        time = start + 100 * place
        if message["role"] == "assistant":
            waiting = list(message.get("tool_calls") or ())
            spans.append(span(model(shown(messages[:place]), message) | more, time, parent=parent))
        elif message["role"] == "tool" and tool:
            call = next(each for each in waiting if each["id"] == message["tool_call_id"])
            spans.append(span(tool(call, message["content"]) | more, time, parent=parent))
    return spans


def under_root(messages, *forms, **more):
    root = span({"gen_ai.operation.name": "invoke_agent", "tier": "gold"}, 0, 10**6)
    return [*as_spans(messages, *forms, parent=root, **more), root]
