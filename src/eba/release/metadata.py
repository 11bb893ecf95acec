"""The file for `--about`: what a publisher states, because no run can know it. All is optional."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.model import Model
from eba.files.documents import read_toml
from eba.files.validation import validated
from eba.runs.options import track_names
from eba.tracks.base.release import Statement, Words

Address = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^https?://\S+$")]


class ModelFacts(Model):
    developer: Words | None = None
    version: Words | None = None
    description: Words | None = None
    license: Words | None = None
    training_data: Words | None = None
    url: Address | None = None


class Paper(Model):
    measurement_validity: Words | None = None
    independent_review: Words | None = None


class Metadata(Model):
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
    rights: dict[str, Statement] = Field(default={})
    """By the name of a track or of an included file."""
    paper: Paper = Paper()


def read_metadata(path: Path | None, included: Sequence[Path]) -> Metadata:
    if path is None:
        return Metadata()
    metadata = validated(Metadata, read_toml(path), path, "See the fields in docs/releasing.md.")
    # A statement under a misspelt name would be ignored, though it may forbid publishing.
    known = [*track_names(), *(file.name for file in included)]
    for name in metadata.rights.keys() - known:
        cause = f"{flag('about')} states rights for {name!r}, which is no track or included file"
        raise EbaError(cause, remedy=f"Choose: {', '.join(known)}.")
    return metadata
