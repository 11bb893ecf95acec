"""Wraps a provider's client, to mask keys, see the real request, and control retries.

Inspect has no hook there, so the one `ModelAPI` instance is wrapped.
"""

import logging
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from inspect_ai.model import GenerateConfig, Model, ModelAPI, ModelCall, ModelOutput
from tenacity import RetryCallState

from eba.agents.meter import Meter
from eba.agents.model.errors import (
    LastingFailure,
    described,
    exceeds_tokens_per_minute,
    failed,
    lasting_failure,
)
from eba.core.hashing import Json
from eba.core.secrets import known_secrets, likely_keys, redacted

LONGEST_WAIT = 64
"""In seconds. It outlasts a limit per minute."""


@dataclass
class Exchange:
    """One call as the provider saw it. Providers that show none, such as mocks, leave it empty."""

    has_own_cap: bool
    """Whether the token cap is EBA's choice, and so may be given up."""
    config: GenerateConfig = field(default_factory=GenerateConfig)
    request: Json = field(default_factory=dict)
    response: Json = field(default_factory=dict)


_current: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


class Connection:
    """Replaces one provider's `generate`, and holds what its earlier calls have shown."""

    def __init__(self, api: ModelAPI) -> None:
        self._api, self._unmasked = api, api.generate
        self.lasting: LastingFailure | None = None
        """Once it is set, no more requests are sent."""
        self.largest_cap: int | None = None
        """The token cap to use, once the provider has refused a larger one. 0 means none."""
        self.is_strict = True
        self.meter: Meter | None = None
        self.name = ""
        """That of its model, as the meter's prices have it."""

    @contextmanager
    def exchanging(self, *, has_own_cap: bool) -> Iterator[Exchange]:
        token = _current.set(exchange := Exchange(has_own_cap))
        try:
            yield exchange
        finally:
            _current.reset(token)

    async def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if (exchange := _current.get()) is None:
            return await self._generate(*arguments, **keywords)
        if self.lasting:
            raise LastingFailure(self.lasting.cause, self.lasting.remedy)
        if self.meter:
            self.meter.take_call()  # Here, since every retry comes through here.
        exchange.config = keywords["config"]
        keywords["config"] = self._without_hidden_requests(exchange.config)
        try:
            sent = await self._generate(*arguments, **keywords)
        except Exception as error:
            self._stop_retries(error, exchange)
            raise
        if isinstance(sent, tuple):
            output, call = sent
            exchange.request, exchange.response = call.request, call.response or {}
            if isinstance(output, Exception):
                self._stop_retries(output, exchange)
        return sent

    async def _generate(self, *arguments: Any, **keywords: Any) -> Any:
        """Takes keys out of what the provider sends back, before Inspect can log it."""
        try:
            sent = await self._unmasked(*arguments, **keywords)
        except Exception as error:
            _mask_error(error, known_secrets())
            raise
        keys = likely_keys()
        if isinstance(sent, tuple):
            return tuple(_masked(part, keys) for part in sent)
        return _masked(sent, keys)

    def _without_hidden_requests(self, config: GenerateConfig) -> GenerateConfig:
        client: Any = getattr(self._api, "client", None)
        if hasattr(client, "max_retries") and not config.batch:
            client.max_retries = 0  # The client's retries would multiply Inspect's.
        if hasattr(self._api, "reasoning_summaries") and config.reasoning_summary is None:
            # Inspect would find out whether OpenAI allows them by a paid call that it never counts.
            return config.model_copy(update={"reasoning_summary": "none"})
        return config

    def _stop_retries(self, error: Exception, exchange: Exchange) -> None:
        """Inspect tries again after a provider's error, and never after a `Failure`."""
        if lasting := lasting_failure(error):
            self.lasting = lasting
            raise LastingFailure(lasting.cause, lasting.remedy) from error
        if exchange.has_own_cap and exceeds_tokens_per_minute(str(error)):
            raise failed(described(error)) from error


def connection_of(model: Model) -> Connection:
    api = model.api
    if isinstance(connection := vars(api).get("generate"), Connection):
        return connection
    # Inspect's trace keeps each request's address, which may hold a password.
    for client in ("httpx", "httpx2"):
        logging.getLogger(client).addFilter(_mask_record)
    vars(api)["generate"] = connection = Connection(api)
    if api.retry_wait() is None:
        vars(api)["retry_wait"] = lambda: _seconds_until_retry
    if type(api).__name__ == "AnthropicAPI":
        _patch_anthropic_schemas(api)
    if getattr(api, "strict_tools", False):
        _patch_strict_tools(api)
    return connection


def _seconds_until_retry(state: RetryCallState) -> float:
    """What the provider asks for, or else a second. Each further wait is four times as long."""
    error = state.outcome.exception() if state.outcome else None
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    first = 1.0
    for name, unit in (("retry-after", 1.0), ("retry-after-ms", 0.001)):
        with suppress(KeyError, ValueError):
            first = float(headers[name]) * unit
    wait = min(first * 4.0 ** min(state.attempt_number - 1, 10), LONGEST_WAIT)
    return wait * random.uniform(1, 1.25)


def _patch_anthropic_schemas(api: Any) -> None:
    """Inspect adds `additionalProperties` to every node, which Anthropic refuses beside `anyOf`.

    It also uses the deprecated `output_format`. So the schema is put in here, as EBA wrote it.
    """
    original = api.completion_config

    def completion_config(config: GenerateConfig) -> Any:
        if _current.get() is None or config.response_schema is None:
            return original(config)
        parameters, *rest = original(config.model_copy(update={"response_schema": None}))
        schema = config.response_schema.json_schema.model_dump(mode="json", exclude_none=True)
        output = parameters.setdefault("output_config", {})
        output["format"] = {"type": "json_schema", "schema": schema}
        return parameters, *rest

    api.completion_config = completion_config


def _patch_strict_tools(api: Any) -> None:
    """Inspect marks every tool as strict, which OpenAI refuses for one with optional parameters."""
    original = api.tools_to_openai

    def tools_to_openai(tools: Any) -> Any:
        sent = original(tools)
        for function in (each["function"] for each in sent):
            if function.get("strict") and not _is_strict(function["parameters"]):
                function["strict"] = False
        return sent

    api.tools_to_openai = tools_to_openai


def _is_strict(schema: Json) -> bool:
    fields = schema.get("properties", {})
    if schema.get("type") == "object" and not (
        schema.get("additionalProperties") is False and set(schema.get("required", ())) == {*fields}
    ):
        return False
    items = [schema["items"]] if "items" in schema else []
    inner = [*fields.values(), *schema.get("anyOf", ()), *items]
    return bool(schema.keys() & {"type", "anyOf"}) and all(map(_is_strict, inner))


def _masked(part: object, keys: Mapping[str, str]) -> object:
    if isinstance(part, Exception):
        _mask_error(part, known_secrets())
    elif isinstance(part, ModelCall):
        part.response = redacted(part.response, known_secrets() if part.error else keys)
    elif isinstance(part, ModelOutput):
        said = part.model_dump()
        if (masked := redacted(said, keys)) != said:
            return ModelOutput.model_validate(masked)
    return part


def _mask_error(error: BaseException | None, secrets: Mapping[str, str]) -> None:
    """In place, since Inspect decides by its kind whether to try again."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        with suppress(AttributeError):
            error.args = redacted(error.args, secrets)
        vars(error).update(redacted(vars(error), secrets))
        error = error.__cause__ or error.__context__


def _mask_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redacted(record.getMessage(), known_secrets()), None
    return True
