"""What `eba verify` says, as a document."""

from collections.abc import Iterator, Sequence

from eba.core.mismatches import Difference, Problem, shown
from eba.core.scoring_version import described
from eba.core.text import counted
from eba.report.parts import Document, Items, Part, Section, Text
from eba.tracks.base.file_check import FileCheck, by_kind
from eba.verification.result import FolderCheck, PackageCheck, Verification

MOST_SHOWN = 10
MOST_LISTED = 50
MOST_FIGURES = 30


def as_document(found: Verification) -> Document:
    sections = list(map(_file_section, found.files))
    for folder in found.folders:
        sections += [*map(_file_section, _files_to_show(folder)), _folder_section(folder)]
    sections += map(_package_section, found.packages)
    if len(statuses := found.statuses) > 1:
        said = f"{found.status}: {statuses.count('MISMATCH')} of {len(statuses)} paths failed."
        sections.append(Section("In all", [Text(said)]))
    return Document("", sections)


def _files_to_show(folder: FolderCheck) -> list[FileCheck]:
    if failed := [check for check in folder.files if check.problems]:
        return failed[:MOST_SHOWN]
    if folder.today or folder.problems:
        return []
    return [check for check in folder.files if check.is_listed][:MOST_LISTED]


def _file_section(check: FileCheck) -> Section:
    verdict = f"{check.status}. Checked: {', '.join(check.checked)}. {check.note}"
    parts = [
        *check.parts(),
        *_problems(check.problems),
        *_reworded(check.reworded),
        *_uncounted([check]),
        Text(verdict.strip()),
    ]
    return Section(str(check.path), parts)


def _folder_section(folder: FolderCheck) -> Section:
    said = " ".join(filter(None, [f"{folder.status}.", *folder.unchecked, *_summary(folder)]))
    parts = [*folder.parts, *_changes_since(folder), *_problems(folder.problems), Text(said)]
    return Section(str(folder.path), parts)


def _package_section(package: PackageCheck) -> Section:
    records = package.records
    said = [*package.notes, *(_summary(records) if records else ()), *package.unchecked]
    digest = f" The package's digest is {package.digest}." if package.digest else ""
    parts = [
        *(Text(text) for text in said if text),
        *(_changes_since(records) if records else ()),
        *_problems(package.all_problems),
        Text(f"{package.status}.{digest}"),
    ]
    return Section(str(package.path), parts)


def _summary(folder: FolderCheck) -> Iterator[str]:
    """Of each kind of record, it tells only what was checked in every one."""
    notes = [folder.note]
    for noun, checks in by_kind(folder.files).items():
        if checks:
            least = min(checks, key=lambda check: len(check.checked))
            sound = sum(not check.problems for check in checks)
            held = f"{sound:,} of {counted(len(checks), noun)} hold."
            yield f"{held} Checked: {', '.join(least.checked)}."
            notes.append(least.note)
    yield " ".join(filter(None, notes))


def _changes_since(folder: FolderCheck) -> Iterator[Part]:
    found = folder.findings
    yield from _reworded(folder.reworded)
    yield from _uncounted(folder.files)
    for change in sorted({by for _, by in found.added + found.changed}, key=lambda by: by.version):
        yield Text(described([change]))
        if added := [each for each, by in found.added if by == change]:
            yield Items("It added what this scorecard lacks", _listed(added, "{field}: {today}"))
        if changed := [each for each, by in found.changed if by == change]:
            lines = _listed(changed, "{field}: stated {stated}, today {today}")
            yield Items("It changed the method of these figures, which are NOT checked", lines)
    yield from (
        Text(f"As recomputed, the run FAILS a check. {why}") for why in folder.failed_checks
    )
    if (found.changed or folder.omits_a_failure) and not folder.problems:
        yield Text(
            "Rely on today's values: nothing can show whether the stated ones were ever right. "
            "The run's owner gets a scorecard of today with eba report."
        )


def _uncounted(checks: Sequence[FileCheck]) -> Iterator[Part]:
    found = [
        f"{check.path.name}, step {each['step']}: {each['kind']}. {each['detail']}"
        for check in checks
        for each in check.uncounted
    ]
    if found:
        more = [f"and {len(found) - MOST_SHOWN:,} more; --json lists them all"]
        yield Items(
            f"Today's grading finds {counted(len(found), 'violation')} that the record's older "
            "version does not count. A new run would be BLOCKED",
            found[:MOST_SHOWN] + more * (len(found) > MOST_SHOWN),
        )


def _reworded(sentences: Sequence[Difference]) -> Iterator[Part]:
    """A stored sentence may be false rather than just old, so today's is shown beside it."""
    by_wording = {(each.stated, each.actual): each for each in reversed(sentences)}
    if by_wording:
        title = "Sentences are not checked, and these differ from today's"
        yield Items(title, _listed([*by_wording.values()], "{field}: {stated}, today {today}"))


def _listed(differences: Sequence[Difference], form: str) -> list[str]:
    """Every verdict is listed, however many figures there are. Then come the broadest."""
    verdicts = [each for each in differences if each.place[-1] == "verdict"]
    others = [each for each in differences if each.place[-1] != "verdict"]
    first = sorted(others, key=lambda each: len(each.place))[:MOST_FIGURES]
    lines = [
        form.format(field=each.field, stated=shown(each.stated, 200), today=shown(each.actual, 200))
        for each in (*verdicts, *first)
    ]
    more = len(others) - len(first)
    return [*lines, f"and {more:,} more; --json lists them all"] if more else lines


def _problems(problems: Sequence[Problem]) -> list[Part]:
    parts: list[Part] = [Text(f"{each.field} {each.message}.") for each in problems[:MOST_SHOWN]]
    if len(problems) > MOST_SHOWN:
        parts.append(Text(f"And {len(problems) - MOST_SHOWN:,} more; --json lists them all."))
    return parts
