"""One call to a model, and how to tell its reply from its provider's failure."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelOutput,
    ResponseSchema,
    get_model_info,
)
from inspect_ai.tool import ToolCall, ToolInfo
from inspect_ai.util import JSONSchema, LimitExceededError
from tenacity import RetryError

from eba.agents.capabilities import Prompt
from eba.agents.contract import Failure
from eba.agents.provider_masking import mask_keys
from eba.core.hashing import Json
from eba.core.text import describe_exception, redacted_line

_ABOUT_THE_CAP = re.compile(r"max\w*[ _]?tokens|context (length|window|size)|model_length", re.I)
_largest_cap: WeakKeyDictionary[Model, int | None] = WeakKeyDictionary()
"""What each model is known to allow. 0 means that it refused a cap, and None that none is known."""


@dataclass(frozen=True)
class Call:
    sent: list[ChatMessage]
    output: ModelOutput
    usage: Json

    @property
    def text(self) -> str:
        return self.output.completion

    @property
    def tool_calls(self) -> list[ToolCall]:
        return self.output.message.tool_calls or []

    @property
    def messages(self) -> list[ChatMessage]:
        return [*self.sent, self.output.message]

    @property
    def is_cut_off(self) -> bool:
        return self.output.stop_reason == "max_tokens" and not _is_whole_json(self.text)

    def require_reply(self, *, readable: bool) -> None:
        """A reply that ends for no known reason counts only if it can be read."""
        if self.output.stop_reason == "unknown" and not readable:
            cause = f"the reply ended for no known reason: {self.text or 'it was empty'}"
            raise Failure("provider", redacted_line(cause))
        if self.output.stop_reason != "max_tokens" and not (self.text.strip() or self.tool_calls):
            raise Failure("provider", "the reply was empty")


async def call_model(model: Model, prompt: Prompt, *, schema: bool, repeat: int = 1) -> Call:
    """Raises `Failure` where the provider failed. `schema` lets it enforce the prompt's."""
    config = _config_for(model, repeat)
    if schema and prompt.schema:
        json_schema = JSONSchema.model_validate(prompt.schema)
        config.response_schema = ResponseSchema(name="answer", json_schema=json_schema, strict=True)
    cap, was_refused = _cap_for(model, prompt), False
    while True:
        try:
            capped = config.model_copy(update={"max_tokens": cap or None})
            call = await _call(model, prompt, capped)
        except Failure as failure:
            if not cap or not _ABOUT_THE_CAP.search(failure.message):
                raise
            # Once with the limit that the provider names, if it does, and then with none.
            named = [int(n) for n in re.findall(r"\b\d{4,5}\b", failure.message) if int(n) < cap]
            cap, was_refused = 0 if was_refused else max(named, default=0), True
        else:
            if was_refused:
                _largest_cap[model] = cap
            return call


async def call_with_tools(
    model: Model, sent: list[ChatMessage], tools: Sequence[ToolInfo], *, repeat: int
) -> Call:
    """Raises `Failure` where the provider failed."""
    return await _generate(model, sent, _config_for(model, repeat), tools)


def _config_for(model: Model, repeat: int) -> GenerateConfig:
    # One seed for all repeats would make them copies.
    seed = model.config.seed
    return GenerateConfig(seed=None if seed is None else seed + repeat - 1)


def _cap_for(model: Model, prompt: Prompt) -> int | None:
    if not prompt.token_cap or model.config.max_tokens:
        return None
    if model not in _largest_cap:
        known = get_model_info(model)
        _largest_cap[model] = known.output_tokens if known else None
    largest = _largest_cap[model]
    return prompt.token_cap if largest is None else min(largest, prompt.token_cap)


async def _call(model: Model, prompt: Prompt, config: GenerateConfig) -> Call:
    sent: list[ChatMessage] = [ChatMessageSystem(content=prompt.system)] if prompt.system else []
    for message in (*prompt.earlier, {"role": "user", "content": prompt.user}):
        kind = ChatMessageUser if message["role"] == "user" else ChatMessageAssistant
        sent.append(kind(content=message["content"]))
    call = await _generate(model, sent, config)
    if prompt.token_cap:
        call.usage["token_cap"] = config.max_tokens or model.config.max_tokens
    return call


async def _generate(
    model: Model, sent: list[ChatMessage], config: GenerateConfig, tools: Sequence[ToolInfo] = ()
) -> Call:
    mask_keys(model)
    started = time.monotonic()
    try:
        output = await model.generate(sent, tools=list(tools), config=config)
    except LimitExceededError:
        raise
    except Exception as error:
        raise Failure("provider", _described(error)) from error
    if problem := _provider_problem(output):
        raise Failure("provider", redacted_line(problem))
    return Call(sent, output, _usage(output, time.monotonic() - started))


def _described(error: BaseException) -> str:
    if isinstance(error, RetryError):
        error = error.last_attempt.exception() or error
    elif isinstance(error, RuntimeError):
        error = error.__cause__ or error
    return describe_exception(error)


def _provider_problem(output: ModelOutput) -> str | None:
    """Inspect puts some of a provider's errors where the reply should be."""
    if output.error:
        return output.error
    if not output.choices:
        return "the response held no reply"
    if output.stop_reason in ("model_length", "content_filter"):
        return f"the provider stopped the reply ({output.stop_reason}): {output.completion}"
    return None


def _is_whole_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _usage(output: ModelOutput, seconds: float) -> Json:
    usage: Json = {"seconds": seconds, "model": output.model}
    if tokens := output.usage:
        cached = (tokens.input_tokens_cache_read or 0) + (tokens.input_tokens_cache_write or 0)
        usage |= {
            "input_tokens": tokens.input_tokens + cached,
            "output_tokens": tokens.output_tokens,
        }
    return usage
