"""The messages between EBA and a command, and how each answer is matched to its request."""

import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass

from eba.agents.capabilities import DEFAULT_METHOD, METHODS, Capability
from eba.agents.process.command import Command
from eba.agents.process.pipes import Ended, Flood, Log, Pipes
from eba.core.decisions import unreadable
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.limits import LARGEST_OUTPUT, MOST_OUTPUT_LINES
from eba.core.replies import shown
from eba.core.reply_json import tried_in

VERSION = 1

SECONDS_TO_EXIT = 2.0

_ANSWERS = [method.answer for method in METHODS.values() if method.answer]
_MESSAGE_TYPES = ("edict", "abstain", *_ANSWERS, "unavailable", "hello")
_LOOKS_LIKE_A_MESSAGE = re.compile(rf'"type"\s*:\s*"({"|".join(_MESSAGE_TYPES)})"'.encode())
_REQUESTS = (
    "start",
    "observation",
    "task",
    "tool_result",
    "user_message",
    "case",
    "messages",
    "end",
)
_LOG_TYPES = ("log", "trace", "debug", "info", "warn", "warning", "error", "ready", *_REQUESTS)
_LOG_KEYS = {"level", "severity", "msg", "message"}


@dataclass(frozen=True)
class Greeting:
    capabilities: tuple[str, ...] = (DEFAULT_METHOD,)
    reusable: bool = False
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Garbled:
    """A line that was meant as a message, but is not a valid one."""

    why: str
    raw: str


def message_in(line: bytes) -> Json | Garbled | None:
    """None for a line of a log, in prose or in JSON."""
    line = line.removeprefix(b"\xef\xbb\xbf").strip()
    if not line.startswith(b"{"):
        return None
    try:
        message: Json = json.loads(line.decode(), object_pairs_hook=_unambiguous)
    except (ValueError, RecursionError) as error:
        if not _LOOKS_LIKE_A_MESSAGE.search(line):
            return None
        what = "valid UTF-8" if isinstance(error, UnicodeError) else "one valid JSON object"
        return Garbled(f"the line is not {what}", line.decode(errors="backslashreplace"))
    kind = message.get("type")
    if kind in _MESSAGE_TYPES:
        return message
    is_log = kind in _LOG_TYPES or message.keys() & _LOG_KEYS
    return None if is_log or not message.keys() & {"type", "action", "id"} else message


def _unambiguous(pairs: list[tuple[str, object]]) -> Json:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice")
    return fields


def is_greeting(message: Json | Garbled) -> bool:
    return isinstance(message, dict) and message.get("type") == "hello"


def read_greeting(message: Json, name: str) -> Greeting:
    capabilities, reusable = message.get("capabilities"), message.get("reusable", False)
    known, parameters = list(METHODS), message.get("parameters", [])
    if message.get("version", VERSION) != VERSION:
        cause = f"has version {shown(message['version'])}, and this EBA speaks {VERSION}"
    elif not (capabilities and isinstance(capabilities, list)):
        cause = 'needs a list of "capabilities"'
    elif unknown := [each for each in capabilities if each not in known]:
        cause = f"names the unknown capability {shown(unknown[0])}"
    elif not isinstance(reusable, bool):
        cause = 'needs true or false for "reusable"'
    elif not (isinstance(parameters, list) and all(isinstance(each, str) for each in parameters)):
        cause = 'needs a list of names for "parameters"'
    else:
        return Greeting(tuple(capabilities), reusable, tuple(parameters))
    example = {"type": "hello", "version": VERSION, "capabilities": known, "reusable": False}
    raise EbaError(f"the greeting of {name} {cause}", remedy=f"In full: {json.dumps(example)}.")


def request_message(capability: Capability, request: Json, *, is_first: bool) -> Json:
    """`is_first` in this case for this process, which may have joined it midway."""
    if not capability.tool_prompt:
        kind = METHODS[capability.method].argument
        return {"type": kind, kind: capability.argument(request)}
    if is_first:
        return {"type": "task", **request}
    history = request["history"]
    last = request["messages"][-1] if "messages" in request else {}
    if last.get("role") == "user" and last["after_calls"] == len(history):
        return {"type": "user_message", "text": last["text"], **request}
    results = [entry for entry in history if entry["turn"] == history[-1]["turn"]]
    return {"type": "tool_result", "results": results, **request}


def read_answer(capability: Capability, message: Json | Garbled) -> Json:
    if isinstance(message, Garbled):
        return unreadable(message.why, message.raw) | tried_in(capability.read(message.raw))
    method = METHODS[capability.method]
    fields = {key: value for key, value in message.items() if key != "id"}
    if capability.tool_prompt and fields.get("type") == "reply":
        return capability.read({**fields, "reply": fields.get("text")})
    if method.answer and fields.pop("type", None) != method.answer:
        types = f'"{method.answer}"' + ' or "reply"' * bool(capability.tool_prompt)
        wrong_type = unreadable(f'"type" must be {types}', shown(fields))
        return wrong_type | tried_in(capability.read(fields))
    return capability.read(fields.get(method.answer_key) if method.answer_key else fields)


class OutOfStep(Exception):
    """More answers came than were asked for, and nothing says which belongs to which request."""


class Dialogue:
    """The requests to one running command. Only one that has greeted must repeat their ids."""

    def __init__(self, command: Command, log: Log) -> None:
        self.pipes = Pipes(command.words, command.folder, log)
        self.stray_lines = self.extra_answers = 0
        """What it has ignored. The caller resets them."""
        self._has_greeted = False
        self._asked = self._lines = self._bytes = 0

    def greeting(self, seconds: float) -> Json | Garbled | None:
        """Its first message, which need not be a greeting."""
        return self._next(time.monotonic() + seconds)

    def tell(self, message: Json) -> None:
        self.pipes.send(json.dumps(message).encode())

    def ask(self, request: Json, seconds: float) -> Json | Garbled | None:
        """None if no answer came in time. Stop the command then, as one may still come."""
        self._lines = self._bytes = 0
        self._refuse_answers(until=time.monotonic())
        self._asked += 1
        self.tell({**request, "id": self._asked})
        deadline = time.monotonic() + seconds
        while (message := self._next(deadline)) is not None:
            if is_greeting(message):
                continue
            if not self._has_greeted or isinstance(message, Garbled):
                return message
            if (number := message.get("id")) == self._asked:
                return message
            if number not in range(1, self._asked):
                return Garbled('the answer must repeat its request\'s "id"', shown(message))
            self.extra_answers += 1
        return None

    def finish(self) -> None:
        """Let it exit. An answer left over means that earlier ones may have been mismatched."""
        self.pipes.close_input()
        with suppress(Ended, Flood):
            self._refuse_answers(until=time.monotonic() + SECONDS_TO_EXIT)

    def _refuse_answers(self, until: float) -> None:
        while (message := self._next(until)) is not None:
            if not is_greeting(message):
                if not self._has_greeted:
                    raise OutOfStep("gave more answers than it was asked for")
                self.extra_answers += 1

    def _next(self, deadline: float) -> Json | Garbled | None:
        while (line := self.pipes.line(deadline)) is not None:
            self._lines, self._bytes = self._lines + 1, self._bytes + len(line)
            if self._lines > MOST_OUTPUT_LINES or self._bytes > LARGEST_OUTPUT:
                raise Flood("flooded its standard output")
            if (message := message_in(line)) is not None:
                self._has_greeted |= is_greeting(message)
                return message
            if line.strip():
                self.stray_lines += 1
                self.pipes.log.add(b"[stdout] " + line + b"\n")
        return None
