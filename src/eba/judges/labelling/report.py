"""What was drawn, or read back, as text for people."""

import shlex
from pathlib import Path

from eba.core.hashing import Json
from eba.core.text import counted
from eba.judges.label_tables import PROBABILITY
from eba.report.numbers import percent
from eba.report.parts import Document, Part, Section, Table, Text


def draw_document(source: Path, result: Json) -> Document:
    sheet, key = result["sheet"], result["key"]
    command = ["eba", "judge", "label", str(source), "--read", sheet, "--sheet-key", key]
    lead = (
        f"Drew {result['drawn']:,} of {counted(result['rows'], 'row')} into {sheet}. Give each "
        f"rater a copy, to fill in the column label with yes or no, or with numbers. Keep {key} "
        "from them."
    )
    parts = [_groups(result, ("rows", "drawn")), Text(f"Then: {shlex.join(command)} --out FILE")]
    return _document(result, lead, parts)


def join_document(result: Json) -> Document:
    lead = (
        f"{result['labelled']:,} of the {result['drawn']:,} drawn rows have a label. "
        f"Wrote all {counted(result['rows'], 'row')} to {result['out']}."
    )
    raters = [(each["column"], each["sheet"], f"{each['labelled']:,}") for each in result["raters"]]
    parts: list[Part] = [
        _groups(result, ("rows", "drawn", "labelled")),
        Table("Raters", ("Rater's column", "Sheet", "Labels"), raters, numeric=(2,)),
    ]
    if len(raters) > 1:
        majority = f"majority, with {counted(result['ties'], 'tie')} settled by lot"
        how = majority if result["kind"] == "yes/no" else "mean"
        parts.append(Text(f"The column {result['human']} is the raters' {how}."))
    command = ["eba", "judge", "correct", result["out"], "--human", result["human"]]
    parts.append(Text(f"Then: {shlex.join(command)} --judge COL"))
    return _document(result, lead, parts)


def _groups(result: Json, counts: tuple[str, ...]) -> Part:
    rows = [
        (group["name"], *(f"{group[count]:,}" for count in counts), percent(group[PROBABILITY]))
        for group in result["groups"]
    ]
    columns = ("Group", *map(str.title, counts), "Probability")
    return Table("Groups", columns, rows, numeric=range(1, len(columns)))


def _document(result: Json, lead: str, parts: list[Part]) -> Document:
    warnings = [f"WARNING: {warning}" for warning in result["warnings"]]
    return Document("", [Section("", parts, [lead, *warnings])])
