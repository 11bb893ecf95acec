"""The result of `eba forecast check`, and its document."""

from datetime import date
from pathlib import Path
from typing import Literal

from eba.core.flags import flag
from eba.core.model import Model, Omitted
from eba.core.text import counted
from eba.report.estimates import Cell, table
from eba.report.parts import Document, Part, Section, Table, Text
from eba.tracks.forecast.cases import may_have_seen
from eba.tracks.forecast.checks.validation import Checked
from eba.tracks.forecast.suites.problems import Problem, listed
from eba.tracks.forecast.suites.suite import SPLITS, Split

CANNOT_PROVE = (
    "These checks cannot prove that dates and rights are true, that a text holds no hint from "
    "after its forecast, that no case is a translation or a free paraphrase of another, or that a "
    "model has not met the answers in training or on the web."
)


class CheckedSuite(Model):
    name: str
    version: str
    split_by: Literal["group", "time"]


class SplitCounts(Model):
    cases: int
    groups: int
    quarantined: int
    may_have_seen: int | None
    """Unknown without a training cutoff."""


class Unchecked(Model):
    """How many cases lack what a check needs."""

    without_source_date: int
    without_text: int


class CheckResult(Model):
    format: Literal[1] = 1
    status: Literal["PASSED", "FAILED"]
    suite: CheckedSuite
    splits: dict[Split, SplitCounts]
    problems: list[Problem]
    quarantined: list[str]
    unchecked: Unchecked
    limits: str = CANNOT_PROVE
    out: Omitted[str] = None
    """The suite's file, if it was just simulated from a world."""


def result_of(checked: Checked, cutoff: date | None = None, out: Path | None = None) -> CheckResult:
    suite = checked.suite
    faulty = {case_id for problem in checked.problems for case_id in problem.cases}

    def counts(split: Split) -> SplitCounts:
        cases = [case for case in suite.cases if case.split == split]
        kept = [case for case in cases if not case.quarantined and case.case_id not in faulty]
        seen = sum(may_have_seen(case, suite, cutoff) for case in kept)
        return SplitCounts(
            cases=len(cases),
            groups=len({case.group_id for case in cases}),
            quarantined=len(cases) - len(kept),
            may_have_seen=seen if cutoff else None,
        )

    return CheckResult(
        status="FAILED" if checked.problems else "PASSED",
        suite=CheckedSuite(name=suite.name, version=suite.version, split_by=suite.split_by),
        splits={split: counts(split) for split in SPLITS},
        problems=checked.problems,
        quarantined=[c.case_id for c in suite.cases if c.quarantined or c.case_id in faulty],
        unchecked=Unchecked(
            without_source_date=sum(not case.source_published_at for case in suite.cases),
            without_text=sum(not case.text.strip() for case in suite.cases),
        ),
        out=str(out) if out else None,
    )


def as_document(result: CheckResult, written: Path | None) -> Document:
    parts: list[Part] = [*map(Text, listed(result.problems)), _splits(result.splits)]
    if count := result.unchecked.without_source_date:
        parts.append(
            Text(f"Not checked: the source's date in {counted(count, 'case')} without one.")
        )
    if count := result.unchecked.without_text:
        parts.append(
            Text(
                f"Not checked: near-copies of {counted(count, 'case')} without text, "
                "nor their duplicates if unrelated cases often share their numbers."
            )
        )
    found, remedy = "no problem", ""
    if result.problems:
        found, quarantine = (
            counted(len(result.problems), "problem"),
            flag("quarantine", placeholder="FILE"),
        )
        remedy = f" Mend them, or set their cases aside with {quarantine}."
    if written:
        remedy = f" Wrote {written}, with any faulty cases set aside."
    parts += [Text(result.limits), Text(f"{result.status}: {found} found.{remedy}")]
    return Document(f"{result.suite.name}, version {result.suite.version}", [Section("", parts)])


def _splits(splits: dict[Split, SplitCounts]) -> Table:
    headings = ["Split", "Cases", "Groups", "Quarantined"]
    rows: list[list[Cell]] = [
        [name, n.cases, n.groups, n.quarantined] for name, n in splits.items()
    ]
    if splits["test"].may_have_seen is not None:
        headings.append("Model may have seen")
        for row, counts in zip(rows, splits.values(), strict=True):
            row.append(counts.may_have_seen or 0)
    return table("Splits", headings, rows)
