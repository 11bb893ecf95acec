"""Reads one column as labels, scores or weights. NaN stands for a blank."""

import re

import numpy as np

from eba.core.errors import EbaError
from eba.files.cells import MISSING
from eba.files.decoding import quoted
from eba.files.tables import Table
from eba.judges.calibration.request import Rule, Source
from eba.judges.calibration.rubrics import listed
from eba.stats.arrays import Flags, Floats


def human_ratings(table: Table, source: Source, column: str, rule: Rule) -> Floats:
    """The numbers under --positive-from, and otherwise 1 or 0."""
    if rule.positive_from is not None:
        return table.numbers(column)
    if rule.positive:
        return _matches(table, column, rule)
    try:
        return np.array(table.flags(column), dtype=np.float64)
    except EbaError as error:
        raise EbaError(
            error.cause,
            file=source.file,
            place=error.place,
            remedy="Say which labels are positive, with --positive-from NUMBER for ratings or "
            "--positive VALUE for text. If they are meant as yes or no, correct the cell.",
        ) from error


def label_note(table: Table, column: str, rule: Rule) -> str:
    """Names the other values, so that a misspelt positive cannot count as negative unseen."""
    if rule.positive_from is not None:
        return f"An item is positive if {quoted(column)} is {rule.positive_from:g} or more."
    if not rule.positive:
        return f"An item is positive if {quoted(column)} is yes."
    others = _words(table, column) - set(map(_word, rule.positive))
    return (
        f"An item is positive if {quoted(column)} is {listed(rule.positive)}. "
        f"Counted as negative: {listed(sorted(others)) or 'nothing'}."
    )


def judge_scores(
    table: Table, source: Source, column: str, human: str, rule: Rule, used: Flags
) -> Floats:
    """Numbers, or verdicts written as yes and no or in the words of the labels."""
    if rule.positive and _in_words_of_labels(table, column, human):
        return _matches(table, column, rule)
    try:
        scores = table.numbers(column)
    except EbaError as not_numbers:
        try:
            return np.array(table.flags(column), dtype=np.float64)
        except EbaError:
            raise not_numbers from None
    if rule.scale:
        low, high = rule.scale
        cause = f"is outside the scale of {low:g} to {high:g}"
        remedy = "Correct --scale or the cell. If the judge failed there, empty the cell."
        refuse(used & ((scores < low) | (scores > high)), table, source, column, cause, remedy)
    return scores


def sampling_weights(table: Table, source: Source, column: str, used: Flags) -> Floats:
    chances = table.numbers(column, percent=True)
    cause = "is not a probability above 0 and up to 1"
    remedy = "Give each labelled row the chance that it had of being drawn."
    refuse(used & ~((chances > 0) & (chances <= 1)), table, source, column, cause, remedy)
    return 1 / chances[used]


def refuse(
    faulty: Flags, table: Table, source: Source, column: str, cause: str, remedy: str
) -> None:
    if faulty.any():
        row, more = int(faulty.argmax()), int(faulty.sum()) - 1
        cause += f" ({more:,} more in this column)" if more else ""
        raise EbaError(
            f"{quoted(table.texts(column)[row])} {cause}",
            file=source.file,
            place=f"{table.place(row)}, column {quoted(column)}",
            remedy=remedy,
        )


def _in_words_of_labels(table: Table, column: str, human: str) -> bool:
    words = _words(table, column)
    return any(word[0].isalpha() for word in words) and words <= _words(table, human)


def _matches(table: Table, column: str, rule: Rule) -> Floats:
    positive = set(map(_word, rule.positive))
    words = map(_word, table.texts(column))
    return np.array([word in positive if word else None for word in words], dtype=np.float64)


def _words(table: Table, column: str) -> set[str]:
    return set(map(_word, set(table.texts(column)))) - {""}


def _word(text: str) -> str:
    word = re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(text.casefold().split()))
    # Among words, "none" is a label like "minor" and "major".
    return "" if word != "none" and re.match(MISSING, word) else word
