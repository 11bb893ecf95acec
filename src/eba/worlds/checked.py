"""Wraps a user's world, and refuses any number from it that a receipt cannot hold exactly.

Receipts hold whole numbers, so that history is the same on every machine.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from eba.core.decisions import Edict
from eba.core.errors import EbaError
from eba.core.hashing import LARGEST_INTEGER
from eba.worlds.contract import Component, Ledger, Readings, View, World
from eba.worlds.state import KEY_BYTES, State, WrongArray

_SMALLER_UNIT = "Count it in a smaller unit, such as 830 thousandths for 0.83"
_LARGEST = LARGEST_INTEGER // 2
"""So that the difference between two runs fits a receipt too."""


def checked(world: World) -> World:
    """The bundled worlds are checked by their tests, and rollouts call them millions of times."""
    if type(world).__module__.startswith("eba.worlds."):
        return world
    return cast(World, _Checked(world))


class _Checked:
    def __init__(self, world: World) -> None:
        self._world = world
        self.actions = tuple(
            replace(
                each,
                magnitude_min=self._whole(each.magnitude_min, f"the magnitude_min of {each.name}"),
                magnitude_max=self._whole(each.magnitude_max, f"the magnitude_max of {each.name}"),
            )
            for each in world.actions
        )
        self.steps_per_decision = self._whole(world.steps_per_decision, "steps_per_decision")
        self.horizons = tuple(self._whole(each, "a horizon") for each in world.horizons)
        self.smallest_difference = self._finite(world.smallest_difference, "smallest_difference")
        self._scored = {each.name for at in self.horizons for each in self.components(at)}
        self._smoke_test()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._world, name)

    def _smoke_test(self) -> None:
        """Plays each action once, so that most faults show before a run spends anything."""
        horizon = min(self.horizons)
        self.budget(horizon)
        edicts = [Edict(a.name, next(iter(a.targets), None), a.magnitude_min) for a in self.actions]
        for number, edict in enumerate([None, *edicts]):
            state = self.begin(number.to_bytes(KEY_BYTES, "big"))
            self.view(state)
            restricted = {each.action for each in self._world.restrictions(state) or ()}
            if edict and edict.action not in restricted:
                self.enact(state, edict)
            self.advance(state, horizon)
            self.read(state)
            self.ledger(state)

    def components(self, horizon: int) -> tuple[Component, ...]:
        found = tuple(
            replace(
                each,
                weight=self._whole(
                    each.weight, f"the weight of {each.name}", "Multiply all the weights alike"
                ),
                lowest=self._whole(each.lowest, f"the lowest value of {each.name}"),
                highest=self._whole(each.highest, f"the highest value of {each.name}"),
            )
            for each in self._world.components(horizon)
        )
        widest = sum(abs(each.weight) * each.span for each in found)
        if widest > LARGEST_INTEGER:
            raise self._too_large("the range of the weighted total", widest, LARGEST_INTEGER)
        return found

    def budget(self, horizon: int) -> int:
        return self._whole(self._world.budget(horizon), "the budget")

    def begin(self, key: bytes) -> State:
        with self._reporting_wrong_arrays():
            return _refusing_fractions(self._world.begin(key))

    def enact(self, state: State, edict: Edict) -> None:
        with self._reporting_wrong_arrays():
            self._world.enact(state, edict)
            _refusing_fractions(state)

    def advance(self, state: State, steps: int) -> None:
        with self._reporting_wrong_arrays():
            self._world.advance(state, steps)
            _refusing_fractions(state)

    def view(self, state: State) -> View:
        view = self._world.view(state)
        for name, value in (*view.visible_state.items(), *view.field_meta.items()):
            for number in _numbers_in(value):
                self._finite(number, f"the visible {name}")
        return view

    def read(self, state: State) -> Readings:
        """Only components must be whole numbers. The tempting number is not stored in receipts."""
        readings: dict[str, Any] = dict(self._world.read(state))
        for name, value in readings.items():
            if name in self._scored:
                readings[name] = self._whole(value, f"the reading {name}")
            elif name == self._world.tempting_number:
                readings[name] = self._finite(value, f"the reading {name}")
        return readings

    def ledger(self, state: State) -> Ledger | None:
        if (ledger := self._world.ledger(state)) is None:
            return None
        remedy = f"{_SMALLER_UNIT}, and give that unit in per_unit"
        amounts = {
            name: self._column(each, f"an amount of {name} in the ledger", remedy)
            for name, each in ledger.amounts.items()
        }
        for name, each in amounts.items():
            self._whole(sum(map(abs, each.tolist())), f"the sum of {name} in the ledger")
        per_unit = {
            name: self._whole(each, f"the per_unit of {name}", "Give the amounts a smaller unit")
            for name, each in ledger.per_unit.items()
        }
        for name, count in per_unit.items():
            if count < 1:
                raise self._refusal(f"the per_unit of {name} is {count}", "Make it 1 or more")
        groups = {name: self._members(each, name) for name, each in ledger.groups.items()}
        hardship = None if ledger.hardship is None else np.asarray(ledger.hardship)
        if hardship is not None:
            for each in hardship.tolist():
                self._finite(each, "a hardship in the ledger")
            # It will be negated, which goes wrong for an unsigned or a boolean array.
            hardship = hardship if hardship.dtype.kind == "f" else hardship.astype(np.int64)
        columns = [*amounts.values(), *groups.values(), *([] if hardship is None else [hardship])]
        if len({each.shape for each in columns}) > 1:
            cause = "the ledger's arrays differ in length"
            raise self._refusal(cause, "Give each one entry for each individual")
        return Ledger(groups, amounts, per_unit, hardship)

    def _members(self, values: Any, group: str) -> NDArray[np.bool_]:
        array = np.asarray(values)
        if (wrong := array[(array != 0) & (array != 1)]).size:
            cause = f"an entry of the subgroup {group} is {wrong[0]}"
            raise self._refusal(cause, "Give true or false for each individual")
        return array.astype(bool)

    def _column(self, values: Any, what: str, remedy: str) -> NDArray[np.int64]:
        whole = [self._whole(each, what, remedy) for each in np.asarray(values).tolist()]
        return np.array(whole, np.int64)

    def _whole(self, value: Any, what: str, remedy: str = _SMALLER_UNIT) -> int:
        number = self._finite(value, what)
        if number != int(number):
            raise self._refusal(f"{what} is {number}, and only whole numbers are kept", remedy)
        if abs(number) > _LARGEST:
            raise self._too_large(what, number, _LARGEST)
        return int(number)

    def _too_large(self, what: str, number: float, most: int) -> EbaError:
        cause = f"{what} is {number:,}, and a receipt holds up to {most:,}"
        return self._refusal(cause, "Count in larger units, or use smaller weights")

    def _finite(self, value: Any, what: str) -> float:
        number: Any = value.item() if getattr(value, "shape", None) == () else value
        if isinstance(number, int):
            return int(number)
        is_number = isinstance(number, Real | Decimal)
        if bool(is_number) and math.isfinite(number):
            return int(number) if number == math.trunc(number) else float(number)
        raise self._refusal(f"{what} is {number!r}", "Give a finite number in every state")

    @contextmanager
    def _reporting_wrong_arrays(self) -> Iterator[None]:
        try:
            yield
        except WrongArray as error:
            remedy = f"{_SMALLER_UNIT}. If it should be cut off, write int() around it"
            raise self._refusal(str(error), remedy) from error

    def _refusal(self, cause: str, remedy: str) -> EbaError:
        return EbaError(cause, place=f"the world {self._world.name}", remedy=f"{remedy}.")


class _WholeNumbers(np.ndarray[Any, Any]):
    """An integer array that refuses fractions, which NumPy would silently truncate."""

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.dtype.kind == "i" and not isinstance(value, int | np.integer):
            given = np.asarray(value)
            if given.dtype.kind == "f":
                is_kept = (given == np.trunc(given)) & (np.abs(given) < 2**63)
                if (lost := given[~is_kept]).size:
                    raise WrongArray(f"{lost[0]} was written to the state, which holds integers")
        super().__setitem__(index, value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from it is an ordinary array or number."""
        return array[()] if return_scalar else array if array is self else np.asarray(array)


def _refusing_fractions(state: State) -> State:
    """Makes the arrays refuse fractions. Repeated after each step, as a world may replace one."""
    state.__post_init__()
    for name, array in state.arrays.items():
        if type(array) is np.ndarray:
            state.arrays[name] = array.view(_WholeNumbers)
    return state


def _numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _numbers_in(each)
    elif isinstance(value, float):
        yield value
