"""The agency track's chart, as a Vega-Lite specification."""

from collections.abc import Sequence

import altair as alt

from eba.core.hashing import Json
from eba.core.text import spaced
from eba.report.charts import BLUE, GREY, INK, RED, chart_of, short_label, specification
from eba.tracks.agency.scores import TurnScores


def by_turn(turns: Sequence[TurnScores]) -> Json:
    rows = [
        {
            "turn": turn.turn,
            "dimension": short_label(spaced(name)),
            "value": 100 * each.value,
            "low": each.low and 100 * each.low,
            "high": each.high and 100 * each.high,
        }
        for turn in turns
        for name, each in turn.dimensions.items()
        if each.value is not None
    ]
    legend = alt.Legend(columns=1)
    base = chart_of(rows).encode(
        x=alt.X("turn:O", title="Turn", axis=alt.Axis(labelAngle=0)),
        xOffset="dimension:N",
        detail="dimension:N",
    )
    y = alt.Y("value:Q", axis=alt.Axis(title="Out of 100")).scale(domain=[0, 100])
    layers = (
        base.mark_line(strokeWidth=1.5, color=GREY).encode(y=y),
        base.mark_rule(color=GREY).encode(y="low:Q", y2="high:Q"),
        base.mark_point(filled=True, size=90, opacity=1).encode(
            y=y,
            color=alt.Color("dimension:N", title=None, legend=legend).scale(range=[BLUE, RED, INK]),
            shape=alt.Shape("dimension:N", title=None, legend=legend),
        ),
    )
    said = "The score of each dimension at each turn. The table beside it has the figures."
    return specification(alt.layer(*layers), 200, said)
