"""What a result is made of. All text here is plain; each renderer escapes it in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from eba.core.hashing import Json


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


Part = Text | Items | Table | Chart | Quote | Steps


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
    lead: Sequence[str] = ()
    """Plain sentences for the top of the document."""
    page_only: bool = False
    topic: str = ""
    """What the page writes beside those sentences."""
    depth: int = 0
    """From 1 on, it belongs to the last section of less depth."""
    folded: bool = False
    """Whether a screen shows only its title until it is opened. Paper shows all."""


@dataclass(frozen=True)
class Link:
    text: str
    anchor: str
    about: str


@dataclass(frozen=True)
class Banner:
    """What outranks all the rest, and so stands before it."""

    heading: str
    sentences: Sequence[str]
    links: Sequence[Link]
    out_of: int
    """How many there are of what the links lead to."""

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
    """What the whole does not show. It closes the opening sentences."""
    footer: str = ""
    banner: Banner | None = None

    @property
    def lead(self) -> list[str]:
        return [sentence for section in self.sections for sentence in section.lead]
