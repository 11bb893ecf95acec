"""Says once, under a table, why several of its rows have no interval."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from eba.report.numbers import NO_INTERVAL
from eba.report.parts import Part, Table, Text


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
