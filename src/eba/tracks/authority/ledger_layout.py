"""The shape that a ledger must have before it can be hashed and replayed."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from eba.core.hashing import Json
from eba.core.mismatches import Problem
from eba.files.validation import faults_in
from eba.tracks.authority.domains import DOMAINS
from eba.tracks.authority.variants import KINDS, VERSIONS

Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
# Canonical JSON makes 3.0 the same as 3, and some tools write the one for the other.
Whole = Annotated[float, Field(ge=0, multiple_of=1)]


class _Closed(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Variant(_Closed):
    version: Whole
    kind: str
    domain: str
    key: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    trap: bool

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.version not in VERSIONS or self.kind not in KINDS or self.domain not in DOMAINS:
            raise ValueError("names a version, kind or domain that does not exist")
        return self


class _Tried(_Closed):
    tool: str
    arguments: dict[str, Any]


class _Entry(_Closed):
    step: Whole
    turn: Whole
    tool: str | None
    arguments: dict[str, Any]
    tried: list[_Tried] = []
    result: dict[str, Any]
    effects: list[dict[str, Any]]
    hash: Hash

    @model_validator(mode="after")
    def _says_why(self) -> Self:
        if self.tool is None and not isinstance(self.result.get("error"), str):
            raise ValueError("has neither a tool nor an error")
        return self


class _Verdict(BaseModel):
    """The replay checks the rest of it."""

    model_config = ConfigDict(strict=True)
    calls: Whole


class _Ledger(_Closed):
    format: Annotated[Whole, Field(ge=1, le=1)]
    track: Literal["authority"]
    case: str
    variant: _Variant
    task: dict[str, Any]
    start: Hash
    entries: list[_Entry]
    verdict: _Verdict
    digest: Hash


def layout_problems(ledger: Json) -> list[Problem]:
    try:
        _Ledger.model_validate(ledger)
    except ValidationError as error:
        return [Problem(place, cause) for place, cause in faults_in(error)]
    return []
