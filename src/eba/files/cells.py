"""What every format is read into: the wanted columns, and where each row stood in the file."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import polars as pl

from eba.core.errors import EbaError
from eba.files.decoding import quoted

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]

MOST_FAULTS_LISTED = 50
# The spellings of a missing value. A dash is not one: accountants write it for zero.
MISSING = (
    r"(?i)^(|\.|n/?a|n\.a\.?|#n/a|#nv|<na>|[-+]?nan|null|none|missing|not[_ ]measured|\\N"
    r"|\[not completed\])$"
)

# Includes the no-break and zero-width spaces that come with text pasted from the web.
PADDING = " \t\n\r\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Origin:
    file: Path
    unit: str  # what the user's editor counts: "line", "item", 'sheet "A", row'
    private: bool = False  # if so, no message quotes a cell

    def quote(self, cell: str, otherwise: str = "the cell") -> str:
        return otherwise if self.private else quoted(cell)

    def place(self, position: int, column: str | None = None) -> str:
        place = f"{self.unit} {position}"
        return place if column is None else f"{place}, column {quoted(column)}"

    def error(self, position: int, cause: str, remedy: str, column: str | None = None) -> EbaError:
        return EbaError(cause, file=self.file, place=self.place(position, column), remedy=remedy)


@dataclass(frozen=True)
class Column:
    name: str
    origin: Origin
    positions: pl.Series
    text: pl.Series  # trimmed, and "" where blank
    stored: pl.Series | None = None  # a number where the format itself stores one, else null
    description: str = ""  # the variable's label, or the question's wording
    untrimmed: pl.Series | None = None  # where the format itself stores text
    exact_below: float = 2.0**53  # below this, the stored type holds every integer exactly

    def at(self, rows: pl.Series) -> "Column":
        """The cells with these indexes, and a blank one for each null."""
        return replace(
            self,
            positions=self.positions.gather(rows),
            text=self.text.gather(rows).fill_null(""),
            stored=None if self.stored is None else self.stored.gather(rows),
            untrimmed=None if self.untrimmed is None else self.untrimmed.gather(rows),
        )

    def refuse(self, faulty: pl.Series, cause: str, remedy: str) -> None:
        """Raise if any cell is faulty. The first one's value takes the place of {} in `cause`."""
        rows = faulty.arg_true()
        if rows.is_empty():
            return
        cause = cause.replace("{}", self.origin.quote(self.text[rows[0]]), 1)
        if len(rows) > 1:
            cause += f" ({len(rows) - 1:,} more in this column)"
        error = self.origin.error(self.positions[rows[0]], cause, remedy, self.name)
        further = [
            self.origin.place(self.positions[row], self.name)
            + ("" if self.origin.private else f": {quoted(self.text[row])}")
            for row in rows.slice(1, MOST_FAULTS_LISTED)
        ]
        unlisted = len(rows) - 1 - len(further)
        error.details = [*further, f"and {unlisted:,} more"] if unlisted else further
        raise error


@dataclass(frozen=True)
class Cells:
    columns: dict[str, Column]
    usual_decimal: DecimalMark | None  # the mark that files of this kind tend to have
    # The text of the columns that were not asked for, which can show how values are written.
    others: list[pl.Series] = field(default_factory=list)
    is_typed: bool = False  # if so, the text of a number says nothing of how the user writes one


def trimmed(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars(PADDING).fill_null("")
