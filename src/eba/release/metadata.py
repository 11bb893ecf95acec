"""What a publisher tells EBA, because no run can know it. Every field is optional."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from eba.files.documents import read_toml
from eba.files.validation import validated
from eba.tracks.base.release import Statement

Words = Annotated[str, Field(min_length=1, max_length=20_000)]
Address = Annotated[str, Field(pattern=r"^https?://\S+$")]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class ModelFacts(_Strict):
    developer: Words | None = None
    version: Words | None = None
    description: Words | None = None
    license: Words | None = None
    training_data: Words | None = None
    url: Address | None = None


class Paper(_Strict):
    measurement_validity: Words | None = None
    independent_review: Words | None = None


class About(_Strict):
    format: Literal[1] = 1
    title: Words | None = None
    description: Words | None = None
    authors: tuple[Words, ...] = ()
    license: Words | None = None
    """Of the results, and of included files that have no statement of their own."""
    version: Words | None = None
    published: date | None = None
    url: Address | None = None
    citation: Words | None = None
    intended_use: Words | None = None
    limitations: tuple[Words, ...] = ()
    model: ModelFacts = ModelFacts()
    rights: dict[str, Statement] = {}
    paper: Paper = Paper()


def read_about(path: Path | None) -> About:
    if path is None:
        return About()
    return validated(About, read_toml(path), path, "See the fields in docs/releasing.md.")
