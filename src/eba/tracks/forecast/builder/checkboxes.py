"""Finds the columns that are the tick boxes of one question, and reads each as yes or no."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from eba.files.headers import folded
from eba.files.tables import FLAGS
from eba.tracks.forecast.builder.redcap import Dictionary

_TICKS = {
    **FLAGS,
    **dict.fromkeys(("checked", "selected", "mentioned", "x"), True),
    **dict.fromkeys(("unchecked", "not selected", "not mentioned"), False),
}
_BY_A_TOOL = (
    re.compile(r"(?P<question>.+?)___(?P<option>\w+)(?P<event> \[[^][]+\])?"),
    re.compile(r"(?s)(?P<question>.+?) \(choice=(?P<option>.+)\)(?P<event> \[[^][]+\])?"),
    re.compile(r"(?s)(?P<question>.+?) \[(?P<option>.+)\]"),
)
_BY_HAND = re.compile(r"(?P<question>.+)[_./](?P<option>[^_./]+)")
_NO_OPTION = re.compile(r"_TEXT$|_DO(_|$)")
"""Qualtrics' columns for what was typed, and for the order of display."""


@dataclass(frozen=True)
class Box:
    column: str
    question: str
    option: str
    wording: str = ""
    is_marked: bool = False
    """Whether its name is one that a survey tool gives to a part of a question."""


def parts_of(question: str, columns: Sequence[str]) -> list[str]:
    """The columns of a question that has several, such as Q3_1 and Q3_2 for Q3."""

    def is_part(column: str) -> bool:
        matches = (pattern.fullmatch(column) for pattern in (*_BY_A_TOOL, _BY_HAND))
        return any(each and folded(each["question"]) == folded(question) for each in matches)

    return [column for column in columns if is_part(column) and not _NO_OPTION.search(column)]


def without_ornament(wording: str) -> str:
    return wording.replace(" - Selected Choice", "")


def box_of(column: str, description: str, dictionary: Dictionary) -> Box:
    if match := next(filter(None, (each.fullmatch(column) for each in _BY_A_TOOL)), None):
        question = match["question"] + (match.groupdict().get("event") or "")
        # A column's name has a code in lower case, and _ for its minus sign.
        choices = dictionary.choices(question).items() if "___" in column else ()
        labels = {re.sub(r"\W", "_", code.lower()): label for code, label in choices}
        option = labels.get(match["option"], match["option"])
        return Box(column, question, option, dictionary.wording(question), True)
    if not (match := _BY_HAND.fullmatch(column)):
        return Box(column, "", description or column)
    wording, _, option = without_ornament(description).rpartition(" - ")
    return Box(column, match["question"], option or match["option"], wording, bool(wording))


def lists_among(
    boxes: Sequence[Box], values: Mapping[str, set[str]], declared: Sequence[str]
) -> Iterator[list[Box]]:
    """The lists of tick boxes. `values` are each column's, and `declared` questions have a list."""
    by_question: dict[str, list[Box]] = {}
    for box in boxes:
        by_question.setdefault(box.question, []).append(box)
    loose = []
    for question, own in by_question.items():
        flags = [box for box in own if all(map(is_flag, values[box.column]))]
        single = [box for box in own if _has_only_ticks(values[box.column])]
        is_known = question in declared or all(box.is_marked for box in own)
        found = [box for box in own if box in single or (is_known and box in flags)]
        typed = [box for box in own if box not in found and box.option.lower().startswith("other")]
        has_ticks = sum(bool(values[box.column]) for box in single) > 1
        # In a grid, a row that all answered alike has one value too, so all parts must fit.
        fits = len(found + typed) == len(own) and (has_ticks or is_known)
        if question and fits and found and (len(own) > 1 or found == flags):
            yield found + typed
        elif not (question and is_known):
            loose += [box for box in single if all(_is_tick(box, v) for v in values[box.column])]
    if sum(bool(values[box.column]) for box in loose) > 1:
        question = " / ".join(box.column for box in loose)
        yield [Box(box.column, question, box.column) for box in loose]


def is_flag(text: str) -> bool:
    return text.lower() in _TICKS


def _is_tick(box: Box, value: str) -> bool:
    return is_flag(value) or folded(value) in (folded(box.column), folded(box.option))


def _has_only_ticks(values: set[str]) -> bool:
    return len(values) <= 1 and all(_TICKS.get(each.lower(), True) for each in values)


def ticks_in(
    answers: Sequence[Mapping[int, str]], blank_is_none: bool
) -> Iterator[dict[int, bool]]:
    """For each box of a list, whether it is ticked in each row that tells."""
    answered = {row for own in answers for row, text in own.items() if text}
    is_tick = [{text: _TICKS.get(text.lower(), True) for text in own.values()} for own in answers]
    list_writes_no = not all(all(each.values()) for each in is_tick)
    for own, ticked in zip(answers, is_tick, strict=True):
        # Where a no is written out, a blank is a part that was skipped.
        writes_no = not all(ticked.values()) or (list_writes_no and "yes" in map(str.lower, ticked))
        unticked = set() if writes_no else set(answered)
        if blank_is_none:
            unticked |= own.keys() - answered
        yield dict.fromkeys(unticked, False) | {r: ticked[text] for r, text in own.items() if text}
