"""The user's table, the rows that --where keeps, and the table of questions joined to it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, cached_property
from pathlib import Path

import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted, unless_unicode
from eba.files.headers import AbsentColumn, folded, listed
from eba.files.ids import is_unnamed
from eba.files.likely_codes import Floats, likely_codes
from eba.files.missing_codes import Limits
from eba.files.tables import Table, read_table
from eba.tracks.forecast.builder.multi_select import parts_of
from eba.tracks.forecast.builder.options import Recipe
from eba.tracks.forecast.builder.redcap import Dictionary, read_dictionary
from eba.tracks.forecast.builder.row_log import Faulty, RowLog, Rows

NOT_GIVEN = frozenset(["", ".", "NA", "NaN", "nan", "<NA>", "#N/A", "#NV", "NULL", "null", "\\N"])
"""What programs write for a blank. "None" and "N/A" are not here: people give them as answers."""
_PEOPLE = ("person", "respondent", "participant", "subject", "user")
LIKE_A_PERSON = (
    *(f"{word}{ending}" for word in _PEOPLE for ending in ("_id", "id", "")),
    *("record_id", "response_id", "responseid", "caseid", "pid", "id"),
)
_CONDITION = re.compile(r"(.+?)(!?=)(.*)", re.DOTALL)


class Source:
    def __init__(self, recipe: Recipe) -> None:
        conditions = [_condition(each) for each in recipe.where]
        dictionary = (
            read_dictionary(recipe.questions, recipe.encoding) if recipe.questions else None
        )
        self.dictionary = dictionary or Dictionary()
        filtered = [column for column, _, _ in conditions]
        self.recipe, self.raw, self._questions = _read_with_parts(recipe, filtered, dictionary)
        """`raw` still has the declared codes, which `table` has not."""
        self.expanded = [each for each in recipe.response if each not in self.recipe.response]
        self.codes = recipe.codes
        questions = self.raw.text_series(recipe.question[0]).unique() if recipe.question else ()
        self.codes.check_columns([*self.raw.columns, *questions])
        self.table = self.codes.blanked(self.raw, recipe.gold_columns if recipe.effect else ())
        self.log = RowLog(recipe.table, self.table)
        self._question_rows = self._index_questions()
        self.texts = cache(self._read_texts)
        self.blanks = cache(self._read_blanks)
        self.dates = cache(self.table.dates)
        self.rows = list(range(len(self.table)))
        for condition in conditions:
            self.rows = self._filtered(*condition)
        if not self.rows:
            raise EbaError(
                f"no row meets every {flag('where')}", file=recipe.table, remedy="Loosen them."
            )

    def __contains__(self, column: str) -> bool:
        return column in self.table_with(column)

    @cached_property
    def kept(self) -> Table:
        """The rows that --where keeps."""
        return self.table.at(pl.Series(self.rows)) if self.recipe.where else self.table

    @cached_property
    def minus_one_is_a_code(self) -> bool:
        """Whether the table's other questions show that -1 means no answer.

        They do if one is coded 0 or 1 or has -1 as a code, and none is a plain scale of -1 to 1.
        """
        table, is_shown = self.raw.at(pl.Series(self.rows)), False
        for column in self.recipe.response:
            frame = table.text_series(column).cast(pl.Float64, strict=False).to_frame("answer")
            question = table.text_series(self.recipe.question[0]) if self.recipe.question else None
            for own in frame.with_columns(question=question).partition_by("question"):
                numbers = own["answer"].drop_nulls().to_numpy()
                values, is_code = set(numbers), -1 in likely_codes(numbers)
                if values != {-1, 0, 1}:
                    is_shown |= is_code or values == {0, 1}
                elif not is_code:
                    return False
        return is_shown

    def numbers(self, column: str, limits: Limits | None = None) -> Floats:
        """A column's numbers in all rows. A likely missing-value code in a kept row is refused."""
        self.codes.numbers(self.kept, column, limits=limits)
        return self.table.numbers(column)

    def describes(self, question: str) -> bool:
        """Whether the table of questions has a row for it."""
        return normalised(question) in self._question_rows

    def table_with(self, column: str) -> Table:
        return self.table if self._questions is None or column in self.table else self._questions

    def rows_for(self, column: str, rows: Rows, question: str) -> Rows:
        """Where a case's values of this column are, in the table that has it."""
        if column in self.table:
            return rows
        if normalised(question) not in self._question_rows:
            raise Faulty(f"the table of questions has no row for {quoted(question)}")
        return self._question_rows[normalised(question)]

    def key(self, columns: Sequence[str], row: int) -> tuple[str, ...]:
        values = tuple(self.texts(column)[row] for column in columns)
        if "" in values:
            raise Faulty(f"{quoted(columns[values.index('')])} is blank")
        return values

    def day(self, row: int) -> date:
        column = self.recipe.date or ""
        if day := self.recipe.observed_at or self.dates(column)[row]:
            return day
        raise Faulty(f"the date in {quoted(column)} is blank")

    def _read_texts(self, column: str) -> list[str]:
        recipe, table = self.recipe, self.table_with(column)
        is_name = column in (recipe.id, *recipe.question, *recipe.by, *recipe.group)
        texts = table.name_series(column) if is_name else table.text_series(column)
        return texts.str.replace_all("\u00a0", " ", literal=True).to_list()

    def _read_blanks(self, column: str) -> frozenset[str]:
        """The texts that mean a blank in this column. NA may be a real name, as of a country."""
        texts = self.table_with(column).text_series(column).unique()
        return NOT_GIVEN.difference(texts.filter(~is_unnamed(texts)))

    def _index_questions(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        if self._questions is not None:
            for row, key in enumerate(self._questions.texts(_questions_key(self.recipe))):
                rows.setdefault(normalised(key), []).append(row)
        return rows

    def _filtered(self, column: str, keep: bool, wanted: str) -> list[int]:
        texts = self.texts(column)
        present = {text: normalised(text) for text in set(texts)}
        # A value may hold a bar itself.
        values = [wanted] if normalised(wanted) in present.values() else wanted.split("|")
        for value in values:
            if normalised(value) not in present.values():
                raise EbaError(
                    f"no row has {quoted(value)}. The column holds: {listed(sorted(present))}",
                    file=self.recipe.table,
                    place=f"column {quoted(column)}",
                    remedy=f"Correct {flag('where')}.",
                )
        chosen = set(map(normalised, values))
        return [row for row in self.rows if (present[texts[row]] in chosen) == keep]


def normalised(text: str) -> str:
    """A value without its case, its spacing, a full stop, or the .0 of a code."""
    words = unicodedata.normalize("NFKC", text).casefold().split()
    return _bare_code(" ".join(words)).removesuffix(".")


def _bare_code(text: str) -> str:
    """Programs write 1 as 1.0 in a column that has blanks."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", text)


def usual_spellings(texts: Iterable[str], log: RowLog) -> dict[str, str]:
    """Maps each text to the commonest of its spellings, so that "Yes" and "yes" are one."""
    counts, usual = Counter(texts), dict[str, str]()
    spellings = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        spellings[text] = usual.setdefault(normalised(text), _bare_code(text))
        if spellings[text] != _bare_code(text):
            log.notes.append(f"{quoted(text)} is read as {quoted(spellings[text])}.")
    return spellings


def _condition(text: str) -> tuple[str, bool, str]:
    if not (match := _CONDITION.fullmatch(text)):
        remedy = "Write it as COL=VALUE, COL=A|B or COL!=VALUE."
        raise EbaError(
            f"{flag('where', placeholder=quoted(text))} is not a condition", remedy=remedy
        )
    return match[1].strip(), match[2] == "=", match[3]


def _questions_key(recipe: Recipe) -> str:
    return recipe.questions_key or (recipe.question[0] if recipe.question else "variable")


def _read_with_parts(
    recipe: Recipe, filtered: Sequence[str], dictionary: Dictionary | None
) -> tuple[Recipe, Table, Table | None]:
    """A --response that is no column stands for the columns of its parts."""
    if dictionary:
        recipe = replace(recipe, questions=None, questions_key=None)
    try:
        return recipe, *_read(recipe, filtered)
    except AbsentColumn as error:
        present = set(map(folded, error.names))
        response = [
            column
            for name in recipe.response
            for column in (folded(name) not in present and parts_of(name, error.names)) or [name]
        ]
        if recipe.question or response == list(recipe.response):
            raise
    recipe = replace(recipe, response=response)
    return recipe, *_read(recipe, filtered)


def _read(recipe: Recipe, filtered: Sequence[str]) -> tuple[Table, Table | None]:
    def read(path: Path, columns: Sequence[str], optional: Sequence[str]) -> Table:
        sheet = recipe.sheet if path is recipe.table else None
        encoding = (
            recipe.encoding if path is recipe.table else unless_unicode(path, recipe.encoding)
        )
        return read_table(
            path,
            columns,
            optional=optional,
            decimal=recipe.decimal,
            sheet=sheet,
            encoding=encoding,
            dates=recipe.dates,
        )

    def named(*columns: str | None) -> list[str]:
        return [column for column in columns if column is not None]

    # A required column may not hold "Total", which is a sound name for a population or a scale.
    required = named(*recipe.gold_columns, *recipe.question, recipe.option, recipe.date, recipe.id)
    own = named(*recipe.by, *filtered, recipe.weight, recipe.sample_size, recipe.divide_by)
    own += named(*recipe.alias, recipe.source_date, recipe.person)
    joinable = named(
        *recipe.text, *recipe.feature, *recipe.group, *recipe.subgroup, recipe.citation
    )
    maybe_fixed = named(recipe.rights, recipe.domain, recipe.unit, recipe.action)
    taken = set(map(folded, required + own + joinable + maybe_fixed))
    guessed = [c for c in LIKE_A_PERSON if len(recipe.response) == 1 and folded(c) not in taken]
    table = read(recipe.table, required, own + joinable + maybe_fixed + guessed)
    if absent := [c for c in (own if recipe.questions else own + joinable) if c not in table]:
        read(recipe.table, required + absent, ())  # raises, and lists the columns that there are
    if recipe.questions is None:
        return table, None
    absent = [column for column in joinable if column not in table]
    questions = read(recipe.questions, [_questions_key(recipe), *absent], maybe_fixed)
    if all(column in table for column in questions.columns if column != _questions_key(recipe)):
        remedy = f"Name its column of wordings with {flag('text')}."
        raise EbaError("none of its columns is used", file=recipe.questions, remedy=remedy)
    return table, questions
