"""How a table is laid out in the page. One too wide for its medium is stacked, row by row."""

import re
from dataclasses import dataclass

from eba.report.parts import Table

_WIDEST = {"fits": 44, "stacks-on-phones": 72, "stacks-on-tablets": 104}
"""The most characters in a row that each layout has room for. A wider table is always stacked."""
_LONGEST_WORD = 24
_READABLE_LINE = 16
_INTERVAL = re.compile(r"(\(?[-+<>]?\d[\d.,%]{0,12} to [-+<>]?\d[\d.,%]{0,12}\)?)")


@dataclass(frozen=True)
class Cell:
    text: str
    column: str
    is_number: bool

    @property
    def pieces(self) -> list[str]:
        """Every second one is an interval, which should not wrap."""
        return _INTERVAL.split(self.text)

    @property
    def has_long_word(self) -> bool:
        """Such a word may be broken anywhere."""
        return any(len(word) > _LONGEST_WORD for word in self.text.split())

    @property
    def least_width(self) -> float:
        unbroken = [*self.text.split(), *self.pieces[1::2]]
        # Widths are counted in digits, and capitals are wider.
        widths = [len(each) + 0.25 * sum(map(str.isupper, each)) for each in unbroken]
        return _READABLE_LINE if self.has_long_word else max(widths, default=0)


@dataclass(frozen=True)
class Grid:
    head: list[Cell]
    rows: list[list[Cell]]
    layout: str


def grid_of(table: Table) -> Grid:
    """Columns with nothing in them are left out."""
    columns = [
        [Cell(text, name, at in table.numeric) for text in (name, *(r[at] for r in table.rows))]
        for at, name in enumerate(table.columns)
        if not table.rows or any(row[at] for row in table.rows)
    ]
    width = sum(map(_width, columns))
    layout = next((name for name, room in _WIDEST.items() if width <= room), "stacks")
    head, *rows = [list(row) for row in zip(*columns, strict=True)] or [[]]
    return Grid(head, rows, layout)


def _width(column: list[Cell]) -> float:
    """With the gap beside it. Sentences need more than their longest word to be read."""
    longest = max((len(cell.text) for cell in column[1:]), default=0)
    return 1.3 + max(min(longest / 2, _READABLE_LINE), *(cell.least_width for cell in column))
