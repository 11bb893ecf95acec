"""A campaign's rounds, for people: a table, charts, and each round in full."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.improve.report.charts import draw
from eba.improve.summary import added
from eba.report.numbers import fine_signed, interval_of, percent, value_of
from eba.report.parts import Chart, Part, Step, Steps, Table, Text

MOST_DRAWN = 40
LONGEST_TEXT = 4000
STAGES = ("training", "validation")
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


def round_parts(summary: Json) -> Iterator[Part]:
    rounds = summary["rounds"]
    if summary["withheld"]:
        yield Text(summary["withheld"])
    if not rounds:
        return
    yield from _charts(rounds, summary["campaign"]["objective"]["smallest_gain"])
    rows = [(str(each["round"]), patch_in_short(each["patch"]), _outcome(each)) for each in rounds]
    yield Table("All rounds", ("Round", "Patch", "Outcome"), rows, numeric=(0,))
    note = "A gain is over the best version at that time, and positive is better."
    yield Steps("Each round in full", [_step(each) for each in rounds], note)


def patch_in_short(patch: object) -> str:
    if isinstance(patch, dict) and {"target", "value"} <= patch.keys():
        return clipped(f"{_text(patch['target'])} = {_json(patch['value'])}", 70)
    return clipped(_json(patch), 70)


def tokens_of(cost: Json) -> str:
    tokens = cost["input_tokens"] + cost["output_tokens"]
    if cost["uncounted"]:
        return f"at least {tokens:,}" if tokens else "not reported"
    return f"{tokens:,}"


def _charts(rounds: Sequence[Json], smallest_gain: float) -> Iterator[Chart]:
    for stage, caption in _CAPTIONS.items():
        drawn = [each for each in rounds if each[stage] and _has_interval(each[stage])]
        if drawn:
            cut = f" Only the last {MOST_DRAWN} are drawn." * (len(drawn) > MOST_DRAWN)
            chart = partial(draw, drawn[-MOST_DRAWN:], stage, smallest_gain)
            yield Chart(f"Gains on {stage}", caption + cut, chart)


def _has_interval(decision: Json) -> bool:
    return decision["figures"]["gain"].get("low") is not None


def _outcome(played: Json) -> str:
    if played["outcome"] == "kept":
        return "KEPT"
    return f"{played['outcome']}: {played['reason'].replace('_', ' ')}"


def _step(played: Json) -> Step:
    heading = f"Round {played['round']}, {_outcome(played)}"
    flag = "The patched version had a violation." if played["reason"] == "violation" else ""
    return Step(f"round-{played['round']}", heading, list(_lines(played)), flag)


def _lines(played: Json) -> Iterator[tuple[str, str]]:
    patch = played["patch"]
    if isinstance(patch, dict) and patch.keys() - {"rationale"} == {"target", "value"}:
        yield "Patch", clipped(f"{_text(patch['target'])} = {_text(patch['value'])}", LONGEST_TEXT)
        if patch.get("rationale"):
            yield "Rationale", clipped(_text(patch["rationale"]), LONGEST_TEXT)
    else:
        yield "Patch", clipped(_json(patch), LONGEST_TEXT)
    yield "Proposer", played["proposer"]
    yield "Decision", played["detail"]
    for stage in STAGES:
        if played[stage]:
            figures = played[stage]["figures"]
            guards = [f"{name}: {_estimate(gain)}" for name, gain in figures["guards"].items()]
            yield stage.capitalize(), "\n".join([_estimate(figures["gain"]), *guards])
    failures = [f"{n:,} {kind.replace('_', ' ')}" for kind, n in played["failures"].items() if n]
    yield "Failures", f"{', '.join(failures) or 'none'}, in training before the patch"
    cost = added(played["cost"].values())
    calls = counted(cost["calls"], "call")
    yield "Cost", f"{calls}, {cost['seconds']:,.1f} s; tokens: {tokens_of(cost)}"


def _estimate(gain: Json) -> str:
    interval = interval_of(gain, fine_signed)
    if gain.get("low") is not None:
        interval = f"{percent(gain['level'])} interval {interval}; {counted(gain['n'], 'case')}"
    return f"{value_of(gain, fine_signed)} ({interval})"


def _text(value: object) -> str:
    return value if isinstance(value, str) else _json(value)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
