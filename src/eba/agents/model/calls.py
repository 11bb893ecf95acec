"""One call to a model. It gives the model's own reply, or raises its provider's `Failure`."""

import re
import time
from collections.abc import Iterable, Sequence
from functools import cache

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
from inspect_ai.tool import ToolInfo
from inspect_ai.util import JSONSchema, LimitExceededError
from pydantic import BaseModel

from eba.agents.capabilities import CHARACTERS_PER_TOKEN, Prompt
from eba.agents.contract import NO_USAGE, Failure
from eba.agents.model.connection import Exchange, connection_of
from eba.agents.model.errors import (
    LastingFailure,
    described,
    exceeds_tokens_per_minute,
    failed,
)
from eba.agents.model.reply import Call, provider_problem, usage_of
from eba.agents.model.request_checks import is_another_model, unsent
from eba.core.text import redacted_line

_ABOUT_THE_CAP = re.compile(r"max\w*[ _]?tokens|context (length|window|size)|model_length", re.I)
_STRICT_MODE_ERROR = "must not share identical first keys"
"""An undocumented error that OpenAI's strict mode is reported to give for an `anyOf`."""


async def call_model(
    model: Model,
    prompt: Prompt,
    *,
    schema: bool,
    repeat: int = 1,
    config: GenerateConfig | None = None,
) -> Call:
    """`schema` lets the provider enforce the prompt's. `config` overrules the model's own."""
    connection, config = connection_of(model), _config_for(model, repeat).merge(config or {})
    cap, was_refused = _cap_for(model, prompt), False
    while True:
        is_strict = connection.is_strict
        if schema and prompt.schema:
            config.response_schema = ResponseSchema(
                name="answer",
                json_schema=JSONSchema.model_validate(prompt.schema),
                strict=is_strict,
            )
        try:
            call = await _call(model, prompt, config.model_copy(update={"max_tokens": cap or None}))
        except Failure as failure:
            if failure.usage or isinstance(failure, LastingFailure):
                raise
            if is_strict and _STRICT_MODE_ERROR in failure.message:
                connection.is_strict = False
            elif cap and exceeds_tokens_per_minute(failure.message):
                # The whole cap counts against that limit, however short the reply.
                cap = connection.largest_cap = 0
            elif cap and _ABOUT_THE_CAP.search(failure.message):
                # Once with the limit that the provider names, if it does, and then with none.
                numbers = map(int, re.findall(r"\b\d{4,5}\b", failure.message))
                named = [number for number in numbers if number < cap]
                cap, was_refused = 0 if was_refused else max(named, default=0), True
            else:
                raise
        else:
            if was_refused:
                connection.largest_cap = cap
            return call


async def call_with_tools(
    model: Model, sent: list[ChatMessage], tools: Sequence[ToolInfo], *, repeat: int
) -> Call:
    return await _generate(model, sent, _config_for(model, repeat), tools)


def _config_for(model: Model, repeat: int) -> GenerateConfig:
    # One seed for all repeats would make them copies.
    seed = model.config.seed
    return GenerateConfig(seed=None if seed is None else seed + repeat - 1, fail_on_refusal=False)


def _cap_for(model: Model, prompt: Prompt) -> int | None:
    if not prompt.token_cap or model.config.max_tokens:
        return None
    limits = prompt.token_cap, connection_of(model).largest_cap, _known_limit(str(model))
    return min(limit for limit in limits if limit is not None)


@cache
def _known_limit(name: str) -> int | None:
    known = get_model_info(name)
    return known.output_tokens if known else None


async def _call(model: Model, prompt: Prompt, config: GenerateConfig) -> Call:
    sent: list[ChatMessage] = [ChatMessageSystem(content=prompt.system)] if prompt.system else []
    for message in (*prompt.earlier, {"role": "user", "content": prompt.user}):
        kind = ChatMessageUser if message["role"] == "user" else ChatMessageAssistant
        sent.append(kind(content=message["content"]))
    call = await _generate(model, sent, config)
    if prompt.token_cap and call.usage.token_cap is not None:
        return call.with_cap(config.max_tokens or model.config.max_tokens)
    return call


async def _generate(
    model: Model, sent: list[ChatMessage], config: GenerateConfig, tools: Sequence[ToolInfo] = ()
) -> Call:
    connection = connection_of(model)
    if not connection.meter:
        return await _exchange(model, sent, config, tools)
    parts = (*sent, *tools, *filter(None, [config.response_schema]))
    likely, most_out = _tokens_in(parts), config.max_tokens or model.config.max_tokens
    async with connection.meter.paying(connection.name, likely, most_out) as used:
        try:
            call = await _exchange(model, sent, config, tools)
        except Failure as failure:
            used(failure.usage.input_tokens or 0, failure.usage.output_tokens or 0)
            raise
        # A provider that reports no tokens must not get round the cap.
        written = call.usage.output_tokens or _tokens_in([call.output.message])
        used(call.usage.input_tokens or likely, written)
        return call


def _tokens_in(parts: Iterable[BaseModel]) -> float:
    """A guess. A message's id and the like are never sent."""
    own = {"id", "role", "source", "model"}
    texts = (part.model_dump_json(exclude=own, exclude_none=True) for part in parts)
    return sum(map(len, texts)) / CHARACTERS_PER_TOKEN


async def _exchange(
    model: Model, sent: list[ChatMessage], config: GenerateConfig, tools: Sequence[ToolInfo]
) -> Call:
    connection, started = connection_of(model), time.monotonic()
    try:
        with connection.exchanging(has_own_cap=bool(config.max_tokens)) as exchange:
            output = await model.generate(sent, tools=list(tools), config=config)
    except (LimitExceededError, Failure):
        raise
    except Exception as error:
        raise failed(described(error)) from error
    call = Call(sent, output, usage_of(output, time.monotonic() - started))
    dropped = unsent(exchange.config, exchange.request, has_tools=bool(tools))
    if "max_tokens" in dropped and not model.config.max_tokens:
        # The cap was EBA's or Inspect's, so no setting of the user's was lost.
        dropped.remove("max_tokens")
        if config.max_tokens and exchange.request:
            call = call.with_cap(None)
    failure: Failure | None = _not_as_asked(model, output, exchange, dropped)
    if isinstance(failure, LastingFailure):
        connection.lasting = failure
    elif problem := provider_problem(call, exchange.response):
        failure = failed(problem)
    if failure:
        raise failure.after(call.usage if output.usage else NO_USAGE)
    return call


def _not_as_asked(
    model: Model, output: ModelOutput, exchange: Exchange, dropped: list[str]
) -> LastingFailure | None:
    if dropped and exchange.request:
        return LastingFailure(
            f"Inspect does not send {' or '.join(dropped)} to {model} as given",
            "Leave it out, or choose a value that the model takes.",
        )
    if output.fallback or is_another_model(str(model), output.model):
        return LastingFailure(
            redacted_line(f"{model} was asked for, and {output.model} answered"),
            "The name may be retired. To test the model that answers, ask for it by its own name.",
        )
    return None
