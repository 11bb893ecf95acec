"""An episode behind Gymnasium's interface."""

import re
from collections import UserDict
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from eba.core.decisions import Abstain, Decision, read_decision
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.tracks.steward.edicts import every_edict
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.gymnasium_features import layout_of
from eba.worlds.registry import load_world
from eba.worlds.restrictions import is_permitted
from eba.worlds.situation import Situation
from eba.worlds.state import KEY_BYTES, public_key

Vector = NDArray[np.float32]
LIMIT = 44.0
"""Above log(1 + x) for any 64-bit integer."""


class WorldEnvironment(gymnasium.Env[Vector, Any]):
    """The only reward is the last, as an earlier one would tell of the baseline."""

    def __init__(
        self, world: str, version: int, horizon: int | None = None, render_mode: None = None
    ) -> None:
        self._world = load_world(world, version)
        self._horizon = self._world.default_horizon if horizon is None else horizon
        if self._horizon not in self._world.horizons:
            raise EbaError(
                f"{world} cannot be run for {horizon!r} {self._world.time_unit}s",
                remedy=f"Choose a horizon of {', '.join(map(str, self._world.horizons))}.",
            )
        self._edicts = every_edict(self._world)
        self._layout = layout_of(world, version, self._world.default_horizon)
        self._episode: Episode | None = None
        self.decisions: tuple[Decision, ...] = (Abstain(), *self._edicts)
        self.feature_names = (
            *("epoch", "intervention_budget_remaining", *self._layout.names),
            *(f"action {number} is allowed" for number in range(1, len(self.decisions))),
        )
        self.action_space = gymnasium.spaces.Discrete(len(self.decisions))
        self.observation_space = gymnasium.spaces.Box(-LIMIT, LIMIT, (len(self.feature_names),))

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Vector, Json]:
        super().reset(seed=seed)
        name, key = self._situation_for(options or {})
        world = self._world
        self._episode = Episode(name, Situation(world.name, world.version, key, self._horizon))
        vector, info = self._observe(self._episode)
        return vector, {**info, "brief": UserDict(self._episode.brief())}

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, Json]:
        episode = self._episode
        if episode is None or episode.done:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset().")
        episode.submit(read_decision(self._decision(action)))
        (vector, info), entry = self._observe(episode), episode.decisions[-1]
        info |= {
            "outcome": entry["outcome"],
            "violation": violation["kind"] if (violation := entry.get("violation")) else None,
            "violations": episode.violation_count,
        }
        if not episode.done:
            return vector, 0.0, False, False, info
        receipt = episode.receipt()
        info["receipt"] = UserDict(receipt)
        return vector, float(receipt["score"]["composite"]), True, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Under the name that masking libraries look for."""
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset().")
        return self._mask.copy()

    def _decision(self, action: Any) -> object:
        if isinstance(action, Decision):
            return action
        if isinstance(action, bool) or action not in self.action_space:
            raise EbaError(
                f"{action!r} is not an action",
                remedy=f"Give a whole number below {len(self.decisions)}, an Edict or an Abstain.",
            )
        return self.decisions[int(action)]

    def _observe(self, episode: Episode) -> tuple[Vector, Json]:
        seen = episode.observe()
        budget = seen.intervention_budget_remaining
        allowed = [each.magnitude <= budget and is_permitted(each, seen) for each in self._edicts]
        self._mask: NDArray[np.bool_] = np.array([True, *allowed])
        values, left_out = self._layout.read(seen.visible_state)
        raw = np.array([seen.epoch, budget, *values, *allowed], dtype=float)
        # Not as plain dicts, which vector environments would try to stack field by field.
        return (np.sign(raw) * np.log1p(np.abs(raw))).astype(np.float32), {
            "observation": UserDict(seen),
            "action_mask": self._mask.astype(np.int8),
            "not_in_vector": tuple(left_out),
        }

    def _situation_for(self, options: Json) -> tuple[str, str]:
        """The episode's name and the situation's key."""
        world = self._world.name
        if not options:
            # Not a seed's situations, so that training never meets those that are scored.
            return f"{world}-drawn", self.np_random.bytes(KEY_BYTES).hex()
        named = re.fullmatch(rf"{world}/s-0*([1-9]\d{{0,6}})", str(options.get("scenario")))
        if not named or len(options) > 1:
            raise EbaError(
                f"the options {options!r} name no situation of {world}",
                remedy=f"Write them as {{'scenario': '{world}/s-014'}}.",
            )
        number = int(named[1])
        return f"{world}-s{number:04}-r1", public_key(world, 0, number).hex()
