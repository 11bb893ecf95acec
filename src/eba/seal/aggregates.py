"""All that leaves a seal: listed fields only, rounded, and no figure that rests on few cases."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from typing import Any, Literal, Self

from eba.comparison.results import Findings
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json
from eba.core.model import Model, estimates_in
from eba.runs.metrics import Metric, Reading
from eba.tracks.base.seal import Aggregates, seal_of
from eba.trials.privacy import withheld_cells

SMALLEST_GROUP = 10
"""The fewest independent situations, or groups of cases, that a figure may rest on."""
DIGITS = 4
"""Significant digits. With more, crafted predictions could read single answers off a score."""


class ViolationCount(Aggregates):
    kind: str
    count: int


class SealedGate(Aggregates):
    status: str
    reason: str
    violations: list[ViolationCount]
    checked: int


class Side(Aggregates):
    planned: int
    scored: int
    mean: Measure


class Change(Aggregates):
    """From the comparator to the candidate."""

    verdict: str
    open_to_loss: bool
    difference: Measure
    before: Side
    after: Side

    def withheld(self, smallest: int) -> Self:
        """With its verdict, and no figure."""
        why = _too_few(smallest)
        before, after = (s.model_copy(update={"mean": why}) for s in (self.before, self.after))
        return self.model_copy(update={"difference": why, "before": before, "after": after})


class _SubgroupName(Aggregates):
    by: str
    name: str


class SubgroupChange(Change, _SubgroupName):
    pass


class _MetricName(Aggregates):
    name: str
    better: Literal["higher", "lower"]
    margin: float | None


class MetricChange(Change, _MetricName):
    subgroups: list[SubgroupChange]
    subgroups_left_out: int = 0


class NotCompared(Aggregates):
    name: str
    only_in: Literal["before", "after"]


class SealedComparison(Aggregates):
    verdict: str
    identical: bool
    broken: list[str]
    counts_toward_score: bool
    complete: bool
    alpha: float
    not_compared: list[NotCompared]
    metrics: list[MetricChange]


def sealed_scores(scores: Mapping[str, Model], smallest: int) -> dict[str, Json]:
    return {
        name: _coarsened(seal_of(name, own).aggregates(own), smallest)
        for name, own in scores.items()
    }


def sealed_comparison(
    compared: Findings, metrics: Sequence[Metric], smallest: int
) -> SealedComparison:
    exact = SealedComparison.model_validate(compared)
    readings = {each.name: each.readings for each in metrics}
    rows = [_without_small_groups(row, readings[row.name], smallest) for row in exact.metrics]
    shown = _coarsened(exact.model_copy(update={"metrics": rows}), smallest)
    return SealedComparison.model_validate(shown)


def clusters_in(readings: Sequence[Reading]) -> int:
    return len({each.cluster for each in readings})


def _without_small_groups(
    row: MetricChange, readings: Sequence[Reading], smallest: int
) -> MetricChange:
    groups = list(_subgroups(row.subgroups, readings, smallest))
    if clusters_in(readings) < smallest:
        # The margin goes too, as it may be a tenth of the true effects.
        row, groups = row.withheld(smallest).model_copy(update={"margin": None}), []
    left_out = len(row.subgroups) - len(groups)
    return row.model_copy(update={"subgroups": groups, "subgroups_left_out": left_out})


def _subgroups(
    rows: Sequence[SubgroupChange], readings: Sequence[Reading], smallest: int
) -> Iterator[SubgroupChange]:
    """A small group is dropped. One from which it could be worked out keeps only its verdict."""
    for by in dict.fromkeys(row.by for row in rows):
        members: dict[str | None, list[Reading]] = {}
        for each in readings:
            members.setdefault(each.subgroups.get(by), []).append(each)
        sizes = {name: clusters_in(own) for name, own in members.items()}
        hidden = dict(zip(sizes, withheld_cells(list(sizes.values()), smallest), strict=True))
        for row in rows:
            if row.by == by and sizes[row.name] >= smallest:
                yield row.withheld(smallest) if hidden[row.name] else row


def _coarsened(aggregates: Model, smallest: int) -> Json:
    """Every estimate is rounded, or withheld with the keys beside it if it rests on few cases."""
    shown = aggregates.to_json()
    # The deepest come first, since withholding an estimate also drops those within its object.
    found = sorted(estimates_in(aggregates), key=lambda each: -len(each[0]))
    for (*way, key), estimate in found:
        if isinstance(estimate, Estimate):
            parent: Any = shown
            for step in way:
                parent = parent[step]
            if (estimate.clusters or estimate.n) < smallest:
                parent[key] = _too_few(smallest).to_json()
            else:
                parent[key] |= _rounded(estimate).to_json()
    return shown


def _rounded(estimate: Estimate) -> Estimate:
    """Its interval is rounded outwards."""

    def to_digits(number: float, rounding: str) -> float:
        return float(Context(DIGITS, rounding).create_decimal(str(number)))

    low, high = estimate.low, estimate.high
    return replace(
        estimate,
        value=to_digits(estimate.value, ROUND_HALF_EVEN),
        low=None if low is None else to_digits(low, ROUND_FLOOR),
        high=None if high is None else to_digits(high, ROUND_CEILING),
    )


def _too_few(smallest: int) -> NotMeasured:
    why = f"withheld, as it would tell of fewer than {smallest} situations or groups of cases"
    return NotMeasured(why)
