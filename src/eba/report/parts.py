"""What a result is made of. All text here is plain; each renderer escapes it in its own way."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from eba.core.hashing import Json
from eba.report.numbers import NO_INTERVAL


@dataclass(frozen=True)
class Text:
    text: str
    page_only: bool = False
    verbatim: bool = False
    """A command to copy, which no line break may be put into."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()
    """The columns to align to the right."""
    page_only: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    draw: Callable[[], Json | list[Json]]
    """Gives a Vega-Lite specification that fits a phone, or several, which stand side by side where
    there is room. Its `description` is read to those who cannot see it. Only the page calls it."""


@dataclass(frozen=True)
class Items:
    title: str
    texts: Sequence[str]


@dataclass(frozen=True)
class Quote:
    """An exchange, for the page alone."""

    title: str
    lines: Sequence[tuple[str, str]]
    """Who spoke, and what they said."""


@dataclass(frozen=True)
class Step:
    anchor: str | None
    """Its id in the page, where a link leads to it."""
    heading: str
    lines: Sequence[tuple[str, str]]
    flag: str = ""
    """What is wrong with it."""


@dataclass(frozen=True)
class Steps:
    """What happened in one case, in order, for the page alone."""

    title: str
    steps: Sequence[Step]
    note: str = ""


@dataclass(frozen=True)
class Link:
    text: str
    anchor: str
    about: str


@dataclass(frozen=True)
class Links:
    """To places in the page, and so for the page alone."""

    title: str
    links: Sequence[Link]


Part = Text | Items | Table | Chart | Quote | Steps | Links


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
    lead: Sequence[str] = ()
    """Plain sentences for the top of the document."""
    page_only: bool = False
    topic: str = ""
    """The page's label for those sentences."""
    depth: int = 0
    """From 1 on, it is a subsection of the last section with a smaller depth."""
    folded: bool = False
    """Whether a screen shows only its title until it is opened. Paper shows all."""


@dataclass(frozen=True)
class Banner:
    """A warning that goes above everything else."""

    heading: str
    sentences: Sequence[str]
    links: Sequence[Link]
    out_of: int
    """The total number of items, of which the links lead to some."""

    @property
    def first_links(self) -> Sequence[Link]:
        return self.links[:5]

    @property
    def listed(self) -> list[str]:
        """The first links as plain text, and how many that leaves."""
        more = self.out_of - len(self.first_links)
        named = [f"{link.text}: {link.about}" for link in self.first_links]
        return [*named, f"and {more:,} more"] if more else named


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
    limit: str = ""
    """A caveat on what the result does not show. It follows the lead."""
    footer: str = ""
    banner: Banner | None = None

    @property
    def lead(self) -> list[str]:
        return [sentence for section in self.sections for sentence in section.lead]


def only(document: Document, is_kept: Callable[[Part], bool]) -> Document:
    kept = [replace(each, parts=list(filter(is_kept, each.parts))) for each in document.sections]
    return replace(document, sections=kept)


Plain = Text | Items | Table


def blocks(
    document: Document,
    banner: Callable[[Banner], str],
    heading: Callable[[str, int], str],
    drawn: Callable[[Plain], str],
) -> Iterator[str]:
    """What the terminal, Markdown and a notebook show, in order. The title has heading level 0."""
    if document.banner:
        yield banner(document.banner)
    if document.title:
        yield heading(document.title, 0)
    yield from (drawn(Text(said)) for said in [*document.lead, document.limit] if said)
    for section in document.sections:
        parts = [
            part
            for part in with_notes(section.parts)
            if isinstance(part, Items) or (isinstance(part, Text | Table) and not part.page_only)
        ]
        if parts and not section.page_only:
            if section.title:
                yield heading(section.title, section.depth + 1)
            yield from map(drawn, parts)


def with_notes(parts: Iterable[Part]) -> Iterator[Part]:
    """Moves a reason for no interval that a table repeats into a footnote."""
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
