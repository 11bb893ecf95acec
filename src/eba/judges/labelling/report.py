"""What was drawn, or read back, as text for people."""

import shlex
from pathlib import Path

from eba.core.text import counted
from eba.files.frames import is_frame
from eba.judges.labelling.draw import DrawnSheet, GroupCount
from eba.judges.labelling.join import JoinedLabels
from eba.report.estimates import Cell, Number, table
from eba.report.numbers import percent
from eba.report.parts import Document, Part, Section, Text


def draw_document(source: Path, drawn: DrawnSheet) -> Document:
    file = "TABLE" if is_frame(source) else str(source)
    command = ["eba", "judge", "label", file, "--read", drawn.sheet, "--sheet-key", drawn.key]
    lead = (
        f"Drew {drawn.drawn:,} of {counted(drawn.rows, 'row')} into {drawn.sheet}. Give each "
        "rater a copy, to fill in the column label with yes or no, or with numbers. "
        f"Keep {drawn.key} from them."
    )
    parts = [_groups(drawn.groups), Text(f"Then: {shlex.join(command)} --out FILE")]
    return _document(lead, drawn.warnings, parts)


def join_document(joined: JoinedLabels) -> Document:
    lead = (
        f"{joined.labelled:,} of the {joined.drawn:,} drawn rows have a label. "
        f"Wrote all {counted(joined.rows, 'row')} to {joined.out}."
    )
    raters = [(each.column, each.sheet, each.labelled) for each in joined.raters]
    parts = [_groups(joined.groups), table("Raters", ("Rater's column", "Sheet", "Labels"), raters)]
    if len(raters) > 1:
        majority = f"majority, with {counted(joined.ties, 'tie')} settled by lot"
        how = majority if joined.kind == "yes/no" else "mean"
        parts.append(Text(f"The column {joined.human} is the raters' {how}."))
    command = ["eba", "judge", "correct", joined.out, "--human", joined.human]
    parts.append(Text(f"Then: {shlex.join(command)} --judge COL"))
    return _document(lead, joined.warnings, parts)


def _groups(groups: list[GroupCount]) -> Part:
    def row(group: GroupCount) -> list[Cell]:
        labelled = [] if group.labelled is None else [group.labelled]
        chance = Number(percent(group.sampling_probability))
        return [group.name, group.rows, group.drawn, *labelled, chance]

    labelled = [] if groups[0].labelled is None else ["Labelled"]
    return table("Groups", ("Group", "Rows", "Drawn", *labelled, "Probability"), map(row, groups))


def _document(lead: str, warnings: list[str], parts: list[Part]) -> Document:
    return Document("", [Section("", parts, [lead, *(f"WARNING: {each}" for each in warnings)])])
