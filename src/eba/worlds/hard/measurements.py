"""Reads each part of an observation as measurements of a belief's hidden vector."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from scipy.special import ndtr

from eba.worlds.hard import situations, wards
from eba.worlds.hard.belief import TREATED_SHARE, Belief, Measurement, share_at, size_at
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.chances import modifier
from eba.worlds.hard.tables import Tables

Seen = dict[str, Any]
_USUAL = np.zeros(at.CONDITIONS, np.int64)
_GRID = np.linspace(-4, 4, 161)


def counts(belief: Belief, seen: Seen) -> Iterator[Measurement]:
    states, groups = belief.tables.states, belief.tables.design.groups
    for state in (at.WELL, at.LOST):
        for group, name in enumerate(groups):
            yield _counted([share_at(group, state)], seen[states[state]][name])
    for name, count in seen["problems"].items():
        yield _counted([share_at(group, states.index(name)) for group in range(at.GROUPS)], count)


def records(belief: Belief, gaps: Seen, *, is_wary: bool) -> Iterator[Measurement]:
    """One who is not wary takes them for the results of experiments."""
    tables = belief.tables
    for name, (term, *_) in zip(tables.names, tables.terms_of, strict=True):
        deviation = round(tables.effects[term].deviation) / 100
        bias = situations.SELECTION_MEAN * deviation * tables.helpful_sign(term) * is_wary
        error = deviation * (situations.SELECTION_SPREAD if is_wary else 0.1)
        weights = {size_at(term, group): 1 / at.GROUPS for group in range(at.GROUPS)}
        yield Measurement(weights, gaps[name] / 100 - bias, error**2)


def investigation(belief: Belief, group: int, result: Seen | None = None) -> Iterator[Measurement]:
    """Without a result, what one would measure."""
    tables = belief.tables
    confounders, uptake, outcomes = wards.split(
        np.array(result["wards"]) if result else _typical_wards(tables)
    )
    # Regression adjustment: only the uptake that no confounder explains says anything.
    adjusted = uptake - confounders @ np.linalg.lstsq(confounders, uptake)[0]
    basis, remedies = np.linalg.qr(adjusted)
    for outcome, values in zip(wards.OUTCOMES, outcomes.T @ basis, strict=True):
        by_row = remedies @ wards.terms_in(tables, outcome)
        for row, value in zip(by_row, values, strict=True):
            weights = {size_at(n, group): row[n] for n in np.flatnonzero(row).tolist()}
            yield Measurement(weights, value, tables.design.ward_errors[outcome] ** 2 + 1 / 12)
    for state in range(1, at.LOST):
        yield _counted(
            [share_at(group, state)], result["problems"][tables.states[state]] if result else 0
        )


@cache
def _typical_wards(tables: Tables) -> at.Table:
    sizes = np.zeros(len(tables.effects) + len(tables.traits), np.int64)
    return np.array(wards.report(tables, (0, 0), 0, 0, sizes))


def pilot(belief: Belief, then: Belief, programme: int, result: Seen) -> Iterator[Measurement]:
    """`then` is the belief of a month in which it ran."""
    tables = belief.tables
    for flow, group, weights in _contrasts(then, programme):
        arms = result[tables.label(flow)].get(tables.design.groups[group])
        if arms and arms["with"][at.AT_RISK] and arms["without"][at.AT_RISK]:
            (a, n), (b, m) = arms["with"], arms["without"]
            least = tables.rules.flows[flow, at.FLOOR] / at.SURE - b / m
            contrast = Measurement(weights, a / n - b / m, _variance(a, n) + _variance(b, m))
            yield _censored(belief, contrast, least)


def planned_pilot(belief: Belief, programme: int) -> Iterator[Measurement]:
    """What one would measure, if it began now."""
    flows, room = belief.tables.rules.flows, belief.room_below()
    for flow, group, weights in _contrasts(belief, programme):
        if not belief.doses[programme, group]:
            share = max(0, belief.mean[share_at(group, flows[flow, at.SOURCE])])
            at_risk = at.PILOT_MONTHS * at.GROUP_SIZE * share * TREATED_SHARE
            variance = 2 * _variance(at_risk * np.clip(room[flow, group], 0.1, 0.5), at_risk)
            # An effect that would take a chance below its floor shows only as that floor.
            mean, spread = _moments(belief, weights)
            yield Measurement(
                weights, 0, variance + spread * ndtr(-(mean + room[flow, group]) / spread**0.5) ** 2
            )


def _contrasts(belief: Belief, programme: int) -> Iterator[tuple[int, int, dict[int, float]]]:
    """For each flow and group, what a pilot's two arms differ by."""
    tables, terms, now = belief.tables, belief.tables.rules.terms, belief.outlook
    for flow in tables.flows_of(programme):
        for group in range(at.GROUPS):
            weights = {
                size_at(term, group): modifier(
                    terms, term, group, now.month, _USUAL, now.shares, now.doses, now.ages
                )
                / at.SURE
                for term in tables.terms_of[programme]
                if terms[term, at.FLOW] == flow
            }
            if any(weights.values()):
                yield flow, group, weights


def _variance(moved: float, at_risk: float) -> float:
    """That of a share, after Agresti and Caffo (2000), which is sound for small counts."""
    return (moved + 1) * (at_risk - moved + 1) / (at_risk + 2) ** 3


def _moments(belief: Belief, weights: dict[int, float]) -> tuple[float, float]:
    mean = sum(weight * belief.mean[entry] for entry, weight in weights.items())
    variance = sum(
        v * w * belief.covariance[i, j] for i, v in weights.items() for j, w in weights.items()
    )
    return mean, max(variance, 1e-12)


def _censored(belief: Belief, contrast: Measurement, least: float) -> Measurement:
    """No effect can show as under `least`. This gives the same mean and variance afterwards."""
    mean, before = _moments(belief, contrast.weights)
    effects = mean + _GRID * before**0.5
    log_density = -(_GRID**2 + (contrast.value - effects.clip(least)) ** 2 / contrast.variance) / 2
    density = np.exp(log_density - log_density.max())
    centre = np.average(effects, weights=density)
    after = np.clip(
        np.average((effects - centre) ** 2, weights=density), before / 1000, before * 0.99
    )
    stretch = before / (before - after)
    return Measurement(contrast.weights, mean + (centre - mean) * stretch, after * stretch)


def _counted(entries: list[int], count: int) -> Measurement:
    return Measurement(dict.fromkeys(entries, at.GROUP_SIZE), count, 1)
