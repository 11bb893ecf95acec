"""The result of `eba forecast build`: what was built, and what was left out and why."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from eba.core.flags import flag
from eba.core.model import Model
from eba.core.text import clipped, counted
from eba.files.decoding import quoted
from eba.report.estimates import Cell, Number, table
from eba.report.parts import Document, Part, Section, Text
from eba.tracks.forecast.builder.options import Kind
from eba.tracks.forecast.builder.row_log import Rows
from eba.tracks.forecast.builder.source import Source
from eba.tracks.forecast.suites.suite import SPLITS, Split, Suite

MOST_PLACES = 1000
MOST_PLACES_SHOWN = 3
MOST_LINES_SHOWN = 15
MOST_VALUES_SHOWN = 12
LONGEST_QUESTION_SHOWN, LONGEST_VALUE_SHOWN = 60, 40
FEW_GROUPS = 20
WARNING = (
    "Read some of the texts: a title or description that was written after the result can give "
    "it away."
)


class SplitSize(Model):
    cases: int
    groups: int


class Question(Model):
    """How a question was read."""

    question: str
    text: str
    multiple: bool
    values: list[str]


class Quarantined(Model):
    case_id: str
    reason: str


class RowsWithReason(Model):
    reason: str
    rows: int
    places: list[str]
    """Those of the first rows."""


class BuildSummary(Model):
    format: Literal[1] = 1
    suite: str
    """The file that was written."""
    name: str
    kind: Kind
    split_by: Literal["group", "time"]
    rows: int
    rows_filtered_out: int
    cases: int
    groups: int
    splits: dict[Split, SplitSize]
    questions: list[Question]
    ranges: dict[str, tuple[float, float]]
    """The lowest and the highest value in each column of amounts."""
    quarantined: list[Quarantined]
    left_out: list[RowsWithReason]
    remarks: list[RowsWithReason]
    notes: list[str]
    warning: str = WARNING


def summarize(suite: Suite, source: Source, out: Path) -> BuildSummary:
    log = source.log

    def entries(rows_by_reason: Mapping[str, Rows]) -> list[RowsWithReason]:
        return [
            RowsWithReason(
                reason=reason,
                rows=len(rows),
                places=list(map(source.table.place, sorted(rows)[:MOST_PLACES])),
            )
            for reason, rows in sorted(rows_by_reason.items())
        ]

    splits = {
        split: SplitSize(cases=len(cases), groups=len({case.group_id for case in cases}))
        for split, cases in zip(SPLITS, map(suite.in_split, SPLITS), strict=True)
    }
    notes = [*_readings(source), *dict.fromkeys(log.notes)]
    if (groups := splits["test"].groups) < FEW_GROUPS:
        notes.append(f"With {counted(groups, 'test group')}, intervals will be wide or absent.")
    return BuildSummary(
        suite=str(out),
        name=suite.name,
        kind=source.recipe.kind,
        split_by=suite.split_by,
        rows=len(source.table),
        rows_filtered_out=len(source.table) - len(source.rows),
        cases=len(suite.cases),
        groups=len({case.group_id for case in suite.cases}),
        splits=splits,
        questions=[
            Question(
                question=name,
                text=read.text,
                multiple=read.allows_several,
                values=list(read.values),
            )
            for name, read in log.questions.items()
        ],
        ranges=log.ranges,
        quarantined=[
            Quarantined(case_id=case.case_id, reason=case.quarantined)
            for case in suite.cases
            if case.quarantined
        ],
        left_out=entries(log.left_out),
        remarks=entries(log.remarks),
        notes=notes,
    )


def _readings(source: Source) -> Iterator[str]:
    """A mistyped column would otherwise pass for a fixed value."""
    for option in ("rights", "domain", "unit", "action"):
        if value := getattr(source.recipe, option):
            reading = "comes from the column" if value in source else "of every case is"
            yield f"The {option.replace('rights', 'licence')} {reading} {quoted(value)}."


def as_document(summary: BuildSummary) -> Document:
    filtered = summary.rows_filtered_out
    lead = (
        f"Wrote {counted(summary.cases, 'case')} in {counted(summary.groups, 'group')} to "
        f"{summary.suite}, split by {summary.split_by}, from {counted(summary.rows, 'row')}"
        + (f", of which {flag('where')} left out {filtered:,}." if filtered else ".")
    )
    counts: list[Sequence[Cell]] = [(name, n.cases, n.groups) for name, n in summary.splits.items()]
    if quarantined := [(each.case_id, each.reason) for each in summary.quarantined]:
        counts.append(("quarantined", len(quarantined), ""))
    parts: list[Part] = [table("Splits", ("Split", "Cases", "Groups"), counts)]
    questions = [
        (_named(each), "several" if each.multiple else "one", _values(each.values))
        for each in summary.questions
    ]
    parts += _shortened("Questions", ("Question", "Answers", "Values read"), questions)
    ranges = [
        (name, Number(f"{low:g}"), Number(f"{high:g}"))
        for name, (low, high) in summary.ranges.items()
    ]
    parts += _shortened("Ranges", ("Column", "Lowest", "Highest"), ranges)
    for title, entries in {
        "Left out": summary.left_out,
        "Kept, with a remark": summary.remarks,
    }.items():
        rows = [(each.reason, each.rows, _first_places(each)) for each in entries]
        parts += _shortened(title, (title, "Rows", "Where"), rows)
    parts += _shortened("Quarantined", ("Quarantined", "Why"), quarantined)
    suite = shlex.quote(summary.suite)
    parts += [
        Text(" ".join(summary.notes)),
        Text(summary.warning),
        Text(f"Next: eba run forecast --suite {suite} --agent nothing"),
        Text(f"Or get a sheet to fill in: eba forecast check {suite} --blank predictions.xlsx"),
        Text(f"Then score it: eba forecast score {suite} predictions.xlsx"),
    ]
    return Document("", [Section("", parts, [lead])])


def _named(question: Question) -> str:
    name, text = question.question, " ".join(question.text.split())
    return clipped(name if text == name else f"{name}: {text}", LONGEST_QUESTION_SHOWN)


def _values(values: Sequence[str]) -> str:
    """A long list keeps both ends, since a missing code such as -99 sorts to one of them."""
    shown = [clipped(value, LONGEST_VALUE_SHOWN) for value in values]
    if (more := len(shown) - MOST_VALUES_SHOWN) > 1:
        shown[MOST_VALUES_SHOWN // 2 : -MOST_VALUES_SHOWN // 2] = [f"({more} more)"]
    return " | ".join(shown)


def _first_places(entry: RowsWithReason) -> str:
    more = ", …" if entry.rows > MOST_PLACES_SHOWN else ""
    return ", ".join(entry.places[:MOST_PLACES_SHOWN]) + more


def _shortened(
    title: str, headings: Sequence[str], rows: Sequence[Sequence[Cell]]
) -> Iterator[Part]:
    if rows:
        yield table(title, headings, rows[:MOST_LINES_SHOWN])
    if len(rows) > MOST_LINES_SHOWN:
        yield Text(f"{len(rows) - MOST_LINES_SHOWN:,} more; {flag('json')} lists them all.")
