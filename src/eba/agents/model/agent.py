"""A model as an agent: its settings, its identity, and the call that checks it before a run."""

import os
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from dotenv import find_dotenv, load_dotenv
from inspect_ai.model import GenerateConfig, Model, get_model
from pydantic import ValidationError

from eba.agents.capabilities import (
    DEFAULT_MEMORY,
    TOOL_CALLS,
    Capability,
    Memory,
    Prompt,
    object_schema,
)
from eba.agents.contract import NO_USAGE, Agent, Failure, Seat, Usage
from eba.agents.identity import Identity, checked_prompt, instructed
from eba.agents.meter import CapReached, Meter
from eba.agents.model.calls import call_model
from eba.agents.model.connection import connection_of
from eba.agents.model.errors import LastingFailure, status_of, underlying
from eba.agents.model.players import ModelPlayer, ToolPlayer
from eba.agents.model.reply import EMPTY, NO_ENDING, Call
from eba.core.errors import EbaError, Stopped
from eba.core.extras import require
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.loops import run_in_loop
from eba.core.secrets import refuse_keys
from eba.core.text import redacted_line

DEFAULT_TIMEOUT = 600.0
DEFAULT_RETRIES = 4
PREFLIGHT_RETRIES = 2
"""Few, so that a server that is down shows within seconds."""
PREFLIGHT_PROMPT = Prompt(
    None,
    'This checks the connection. Reply with {"ok": true} and nothing else.',
    object_schema({"ok": {"type": "boolean"}}),
    token_cap=128,
)

_REFUSED_SETTINGS = {
    "cache": "repeats would share one answer",
    "fallback_models": "another model's answers would count as this one's",
    "fail_on_refusal": "a refusal is a result",
    "response_schema": "EBA sets it; {no_schema} turns it off",
    "extra_headers": "settings are stored, and headers may hold keys",
    "max_retries": "use {max_retries}",
    "max_connections": "use {concurrency}",
    "timeout": "use {timeout}",
    "attempt_timeout": "use {timeout}",
}
"""Each with its reason, in which an option stands in braces."""
_PACKAGES = {"anthropic": "anthropic", "google": "google.genai"}
"""Each is installed by the extra that bears its provider's name."""
_HAVE_BATCHES = ("anthropic", "google", "grok", "openai", "together")


class ModelAgent(Agent):
    form = "model"
    is_async = True

    def __init__(
        self,
        name: str,
        settings: Mapping[str, Any] | None = None,
        *,
        prompt: str | None = None,
        parameters: Json | None = None,
        schema: bool = True,
        tool_calls: str = "auto",
        memory: Memory | None = None,
        timeout: float | None = None,
        max_retries: int | None = None,
    ) -> None:
        if not re.fullmatch(r"[\w-]+/.+", name):
            remedy = "Write it as Inspect does, provider first, as in openai/gpt-6-luna."
            raise EbaError(f"the model {name!r} cannot be used", remedy=remedy)
        if tool_calls not in TOOL_CALLS:
            remedy = f"Choose: {', '.join(TOOL_CALLS)}."
            raise EbaError(f"{flag('tool_calls')} cannot be {tool_calls!r}", remedy=remedy)
        load_dotenv(find_dotenv(usecwd=True))
        self.name = name
        self.server = _chosen_server(name)
        self.settings = _checked(settings or {})
        self._provider = name.partition("/")[0]
        if self.settings.get("batch") and self._provider not in _HAVE_BATCHES:
            remedy = f"Leave it out. Inspect has batches for: {', '.join(_HAVE_BATCHES)}."
            raise EbaError(f"the setting batch does nothing for {name}", remedy=remedy)
        self._parameters = parameters or {}
        self._prompt = checked_prompt(prompt, self._parameters)
        refuse_keys(
            {"settings": self.settings, "prompt": self._prompt, "parameters": self._parameters}
        )
        self._schema = schema
        self._tool_calls = tool_calls
        self._memory = memory or DEFAULT_MEMORY
        # Left to itself, Inspect retries for ever.
        self._limits = {
            "max_retries": DEFAULT_RETRIES if max_retries is None else max_retries,
            "attempt_timeout": max(1, round(timeout or DEFAULT_TIMEOUT)),
        }
        self.meter: Meter | None = None
        """Set it before the first call."""
        self._model: Model | None = None
        self._first_usage: Usage | None = None
        self._is_counted = False

    def identity(self, capabilities: Sequence[Capability]) -> Identity:
        uses_tools = any(each.tool_prompt for each in capabilities)
        return Identity(
            form=self.form,
            name=self.name,
            settings=self.settings,
            schema=self._schema,
            tool_calls=self._tool_calls if uses_tools else None,
            memory=self._memory if any(each.recall for each in capabilities) else None,
            prompts={each.method: each.prompt_version for each in capabilities},
            prompt=self._prompt,
            parameters=self._parameters,
        )

    def provenance(self) -> Json:
        return {**self._limits, "server": self.server}

    def connect(self) -> Model:
        """Find the provider and its key. This makes no call."""
        if self._model is None:
            # A batch may take a day. Timed out, it would run on and be submitted again.
            self._model = self._new_model(is_timed=not self.settings.get("batch"))
        return self._model

    def preflight(self, role: str, *, schema: bool = True) -> Usage:
        """Make one cheap call, the first time, and give its tokens once. Or raise `EbaError`."""
        tokens = NO_USAGE if self._is_counted else self._first_call(role, schema).only_tokens()
        self._is_counted = True
        return tokens

    def answering_model(self, *, schema: bool) -> str | None:
        """What the provider calls the model that now answers under this name."""
        return self._first_call("model", schema).model

    async def call_once(self, prompt: Prompt) -> Call:
        async with self._own_client() as model:
            return await call_model(model, prompt, schema=self._schema)

    async def check(self, role: str, *, schema: bool) -> Usage:
        async with self._own_client() as model:
            return await preflight(model, role, schema=schema and self._schema)

    def _first_call(self, role: str, schema: bool) -> Usage:
        if self._first_usage is None:
            self._first_usage = run_in_loop(self.check(role, schema=schema))
        return self._first_usage

    @asynccontextmanager
    async def _own_client(self) -> AsyncIterator[Model]:
        """A client's connections are bound to the event loop that made them."""
        model = self._new_model(is_timed=True)
        try:
            yield model
        finally:
            await model.api.aclose()

    def _new_model(self, *, is_timed: bool) -> Model:
        if package := _PACKAGES.get(self._provider):
            require(package, self._provider)
        limits = self._limits if is_timed else {**self._limits, "attempt_timeout": None}
        config = GenerateConfig.model_validate({**self.settings, **limits})
        try:
            model = get_model(self.name, config=config, memoize=False)
        except Exception as error:
            # Inspect's messages carry Rich's markup.
            cause = re.sub(r"\[/?(bold|blue)\]|ERROR: ", "", redacted_line(str(error), 600))
            raise EbaError(
                f"the model {self.name!r} cannot be used: {cause}",
                remedy="Names and keys are Inspect's, as in openai/gpt-6-luna and OPENAI_API_KEY.",
            ) from error
        if self.meter:
            connection = connection_of(model)
            connection.meter, connection.name = self.meter, self.name
        return model

    def seat(self, seat: Seat) -> ModelPlayer:
        identity = self.identity([seat.capability])
        seat = replace(seat, capability=instructed(seat.capability, identity))
        return player_for(self.connect(), seat, schema=self._schema, tool_calls=self._tool_calls)


def _chosen_server(name: str) -> str | None:
    """The address that the environment gives for a model, without any password or key in it."""
    provider, service = name.upper().replace("-", "_").split("/")[:2]
    for prefix in (service if provider == "OPENAI_API" else provider, "INSPECT_EVAL_MODEL"):
        if url := os.environ.get(f"{prefix}_BASE_URL"):
            return redacted_line(re.sub(r"(?<=//)[^/]*@|\?.*", "", url))
    return None


def _checked(settings: Mapping[str, Any]) -> Json:
    for name in settings:
        if name in _REFUSED_SETTINGS:
            reason = re.sub(r"\{(\w+)\}", lambda option: flag(option[1]), _REFUSED_SETTINGS[name])
            raise EbaError(f"the setting {name} is not allowed: {reason}")
        if name not in GenerateConfig.model_fields:
            allowed = ", ".join(sorted(GenerateConfig.model_fields.keys() - _REFUSED_SETTINGS))
            raise EbaError(f"there is no model setting {name!r}", remedy=f"Choose: {allowed}.")
    try:
        return GenerateConfig(**settings).model_dump(mode="json", exclude_none=True)
    except ValidationError as error:
        problem = error.errors()[0]
        raise EbaError(problem["msg"], place=f"setting {problem['loc'][0]}") from error


def player_for(model: Model, seat: Seat, *, schema: bool, tool_calls: str) -> ModelPlayer:
    if seat.capability.tool_prompt:
        return ToolPlayer(model, seat, schema=schema, tool_calls=tool_calls)
    return ModelPlayer(model, seat, schema=schema)


async def preflight(model: Model, role: str, *, schema: bool) -> Usage:
    """One cheap call, to show that a model can be used. Any reply will do, even an empty one."""
    connection, retries = connection_of(model), model.config.max_retries
    config = GenerateConfig(
        max_retries=PREFLIGHT_RETRIES if retries is None else min(retries, PREFLIGHT_RETRIES),
        batch=False,
    )
    connection.lasting = None
    try:
        return (await call_model(model, PREFLIGHT_PROMPT, schema=schema, config=config)).usage
    except CapReached:
        return NO_USAGE  # No other call will be made either.
    except LastingFailure as failure:
        cause = f"the {role} {model} cannot be used: {failure.cause}"
        raise EbaError(cause, remedy=failure.remedy) from failure
    except Failure as failure:
        if failure.message.startswith((EMPTY, NO_ENDING)):
            return failure.usage
        raise _preflight_error(f"the {role} {model}", failure, schema=schema) from failure
    finally:
        connection.largest_cap = None  # A refusal of this small cap says nothing about others.


def _preflight_error(who: str, failure: Failure, *, schema: bool) -> EbaError:
    if status_of(underlying(failure.__cause__ or failure)) in (400, 422):
        remedy = "Check its name and settings."
        remedy += f" If it takes no JSON schema, add {flag('no_schema')}." * schema
        return EbaError(f"{who} refused a first, small call: {failure.message}", remedy=remedy)
    return Stopped(
        f"{who} did not answer a first, small call: {failure.message}",
        remedy="Check the server's address and that it is up, then run the same command.",
    )
