"""A chart as inline SVG."""

import re

import vl_convert
from altair.utils.schemapi import debug_mode
from markupsafe import Markup, escape

from eba.core.hashing import Json
from eba.core.text import printable
from eba.report.charts import GREY, GRID
from eba.report.parts import Chart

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


def as_svg(chart: Chart) -> Markup:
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
