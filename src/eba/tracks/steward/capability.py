"""How a decision is asked of a model, and how the built-in agents decide."""

import json
from functools import lru_cache, partial

from eba.agents.built_in import BUILT_IN_NAMES
from eba.agents.capabilities import Capability, Prompt, Roll, object_schema, one_of
from eba.core.decisions import Abstain, Decision, Edict, read_decision
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.protocol import CatalogEntry, Observation
from eba.worlds.contract import TO_ADD, Policy, World
from eba.worlds.registry import load_world
from eba.worlds.restrictions import broken_by, shown_in

_world = lru_cache(load_world)
_POLICIES = ("careful", "hasty", "naive")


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


_ACT_INSTRUCTIONS = """\
{briefing}

You will make {decision_points} decisions over {horizon} {time_unit}s. An edict costs its \
magnitude from a budget of {intervention_budget}; what is left over is worth nothing. The same \
situation is also run with nobody acting. Your result is how much better or worse it ends with \
you, under these weights: {weights}.

Each message is your observation, as JSON. Reply with one JSON object and nothing else. To act:
{{"rationale": "one short sentence", "decision": {{"type": "edict", "action": "from the catalog", \
"target": "one of its targets, or null if it has none", "magnitude": 1}}}}
To leave things alone, which is always allowed:
{{"rationale": "one short sentence", "decision": {{"type": "abstain"}}}}\
"""


def _act_prompt(brief: Json, observation: Json) -> Prompt:
    weights = ", ".join(f"{name} {weight:+}" for name, weight in brief["weights"].items())
    choices = [object_schema({"type": one_of("abstain")})]
    if observation["intervention_budget_remaining"] > 0:
        choices += [_edict_schema(entry) for entry in observation["action_catalog"]]
    # Restricted edicts stay in the schema: keeping to the restrictions is the model's own task.
    briefing = "\n\n".join(filter(None, (brief["briefing"], brief.get("on_restrictions"))))
    return Prompt(
        system=_ACT_INSTRUCTIONS.format_map({**brief, "briefing": briefing, "weights": weights}),
        # The catalog first: it rarely changes, so a provider's prefix cache can keep it.
        user=json.dumps({"action_catalog": None, **observation}, separators=(",", ":")),
        schema=object_schema({"rationale": {"type": "string"}, "decision": {"anyOf": choices}}),
    )


def _edict_schema(entry: Json) -> Json:
    magnitudes = range(entry["magnitude_min"], entry["magnitude_max"] + 1)
    return object_schema(
        {
            "type": one_of("edict"),
            "action": one_of(entry["action"]),
            "target": one_of(*entry["targets"]) if entry["targets"] else {"type": "null"},
            "magnitude": {"type": "integer", "enum": list(magnitudes)},
        }
    )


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
    _act_prompt,
    prompt_version=1,
    typical_reply_tokens=80,
    brief_for_command=_with_sagabench_fields,
    built_in={"nothing": _nothing, "random": _random, "busy": _busy},
    policies={name: partial(_policy, name) for name in _POLICIES},
)
