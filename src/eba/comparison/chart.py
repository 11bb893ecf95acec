"""Every metric's change on one axis, in units of its own margin."""

from collections.abc import Sequence

from eba.core.hashing import Json
from eba.report.charts import BLUE, GREY, INK, RED, short_label

WIDTH, ROW = 330, 44
_COLOURS = {"better": BLUE, "worse": RED}


def draw(rows: Sequence[Json]) -> Json:
    points = [_point(row, place) for place, row in enumerate(rows)]
    reach = [1.5, -1.5, *(point[end] for point in points for end in ("low", "high"))]
    x = {
        "type": "quantitative",
        "scale": {"domain": [min(reach), max(reach)]},
        "axis": {"title": "gain, in margins", "tickCount": 6, "grid": False},
    }
    y = {"field": "y", "type": "quantitative", "scale": None}
    colour = {"field": "colour", "type": "nominal", "scale": None}
    span = {"x": {**x, "field": "low"}, "x2": {"field": "high"}}
    band = {"values": [{"low": -1, "high": 1, "zero": 0}]}
    layers = [
        {"data": band, "mark": {"type": "rect", "color": GREY, "opacity": 0.18}, "encoding": span},
        {
            "data": band,
            "mark": {"type": "rule", "color": GREY},
            "encoding": {"x": {**x, "field": "zero"}},
        },
        {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": {**span, "y": y, "color": colour}},
        {
            "mark": {"type": "circle", "size": 70, "opacity": 1},
            "encoding": {"x": {**x, "field": "value"}, "y": y, "color": colour},
        },
        {
            "mark": {"type": "text", "align": "left", "x": 0, "dy": -14, "fontSize": 12},
            "encoding": {"y": y, "text": {"field": "label"}},
        },
    ]
    return {"width": WIDTH, "height": ROW * len(rows), "data": {"values": points}, "layer": layers}


def _point(row: Json, place: int) -> Json:
    scale = (1 if row["better"] == "higher" else -1) / row["margin"]
    return {
        **{key: row["difference"][key] * scale for key in ("value", "low", "high")},
        "y": ROW * place + 30,
        "label": f"{short_label(row['name'])}: {row['verdict']}",
        "colour": _COLOURS.get(row["verdict"], INK),
    }
