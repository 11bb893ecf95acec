"""What `eba verify` found: the status of each path, and all of it as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from eba.core.hashing import Json
from eba.core.mismatches import ABSENT, Difference, Findings, Problem
from eba.tracks.base.file_check import FileCheck, ledgers_among, receipts_among

if TYPE_CHECKING:
    from eba.verification.folders import FolderCheck


@dataclass
class PackageCheck:
    path: Path
    problems: list[Problem]
    notes: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """Scores that could not be recomputed. With any, the package does not pass."""
    records: "FolderCheck | None" = None
    digest: str | None = None
    signer: str | None = None
    signer_checked: bool = False

    @property
    def status(self) -> str:
        failed = self.problems or (self.records and folder_failed(self.records))
        return status_of(failed, self.unchecked or (self.records and self.records.is_outdated))


def as_json(
    files: Sequence[FileCheck],
    folders: Sequence["FolderCheck"],
    packages: Sequence[PackageCheck] = (),
) -> Json:
    alone = folders
    folders = [*alone, *(each.records for each in packages if each.records)]
    every = [*files, *(check for folder in folders for check in folder.files)]
    failed = any(check.problems for check in every) or any(each.problems for each in folders)
    return {
        "status": status_of(
            failed or any(each.problems for each in packages),
            any(each.unchecked for each in packages)
            or any(each.is_outdated for each in folders)
            or any(check.uncounted for check in files),
        ),
        "receipts": [
            {
                "path": str(check.path),
                "status": file_status(check),
                "uncounted": check.uncounted,
                "origin": check.origin,
                "checked": check.checked,
                "note": check.note,
                "total": check.arithmetic.total,
                "history": check.history,
                "problems": [vars(problem) for problem in check.problems],
            }
            for check in receipts_among(every)
        ],
        "ledgers": [
            {
                "path": str(check.path),
                "status": file_status(check),
                "uncounted": check.uncounted,
                "checked": check.checked,
                "reworded": list(map(_beside, check.reworded)),
                "problems": [vars(problem) for problem in check.problems],
            }
            for check in ledgers_among(every)
        ],
        "folders": [
            {
                "path": str(folder.path),
                "status": folder_status(folder),
                "receipts": len(receipts_among(folder.files)),
                "ledgers": len(ledgers_among(folder.files)),
                "note": folder.note,
                "digests": {name: each["digest"] for name, each in (folder.scores or {}).items()},
                "problems": [vars(problem) for problem in folder.problems],
                **_since(folder),
            }
            for folder in alone
        ],
        "packages": [
            {
                "path": str(each.path),
                "status": each.status,
                "digest": each.digest,
                "signer": each.signer,
                "signer_checked": each.signer_checked,
                "note": " ".join([*each.notes, *([each.records.note] if each.records else [])]),
                "unchecked": each.unchecked,
                "problems": [vars(problem) for problem in all_problems(each)],
                **_since(each.records),
            }
            for each in packages
        ],
    }


def _since(folder: "FolderCheck | None") -> Json:
    """What today's EBA gives otherwise than the scorecard, apart from the problems."""
    found = folder.findings if folder else Findings()
    return {
        "failed_checks": folder.fails if folder else [],
        **{
            name: [{**_beside(each), "since": by.version, "why": by.why} for each, by in pairs]
            for name, pairs in (("changed", found.changed), ("added", found.added))
        },
        "reworded": list(map(_beside, folder.reworded if folder else ())),
    }


def _beside(difference: Difference) -> Json:
    sides = {"stated": difference.stated, "today": difference.actual}
    return {"field": difference.field, **{k: v for k, v in sides.items() if v is not ABSENT}}


def file_status(check: FileCheck) -> str:
    return status_of(check.problems, check.uncounted)


def folder_status(folder: "FolderCheck") -> str:
    return status_of(folder_failed(folder), folder.is_outdated)


def status_of(problems: object, unchecked: object = False) -> str:
    return "MISMATCH" if problems else "UNCHECKED" if unchecked else "MATCH"


def all_problems(package: PackageCheck) -> list[Problem]:
    if not (records := package.records):
        return package.problems
    in_files = [
        Problem(f"{check.path.parent.name}/{check.path.name}: {each.field}", each.message)
        for check in records.files
        for each in check.problems
    ]
    return [*in_files, *records.problems, *package.problems]


def folder_failed(folder: "FolderCheck") -> bool:
    return bool(folder.problems) or any(check.problems for check in folder.files)
