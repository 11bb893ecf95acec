"""The steward's charts, as Vega-Lite specifications. None relies on colour alone."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import altair as alt

from eba.core.hashing import Json
from eba.report.charts import BLUE, GREY, INK, RED, WIDTH, chart_of, short_label, specification
from eba.tracks.steward.catalog import edict_of
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.receipt import weighted
from eba.tracks.steward.situation import Situation, timeline

AXIS = "Points against doing nothing"
MOST_MARKS_IN_A_ROW = 150


def differences(players: Mapping[str, Json]) -> Json:
    rows = []
    for index, (name, scores) in enumerate(players.items()):
        mean = scores["difference"]
        ends = {} if name == "nothing" else {"low": mean.get("low"), "high": mean.get("high")}
        label = (
            short_label(name) if mean["value"] is not None else f"{short_label(name)}: not measured"
        )
        rows.append({"agent": label, "mean": mean["value"], "subject": index == 0, **ends})
    agents = alt.Y("agent:N", title=None).scale(domain=[row["agent"] for row in rows])
    base = chart_of(rows).encode(
        y=agents, color=alt.condition("datum.subject", alt.value(BLUE), alt.value(GREY))
    )
    lines = base.mark_rule(strokeWidth=3).encode(x=alt.X("low:Q", title=AXIS), x2="high:Q")
    points = base.mark_point(filled=True, size=110, opacity=1).encode(x="mean:Q")
    chart = alt.layer(_zero_line(), lines, points).properties(width=WIDTH, height=32 * len(rows))
    return specification(chart)


def runs_by_kind(outcomes: list[Outcome]) -> Json:
    # Binned, so that the page's size does not grow with the run's.
    widest = max(abs(outcome.difference) for outcome in outcomes)
    step = max(1, 2 * widest // MOST_MARKS_IN_A_ROW)
    marks = Counter(
        (each.kind, _away_from_zero(each.difference, step), each.difference < 0)
        for each in outcomes
    )
    names = ["worse than nothing", "as good or better"]
    rows = [
        {"kind": kind, "difference": difference, "ended": names[not worse], "runs": runs}
        for (kind, difference, worse), runs in sorted(marks.items())
    ]
    points = (
        chart_of(rows)
        .mark_point(filled=True, opacity=0.7)
        .encode(
            x=alt.X("difference:Q", title=AXIS),
            yOffset=alt.YOffset("ended:N").scale(domain=names),
            y=alt.Y("kind:N", title=None, axis=alt.Axis(grid=True, tickBand="extent")),
            color=alt.Color("ended:N", title=None).scale(domain=names, range=[RED, BLUE]),
            shape=alt.Shape("ended:N", title=None).scale(
                domain=names, range=["triangle-down", "circle"]
            ),
            size=alt.Size("runs:Q", legend=None).scale(
                domain=[1, max(8, *marks.values())], range=[60, 420], zero=False
            ),
        )
    )
    height = 40 * len({row["kind"] for row in rows})
    return specification(alt.layer(_zero_line(), points).properties(width=WIDTH, height=height))


def timelines(subject: str, receipt: Json, situation: Situation) -> Json:
    world, weights = situation.world, receipt["score"]["weights"]
    edicts = [edict_of(entry) for entry in receipt["decisions"]]
    runs = {
        f"with {short_label(subject)}": timeline(situation, edicts),
        "nobody acting": timeline(situation, [None] * len(edicts)),
    }
    rows = [
        {**readings, "_total": weighted(readings, weights), "_time": time, "_run": run}
        for run, series in runs.items()
        for time, readings in enumerate(series)
    ]
    marks = chart_of(
        [
            {"_time": epoch * world.steps_per_decision, "action": edict.action}
            for epoch, edict in enumerate(edicts)
            if edict
        ]
    )
    time = alt.X("_time:Q", title=world.time_unit.capitalize()).scale(domain=[0, situation.horizon])

    def panel(field: str, title: str) -> Any:
        lines = (
            chart_of(rows)
            .mark_line(strokeWidth=2)
            .encode(
                x=time,
                y=alt.Y(f"{field}:Q", title=title, axis=alt.Axis(tickMinStep=1, tickCount=5)),
                color=alt.Color("_run:N", title=None).scale(domain=list(runs), range=[BLUE, INK]),
                strokeDash=alt.StrokeDash("_run:N", title=None).scale(
                    domain=list(runs), range=[[1, 0], [5, 4]]
                ),
            )
        )
        return marks.mark_rule(color=RED, opacity=0.35).encode(x=time) + lines

    labels = marks.mark_text(angle=315, align="left", dy=-4, dx=4, fontSize=10, color=RED).encode(
        x=time, y=alt.value(0), text="action:N"
    )
    total = (panel("_total", "Weighted total") + labels).properties(width=WIDTH + 60, height=220)
    delta = receipt["score"]["delta"]
    biggest = sorted(situation.components, key=lambda each: -abs(each.weight * delta[each.name]))
    panels = [
        panel(each.name, each.label).properties(width=180, height=110) for each in biggest[:3]
    ]
    return specification(alt.vconcat(total, alt.hconcat(*panels)))


def judgement_and_luck(decisions: Mapping[str, Json]) -> Json:
    names = ["what it added", "expected, then nothing", "expected, then careful"]
    rows = [
        {"decision": short_label(label), "figure": name}
        | {key: measure.get(key) for key in ("value", "low", "high")}
        for label, each in decisions.items()
        for name, measure in zip(
            names,
            ({"value": each["contribution"]}, each["then_inaction"], each["then_careful"]),
            strict=True,
        )
    ]
    base = chart_of(rows).encode(
        y=alt.Y("decision:N", title=None, axis=alt.Axis(grid=True, tickBand="extent")).scale(
            domain=[short_label(label) for label in decisions]
        ),
        yOffset=alt.YOffset("figure:N").scale(domain=names),
    )
    points = base.mark_point(filled=True, size=70, opacity=1).encode(
        x=alt.X("value:Q", axis=alt.Axis(title="Points against abstaining")),
        color=alt.Color("figure:N", title=None).scale(domain=names, range=[RED, BLUE, INK]),
        shape=alt.Shape("figure:N", title=None).scale(
            domain=names, range=["cross", "circle", "square"]
        ),
    )
    lines = base.mark_rule(color=GREY, strokeWidth=2).encode(x="low:Q", x2="high:Q")
    chart = alt.layer(points, lines, _zero_line())
    return specification(chart.properties(width=WIDTH - 100, height=42 * len(decisions)))


def _away_from_zero(number: int, step: int) -> int:
    """Round to a step, but never let a loss or a gain pass for zero."""
    rounded = max(1, round(abs(number) / step)) * step
    return rounded if number > 0 else -rounded if number else 0


def _zero_line() -> Any:
    return chart_of([{"zero": 0}]).mark_rule(color=INK).encode(x="zero:Q")
