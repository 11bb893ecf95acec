"""What an agent in a world is asked for, and how the built-in agents decide."""

from functools import lru_cache, partial

from eba.agents.built_in import BUILT_IN_NAMES
from eba.agents.capabilities import Capability, Recall, Roll
from eba.core.decisions import Abstain, Decision, Edict, read_decision, read_with_notes
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.protocol import CatalogEntry, Observation
from eba.tracks.steward.first_prompt import first_prompt
from eba.tracks.steward.prompt import prompt_for, read_cut_off
from eba.worlds.contract import TO_ADD, Policy, World
from eba.worlds.registry import load_world
from eba.worlds.restrictions import broken_by, shown_in

_world = lru_cache(load_world)
_POLICIES = ("careful", "trialist", "hasty", "naive")


def built_in_agents_of(world: World) -> tuple[str, ...]:
    return tuple(name for name in BUILT_IN_NAMES if name not in world.lacks)


def require_built_in(world: World, name: str) -> None:
    if name in world.lacks:
        raise EbaError(f"the agent careful cannot play: {TO_ADD['careful']}", place=world.name)
    if name in _POLICIES and name not in world.policies:
        known = [each for each in _POLICIES if each in world.policies and each not in world.lacks]
        others = ", ".join(dict.fromkeys((*built_in_agents_of(world), *known)))
        raise EbaError(
            f"the world {world.name} has no built-in agent {name}",
            remedy=f"Choose one of {others}, or name a hard world with {flag('world')}.",
        )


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


def _policy(name: str, brief: Json) -> Policy:
    world = _world(brief["world"], brief["world_version"])
    require_built_in(world, name)
    return world.policy(name)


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


def _with_sagabench_fields(brief: Json, timeout: float, code: str) -> Json:
    """Adds what a program written for SagaBench may look up in its brief."""
    return {
        "scenario": brief.get("world"),
        "scenario_version": str(brief.get("world_version")),
        "run_id": code,  # An id made from the plan or the case could give the seed away.
        "per_decision_timeout_s": timeout,
        "total_time_budget_s": timeout * brief.get("decision_points", 1),
        **brief,
    }


ACT = Capability(
    "act",
    read_decision,
    prompt_for,
    prompt_version=2,
    earlier_prompts={1: first_prompt},
    recall=Recall(prompt_for, read_with_notes, read_cut_off, typical_notes_tokens=150),
    typical_reply_tokens=80,
    brief_for_command=_with_sagabench_fields,
    built_in={"nothing": _nothing, "random": _random, "busy": _busy},
    policies={name: partial(_policy, name) for name in _POLICIES},
)
