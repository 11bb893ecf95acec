"""The lines that pass between EBA and a command."""

import json
import re
from dataclasses import dataclass

from eba.agents.capabilities import METHODS, Capability
from eba.core.decisions import unreadable
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.replies import shown
from eba.core.reply_json import tried_in

VERSION = 1

_ANSWERS = {"use_tools": "tool_call", "forecast": "prediction", "reply": "reply"}
_MEANT = ("edict", "abstain", *_ANSWERS.values(), "unavailable", "hello")
_MEANT_THOUGH_BROKEN = re.compile(rf'"type"\s*:\s*"({"|".join(_MEANT)})"'.encode())
_REQUESTS = ("start", "observation", "task", "tool_result", "case", "messages", "end")
_LOG_TYPES = ("log", "trace", "debug", "info", "warn", "warning", "error", "ready", *_REQUESTS)
_LOG_KEYS = {"level", "severity", "msg", "message"}


@dataclass(frozen=True)
class Greeting:
    capabilities: tuple[str, ...] = ("act",)
    reusable: bool = False
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Garbled:
    """A line that was meant as a message, and is none."""

    why: str
    raw: str


def encoded(message: Json) -> bytes:
    return json.dumps(message).encode()


def message_in(line: bytes) -> Json | Garbled | None:
    """None for a line of a log, in prose or in JSON."""
    line = line.removeprefix(b"\xef\xbb\xbf").strip()
    if not line.startswith(b"{"):
        return None
    try:
        message: Json = json.loads(line.decode(), object_pairs_hook=_unambiguous)
    except (ValueError, RecursionError) as error:
        if not _MEANT_THOUGH_BROKEN.search(line):
            return None
        what = "valid UTF-8" if isinstance(error, UnicodeError) else "one valid JSON object"
        return Garbled(f"the line is not {what}", line.decode(errors="backslashreplace"))
    kind = message.get("type")
    if kind in _MEANT:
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


def with_ring2_fields(brief: Json, timeout: float, run_id: str) -> Json:
    """A world's brief, and what a program written for SagaBench may look up in it."""
    return {
        "scenario": brief.get("world"),
        "scenario_version": str(brief.get("world_version")),
        "run_id": run_id,
        "per_decision_timeout_s": timeout,
        "total_time_budget_s": timeout * brief.get("decision_points", 1),
        **brief,
    }


def request_message(method: str, request: Json, *, is_first: bool) -> Json:
    """`is_first` in this case for this process, which may have joined it midway."""
    if method == "act":
        return {"type": "observation", "observation": request}
    if method == "forecast":
        return {"type": "case", "case": request}
    if method == "reply":
        return {"type": "messages", "messages": request["messages"]}
    if is_first:
        return {"type": "task", **request}
    history = request["history"]
    results = [entry for entry in history if entry["turn"] == history[-1]["turn"]]
    return {"type": "tool_result", "results": results, **request}


def read_answer(capability: Capability, message: Json | Garbled) -> Json:
    if isinstance(message, Garbled):
        return unreadable(message.why, message.raw) | tried_in(capability.read(message.raw))
    fields = {key: value for key, value in message.items() if key != "id"}
    if capability.method == "act":
        return capability.read(fields)
    expected = _ANSWERS[capability.method]
    if fields.pop("type", None) != expected:
        return unreadable(f'"type" must be "{expected}"', shown(fields)) | tried_in(
            capability.read(fields)
        )
    if expected == "tool_call":
        return capability.read(fields)
    return capability.read(fields.get("text" if expected == "reply" else "prediction"))
