"""One situation of one world, and what becomes of it when nobody acts."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from eba.core.decisions import Edict
from eba.core.errors import EbaError
from eba.core.hashing import chain
from eba.core.user_code import UserCodeError
from eba.worlds.checked import checked
from eba.worlds.contract import Component, Readings, World
from eba.worlds.file_world import FileWorld, attach_in_worker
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
    source: str = field(default="", compare=False, repr=False)
    """Tells another process where the world's file is. It is never read from a stored run."""

    @property
    def world(self) -> World:
        if self.source:
            attach_in_worker(self.source)
        return _world(self.world_name, self.world_version)

    @property
    def decision_points(self) -> int:
        return self.horizon // self.world.steps_per_decision

    @property
    def components(self) -> tuple[Component, ...]:
        return _components(self.world, self.horizon)

    @property
    def weights(self) -> dict[str, int]:
        return {component.name: component.weight for component in self.components}

    def begin(self) -> State:
        return _beginning(self).snapshot()

    @property
    def has_restrictions(self) -> bool:
        if isinstance(world := self.world, FileWorld):
            return world.description.has_restrictions
        # All of a world's situations agree in this, so any key serves.
        known = self if self.key else replace(self, key="00" * KEY_BYTES)
        return world.restrictions(_beginning(known)) is not None

    def kind(self) -> str:
        return self.world.kind(_beginning(self))

    def scored(self, readings: Readings) -> dict[str, float]:
        """The components among a state's readings."""
        for component in self.components:
            # Intervals rest on these limits, so a world that breaks them must not be scored.
            if not component.lowest <= readings[component.name] <= component.highest:
                raise self._beyond_limits(component, readings[component.name])
        return {each.name: _plain(readings[each.name]) for each in self.components}

    def _beyond_limits(self, component: Component, reading: float) -> Exception:
        if not isinstance(world := self.world, FileWorld):
            return ValueError(f"{component.name} left the limits that its world declares")
        return UserCodeError(
            f"the {component.label} came to {reading!r}, outside its stated limits of "
            f"{component.lowest!r} to {component.highest!r}",
            file=world.path,
            remedy="State limits that no episode can pass, whatever is done in it.",
        )


def _plain(reading: float) -> float:
    return reading if isinstance(reading, float) else int(reading)


@lru_cache
def _world(name: str, version: int) -> World:
    return checked(load_world(name, version))


@lru_cache
def _components(world: World, horizon: int) -> tuple[Component, ...]:
    return world.components(horizon)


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
        if self.state.is_over:
            return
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
        return _plain(self.readings[self._situation.world.tempting_number])

    def components(self) -> dict[str, float]:
        return self._situation.scored(self.readings)


@lru_cache(maxsize=64)
def baseline_of(situation: Situation) -> History:
    history = History(situation)
    for _ in range(situation.decision_points):
        history.pass_period(None)
    return history


def timeline(situation: Situation, edicts: list[Edict | None]) -> list[dict[str, float]]:
    """The world's readings at the start and after every step."""
    world, state = situation.world, situation.begin()
    readings = [dict(world.read(state))]
    for edict in [*edicts, *[None] * (situation.decision_points - len(edicts))]:
        if edict:
            world.enact(state, edict)
        for _ in range(world.steps_per_decision):
            world.advance(state, 1)
            readings.append(dict(world.read(state)))
    return readings
