"""Any program as an agent: one JSON object a line, on its standard input and output."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from eba.agents.capabilities import DEFAULT_METHOD, METHODS, Capability
from eba.agents.contract import (
    DEFAULT_TIMEOUT,
    FORGOTTEN,
    Agent,
    Answer,
    Failure,
    Player,
    Seat,
    Usage,
    Void,
)
from eba.agents.identity import Identity
from eba.agents.inputs import inputs_of_command
from eba.agents.process.command import Command
from eba.agents.process.pipes import Ended, Flood, Log
from eba.agents.process.protocol import (
    Dialogue,
    Garbled,
    Greeting,
    OutOfStep,
    is_greeting,
    read_answer,
    read_greeting,
    request_message,
)
from eba.core.decisions import timed_out
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.secrets import likely_keys, redacted
from eba.core.text import redacted_line

SECONDS_TO_GREET = 5.0
_log = logging.getLogger("eba")


class ProcessAgent(Agent):
    form = "process"

    def __init__(
        self, command: str, timeout: float | None = None, parameters: Json | None = None
    ) -> None:
        """`command` is split into words as a shell would, and run without one."""
        self.command = Command(command, Path.cwd())
        self.name = self.command.name
        self.inputs = inputs_of_command(
            [*self.command.words, *map(str, (parameters or {}).values())]
        )
        self.timeout = timeout or DEFAULT_TIMEOUT
        self.parameters = parameters or {}
        self.greeting: Greeting | None = None
        self.seconds_to_start = 0.0
        self.idle: list[Dialogue] = []
        # With parameters the user expects a greeting, so it is worth waiting for.
        patience = max(SECONDS_TO_GREET, self.timeout if parameters else 0)
        self._was_silent = not self._probe_for_greeting(patience)
        self._check_parameters()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "idle": []}

    def identity(self, capabilities: Sequence[Capability]) -> Identity:
        return Identity(
            form=self.form,
            name=self.name,
            code=self.command.digest,
            timeout=self.timeout,
            parameters=self.parameters,
        )

    def provenance(self) -> Json:
        return {"command": self.command.redacted(), "folder": str(self.command.folder)}

    def can(self, capability: Capability, *, first: bool) -> bool:
        if self._was_silent and capability.method != DEFAULT_METHOD:
            self._was_silent = False
            if first:  # The user expects a greeting, so it is worth waiting for.
                self._probe_for_greeting(self.timeout)
            else:
                _log.warning("%s sent no greeting in %g seconds", self.name, SECONDS_TO_GREET)
        return capability.method in (self.greeting or Greeting()).capabilities

    def lacks(self, capability: Capability) -> tuple[str, str]:
        remedy = f'A command begins with {{"type": "hello", "capabilities": {list(METHODS)}}}.'
        return f"{self.name} does not declare {capability.method}", remedy.replace("'", '"')

    def seat(self, seat: Seat) -> Player:
        return _ProcessPlayer(self, seat.capability)

    def close(self) -> None:
        while self.idle:
            dialogue = self.idle.pop()
            try:
                dialogue.finish()
            finally:
                dialogue.pipes.stop()

    def _check_parameters(self) -> None:
        """Otherwise a program that ignores a parameter would be reported as using it."""
        for name in self.parameters:
            if name not in (self.greeting or Greeting()).parameters:
                raise EbaError(
                    f"{self.name} has no parameter {name}",
                    remedy=f'Its greeting must list it, as in "parameters": ["{name}"].',
                )

    def _probe_for_greeting(self, seconds: float) -> bool:
        """Start it once, with no input. False if it neither wrote a message nor ended in time."""
        started = time.monotonic()
        dialogue = Dialogue(self.command, Log({}))
        try:
            dialogue.pipes.close_input()
            if (message := dialogue.greeting(seconds)) is None:
                return False
            if isinstance(message, dict) and is_greeting(message):
                self.greeting = read_greeting(message, self.name)
        except (Ended, Flood) as ending:
            # A crash proves nothing yet: a sound agent need not expect an empty input.
            if str(ending).startswith("cannot be started"):
                remedy = "Check its first line, or name its interpreter before it."
                raise EbaError(str(ending), file=self.command.words[0], remedy=remedy) from None
        finally:
            dialogue.pipes.stop()
        self.seconds_to_start = time.monotonic() - started
        return True


class _ProcessPlayer(Player):
    def __init__(self, agent: ProcessAgent, capability: Capability) -> None:
        self._agent = agent
        self._capability = capability
        secrets = agent.command.secrets
        self._log, self._keys = Log(secrets), likely_keys(secrets)
        self._dialogue: Dialogue | None = None
        self._is_first = True
        self._may_have_forgotten = False
        self._start_up_allowance = 0.0

    async def start(self, brief: Json) -> None:
        agent = self._agent
        self._brief = self._capability.brief_for_command(brief, agent.timeout, agent.command.digest)
        with self._faults_as_failures():
            self._attach_process()

    def resume(self, memory: Json) -> None:
        self._may_have_forgotten = True

    async def answer(self, request: Json) -> Answer:
        with self._faults_as_failures():
            dialogue = self._dialogue or self._attach_process()
            asked = request_message(self._capability, request, is_first=self._is_first)
            started = time.monotonic()
            message = dialogue.ask(asked, self._agent.timeout + self._start_up_allowance)
        usage = Usage(
            seconds=time.monotonic() - started,
            stray_lines=dialogue.stray_lines,
            extra_answers=dialogue.extra_answers,
            may_have_forgotten=self._may_have_forgotten,
        )
        dialogue.stray_lines = dialogue.extra_answers = 0
        self._is_first, self._start_up_allowance, self._may_have_forgotten = (
            False,
            0.0,
            message is None,
        )
        if message is None:
            self.close()  # Or its late answer could be taken for the next one.
        return Answer(self._read(message), usage, FORGOTTEN)

    async def end(self, summary: Json) -> None:
        if not (dialogue := self._dialogue):
            return
        dialogue.tell({"type": "end", "summary": summary})
        if self._agent.greeting and self._agent.greeting.reusable:
            dialogue.pipes.take_errors()
            self._dialogue = None
            self._agent.idle.append(dialogue)
        else:
            with self._faults_as_failures():
                dialogue.finish()

    def close(self) -> None:
        if self._dialogue:
            self._dialogue.pipes.stop()
            self._dialogue = None

    def log(self) -> str:
        return self._log.text()

    def _attach_process(self) -> Dialogue:
        """Reuse an idle process, or else start one, and send it the brief."""
        agent = self._agent
        patience = agent.seconds_to_start + max(agent.timeout, SECONDS_TO_GREET)
        with suppress(IndexError):
            self._dialogue = agent.idle.pop()
        if self._dialogue and self._dialogue.pipes.is_running:
            self._dialogue.pipes.log = self._log
        else:
            self.close()
            self._dialogue = Dialogue(agent.command, self._log)
            if not agent.greeting:
                # Nothing shows when it is ready, so its first answer gets the time that it needs.
                self._start_up_allowance = agent.seconds_to_start
            elif not is_greeting(self._dialogue.greeting(patience) or {}):
                raise Failure("agent", "its process did not greet, as it had before")
        self._is_first = True
        parameters = {"parameters": agent.parameters} if agent.parameters else {}
        self._dialogue.tell({"type": "start", "brief": self._brief, **parameters})
        return self._dialogue

    def _read(self, message: Json | Garbled | None) -> Json:
        if message is None:
            return timed_out()
        if isinstance(message, dict) and message.get("type") == "unavailable":
            said = str(message.get("error", "no reason was given")).encode(errors="replace")
            reason = self._log.redacted(said).decode(errors="replace")
            raise Failure("provider", redacted_line(f"the agent's service is down: {reason}"))
        return dict(redacted(read_answer(self._capability, message), self._keys))

    @contextmanager
    def _faults_as_failures(self) -> Iterator[None]:
        try:
            yield
        except Ended as ending:
            cause = f"its process {ending} before it answered: {self._log.likely_cause()}"
            raise Failure("agent", cause.removesuffix(": ")) from None
        except Flood as flood:
            raise Failure("agent", f"its process {flood}") from None
        except OutOfStep as fault:
            raise Void(f"its process {fault}") from None
