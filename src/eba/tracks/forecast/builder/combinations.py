"""Reads cells that list several answers, such as "Bus;Bike", and tells them from "Yes, always"."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from typing import Literal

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
    # "Yes, always" and "Paris, France" keep each of their parts in its place. A list does not.
    if later & (alone | leading):
        movable = (leading | later) & (alone | (leading & later))
        is_ranking = len({frozenset(own) for own in reading.values()}) == 1
        return "clear" if len(movable) > 1 and not is_ranking else "doubtful"
    is_prose = all(each[0].islower() for each in later) and not any(e.islower() for e in leading)
    return "doubtful" if leading & alone and not is_prose else "none"
