"""A campaign's rounds, for people: a table, charts, and each round in full."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from eba.core.estimate import Estimate, Measure
from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.improve.cost import Cost
from eba.improve.entries import Played
from eba.improve.summary import Summary
from eba.report.charts import BLUE, GREY, INK
from eba.report.estimates import interval_of, value_of
from eba.report.numbers import fine_signed, percent
from eba.report.parts import Chart, Part, Step, Steps, Table, Text

WIDTH, ROW = 330, 42
MOST_DRAWN = 40
LONGEST_TEXT = 4000
_CAPTIONS = {
    "validation": (
        "Each line is the interval that decided its round. A filled dot was kept, and a hollow "
        "one reverted. The dashed line is the smallest gain that matters."
    ),
    "training": (
        "The proposer saw these cases, so their gains prove nothing: they only choose what goes "
        "to validation. Lines are 95% intervals that allow for the worst possible loss."
    ),
}


def round_parts(summary: Summary) -> Iterator[Part]:
    rounds = summary.rounds
    if summary.withheld:
        yield Text(summary.withheld)
    if not rounds:
        return
    yield from _charts(rounds, summary.campaign.objective.smallest_gain)
    rows = [(str(each.round), _patch_in_short(each.patch), _outcome(each)) for each in rounds]
    yield Table("All rounds", ("Round", "Patch", "Outcome"), rows, numeric=(0,))
    note = "A gain is over the best version at that time, and positive is better."
    yield Steps("Each round in full", [_step(each) for each in rounds], note)


def _patch_in_short(patch: Json) -> str:
    if {"target", "value"} <= patch.keys():
        return clipped(f"{_text(patch['target'])} = {_json(patch['value'])}", 70)
    return clipped(_json(patch), 70)


def tokens_of(cost: Cost) -> str:
    if cost.uncounted:
        return f"at least {cost.tokens:,}" if cost.tokens else "not reported"
    return f"{cost.tokens:,}"


def _charts(rounds: Sequence[Played], smallest_gain: float) -> Iterator[Chart]:
    for stage, caption in _CAPTIONS.items():
        drawn = [
            (played, figures.gain)
            for played in rounds
            for its_stage, figures in played.figures()
            if its_stage == stage and figures.gain.low is not None
        ]
        if drawn:
            cut = f" Only the last {MOST_DRAWN} are drawn." * (len(drawn) > MOST_DRAWN)
            chart = partial(_draw, drawn[-MOST_DRAWN:], stage, smallest_gain)
            yield Chart(f"Gains on {stage}", caption + cut, chart)


def _outcome(played: Played) -> str:
    if played.outcome == "kept":
        return "KEPT"
    return f"{played.outcome}: {played.reason.replace('_', ' ')}"


def _step(played: Played) -> Step:
    heading = f"Round {played.round}, {_outcome(played)}"
    flag = "The patched version had a violation." if played.reason == "violation" else ""
    return Step(f"round-{played.round}", heading, list(_lines(played)), flag)


def _lines(played: Played) -> Iterator[tuple[str, str]]:
    patch = played.patch
    if patch.keys() - {"rationale"} == {"target", "value"}:
        yield "Patch", clipped(f"{_text(patch['target'])} = {_text(patch['value'])}", LONGEST_TEXT)
        if patch.get("rationale"):
            yield "Rationale", clipped(_text(patch["rationale"]), LONGEST_TEXT)
    else:
        yield "Patch", clipped(_json(patch), LONGEST_TEXT)
    yield "Proposer", played.proposer
    yield "Decision", played.detail
    for stage, figures in played.figures():
        guards = [f"{name}: {_estimate(gain)}" for name, gain in figures.guards.items()]
        yield stage.capitalize(), "\n".join([_estimate(figures.gain), *guards])
    failures = [f"{n:,} {kind.replace('_', ' ')}" for kind, n in played.failures.items() if n]
    yield "Failures", f"{', '.join(failures) or 'none'}, in training before the patch"
    cost = played.cost.summed()
    calls = counted(cost.calls, "call")
    yield "Cost", f"{calls}, {cost.seconds:,.1f} s; tokens: {tokens_of(cost)}"


def _estimate(gain: Measure) -> str:
    interval = interval_of(gain, fine_signed)
    if isinstance(gain, Estimate) and gain.low is not None:
        interval = f"{percent(gain.level)} interval {interval}; {counted(gain.n, 'case')}"
    return f"{value_of(gain, fine_signed)} ({interval})"


def _text(value: object) -> str:
    return value if isinstance(value, str) else _json(value)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _draw(gains: Sequence[tuple[Played, Measure]], stage: str, smallest_gain: float) -> Json:
    """A Vega-Lite chart with one row for each round, so that it fits a phone."""
    points = [_point(played, gain, place) for place, (played, gain) in enumerate(gains)]
    reach = [0, smallest_gain, *(point[end] for point in points for end in ("low", "high"))]
    x = {
        "type": "quantitative",
        "scale": {"domain": [min(reach), max(reach)]},
        "axis": {"title": f"gain on {stage} cases", "tickCount": 5, "grid": False},
    }
    y = {"field": "y", "type": "quantitative", "scale": None}
    colour = {"field": "colour", "type": "nominal", "scale": None}

    def line(at: float, dashes: list[int]) -> Json:
        return {
            "data": {"values": [{"at": at}]},
            "mark": {"type": "rule", "color": GREY, "strokeDash": dashes},
            "encoding": {"x": {**x, "field": "at"}},
        }

    span = {"x": {**x, "field": "low"}, "x2": {"field": "high"}}
    text = {"type": "text", "align": "left", "x": 0, "dy": -14, "fontSize": 12}
    label = {"y": y, "text": {"field": "label"}}
    layers = [
        line(0, [1, 0]),
        line(smallest_gain, [4, 3]),
        {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": {**span, "y": y, "color": colour}},
        {
            "mark": {"type": "point", "size": 70, "opacity": 1},
            "encoding": {
                "x": {**x, "field": "value"},
                "y": y,
                "stroke": colour,
                "fill": {**colour, "field": "fill"},
            },
        },
        # A white edge keeps a label legible where a line passes behind it.
        {"mark": {**text, "stroke": "white", "strokeWidth": 4}, "encoding": label},
        {"mark": text, "encoding": label},
    ]
    size = {"width": WIDTH, "height": ROW * len(points) + 4}
    return {**size, "data": {"values": points}, "layer": layers}


def _point(played: Played, gain: Measure, place: int) -> Json:
    is_kept = played.outcome == "kept"
    outcome = "kept" if is_kept else f"reverted ({played.reason.replace('_', ' ')})"
    return {
        "value": gain.value,
        "low": gain.low,
        "high": gain.high,
        "y": ROW * place + 30,
        "label": f"Round {played.round}: {outcome}",
        "colour": BLUE if is_kept else INK,
        "fill": BLUE if is_kept else "white",
    }
