"""Finds questions that allow several answers: columns of tick boxes, or cells like "Bus;Bike"."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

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


def without_choice_suffix(wording: str) -> str:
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
    wording, _, option = without_choice_suffix(description).rpartition(" - ")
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
    """For each box of a list, whether each row ticked it. Rows that skipped it are left out."""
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


Evidence = Literal["none", "doubtful", "clear"]

# A comma within brackets or within a number such as 10,000 separates nothing.
_COMMA = r",(?![^()]*\))(?!\d{3}\b)"
_SEPARATORS = (";", r"\|", r"\n", _COMMA)
_CODES = r"\w+( \w+)+"
"""ODK and KoboToolbox put spaces between codes."""
_QUOTED = "'[^']*'|\"[^\"]*\""
_LIST = rf"\[(?:(?:{_QUOTED}),?\s*)*\]"


def split_cells(cells: Collection[str], declared: bool) -> tuple[dict[str, list[str]], Evidence]:
    """Each distinct cell's answers, and how sure it is that the cells are lists."""
    if written := _written_as_lists(cells):
        return written, "clear"
    readings = [_split(cells, mark) for mark in _SEPARATORS if _has(cells, mark)]
    if not readings and any(re.fullmatch(_CODES, cell) for cell in cells):
        by_spaces = {cell: cell.split() for cell in cells}
        # "Strongly agree" has a word that is no answer by itself.
        are_answers = all(p in cells or p.isdigit() for own in by_spaces.values() for p in own)
        if (declared or are_answers) and _evidence(by_spaces) == "clear":
            readings.append(by_spaces)
    for evidence in ("clear", "doubtful"):
        for reading in readings:
            if _evidence(reading) == evidence:
                return reading, evidence
    return readings[0] if readings else {cell: [cell] for cell in cells}, "none"


def _written_as_lists(cells: Collection[str]) -> dict[str, list[str]] | None:
    """Cells such as ['Bus', 'Bike'], which is how pandas saves a column of lists."""
    if not all(re.fullmatch(_LIST, cell) for cell in cells):
        return None
    lists = {cell: [each[1:-1].strip() for each in re.findall(_QUOTED, cell)] for cell in cells}
    return {cell: list(filter(None, own)) for cell, own in lists.items()}


def _has(cells: Collection[str], separator: str) -> bool:
    return any(re.search(separator, cell) for cell in cells)


def _split(cells: Collection[str], separator: str) -> dict[str, list[str]]:
    pieces = {cell: [p for p in re.split(separator, cell) if p.strip()] for cell in cells}
    bare = [[piece.strip() for piece in own] for own in pieces.values()]
    alone, first = {own[0] for own in bare if len(own) == 1}, {own[0] for own in bare if own}
    counts = Counter(piece for own in bare for piece in own)
    neighbours = Counter(pair for own in bare for pair in pairwise(own))

    def continues(before: str, piece: str) -> bool:
        """Whether the comma between them is part of one option's wording."""
        if separator != _COMMA or before in alone or piece in first:
            return False
        is_prose = piece[0].islower() and not before[0].islower()
        is_inseparable = neighbours[before, piece] == counts[before] == counts[piece]
        return is_prose or (is_inseparable and not piece.isdigit())

    def options(own: list[str]) -> list[str]:
        joined = own[:1]
        for before, piece in pairwise(own):
            if continues(before.strip(), piece.strip()):
                joined[-1] += f",{piece}"
            else:
                joined.append(piece)
        return [option.strip() for option in joined]

    return {cell: options(own) for cell, own in pieces.items()}


def _evidence(reading: dict[str, list[str]]) -> Evidence:
    lists = [own for own in reading.values() if len(own) > 1]
    alone = {own[0] for own in reading.values() if len(own) == 1}
    leading, later = {own[0] for own in lists}, {each for own in lists for each in own[1:]}
    # "Yes, always" and "Paris, France" always have their parts in one order. A list does not.
    if later & (alone | leading):
        movable = (leading | later) & (alone | (leading & later))
        is_ranking = len({frozenset(own) for own in reading.values()}) == 1
        return "clear" if len(movable) > 1 and not is_ranking else "doubtful"
    is_prose = all(each[0].islower() for each in later) and not any(e.islower() for e in leading)
    return "doubtful" if leading & alone and not is_prose else "none"
