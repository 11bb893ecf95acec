"""Turns a column into numbers, and infers the decimal mark from the file."""

import polars as pl

from eba.core.flags import flag
from eba.files.cells import MISSING, Cells, Column, DecimalMark

_MINUS = "[\u2212\u2010-\u2013\uff0d]"
_GROUPING = "[ '\u2019\u00a0\u2009\u202f]"
_PERCENTAGE = r"^([^eE]*[0-9]) ?%$"
_MARKS: tuple[DecimalMark, DecimalMark] = (".", ",")
_AMBIGUOUS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_CLEARLY_GROUPED = r"[.,][0-9]{3}[.,]"


def parse_numbers(
    column: Column, cells: Cells, decimal: DecimalMark | None, percent: bool = False
) -> pl.Series:
    """Finite floats, with null for missing cells only."""
    text = column.text
    if column.stored is not None:
        text = pl.select(pl.when(column.stored.is_null()).then(text)).to_series().fill_null("")
    elif (plain := _plain_numbers(text, decimal)) is not None:
        return plain
    text = _normalised(text)
    is_percent = text.str.contains(_PERCENTAGE) & percent
    if is_percent.any():
        text = text.str.replace(_PERCENTAGE, "${1}")
    is_missing = text.str.contains(MISSING)
    is_number = {mark: text.str.contains(_pattern(mark)) for mark in _MARKS}
    _refuse_words(column, ~(is_missing | is_number["."] | is_number[","]), percent)

    mark = decimal or _infer_mark(column, text, is_number, cells)
    column.refuse(
        ~(is_missing | is_number[mark]),
        f'{{}} is not a number with "{mark}" as its decimal mark',
        f"Correct the cell, or change {flag('decimal')}.",
    )
    digits = text.str.replace_all(f"[ {_other(mark)}]", "").str.replace(",", ".", literal=True)
    # Moving the point in the text keeps 33.3% at 0.333, which dividing by 100 does not.
    digits = (digits + "e-2").zip_with(is_percent, digits)
    numbers = digits.cast(pl.Float64, strict=False).fill_nan(None)
    if column.stored is not None:
        numbers = numbers.fill_null(column.stored.cast(pl.Float64).fill_nan(None))
    column.refuse(
        numbers.is_infinite(),
        "{} is not a finite number",
        "Correct the cell, or leave it empty if the value is unknown.",
    )
    if is_percent.any():
        example = column.origin.quote(column.text.filter(is_percent)[0], "others")
        column.refuse(
            ~is_percent & (numbers != 0),
            f"{{}} has no % sign, unlike {example}",
            "Write all of the column's numbers in one way.",
        )
    return numbers


def _plain_numbers(text: pl.Series, decimal: DecimalMark | None) -> pl.Series | None:
    """A fast path for machine-written columns, in which no point can be a thousands separator."""
    numbers = text.cast(pl.Float64, strict=False)
    if decimal == "," or numbers.null_count() != (text == "").sum():
        return None
    pointed = text.filter(text.str.contains(".", literal=True)).head(100)
    is_settled = pointed.is_empty() or not pointed.str.contains(_AMBIGUOUS).all()
    return numbers if is_settled and numbers.is_finite().all() else None


def _normalised(text: pl.Series) -> pl.Series:
    return text.str.replace_all(_MINUS, "-").str.replace_all(_GROUPING, " ")


def _pattern(mark: DecimalMark) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(([{_other(mark)}][0-9]{{3}})+|( [0-9]{{3}})+)"
    return f"^[-+]?(([0-9]+|{grouped})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?$"


def _refuse_words(column: Column, is_word: pl.Series, percent: bool) -> None:
    if not is_word.any():
        return
    first = column.text.filter(is_word)[0]
    if "%" in first and not percent:
        cause = "{} is a percentage, which could mean a share or a number of points"
        remedy = "Write the column as plain numbers, such as 0.25 or 25."
    elif first.startswith("#"):
        cause = "{} is a spreadsheet error, not a number"
        remedy = "Mend or recalculate the formula, or empty the cell if the value is unknown."
    else:
        cause = "{} is not a finite number"
        remedy = "Write a plain number such as -12.5, or leave the cell empty if it is unknown."
    column.refuse(is_word, cause, remedy)


def _infer_mark(
    column: Column, text: pl.Series, is_number: dict[DecimalMark, pl.Series], cells: Cells
) -> DecimalMark:
    needs = {mark: is_number[mark] & ~is_number[_other(mark)] for mark in _MARKS}
    shown = [mark for mark in _MARKS if needs[mark].any()]
    if len(shown) == 2:
        rare, common = sorted(_MARKS, key=lambda mark: needs[mark].sum())
        example = column.origin.quote(column.text.filter(needs[common])[0], "others")
        cause = f"{{}} has another decimal mark than {example} in the same column"
        column.refuse(needs[rare], cause, "Write all of the column's numbers in one way.")

    is_ambiguous = text.str.contains(_AMBIGUOUS)
    if not is_ambiguous.any() or text.str.contains(_CLEARLY_GROUPED).any():
        return shown[0] if shown else "."

    evidence = shown or _marks_elsewhere(column, cells)
    mark = evidence[0] if len(evidence) == 1 else "." if cells.usual_decimal == "." else None
    if mark is not None:
        # One stray 2,5 must not turn every 1.234 into 1234. That reading needs the mark to be the
        # format's usual one or, if the format has none, to be shown by the column itself.
        is_ambiguous &= ~text.str.contains(mark, literal=True)
        is_usual = evidence == [cells.usual_decimal]
        if is_usual or (shown and cells.usual_decimal is None):
            return mark
    column.refuse(
        is_ambiguous,
        "{} could have a decimal mark or a thousands separator",
        f"Say which is the decimal mark, with {flag('decimal', '.')} or {flag('decimal', ',')}",
    )
    return mark or "."


def _marks_elsewhere(column: Column, cells: Cells) -> list[DecimalMark]:
    """The marks that are needed by other columns of written numbers."""
    wanted = [c.text for c in cells.columns.values() if c is not column and c.stored is None]
    marks: set[DecimalMark] = set()
    for other in wanted if cells.is_typed else (*wanted, *cells.others):
        text = _normalised(other).str.replace(_PERCENTAGE, "${1}")
        text = text.filter(~text.str.contains(MISSING))
        fitting = [mark for mark in _MARKS if text.str.contains(_pattern(mark)).all()]
        if len(fitting) == 1:
            marks.update(fitting)
    return sorted(marks)


def _other(mark: DecimalMark) -> DecimalMark:
    return "," if mark == "." else "."
