"""A document as GitHub's Markdown, for a pull request. It holds what the terminal shows."""

import re
from collections.abc import Iterable

from eba.core.text import printable
from eba.report.parts import Banner, Document, Items, Plain, Table, blocks

# GitHub links mentions, references and addresses after it has undone escapes, but never in code.
_LINKED = re.compile(r"[@#]\w|://|www\.|gh-\d|:[\w+-]+:|\b[0-9a-f]{7,40}\b|\$", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#!]|(?<![^\W_])_|_(?![^\W_])")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=](?:[-= ]|$)))")


def as_markdown(document: Document) -> str:
    return "\n\n".join(blocks(document, _banner, _heading, _drawn)) + "\n"


def _heading(text: str, level: int) -> str:
    return f"{'#' * (level + 2)} {_inline(text)}"


def _drawn(part: Plain) -> str:
    if isinstance(part, Table):
        rules = ("--:" if index in part.numeric else "---" for index in range(len(part.columns)))
        return "\n".join([_row(part.columns), f"|{'|'.join(rules)}|", *map(_row, part.rows)])
    if isinstance(part, Items):
        title = [f"{_inline(part.title)}:", ""] if part.title else []
        return "\n".join([*title, *(f"- {_inline(text)}" for text in part.texts)])
    if part.verbatim:
        fence = _fence(part.text, 3)
        return f"{fence}\n{printable(part.text)}\n{fence}"
    return _inline(part.text)


def _banner(banner: Banner) -> str:
    lines = [f"**{_inline(banner.heading)}**", *map(_inline, banner.sentences)]
    lines += [f"- {_inline(text)}" for text in banner.listed]
    return "\n>\n".join(f"> {line}" for line in lines)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(_inline(cell, in_table=True) for cell in cells)} |"


def _inline(text: str, *, in_table: bool = False) -> str:
    def word(each: str) -> str:
        if not _LINKED.search(each):
            # As entities, which neither end a cell nor pair with a backslash or a backtick.
            return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", each)
        fence, pad = _fence(each, 1), " " * ("`" in each)
        return fence + pad + (each.replace("|", "\\|") if in_table else each) + pad + fence

    line = " ".join(map(word, printable(" ".join(text.split())).split(" ")))
    return line if in_table else _OPENS_A_BLOCK.sub(r"\1\\", line)


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
