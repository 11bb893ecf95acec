"""A document as terminal text."""

import io
import shutil
import textwrap
from collections.abc import Sequence
from typing import Literal

from eba.core.text import printable
from eba.report.parts import Banner, Document, Items, Plain, Table, blocks

WIDEST = 100


def as_text(document: Document) -> str:
    width = max(40, min(WIDEST, shutil.get_terminal_size((WIDEST, 0)).columns))

    def wrapped(text: str) -> str:
        return textwrap.fill(printable(text), width, break_long_words=False, break_on_hyphens=False)

    def heading(text: str, level: int) -> str:
        rule = "=-."[min(level, 2)]
        return f"{wrapped(text)}\n{rule * min(width, len(text))}"

    def drawn(part: Plain) -> str:
        if isinstance(part, Items):
            title = [wrapped(f"{part.title}:")] if part.title else []
            return "\n".join([*title, *_items(part, width)])
        if isinstance(part, Table):
            return _table(part, width)
        return printable(part.text) if part.verbatim else wrapped(part.text)

    return "\n\n".join(blocks(document, lambda banner: _banner(banner, width), heading, drawn))


def _banner(banner: Banner, width: int) -> str:
    def wrapped(text: str, mark: str = "") -> str:
        indent = " " * len(mark)
        return textwrap.fill(
            mark + printable(text), width, subsequent_indent=indent, break_on_hyphens=False
        )

    lines = [wrapped(text) for text in (banner.heading, *banner.sentences)]
    lines += [wrapped(text, "- ") for text in banner.listed]
    return "\n".join([*lines, "!" * width])


def _items(items: Items, width: int) -> list[str]:
    lines = textwrap.TextWrapper(width, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    return [lines.fill(printable(text)) for text in items.texts]


def _table(table: Table, width: int) -> str:
    rows = [
        [printable(" ".join(text.split())) for text in row] for row in (table.columns, *table.rows)
    ]
    lines = _padded(rows, table.numeric, width) or _folded(rows, table.numeric, width)
    return "\n".join(line.rstrip() for line in lines)


def _padded(rows: list[list[str]], numeric: Sequence[int], width: int) -> list[str] | None:
    """A fast path for ASCII tables that fit. It draws the same as Rich, which is slow to load."""
    if not all(len(row) == len(rows[0]) and all(map(str.isascii, row)) for row in rows):
        return None
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    head, *body = (
        "   ".join(
            text.rjust(widths[index]) if index in numeric else text.ljust(widths[index])
            for index, text in enumerate(row)
        )
        for row in rows
    )
    return [head, "─" * len(head), *body] if widths and all(widths) and len(head) <= width else None


def _folded(rows: list[list[str]], numeric: Sequence[int], width: int) -> list[str]:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text as RichText

    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, column in enumerate(rows[0]):
        justify: Literal["left", "right"] = "right" if index in numeric else "left"
        grid.add_column(RichText(column), justify=justify, overflow="fold")
    for row in rows[1:]:
        grid.add_row(*map(RichText, row))
    drawn = io.StringIO()
    Console(file=drawn, width=width, color_system=None, force_jupyter=False).print(grid)
    return drawn.getvalue().splitlines()
