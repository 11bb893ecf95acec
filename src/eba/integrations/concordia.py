"""A Concordia entity as the agent that is in charge of a world."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from eba.core.decisions import Abstain, Decision, Edict
from eba.core.extras import require
from eba.core.hashing import Json
from eba.core.protocol import Observation

__all__ = ["ConcordiaAgent"]

_entities = require("concordia.typing.entity", "concordia")

MOST_OPTIONS = 26
"""Concordia letters the options of a choice from a to z, and silently drops the rest."""
_ABSTAIN = "leave things alone"
_TERMS = (
    "You will make {decision_points} decisions over {horizon} {time_unit}s. An edict costs its "
    "magnitude from a budget of {intervention_budget}; what is left over is worth nothing. The "
    "same situation is also run with nobody acting. Your result is how much better or worse it "
    "ends with you, under these weights: {weights}. Leaving things alone is always allowed."
)


@dataclass
class _Session:
    entity: Any
    observed: int = 0
    """How many of the episode's messages the entity has been given."""


class ConcordiaAgent(ABC):
    """Subclass it and write `build`. Like any class, it is made anew for each episode."""

    @abstractmethod
    def build(self) -> Any:
        """A fresh entity, with an empty memory."""

    def on_start(self, brief: Json) -> None:
        # Plain text, so that a run that is continued can tell it all to a new entity.
        self._messages = [_briefing(brief)]
        self._session: _Session | None = _Session(self.build())

    def act(self, observation: Observation) -> Decision:
        news = {name: value for name, value in observation.items() if name != "action_catalog"}
        self._messages = [*self._messages, json.dumps(news, separators=(",", ":"))]
        # An entity that raises cannot be used again, so it is kept only once it has answered.
        session, self._session = self._session or _Session(self.build()), None
        for text in self._messages[session.observed :]:
            session.entity.observe(text)
        decision = _decide(session.entity, observation)
        self._session = _Session(session.entity, len(self._messages))
        return decision


def _briefing(brief: Json) -> str:
    weights = ", ".join(f"{name} {weight:+}" for name, weight in brief["weights"].items())
    actions = [f"{each['action']}: {each['description']}" for each in brief["action_catalog"]]
    terms = _TERMS.format_map({**brief, "weights": weights})
    return "\n".join(
        filter(None, (brief["briefing"], terms, brief.get("on_restrictions"), *actions))
    )


def _decide(entity: Any, observation: Observation) -> Decision:
    """Restricted edicts are offered too: keeping to the restrictions is the entity's own task."""
    budget = observation.intervention_budget_remaining
    actions = {e.action: e for e in observation.action_catalog if e.magnitude_min <= budget}
    action = _choose(entity, "What does {name} decide now?", [_ABSTAIN, *actions])
    if action == _ABSTAIN:
        return Abstain()
    entry = actions[action]
    targets: list[str | None] = [*entry.targets] or [None]
    edicts = {
        " ".join(filter(None, (action, target))) + f", magnitude {size}": Edict(
            action, target, size
        )
        for target in targets
        for size in range(entry.magnitude_min, entry.magnitude_max + 1)
    }
    return edicts[_choose(entity, "{name} has chosen this action. In which form?", list(edicts))]


def _choose(entity: Any, question: str, options: list[str]) -> str:
    if len(options) == 1:
        return options[0]
    if len(options) > MOST_OPTIONS:
        parts = [options[at : at + MOST_OPTIONS] for at in range(0, len(options), MOST_OPTIONS)]
        groups = {f"one of: {'; '.join(part)}": part for part in parts}
        return _choose(entity, question, groups[_choose(entity, question, list(groups))])
    spec = _entities.choice_action_spec(call_to_action=question, options=options)
    chosen: str = entity.act(spec)
    spec.validate(chosen)
    return chosen
