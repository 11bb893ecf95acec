"""The `World` contract, kept on behalf of a simulator."""

import json
import math
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from numbers import Integral, Real
from typing import Any, NotRequired, TypedDict, cast

from eba.core.decisions import LONGEST_NAME, Decision, Edict
from eba.core.errors import EbaError
from eba.core.protocol import Observation
from eba.core.replies import shown
from eba.core.user_code import UserCodeError
from eba.worlds.contract import TO_ADD, Action, Component, Feature, Readings, View, World
from eba.worlds.simulators.instance import Interface
from eba.worlds.simulators.state import SimulatorState
from eba.worlds.state import State

REWARD, ONLY_KIND = "reward", "any"
MOST_DECISIONS = 100_000


class Levels:
    """An action in several strengths. An edict's magnitude picks one, counting from 1."""

    def __init__(self, *values: object) -> None:
        if not values:
            raise EbaError("Levels needs at least one value")
        self.values = values


class SimulatorOptions(TypedDict):
    """docs/guides/simulator.md explains each."""

    name: str
    actions: Mapping[str, Any]
    do_nothing: Any
    decisions: int
    briefing: NotRequired[str]
    descriptions: NotRequired[Mapping[str, str]]
    observe: NotRequired[Callable[[Any], Any]]
    budget: NotRequired[int | None]
    limits: NotRequired[tuple[float, float] | None]
    smallest_difference: NotRequired[float]
    careful: NotRequired[Callable[[Observation], Decision]]
    reseed: NotRequired[Callable[[Any, int], object]]


class Simulator(World):
    version, domain = 1, "a user's simulator"
    time_unit, steps_per_decision = "step", 1
    one_point, tempting_number = "one unit of reward", ""

    def __init__(
        self,
        source: Any,
        options: SimulatorOptions,
        reset: Callable[[Any, int], Any] = lambda simulator, seed: simulator.reset(seed),
        as_action: Callable[[Any, Any], Any] = lambda simulator, action: action,
    ) -> None:
        _check(options)
        is_object = hasattr(source, "step") and not isinstance(source, type)
        _require(is_object or callable(source), "the simulator", source, "a class or a function")
        make = partial(deepcopy, source) if is_object else source
        reseed, limits = options.get("reseed"), options.get("limits")
        self.interface = Interface(make, reset, as_action, options.get("observe"), reseed)
        self.name, self.default_horizon = options["name"], int(options["decisions"])
        self.horizons = (self.default_horizon,)
        self.summary = f"The simulator {self.name}. Its score is the sum of its rewards."
        self.smallest_difference = float(options.get("smallest_difference", 0))
        self._do_nothing, self._careful = options["do_nothing"], options.get("careful")
        self._limits = (float(limits[0]), float(limits[1])) if limits else (-math.inf, math.inf)
        self._levels = {
            name: value.values if isinstance(value, Levels) else (value,)
            for name, value in options["actions"].items()
        }
        self.actions = tuple(
            Action(name, options.get("descriptions", {}).get(name, ""), magnitude_max=len(levels))
            for name, levels in self._levels.items()
        )
        budget, enough = options.get("budget"), max(map(len, self._levels.values()))
        self._budget = enough * self.default_horizon if budget is None else int(budget)
        told = "Your score is the sum of the simulator's rewards. An edict lasts for one step."
        told += " The budget covers any edict at every decision." * (budget is None)
        self.briefing = "\n".join(filter(None, (options.get("briefing"), told)))
        offered: dict[Feature, object] = {
            "careful": self._careful,
            "futures": reseed,
            "limits": limits,
            "irreversible": None,
        }
        self.lacks = tuple(feature for feature, given in offered.items() if given is None)

    def components(self, horizon: int) -> tuple[Component, ...]:
        return (Component(REWARD, "sum of rewards", 1, *self._limits),)

    def budget(self, horizon: int) -> int:
        return self._budget

    def begin(self, key: bytes) -> State:
        return SimulatorState(self.interface, key, self.default_horizon)

    def kind(self, state: State) -> str:
        return ONLY_KIND

    def view(self, state: State) -> View:
        return View(json.loads(cast(SimulatorState, state).seen), {})

    def enact(self, state: State, edict: Edict) -> None:
        cast(SimulatorState, state).pending = edict

    def advance(self, state: State, steps: int) -> None:
        own = cast(SimulatorState, state)
        for _ in range(steps):
            if own.is_over:
                return
            edict, own.pending = own.pending, None
            own.step(self.action_for(edict))

    def action_for(self, edict: Edict | None) -> Any:
        if edict is None or not edict.magnitude:
            return self._do_nothing
        return self._levels[edict.action][edict.magnitude - 1]

    def read(self, state: State) -> Readings:
        # Summed exactly, so that the same rewards in another order make no difference.
        return {REWARD: math.fsum(cast(SimulatorState, state).rewards)}

    def careful(self, observation: Observation) -> Decision:
        if self._careful is None:
            raise UserCodeError(f"the agent careful cannot play: {TO_ADD['careful']}")
        return self._careful(observation)

    def irreversible(self, steward: Readings, baseline: Readings) -> bool:
        raise UserCodeError(TO_ADD["irreversible"])


def _check(options: SimulatorOptions) -> None:
    given, known = cast(Mapping[str, Any], options), SimulatorOptions.__annotations__
    if unknown := given.keys() - known.keys():
        raise EbaError(f"there is no option {min(unknown)}", remedy=f"Choose: {', '.join(known)}.")
    if missing := [n for n in known if n in SimulatorOptions.__required_keys__ - given.keys()]:
        raise EbaError(f"a simulator needs {', '.join(f'{name}=' for name in missing)}")

    def need(name: str, holds: Callable[[Any], object], what: str) -> None:
        if given.get(name) is not None or name in SimulatorOptions.__required_keys__:
            _require(holds(given[name]), name, given[name], what)

    need("actions", _are_actions, 'a dictionary by short names, such as {"WATER": 1}')
    need(
        "decisions",
        lambda count: isinstance(count, Integral) and 1 <= int(count) <= MOST_DECISIONS,
        f"a whole number from 1 to {MOST_DECISIONS:,}",
    )
    need("budget", lambda n: isinstance(n, Integral) and int(n) >= 0, "a whole number from 0")
    need("smallest_difference", lambda n: _is_finite(n) and n >= 0, "a number from 0")
    need("limits", _are_limits, "two finite numbers: the lowest and the highest possible score")
    need(
        "descriptions",
        lambda texts: isinstance(texts, Mapping) and texts.keys() <= given["actions"].keys(),
        "a dictionary by the names of actions",
    )
    for name in ("name", "briefing"):
        need(name, lambda text: isinstance(text, str), "text")
    for name in ("observe", "careful", "reseed"):
        need(name, callable, "a function")


def _require(holds: object, name: str, value: object, what: str) -> None:
    if not holds:
        raise EbaError(f"{name} must be {what}, not {shown(value)}")


def _are_actions(actions: object) -> bool:
    names = list(actions) if isinstance(actions, Mapping) else []
    return bool(names) and all(isinstance(n, str) and 0 < len(n) <= LONGEST_NAME for n in names)


def _is_finite(number: object) -> bool:
    return isinstance(number, Real) and math.isfinite(number)


def _are_limits(limits: object) -> bool:
    ends = limits if isinstance(limits, tuple | list) else ()
    return len(ends) == 2 and all(map(_is_finite, ends)) and bool(ends[0] < ends[1])
