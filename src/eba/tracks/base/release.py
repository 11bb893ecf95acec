"""What a release needs to know of one track. The defaults suit a track that EBA does not know."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ConfigDict, Field, StrictBool

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.model import Model
from eba.report.parts import Part
from eba.runs.plan import Plan

HELD_OUT = "its suite also holds"
EBAS_OWN = "MIT: part of EBA, and model-written"


class Statement(Model):
    """What a publisher states about the rights to a track's cases, or to an included file."""

    model_config = ConfigDict(str_strip_whitespace=True)

    terms: str = Field(min_length=1, max_length=20_000)
    may_redistribute: StrictBool


@dataclass(frozen=True)
class Source:
    source: str
    terms: str | None
    """None where nobody has stated any."""
    may_redistribute: bool | None
    citations: tuple[str, ...] = ()


@dataclass
class Asking:
    """How to ask for a track's cases again."""

    size: int
    """The --situations that gives them."""
    is_capped: bool = False
    """Whether that is all that there may be, so that a larger one can give the same."""
    options: list[str] = field(default_factory=list)
    tasks: list[list[tuple[str, object]]] = field(default_factory=list)
    """The arguments of each Inspect task."""
    inputs: dict[str, str] = field(default_factory=dict)
    """Files that the commands name, and that the package is to hold."""
    needs: list[str] = field(default_factory=list)
    not_in_eba: str | None = None
    not_in_inspect: str | None = None


@dataclass(frozen=True)
class Lockable:
    """Records that may be read only by those who hold the suite."""

    secret: bytes
    """What only a holder of the suite can work out."""
    content: Json
    hints: list[str] = field(default_factory=list)
    """Public. They tell a holder which part of the suite was used."""


class TrackRelease:
    limits: tuple[str, ...] = ()

    def __init__(self, name: str) -> None:
        self.name = name

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        return [as_stated(f"the cases of {self.name}", stated)]

    def shows_its_sources(self) -> bool:
        """Whether the records hold the sources' own text."""
        return True

    def is_public(self, plan: Plan) -> bool:
        """Whether everyone who has EBA has the cases."""
        return False

    def held_out(self, plan: Plan) -> str | None:
        """Why not to publish its records, if they hold cases that may serve another test."""
        return None

    def reduced(self, scores: Json) -> Json:
        """The scores without any text of a case or an answer, and with all that the gate needs."""
        raise EbaError(
            f"the scores of {self.name} cannot be released without its records",
            remedy=f"State their rights under [rights.{self.name}] in the file for --about.",
        )

    def reduced_settings(self, settings: Json) -> Json:
        """Its part of the plan, likewise."""
        return settings

    def telltales(self, plan: Plan) -> Iterator[str]:
        """Texts of the cases, none of which may stand in a package that withholds them."""
        return iter(())

    def cautions(self, scores: Json) -> Iterator[str]:
        """The limits that are this run's own."""
        return iter(())

    def headline(self, scores: Json) -> Iterator[tuple[str, str, str]]:
        """Each main figure's name, value and interval."""
        return iter(())

    def baselines(self, scores: Json) -> Iterator[Part]:
        return iter(())

    def adverse_cases(self, scores: Json) -> Iterator[Part]:
        return iter(())

    def groups(self, scores: Json) -> Iterator[Part]:
        return iter(())

    def errors(self, plan: Plan, scores: Json, exports: Path) -> Iterator[Part]:
        return iter(())

    def asking(self, plan: Plan, scores: Json, exports: Path | None) -> Asking:
        """`exports` is None where the records are withheld."""
        why = f"EBA does not know the options of {self.name}"
        return Asking(0, is_capped=True, not_in_eba=why, not_in_inspect=why)

    def lockable(self, plan: Plan, exports: Path) -> Lockable | None:
        return None

    def secret_from(self, suite: Path, hints: list[str]) -> bytes:
        raise EbaError(f"{self.name} takes no suite", file=suite, remedy="Leave out --suite.")

    def rescore(self, plan: Plan, suite: Path, locked: Lockable, *, allow_missing: bool) -> Json:
        raise EbaError(f"{self.name} takes no suite", file=suite, remedy="Leave out --suite.")


def as_stated(source: str, stated: Statement | None) -> Source:
    if stated is None:
        return Source(source, None, None)
    return Source(source, stated.terms, stated.may_redistribute)


def only(scores: Json, *keys: str) -> Json:
    return {key: scores[key] for key in keys if key in scores}


def settings_as(option: str, settings: Json) -> list[str]:
    pairs = (f"{name}={json.dumps(value)}" for name, value in settings.items())
    return [word for pair in pairs for word in (option, pair)]
