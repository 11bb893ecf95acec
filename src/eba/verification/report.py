"""What `eba verify` says, as a document."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from eba.core.mismatches import Difference, Problem, shown
from eba.core.scoring_version import described
from eba.core.text import counted
from eba.report.numbers import value_of, whole
from eba.report.parts import Document, Items, Part, Section, Table, Text
from eba.tracks.authority.verifying import LedgerCheck
from eba.tracks.base.file_check import FileCheck, ledgers_among, receipts_among
from eba.tracks.steward.receipt_check import ReceiptCheck
from eba.verification.result import (
    PackageCheck,
    all_problems,
    file_status,
    folder_failed,
    folder_status,
    status_of,
)

if TYPE_CHECKING:
    from eba.verification.folders import FolderCheck

MOST_SHOWN = 10
MOST_FIGURES = 30


def as_document(
    files: Sequence[FileCheck],
    folders: Sequence["FolderCheck"],
    packages: Sequence[PackageCheck] = (),
) -> Document:
    sections = list(map(_file_section, files))
    for folder in folders:
        failed = [check for check in folder.files if check.problems]
        loose = [] if folder.scores or folder.problems else receipts_among(folder.files)[:50]
        sections += [*map(_file_section, failed[:MOST_SHOWN] or loose), _folder_section(folder)]
    sections += map(_package_section, packages)
    if (paths := len(files) + len(folders) + len(packages)) > 1:
        bad = sum(bool(each.problems) for each in files) + sum(map(folder_failed, folders))
        bad += sum(each.status == "MISMATCH" for each in packages)
        statuses = [*map(folder_status, folders), *(each.status for each in packages)]
        status = status_of(bad, "UNCHECKED" in statuses or any(each.uncounted for each in files))
        sections.append(Section("In all", [Text(f"{status}: {bad} of {paths} paths failed.")]))
    return Document("", sections)


def _package_section(package: PackageCheck) -> Section:
    said = list(package.notes)
    if records := package.records:
        receipts = receipts_among(records.files)
        said += [
            _how_many_hold(receipts, "receipt"),
            _how_many_hold(ledgers_among(records.files), "ledger"),
            f"{records.note} {receipts[0].note if receipts else ''}".strip(),
        ]
    digest = f" The package's digest is {package.digest}." if package.digest else ""
    parts = [
        *(Text(text) for text in (*said, *package.unchecked) if text),
        *(_as_of_today(records) if records else ()),
        *_problems(all_problems(package)),
        Text(f"{package.status}.{digest}"),
    ]
    return Section(str(package.path), parts)


def _file_section(check: FileCheck) -> Section:
    return _ledger_section(check) if isinstance(check, LedgerCheck) else _receipt_section(check)


def _ledger_section(check: LedgerCheck) -> Section:
    parts = _problems(check.problems)
    if not check.problems:
        verdict = check.ledger["verdict"]
        broken = [f"{each['kind']} at step {each['step']}" for each in verdict["violations"]]
        steps = counted(len(check.ledger["entries"]), "step")
        state = "" if verdict["ended"] else ", and is still open"
        parts.append(
            Text(f"The case has {steps}{state}. Violations: {'; '.join(broken) or 'none'}.")
        )
    parts += [*_reworded(check.reworded), *_uncounted([check])]
    parts.append(Text(f"{file_status(check)}. Checked: {', '.join(check.checked)}."))
    return Section(str(check.path), parts)


def _receipt_section(check: ReceiptCheck) -> Section:
    def cell(number: int | None, signed: bool = True) -> str:
        return "-" if number is None else whole(number) if signed else str(number)

    rows = [
        (
            check.labels.get(line.name, line.name),
            cell(line.baseline, signed=False),
            cell(line.with_agent, signed=False),
            *map(cell, (line.difference, line.weight, line.contribution)),
        )
        for line in check.arithmetic.lines
    ]
    stated = check.receipt.get("score", check.receipt).get("composite")
    rows += [
        ("recomputed total", *[""] * 4, cell(check.arithmetic.total)),
        (
            "stated total",
            *[""] * 4,
            f"{stated:+}" if type(stated) is int and stated else shown(stated),
        ),
    ]
    columns = ("Component", "Baseline", "With agent", "Difference", "Weight", "Points")
    parts: list[Part] = [Table("Components", columns, rows, numeric=range(1, 6))]
    if check.history:
        parts += [Text(f"Replayed {run} history: {each}") for run, each in check.history.items()]
    parts += [*_problems(check.problems), *_uncounted([check])]
    parts.append(Text(f"{file_status(check)}. Checked: {', '.join(check.checked)}. {check.note}"))
    return Section(str(check.path), parts)


def _folder_section(folder: "FolderCheck") -> Section:
    parts: list[Part] = []
    for name, scores in (folder.scores or {}).items():
        rows = [
            (component, value_of(mean), whole(scores["weights"][component]))
            for component, mean in scores["components"].items()
        ]
        rows.append(("weighted total", value_of(scores["difference"]), ""))
        columns = (f"Component of {name}", "Mean difference", "Weight")
        parts.append(Table(name, columns, rows, numeric=(1, 2)))
        scored = f"{scores['scored']:,} of {scores['planned']:,} scored"
        parts.append(Text(f"{scored}. Digest of the receipts and histories: {scores['digest']}"))
    parts += [*_as_of_today(folder), *_problems(folder.problems)]
    receipts, ledgers = receipts_among(folder.files), ledgers_among(folder.files)
    sentences = [
        f"{folder_status(folder)}.",
        _how_many_hold(receipts, "receipt"),
        _how_many_hold(ledgers, "ledger"),
        folder.note,
        min(receipts, key=lambda check: len(check.checked)).note if receipts else "",
    ]
    return Section(str(folder.path), [*parts, Text(" ".join(filter(None, sentences)))])


def _as_of_today(folder: "FolderCheck") -> Iterator[Part]:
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
    yield from (Text(f"As recomputed, the run FAILS a check. {why}") for why in folder.fails)
    if (found.changed or folder.fails_anew) and not folder.problems:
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
    """A sentence may be false as well as old, so today's stands beside it."""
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


def _how_many_hold(checks: Sequence[FileCheck], noun: str) -> str:
    if not checks:
        return ""
    sound = sum(not check.problems for check in checks)
    checked = min((check.checked for check in checks), key=len)
    return f"{sound:,} of {counted(len(checks), noun)} hold. Checked: {', '.join(checked)}."


def _problems(problems: Sequence[Problem]) -> list[Part]:
    parts: list[Part] = [Text(f"{each.field} {each.message}.") for each in problems[:MOST_SHOWN]]
    if len(problems) > MOST_SHOWN:
        parts.append(Text(f"And {len(problems) - MOST_SHOWN:,} more; --json lists them all."))
    return parts
