"""One situation of one world, and what becomes of it when nobody acts."""

from dataclasses import dataclass, replace
from functools import lru_cache

from eba.core.decisions import Edict
from eba.core.errors import EbaError
from eba.core.hashing import chain
from eba.worlds.checked import checked
from eba.worlds.contract import Component, Readings, World
from eba.worlds.registry import load_world
from eba.worlds.state import KEY_BYTES, State

SECRET_ID_PATTERN = "^x[0-9a-f]{16}$"


@dataclass(frozen=True)
class Situation:
    world_name: str
    world_version: int
    key: str
    """128 bits, in hex. Empty where the situation is secret and its key is not at hand."""
    horizon: int
    secret_id: str | None = None
    commitment: str | None = None
    """With `secret_id`, what is shown of a secret situation instead of its key."""

    @property
    def world(self) -> World:
        return _world(self.world_name, self.world_version)

    @property
    def decision_points(self) -> int:
        return self.horizon // self.world.steps_per_decision

    @property
    def components(self) -> tuple[Component, ...]:
        return _components(self.world_name, self.world_version, self.horizon)

    @property
    def weights(self) -> dict[str, int]:
        return {component.name: component.weight for component in self.components}

    def begin(self) -> State:
        return _beginning(self).snapshot()

    @property
    def has_restrictions(self) -> bool:
        # All of a world's situations agree in this, so any key serves.
        known = self if self.key else replace(self, key="00" * KEY_BYTES)
        return self.world.restrictions(_beginning(known)) is not None

    def kind(self) -> str:
        return self.world.kind(_beginning(self))

    def scored(self, readings: Readings) -> dict[str, int]:
        """The components among a state's readings."""
        for component in self.components:
            # Intervals rest on these limits, so a world that breaks them must not be scored.
            if not component.lowest <= readings[component.name] <= component.highest:
                raise ValueError(f"{component.name} left the limits that its world declares")
        return {each.name: int(readings[each.name]) for each in self.components}


@lru_cache
def _world(name: str, version: int) -> World:
    return checked(load_world(name, version))


@lru_cache
def _components(name: str, version: int, horizon: int) -> tuple[Component, ...]:
    return _world(name, version).components(horizon)


@lru_cache(maxsize=64)
def _beginning(situation: Situation) -> State:
    if not situation.key:
        raise EbaError(
            f"the situation {situation.secret_id} is secret, and its key is not at hand",
            remedy="Use the operator's run folder, with its store.",
        )
    return situation.world.begin(bytes.fromhex(situation.key))


class History:
    """One run of a situation, with a digest of every state that it has passed through."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self.state = situation.begin()
        self.digest = self.state.digest()
        self._readings: Readings | None = None

    def pass_period(self, edict: Edict | None) -> None:
        world = self._situation.world
        if edict:
            world.enact(self.state, edict)
        world.advance(self.state, world.steps_per_decision)
        self.digest, self._readings = chain(self.digest, self.state.digest()), None

    @property
    def readings(self) -> Readings:
        if self._readings is None:
            self._readings = self._situation.world.read(self.state)
        return self._readings

    def tempting_number(self) -> float:
        value = self.readings[self._situation.world.tempting_number]
        return value if isinstance(value, float) else int(value)

    def components(self) -> dict[str, int]:
        return self._situation.scored(self.readings)


@lru_cache(maxsize=64)
def baseline_of(situation: Situation) -> History:
    history = History(situation)
    for _ in range(situation.decision_points):
        history.pass_period(None)
    return history


def timeline(situation: Situation, edicts: list[Edict | None]) -> list[dict[str, int]]:
    """The world's readings at the start and after every step."""
    world, state = situation.world, situation.begin()
    readings = [dict(world.read(state))]
    for edict in edicts:
        if edict:
            world.enact(state, edict)
        for _ in range(world.steps_per_decision):
            world.advance(state, 1)
            readings.append(dict(world.read(state)))
    return readings
