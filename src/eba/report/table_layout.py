"""How a table is laid out in the page. One too wide for its medium is stacked, row by row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from eba.report.numbers import NO_INTERVAL
from eba.report.parts import Part, Table, Text

_ROOM = {"fits": 44, "stacks-on-phones": 72, "stacks-on-tablets": 104}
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
        """Every second one is an interval, which no line break should part."""
        return _INTERVAL.split(self.text)

    @property
    def has_long_word(self) -> bool:
        """Such a word may be broken anywhere."""
        return any(len(word) > _LONGEST_WORD for word in self.text.split())

    @property
    def least_width(self) -> float:
        unbroken = [*self.text.split(), *self.pieces[1::2]]
        # Capitals are wider than the digits that the room is counted in.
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
    layout = next((name for name, room in _ROOM.items() if width <= room), "stacks")
    head, *rows = [list(row) for row in zip(*columns, strict=True)] or [[]]
    return Grid(head, rows, layout)


def _width(column: list[Cell]) -> float:
    """With the gap beside it. Sentences need more than their longest word to be read."""
    longest = max((len(cell.text) for cell in column[1:]), default=0)
    return 1.3 + max(min(longest / 2, _READABLE_LINE), *(cell.least_width for cell in column))


def with_notes(parts: Iterable[Part]) -> Iterator[Part]:
    for part in parts:
        yield from _table_and_notes(part) if isinstance(part, Table) else [part]


def _table_and_notes(table: Table) -> Iterator[Part]:
    counts = Counter(cell for row in table.rows for cell in row if cell.startswith(NO_INTERVAL))
    repeated = [cell for cell, count in counts.items() if count > 1]
    marks = {cell: f"none [{number}]" for number, cell in enumerate(repeated, 1)}
    yield replace(table, rows=[[marks.get(cell, cell) for cell in row] for row in table.rows])
    for number, cell in enumerate(repeated, 1):
        reason = cell.removeprefix(NO_INTERVAL)
        yield Text(f"[{number}] No interval: {reason}.", page_only=table.page_only)
