"""A pooled result in words, tables and a forest plot."""

from functools import partial

from eba.core.estimate import Measure
from eba.core.hashing import Json
from eba.report.estimates import Cell, Figure, Number, interval_of, table, with_interval
from eba.report.numbers import fine, fine_signed, percent
from eba.report.parts import Chart, Document, Part, Section, Text
from eba.trials.claims.phrases import p_text
from eba.trials.pooling.pool import Asymmetry, Pooled, PooledTrial

MOST_PRINTED = 30
MOST_DRAWN = 60
LIMIT = "The mean speaks of these trials alone. Trials that were never reported are not in it."


def as_document(pooled: Pooled) -> Document:
    trials, spread, asymmetry = pooled.trials, pooled.heterogeneity, pooled.asymmetry
    rows = [
        ("mean effect", Figure(pooled.effect.estimate, fine_signed)),
        ("true effect in a new trial", Figure(pooled.prediction, fine_signed)),
        ("tau: spread of true effects", Figure(spread.tau, fine)),
        ("I-squared: spread beyond chance", Figure(spread.i_squared, percent)),
    ]
    egger = (
        p_text(asymmetry.p)
        if isinstance(asymmetry, Asymmetry)
        else f"NOT_MEASURED; {asymmetry.reason}"
    )
    caption = "Squares grow with a trial's weight. Lines are 95% intervals."
    if len(trials) > MOST_DRAWN:
        caption += f" Only the {MOST_DRAWN} heaviest are drawn; the table lists all."
    parts: list[Part] = [
        table("Pooled", ("Statistic", "Value"), rows),
        Text(
            f"Q = {fine(spread.q)} on {spread.df:,} df, {p_text(spread.p)}. "
            f"Small-study asymmetry: {egger}."
        ),
        Text(f"Method: {pooled.effect.estimate.method}."),
        Chart("Forest plot", caption, partial(_forest, pooled)),
        table(
            "Trials",
            ("Trial", "Effects", "Effect", "Weight"),
            map(_cells, trials),
            page_only=len(trials) > MOST_PRINTED,
        ),
    ]
    return Document("Pooled trials", [Section("", parts, _lead(pooled))], LIMIT)


def _cells(trial: PooledTrial) -> tuple[Cell, ...]:
    effect = trial.effect.estimate
    return (
        trial.trial,
        Number(str(effect.n)),
        Figure(effect, fine_signed),
        Number(percent(trial.weight)),
    )


def _lead(pooled: Pooled) -> list[str]:
    outcome, mean, prediction = pooled.outcome, pooled.effect.estimate, pooled.prediction
    on = f" on {outcome.name} ({outcome.unit})" if outcome else ""
    verdict = f": {pooled.verdict}."
    if pooled.withheld:
        verdict = f". No verdict: {pooled.withheld}."
    lead = [
        f"Over {len(pooled.trials):,} trials, the mean effect{on} is "
        f"{with_interval(mean, fine_signed)}{verdict}"
    ]
    down, up = pooled.dropout_allowance or (0, 0)
    if (down or up) and mean.low is not None and mean.high is not None:
        low, high = mean.low - down, mean.high + up
        lead.append(
            "With each trial's allowance for its missing outcomes, the interval is "
            f"{fine_signed(low)} to {fine_signed(high)}. The verdict rests on that."
        )
    if prediction.low is not None and prediction.high is not None:
        either = ", so it could go either way" if prediction.low < 0 < prediction.high else ""
        lead.append(
            "The true effect in a new, similar trial would likely be "
            f"{interval_of(prediction, fine_signed)}{either}."
        )
    level = f"Evidence level {pooled.evidence_level}: {pooled.evidence_level_because}."
    return [*lead, *pooled.warnings, level]


def _forest(pooled: Pooled) -> Json:
    import altair as alt

    from eba.report.charts import BLUE, GREY, INK, RED, chart_of, short_label, specification

    heaviest = sorted(pooled.trials, key=lambda trial: -trial.weight)[:MOST_DRAWN]
    lines: list[tuple[str, Measure, str, float]] = [
        (short_label(t.trial), t.effect.estimate, BLUE, 20 + 140 * t.weight / heaviest[0].weight)
        for t in sorted(heaviest, key=lambda trial: trial.effect.estimate.value)
    ]
    lines.append(("Mean", pooled.effect.estimate, INK, 200))
    if pooled.prediction.value is not None:
        lines.append(("A new trial", pooled.prediction, RED, 0))
    # Rows are placed by number, since two names may be the same once shortened.
    rows = [
        {"row": row, "name": name, "colour": colour, "size": size}
        | {"shape": "square" if colour == BLUE else "diamond"}
        | {"value": effect.value, "low": effect.low, "high": effect.high}
        for row, (name, effect, colour, size) in enumerate(lines)
    ]
    unit = f" ({short_label(pooled.outcome.unit)})" if pooled.outcome else ""
    base = chart_of(rows).encode(y=alt.Y("row:O", axis=None))
    colour = alt.Color("colour:N", scale=None)
    bars = base.mark_rule(strokeWidth=2).encode(
        x=alt.X("low:Q", title=f"Effect{unit}", axis=alt.Axis(tickCount=4)),
        x2="high:Q",
        color=colour,
    )
    points = base.mark_point(filled=True, opacity=1).encode(
        x="value:Q",
        color=colour,
        size=alt.Size("size:Q", scale=None),
        shape=alt.Shape("shape:N", scale=None),
    )
    names = base.mark_text(align="right", fontSize=12, limit=130).encode(
        x=alt.value(-8), text="name:N"
    )
    zero = chart_of([{"zero": 0}]).mark_rule(color=GREY).encode(x="zero:Q")
    layers = alt.layer(zero, bars, points, names)
    said = "Each trial's effect, and their mean. The tables have the figures."
    return specification(layers, 20 * len(rows), said)
