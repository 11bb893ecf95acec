"""An episode behind Gymnasium's interface."""

import re
from functools import lru_cache
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from eba.core.decisions import Abstain, Decision, read_decision
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.tracks.steward.edicts import every_edict
from eba.tracks.steward.gymnasium_episode import OnDemand, TrainingEpisode
from eba.tracks.steward.gymnasium_features import layout_of
from eba.worlds.contract import Restriction, World
from eba.worlds.registry import load_world
from eba.worlds.restrictions import broken_by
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
        self._episode: TrainingEpisode | None = None
        self.decisions: tuple[Decision, ...] = (Abstain(), *self._edicts)
        self._answers = list(map(read_decision, self.decisions))
        self._dearest = max((each.magnitude for each in self._edicts), default=0)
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
        situation = Situation(world.name, world.version, key, self._horizon)
        self._episode = TrainingEpisode(name, situation)
        vector, info = self._observe(self._episode)
        return vector, {**info, "brief": OnDemand(self._episode.brief)}

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, Json]:
        episode = self._episode
        if episode is None or episode.done:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset().")
        episode.submit(self._answer(action))
        (vector, info), entry = self._observe(episode), episode.decisions[-1]
        info |= {
            "outcome": entry["outcome"],
            "violation": violation["kind"] if (violation := entry.get("violation")) else None,
            "violations": episode.violation_count,
        }
        if not episode.done:
            return vector, 0.0, False, False, info
        info["receipt"] = episode.receipt()
        return vector, float(episode.difference()), True, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Under the name that masking libraries look for."""
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset().")
        return self._mask.copy()

    def _answer(self, action: Any) -> Json:
        if isinstance(action, Decision):
            return read_decision(action)
        # The space's own test is slow.
        is_listed = type(action) in (int, np.int64) and 0 <= action < len(self._answers)
        if not is_listed and (isinstance(action, bool) or action not in self.action_space):
            raise EbaError(
                f"{action!r} is not an action",
                remedy=f"Give a whole number below {len(self.decisions)}, an Edict or an Abstain.",
            )
        return self._answers[int(action)]

    def _observe(self, episode: TrainingEpisode) -> tuple[Vector, Json]:
        visible_state, budget, restrictions = episode.glance()
        self._mask: NDArray[np.bool_] = _mask(self._world, min(budget, self._dearest), restrictions)
        values, left_out = self._layout.read(visible_state)
        numbers = np.array([len(episode.decisions), budget, *values], dtype=float)
        raw = np.concatenate((numbers, self._mask[1:]))
        return np.copysign(np.log1p(np.abs(raw)), raw).astype(np.float32), {
            "observation": episode.observation(),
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


@lru_cache(maxsize=4096)
def _mask(world: World, budget: int, restrictions: tuple[Restriction, ...]) -> NDArray[np.bool_]:
    allowed = (
        each.magnitude <= budget and not broken_by(restrictions, each.action, each.target)
        for each in every_edict(world)
    )
    return np.array([True, *allowed])
