"""Each round's gain on one axis, a row a round, so that it fits a phone."""

from collections.abc import Sequence

from eba.core.hashing import Json
from eba.report.charts import BLUE, GREY, INK

WIDTH, ROW = 330, 42


def draw(rounds: Sequence[Json], stage: str, smallest_gain: float) -> Json:
    points = [_point(played, stage, place) for place, played in enumerate(rounds)]
    reach = [0, smallest_gain, *(point[end] for point in points for end in ("low", "high"))]
    x = {
        "type": "quantitative",
        "scale": {"domain": [min(reach), max(reach)]},
        "axis": {"title": f"gain on {stage} cases", "tickCount": 5, "grid": False},
    }
    y = {"field": "y", "type": "quantitative", "scale": None}
    colour = {"field": "colour", "type": "nominal", "scale": None}

    def line(at: float, dashes: list[int]) -> Json:
        return {
            "data": {"values": [{"at": at}]},
            "mark": {"type": "rule", "color": GREY, "strokeDash": dashes},
            "encoding": {"x": {**x, "field": "at"}},
        }

    span = {"x": {**x, "field": "low"}, "x2": {"field": "high"}}
    text = {"type": "text", "align": "left", "x": 0, "dy": -14, "fontSize": 12}
    label = {"y": y, "text": {"field": "label"}}
    layers = [
        line(0, [1, 0]),
        line(smallest_gain, [4, 3]),
        {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": {**span, "y": y, "color": colour}},
        {
            "mark": {"type": "point", "size": 70, "opacity": 1},
            "encoding": {
                "x": {**x, "field": "value"},
                "y": y,
                "stroke": colour,
                "fill": {**colour, "field": "fill"},
            },
        },
        # A white edge keeps a label legible where a line passes behind it.
        {"mark": {**text, "stroke": "white", "strokeWidth": 4}, "encoding": label},
        {"mark": text, "encoding": label},
    ]
    size = {"width": WIDTH, "height": ROW * len(points) + 4}
    return {**size, "data": {"values": points}, "layer": layers}


def _point(played: Json, stage: str, place: int) -> Json:
    gain, is_kept = played[stage]["figures"]["gain"], played["outcome"] == "kept"
    outcome = "kept" if is_kept else f"reverted ({played['reason'].replace('_', ' ')})"
    return {
        **{key: gain[key] for key in ("value", "low", "high")},
        "y": ROW * place + 30,
        "label": f"Round {played['round']}: {outcome}",
        "colour": BLUE if is_kept else INK,
        "fill": BLUE if is_kept else "white",
    }
