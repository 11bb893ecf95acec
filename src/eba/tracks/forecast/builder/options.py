"""What the user asked to be built. Each field is the command's option of the same name."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.files.cells import DateOrder, DecimalMark
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.tracks.forecast.suites.suite import Origin

Kind = Literal["responses", "counts", "shares", "effects"]
Columns = Sequence[str]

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
_RIVALS = (
    ("date", "observed_at"),
    ("se", "variance"),
    ("remainder", "rescale"),
    ("test_from", "test_share"),
    ("test_from", "validation_share"),
)
_NEEDS = (("validation_from", "test_from"), ("test_from", "date"), ("questions_key", "questions"))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    table: Path
    decimal: DecimalMark | None = None
    sheet: str | None = None
    encoding: str | None = None
    dates: DateOrder | None = None
    where: Sequence[str] = ()
    missing: Sequence[str] = ()
    real: Sequence[str] = ()
    skip_faulty: bool = False

    question: Columns = ()
    questions: Path | None = None
    questions_key: str | None = None
    by: Columns = ()
    response: Columns = ()
    weight: str | None = None
    person: str | None = None
    blank_is_none: bool = False
    multiple: Sequence[str] = ()
    single: Sequence[str] = ()
    option: str | None = None
    count: Columns = ()
    share: Columns = ()
    sample_size: str | None = None
    min_sample: int | None = None
    remainder: str | None = None
    rescale: bool = False
    out_of: Literal["1", "100"] | None = None

    effect: str | None = None
    se: str | None = None
    variance: str | None = None
    harm: str | None = None
    cost: str | None = None
    divide_by: str | None = None
    better: Literal["higher", "lower"] | None = None
    unit: str | None = None
    action: str | None = None
    id: str | None = None
    alias: Columns = ()

    rights: str
    domain: str = "general"
    text: Columns = ()
    feature: Columns = ()
    group: Columns = ()
    subgroup: Columns = ()
    citation: str | None = None
    date: str | None = None
    observed_at: datetime.date | None = None
    source_date: str | None = None
    origin: Origin = "observed"
    name: str | None = None
    suite_version: str = "1"
    published_at: datetime.date | None = None

    seed: int = 0
    test_share: float | None = None
    validation_share: float | None = None
    test_from: datetime.date | None = None
    validation_from: datetime.date | None = None

    def __post_init__(self) -> None:
        self._check_combination()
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
                remedy="Give one of --response, --count, --share and --effect.",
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
                cause = f"{_flag(option)} does not go with {_flag(_MARKED_BY[self.kind])}"
                raise EbaError(cause, remedy="Leave it out.")
        for one, other in _RIVALS:
            if self._has(one) and self._has(other):
                raise EbaError(f"{_flag(one)} does not go with {_flag(other)}", remedy="Keep one.")
        for one, other in _NEEDS:
            if self._has(one) and not self._has(other):
                raise EbaError(f"{_flag(one)} needs {_flag(other)}", remedy="Give both.")
        if not (self.date or self.observed_at):
            remedy = "Name their column with --date, or give one day with --observed-at."
            raise EbaError("the cases need dates", remedy=remedy)
        if self.test_from and self.validation_from and self.validation_from >= self.test_from:
            raise EbaError("--validation-from must be before --test-from")
        if not self.rights.strip():
            raise EbaError("--rights is blank", remedy="Give the data's licence or permission.")

    def _check_layout(self) -> None:
        if len(set(map(folded, self.gold_columns))) < len(self.gold_columns):
            raise EbaError("a column of gold is named twice", remedy="Name each once.")
        if self.kind == "effects":
            if not (self.text or self.feature):
                remedy = "Describe the studies with --text or --feature."
                raise EbaError("the forecaster would be shown nothing", remedy=remedy)
            return
        mark, count = _flag(_MARKED_BY[self.kind]), len(self.gold_columns)
        long_by = "question" if self.kind == "responses" else "option"
        if self._has(long_by) and count > 1:
            remedy = f"Give one {mark}, or leave out {_flag(long_by)} if the table is wide."
            raise EbaError(f"{_flag(long_by)} does not go with several {mark}", remedy=remedy)
        if self.kind == "responses":
            return
        if not self.question:
            raise EbaError(f"{mark} needs --question", remedy="Name the column of questions.")
        if count == 1 and not (self.option or self.remainder):
            remedy = f"Name the column of options with --option, or give {mark} for each option."
            raise EbaError("a question needs at least two options", remedy=remedy)


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")
