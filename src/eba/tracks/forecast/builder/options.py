"""The options that say how a table becomes a suite, and which of them go together."""

import datetime
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import FRAME, Form, Option
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.files.options import DatedTableOptions

Kind = Literal["responses", "counts", "shares", "effects"]
Columns = Sequence[str]
Text = str | None
Day = datetime.date | None

COLUMN_OR_TEXT = "COL|TEXT"


def _day(name: str, help: str) -> Option:
    """A date. A year or a month stands for its first day."""

    def read(given: object) -> datetime.date:
        text = given.isoformat()[:10] if isinstance(given, datetime.date) else str(given)
        try:
            if re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
                return datetime.date.fromisoformat(f"{text}-01-01"[:10])
        except ValueError:
            pass
        raise EbaError(f"{flag(name)} cannot be {text!r}: write it as 2026-03-04, 2026-03 or 2026")

    return Option(help, "DATE", form=Form(read, "str | int | date", str))


class SuiteOptions(DatedTableOptions):
    """All that `eba forecast build` takes only for a table."""

    response: Annotated[Columns, Option("Responses: each person's answer.", "COL")] = ()
    count: Annotated[Columns, Option("Counts: how many chose an option.", "COL")] = ()
    share: Annotated[Columns, Option("Shares: fractions or percentages.", "COL")] = ()
    effect: Annotated[Text, Option("Effects: each study's result.", "COL")] = None

    question: Annotated[Columns, Option("Answers: what names the question.", "COL")] = ()
    option: Annotated[Text, Option("Answers: the option, if each has a row.", "COL")] = None
    by: Annotated[Columns, Option("Answers: make a case for each population.", "COL")] = ()
    questions: Annotated[Path | None, Option("Answers: a table of wordings.", form=FRAME)] = None
    questions_key: Annotated[
        Text, Option("Its question's name. Default: as --question, or variable.", "COL")
    ] = None
    weight: Annotated[Text, Option("Responses: the survey weight.", "COL")] = None
    person: Annotated[
        Text, Option("Responses: whose row it is, if a person has several.", "COL")
    ] = None
    multiple: Annotated[
        Sequence[str], Option("Answers: it allows several. * is every one.", "QUESTION")
    ] = ()
    single: Annotated[
        Sequence[str], Option("Answers: it allows one, whatever it looks like.", "QUESTION")
    ] = ()
    blank_is_none: Annotated[bool, Option("Responses: who ticked nothing chose none.")] = False
    sample_size: Annotated[Text, Option("Counts, shares: how many answered.", "COL")] = None
    min_sample: Annotated[int | None, Option("Answers: leave out smaller samples.")] = None
    remainder: Annotated[Text, Option("Shares: an option for what they leave over.")] = None
    rescale: Annotated[bool, Option("Shares: divide by their total, whatever it is.")] = False
    out_of: Annotated[
        Literal["1", "100"] | None, Option("Shares: their scale. Default: by their totals.")
    ] = None

    se: Annotated[Text, Option("Effects: the standard error.", "COL")] = None
    variance: Annotated[Text, Option("Effects: its square.", "COL")] = None
    harm: Annotated[Text, Option("Effects: the harm, in the same unit.", "COL")] = None
    cost: Annotated[Text, Option("Effects: the cost, in the same unit.", "COL")] = None
    divide_by: Annotated[Text, Option("Effects: divide all amounts, as by an SD.", "COL")] = None
    better: Annotated[
        Literal["higher", "lower"] | None, Option("Effects: lower reverses their signs.")
    ] = None
    unit: Annotated[Text, Option("Effects: their unit. Default: as --effect.", COLUMN_OR_TEXT)] = (
        None
    )
    action: Annotated[Text, Option("Effects: the intervention's name.", COLUMN_OR_TEXT)] = None
    id: Annotated[Text, Option("Effects: the case's id.", "COL")] = None
    alias: Annotated[Columns, Option("Effects: another name of the study, as a DOI.", "COL")] = ()

    text: Annotated[Columns, Option("Text for the forecaster.", "COL")] = ()
    feature: Annotated[Columns, Option("A fact for the forecaster.", "COL")] = ()
    group: Annotated[Columns, Option("The study or question that cases share.", "COL")] = ()
    subgroup: Annotated[Columns, Option("A label to break scores down by.", "COL")] = ()
    domain: Annotated[str, Option("The cases' field.", COLUMN_OR_TEXT)] = "general"
    citation: Annotated[Text, Option("The source, which is never shown.", "COL")] = None
    date: Annotated[Text, Option("When the outcome was observed.", "COL")] = None
    observed_at: Annotated[Day, _day("observed_at", "One such date for all rows.")] = None
    source_date: Annotated[Text, Option("When what is shown was known.", "COL")] = None
    where: Annotated[Sequence[str], Option("Keep such rows; != drops them.", "COL=A[|B]")] = ()
    skip_faulty: Annotated[bool, Option("List and leave out rows that cannot be a case.")] = False

    test_from: Annotated[Day, _day("test_from", "Split by time: the first test date.")] = None
    validation_from: Annotated[Day, _day("validation_from", "And the first validation date.")] = (
        None
    )
    test_share: Annotated[float | None, Option("Split by group. Default: 0.2.")] = None
    validation_share: Annotated[float | None, Option("And for validation. Default: 0.2.")] = None

    name: Annotated[Text, Option("The suite's name. Default: the table's.")] = None
    suite_version: Annotated[str, Option("The suite's version.")] = "1"
    published_at: Annotated[Day, _day("published_at", "When the results became public.")] = None
    origin: Annotated[Literal["observed", "synthetic"], Option("Where the gold comes from.")] = (
        "observed"
    )


_MARKED_BY: dict[Kind, str] = {
    "responses": "response",
    "counts": "count",
    "shares": "share",
    "effects": "effect",
}
_FOR_ANSWERS = ("question", "questions", "questions_key", "by", "multiple", "single")
_OWN_OPTIONS: dict[Kind, Sequence[str]] = {
    "responses": (*_FOR_ANSWERS, "weight", "person", "blank_is_none", "min_sample"),
    "counts": (*_FOR_ANSWERS, "option", "sample_size", "min_sample"),
    "shares": (
        *_FOR_ANSWERS,
        "option",
        "sample_size",
        "min_sample",
        "remainder",
        "rescale",
        "out_of",
    ),
    "effects": (
        *("se", "variance", "harm", "cost", "divide_by", "better"),
        *("unit", "action", "id", "alias"),
    ),
}
_EXCLUSIVE = (
    ("date", "observed_at"),
    ("se", "variance"),
    ("remainder", "rescale"),
    ("test_from", "test_share"),
    ("test_from", "validation_share"),
)
_NEEDS = (("validation_from", "test_from"), ("test_from", "date"), ("questions_key", "questions"))


class Recipe(SuiteOptions):
    """A table, and options for it that fit each other."""

    table: Path
    rights: str
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_combination()
        if len(set(map(folded, self.gold_columns))) < len(self.gold_columns):
            raise EbaError("a column of gold is named twice", remedy="Name each once.")
        self._check_layout()
        shown = [*self.text, *self.feature, *self.by, *self.question, self.unit, self.action]
        for column in filter(None, shown):
            if folded(column) in map(folded, self.gold_columns):
                cause = f"{quoted(column)} holds the gold, so it cannot be shown to the forecaster"
                raise EbaError(cause, remedy="Name another column.")

    @property
    def kind(self) -> Kind:
        kinds = [kind for kind, option in _MARKED_BY.items() if self._has(option)]
        if len(kinds) != 1:
            raise EbaError(
                "it is not clear what the table holds",
                remedy=f"Give one of {flag('response')}, {flag('count')}, "
                f"{flag('share')} and {flag('effect')}.",
            )
        return kinds[0]

    @property
    def gold_columns(self) -> list[str]:
        amounts = (self.effect, self.se, self.variance, self.harm, self.cost)
        return [*self.response, *self.count, *self.share, *filter(None, amounts)]

    def _has(self, option: str) -> bool:
        value = getattr(self, option)
        return not (value is None or value is False or value in ((), []))

    def _check_combination(self) -> None:
        for option in sorted(set().union(*_OWN_OPTIONS.values()) - set(_OWN_OPTIONS[self.kind])):
            if self._has(option):
                cause = f"{flag(option)} does not go with {flag(_MARKED_BY[self.kind])}"
                raise EbaError(cause, remedy="Leave it out.")
        for one, other in _EXCLUSIVE:
            if self._has(one) and self._has(other):
                raise EbaError(f"{flag(one)} does not go with {flag(other)}", remedy="Keep one.")
        for one, other in _NEEDS:
            if self._has(one) and not self._has(other):
                raise EbaError(f"{flag(one)} needs {flag(other)}", remedy="Give both.")
        if not (self.date or self.observed_at):
            column, day = flag("date"), flag("observed_at")
            remedy = f"Name their column with {column}, or give one day with {day}."
            raise EbaError("the cases need dates", remedy=remedy)
        if self.test_from and self.validation_from and self.validation_from >= self.test_from:
            raise EbaError(f"{flag('validation_from')} must be before {flag('test_from')}")
        if not self.rights.strip():
            raise EbaError(
                f"{flag('rights')} is blank", remedy="Give the data's licence or permission."
            )

    def _check_layout(self) -> None:
        if self.kind == "effects":
            if not (self.text or self.feature):
                remedy = f"Describe the studies with {flag('text')} or {flag('feature')}."
                raise EbaError("the forecaster would be shown nothing", remedy=remedy)
            return
        mark, count = flag(_MARKED_BY[self.kind]), len(self.gold_columns)
        long_by = "question" if self.kind == "responses" else "option"
        if self._has(long_by) and count > 1:
            remedy = f"Give one {mark}, or leave out {flag(long_by)} if the table is wide."
            raise EbaError(f"{flag(long_by)} does not go with several {mark}", remedy=remedy)
        if self.kind == "responses":
            return
        if not self.question:
            raise EbaError(
                f"{mark} needs {flag('question')}", remedy="Name the column of questions."
            )
        if count == 1 and not (self.option or self.remainder):
            remedy = (
                f"Name the column of options with {flag('option')}, or give {mark} for each option."
            )
            raise EbaError("a question needs at least two options", remedy=remedy)
