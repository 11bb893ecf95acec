"""The record beside a plan: entries that are only ever added, each hashed with those before."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import Field, ValidationError

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json, digest
from eba.files.documents import read_json
from eba.files.hash_chain import HashChain
from eba.files.writing import write_json
from eba.trials.plans.fields import Day, Part, Text

FORMAT = 1
_RESTORE = "Restore it from a copy. Only `eba trial register` may write it."


class Version(Part):
    """The plan as registered, or as amended for a `reason`."""

    kind: Literal["version"] = "version"
    at: str
    hash: str
    content: Json
    reason: Text | None = None


class Outside(Part):
    """Someone's word that a registry holds the version with this hash."""

    kind: Literal["outside"] = "outside"
    at: str
    hash: str
    registry: Text
    id: Text
    date: Day


Entry = Version | Outside


class _Entries(Part):
    entries: Annotated[list[Annotated[Entry, Field(discriminator="kind")]], Field(min_length=1)]


def record_path(plan: Path) -> Path:
    return plan.with_name(f"{plan.stem}.registration.json")


@contextmanager
def locked(plan: Path) -> Iterator[None]:
    """Keeps two commands from adding to a plan's records at once."""
    lock = FileLock(plan.with_name(f".{plan.stem}.lock"))
    try:
        lock.acquire()
    except OSError as error:
        cause = f"nothing can be written beside it: {error.strerror}"
        raise EbaError(cause, file=plan, remedy="Check the folder's rights.") from error
    try:
        yield
    finally:
        lock.release()


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def read_record(plan: Path) -> list[Entry]:
    """No entries if the plan was never registered."""
    path = record_path(plan)
    if not path.exists():
        return []
    try:
        stored = read_json(path)
    except EbaError as error:
        raise _damaged(path, error.cause, error.place) from error
    if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
        raise EbaError("has a format that this EBA cannot read", file=path, remedy="Update EBA.")
    try:
        entries = _Entries.model_validate({"entries": stored["entries"]}).entries
        chain = HashChain(path, _RESTORE, unit="entry")
        for entry, link in zip(entries, stored["links"], strict=False):
            chain.add_stored(entry.model_dump(mode="json"), link)
        if stored != _stored(plan, entries):
            raise _damaged(path, "it does not match its hashes")
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise _damaged(path, "it is not a record of registration") from error
    hashes = []
    for number, entry in enumerate(entries, start=1):
        if isinstance(entry, Version):
            hashes.append(digest(entry.content))
        if entry.hash not in (hashes[-1:] if isinstance(entry, Version) else hashes):
            raise _damaged(path, "its hash is not that of the plan", f"entry {number}")
    return entries


def write_record(plan: Path, entries: list[Entry]) -> None:
    write_json(record_path(plan), _stored(plan, entries))


def _stored(plan: Path, entries: list[Entry]) -> Json:
    dumped = [entry.model_dump(mode="json") for entry in entries]
    chain = HashChain(record_path(plan), _RESTORE)
    return {"format": FORMAT, "entries": dumped, "links": [chain.add(each) for each in dumped]}


def _damaged(path: Path, cause: str, place: str | None = None) -> Mismatch:
    return Mismatch(f"was changed or damaged: {cause}", file=path, place=place, remedy=_RESTORE)
