"""The forecast's charts, as Vega-Lite specifications. None relies on colour alone."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np

from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.report.charts import BLUE, INK, chart_of, intervals, specification, subject_first
from eba.report.estimates import with_interval
from eba.report.numbers import fine, percent
from eba.stats.arrays import Floats
from eba.tracks.forecast.scores import CalibrationBin

MOST_POINTS = 400


def beside_baselines(panels: Mapping[str, list[tuple[str, Measure]]]) -> list[Json]:
    """For each axis title, the subject's estimate and then the baselines'."""
    return [intervals(subject_first(players), title, fine) for title, players in panels.items()]


def calibration(bins: Sequence[CalibrationBin]) -> Json:
    rows = [
        {
            "predicted": each.predicted,
            "value": each.observed.value,
            "low": each.observed.low,
            "high": each.observed.high,
        }
        for each in bins
    ]
    x = alt.X("predicted:Q", title="Predicted probability").scale(domain=[0, 1])
    y = alt.Y("value:Q", axis=alt.Axis(title="How often it happened")).scale(domain=[0, 1])
    diagonal = chart_of([{"predicted": end, "value": end} for end in (0, 1)])
    layers = [
        diagonal.mark_line(color=INK, strokeDash=[5, 4], strokeWidth=1).encode(x=x, y=y),
        chart_of(rows).mark_rule(color=BLUE).encode(x=x, y="low:Q", y2="high:Q"),
        chart_of(rows).mark_point(filled=True, size=90, opacity=1, color=BLUE).encode(x=x, y=y),
    ]
    said = "; ".join(
        f"{percent(each.predicted)}: {with_interval(each.observed, percent)}" for each in bins
    )
    return specification(alt.layer(*layers), 220, f"Predicted, and how often it happened. {said}.")


def predictive_against_causal(name: str, predictive: Floats, causal: Floats, zero: float) -> Json:
    # Evenly thinned, so that the page's size does not grow with the suite's.
    kept = np.unique(np.linspace(0, len(causal) - 1, MOST_POINTS).astype(int))
    rows = [
        {"predictive": float(f"{predictive[row]:.4g}"), "causal": float(f"{causal[row]:.4g}")}
        for row in kept
    ]
    right = max(0.1, 1.05 * float(predictive[kept].max()))
    axis = alt.Axis(title=f"Predictive error ({name})", tickCount=5)
    x = alt.X("predictive:Q", axis=axis).scale(domain=[0, right])
    y = alt.Y("causal:Q", title="Causal error")
    points = chart_of(rows).mark_point(filled=True, size=30, opacity=0.75, color=BLUE)
    line = chart_of([{"causal": zero, "label": "mean error of predicting no effect"}]).encode(y=y)
    label = line.mark_text(align="right", dy=-7, color=INK).encode(
        x=alt.value("width"), text="label:N"
    )
    layers = points.encode(x=x, y=y), line.mark_rule(color=INK, strokeDash=[5, 4]), label
    said = (
        f"In {int((causal > zero).sum()):,} of {len(causal):,} cases the causal error is above "
        f"{fine(zero)}, the mean error of predicting no effect."
    )
    return specification(alt.layer(*layers), 220, said)
