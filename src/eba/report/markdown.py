"""A document as GitHub's Markdown, for a pull request. It holds what the terminal shows."""

import re
from collections.abc import Iterable

from eba.core.text import printable
from eba.report.parts import Banner, Document, Items, Table, Text

# GitHub links mentions, references and addresses after it has undone escapes, but never in code.
_LINKED = re.compile(r"[@#]\w|://|www\.|gh-\d|:[\w+-]+:|\b[0-9a-f]{7,40}\b|\$", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#!]|(?<![^\W_])_|_(?![^\W_])")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=](?:[-= ]|$)))")


def as_markdown(document: Document) -> str:
    blocks = [_banner(document.banner)] if document.banner else []
    blocks += [f"## {_inline(document.title)}"] if document.title else []
    blocks += [_inline(sentence) for sentence in [*document.lead, document.limit] if sentence]
    for section in document.sections:
        parts = [
            _drawn(part)
            for part in section.parts
            if isinstance(part, Items) or (isinstance(part, Text | Table) and not part.page_only)
        ]
        if parts and not section.page_only:
            blocks += [f"### {_inline(section.title)}", *parts] if section.title else parts
    return "\n\n".join(blocks) + "\n"


def _drawn(part: Text | Items | Table) -> str:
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
    lines += [f"- {_inline(f'{link.text}: {link.about}')}" for link in banner.first_links]
    if more := banner.out_of - len(banner.first_links):
        lines.append(f"- and {more:,} more")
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
