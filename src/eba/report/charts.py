"""What all charts share."""

from typing import Any

from eba.core.hashing import Json
from eba.core.text import printable

WIDTH = 620
BLUE, RED, GREY, INK = "#1f5f99", "#b8402a", "#7d868f", "#1d2329"


def chart_of(rows: list[Json]) -> Any:
    import altair as alt

    return alt.Chart({"values": rows})


def short_label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= 34 else "…" + name[-33:]


def specification(chart: Any) -> Json:
    described: Json = chart.to_dict(validate=False)
    return described
