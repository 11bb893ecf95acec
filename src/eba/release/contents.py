"""A package in the making: what it is built with, and what is left to write."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.release.checklist import Item
from eba.release.included_files import Extra
from eba.release.metadata import About
from eba.release.scanner import Scanner
from eba.report.parts import Banner, Section
from eba.runs.track import track_names


@dataclass(frozen=True)
class Workspace:
    """What a package is built with."""

    folder: Path
    about: About
    scanner: Scanner
    include: Sequence[Path]
    seals: Sequence[Path]
    every_split: bool

    def check_stated_rights(self) -> None:
        """A statement under a misspelt name would be ignored, though it may forbid publishing."""
        known = [*track_names(), *(path.name for path in self.include)]
        for name in self.about.rights.keys() - known:
            cause = (
                f"{flag('about')} states rights for {name!r}, which is no track or included file"
            )
            raise EbaError(cause, remedy=f"Choose: {', '.join(known)}.")


@dataclass(frozen=True)
class Draft:
    """What is left to write once the records are in the folder."""

    kind: Literal["run", "trial"]
    title: str
    lead: list[str]
    limits: list[str]
    """The first closes the opening sentences."""
    banner: Banner | None
    results: Section
    items: list[Item]
    extras: list[Extra]
    agent_hash: str | None
    withheld: dict[str, str] = field(default_factory=dict)
