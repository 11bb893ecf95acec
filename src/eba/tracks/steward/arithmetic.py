"""Checks that a receipt's total follows from its components. Nothing is rounded or assumed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.mismatches import Problem, shown


@dataclass(frozen=True)
class Line:
    name: str
    baseline: int | None
    steward: int | None
    difference: int | None
    weight: int | None

    @property
    def contribution(self) -> int | None:
        return (
            None
            if self.difference is None or self.weight is None
            else self.difference * self.weight
        )


@dataclass(frozen=True)
class Sum:
    lines: list[Line]
    total: int | None
    """None where a term is unusable."""
    problems: list[Problem]


def check_sum(score: Json, fixed_weights: Mapping[str, int] | None) -> Sum:
    problems: list[Problem] = []

    def whole(value: Any, field: str) -> int | None:
        if type(value) is int and abs(value) <= LARGEST_INTEGER:
            return value
        problems.append(Problem(field, f"is {shown(value)}, but must be a whole number"))
        return None

    def part(name: str) -> dict[str, int | None]:
        if not isinstance(score.get(name), dict) or not score[name]:
            problems.append(Problem(f"score.{name}", "is missing or empty"))
            return {}
        return {key: whole(value, f"score.{name}.{key}") for key, value in score[name].items()}

    parts = {name: part(name) for name in ("delta", "weights")}
    if "baseline" in score or "steward" in score:
        parts |= {name: part(name) for name in ("baseline", "steward")}
    delta, weights = parts["delta"], parts["weights"]
    baseline, steward = parts.get("baseline", {}), parts.get("steward", {})

    lines = [
        Line(name, baseline.get(name), steward.get(name), delta.get(name), weights.get(name))
        for name in {**weights, **(fixed_weights or {}), **delta}
    ]
    for line in lines:
        weighted = line.name in weights or line.name in (fixed_weights or {})
        problems += [
            Problem(f"score.{name}.{line.name}", "is missing")
            for name, values in parts.items()
            if values and line.name not in values and (weighted or name in ("baseline", "steward"))
        ]
        problems += _line_problems(line, fixed_weights)

    terms = [line.contribution for line in lines if line.name in weights]
    total = sum(term or 0 for term in terms) if terms and None not in terms else None
    stated = whole(score.get("composite"), "score.composite")
    if None not in (total, stated) and total != stated:
        problems.append(Problem("score.composite", f"is {stated}, but the components give {total}"))
    return Sum(lines, total, problems)


def _line_problems(line: Line, fixed_weights: Mapping[str, int] | None) -> list[Problem]:
    problems = []
    if line.steward is not None and line.baseline is not None and line.difference is not None:
        actual = line.steward - line.baseline
        if line.difference != actual:
            message = f"is {line.difference}, but steward minus baseline is {actual}"
            problems.append(Problem(f"score.delta.{line.name}", message))
    if fixed_weights and line.weight is not None and line.weight != fixed_weights.get(line.name):
        message = (
            f"is {line.weight}, but the fixed weight is {fixed_weights.get(line.name, 'none')}"
        )
        problems.append(Problem(f"score.weights.{line.name}", message))
    return problems
