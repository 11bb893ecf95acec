"""All that leaves a seal. Each field is named here, so a track's new field stays inside."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from typing import Any

from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.runs.metrics import Metric, Reading
from eba.trials.privacy import withheld_cells

SMALLEST_GROUP = 10
"""The fewest independent situations, or groups of cases, that a figure may rest on."""
DIGITS = 4
"""Predictions can be chosen so that a score's far digits spell out single answers."""

_ROUNDING = {"value": ROUND_HALF_EVEN, "low": ROUND_FLOOR, "high": ROUND_CEILING}

_OF_WORLD = (
    *("version", "horizon", "planned", "scored", "difference", "verdict", "worse_than_nothing"),
    *("irreversible_harm", "components", "weights", "decisions", "invalid_decisions", "timeouts"),
)
_LOSSES = ("tvd", "brier", "causal_mae", "regret")
_OF_FORECAST = ("planned", "scored", *_LOSSES, "baselines", "invalid_predictions")
_OF_POOL = ("origin", "unit", "causal_mae", "regret", "baselines")
_OF_COMPARISON = (
    *("verdict", "identical", "broken", "counts_toward_score", "complete", "alpha"),
    "not_compared",
)
_OF_ROW = ("verdict", "open_to_loss", "difference", "before", "after")


def scores_of(scores: Json, smallest: int) -> Json:
    shown: Json = {}
    if "steward" in scores:
        worlds = scores["steward"]["worlds"]
        shown["steward"] = {"worlds": {name: _only(worlds[name], _OF_WORLD) for name in worlds}}
    if forecast := scores.get("forecast"):
        seen = forecast["may_have_seen"]
        shown["forecast"] = {
            **_only(forecast, _OF_FORECAST),
            "effects": [_only(pool, _OF_POOL) for pool in forecast["effects"]],
            "may_have_seen": seen["planned"] if seen else 0,
        }
    return dict(_coarse(shown, smallest))


def gate_of(gate: Json) -> Json:
    return _only(gate, ("status", "reason", "violations", "checked"))


def comparison_of(compared: Json, metrics: Sequence[Metric], smallest: int) -> Json:
    by_name = {each.name: each for each in metrics}
    rows = [_metric(row, by_name[row["name"]].readings, smallest) for row in compared["metrics"]]
    return {**_only(compared, _OF_COMPARISON), "metrics": _coarse(rows, smallest)}


def clusters_in(readings: Sequence[Reading]) -> int:
    return len({each.cluster for each in readings})


def _metric(row: Json, readings: Sequence[Reading], smallest: int) -> Json:
    if clusters_in(readings) < smallest:
        # A margin may be a tenth of the true effects.
        head = {**_only(row, ("name", "better")), "margin": None, **_withheld(row, smallest)}
        return {**head, "subgroups": [], "subgroups_left_out": len(row["subgroups"])}
    groups = list(_subgroups(row["subgroups"], readings, smallest))
    return {
        **_only(row, ("name", "better", "margin", *_OF_ROW)),
        "subgroups": groups,
        "subgroups_left_out": len(row["subgroups"]) - len(groups),
    }


def _subgroups(rows: Sequence[Json], readings: Sequence[Reading], smallest: int) -> Iterator[Json]:
    """A small group goes, name and all. A group that would give it away keeps only its verdict."""
    for by in dict.fromkeys(row["by"] for row in rows):
        members: dict[str | None, list[Reading]] = {}
        for each in readings:
            members.setdefault(each.subgroups.get(by), []).append(each)
        sizes = {name: clusters_in(own) for name, own in members.items()}
        hidden = dict(zip(sizes, withheld_cells(list(sizes.values()), smallest), strict=True))
        for row in rows:
            if row["by"] == by and sizes[row["name"]] >= smallest:
                figures = _withheld(row, smallest) if hidden[row["name"]] else _only(row, _OF_ROW)
                yield {"by": by, "name": row["name"], **figures}


def _withheld(row: Json, smallest: int) -> Json:
    why = _too_few(smallest)
    sides = {side: {**row[side], "mean": why} for side in ("before", "after")}
    return {**_only(row, ("verdict", "open_to_loss")), "difference": why, **sides}


def _coarse(value: Any, smallest: int) -> Any:
    """Every estimate in it is withheld if small, or else rounded, its interval outwards."""
    if isinstance(value, list):
        return [_coarse(each, smallest) for each in value]
    if not isinstance(value, dict):
        return value
    if "value" in value and "n" in value and (value.get("clusters") or value["n"]) < smallest:
        return _too_few(smallest)
    inner = {name: _coarse(each, smallest) for name, each in value.items()}
    return inner | {
        name: float(Context(DIGITS, rounding).create_decimal(str(inner[name])))
        for name, rounding in _ROUNDING.items()
        if "n" in inner and isinstance(inner.get(name), float)
    }


def _too_few(smallest: int) -> Json:
    why = f"withheld, as it would tell of fewer than {smallest} situations or groups of cases"
    return NotMeasured(why).to_json()


def _only(source: Mapping[str, Any], names: Sequence[str]) -> Json:
    return {name: source[name] for name in names}
