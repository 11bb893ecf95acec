"""What the terminal and Markdown show of a document, and in what order."""

from collections.abc import Callable, Iterator

from eba.report.parts import Banner, Document, Items, Table, Text
from eba.report.table_layout import with_notes

Plain = Text | Items | Table


def blocks(
    document: Document,
    banner: Callable[[Banner], str],
    heading: Callable[[str, int], str],
    drawn: Callable[[Plain], str],
) -> Iterator[str]:
    """`heading` is given a level, which is 0 for the title."""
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
