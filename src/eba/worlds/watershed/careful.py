"""Sensible rules for a watershed, from the observation alone: treat a clear symptom's cause."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from eba.core.decisions import Abstain, Decision, Edict
from eba.core.protocol import Observation
from eba.worlds.restrictions import is_permitted
from eba.worlds.watershed.catalog import measure_name


def decide(observation: Observation) -> Decision:
    seen, budget = observation.visible_state, observation.intervention_budget_remaining
    if budget > 0:
        for edict in _remedies(seen):
            is_new = measure_name(edict.action, edict.target) not in seen["levels"]
            if is_new and is_permitted(edict, observation):
                return replace(edict, magnitude=min(edict.magnitude, budget))
    return Abstain("Nothing untreated is clearly wrong, and every measure has side effects.")


def _remedies(seen: dict[str, Any]) -> Iterator[Edict]:
    ground, canal, river = seen["ground"], seen["canal"], seen["river"]
    falling = ground["fell_cm"] > 100 and ground["depth_cm"] > 1450
    if canal["tail_share"] < 55:
        yield Edict("SET_ROTA", None, 2, "The head of the canal takes the tail's water.")
    if seen["town"]["leakage"] > 40 and seen["town"]["taps"] < 80:
        yield Edict("REPAIR_LEAKS", "mains", 2, "Taps run dry while the mains leak.")
    if falling and ground["estate_pumping"] > 150:
        yield Edict("SET_QUOTA", None, 2, "The estates are pumping the aquifer down.")
    elif falling and river["flood"] > seen["rain"] + 25:
        yield Edict("BUILD_BASINS", None, 2, "Rain runs off instead of refilling the aquifer.")
    if ground["depth_cm"] < 450 and canal["seepage"] > 27:
        yield Edict("REPAIR_LEAKS", "canal", 2, "Seepage is raising the water into the roots.")
    if seen["fertiliser"] > 145 and ground["nitrate"] > 45:
        yield Edict("CHARGE", "fertiliser", 2, "Nitrate is rising, and more is on its way.")
    if river["sold"] > 25 and river["fish"] < 60:
        yield Edict("RESERVE_FLOW", None, 2, "The fishery's water is being sold.")
