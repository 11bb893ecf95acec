"""What all charts share. Each fits a phone, and says by shape or in words what its colours say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.core.text import printable
from eba.report.estimates import with_interval
from eba.report.numbers import Style

WIDTH = 340
"""With the axes and their labels."""
BLUE, RED, GREY, INK = "#1f5f99", "#b8402a", "#6b747d", "#1d2329"
GRID = "#e3e5e7"
_ROW = 34


@dataclass(frozen=True)
class Row:
    label: str
    measure: Measure
    is_subject: bool = False


def chart_of(rows: list[Json]) -> Any:
    import altair as alt

    return alt.Chart({"values": rows})


def short_label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= 34 else "…" + name[-33:]


def specification(chart: Any, height: int, description: str) -> Json:
    return _fitted(chart.to_dict(validate=False), height, description)


def subject_first(players: Sequence[tuple[str, Measure]]) -> list[Row]:
    (subject, measure), *others = players
    return [
        Row(f"{short_label(subject)} (subject)", measure, is_subject=True),
        *(Row(short_label(name), each) for name, each in others),
    ]


def intervals(
    rows: Sequence[Row], title: str, style: Style, reach: Sequence[float] = (0,), ticks: str = ""
) -> Json:
    """Estimates on one axis, each under its label. The axis covers `reach`; `ticks` is a format."""
    points = [_point(row, place) for place, row in enumerate(rows)]
    ends = [*reach, *(each[k] for each in points for k in ("value", "low", "high") if k in each)]
    axis = {"title": title, "tickCount": 5, "grid": False} | ({"format": ticks} if ticks else {})
    domain = [min(ends), max(ends) if max(ends) > min(ends) else min(ends) + 1]
    x = {"type": "quantitative", "scale": {"domain": domain, "padding": 8}, "axis": axis}
    y = {"field": "y", "type": "quantitative", "scale": None}
    colour, fill, shape = (
        {"field": key, "type": "nominal", "scale": None} for key in ("colour", "fill", "shape")
    )
    text = {"type": "text", "align": "left", "x": 13, "dy": -12, "fontSize": 12, "color": INK}
    label = {"y": y, "text": {"field": "label"}}
    span = {"x": {**x, "field": "low"}, "x2": {"field": "high"}, "y": y, "color": colour}
    mark = {"x": {**x, "field": "value"}, "y": y, "stroke": colour, "fill": fill, "shape": shape}
    layers = [
        {"mark": {"type": "rule", "color": GRID}, "encoding": {"y": y}},
        # The line at zero breaks off at each label's height, so that it never meets one.
        {
            "data": {"values": [{"zero": 0, "y": p["y"] - 5, "y2": p["y"] + 13} for p in points]},
            "mark": {"type": "rule", "color": GREY},
            "encoding": {"x": {**x, "field": "zero"}, "y": y, "y2": {"field": "y2"}},
        },
        {"mark": text, "encoding": label},
        {"mark": {"type": "rule", "strokeWidth": 2.5}, "encoding": span},
        {"mark": {"type": "point", "size": 80, "opacity": 1}, "encoding": mark},
    ]
    said = "; ".join(f"{row.label}: {with_interval(row.measure, style)}" for row in rows)
    chart = {"data": {"values": points}, "layer": layers}
    return _fitted(chart, _ROW * len(rows) + 2, f"{title}. {said}.")


def _point(row: Row, place: int) -> Json:
    stored = row.measure.to_json()
    known = {key: stored[key] for key in ("value", "low", "high") if stored.get(key) is not None}
    return {
        **known,
        "y": _ROW * place + 23,
        "label": row.label if "value" in known else f"{row.label}: not measured",
        "colour": BLUE if row.is_subject else GREY,
        "fill": BLUE if row.is_subject else "white",
        "shape": "diamond" if row.is_subject else "circle",
    }


def _fitted(chart: Json, height: int, description: str) -> Json:
    fit = {"type": "fit-x", "contains": "padding"}
    return {**chart, "width": WIDTH, "height": height, "autosize": fit, "description": description}
