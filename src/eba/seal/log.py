"""The public log: signed entries, each chained to the one before, and the first to the seal."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from eba.core.hashing import Json, digest
from eba.core.model import Model
from eba.core.signing import Key
from eba.files.documents import unless_later
from eba.files.hash_chain import HashChain, now, parse_entry
from eba.seal.folder import LOG, RESTORE, SealFolder
from eba.seal.records import Commitment, Opening, body_of, is_intact, signed

ENTRY = "log entry"
_ENVELOPE = ("format", "previous", "signature")


class LoggedSubject(Model):
    """A subject, as the log knows it. Its prompt and parameters count in both digests."""

    form: str
    name: str
    hash: str
    """The agent hash that its runs have."""
    content: str
    """A digest that a new name or time limit does not change."""


class _Event(Model):
    kind: str
    at: str = Field(default_factory=now)


class _Numbered(_Event):
    number: int


class _OfCandidate(_Event):
    candidate: LoggedSubject
    against: LoggedSubject | None

    @property
    def contents(self) -> list[str]:
        return [each.content for each in (self.candidate, self.against) if each]


class Created(_Event):
    kind: Literal["created"] = "created"
    files: dict[str, str]
    """The hash of the encrypted gold, which is made after the commitment."""


class Announced(_OfCandidate):
    kind: Literal["announced"] = "announced"


class Began(_OfCandidate, _Numbered):
    kind: Literal["began"] = "began"


class Continued(_OfCandidate, _Numbered):
    kind: Literal["continued"] = "continued"


class Scored(_OfCandidate, _Numbered):
    kind: Literal["scored"] = "scored"
    opening: Opening


class Refusal(_Event):
    kind: Literal["refused"] = "refused"
    reason: str
    candidate: LoggedSubject


class Retired(_Event):
    kind: Literal["retired"] = "retired"


Event = Created | Announced | Began | Continued | Scored | Refusal | Retired
_EVENT = TypeAdapter[Event](Annotated[Event, Field(discriminator="kind")])
Kind = TypeVar("Kind", bound=_Event)
KindOfCandidate = TypeVar("KindOfCandidate", bound=_OfCandidate)


class Log:
    def __init__(self, commitment: Commitment, file: Path) -> None:
        self.commitment, self.file = commitment, file
        self.events: list[Event] = []
        self._entries: list[Json] = []
        self._chain = HashChain(file, RESTORE, start=commitment.digest, link=_link)

    @classmethod
    def read(cls, folder: SealFolder, commitment: Commitment) -> Self:
        log = cls(commitment, folder.path / LOG)
        for line in folder.read(LOG).splitlines() or [b""]:
            log._add_stored(parse_entry(line))
        return log

    def _add_stored(self, entry: Json) -> None:
        if not is_intact(entry, ENTRY, self.commitment.steward):
            raise self._chain.mismatch("is not as the steward signed it")
        body = body_of(unless_later(entry, self.file))
        try:
            event = _EVENT.validate_python({k: v for k, v in body.items() if k not in _ENVELOPE})
        except ValidationError:
            raise self._chain.mismatch("is signed, but is not as EBA writes an entry") from None
        if entry["previous"] == self.head and (breach := self._breach_by(event)):
            raise self._chain.mismatch(breach)
        self._chain.add_stored(body, digest(body))
        self.events.append(event)
        self._entries.append(entry)

    def append(self, folder: SealFolder, key: Key, event: Event) -> None:
        if breach := self._breach_by(event):
            raise ValueError(f"the entry {breach}")
        entry = signed(key, ENTRY, {**event.to_json(), "previous": self.head})
        self._chain.add(body_of(entry))
        self.events.append(event)
        self._entries.append(entry)
        folder.write(LOG, "".join(f"{json.dumps(each)}\n" for each in self._entries).encode())

    @property
    def head(self) -> str:
        return self._chain.head

    def has_had(self, head: str) -> bool:
        return head in (self._chain.start, *self._chain.hashes)

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [each for each in self.events if isinstance(each, kind)]

    def latest(self, kind: type[KindOfCandidate], content: str) -> KindOfCandidate | None:
        """For one candidate, under whatever name."""
        own = (each for each in self.of_kind(kind)[::-1] if each.candidate.content == content)
        return next(own, None)

    def involves(self, kind: type[KindOfCandidate], content: str) -> bool:
        """Whether a subject stands in such an entry, as the candidate or as the comparator."""
        return any(content in each.contents for each in self.of_kind(kind))

    @property
    def openings(self) -> list[Opening]:
        return [each.opening for each in self.of_kind(Scored)]

    @property
    def openings_used(self) -> int:
        return len(self.of_kind(Began))

    @property
    def openings_left(self) -> int:
        return self.commitment.most_openings - self.openings_used

    @property
    def retired_at(self) -> str | None:
        return next((each.at for each in self.of_kind(Retired)), None)

    def _breach_by(self, event: Event) -> str | None:
        """A signature shows who wrote an entry, not that the seal's rules allowed it."""
        if isinstance(event, Created) == bool(self.events):
            return "is out of place: a log begins with the seal's creation"
        if self.of_kind(Retired) and not isinstance(event, Refusal):
            return "comes after the seal's retirement"
        if not isinstance(event, Began | Continued | Scored):
            return None
        content, is_new = event.candidate.content, isinstance(event, Began)
        announced, began = self.latest(Announced, content), self.latest(Began, content)
        if not announced or announced.contents != event.contents:
            return "opens the seal for a candidate or comparator that was not announced"
        if began if is_new else self.latest(Scored, content):
            return "opens the seal a second time for one candidate"
        if is_new and self.openings_left < 1:
            return "opens the seal more often than its commitment allows"
        number = self.openings_used + 1 if is_new else began and began.number
        return None if event.number == number else "does not have its opening's number"


def _link(previous: str, body: Json) -> str:
    """An entry holds the hash before it, so that its signature covers its place in the log."""
    return digest({**body, "previous": previous})
