"""Registers and amends a plan, in a record beside it.

Entries are only ever added to the record, and each is hashed together with those before it.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import Field, ValidationError

from eba.core.errors import EbaError, Mismatch
from eba.core.flags import flag
from eba.core.hashing import Json, digest
from eba.core.model import Model, Omitted
from eba.core.text import clipped
from eba.files.documents import read_json
from eba.files.hash_chain import HashChain
from eba.files.writing import write_json
from eba.trials.plans.plan import Day, StrictModel, Text, TrialPlan
from eba.trials.plans.validation import plan_from, read_plan

FORMAT = 1
_RESTORE = "Restore it from a copy. Only `eba trial register` may write it."


class VersionEntry(StrictModel):
    """The plan as registered, or as amended for a `reason`."""

    kind: Literal["version"] = "version"
    at: str
    hash: str
    content: Json
    reason: Text | None = None


class OutsideEntry(StrictModel):
    """The user's declaration that a registry holds the version with this hash."""

    kind: Literal["outside"] = "outside"
    at: str
    hash: str
    registry: Text
    id: Text
    date: Day


Entry = VersionEntry | OutsideEntry


class _Entries(StrictModel):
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
            chain.add_stored(entry.to_json(), link)
        if stored != _stored(plan, entries):
            raise _damaged(path, "it does not match its hashes")
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise _damaged(path, "it is not a record of registration") from error
    hashes = []
    for number, entry in enumerate(entries, start=1):
        if isinstance(entry, VersionEntry):
            hashes.append(digest(entry.content))
        if entry.hash not in (hashes[-1:] if isinstance(entry, VersionEntry) else hashes):
            raise _damaged(path, "its hash is not that of the plan", f"entry {number}")
    return entries


def write_record(plan: Path, entries: list[Entry]) -> None:
    write_json(record_path(plan), _stored(plan, entries))


def _stored(plan: Path, entries: list[Entry]) -> Json:
    dumped = [entry.to_json() for entry in entries]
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


class Amendment(Model):
    at: str
    reason: str | None
    changes: list[str]
    hash: str
    """Of the plan as amended."""

    @property
    def day(self) -> date:
        return date.fromisoformat(self.at[:10])


class OutsideRegistration(Model):
    """A registry's entry, as the user declared it."""

    at: str
    """When it was noted."""
    hash: str
    """Of the version that was registered, which need not be the current one."""
    registry: str
    id: str
    date: date


class RegistrationStatus(Model):
    hash: str
    registered: bool = False
    registered_at: str | None = None
    """By the local clock, which is no proof. All times have the form 2030-01-31T12:00:00Z."""
    amendments: list[Amendment] = Field(default=[])
    outside: OutsideRegistration | None = None
    """The last one of the current version, or else the last of all."""


class PlanHistory(RegistrationStatus):
    """A plan as it now stands, with all that its record says."""

    content: TrialPlan
    outsides: list[OutsideRegistration] = Field(default=[])
    versions: Omitted[list[str]] = None
    """The hash of each registered version, oldest first. A claim without data has none."""

    @property
    def status(self) -> RegistrationStatus:
        fields = RegistrationStatus.model_fields
        return RegistrationStatus(**{name: getattr(self, name) for name in fields})


def read_history(path: Path) -> PlanHistory:
    """Raises Mismatch for a plan that was edited after registration, or a damaged record."""
    plan, entries = read_plan(path), read_record(path)
    _refuse_edits(plan, entries, path)
    return _history(plan, entries, path)


def register(
    path: Path, amend: str | None = None, outside: tuple[str, str, date] | None = None
) -> tuple[PlanHistory, list[Entry]]:
    """Also gives the entries that were added: none, if the record already said all this."""
    plan = read_plan(path)
    with locked(path):
        entries = read_record(path)
        added = _new_version(plan, entries, amend, path)
        if outside:
            added += _new_outside(plan, entries, *outside)
        if added:
            write_record(path, entries + added)
    return _history(plan, entries + added, path), added


def _new_version(
    plan: TrialPlan, entries: list[Entry], reason: str | None, path: Path
) -> list[Entry]:
    history = _history(plan, entries, path)
    if reason is None and history.registered:
        _refuse_edits(plan, entries, path)
        return []
    if reason is not None:
        if not reason.strip():
            remedy = "Write " + flag("amend", placeholder='"REASON"') + "."
            raise EbaError("an amendment needs its reason", remedy=remedy)
        if (last := _last_version(entries, path)) is None:
            remedy = f"Leave out {flag('amend')}, or put its record back beside it."
            raise EbaError("is not registered, so it cannot be amended", file=path, remedy=remedy)
        if last.hash == plan.hash:
            if history.amendments and history.amendments[-1].reason == reason.strip():
                return []
            remedy = "Edit the plan first, then amend."
            raise EbaError("has not changed since it was registered", file=path, remedy=remedy)
    return [VersionEntry(at=now(), hash=plan.hash, content=plan.content, reason=reason)]


def _new_outside(
    plan: TrialPlan, entries: list[Entry], registry: str, id: str, day: date
) -> list[Entry]:
    if not registry.strip() or not id.strip():
        raise EbaError(
            f"{flag('registry')} or {flag('id')} is blank",
            remedy="Give the registry's name and its id.",
        )
    # It may already be tomorrow where the registry is.
    if day > (datetime.now(UTC) + timedelta(hours=14)).date():
        remedy = "Add the outside registration once the registry has published it."
        raise EbaError(f"{flag('date')} {day} is in the future", remedy=remedy)
    new = OutsideEntry(at=now(), hash=plan.hash, registry=registry, id=id, date=day)
    for old in entries:
        if not isinstance(old, OutsideEntry):
            continue
        if old.model_copy(update={"at": new.at}) == new:
            return []
        # Otherwise an amended plan could borrow the date on which an earlier one was registered.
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


def _history(plan: TrialPlan, entries: list[Entry], path: Path) -> PlanHistory:
    if not entries:
        return PlanHistory(hash=plan.hash, content=plan, versions=[])
    history = [entry for entry in entries if isinstance(entry, VersionEntry)]
    versions = {entry.hash: plan_from(entry.content, record_path(path)) for entry in history}
    amendments = [
        Amendment(
            at=after.at,
            reason=after.reason,
            changes=changes(versions[before.hash], versions[after.hash]),
            hash=after.hash,
        )
        for before, after in pairwise(history)
    ]
    outsides = [
        OutsideRegistration(at=e.at, hash=e.hash, registry=e.registry, id=e.id, date=e.date)
        for e in entries
        if isinstance(e, OutsideEntry)
    ]
    best = [outside for outside in outsides if outside.hash == plan.hash] or outsides
    return PlanHistory(
        hash=plan.hash,
        registered=True,
        registered_at=history[0].at,
        amendments=amendments,
        outside=best[-1] if best else None,
        content=plan,
        outsides=outsides,
        versions=list(versions),
    )


def _last_version(entries: list[Entry], path: Path) -> TrialPlan | None:
    versions = [entry for entry in entries if isinstance(entry, VersionEntry)]
    return plan_from(versions[-1].content, record_path(path)) if versions else None


def _refuse_edits(plan: TrialPlan, entries: list[Entry], path: Path) -> None:
    if edits := changes(_last_version(entries, path) or plan, plan):
        remedy = 'Undo the edit, or record it: eba trial register PLAN --amend "REASON"'
        error = Mismatch("was edited after it was registered", file=path, remedy=remedy)
        error.details = edits
        raise error
