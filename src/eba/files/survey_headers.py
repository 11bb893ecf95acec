"""Recognises the header of a survey tool's export, which may take several rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tool = Literal["Qualtrics", "SurveyMonkey", "Google Forms", "REDCap"]
Rows = Sequence[Sequence[str]]

IMPORT_ID = r"""^\{\s*["']ImportId["']\s*:\s*["'][^"']*["'][^{}]*\}$"""
REDCAP_EVENT = ("redcap_event_name", "Event Name")
REDCAP_INSTRUMENT = ("redcap_repeat_instrument", "Repeat Instrument")
REDCAP_INSTANCE = ("redcap_repeat_instance", "Repeat Instance")

_QUALTRICS_OWN = {"StartDate", "EndDate", "RecordedDate", "ResponseId", "Duration (in seconds)"}
_MOST_TITLES = 10
_ONE_ANSWER = ("", "Response", "Open-Ended Response")


@dataclass(frozen=True)
class Field:
    name: str
    wording: str = ""
    question: str = ""  # shared by the columns of a grid, or of a list of tick boxes
    option: str = ""  # this column's part of that question
    code: str = ""  # what a tick is written as, in an export of numbers


@dataclass(frozen=True)
class Export:
    tool: Tool
    row: int  # where the header starts, counted from 0
    fields: Sequence[Field]
    subheaders: Rows = ()

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]


def find_export(rows: Rows) -> Export | None:
    """Relies only on markers that the tool writes, so that no respondent is taken for a header."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    for at, index in enumerate(filled[:_MOST_TITLES]):
        names, below = rows[index], [rows[each] for each in filled[at + 1 : at + 3]]
        if export := _qualtrics(index, names, below) or _survey_monkey(index, names, below):
            return export
        if _is_redcap(names):
            return Export("REDCap", index, list(map(Field, names)))
        if names[0] == "Timestamp" and len(names) > 1:
            return Export("Google Forms", index, list(map(Field, names)))
    return None


def _qualtrics(row: int, names: Sequence[str], below: Rows) -> Export | None:
    """Names, wordings and import ids. A workbook has the first two only."""
    # Not all: a column that the user added may be filled down through the header.
    has_ids = [2 * sum(map(_is_import_id, each)) > sum(map(bool, each)) for each in below]
    if any(has_ids):
        subheaders = below[: has_ids.index(True) + 1]
        if sum(map(bool, names)) < sum(map(bool, subheaders[-1])):
            return None  # a title
    elif below and _are_wordings(names, below[0]):
        subheaders = below[:1]
    else:
        return None
    wordings = [] if has_ids[0] else [cell.replace(" \u2013 ", " - ") for cell in below[0]]
    fields = []
    for name, wording in zip(names, [*wordings, *[""] * len(names)], strict=False):
        part = re.fullmatch(r"(.+)_\d+", name) if " - " in wording else None
        grouping = (part[1], wording.rpartition(" - ")[2], "1") if part else ()
        fields.append(Field(name, wording, *grouping))
    return Export("Qualtrics", row, fields, subheaders)


def _is_import_id(cell: str) -> bool:
    return re.match(IMPORT_ID, cell) is not None


def _are_wordings(names: Sequence[str], below: Sequence[str]) -> bool:
    pairs = dict(zip(names, below, strict=False))
    if pairs.get("V1") == "ResponseID":  # the legacy format
        return True
    own = {name: pairs[name] for name in _QUALTRICS_OWN & pairs.keys()}
    if any(_letters(name) == _letters(cell) for name, cell in own.items()):
        return list(names) != list(below)
    # In another language: a different phrase under each, where a person has dates and numbers.
    phrases = {cell for cell in own.values() if re.fullmatch(r"\D{3,}", cell)}
    return len(phrases) == len(own) > 2


def _survey_monkey(row: int, names: Sequence[str], below: Rows) -> Export | None:
    """A question stands over the first of its columns, and the second row names each part."""
    if not below:
        return None
    under = {_letters(name): cell for name, cell in zip(names, below[0], strict=False)}
    has_no_ids = under.get("respondentid") == "" == under.get("collectorid", "")
    is_marked = has_no_ids and ("collectorid" in under or "Response" in below[0])
    # Without the tool's own columns. In a list of questions, these words would be in one column.
    is_typical = {*_ONE_ANSWER[1:]} <= {*below[0]}
    if not (is_marked or is_typical):
        return None
    fields, question, count = [], "", 0
    for index in range(max(len(names), len(below[0]))):
        top, part = (each[index] if index < len(each) else "" for each in (names, below[0]))
        question, count = (top, 1) if top else (question, count + 1)
        if part in _ONE_ANSWER:
            fields.append(Field(top))
        else:
            fields.append(Field(f"{question} [{part}]", "", question, part, str(count)))
    return Export("SurveyMonkey", row, fields, below[:1])


def _is_redcap(names: Sequence[str]) -> bool:
    """Only exports with events or repeats, which give a record several rows, need handling."""
    second = names[1] if len(names) > 1 else ""
    is_labelled = "Complete?" in names or REDCAP_INSTANCE[1] in names
    return second in (*REDCAP_EVENT, *REDCAP_INSTRUMENT) and (is_labelled or "_" in second)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
