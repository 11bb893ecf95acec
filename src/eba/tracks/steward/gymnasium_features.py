"""A world's visible state as a vector of fixed length."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from eba.core.hashing import Json, digest
from eba.tracks.steward.edicts import every_edict
from eba.worlds.registry import load_world
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation
from eba.worlds.state import KEY_BYTES

SURVEYED = 48
"""Changing the survey can change a vector's layout, and so break every trained policy."""


@dataclass(frozen=True)
class Layout:
    always: tuple[str, ...]
    sometimes: tuple[str, ...]
    """Numbers that may be absent. Each has a flag, so that unknown differs from zero."""
    words: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        flags = [f"{name} is known" for name in self.sometimes]
        return [*self.always, *self.sometimes, *flags, *self.words]

    def read(self, visible_state: Json) -> tuple[list[float], list[str]]:
        """The values of `names`, and what the state holds that has no place among them."""
        numbers, words = _split(visible_state)
        values = [numbers.get(name, 0) for name in (*self.always, *self.sometimes)]
        values += [name in numbers for name in self.sometimes]
        values += [word in words for word in self.words]
        left_out = (numbers.keys() | words) - {*self.always, *self.sometimes, *self.words}
        return values, sorted(left_out)


@cache
def layout_of(name: str, version: int, horizon: int) -> Layout:
    """Worlds declare no schema, so it is what a fixed set of episodes shows."""
    seen, every_word, views = Counter[str](), set[str](), 0
    for visible_state in _survey(name, version, horizon):
        numbers, words = _split(visible_state)
        seen.update(numbers.keys())
        every_word |= words
        views += 1
    # A hard world writes sentences, of which no list could hold all.
    has_vocabulary = load_world(name, version).tier != "hard"
    return Layout(
        tuple(sorted(each for each in seen if seen[each] == views)),
        tuple(sorted(each for each in seen if seen[each] < views)),
        tuple(sorted(every_word)) if has_vocabulary else (),
    )


def _survey(name: str, version: int, horizon: int) -> Iterator[Json]:
    for number in range(SURVEYED):
        key = digest(["layout", number])[: 2 * KEY_BYTES]
        situation, dice = Situation(name, version, key, horizon), Random(number)
        world, state, rollouts = situation.world, situation.begin(), Rollouts(situation)
        edicts = every_edict(world)
        yield world.view(state).visible_state
        for _ in range(situation.decision_points):
            # Only random() gives the same numbers in every version of Python.
            edict = edicts[int(dice.random() * len(edicts))]
            rollouts.pass_period(state, edict if number % 3 else None)
            yield world.view(state).visible_state


def _split(visible_state: Json) -> tuple[dict[str, float], set[str]]:
    leaves = dict(_leaves(visible_state, ""))
    numbers = {path: value for path, value in leaves.items() if isinstance(value, int | float)}
    return numbers, {f"{path}={value}" for path, value in leaves.items() if isinstance(value, str)}


def _leaves(value: object, path: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | list | tuple):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, f"{path}.{name}".lstrip("."))
    else:
        yield path, value
