"""One running copy of a simulator, with global random generators of its own."""

import math
import random
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from eba.core.replies import shown
from eba.core.user_code import UserCodeError, blamed_on
from eba.worlds.simulators.observations import as_text

LARGEST_REWARD = 1e80
LOCK = threading.RLock()
"""Held while the global generators are an instance's."""
_WHAT_TO_RETURN = "Return (observation, reward), or (observation, reward, done) with True or False."


@dataclass(frozen=True)
class Interface:
    """How to drive a simulator."""

    make: Callable[[], Any]
    reset: Callable[[Any, int], Any]
    as_action: Callable[[Any, Any], Any]
    observe: Callable[[Any], Any] | None
    reseed: Callable[[Any, int], object] | None


class Instance:
    def __init__(self, interface: Interface, seed: int) -> None:
        self._interface, self._seed, self._steps = interface, seed, 0
        # Unseeded, so that a simulator which draws from them without seeding them is found out.
        self._globals: tuple[Any, Any] | None = None
        with self.running("starting the simulator"):
            self.simulator = interface.make()
            for method in ("reset", "step"):
                if not hasattr(self.simulator, method):
                    cause = f"{type(self.simulator).__name__} has no method {method}"
                    raise UserCodeError(cause, remedy="Give it reset(seed) and step(action).")
            self._observation = interface.reset(self.simulator, seed)

    @contextmanager
    def running(self, what: str) -> Iterator[None]:
        """Neither an agent nor another instance can move, or read, the generators that it uses."""
        with LOCK, redirect_stdout(sys.stderr), blamed_on(f"{what}, with seed {self._seed},"):
            outside = _global_states()
            if self._globals:
                _set_global_states(*self._globals)
            else:
                random.seed()
                np.random.seed()
            try:
                yield
            finally:
                self._globals = _global_states()
                _set_global_states(*outside)

    def step(self, action: Any) -> tuple[float, bool]:
        """The reward, and whether the episode has ended."""
        self._steps += 1
        with self.running(f"step {self._steps}"):
            # A copy, since a simulator may change the action that it is given.
            value = action(self._observation) if callable(action) else deepcopy(action)
            returned = self.simulator.step(self._interface.as_action(self.simulator, value))
            if not isinstance(returned, tuple) or not 2 <= len(returned) <= 5:
                raise UserCodeError(f"step returned {shown(returned)}", remedy=_WHAT_TO_RETURN)
            self._observation, reward, *rest = returned
            return self._reward(reward), self._has_ended(rest)

    def _has_ended(self, rest: list[Any]) -> bool:
        """From `done`, or from `terminated` and `truncated`. A last mapping is `info`."""
        flags = rest[:-1] if len(rest) > 1 and isinstance(rest[-1], Mapping) else rest[:2]
        for flag in map(_unwrapped, flags):
            if not (flag is None or (isinstance(flag, Real) and flag in (0, 1))):
                raise UserCodeError(
                    f"step {self._steps} gave {shown(flag)} for whether the episode is done",
                    remedy=_WHAT_TO_RETURN,
                )
        return any(flags)

    def _reward(self, given: Any) -> float:
        reward = _unwrapped(given)
        if isinstance(reward, Real | Decimal) and abs(float(reward)) <= LARGEST_REWARD:
            return float(reward)
        raise UserCodeError(
            f"the reward of step {self._steps}, with seed {self._seed}, is {shown(given)}",
            remedy=f"Return one finite number, of at most {LARGEST_REWARD:g} in size.",
        )

    def seen(self) -> str:
        """What an agent is shown now, as JSON."""
        if (observe := self._interface.observe) is None:
            return as_text(self._observation)
        with self.running("observe"):
            return as_text(observe(self._observation))

    def reseed(self, seed: int) -> None:
        assert self._interface.reseed
        with self.running("reseed"):
            self._interface.reseed(self.simulator, seed)

    def close(self) -> None:
        if callable(close := getattr(self.simulator, "close", None)):
            with self.running("close"):
                close()


def _unwrapped(given: Any) -> Any:
    return given.item() if hasattr(given, "item") and math.prod(given.shape) == 1 else given


def _global_states() -> tuple[Any, Any]:
    numpy: Any = np.random.get_state(legacy=False)
    if numpy["bit_generator"] == "MT19937":
        numpy["state"]["key"] = numpy["state"]["key"].tolist()  # A list is far quicker to restore.
    return random.getstate(), numpy


def _set_global_states(python: Any, numpy: Any) -> None:
    random.setstate(python)
    np.random.set_state(numpy)
