"""Freezes a plan, appends amendments, and says where a plan stands."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import Field, ValidationError

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json, digest
from eba.core.text import clipped
from eba.files.documents import read_json
from eba.files.hash_chain import HashChain
from eba.files.writing import write_json
from eba.trials.plans.plan import Day, Part, Text, TrialPlan
from eba.trials.plans.validation import plan_from, read_plan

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


def changes(before: TrialPlan, after: TrialPlan) -> list[str]:
    """One line for each field, such as `primary.column: "a" became "b"`."""
    return list(_differences(before.to_json(), after.to_json(), ""))


def _differences(before: object, after: object, place: str) -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), f"{place}.{key}".lstrip("."))
    elif isinstance(before, list) and isinstance(after, list) and _are_tables(before + after):
        for number, pair in enumerate(zip_longest(before, after), start=1):
            yield from _differences(*pair, f"{place}[{number}]")
    elif before is None:
        yield f"{place}: {_spelled(after)} was added"
    elif after is None:
        yield f"{place}: {_spelled(before)} was removed"
    else:
        yield f"{place}: {_spelled(before)} became {_spelled(after)}"


def _are_tables(items: list[object]) -> bool:
    return all(isinstance(item, dict) for item in items)


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if item is not None}
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return clipped(json.dumps(value, ensure_ascii=False), 300)


@dataclass(frozen=True)
class Standing:
    plan: TrialPlan
    hash: str
    registered: bool = False
    registered_at: str | None = None
    """By this computer's clock, which proves nothing. Like all times, 2030-01-31T12:00:00Z."""
    original: TrialPlan | None = None
    amendments: list[Json] = field(default_factory=list)
    """Each has at, reason, changes (texts) and the hash after it."""
    outside: Json | None = None
    """The last of `outsides` that is for the current version, or else the last of all."""
    outsides: list[Json] = field(default_factory=list)
    """Each has registry, id, date (as text), the hash that it registered, and `at`, when it was
    noted. Only where that hash is the plan's own does it cover the plan as it now stands."""
    versions: dict[str, TrialPlan] = field(default_factory=dict)
    """Every registered version, by its hash."""

    def to_json(self) -> Json:
        keys = ("hash", "registered", "registered_at", "amendments", "outside")
        return {key: getattr(self, key) for key in keys}


def standing_of(path: Path) -> Standing:
    """Raises Mismatch for a plan that was edited after registration, or a damaged record."""
    standing = _standing(read_plan(path), read_record(path), path)
    _refuse_edits(standing, path)
    return standing


def register(
    path: Path, amend: str | None = None, outside: tuple[str, str, date] | None = None
) -> tuple[Standing, list[Entry]]:
    """Also gives the entries that were added: none, if the record already said all this."""
    plan = read_plan(path)
    with locked(path):
        entries = read_record(path)
        added = _new_version(_standing(plan, entries, path), amend, path)
        if outside:
            added += _new_outside(plan, entries, *outside)
        if added:
            write_record(path, entries + added)
    return _standing(plan, entries + added, path), added


def _new_version(standing: Standing, reason: str | None, path: Path) -> list[Entry]:
    if reason is None and standing.registered:
        _refuse_edits(standing, path)
        return []
    if reason is not None:
        if not reason.strip():
            raise EbaError("an amendment needs its reason", remedy='Write --amend "REASON".')
        if not standing.registered:
            remedy = "Leave out --amend, or put its record back beside it."
            raise EbaError("is not registered, so it cannot be amended", file=path, remedy=remedy)
        if _last_version(standing).hash == standing.hash:
            if standing.amendments and standing.amendments[-1]["reason"] == reason.strip():
                return []
            remedy = "Edit the plan first, then amend."
            raise EbaError("has not changed since it was registered", file=path, remedy=remedy)
    return [Version(at=now(), hash=standing.hash, content=standing.plan.content, reason=reason)]


def _new_outside(
    plan: TrialPlan, entries: list[Entry], registry: str, id: str, day: date
) -> list[Entry]:
    if not registry.strip() or not id.strip():
        raise EbaError("--registry or --id is blank", remedy="Give the registry's name and its id.")
    # It may already be tomorrow where the registry is.
    if day > (datetime.now(UTC) + timedelta(hours=14)).date():
        remedy = "Add the outside registration once the registry has published it."
        raise EbaError(f"--date {day} is in the future", remedy=remedy)
    new = Outside(at=now(), hash=plan.hash, registry=registry, id=id, date=day)
    for old in entries:
        if not isinstance(old, Outside):
            continue
        if old.model_copy(update={"at": new.at}) == new:
            return []
        # Or an amended plan could borrow the date on which an earlier one was registered.
        if (
            old.hash != new.hash
            and day <= old.date
            and (old.registry, old.id) == (new.registry, new.id)
        ):
            raise EbaError(
                f"that registration held an earlier version of the plan on {old.date}",
                remedy="Give the later date on which the registry published the amendment.",
            )
    return [new]


def _standing(plan: TrialPlan, entries: list[Entry], path: Path) -> Standing:
    if not entries:
        return Standing(plan, plan.hash)
    history = [entry for entry in entries if isinstance(entry, Version)]
    versions = {entry.hash: plan_from(entry.content, record_path(path)) for entry in history}
    amendments = [
        {
            "at": after.at,
            "reason": after.reason,
            "changes": changes(versions[before.hash], versions[after.hash]),
            "hash": after.hash,
        }
        for before, after in pairwise(history)
    ]
    outsides = [
        entry.model_dump(mode="json", exclude={"kind"})
        for entry in entries
        if isinstance(entry, Outside)
    ]
    best = [outside for outside in outsides if outside["hash"] == plan.hash] or outsides
    return Standing(
        plan=plan,
        hash=plan.hash,
        registered=True,
        registered_at=history[0].at,
        original=versions[history[0].hash],
        amendments=amendments,
        outside=best[-1] if best else None,
        outsides=outsides,
        versions=versions,
    )


def _last_version(standing: Standing) -> TrialPlan:
    if standing.amendments:
        return standing.versions[standing.amendments[-1]["hash"]]
    return standing.original or standing.plan


def _refuse_edits(standing: Standing, path: Path) -> None:
    if edits := changes(_last_version(standing), standing.plan):
        remedy = 'Undo the edit, or record it: eba trial register PLAN --amend "REASON"'
        error = Mismatch("was edited after it was registered", file=path, remedy=remedy)
        error.details = edits
        raise error
