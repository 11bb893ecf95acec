"""The draws that a case is drafted with."""

import hashlib
from collections.abc import Sequence
from itertools import count
from typing import TypeVar

Item = TypeVar("Item")


class Dice:
    """Hashed, since `random` does not promise the same choices in every Python."""

    def __init__(self, key: str) -> None:
        self._key, self._throws = key, count()

    def between(self, least: int, most: int) -> int:
        thrown = hashlib.sha256(f"{self._key} {next(self._throws)}".encode()).digest()
        return least + int.from_bytes(thrown[:8], "big") % (most - least + 1)

    def pick(self, options: Sequence[Item]) -> Item:
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self.between(0, 2**60))
