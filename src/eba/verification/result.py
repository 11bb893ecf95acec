"""What `eba verify` found. These are dataclasses, since importing pydantic slows its start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from eba.core.hashing import Json
from eba.core.mismatches import Difference, Findings, Problem
from eba.report.parts import Part
from eba.tracks.base.file_check import FileCheck, Status, by_kind, difference_json, status_of


@dataclass(frozen=True)
class FolderCheck:
    path: Path
    files: Sequence[FileCheck] = ()
    note: str = ""
    problems: Sequence[Problem] = ()
    """Those of the scorecard, and of the files as a set."""
    unchecked: Sequence[str] = ()
    """What was asked for and could not be checked. With any, the folder does not pass."""
    today: Json | None = None
    """The scorecard as recomputed, if it was."""
    parts: Sequence[Part] = ()
    """What the tracks show of their recomputed scores."""
    digests: Mapping[str, str] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)
    failed_checks: Sequence[str] = ()
    """The checks that the run fails, as recomputed."""
    omits_a_failure: bool = False
    """Whether the stored scorecard leaves one of those out."""

    @property
    def has_failed(self) -> bool:
        return bool(self.problems) or any(check.problems for check in self.files)

    @property
    def is_outdated(self) -> bool:
        """Whether it says something that today's scoring does not, and so cannot pass."""
        has_uncounted = any(check.uncounted for check in self.files)
        return bool(self.findings.changed) or self.omits_a_failure or has_uncounted

    @property
    def status(self) -> Status:
        return status_of(self.has_failed, self.is_outdated or self.unchecked)

    @property
    def reworded(self) -> list[Difference]:
        in_files = [
            replace(each, place=(check.path.name, *each.place[1:]))
            for check in self.files
            for each in check.reworded
        ]
        return [*self.findings.reworded, *in_files]

    def to_json(self) -> Json:
        return {
            "path": str(self.path),
            "status": self.status,
            **{f"{noun}s": len(own) for noun, own in by_kind(self.files).items()},
            "note": self.note,
            "unchecked": list(self.unchecked),
            "digests": dict(self.digests),
            "problems": list(map(vars, self.problems)),
            **self.changes_json(),
        }

    def changes_json(self) -> Json:
        """Where today's EBA differs from the scorecard for a known reason."""
        found = {"changed": self.findings.changed, "added": self.findings.added}
        return {
            "failed_checks": list(self.failed_checks),
            **{
                name: [{**difference_json(d), "since": by.version, "why": by.why} for d, by in own]
                for name, own in found.items()
            },
            "reworded": list(map(difference_json, self.reworded)),
        }


@dataclass
class PackageCheck:
    path: Path
    problems: list[Problem]
    """Those of the package's own files. Those of its `records` are apart."""
    notes: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """Scores that could not be recomputed. With any, the package does not pass."""
    records: FolderCheck | None = None
    digest: str | None = None
    signer: str | None = None
    signer_checked: bool = False

    @property
    def all_problems(self) -> list[Problem]:
        if not self.records:
            return self.problems
        in_files = [
            Problem(f"{check.path.parent.name}/{check.path.name}: {each.field}", each.message)
            for check in self.records.files
            for each in check.problems
        ]
        return [*in_files, *self.records.problems, *self.problems]

    @property
    def status(self) -> Status:
        is_outdated = self.records and self.records.is_outdated
        return status_of(self.all_problems, self.unchecked or is_outdated)

    def to_json(self) -> Json:
        return {
            "path": str(self.path),
            "status": self.status,
            "digest": self.digest,
            "signer": self.signer,
            "signer_checked": self.signer_checked,
            "note": " ".join([*self.notes, *([self.records.note] if self.records else [])]),
            "unchecked": self.unchecked,
            "problems": list(map(vars, self.all_problems)),
            **(self.records or FolderCheck(self.path)).changes_json(),
        }


@dataclass(frozen=True)
class Verification:
    """The paths that the user named, by their kind."""

    files: Sequence[FileCheck] = ()
    folders: Sequence[FolderCheck] = ()
    packages: Sequence[PackageCheck] = ()

    @property
    def statuses(self) -> list[Status]:
        groups = (self.files, self.folders, self.packages)
        return [check.status for group in groups for check in group]

    @property
    def status(self) -> Status:
        return status_of("MISMATCH" in self.statuses, "UNCHECKED" in self.statuses)

    @property
    def every_folder(self) -> list[FolderCheck]:
        return [*self.folders, *(each.records for each in self.packages if each.records)]

    @property
    def is_complete(self) -> bool:
        """Whether nothing that was asked for was left unchecked, also beside a mismatch."""
        checks: list[PackageCheck | FolderCheck] = [*self.packages, *self.folders]
        has_gaps = any(each.unchecked for each in checks)
        has_changes = any(each.findings.changed for each in self.every_folder)
        return self.status != "UNCHECKED" and not has_gaps and not has_changes

    def to_json(self) -> Json:
        files = [*self.files, *(check for folder in self.every_folder for check in folder.files)]
        return {
            "status": self.status,
            **{f"{noun}s": list(map(_file_json, own)) for noun, own in by_kind(files).items()},
            "folders": [each.to_json() for each in self.folders],
            "packages": [each.to_json() for each in self.packages],
        }


def _file_json(check: FileCheck) -> Json:
    return {
        "path": str(check.path),
        "status": check.status,
        "uncounted": list(check.uncounted),
        **check.details(),
        "problems": list(map(vars, check.problems)),
    }
