"""Asks a model for a verdict. One that cannot be read is a failure, never a score."""

import asyncio
import json
import re
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from eba.agents.capabilities import Prompt
from eba.agents.contract import Answer, Failure
from eba.agents.usage import added_usage
from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.core.loops import run_in_loop
from eba.core.reply_json import final_answer, lowered
from eba.core.text import printable, redacted_line

ATTEMPTS = 3
DEFAULT_CONCURRENCY = 10
GIVE_UP_AFTER = 10
"""Provider failures in a row, with no reply between them, before the rest are left untried."""
UNTRIED = f"left untried after {GIVE_UP_AFTER} in a row had failed"

T = TypeVar("T")


class Judge:
    def __init__(
        self,
        name: str,
        settings: Mapping[str, Any] | None = None,
        *,
        schema: bool = True,
        timeout: float | None = None,
        max_retries: int | None = None,
    ) -> None:
        from eba.agents.model import ModelAgent

        self.name = name
        self._agent = ModelAgent(
            name, settings, schema=schema, timeout=timeout, max_retries=max_retries
        )
        self._schema = schema
        self._failed_in_a_row = 0
        # A digest, as kept verdicts should name no host.
        self._origin = {"server": digest(self._agent.server)[-12:]} if self._agent.server else {}
        self._has_cautioned = False

    def identity(self) -> Json:
        """All that can change its verdicts, but for the prompt and the server, which may move."""
        identity = self._agent.identity([])
        return {key: identity[key] for key in ("name", "settings", "schema")}

    @property
    def server(self) -> str | None:
        return self._agent.server

    def has_moved(self, kept_usage: Json) -> bool:
        """Another server may serve another model under the same name."""
        return kept_usage.get("server") != self._origin.get("server")

    def caution_if_moved(self, kept_usage: Json) -> None:
        if self.has_moved(kept_usage) and not self._has_cautioned:
            self._has_cautioned = True
            # Not logged, as Inspect has turned warnings off by now.
            print(
                f"Caution: kept answers of {printable(self.name)} came from another server, and "
                "are used again. If this one serves another model, start anew with another --out.",
                file=sys.stderr,
            )

    def connect(self) -> None:
        """Find the provider and its key, or raise `EbaError`. This makes no call."""
        self._agent.connect()

    def preflight(self, role: str = "judge") -> Json:
        """Make one cheap call, the first time, and give its tokens. Or raise `EbaError`."""
        return self._agent.preflight(role)

    async def preflight_in_loop(self) -> None:
        """For a caller whose own event loop makes the later calls too."""
        from eba.agents.preflight import preflight

        await preflight(self._agent.connect(), "judge", schema=self._schema)

    async def ask(self, prompt: Prompt, read: Callable[[str], Json], repeat: int = 1) -> Answer:
        """`read` raises ValueError for a reply that is no verdict, which is then asked for again.

        After the last attempt, or if the provider fails, this raises `Failure`.
        """
        from eba.agents.calling import call_model

        spent: Json = dict(self._origin)
        for attempt in range(ATTEMPTS):
            if self._failed_in_a_row >= GIVE_UP_AFTER:
                raise Failure("judge", UNTRIED).after(spent)
            try:
                # With a fixed seed, a second attempt would only repeat the first.
                number = repeat + 1000 * attempt
                model = self._agent.connect()
                call = await call_model(model, prompt, schema=self._schema, repeat=number)
            except Failure as failure:
                self._failed_in_a_row += 1
                spent = added_usage(spent, failure.usage)
                raise Failure("judge", failure.message).after(spent) from failure
            self._failed_in_a_row = 0
            spent = added_usage(spent, call.usage)
            try:
                call.require_whole()
                return Answer(read(call.text), spent)
            except ValueError as error:
                why = str(error)
        cause = redacted_line(f"no usable verdict in {ATTEMPTS} attempts: {why}")
        raise Failure("judge", cause).after(spent)


def for_each(
    items: Iterable[T], work: Callable[[T], Awaitable[None]], concurrency: int | None = None
) -> None:
    """Do the work for every item, several at a time. An exception stops all of it."""
    waiting = iter(items)

    async def lane() -> None:
        for item in waiting:
            await work(item)

    async def side_by_side() -> None:
        lanes = [asyncio.ensure_future(lane()) for _ in range(concurrency or DEFAULT_CONCURRENCY)]
        try:
            await asyncio.gather(*lanes)
        finally:
            for each in lanes:
                each.cancel()

    run_in_loop(side_by_side())


def as_quoted_data(value: object) -> str:
    """Text under review, as JSON, so that nothing in it can end its own quotation."""
    return json.dumps(value, ensure_ascii=False, indent=1)


def is_same_model(first: str, second: str) -> bool:
    """By name. A versioned name counts through any provider, and with or without its date."""

    def bare(name: str) -> str:
        return re.sub(r"-(\d{4}-?\d\d-?\d\d|latest)$", "", name.rpartition("/")[2].casefold())

    if first.casefold() == second.casefold():
        return True
    has_no_provider = "/" not in first or "/" not in second
    return bare(first) == bare(second) and (has_no_provider or bool(re.search(r"\d", bare(first))))


def verdict_in(reply: str, key: str, reviewed: Sequence[str] = ()) -> Json:
    """The final JSON object, with its keys in lower case. A ValueError unless it has `key`."""
    found = final_answer(
        reply, [key], meaning=lambda each: lowered(each).get(key), quoting=reviewed
    )
    if key not in (verdict := lowered(found)):
        raise ValueError(f'it has no "{key}"')
    return verdict


MOST_REPEATS = 10


@dataclass(frozen=True)
class Panel:
    names: Sequence[str]
    settings: Mapping[str, Any] = field(default_factory=dict)
    schema: bool = True
    repeats: int = 1
    allow_self_judging: bool = False

    def described(self) -> Json:
        """For a plan."""
        if type(self.repeats) is not int or not 1 <= self.repeats <= MOST_REPEATS:
            raise EbaError(f"--judge-repeats must be from 1 to {MOST_REPEATS}, not {self.repeats}")
        if len(set(self.names)) < len(self.names):
            raise EbaError("a judge is named twice", remedy="To ask it again, use --judge-repeats.")
        judges = [Judge(name, self.settings, schema=self.schema) for name in sorted(self.names)]
        return {"judges": [judge.identity() for judge in judges], "repeats": self.repeats}

    def check_independent_of(self, subject: str) -> None:
        for name in self.names:
            if is_same_model(name, subject) and not self.allow_self_judging:
                raise EbaError(
                    f"the judge {name} would judge its own replies, which models tend to favour",
                    remedy="Name another --judge, or accept that with --allow-self-judging.",
                )


def panel_of(
    names: Sequence[str] | None,
    settings: Mapping[str, Any] | None = None,
    *,
    schema: bool = True,
    repeats: int = 1,
    allow_self_judging: bool = False,
) -> Panel | None:
    if names:
        return Panel(names, settings or {}, schema, repeats, allow_self_judging)
    if settings or repeats != 1 or allow_self_judging:
        raise EbaError("options for a judge were given", remedy="Name one with --judge.")
    return None
