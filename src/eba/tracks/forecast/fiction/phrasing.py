"""Seeded draws, and templates that both write a sentence and read it back.

`[a|b]` is a choice of wording, and may nest. `{name}` is a whole number.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Draws:
    """A random stream named by its key. It uses only `random()`, which Python keeps stable."""

    def __init__(self, *key: object) -> None:
        self.fraction = Random("/".join(map(str, key))).random

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.fraction()

    def whole(self, low: int, high: int) -> int:
        """Both ends included."""
        return low + int((high - low + 1) * self.fraction())

    def happens(self, probability: float) -> bool:
        return self.fraction() < probability

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[self.whole(0, len(choices) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.fraction())

    def multinomial(self, size: int, shares: Sequence[float]) -> list[int]:
        edges = list(accumulate(shares[:-1]))
        counts = [0] * len(shares)
        for _ in range(size):
            counts[bisect(edges, self.fraction())] += 1
        return counts


_INNERMOST_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_TOKEN = re.compile(r"(\{\w+\}|[\[\]|])")
_CHOICE_SYNTAX = {"[": "(?:", "]": ")", "|": "|"}
# The look-behind keeps a pattern from starting in the middle of a number.
_NUMBER = r"(?<![\d,.-])(\d{1,3}(?:,\d{3}){0,3})"


def write(template: str, numbers: Mapping[str, int], draws: Draws) -> str:
    while "[" in template:
        template = _INNERMOST_CHOICE.sub(lambda found: draws.one_of(found[1].split("|")), template)
    sentence = template.format_map({name: f"{number:,}" for name, number in numbers.items()})
    return sentence[0].upper() + sentence[1:]


def numbers_in(text: str, template: str) -> dict[str, int] | None:
    """The numbers of the template's sentence, or None if the text has no such sentence."""
    pattern, names = _pattern(template)
    found = pattern.search(text)
    if found is None:
        return None
    pairs = zip(names, found.groups(), strict=True)
    return {name: int(digits.replace(",", "")) for name, digits in pairs if digits}


@cache
def _pattern(template: str) -> tuple[re.Pattern[str], list[str]]:
    parts, names = [], []
    for token in _TOKEN.split(template):
        if token.startswith("{"):
            names.append(token[1:-1])
            parts.append(_NUMBER)
        else:
            parts.append(_CHOICE_SYNTAX.get(token) or re.escape(token))
    return re.compile("".join(parts), re.IGNORECASE), names
