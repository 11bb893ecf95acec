"""Keyed random draws. Each is a hash of its purpose, time and entity, not the next of a stream.

So an action changes only what it causes, and both runs of a pair get the same random numbers.
"""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, count

import numpy as np

from eba.worlds.kernel import kernel
from eba.worlds.state import Luck

Span = tuple[int, int]
"""The least and the greatest value of a draw."""

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@kernel
def _mix(bits: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser, with Stafford's constants."""
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return bits ^ (bits >> np.uint64(31))


@kernel
def _bits(luck: Luck, purpose: int, tick: int, entity: int) -> np.uint64:
    bits = _mix(np.uint64(luck[0]) + np.uint64(purpose) * _GOLDEN)
    bits = _mix((bits ^ np.uint64(luck[1])) + np.uint64(tick) * _GOLDEN)
    return _mix(bits + np.uint64(entity) * _GOLDEN)


@kernel
def draw(luck: Luck, purpose: int, tick: int, entity: int, below: int) -> int:
    """A whole number from 0 up to `below`, which is at most 2**31. No argument is negative."""
    high_bits = np.int64(_bits(luck, purpose, tick, entity) >> np.uint64(32))
    return int((high_bits * below) >> 32)


@kernel
def happens(luck: Luck, purpose: int, tick: int, entity: int, per_million: int) -> bool:
    """If it happens at one chance, it also happens at every higher one."""
    return draw(luck, purpose, tick, entity, 1_000_000) < per_million


@kernel
def identity(luck: Luck, purpose: int, tick: int, origin: int) -> int:
    """A new entity's id. It is keyed by its origin, since an action could shift a counter."""
    return int(np.int64(_bits(luck, purpose, tick, origin) >> np.uint64(1)))


class Dice:
    """The draws that generate a situation. They precede every action, so a counter may key them."""

    def __init__(self, luck: Luck, purpose: int) -> None:
        self._luck, self._purpose, self._counter = luck, purpose, count()

    def within(self, span: Span) -> int:
        low, high = span
        return low + draw(self._luck, self._purpose, 0, next(self._counter), high - low + 1)

    def percent(self, chance: int) -> bool:
        return self.within((0, 99)) < chance

    def weighted(self, weights: Iterable[int]) -> int:
        """An index, with a chance in proportion to its weight."""
        totals = list(accumulate(weights))
        return bisect_right(totals, self.within((0, totals[-1] - 1)))
