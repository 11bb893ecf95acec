"""Freezes a plan, appends amendments, and says where a plan stands."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from eba.core.errors import EbaError, Mismatch
from eba.core.hashing import Json
from eba.trials.plans.changes import changes
from eba.trials.plans.plan import TrialPlan
from eba.trials.plans.reading import plan_from, read_plan
from eba.trials.plans.record import (
    Entry,
    Outside,
    Version,
    locked,
    now,
    read_record,
    record_path,
    write_record,
)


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
