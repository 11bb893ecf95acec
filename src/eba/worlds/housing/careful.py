"""Sensible rules for an estate, from the observation alone: treat a cause once it shows harm."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from eba.core.decisions import Abstain, Decision, Edict
from eba.core.protocol import Observation
from eba.worlds.restrictions import is_permitted

Seen = dict[str, Any]

UNWELL = 50
"""Days of illness a tenant a year that a hard winter alone does not explain."""


def decide(observation: Observation) -> Decision:
    seen, budget = observation.visible_state, observation.intervention_budget_remaining
    if budget > 0 and max(seen["ill_days"]) >= UNWELL:
        for edict in (*_ease_the_estate(seen), *_mend_the_sickest_block(seen)):
            if is_permitted(edict, observation):
                return replace(edict, magnitude=min(edict.magnitude, budget))
    return Abstain("Nothing is clearly wrong, and every action has a cost.")


def _ease_the_estate(seen: Seen) -> Iterator[Edict]:
    if seen["thermostat"] >= 24:
        yield Edict("TURN_DOWN_HEAT", None, 2, "The flats are overheated.")
    if seen["smog"] >= 55 and seen["airing"] > -2:
        yield Edict("ADVISE", "shut_out_smog", 2, "The air outside is worse than inside.")
    if seen["rent_rise_pct"] >= 4 and seen["in_arrears"] >= 2 and not seen["cap"]:
        yield Edict("CAP_RENTS", None, 2, "Rents are rising, and tenants are falling behind.")
    if seen["fuel_price"] >= 150 and seen["rationing"] >= 12 and not seen["credit"]:
        yield Edict("FUEL_CREDIT", None, 2, "Fuel is dear, and many homes ration it.")


def _mend_the_sickest_block(seen: Seen) -> Iterator[Edict]:
    for index in sorted(range(len(seen["blocks"])), key=lambda each: -seen["ill_days"][each]):
        name, air_flow = seen["blocks"][index], seen["air_flow"][index]
        if air_flow is None or seen["ill_days"][index] < UNWELL:
            continue
        if seen["condition"][index] < 50:
            yield Edict("REPAIR", name, 2, "The roof leaks or the boiler is failing.")
        if seen["heat_loss"][index] >= 220:
            yield Edict("INSULATE", name, 2, "The block cannot be kept warm.")
        if air_flow < 40 and seen["mould"][index] >= 25:
            yield Edict("VENTILATE", name, 2, "Moisture cannot get out, and mould is growing.")
