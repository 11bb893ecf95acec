"""Tells what was built, what was left out and why."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.files.decoding import quoted
from eba.report.parts import Document, Part, Section, Table, Text
from eba.tracks.forecast.builder.row_log import Rows
from eba.tracks.forecast.builder.source import Source
from eba.tracks.forecast.suites.suite import SPLITS, Suite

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


def summarize(suite: Suite, source: Source, out: Path) -> Json:
    ledger = source.ledger

    def entries(rows_by_reason: Mapping[str, Rows]) -> list[Json]:
        return [
            {
                "reason": reason,
                "rows": len(rows),
                "places": list(map(source.table.place, sorted(rows)[:MOST_PLACES])),
            }
            for reason, rows in sorted(rows_by_reason.items())
        ]

    splits = {
        split: {"cases": len(cases), "groups": len({case.group_id for case in cases})}
        for split, cases in zip(SPLITS, map(suite.in_split, SPLITS), strict=True)
    }
    notes = [*_readings(source), *dict.fromkeys(ledger.notes)]
    if (groups := splits["test"]["groups"]) < FEW_GROUPS:
        notes.append(f"With {counted(groups, 'test group')}, intervals will be wide or absent.")
    return {
        "format": 1,
        "suite": str(out),
        "name": suite.name,
        "kind": source.recipe.kind,
        "split_by": suite.split_by,
        "rows": len(source.table),
        "rows_filtered_out": len(source.table) - len(source.rows),
        "cases": len(suite.cases),
        "groups": len({case.group_id for case in suite.cases}),
        "splits": splits,
        "questions": [
            {
                "question": name,
                "text": read.text,
                "multiple": read.allows_several,
                "values": list(read.values),
            }
            for name, read in ledger.questions.items()
        ],
        "ranges": {column: list(ends) for column, ends in ledger.ranges.items()},
        "quarantined": [
            {"case_id": case.case_id, "reason": case.quarantined}
            for case in suite.cases
            if case.quarantined
        ],
        "left_out": entries(ledger.left_out),
        "remarks": entries(ledger.adjusted),
        "notes": notes,
        "warning": WARNING,
    }


def _readings(source: Source) -> Iterator[str]:
    """A mistyped column would otherwise pass for a fixed value."""
    for option in ("rights", "domain", "unit", "action"):
        if value := getattr(source.recipe, option):
            reading = "comes from the column" if value in source else "of every case is"
            yield f"The {option.replace('rights', 'licence')} {reading} {quoted(value)}."


def as_document(summary: Json) -> Document:
    filtered = summary["rows_filtered_out"]
    lead = (
        f"Wrote {counted(summary['cases'], 'case')} in {counted(summary['groups'], 'group')} to "
        f"{summary['suite']}, split by {summary['split_by']}, from "
        f"{counted(summary['rows'], 'row')}"
        + (f", of which --where left out {filtered:,}." if filtered else ".")
    )
    counts = [
        (name, f"{n['cases']:,}", f"{n['groups']:,}") for name, n in summary["splits"].items()
    ]
    if quarantined := [(each["case_id"], each["reason"]) for each in summary["quarantined"]]:
        counts.append(("quarantined", f"{len(quarantined):,}", ""))
    parts: list[Part] = [Table("Splits", ("Split", "Cases", "Groups"), counts, numeric=(1, 2))]
    questions = [
        (_named(each), "several" if each["multiple"] else "one", _values(each["values"]))
        for each in summary["questions"]
    ]
    parts += _shortened(Table("Questions", ("Question", "Answers", "Values read"), questions))
    ranges = [(name, f"{low:g}", f"{high:g}") for name, (low, high) in summary["ranges"].items()]
    parts += _shortened(Table("Ranges", ("Column", "Lowest", "Highest"), ranges, numeric=(1, 2)))
    for title, key in (("Left out", "left_out"), ("Kept, with a remark", "remarks")):
        rows = [(each["reason"], f"{each['rows']:,}", _first_places(each)) for each in summary[key]]
        parts += _shortened(Table(title, (title, "Rows", "Where"), rows, numeric=(1,)))
    parts += _shortened(Table("Quarantined", ("Quarantined", "Why"), quarantined))
    suite = shlex.quote(summary["suite"])
    parts += [
        Text(" ".join(summary["notes"])),
        Text(summary["warning"]),
        Text(f"Next: eba run forecast --suite {suite} --agent nothing"),
        Text(f"Or get a sheet to fill in: eba forecast check {suite} --blank predictions.xlsx"),
        Text(f"Then score it: eba forecast score {suite} predictions.xlsx"),
    ]
    return Document("", [Section("", parts, [lead])])


def _named(question: Json) -> str:
    name, text = question["question"], " ".join(question["text"].split())
    return clipped(name if text == name else f"{name}: {text}", LONGEST_QUESTION_SHOWN)


def _values(values: Sequence[str]) -> str:
    """Both ends, since a code sorts to one of them."""
    shown = [clipped(value, LONGEST_VALUE_SHOWN) for value in values]
    if (more := len(shown) - MOST_VALUES_SHOWN) > 1:
        shown[MOST_VALUES_SHOWN // 2 : -MOST_VALUES_SHOWN // 2] = [f"({more} more)"]
    return " | ".join(shown)


def _first_places(entry: Json) -> str:
    more = ", …" if entry["rows"] > MOST_PLACES_SHOWN else ""
    return ", ".join(entry["places"][:MOST_PLACES_SHOWN]) + more


def _shortened(table: Table) -> Iterator[Part]:
    if table.rows:
        yield Table(table.title, table.columns, table.rows[:MOST_LINES_SHOWN], table.numeric)
    if len(table.rows) > MOST_LINES_SHOWN:
        yield Text(f"{len(table.rows) - MOST_LINES_SHOWN:,} more; --json lists them all.")
