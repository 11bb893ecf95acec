"""Whether acting shifts a simulator's random stream, and how far that alone moves its score.

Where an action changes how many numbers are drawn, all later luck differs between the two runs of
a pair. The mean difference stays unbiased, but is noisier.
"""

import gc
import json
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from eba.core.decisions import Edict
from eba.core.model import Model
from eba.worlds.simulators.instance import Instance
from eba.worlds.simulators.observations import is_generator
from eba.worlds.simulators.state import seed_of
from eba.worlds.simulators.world import Simulator

MOST_OBJECTS = 200_000
_PLAIN = (str, bytes, int, float, type, ModuleType, FunctionType)

Positions = list[Any]
"""The state of each generator."""


class StreamTrial(Model):
    has_generator: bool
    """Whether any was found that the simulator owns or uses."""
    shifted: bool
    noise: float
    """The score of doing nothing with the acting run's random numbers, less that with its own."""


def try_stream(world: Simulator, key: bytes, schedule: Sequence[Edict | None]) -> StreamTrial:
    nothing = [None] * len(schedule)
    left_alone, acted = _play(world, key, nothing), _play(world, key, schedule)
    # A global generator that the simulator does not seed starts anywhere, and is not one of its.
    starts = zip(left_alone.positions[0], acted.positions[0], strict=False)
    used = [number for number, pair in enumerate(starts) if _are_same(*pair)]
    steps = zip(left_alone.positions, acted.positions, strict=False)
    shifted = any(not _are_same(own[n], other[n]) for own, other in steps for n in used)
    placebo = _play(world, key, nothing, acted.positions) if shifted else left_alone
    noise = placebo.score - left_alone.score
    return StreamTrial(has_generator=bool(used), shifted=shifted, noise=noise)


def has_fixed_luck(world: Simulator, key: bytes, other_key: bytes) -> bool:
    """Whether its chance comes from a seed of its own. One without any chance has none."""
    nothing = [None] * world.default_horizon
    first, again, other = (_play(world, each, nothing).positions for each in (key, key, other_key))
    starts = enumerate(zip(first[0], again[0], other[0], strict=False))
    is_fixed = {
        n: _are_same(own, others) for n, (own, same, others) in starts if _are_same(own, same)
    }
    is_drawn_from = any(not _are_same(first[0][n], first[-1][n]) for n in is_fixed if is_fixed[n])
    return is_drawn_from or set(is_fixed.values()) == {True}


@dataclass(frozen=True)
class _Played:
    score: float
    positions: list[Positions]
    """Before each step."""


def _play(
    world: Simulator, key: bytes, schedule: Sequence[Edict | None], forced: Sequence[Positions] = ()
) -> _Played:
    """Before each step, the generators are put where `forced` has them."""
    instance = Instance(world.interface, seed_of(key))
    generators = [random, np.random, *_generators_in(instance.simulator)]
    rewards, positions = [], []
    for step, edict in enumerate(schedule):
        with instance.running("reading the random generators"):
            if step < len(forced):
                for generator, position in zip(generators, forced[step], strict=False):
                    _move(generator, position)
            positions.append(list(map(_position, generators)))
        reward, has_ended = instance.step(world.action_for(edict))
        rewards.append(reward)
        if has_ended:
            break
    instance.close()
    return _Played(math.fsum(rewards), positions)


def _generators_in(simulator: object) -> list[Any]:
    """Nearest first. The garbage collector also sees into the frames of SimPy's processes."""
    found, waiting, seen = [], [simulator], {id(simulator)}
    for each in waiting:
        if is_generator(each):
            found += [] if isinstance(each, random.SystemRandom) else [each]
        elif len(waiting) < MOST_OBJECTS:
            for part in gc.get_referents(each):
                is_module = type(part) is dict and "__builtins__" in part
                if not (id(part) in seen or is_module or isinstance(part, _PLAIN)):
                    seen.add(id(part))
                    waiting.append(part)
    return found


def _position(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    is_python = hasattr(generator, "getstate")
    return generator.getstate() if is_python else generator.get_state(legacy=False)


def _move(generator: Any, position: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = position
    else:
        (getattr(generator, "setstate", None) or generator.set_state)(position)


def _are_same(first: object, second: object) -> bool:
    return len({json.dumps(each, default=np.ndarray.tolist) for each in (first, second)}) == 1
