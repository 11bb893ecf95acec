"""A document as one self-contained HTML file, with its charts as inline SVG and no script."""

import re
from dataclasses import dataclass, field, replace
from functools import cache

import vl_convert
from altair.utils.schemapi import debug_mode
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from eba.core.hashing import Json
from eba.core.text import printable
from eba.core.version import __version__
from eba.report.charts import GREY, GRID
from eba.report.parts import Chart, Document, Section, with_notes
from eba.report.table_layout import grid_of

_FEWEST_IN_CONTENTS = 4


@dataclass(frozen=True)
class _Chapter:
    section: Section
    anchor: str
    within: list["_Chapter"] = field(default_factory=list)


def as_html(document: Document) -> str:
    outline = _outline(document)
    titled = [chapter for chapter in outline if chapter.section.title]
    is_long = sum(1 + len(chapter.within) for chapter in titled) >= _FEWEST_IN_CONTENTS
    return _template().render(
        document=document,
        outline=outline,
        contents=titled if is_long else [],
        opening=[
            (section, _anchor(number), _lead_without_topic(section))
            for number, section in enumerate(document.sections)
            if section.lead
        ],
        version=__version__,
    )


def _anchor(number: int) -> str:
    return f"section-{number}"


def _outline(document: Document) -> list[_Chapter]:
    outline: list[_Chapter] = []
    for number, section in enumerate(document.sections):
        if section.parts:
            siblings = outline
            while siblings and siblings[-1].section.depth < section.depth:
                siblings = siblings[-1].within
            noted = replace(section, parts=list(with_notes(section.parts)))
            siblings.append(_Chapter(noted, _anchor(number)))
    return outline


def _lead_without_topic(section: Section) -> list[str]:
    """The lead without a prefix that repeats the topic, which the page shows as a label."""
    first, *others = section.lead
    topic, _, rest = first.partition(": ")
    is_named = rest and topic.lower() == section.topic.lower()
    return [rest[0].upper() + rest[1:] if is_named else first, *others]


@cache
def _template() -> Template:
    pages = Environment(
        loader=PackageLoader("eba.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    pages.filters["svg"] = lambda chart: _svg(chart)  # Bound late, so it can be replaced.
    pages.filters["grid"] = grid_of
    pages.filters["kind"] = lambda part: type(part).__name__
    return pages.get_template("page.html")


# Charts.

_FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
_STYLE = {
    "font": _FONT,
    # One description stands for the whole, in place of one for every mark.
    "aria": False,
    "background": "transparent",
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 12,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "gridColor": GRID,
        "domainColor": GREY,
        "tickColor": GREY,
        "labelLimit": 130,
    },
    "legend": {"labelFontSize": 12, "titleFontSize": 12, "orient": "top", "labelLimit": 250},
    "header": {"labelFontSize": 12},
    "title": {"fontSize": 13, "anchor": "start"},
}
_TAG = re.compile("<[^>]*>")
_UNSEEN = re.compile('<path class="(?:background|foreground)"(?![^>]*(?:fill|stroke)=)[^>]*>')
_NEEDLESS = re.compile(
    r' (?:pointer-events|aria-\w+|role|font-family)="[^"]*"| (?:opacity|stroke-width)="1"'
    r'| transform="translate\(0,0\)"|(?<=\.\d\d)\d+'
)


def _svg(chart: Chart) -> Markup:
    # Altair would check each object as it is made, which takes ten times as long as drawing.
    with debug_mode(False):
        drawn = chart.draw()
    panels = drawn if isinstance(drawn, list) else [drawn]
    return Markup("".join(_panel(panel, chart.title) for panel in panels))


def _panel(panel: Json, title: str) -> str:
    # Vega escapes all text that it draws, so the patterns meet only its own tags.
    svg = vl_convert.vegalite_to_svg({**panel, "config": _STYLE}, allowed_base_urls=[])
    svg = _TAG.sub(lambda tag: _NEEDLESS.sub("", tag[0]), _UNSEEN.sub("", svg))
    said = escape(printable(panel.get("description", title)))
    return f'<svg role="img" aria-label="{said}" font-family="{_FONT}"{svg.removeprefix("<svg")}'
