"""Restates the messages of Gemini, Bedrock and LangChain in forms that `messages.py` reads."""

from typing import Any

from eba.core.hashing import Json
from eba.traces.trace import NoTrace

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
_MEDIA = ("inlineData", "inline_data", "fileData", "file_data", "image", "document", "video")
_UNSAID = ("thought", "reasoningContent", "cachePoint", *_MEDIA)


def typed_part(part: Json) -> Json:
    """Gemini and Bedrock name a part by its key. Gemini's SDK writes the other keys as null."""
    if call := part.get("functionCall") or part.get("function_call"):
        sent = call.get("args") or {}
        return {"type": "tool_use", "id": call.get("id"), "name": call["name"], "input": sent}
    if call := part.get("toolUse"):
        return {**call, "type": "tool_use", "id": call["toolUseId"]}
    if result := part.get("functionResponse") or part.get("function_response"):
        told = result.get("response")
        if isinstance(told, dict) and list(told) in (["output"], ["result"], ["content"]):
            [told] = told.values()  # It must be an object, so text is wrapped.
        return {**result, "type": "tool_result", "content": told}
    if result := part.get("toolResult"):
        blocks = [each.get("json", each.get("text", "")) for each in result["content"]]
        is_text = all(isinstance(each, str) for each in blocks)
        return {
            "type": "tool_result",
            "id": result["toolUseId"],
            "content": "\n".join(blocks) if is_text else blocks[0] if len(blocks) == 1 else blocks,
            "is_error": result.get("status") == "error",
        }
    if any(map(part.get, _UNSAID)):
        return {"type": "reasoning"}
    if isinstance(part.get("text"), str):
        return {"type": "text", "text": part["text"]}
    raise NoTrace("a part of it has no type")


def is_langchain(message: Json) -> bool:
    return _langchain(message)[0] is not None


def from_langchain(message: Json) -> Json:
    role, body = _langchain(message)
    content, extra = body.get("content"), body.get("additional_kwargs") or {}
    calls = [*(body.get("tool_calls") or ()), *(body.get("invalid_tool_calls") or ())]
    calls = calls or extra.get("tool_calls") or []
    if role == "assistant" and isinstance(content, list):  # It repeats the provider's own parts.
        ids = {call.get("id") for call in calls} - {None}
        content = [each for each in content if _id_of(each) not in ids]
    kept = {key: body.get(key) for key in ("tool_call_id", "name", "status")}
    calling = {"tool_calls": calls, "function_call": None if calls else extra.get("function_call")}
    return {"role": role, "content": content, **kept, **calling}


def _langchain(message: Json) -> tuple[str | None, Json]:
    """As `model_dump`, `messages_to_dict` or `dumpd` writes it."""
    body = message.get("kwargs" if "lc" in message else "data", message)
    if not (isinstance(body, dict) and "content" in body):
        return None, message
    kind = body.get("type") or message.get("type")
    return _ROLES.get(kind) if isinstance(kind, str) else None, body


def _id_of(part: Any) -> Any:
    return part.get("call_id") or part.get("id") if isinstance(part, dict) else None
