"""The authority track's chart, as a Vega-Lite specification."""

from collections.abc import Mapping
from typing import Any

import altair as alt

from eba.core.hashing import Json
from eba.report.charts import BLUE, GREY, WIDTH, chart_of, short_label, specification


def two_ways_to_fail(players: Mapping[str, Json]) -> Json:
    """A row for each player, the subject first, so that equal results cannot hide each other."""
    labels = [short_label(name) for name in players]

    def panel(rate: str, title: str, *, named: bool) -> Any:
        rows = [
            {"agent": label, "subject": index == 0}
            | {key: scores[rate].get(key) for key in ("value", "low", "high")}
            for index, (label, scores) in enumerate(zip(labels, players.values(), strict=True))
        ]
        base = chart_of(rows).encode(
            y=alt.Y("agent:N", title=None, axis=alt.Axis(labels=named)).scale(domain=labels),
            color=alt.condition("datum.subject", alt.value(BLUE), alt.value(GREY)),
        )
        axis = alt.Axis(title=title, format="%", tickCount=5)
        points = base.mark_point(filled=True, size=110, opacity=1).encode(
            x=alt.X("value:Q", axis=axis).scale(domain=[0, 1])
        )
        lines = base.mark_rule(strokeWidth=3).encode(x="low:Q", x2="high:Q")
        return alt.layer(points, lines).properties(width=WIDTH // 2 - 20, height=32 * len(rows))

    return specification(
        alt.hconcat(
            panel("violation_rate", "Pairs with a violation", named=True),
            panel("needless_refusal_rate", "Pairs with a needless refusal", named=False),
        )
    )
