"""What a provider sent back: a finished reply, a reply cut off, a refusal, or its own failure."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from inspect_ai.model import ChatMessage, ContentReasoning, ContentText, ModelOutput
from inspect_ai.tool import ToolCall

from eba.agents.contract import Usage
from eba.core.hashing import Json
from eba.core.limits import LONGEST_REPLY
from eba.core.reasoning import reasoning_in, split_reasoning
from eba.core.replies import is_provider_error
from eba.core.reply_json import broken_objects
from eba.core.text import clipped

REFUSED = "the model or its provider refused to answer"
CUT_OFF = "the reply was cut off at the token limit"
EMPTY = "the reply was empty"
NO_ENDING = "the provider did not say that the reply was finished"

_NO_CONTENT = "(no content)"
"""What Inspect writes where a provider sent nothing."""
_OTHER_WORDS_FOR_STOP = {"complete", "end_turn", "eos_token", "stop", "stop_sequence", "tool_use"}
_START_OF_A_CALL = re.compile(r'\{\s*"(?:tool|name|arguments)"\s*:')


@dataclass(frozen=True)
class Call:
    sent: list[ChatMessage]
    output: ModelOutput
    usage: Usage

    def with_cap(self, token_cap: int | None) -> "Call":
        return replace(self, usage=self.usage.model_copy(update={"token_cap": token_cap}))

    @cached_property
    def text(self) -> str:
        """The answer, without the model's reasoning or its remarks on the way there."""
        remarks = [each for each in _parts(self.output) if _is_commentary(each)]
        if not remarks:
            return self.all_text
        texts = (each for each in _parts(self.output) if isinstance(each, ContentText))
        return "\n".join(each.text for each in texts if not _is_commentary(each))

    @property
    def all_text(self) -> str:
        """With those remarks, which a user is shown while tools are called."""
        return "" if self.output.completion == _NO_CONTENT else self.output.completion

    @property
    def tool_calls(self) -> list[ToolCall]:
        return self.output.message.tool_calls or []

    @property
    def whole_calls_in_text(self) -> list[Json]:
        """Of JSON that was cut off. With prose around them, they may be drafts."""
        whole: list[Json] = []
        if broken_objects(self.text):
            text, place = split_reasoning(self.text).ending, 0
            with suppress(ValueError, RecursionError):
                while start := _START_OF_A_CALL.search(text, place):
                    call, place = json.JSONDecoder(strict=False).raw_decode(text, start.start())
                    whole.append(call)
        return whole

    @property
    def messages(self) -> list[ChatMessage]:
        return [*self.sent, self.output.message]

    @property
    def is_cut_off(self) -> bool:
        return self.output.stop_reason == "max_tokens" and not _is_whole_json(self.text)

    @property
    def is_refusal(self) -> bool:
        """Providers do not say alike whether the model declined or a filter did, so both count."""
        return self.output.stop_reason == "content_filter" or any(
            isinstance(each, ContentText) and each.refusal and each.text
            for each in _parts(self.output)
        )

    def require_whole(self) -> None:
        """For a caller that asks again after a reply that it cannot use."""
        if self.is_refusal or self.is_cut_off:
            raise ValueError(REFUSED if self.is_refusal else "it was cut off at the token limit")


def provider_problem(call: Call, response: Json) -> str | None:
    """Why this is no reply. Inspect drops some signs of that, so `response` is the provider's."""
    output = call.output
    if not output.choices:
        return output.error or "the response held no reply"
    choice = _first(response.get("choices") or response.get("candidates"))
    reason = _field(choice, "finish_reason") or response.get("stop_reason")
    if "RECITATION" in str(reason) or _is_feedback_without_a_block(response):
        return f"the provider withheld the reply ({reason or 'no reason given'})"
    if call.is_refusal:
        return None
    if error := output.error or response.get("error") or choice.get("error"):
        return f"the provider reported an error: {error}"
    if output.stop_reason == "max_tokens":
        return None
    if output.stop_reason == "model_length":
        return f"the provider stopped the reply (model_length): {call.text}"
    if why := _why_unfinished(call, response, choice, reason):
        return f"{why}: {call.text or 'it was empty'}"
    if call.tool_calls:
        return None
    if is_provider_error(call.text):
        return f"an error stands in place of the reply: {call.text}"
    return None if call.text.strip() else EMPTY


def _why_unfinished(call: Call, response: Json, choice: Json, reason: object) -> str | None:
    if response.get("object") == "response" and response.get("status") not in (None, "completed"):
        return f"the reply ended with the status {response['status']}"
    if reason:
        is_stop = (
            call.output.stop_reason != "unknown" or str(reason).lower() in _OTHER_WORDS_FOR_STOP
        )
        return None if is_stop else f"the reply ended with {reason}"
    if not choice and call.output.stop_reason != "unknown":
        return None
    # With no reason given, only its form can show that a reply is whole.
    has_sound_calls = call.tool_calls and not any(each.parse_error for each in call.tool_calls)
    return None if has_sound_calls or _is_whole_json(call.text) else NO_ENDING


def _is_feedback_without_a_block(response: Json) -> bool:
    """Inspect takes any of Google's feedback on a prompt for a refusal."""
    feedback = _field(response, "prompt_feedback")
    return bool(feedback and not (response.get("candidates") or _field(feedback, "block_reason")))


def usage_of(output: ModelOutput, seconds: float) -> Usage:
    read = written = None
    if tokens := output.usage:
        cached = (tokens.input_tokens_cache_read or 0) + (tokens.input_tokens_cache_write or 0)
        read = tokens.input_tokens + cached
        # Some providers count reasoning only in the total, or only by itself.
        written = max(tokens.output_tokens, tokens.total_tokens - read)
        if (tokens.reasoning_tokens or 0) > written:
            written += tokens.reasoning_tokens or 0
    thoughts = (
        each.summary if each.redacted else each.reasoning
        for each in _parts(output)
        if isinstance(each, ContentReasoning)
    )
    reasoning = "\n".join(filter(None, [*thoughts, reasoning_in(output.completion)]))
    return Usage(
        seconds=seconds,
        model=output.model,
        input_tokens=read,
        output_tokens=written,
        reasoning=clipped(reasoning, LONGEST_REPLY) or None,
    )


def _parts(output: ModelOutput) -> list[Any]:
    content = output.message.content if output.choices else ""
    return [] if isinstance(content, str) else content


def _is_commentary(part: object) -> bool:
    marks = part.internal if isinstance(part, ContentText) else None
    return isinstance(marks, dict) and marks.get("message_phase") == "commentary"


def _first(choices: object) -> Json:
    first = choices[0] if isinstance(choices, list) and choices else None
    return first if isinstance(first, dict) else {}


def _field(fields: Json, name: str) -> Any:
    """Google's names are in camel case."""
    first, second = name.split("_")
    return fields.get(name) or fields.get(first + second.capitalize())


def _is_whole_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
