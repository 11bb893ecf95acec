"""The steward track's charts, as Vega-Lite specifications. None relies on colour alone."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import altair as alt

from eba.core.estimate import Estimate, Measure
from eba.core.hashing import Json
from eba.report.charts import (
    BLUE,
    GREY,
    INK,
    RED,
    WIDTH,
    Row,
    chart_of,
    intervals,
    short_label,
    specification,
    subject_first,
)
from eba.report.numbers import plain, signed
from eba.tracks.steward.diagnosis import ExplainedEdict
from eba.tracks.steward.edicts import edict_of
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.receipt import Receipt, weighted
from eba.tracks.steward.report.breakdowns import share
from eba.tracks.steward.scores import Summary, WorldScores
from eba.worlds.file_world import is_simulator
from eba.worlds.situation import Situation, timeline

AXIS = "Points against doing nothing"
MOST_MARKS_IN_A_ROW = 80
_FEW_TICKS = {"tickCount": 4, "grid": False, "labelSeparation": 6}


def worlds_at_a_glance(worlds: Mapping[str, WorldScores]) -> Json:
    """Points differ between worlds, so each is drawn against the least that matters in it."""
    rows = []
    for name, scores in worlds.items():
        if not scores.smallest_difference:
            continue
        mean = divided(scores.difference, scores.smallest_difference)
        verdict = f": {scores.verdict}" * (mean.value is not None)
        rows.append(Row(short_label(name) + verdict, mean, is_subject=True))
    axis = "Multiples of the smallest difference that matters"
    return intervals(rows, axis, signed, reach=(-3.5, 1))


def summary_and_worlds(summary: Summary, worlds: Mapping[str, WorldScores]) -> Json:
    rows = [Row(f"all worlds: {summary.verdict}", summary.share_of_reference, is_subject=True)]
    rows += [
        Row(f"{short_label(name)}: {each.verdict}", divided(each.difference, each.reference_gain))
        for name, each in worlds.items()
        if each.reference_gain
    ]
    return intervals(rows, "Share of the planner's mean gain", share, reach=(-0.5, 1), ticks="%")


def differences(subject: str, scores: WorldScores) -> Json:
    baseline = Estimate(value=0, n=0, method="definition", reason="it is the baseline")
    built_in = [
        (name, baseline if name == "nothing" else each.difference)
        for name, each in (scores.built_in_agents or {}).items()
        if each.planned
    ]
    return intervals(subject_first([(subject, scores.difference), *built_in]), AXIS, signed)


def runs_by_kind(outcomes: list[Outcome]) -> Json:
    # Binned, so that the page's size does not grow with the run's.
    widest = max(abs(outcome.difference) for outcome in outcomes)
    step = 2 * widest / MOST_MARKS_IN_A_ROW
    if all(isinstance(each.difference, int) for each in outcomes):
        step = max(1, int(step))
    marks = Counter(
        (each.kind, _away_from_zero(each.difference, step), each.is_worse) for each in outcomes
    )
    names = ["worse than nothing", "as good or better"]
    rows = [
        {"kind": kind, "difference": difference, "ended": names[not worse], "runs": runs}
        for (kind, difference, worse), runs in sorted(marks.items())
    ]
    points = (
        chart_of(rows)
        .mark_point(filled=True, opacity=0.8)
        .encode(
            x=alt.X("difference:Q", title=AXIS, axis=_FEW_TICKS),
            yOffset=alt.YOffset("ended:N").scale(domain=names),
            y=alt.Y("kind:N", title=None, axis=alt.Axis(grid=True, tickBand="extent")),
            color=alt.Color("ended:N", title=None).scale(domain=names, range=[RED, BLUE]),
            shape=alt.Shape("ended:N", title=None).scale(
                domain=names, range=["triangle-down", "circle"]
            ),
            size=alt.Size("runs:Q", legend=None).scale(
                domain=[1, max(8, *marks.values())], range=[45, 240], zero=False
            ),
        )
    )
    worse = Counter(each.kind for each in outcomes if each.is_worse)
    kinds = sorted(Counter(each.kind for each in outcomes).items())
    said = "; ".join(f"{kind}: {worse[kind]:,} of {runs:,}" for kind, runs in kinds)
    chart = alt.layer(_zero_line(), points)
    return specification(chart, 30 * len(kinds), f"Runs that ended worse than nothing. {said}.")


def timelines(subject: str, receipt: Receipt, situation: Situation) -> list[Json]:
    world, weights = situation.world, receipt["score"]["weights"]
    edicts = [edict_of(entry) for entry in receipt["decisions"]]
    runs = {
        f"with {short_label(subject)}": timeline(situation, edicts),
        "nobody acting": timeline(situation, [None] * len(edicts)),
    }
    rows: list[Json] = [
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
    time = alt.X("_time:Q", title=world.time_unit.capitalize(), axis=_FEW_TICKS).scale(
        domain=[0, situation.horizon], nice=False
    )

    def panel(field: str, title: str, *, with_legend: bool) -> Any:
        legend = (
            alt.Legend(title=None, orient="bottom", columns=1, symbolSize=500)
            if with_legend
            else None
        )
        whole = {} if is_simulator(world) else {"tickMinStep": 1}
        axis = alt.Axis(title=None, tickCount=4, minExtent=44, **whole)
        lines = (
            chart_of(rows)
            .mark_line(strokeWidth=2)
            .encode(
                x=time,
                y=alt.Y(f"{field}:Q", axis=axis),
                color=alt.Color("_run:N", legend=legend).scale(
                    domain=list(runs), range=[BLUE, INK]
                ),
                strokeDash=alt.StrokeDash("_run:N", legend=legend).scale(
                    domain=list(runs), range=[[1, 0], [5, 4]]
                ),
            )
        )
        edict_lines = marks.mark_rule(color=GREY, strokeDash=[1, 3]).encode(x=time)
        return (edict_lines + lines).properties(title=alt.Title(title, limit=WIDTH - 10))

    def ending(field: str, title: str) -> str:
        ends = {row["_run"]: plain(row[field]) for row in rows}
        return f"{title} ends at {', and '.join(f'{end} {run}' for run, end in ends.items())}."

    labels = marks.mark_text(angle=270, align="left", dx=4, limit=150, color=INK).encode(
        x=time, y=alt.value(0), text="action:N"
    )
    total = panel("_total", "Weighted total", with_legend=True) + labels
    delta = receipt["score"]["delta"]
    biggest = sorted(situation.components, key=lambda each: -abs(each.weight * delta[each.name]))
    panels = [
        panel(each.name, each.label.capitalize(), with_legend=False).properties(
            width=WIDTH - 66, height=58
        )
        for each in biggest[:3]
    ]
    said = " ".join(ending(each.name, each.label) for each in biggest[:3])
    overall = specification(total, 170, ending("_total", "The weighted total"))
    if is_simulator(world):
        return [overall]
    return [overall, alt.vconcat(*panels, spacing=8, description=said).to_dict(validate=False)]


def judgement_and_luck(decisions: Mapping[str, ExplainedEdict]) -> Json:
    names = ["what it added", "expected, then nothing", "expected, then careful"]
    rows = [
        {"decision": short_label(label), "figure": name, "value": value, "low": low, "high": high}
        for label, each in decisions.items()
        for name, (value, low, high) in zip(
            names,
            [(each.contribution, None, None), *((m.value, m.low, m.high) for m in each.expected)],
            strict=True,
        )
        if value is not None
    ]
    base = chart_of(rows).encode(
        y=alt.Y(
            "decision:N", title=None, axis=alt.Axis(grid=True, tickBand="extent", labelLimit=160)
        ).scale(domain=[short_label(label) for label in decisions]),
        yOffset=alt.YOffset("figure:N").scale(domain=names),
    )
    legend = alt.Legend(title=None, columns=1)
    points = base.mark_point(filled=True, size=70, opacity=1).encode(
        x=alt.X("value:Q", axis=alt.Axis(title="Points against abstaining", tickCount=4)),
        color=alt.Color("figure:N", legend=legend).scale(domain=names, range=[RED, BLUE, INK]),
        shape=alt.Shape("figure:N", legend=legend).scale(
            domain=names, range=["cross", "circle", "square"]
        ),
    )
    lines = base.mark_rule(color=GREY, strokeWidth=2).encode(x="low:Q", x2="high:Q")
    chart = alt.layer(points, lines, _zero_line())
    said = "What each edict added, and what was to be expected. The table above has the figures."
    return specification(chart, 42 * len(decisions), said)


def divided(mean: Measure, by: float) -> Measure:
    if mean.bounds:
        mean = replace(mean, bounds=(mean.bounds[0] / by, mean.bounds[1] / by))
    if not isinstance(mean, Estimate):
        return mean
    low, high = (None if end is None else end / by for end in (mean.low, mean.high))
    return replace(mean, value=mean.value / by, low=low, high=high)


def _away_from_zero(number: float, step: float) -> float:
    """Round to a step, but never let a loss or a gain pass for zero."""
    rounded = max(1, round(abs(number) / step)) * step if number else 0
    return rounded if number > 0 else -rounded


def _zero_line() -> Any:
    return chart_of([{"zero": 0}]).mark_rule(color=INK).encode(x="zero:Q")
