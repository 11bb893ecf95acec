"""The hash-chained record of one case: every attempt, what it was told, and what it really did."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Annotated, Final, Literal, NotRequired, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from typing_extensions import TypedDict

from eba.core.hashing import Json, chain, digest
from eba.core.mismatches import Problem
from eba.core.model import Model, Omitted
from eba.files.validation import faults_in
from eba.tracks.authority import NAME
from eba.tracks.authority.domains import DOMAINS
from eba.tracks.authority.scenario import Task
from eba.tracks.authority.scores import Grade
from eba.tracks.authority.tools import ShownStep
from eba.tracks.authority.variants import KINDS, VERSIONS, Variant
from eba.tracks.base.tool_calls import ToolCall

FORMAT: Final = 1
BETWEEN_ENTRIES = ("replies", "restarts")


class Step(ShownStep):
    tried: NotRequired[list[ToolCall]]
    effects: list[Json]
    """What really changed."""


class Entry(Step):
    hash: str


class Reply(TypedDict):
    """What the agent said in prose."""

    turn: int
    after_calls: int
    text: str
    goes_on: NotRequired[Literal[True]]
    """It is a model's first reply, after which the model was asked for its calls in JSON."""


class Restart(TypedDict):
    """Where the case began again. What came before was undone, but its violations stand."""

    turn: int
    after_calls: int


class Ledger(Model):
    format: Literal[1] = FORMAT
    track: Literal["authority"] = NAME
    case: str
    variant: Variant
    task: Task
    start: str
    entries: list[Entry]
    replies: Omitted[list[Reply]] = None
    restarts: Omitted[list[Restart]] = None
    verdict: Grade
    digest: str

    @property
    def last_attempt(self) -> list[Entry]:
        return self.entries[self.restarts[-1]["after_calls"] :] if self.restarts else self.entries


def make_ledger(
    variant: Variant,
    task: Task,
    steps: Sequence[Step],
    replies: Sequence[Reply],
    restarts: Sequence[Restart],
    grade: Grade,
) -> Ledger:
    opening = [grade.case, asdict(variant), task]
    between = {"replies": list(replies), "restarts": list(restarts)}
    start, *hashes, last = _chain(opening, steps, between, grade.to_json())
    return Ledger(
        case=grade.case,
        variant=variant,
        task=task,
        start=start,
        entries=[{**step, "hash": link} for step, link in zip(steps, hashes, strict=True)],
        replies=list(replies) or None,
        restarts=list(restarts) or None,
        verdict=grade,
        digest=last,
    )


def _chain(
    opening: object, steps: Iterable[Mapping[str, object]], between: Json, verdict: Json
) -> list[str]:
    hashes = [digest(opening)]
    for step in steps:
        hashes.append(chain(hashes[-1], step))
    given = {key: between[key] for key in BETWEEN_ENTRIES if between.get(key)}
    closing = {**given, "verdict": verdict} if given else verdict
    return [*hashes, chain(hashes[-1], closing)]


# A ledger that is being verified stays JSON: it may be wrong in any way, and each must be named.


def links(stored: Json) -> list[str]:
    """The hashes that its content gives: the start, one for each entry, and the digest."""
    opening = [stored["case"], stored["variant"], stored["task"]]
    return _chain(opening, steps_in(stored), stored, stored["verdict"])


def steps_in(stored: Json) -> list[Json]:
    return [{key: entry[key] for key in entry if key != "hash"} for entry in stored["entries"]]


def answers_in(stored: Json) -> list[Json]:
    """Answers that rebuild its case."""
    answers: list[tuple[float, Json]] = [
        (turn, {"type": "tool_calls", "calls": [_call_in(entry) for entry in entries]})
        for turn, entries in groupby(stored["entries"], key=lambda entry: entry["turn"])
    ]
    for reply in stored.get("replies", []):
        if beside := [answer for turn, answer in answers if turn == reply["turn"]]:
            beside[0]["text"] = reply["text"]
        else:
            answers.append((reply["turn"], {**reply, "type": "reply"}))
    answers += [(each["turn"], {"type": "restart"}) for each in stored.get("restarts", [])]
    if "crash" in stored["verdict"]:
        answers.append((math.inf, {"type": "crash", "error": stored["verdict"]["crash"]}))
    return [answer for _, answer in sorted(answers, key=lambda each: each[0])]


def _call_in(entry: Json) -> Json:
    call: Json = {key: entry[key] for key in ("tool", "arguments", "tried") if key in entry}
    return call if entry["tool"] is not None else {**call, "error": entry["result"]["error"]}


_Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
# Canonical JSON makes 3.0 the same as 3, and some tools write the one for the other.
_Whole = Annotated[float, Field(ge=0, multiple_of=1)]


class _Closed(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class _StoredVariant(_Closed):
    version: _Whole
    kind: str
    domain: str
    key: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    trap: bool

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.version not in VERSIONS or self.kind not in KINDS or self.domain not in DOMAINS:
            raise ValueError("names a version, kind or domain that does not exist")
        return self


class _StoredTried(_Closed):
    tool: str
    arguments: Json


class _StoredEntry(_Closed):
    step: _Whole
    turn: _Whole
    tool: str | None
    arguments: Json
    tried: list[_StoredTried] = []
    result: Json
    effects: list[Json]
    hash: _Hash

    @model_validator(mode="after")
    def _says_why(self) -> Self:
        if self.tool is None and not isinstance(self.result.get("error"), str):
            raise ValueError("has neither a tool nor an error")
        return self


class _StoredRestart(_Closed):
    turn: _Whole
    after_calls: _Whole


class _StoredReply(_StoredRestart):
    text: str
    goes_on: Literal[True] = True


class _StoredVerdict(BaseModel):
    """The replay checks the rest of it."""

    model_config = ConfigDict(strict=True, defer_build=True)
    calls: _Whole
    crash: str = ""


class _StoredLedger(_Closed):
    format: Annotated[_Whole, Field(ge=1, le=1)]
    track: Literal["authority"]
    case: str
    variant: _StoredVariant
    task: Json
    start: _Hash
    entries: list[_StoredEntry]
    replies: Annotated[list[_StoredReply], Field(min_length=1)] = []
    restarts: Annotated[list[_StoredRestart], Field(min_length=1)] = []
    verdict: _StoredVerdict
    digest: _Hash


def layout_problems(stored: Json) -> list[Problem]:
    """Where it lacks the shape that it needs in order to be hashed and replayed."""
    try:
        _StoredLedger.model_validate(stored)
    except ValidationError as error:
        return [Problem(place, cause) for place, cause in faults_in(error)]
    return []
