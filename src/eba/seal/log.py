"""The public log: signed entries, each chained to the one before, and the first to the seal."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from eba.core.hashing import Json, digest
from eba.core.signing import Key
from eba.files.hash_chain import HashChain, now, parse_entry
from eba.files.versions import unless_later
from eba.seal.folder import LOG, RESTORE, SealFolder
from eba.seal.records import body_of, is_intact, signed

ENTRY = "log entry"


@dataclass
class Log:
    """Kinds: created, announced, began, continued, scored, refused and retired."""

    commitment: Json
    entries: list[Json] = field(default_factory=list)
    file: Path = Path(LOG)

    def __post_init__(self) -> None:
        self._chain = HashChain(self.file, RESTORE, start=self.commitment["digest"], link=_link)
        for entry in self.entries:
            self._chain.add(body_of(entry))

    @classmethod
    def read(cls, folder: SealFolder, commitment: Json) -> Self:
        log = cls(commitment, file=folder.path / LOG)
        for line in folder.read(LOG).splitlines() or [b""]:
            entry = parse_entry(line)
            if not is_intact(entry, ENTRY, commitment["steward"]):
                raise log._chain.mismatch("is not as the steward signed it")
            body = body_of(unless_later(entry, log.file))
            if entry["previous"] == log.head and (breach := log._breach_by(entry)):
                raise log._chain.mismatch(breach)
            log._chain.add_stored(body, digest(body))
            log.entries.append(entry)
        return log

    def append(self, folder: SealFolder, key: Key, kind: str, fields: Json) -> Json:
        entry = signed(key, ENTRY, {"kind": kind, "at": now(), **fields, "previous": self.head})
        if breach := self._breach_by(entry):
            raise ValueError(f"the entry {breach}")
        self._chain.add(body_of(entry))
        self.entries.append(entry)
        folder.write(LOG, "".join(f"{json.dumps(each)}\n" for each in self.entries).encode())
        return entry

    @property
    def head(self) -> str:
        return self._chain.head

    def has_had(self, head: str) -> bool:
        return head in (self._chain.start, *self._chain.hashes)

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


def _link(previous: str, body: Json) -> str:
    """An entry holds the hash before it, so that its signature covers its place in the log."""
    return digest({**body, "previous": previous})
