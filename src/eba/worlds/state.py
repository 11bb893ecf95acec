"""Situation keys, and the state of a world: integer arrays and nothing else."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eba.core.hashing import digest

Luck = tuple[int, int]
"""The seed of every draw: a hash of a situation's key and the number of a future."""

KEY_BYTES = 16
SCORED_FUTURE = 0


def public_key(world: str, seed: int, number: int) -> bytes:
    """The key of a seed's `number`th situation in a world."""
    return bytes.fromhex(digest(["situation", world, str(seed), number]))[:KEY_BYTES]


@lru_cache(maxsize=1024)
def luck_of(key: bytes, future: int = SCORED_FUTURE) -> Luck:
    bits = hashlib.sha256(key + future.to_bytes(8, "big")).digest()
    return int.from_bytes(bits[:8], "big") >> 1, int.from_bytes(bits[8:16], "big") >> 1


def record(*fields: str) -> np.dtype[np.void]:
    """A row of named 64-bit integers."""
    return np.dtype([(field, np.int64) for field in fields])


class WrongArray(TypeError):
    """A state was given something other than 64-bit integers."""


@dataclass
class State:
    key: bytes
    luck: Luck
    arrays: dict[str, NDArray[Any]]

    is_over = False
    """A user's simulator may end before its horizon."""

    def __post_init__(self) -> None:
        for name, array in self.arrays.items():
            fields = array.dtype.fields
            kinds = {field[0] for field in fields.values()} if fields else {array.dtype}
            if kinds != {np.dtype(np.int64)}:
                raise WrongArray(f"state array {name!r} must hold 64-bit integers only")

    def snapshot(self, future: int | None = None) -> "State":
        """An independent copy. Another `future` gives other draws from here on."""
        luck = self.luck if future is None else luck_of(self.key, future)
        # Rollouts make millions, so this neither checks the arrays again nor copies field by field.
        copy = object.__new__(type(self))
        copy.key, copy.luck = self.key, luck
        copy.arrays = {
            name: array.view(np.int64).copy().view(array.dtype)
            for name, array in self.arrays.items()
        }
        return copy

    def digest(self) -> str:
        hasher = hashlib.sha256()
        for name in sorted(self.arrays):
            hasher.update(name.encode())
            hasher.update(self.arrays[name].view(np.int64).astype("<i8", copy=False).tobytes())
        return hasher.hexdigest()
