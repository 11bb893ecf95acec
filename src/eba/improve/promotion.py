"""The gates between a kept version and its promotion."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from eba.core.hashing import Json

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Promotion(BaseModel):
    """A campaign's [promotion]. It is frozen at the start, so no result can shape it."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    seal: Words | None = None
    """The seal's public folder."""
    rights: Words | None = None
    """By what right the candidate and the data are used, in the owner's words."""
    scope: list[Words] = Field(default_factory=list)
    """What the version is promoted for: tracks, or metrics such as steward.benefits."""
    follow_up_days: int | None = Field(default=None, ge=1, le=36_500)


def promotion_record(summary: Json, opening: Path, *, changed: Sequence[str]) -> Json:
    """The body of a `promoted` entry, to be logged whether or not it passed.

    `changed` names the frozen parts that differ now. Exit with 1 unless `promoted` is true.
    """
    raise NotImplementedError
