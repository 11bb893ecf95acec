"""A simulator's state. It is copied by replay, since running processes cannot be deep-copied."""

import hashlib
from copy import copy
from dataclasses import dataclass
from typing import Any

from eba.core.decisions import Edict
from eba.core.user_code import UserCodeError
from eba.worlds.simulators.instance import LOCK, Instance, Interface
from eba.worlds.state import SCORED_FUTURE, State, luck_of

SEED_IT = (
    "Make every random generator from the seed that reset is given, and keep all that changes "
    "on the instance."
)


class NotRepeatable(UserCodeError):
    """The same seed and actions gave two histories, so no difference can be put down to acting."""


def seed_of(key: bytes, future: int = SCORED_FUTURE) -> int:
    """31 bits, which every library takes as a seed."""
    return luck_of(key, future)[0] >> 32


@dataclass(frozen=True, slots=True)
class _Step:
    action: Any
    reward: float


class SimulatorState(State):
    def __init__(self, interface: Interface, key: bytes, most_steps: int) -> None:
        super().__init__(key, luck_of(key), {})
        self._interface, self._most_steps = interface, most_steps
        self._steps: list[_Step] = []
        self._futures: dict[int, int] = {}
        """The future that it turned to, by the step before which it did."""
        self._instance: Instance | None = Instance(interface, seed_of(key))
        self.seen = self._instance.seen()
        self.pending: Edict | None = None
        """What the next step does."""

    @property
    def rewards(self) -> list[float]:
        return [each.reward for each in self._steps]

    def step(self, action: Any) -> None:
        instance = self._instance = self._instance or self._replayed()
        self._turn_to_future(instance, len(self._steps))
        reward, has_ended = instance.step(action)
        self._steps.append(_Step(action, reward))
        self.seen = instance.seen()
        if has_ended or len(self._steps) == self._most_steps:
            self.is_over, self._instance = True, None
            instance.close()

    def snapshot(self, future: int | None = None) -> "SimulatorState":
        """The copy takes the running instance, as it is mostly the one that goes on."""
        with LOCK:
            other, self._instance = copy(self), None
        other._steps = list(self._steps)
        if future is not None:
            other._futures = {**self._futures, len(self._steps): future}
        return other

    def digest(self) -> str:
        last = self._steps[-1].reward if self._steps else None
        return hashlib.sha256(f"{self.seen} {last!r} {self.is_over}".encode()).hexdigest()

    def check_repeats(self) -> None:
        self._replayed().close()

    def _turn_to_future(self, instance: Instance, step: int) -> None:
        if step in self._futures:
            instance.reseed(seed_of(self.key, self._futures[step]))

    def _replayed(self) -> Instance:
        instance = Instance(self._interface, seed_of(self.key))
        for number, step in enumerate(self._steps):
            self._turn_to_future(instance, number)
            if (reward := instance.step(step.action)[0]) != step.reward:
                raise self._differs(f"step {number + 1} gave {step.reward!r}, and then {reward!r}")
        if instance.seen() != self.seen:
            when = f"step {len(self._steps)}" if self._steps else "reset"
            raise self._differs(f"{when} gave two different observations")
        return instance

    def _differs(self, how: str) -> NotRepeatable:
        cause = f"its history does not repeat: with seed {seed_of(self.key)} and the same actions"
        return NotRepeatable(f"{cause}, {how}", remedy=SEED_IT)
