"""A pooled result in words, tables and a forest plot."""

from functools import partial

from eba.core.hashing import Json
from eba.report.numbers import cells, fine, fine_signed, interval_of, percent, with_interval
from eba.report.parts import Chart, Document, Part, Section, Table, Text

MOST_PRINTED = 30
MOST_DRAWN = 60
LIMIT = "The mean speaks of these trials alone. Trials that were never reported are not in it."


def as_document(pooled: Json) -> Document:
    trials, spread, asymmetry = pooled["trials"], pooled["heterogeneity"], pooled["asymmetry"]
    rows = [
        ("mean effect", *cells(pooled["effect"], fine_signed)),
        ("true effect in a new trial", *cells(pooled["prediction"], fine_signed)),
        ("tau: spread of true effects", *cells(spread["tau"], fine)),
        ("I-squared: spread beyond chance", *cells(spread["i_squared"], percent)),
    ]
    egger = _p(asymmetry["p"]) if "p" in asymmetry else f"NOT_MEASURED; {asymmetry['reason']}"
    listed = [
        (t["trial"], str(t["effect"]["n"]), *cells(t["effect"], fine_signed), percent(t["weight"]))
        for t in trials
    ]
    caption = "Squares grow with a trial's weight. Lines are 95% intervals."
    if len(trials) > MOST_DRAWN:
        caption += f" Only the {MOST_DRAWN} heaviest are drawn; the table lists all."
    parts: list[Part] = [
        Table("Pooled", ("Statistic", "Value", "95% interval"), rows, numeric=(1,)),
        Text(
            f"Q = {fine(spread['q'])} on {spread['df']:,} df, {_p(spread['p'])}. "
            f"Small-study asymmetry: {egger}."
        ),
        Text(f"Method: {pooled['effect']['method']}."),
        Chart("Forest plot", caption, partial(_forest, pooled)),
        Table(
            "Trials",
            ("Trial", "Effects", "Effect", "95% interval", "Weight"),
            listed,
            numeric=(1, 2, 4),
            page_only=len(trials) > MOST_PRINTED,
        ),
    ]
    return Document("Pooled trials", [Section("", parts, _lead(pooled))], LIMIT)


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _lead(pooled: Json) -> list[str]:
    outcome, prediction = pooled["outcome"], pooled["prediction"]
    on = f" on {outcome['name']} ({outcome['unit']})" if outcome else ""
    verdict = f": {pooled['verdict']}."
    if pooled["withheld"]:
        verdict = f". No verdict: {pooled['withheld']}."
    lead = [
        f"Over {len(pooled['trials']):,} trials, the mean effect{on} is "
        f"{with_interval(pooled['effect'], fine_signed)}{verdict}"
    ]
    down, up = pooled["dropout_allowance"] or (0, 0)
    if down or up:
        low, high = pooled["effect"]["low"] - down, pooled["effect"]["high"] + up
        lead.append(
            "With each trial's allowance for its missing outcomes, the interval is "
            f"{fine_signed(low)} to {fine_signed(high)}. The verdict rests on that."
        )
    if prediction["value"] is not None:
        either = ", so it could go either way" if prediction["low"] < 0 < prediction["high"] else ""
        lead.append(
            "The true effect in a new, similar trial would likely be "
            f"{interval_of(prediction, fine_signed)}{either}."
        )
    level = f"Evidence level {pooled['evidence_level']}: {pooled['evidence_level_because']}."
    return [*lead, *pooled["warnings"], level]


def _forest(pooled: Json) -> Json:
    import altair as alt

    from eba.report.charts import BLUE, GREY, INK, RED, chart_of, short_label, specification

    heaviest = sorted(pooled["trials"], key=lambda trial: -trial["weight"])[:MOST_DRAWN]
    lines = [
        (short_label(t["trial"]), t["effect"], BLUE, 20 + 140 * t["weight"] / heaviest[0]["weight"])
        for t in sorted(heaviest, key=lambda trial: trial["effect"]["value"])
    ]
    lines.append(("Mean", pooled["effect"], INK, 200))
    if pooled["prediction"]["value"] is not None:
        lines.append(("A new trial", pooled["prediction"], RED, 0))
    # Rows are placed by number, since two names may be the same once shortened.
    rows = [
        {"row": row, "name": name, "colour": colour, "size": size}
        | {"shape": "square" if colour == BLUE else "diamond"}
        | {key: effect[key] for key in ("value", "low", "high")}
        for row, (name, effect, colour, size) in enumerate(lines)
    ]
    unit = f" ({short_label(pooled['outcome']['unit'])})" if pooled["outcome"] else ""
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
