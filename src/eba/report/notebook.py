"""A document as HTML for a notebook's cell. It holds what the terminal shows."""

from collections.abc import Sequence
from html import escape

from eba.core.text import clipped, printable
from eba.report.parts import Banner, Document, Items, Plain, Table, blocks

MOST_ROWS = 100
LONGEST_TEXT = 2_000
LARGEST = 300_000

# Every rule is scoped, and text keeps the notebook's own colours, so that any theme reads.
_STYLE = """<style>
.eba-result { max-width: 60rem; overflow-x: auto; }
.eba-result table { margin: 0.5em 0; table-layout: auto; }
.eba-result th, .eba-result td { text-align: left !important; max-width: 30rem; }
.eba-result th, .eba-result td { padding: 0.25em 0.5em; }
.eba-result .eba-number { text-align: right !important; }
.eba-result .eba-banner { padding: 0 1em; border: 3px solid #d9534f; }
</style>"""


def as_fragment(document: Document, notes: Sequence[str] = ()) -> str:
    shown, size = [], 0
    for block in blocks(document, _banner, _heading, _drawn):
        if (size := size + len(block)) > LARGEST:
            shown.append(_tag("p", "The rest is left out here. print() shows it all."))
            break
        shown.append(block)
    said = "".join(_tag("p", note) for note in notes[:MOST_ROWS])
    # MathJax would take the text between two dollar signs for a formula.
    classes = "eba-result tex2jax_ignore mathjax_ignore"
    return (
        f'{_STYLE}<div class="{classes}">{"".join(shown)}</div><div class="{classes}">{said}</div>'
    )


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{escape(printable(clipped(text, LONGEST_TEXT)))}</{name}>"


def _banner(banner: Banner) -> str:
    sentences = "".join(_tag("p", sentence) for sentence in banner.sentences)
    inner = _tag("h3", banner.heading) + sentences + _list(banner.listed)
    return f'<div class="eba-banner">{inner}</div>'


def _heading(text: str, level: int) -> str:
    return _tag(f"h{min(level + 3, 6)}", text)


def _drawn(part: Plain) -> str:
    if isinstance(part, Table):
        return _table(part)
    if isinstance(part, Items):
        return (_tag("p", f"{part.title}:") if part.title else "") + _list(part.texts)
    return _tag("pre" if part.verbatim else "p", part.text)


def _list(texts: Sequence[str]) -> str:
    return f"<ul>{''.join(_tag('li', text) for text in texts[:MOST_ROWS])}</ul>{_more(len(texts))}"


def _table(table: Table) -> str:
    def row(cells: Sequence[str], name: str) -> str:
        marks = (' class="eba-number"' * (index in table.numeric) for index in range(len(cells)))
        return f"<tr>{''.join(_tag(name, *cell) for cell in zip(cells, marks, strict=True))}</tr>"

    head, body = row(table.columns, "th"), "".join(row(r, "td") for r in table.rows[:MOST_ROWS])
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{_more(len(table.rows))}"


def _more(count: int) -> str:
    return _tag("p", f"{count - MOST_ROWS:,} more; print() shows all.") * (count > MOST_ROWS)
