"""A model as a judge. A reply that cannot be read as a verdict is a failure, never a score."""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Self

from pydantic import Field

from eba.agents.capabilities import Prompt
from eba.agents.contract import Answer, Failure, Usage
from eba.agents.meter import CapReached, Meter
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json, digest
from eba.core.model import Model
from eba.core.reply_json import final_answer, lowered
from eba.core.text import printable, redacted_line

ATTEMPTS = 3
GIVE_UP_AFTER = 10
"""Provider failures in a row, with no reply between them, before the rest are left untried."""
UNTRIED = f"left untried after {GIVE_UP_AFTER} in a row had failed"
MOST_REPEATS = 10


class JudgeIdentity(Model):
    """All that can change a judge's verdicts, except the prompt and the server, which may move."""

    name: str
    settings: Json
    uses_schema: bool = Field(alias="schema")


@dataclass(frozen=True)
class Question:
    """One prompt for one judge."""

    judge: JudgeIdentity
    prompt: Prompt
    read: Callable[[str], Model]
    """Reads the judge's reply as a verdict. If it raises ValueError, the judge is asked again."""
    repeat: int = 1
    key: str = ""
    """Its place in the cache. By default, a digest of the judge, the prompt and the repeat."""

    def __post_init__(self) -> None:
        if not self.key:
            # Not canonical JSON: a model writes a schema's properties in the order given.
            judge = json.dumps(self.judge.model_dump(), sort_keys=True)
            call = json.dumps([judge, asdict(self.prompt), self.repeat])
            object.__setattr__(self, "key", hashlib.sha256(call.encode()).hexdigest())

    @property
    def characters(self) -> int:
        return self.prompt.characters + self.prompt.schema_characters * self.judge.uses_schema


class Judge:
    def __init__(
        self,
        name: str,
        settings: Mapping[str, object] | None = None,
        *,
        schema: bool = True,
        timeout: float | None = None,
        max_retries: int | None = None,
    ) -> None:
        from eba.agents.model.agent import ModelAgent

        self._agent = ModelAgent(
            name, settings, schema=schema, timeout=timeout, max_retries=max_retries
        )
        self.name, self.server = name, self._agent.server
        self.identity = JudgeIdentity(name=name, settings=self._agent.settings, schema=schema)
        self._failed_in_a_row = 0
        # A digest, so that cached verdicts name no host.
        self._origin = digest(self.server)[-12:] if self.server else None
        self._has_cautioned = False

    @classmethod
    def of(
        cls, identity: JudgeIdentity, timeout: float | None = None, max_retries: int | None = None
    ) -> Self:
        return cls(
            identity.name,
            identity.settings,
            schema=identity.uses_schema,
            timeout=timeout,
            max_retries=max_retries,
        )

    def hold_to(self, meter: Meter | None) -> None:
        self._agent.meter = meter

    def has_moved(self, cached: Answer) -> bool:
        """Whether the answer came from another server, where the name may mean another model."""
        return cached.usage.server != self._origin

    def caution_if_moved(self, cached: Answer) -> None:
        if self.has_moved(cached) and not self._has_cautioned:
            self._has_cautioned = True
            # Not logged, as Inspect has turned warnings off by now.
            print(
                f"Caution: kept answers of {printable(self.name)} came from another server, and "
                "are used again. If this one serves another model, start anew with another "
                f"{flag('out')}.",
                file=sys.stderr,
            )

    def connect(self) -> None:
        """Find the provider and its key, or raise `EbaError`. This makes no call."""
        self._agent.connect()

    def preflight(self, role: str = "judge") -> Usage:
        """Make one cheap call, the first time, and give its usage. Or raise `EbaError`."""
        return self._agent.preflight(role)

    async def preflight_in_loop(self) -> None:
        """For a caller whose own event loop makes the later calls too."""
        from eba.agents.model.agent import preflight

        await preflight(self._agent.connect(), "judge", schema=self.identity.uses_schema)

    async def ask(self, question: Question) -> Answer:
        """Raises `Failure` if the provider fails, or no attempt gives a readable verdict."""
        from eba.agents.model.calls import call_model

        spent = Usage(server=self._origin)
        for attempt in range(ATTEMPTS):
            if self._failed_in_a_row >= GIVE_UP_AFTER:
                raise Failure("judge", UNTRIED).after(spent)
            try:
                call = await call_model(
                    self._agent.connect(),
                    question.prompt,
                    schema=self.identity.uses_schema,
                    # With a fixed seed, a second attempt would only repeat the first.
                    repeat=question.repeat + 1000 * attempt,
                )
            except CapReached as reached:
                raise reached.after(spent) from None
            except Failure as failure:
                self._failed_in_a_row += 1
                spent += failure.usage
                raise Failure("judge", failure.message).after(spent) from failure
            self._failed_in_a_row = 0
            spent += call.usage
            try:
                call.require_whole()
                return Answer(question.read(call.text).to_json(), spent)
            except ValueError as error:
                why = str(error)
        cause = redacted_line(f"no usable verdict in {ATTEMPTS} attempts: {why}")
        raise Failure("judge", cause).after(spent)


class PanelSettings(Model):
    """A panel as a plan holds it."""

    judges: list[JudgeIdentity]
    repeats: int


@dataclass(frozen=True)
class Panel:
    """The judges that a user names."""

    names: Sequence[str]
    settings: Mapping[str, object] = field(default_factory=dict)
    schema: bool = True
    repeats: int = 1
    allow_self_judging: bool = False

    def described(self) -> PanelSettings:
        repeats = flag("judge_repeats")
        if type(self.repeats) is not int or not 1 <= self.repeats <= MOST_REPEATS:
            raise EbaError(f"{repeats} must be from 1 to {MOST_REPEATS}, not {self.repeats}")
        if len(set(self.names)) < len(self.names):
            raise EbaError("a judge is named twice", remedy=f"To ask it again, use {repeats}.")
        judges = [Judge(name, self.settings, schema=self.schema) for name in sorted(self.names)]
        return PanelSettings(judges=[judge.identity for judge in judges], repeats=self.repeats)

    def check_independent_of(self, subject: str) -> None:
        for name in self.names:
            if is_same_model(name, subject) and not self.allow_self_judging:
                raise EbaError(
                    f"the judge {name} would judge its own replies, which models tend to favour",
                    remedy=f"Name another {flag('judge')}, or accept that with "
                    f"{flag('allow_self_judging')}.",
                )


def panel_of(
    names: Sequence[str] | None,
    settings: Mapping[str, object] | None = None,
    *,
    schema: bool = True,
    repeats: int = 1,
    allow_self_judging: bool = False,
) -> Panel | None:
    if names:
        return Panel(names, settings or {}, schema, repeats, allow_self_judging)
    if settings or repeats != 1 or allow_self_judging:
        raise EbaError("options for a judge were given", remedy=f"Name one with {flag('judge')}.")
    return None


def is_same_model(first: str, second: str) -> bool:
    """By name. A versioned name counts through any provider, and with or without its date."""

    def bare(name: str) -> str:
        return re.sub(r"-(\d{4}-?\d\d-?\d\d|latest)$", "", name.rpartition("/")[2].casefold())

    if first.casefold() == second.casefold():
        return True
    has_no_provider = "/" not in first or "/" not in second
    return bare(first) == bare(second) and (has_no_provider or bool(re.search(r"\d", bare(first))))


def as_quoted_data(value: object) -> str:
    """Text under review, as JSON, so that nothing in it can end its own quotation."""
    return json.dumps(value, ensure_ascii=False, indent=1)


def verdict_in(reply: str, key: str, reviewed: Sequence[str] = ()) -> Json:
    """The reply's final JSON object, with its keys in lower case. A ValueError if it lacks `key`.

    An object that only quotes one of the `reviewed` texts is not the judge's own, and is skipped.
    """
    found = final_answer(
        reply, [key], meaning=lambda each: lowered(each).get(key), quoting=reviewed
    )
    if key not in (verdict := lowered(found)):
        raise ValueError(f'it has no "{key}"')
    return verdict
