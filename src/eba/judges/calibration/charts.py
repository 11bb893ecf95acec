"""A judge's curves, as Vega-Lite specifications. None relies on colour alone."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from eba.core.hashing import Json
from eba.judges.calibration.results import CalibrationBin, Curves, JudgeFigures
from eba.report.charts import BLUE, GREY, INK, RED, chart_of, specification
from eba.report.estimates import with_interval
from eba.report.numbers import percent

HEIGHT = 250


def roc_and_precision(judge: JudgeFigures, curves: Curves, base_rate: float) -> list[Json]:
    precision, recall = judge.precision.value, judge.recall.value
    specificity = judge.specificity.value
    alarms = None if specificity is None else 1 - specificity
    roc = _panel(
        ("False positive rate", "Recall"),
        [(0, 0), *((each.false_positive_rate, each.recall) for each in curves.roc)],
        [(0, 0), (1, 1)],
        (alarms, recall),
    )
    trade_off = _panel(
        ("Recall", "Precision"),
        [(each.recall, each.precision) for each in curves.precision_recall],
        [(0, base_rate), (1, base_rate)],
        (recall, precision),
        # A straight line between two such points promises what no threshold gives.
        interpolate="step-before",
    )
    return [roc, trade_off]


def calibration(curves: Curves) -> list[Json]:
    panels = [
        (curves.calibration_before, "Score, read as a probability", GREY),
        (curves.calibration_after, "Probability after Platt scaling", BLUE),
    ]
    return [_bins(bins, title, colour) for bins, title, colour in panels if bins]


def _panel(
    titles: tuple[str, str],
    curve: list[tuple[float, float]],
    chance: list[tuple[float, float]],
    chosen: tuple[float | None, float | None],
    interpolate: str = "linear",
) -> Json:
    axes = _axes(*titles)
    layers = [
        _chance(chance, axes),
        _points(curve).mark_line(color=BLUE, interpolate=interpolate).encode(order="at:Q", **axes),
    ]
    said = f"{titles[1]} against {titles[0].lower()}, over all thresholds."
    if chosen[0] is not None and chosen[1] is not None:
        said += f" The dot is at {percent(chosen[1])} against {percent(chosen[0])}."
        mark = _points([chosen]).mark_point(filled=True, size=120, opacity=1, color=RED)
        layers.append(mark.encode(**axes))
    return specification(alt.layer(*layers), HEIGHT, said)


def _bins(bins: list[CalibrationBin], title: str, colour: str) -> Json:
    axes = _axes(title, "Share labelled positive")
    points = chart_of(
        [
            {"x": each.predicted, "y": each.observed.value, **each.observed.to_json()}
            for each in bins
        ]
    )
    chart = alt.layer(
        _chance([(0, 0), (1, 1)], axes),
        points.mark_rule(color=colour).encode(x=axes["x"], y="low:Q", y2="high:Q"),
        points.mark_point(filled=True, size=70, opacity=1, color=colour).encode(**axes),
    )
    said = "; ".join(
        f"{percent(each.predicted)}: {with_interval(each.observed, percent)}" for each in bins
    )
    return specification(chart, HEIGHT, f"{title}, and the share labelled positive. {said}.")


def _axes(x: str, y: str) -> Json:
    return {
        "x": alt.X("x:Q", axis=alt.Axis(title=x, tickCount=5)).scale(domain=[0, 1]),
        "y": alt.Y("y:Q", axis=alt.Axis(title=y, tickCount=5)).scale(domain=[0, 1]),
    }


def _chance(ends: list[tuple[float, float]], axes: Json) -> Any:
    return _points(ends).mark_line(color=INK, strokeDash=[5, 4], strokeWidth=1).encode(**axes)


def _points(points: Sequence[tuple[float | None, float | None]]) -> Any:
    return chart_of([{"x": x, "y": y, "at": at} for at, (x, y) in enumerate(points)])
