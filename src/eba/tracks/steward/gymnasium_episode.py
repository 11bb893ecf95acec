"""An episode for training. Hashing costs more than simulating, so it waits until it is needed."""

from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property, partial
from typing import Any

from eba.core.decisions import Edict
from eba.core.hashing import Json
from eba.core.protocol import Observation
from eba.tracks.steward.episode import BaseEpisode, Episode
from eba.tracks.steward.receipt import as_answer, weighted
from eba.worlds.contract import Restriction
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation
from eba.worlds.state import State


class OnDemand(Mapping[str, Any]):
    """Made when it is first read. Vector environments would stack a dict field by field."""

    def __init__(self, make: Callable[[], Mapping[str, Any]]) -> None:
        self._make = make

    @cached_property
    def _data(self) -> Json:
        return dict(self._make())

    def __getitem__(self, key: str) -> Any:
        return self._data[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return repr(self._data)

    def __reduce__(self) -> tuple[type, tuple[Json]]:
        """Only the contents, since what makes them knows the situation's key."""
        return UserDict, (self._data,)

    def __deepcopy__(self, memo: object) -> "OnDemand":
        """Training libraries copy every step's info, and seldom read it."""
        return OnDemand(lambda: deepcopy(self._data))


class TrainingEpisode(BaseEpisode):
    """Its observations and receipt come from an `Episode` that is given the same answers later."""

    def __init__(self, name: str, situation: Situation) -> None:
        super().__init__(name, situation)
        self._own = situation.begin()
        self._observed: list[Observation] = []

    @property
    def _state(self) -> State:
        return self._own

    def _pass_period(self, edict: Edict | None) -> None:
        if edict:
            self._world.enact(self._own, edict)
        self._world.advance(self._own, self._world.steps_per_decision)

    def _commit_to(self, seen: Json) -> str:
        return ""

    def submit(self, answer: Json) -> None:
        self._decide(as_answer(answer), "")

    def glance(self) -> tuple[Json, int, tuple[Restriction, ...]]:
        """An observation's visible state, budget and restrictions."""
        world, state = self._world, self._own
        return world.view(state).visible_state, self._budget, tuple(world.restrictions(state) or ())

    def difference(self) -> float:
        situation = self._situation
        ending = situation.scored(self._world.read(self._own))
        baseline = situation.scored(Rollouts(situation).finish(situation.begin(), 0))
        return weighted({name: ending[name] - baseline[name] for name in ending}, situation.weights)

    def observation(self) -> OnDemand:
        return OnDemand(partial(self._observed_at, len(self._decisions)))

    def receipt(self) -> OnDemand:
        def make() -> Mapping[str, Any]:
            self._observed_at(len(self._decisions))
            return self._recorded.receipt()

        return OnDemand(make)

    @cached_property
    def _recorded(self) -> Episode:
        return Episode(self._name, self._situation)

    def _observed_at(self, epoch: int) -> Observation:
        while (count := len(self._observed)) <= epoch:
            if count:
                self._recorded.submit(dict(self._decisions[count - 1]["decision"]))
            self._observed.append(self._recorded.observe())
        return self._observed[epoch]
