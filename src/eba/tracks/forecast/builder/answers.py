"""Reads one question's cells as answers, and tells whether it allows several.

Answers are labelled, spelled alike, and without codes for no answer. Where a question allows
several, each option becomes a case with a yes and a no.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.cells import MISSING, Cells, Column
from eba.files.decoding import quoted
from eba.files.headers import folded, listed
from eba.files.missing_codes import MissingCodes
from eba.files.tables import Table
from eba.tracks.forecast.builder.options import Recipe
from eba.tracks.forecast.builder.row_log import Rows
from eba.tracks.forecast.builder.source import NOT_GIVEN, Source, normalised, usual_spellings

Answers = dict[int, str]
"""By row. A blank is "", and a row with a code for no answer is absent."""

_THREE_POINTS = {"-1", "0", "1", "-1.0", "0.0", "1.0"}
"""Surveys often code too little, about right and too much so."""
_WRITTEN_FOR_A_BLANK = {"missing", "[not completed]"}


def answers_in(
    source: Source, column: str, rows: Rows, question: str, *, keep_words: bool = False
) -> Answers:
    """Codes are judged within a question, since one question's 9 may be another's "refused".

    With `keep_words`, only numbers are refused as codes.
    """
    cells = source.raw.column(column).at(pl.Series(rows, dtype=pl.Int64))
    cells = replace(_labelled(source, cells, question), name=question)
    codes = _codes_for(source, column, question)
    whole = Table(Cells({question: cells}, "."), source.recipe.decimal, None)
    table = codes.blanked(whole, [question])
    found = codes.undeclared(table, question)
    is_three_point = "-1" in found and set(table.texts(question)) - {""} <= _THREE_POINTS
    if is_three_point and not source.minus_one_is_a_code:
        source.log.notes.append("Among -1, 0 and 1, -1 counts as an answer; --missing drops it.")
        codes = codes.with_real(["-1"])
    if keep_words:
        words = [value for value in found if re.search(r"[^\W\d]|\?", value)]
        codes = codes.with_real(words)
        for word in words:
            source.log.notes.append(f"{quoted(word)} counts as an option; --missing drops it.")
    try:
        if found:
            codes.check(table, question)
    except EbaError as error:
        error.place = (error.place or "").replace(quoted(question), quoted(column))
        raise
    texts = [text.replace("\u00a0", " ") for text in table.texts(question)]
    is_code = ((table.column(question).text == "") & (cells.text != "")).to_list()
    blanks = {""}
    if not keep_words:
        blanks |= {t for t in set(texts) if t in NOT_GIVEN or normalised(t) in _WRITTEN_FOR_A_BLANK}
        for text in sorted(set(texts) - blanks):
            if re.match(MISSING, text):
                note = f"{quoted(text)} counts as an answer; --missing makes it a blank."
                source.log.notes.append(note)
    usual = usual_spellings((text for text in texts if text not in blanks), source.log)
    read = zip(rows, texts, is_code, strict=True)
    return {row: usual.get(text, "") for row, text, is_left_out in read if not is_left_out}


def values_in(source: Source, column: str, rows: Rows) -> set[str]:
    """A column's distinct answers, with any code that is not declared."""
    cells = source.raw.column(column).at(pl.Series(rows, dtype=pl.Int64))
    table = Table(Cells({column: _labelled(source, cells, column)}, "."), None, None)
    texts = source.codes.blanked(table, [column]).column(column).text.unique()
    return {normalised(text) for text in texts if text not in NOT_GIVEN}


def _labelled(source: Source, cells: Column, question: str) -> Column:
    """Replaces REDCap's codes by their labels, and keeps each code as the cell's stored value."""
    if not (choices := source.dictionary.choices(question)):
        return cells
    stored = cells.text.cast(pl.Float64, strict=False)
    return replace(cells, text=cells.text.replace(choices), stored=stored)


def _codes_for(source: Source, column: str, question: str) -> MissingCodes:
    """What is declared for a column holds for each question in it."""

    def renamed(entry: str) -> str:
        name, sign, values = entry.partition("=")
        return f"{question}={values}" if sign and folded(name) == folded(column) else entry

    missing, real = source.codes.missing, source.codes.real
    return MissingCodes(list(map(renamed, missing)), list(map(renamed, real)))


EVERY_QUESTION = "*"
_SAYS_SO = re.compile(
    r"(?i)all th(at|ose that) apply|(select|choose|tick|check|mark|pick) (all\b|up to|as many)"
    r"|(multiple|several) (answers|responses) (are )?(allowed|possible|accepted)"
    r"|mehrfach(nennung|antwort|auswahl)|plusieurs réponses|respuesta múltiple"
)


class MultiSelectOptions:
    """What --multiple and --single say."""

    def __init__(self, recipe: Recipe) -> None:
        self._flags = {"multiple": recipe.multiple, "single": recipe.single}
        self._asked: dict[str, None] = {}

    def allows_several(self, *names: str) -> bool | None:
        """Whether the question with these names allows several answers. None if undeclared."""
        self._asked.update(dict.fromkeys(filter(None, names)))
        for known in (set(map(normalised, names)), {EVERY_QUESTION}):
            flags = [f for f, given in self._flags.items() if known & set(map(normalised, given))]
            if len(flags) > 1:
                cause = f"{quoted(names[0])} is both {flag('multiple')} and {flag('single')}"
                raise EbaError(cause, remedy="Keep one.")
            if flags:
                return flags == ["multiple"]
        return None

    def check_names(self) -> None:
        known = {EVERY_QUESTION, *map(normalised, self._asked)}
        for option, given in self._flags.items():
            if unknown := [name for name in given if normalised(name) not in known]:
                remedy = f"The questions are: {listed(list(self._asked))}"
                named = flag(option, placeholder=quoted(unknown[0]))
                raise EbaError(f"{named} names no question", remedy=remedy)


def says_several(*wordings: str) -> bool:
    return any(map(_SAYS_SO.search, wordings))


def either_flag(question: Sequence[str]) -> str:
    name = quoted(question[0]) if len(question[0]) <= 40 else "QUESTION"
    multiple, single = flag("multiple", placeholder=name), flag("single", placeholder=name)
    return f"{multiple} if it allows several answers, or else {single}"


def yes_or_no(share: float) -> dict[str, float]:
    return {"no": round(1 - share, 15), "yes": share}
