"""A world's visible state as a vector of fixed length."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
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

    @cached_property
    def _numbers(self) -> dict[str, float]:
        return dict.fromkeys((*self.always, *self.sometimes), 0)

    def read(self, visible_state: Json) -> tuple[list[float], list[str]]:
        """The values of `names`, and what the state holds that has no place among them."""
        numbers, words = _split(visible_state)
        values = list((self._numbers | numbers).values())[: len(self._numbers)]
        values += map(numbers.__contains__, self.sometimes)
        values += map(words.__contains__, self.words)
        left_out = words.difference(self.words) | set(numbers).difference(self._numbers)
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
    """Its numbers by their paths, and its words as `path=word`."""
    numbers: dict[str, float] = {}
    words: set[str] = set()
    waiting: list[tuple[str, Iterable[tuple[object, object]]]] = [("", visible_state.items())]
    for within, items in waiting:
        for name, value in items:
            path = f"{within}{name}"
            if isinstance(value, (int, float)):
                numbers[path] = value
            elif isinstance(value, str):
                words.add(f"{path}={value}")
            elif isinstance(value, dict):
                waiting.append((f"{path}.", value.items()))
            elif isinstance(value, (list, tuple)):
                waiting.append((f"{path}.", enumerate(value)))
    return numbers, words
