"""The functions that make a world of a simulator."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack

import numpy as np

from eba.core.replies import shown
from eba.core.user_code import UserCodeError
from eba.worlds.contract import World
from eba.worlds.simulators.world import Simulator, SimulatorOptions


def from_simulator(simulator: Any, **options: Unpack[SimulatorOptions]) -> World:
    """A world of a class, or of a function that makes a new simulator at each call.

    `reset(seed)` returns an observation. `step(action)` returns `(observation, reward)`, or
    `(observation, reward, done)`. The score is the sum of the rewards.
    """
    return Simulator(simulator, options)


def from_gymnasium(environment: Any, **options: Unpack[SimulatorOptions]) -> World:
    """A world of a Gymnasium environment: its class, a function that makes one, or its id.

    The score is the sum of the rewards, until it terminates, is truncated, or has had `decisions`.
    """
    if isinstance(environment, str):
        import gymnasium

        environment = partial(gymnasium.make, environment)
    return Simulator(environment, options, _reset, _as_action)


def _reset(environment: Any, seed: int) -> Any:
    returned = environment.reset(seed=seed)
    has_info = isinstance(returned, tuple) and len(returned) == 2 and isinstance(returned[1], dict)
    return returned[0] if has_info else returned


def _as_action(environment: Any, value: Any) -> Any:
    if (space := getattr(environment, "action_space", None)) is None:
        return value
    try:
        if space.contains(action := _in_form_of(space, value)):
            return action
    except (TypeError, ValueError, KeyError):
        pass
    raise UserCodeError(
        f"{shown(value)} is not in the action space, {space}",
        remedy="Check actions= and do_nothing=.",
    )


def _in_form_of(space: Any, value: Any) -> Any:
    """Lists and numbers become the arrays that the space holds. No fraction is cut off."""
    parts = getattr(space, "spaces", None)
    if isinstance(parts, Mapping):
        return {key: _in_form_of(parts[key], each) for key, each in dict(value).items()}
    if type(space).__name__ == "Tuple":
        return tuple(_in_form_of(*each) for each in zip(space.spaces, value, strict=True))
    if space.shape is None or (space.shape == () and not hasattr(space, "low")):
        return value
    array = np.asarray(value, space.dtype)
    if array.dtype.kind != "f" and not np.array_equal(array, value):
        raise ValueError(value)
    return array.reshape(space.shape)
