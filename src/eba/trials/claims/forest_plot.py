"""Forest plots. Each outcome has a panel and an axis of its own, so units never mix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.core.text import clipped, printable
from eba.report.charts import BLUE, GREY, INK, RED
from eba.report.parts import Chart
from eba.trials.analysis.results import EffectLabel
from eba.trials.claims.phrases import Units
from eba.trials.fields import Verdict

NARROW = 330
"""Fits a phone without scrolling."""
_ROW = 40
_MARKS = {"benefit": (BLUE, BLUE, "square"), "harm": (RED, RED, "triangle-down")}
"""Outline, filling and shape. Any other verdict is a hollow circle."""


@dataclass(frozen=True)
class Line:
    name: str
    effect: Measure
    verdict: Verdict


@dataclass(frozen=True)
class Panel:
    title: str
    label: EffectLabel
    """It gives the unit and the direction."""
    lines: Sequence[Line]
    smallest_benefit: float | None = None


def forest(title: str, caption: str, panels: Sequence[Panel]) -> list[Chart]:
    """No chart where there is nothing to draw."""
    drawn = [panel for panel in panels if _measured(panel)]
    return [Chart(title, caption, partial(_draw, drawn))] if drawn else []


def _measured(panel: Panel) -> list[tuple[Line, float]]:
    return [(line, line.effect.value) for line in panel.lines if line.effect.value is not None]


def _draw(panels: Sequence[Panel]) -> Json:
    drawn = [_panel(panel) for panel in panels]
    said = " ".join(
        f"{panel.title}: {'; '.join(point['label'] for point in each['data']['values'])}."
        for panel, each in zip(panels, drawn, strict=True)
    )
    return {"vconcat": drawn, "spacing": 26, "description": said}


def _panel(panel: Panel) -> Json:
    row, units = panel.label, Units.of(panel.label)
    points = [_point(line, value, row, at) for at, (line, value) in enumerate(_measured(panel))]
    marks = [{"x": 0.0, "dash": [1, 0]}]
    if panel.smallest_benefit:
        towards = 1 if row.better == "higher" else -1
        marks.append({"x": towards * panel.smallest_benefit * units.factor, "dash": [3, 3]})
    reach = [each[key] for each in [*points, *marks] for key in ("x", "low", "high") if key in each]
    margin = 0.08 * (max(reach) - min(reach)) or 1
    direction = f"; {row.better} is better" if row.better else ""
    axis = {
        "title": _short(f"{units.name or 'difference'}{direction}", 56),
        "titleFontWeight": "normal",
        "tickCount": 5,
        "grid": False,
    }
    domain = [min(reach) - margin, max(reach) + margin]
    x = {"field": "x", "type": "quantitative", "scale": {"domain": domain}, "axis": axis}
    y = {"field": "y", "type": "quantitative", "scale": None}
    colour, fill, shape = (
        {"field": key, "type": "nominal", "scale": None} for key in ("colour", "fill", "shape")
    )
    rules = [
        {
            "data": {"values": [mark]},
            "mark": {"type": "rule", "color": GREY, "strokeDash": mark["dash"]},
            "encoding": {"x": x},
        }
        for mark in marks
    ]
    label = {"type": "text", "align": "left", "dy": -14, "fontSize": 12, "limit": NARROW}
    words = {"x": {"value": 0}, "y": y, "text": {"field": "label"}}
    interval = {"x": {**x, "field": "low"}, "x2": {"field": "high"}, "y": y, "color": colour}
    return {
        "title": {"text": _short(panel.title, 70), "limit": NARROW},
        "width": NARROW,
        "height": _ROW * len(points),
        "data": {"values": points},
        "layer": [
            *rules,
            # A white outline keeps the rules from striking through the words.
            {"mark": {**label, "stroke": "white", "strokeWidth": 4}, "encoding": words},
            {"mark": {**label, "color": INK}, "encoding": words},
            {"mark": {"type": "rule", "strokeWidth": 2.5}, "encoding": interval},
            {
                "mark": {"type": "point", "size": 90, "opacity": 1},
                "encoding": {"x": x, "y": y, "stroke": colour, "fill": fill, "shape": shape},
            },
        ],
    }


def _point(line: Line, value: float, row: EffectLabel, at: int) -> Json:
    units, low, high = Units.of(row), line.effect.low, line.effect.high
    ends, interval = {}, "no interval"
    if low is not None and high is not None:
        ends = {"low": low * units.factor, "high": high * units.factor}
        interval = units.span(low, high)
    size = units.amount(value).split()[0]
    is_cost = row.role == "cost"
    verdict = "" if is_cost or not row.better else f", {line.verdict}"
    plain = (INK if is_cost else GREY, "white", "circle")
    colour, fill, shape = plain if is_cost else _MARKS.get(line.verdict, plain)
    return {
        # The verdict comes first, since a long label loses its end.
        "label": f"{_short(line.name, 20)}{verdict}: {size} ({interval})",
        "x": value * units.factor,
        "y": _ROW * at + 27,
        "colour": colour,
        "fill": fill,
        "shape": shape,
        **ends,
    }


def _short(text: str, limit: int) -> str:
    return clipped(printable(" ".join(text.split())), limit)
