"""A document as one self-contained HTML file: no script, and nothing fetched."""

from functools import cache

import vl_convert
from altair.utils.schemapi import debug_mode
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from eba.core.text import printable
from eba.core.version import __version__
from eba.report.parts import Chart, Document, Items, Quote, Steps, Table

_CHART_STYLE = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "background": "transparent",
    "view": {"stroke": None},
    "axis": {"labelFontSize": 12, "titleFontSize": 12, "gridColor": "#e8e8e4", "labelLimit": 220},
    "legend": {"labelFontSize": 12, "titleFontSize": 12, "orient": "top", "labelLimit": 320},
    "header": {"labelFontSize": 12},
    "title": {"fontSize": 13, "anchor": "start"},
}


def as_html(document: Document) -> str:
    return _template().render(document=document, version=__version__)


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
    pages.filters["svg"] = lambda chart: _svg(chart)
    pages.tests["chart"] = lambda part: isinstance(part, Chart)
    pages.tests["items"] = lambda part: isinstance(part, Items)
    pages.tests["quote"] = lambda part: isinstance(part, Quote)
    pages.tests["steps"] = lambda part: isinstance(part, Steps)
    pages.tests["table"] = lambda part: isinstance(part, Table)
    return pages.get_template("page.html")


def _svg(chart: Chart) -> Markup:
    # Altair would check each object as it is made, which takes ten times as long as drawing.
    with debug_mode(False):
        specification = {**chart.draw(), "config": _CHART_STYLE}
    # Vega escapes all text that it draws.
    return Markup(vl_convert.vegalite_to_svg(specification, allowed_base_urls=[]))
