"""The check of one self-contained record, such as a receipt. It loads no track, and so is quick."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import ClassVar, Literal

from eba.core.hashing import Json
from eba.core.mismatches import ABSENT, Difference, Problem
from eba.files.documents import read_json
from eba.report.parts import Part

CHECKERS = {
    "receipt": "eba.tracks.steward.receipt_check:ReceiptChecker",
    "ledger": "eba.tracks.authority.ledger_check:LedgerChecker",
}
"""Each kind of record, and its `FileChecker`. A file that none recognises goes to the first."""

Status = Literal["MATCH", "MISMATCH", "UNCHECKED"]


def status_of(failed: object, unchecked: object = False) -> Status:
    return "MISMATCH" if failed else "UNCHECKED" if unchecked else "MATCH"


@dataclass(kw_only=True)
class FileCheck(ABC):
    noun: ClassVar[str]
    """Its kind's name in `CHECKERS`."""
    is_listed: ClassVar[bool] = False
    """Whether a folder without a scorecard shows each sound file of this kind in full."""

    path: Path
    checked: list[str]
    """The names of the checks that were made."""
    problems: list[Problem] = field(default_factory=list)
    uncounted: Sequence[Mapping[str, object]] = ()
    """The violations that today's grading finds, and the record's own version does not."""
    reworded: list[Difference] = field(default_factory=list)
    note: str = ""

    @property
    def status(self) -> Status:
        return status_of(self.problems, self.uncounted)

    @abstractmethod
    def details(self) -> Json:
        """Its kind's own keys in the JSON of `eba verify`."""

    @abstractmethod
    def parts(self) -> list[Part]:
        """What the report says of its content, before any problems."""


@dataclass(frozen=True)
class CheckOptions:
    replay: bool = False
    """Whether to simulate again, and to rerun the built-in agents."""
    keys: Path | None = None
    """The file that reveals a secret run's cases."""
    suites: Sequence[str] = ()
    """The user's own copies, each as FILE or TRACK=FILE."""


class FileChecker(ABC):
    track: str
    folder: str
    """Where a run keeps these records."""
    when_unplanned: str
    """The problem with that folder, if the run's plan lacks the track."""
    example: Path | None = None

    def __init__(self, options: CheckOptions) -> None:
        self.options = options

    def recognises(self, document: object) -> bool:
        return False

    @abstractmethod
    def check(self, path: Path) -> FileCheck: ...


class FileCheckers:
    """A checker for each kind of record."""

    def __init__(self, options: CheckOptions) -> None:
        self.options = options
        self.by_noun: dict[str, FileChecker] = {
            noun: resolve_name(address)(options) for noun, address in CHECKERS.items()
        }

    @property
    def examples(self) -> list[Path]:
        return [each.example for each in self.by_noun.values() if each.example]

    def check(self, path: Path) -> FileCheck:
        """As the kind of record that its content shows it to be."""
        document, checkers = read_json(path), list(self.by_noun.values())
        return next((c for c in checkers if c.recognises(document)), checkers[0]).check(path)


def by_kind(checks: Sequence[FileCheck]) -> dict[str, list[FileCheck]]:
    return {noun: [each for each in checks if each.noun == noun] for noun in CHECKERS}


def difference_json(difference: Difference) -> Json:
    sides = {"stated": difference.stated, "today": difference.actual}
    return {"field": difference.field, **{k: v for k, v in sides.items() if v is not ABSENT}}
