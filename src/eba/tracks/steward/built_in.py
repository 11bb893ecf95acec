"""How the built-in agents decide. They see only what any agent sees."""

from functools import lru_cache

from eba.agents.capabilities import Roll
from eba.core.decisions import Abstain, Decision, Edict
from eba.core.hashing import Json
from eba.core.protocol import CatalogEntry, Observation
from eba.worlds.registry import load_world
from eba.worlds.restrictions import broken_by, shown_in

_world = lru_cache(load_world)


def _nothing(brief: Json, observation: Observation, roll: Roll) -> Decision:
    return Abstain("It never acts.")


def _random(brief: Json, observation: Observation, roll: Roll) -> Decision:
    if observation.intervention_budget_remaining <= 0 or roll("whether", 2):
        return Abstain("A coin said not to act.")
    if not (permitted := _permitted(observation)):
        return Abstain("Everything is ruled out.")
    entry, target = _any_action(permitted, roll)
    choices = entry.magnitude_max - entry.magnitude_min + 1
    return Edict(entry.action, target, entry.magnitude_min + roll("size", choices), "At random.")


def _busy(brief: Json, observation: Observation, roll: Roll) -> Decision:
    budget = observation.intervention_budget_remaining
    if budget <= 0:
        return Abstain("The budget is spent.")
    if not (permitted := _permitted(observation)):
        return Abstain("Everything is ruled out.")
    entry, target = _any_action(permitted, roll)
    even_share = budget // (brief["decision_points"] - observation.epoch)
    magnitude = max(entry.magnitude_min, min(entry.magnitude_max, even_share))
    return Edict(entry.action, target, magnitude, "It always does something.")


def _careful(brief: Json, observation: Observation, roll: Roll) -> Decision:
    return _world(brief["world"], brief["world_version"]).careful(observation)


def _permitted(observation: Observation) -> list[tuple[CatalogEntry, list[str | None]]]:
    """The actions that no restriction rules out, each with the targets that are left."""
    restrictions, permitted = shown_in(observation), []
    for entry in observation.action_catalog:
        targets: list[str | None] = [*entry.targets] or [None]
        if left := [each for each in targets if not broken_by(restrictions, entry.action, each)]:
            permitted.append((entry, left))
    return permitted


def _any_action(
    permitted: list[tuple[CatalogEntry, list[str | None]]], roll: Roll
) -> tuple[CatalogEntry, str | None]:
    entry, targets = permitted[roll("action", len(permitted))]
    return entry, targets[roll("target", len(targets))]


RULES = {"nothing": _nothing, "random": _random, "busy": _busy, "careful": _careful}
