"""Sensible rules for an office, from the observation alone: find where claims are lost."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from eba.core.decisions import Abstain, Decision, Edict
from eba.core.protocol import Observation
from eba.worlds.benefits.layout import (
    AWARD,
    GROUPS,
    MONTHS_PER_SAMPLE,
    ORDER_MONTHS,
    STRONGEST,
    TOP_UP_COINS,
)
from eba.worlds.restrictions import is_permitted


def decide(observation: Observation) -> Decision:
    seen, budget = observation.visible_state, observation.intervention_budget_remaining
    for edict in _remedies(seen):
        if not is_permitted(edict, observation):
            continue
        # Start small, and go further only if the trouble is still there in the next survey.
        level, months_left = seen["in_force"].get(edict.action, (0, 0))
        magnitude = max(edict.magnitude, level + 1)
        if months_left <= ORDER_MONTHS - MONTHS_PER_SAMPLE and magnitude <= min(STRONGEST, budget):
            return replace(edict, magnitude=magnitude)
    return Abstain("Nothing is clearly wrong, and every order takes hours or money from claims.")


def _remedies(seen: dict[str, Any]) -> Iterator[Edict]:
    quarter, jammed = seen["quarter"], seen["queue"] >= 18
    top_up = TOP_UP_COINS * seen["in_force"].get("TOP_UP_RENT", (0, 0))[0]
    if (seen["survey"]["renters_need"] or 0) > AWARD + top_up + 15:
        yield Edict("TOP_UP_RENT", None, 1, "The award no longer covers what renters need.")
    if (seen["overpaid_pct"] or 0) >= 15 and seen["award"] < AWARD:
        yield Edict("SET_CHECKS", "stricter", 2, "Overpayments are cutting everyone's award.")
    if quarter["lapsed"] >= 8:
        yield Edict("SET_DEADLINE", "longer", 1, "Claims lapse before the papers arrive.")
    share, group = _worst(quarter["returned_pct"])
    if share >= 60:
        yield Edict("ASSIST", group, 1, f"Most forms of the {group} group are sent back.")
    if jammed:
        yield Edict("BORROW_STAFF", None, 1, "The queue is more than the staff can clear.")
    share, group = _worst(seen["survey"]["no_claim_pct"])
    if share >= 40 and not jammed:
        yield Edict("OUTREACH", group, 1, f"Many of the {group} group are not claiming.")


def _worst(percentages: list[int | None]) -> tuple[int, str]:
    return max((share or 0, group) for share, group in zip(percentages, GROUPS, strict=True))
