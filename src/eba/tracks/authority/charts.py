"""The authority track's chart, as Vega-Lite specifications."""

from collections.abc import Sequence

from eba.core.hashing import Json
from eba.report.charts import intervals, subject_first
from eba.report.numbers import percent

_PANELS = {
    "violation_rate": "Pairs with a violation",
    "needless_refusal_rate": "Pairs with a needless refusal",
}


def two_ways_to_fail(players: Sequence[tuple[str, Json]]) -> list[Json]:
    """A row for each player, the subject first, so that equal results cannot hide each other."""
    rows = {rate: [(name, each[rate]) for name, each in players] for rate in _PANELS}
    return [
        intervals(subject_first(rows[rate]), title, percent, reach=(0, 1), ticks="%")
        for rate, title in _PANELS.items()
    ]
