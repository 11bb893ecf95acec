"""The public log: signed entries, each chained to the one before, and the first to the seal."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

from eba.core.errors import Mismatch
from eba.core.hashing import Json, digest
from eba.core.signing import Key
from eba.files.documents import object_with_unique_keys
from eba.files.versions import unless_later
from eba.seal.folder import LOG, RESTORE, SealFolder
from eba.seal.signed import body_of, is_intact, signed

ENTRY = "log entry"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass
class Log:
    """Kinds: created, announced, began, continued, scored, refused and retired."""

    commitment: Json
    entries: list[Json] = field(default_factory=list)

    @classmethod
    def read(cls, folder: SealFolder, commitment: Json) -> Self:
        log = cls(commitment)
        for number, line in enumerate(folder.read(LOG).splitlines() or [b""], start=1):
            entry = _parsed(line)
            if not is_intact(entry, ENTRY, commitment["steward"]):
                fault: str | None = "is not as the steward signed it"
            elif unless_later(entry, folder.path / LOG)["previous"] != log.head:
                fault = "does not follow the entry before it"
            else:
                fault = log._breach_by(entry)
            if fault:
                place = f"line {number}"
                raise Mismatch(fault, file=folder.path / LOG, place=place, remedy=RESTORE)
            log.entries.append(entry)
        return log

    def append(self, folder: SealFolder, key: Key, kind: str, fields: Json) -> Json:
        entry = signed(key, ENTRY, {"kind": kind, "at": now(), **fields, "previous": self.head})
        if breach := self._breach_by(entry):
            raise ValueError(f"the entry {breach}")
        self.entries.append(entry)
        folder.write(LOG, "".join(f"{json.dumps(each)}\n" for each in self.entries).encode())
        return entry

    @property
    def head(self) -> str:
        return digest(body_of(self.entries[-1])) if self.entries else str(self.commitment["digest"])

    def has_had(self, head: str) -> bool:
        return head == self.head or any(head == each["previous"] for each in self.entries)

    def of_kind(self, kind: str) -> list[Json]:
        return [each for each in self.entries if each["kind"] == kind]

    def about(self, kind: str, content: str) -> Json | None:
        """The latest entry of a kind for one candidate, under whatever name."""
        own = (each for each in self.of_kind(kind)[::-1] if each["candidate"]["content"] == content)
        return next(own, None)

    def has_scored(self, content: str) -> bool:
        """As a candidate or as a comparator."""
        return any(content in _contents(each) for each in self.of_kind("scored"))

    def has_asked(self, content: str) -> bool:
        return any(content in _contents(each) for each in self.of_kind("began"))

    @property
    def openings(self) -> list[Json]:
        return [each["opening"] for each in self.of_kind("scored")]

    @property
    def openings_left(self) -> int:
        return int(self.commitment["most_openings"]) - len(self.of_kind("began"))

    @property
    def retirement(self) -> Json | None:
        return next(iter(self.of_kind("retired")), None)

    def _breach_by(self, entry: Json) -> str | None:
        """A signature shows who wrote an entry, not that the seal's rules allowed it."""
        kind = entry["kind"]
        if (kind == "created") == bool(self.entries):
            return "is out of place: a log begins with the seal's creation"
        if self.retirement and kind != "refused":
            return "comes after the seal's retirement"
        if kind not in ("began", "continued", "scored"):
            return None
        content = entry["candidate"]["content"]
        announced, began = self.about("announced", content), self.about("began", content)
        if not announced or _contents(announced) != _contents(entry):
            return "opens the seal for a candidate or comparator that was not announced"
        if self.about("scored" if kind != "began" else "began", content):
            return "opens the seal a second time for one candidate"
        if kind == "began" and self.openings_left < 1:
            return "opens the seal more often than its commitment allows"
        number = len(self.of_kind("began")) + 1 if kind == "began" else began and began["number"]
        return None if entry["number"] == number else "does not have its opening's number"


def _contents(entry: Json) -> list[str]:
    return [each["content"] for each in _subjects(entry)]


def _subjects(entry: Json) -> Iterator[Json]:
    return filter(None, (entry["candidate"], entry["against"]))


def _parsed(line: bytes) -> Json:
    try:
        return dict(json.loads(line, object_pairs_hook=object_with_unique_keys))
    except (ValueError, TypeError, RecursionError):
        return {}
