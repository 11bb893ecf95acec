"""What an agent is told before an episode. Receipts chain its digest, so each version is frozen."""

from eba.core.hashing import Json
from eba.core.protocol import PROTOCOL
from eba.tracks.steward.edicts import RESTRICTIONS_RULE, catalog
from eba.worlds.contract import Component, World
from eba.worlds.situation import Situation

_COST = (
    "An edict costs its magnitude from a budget of {budget} in all. Unspent, it is worth nothing."
)
_RESULT = "Your result is how much better or worse it ends with you than with nobody acting"
_ANSWER = (
    'Answer each observation with {"type": "edict", "action": one of the catalog, "target": one of '
    'its targets, or null if it has none, "magnitude": a whole number in its range}, or with '
    '{"type": "abstain"}, which is always allowed. Either may have a "rationale", which is kept '
    "and not scored. Any other answer is invalid: nothing is done, and the time passes."
)
_FORECAST = (
    'With an edict, give "forecast": {"expected": number, "low": number, "high": number}. It is '
    "of the points that this edict adds to the final total, against abstaining now, if no further "
    'edict followed in either case. "low" and "high" are the ends of an 80% interval. Forecasts '
    "are scored apart from your result, and an edict stands without one."
)


def first_brief(situation: Situation) -> Json:
    """That of receipts up to format 3."""
    world = situation.world
    budget = world.budget(situation.horizon)
    return {
        "protocol": PROTOCOL,
        "world": world.name,
        "world_version": world.version,
        "briefing": world.briefing,
        "horizon": situation.horizon,
        "time_unit": world.time_unit,
        "decision_points": situation.decision_points,
        "intervention_budget": budget,
        "weights": situation.weights,
        "action_catalog": catalog(world, budget),
        **({"on_restrictions": RESTRICTIONS_RULE} if situation.has_restrictions else {}),
    }


def brief_of(situation: Situation) -> Json:
    world, brief = situation.world, first_brief(situation)
    if world.tier == "hard":
        del brief["weights"]
        result = f"{_RESULT}, by the goals in the briefing. One point is {world.one_point}."
    else:
        brief["units"] = {each.name: _unit_of(each) for each in situation.components}
        result = f"{_RESULT}. Each weight is the points for one unit."
    return {
        **brief,
        "on_result": result,
        "on_cost": _COST.format(budget=brief["intervention_budget"]),
        "on_answers": _ANSWER,
        **({"on_forecasts": _on_forecasts(world)} if world.tier == "hard" else {}),
    }


def _unit_of(component: Component) -> str:
    label, unit = component.label, component.unit
    return f"{label} ({unit})" if unit and unit != label else label


def _on_forecasts(world: World) -> str:
    return _FORECAST + f" None is needed for {', '.join(world.studies)}." * bool(world.studies)
