"""Draws arms. A draw is a SHA-256 of the seed and a unit, so no row order or library moves it."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate


def uniform(seed: str, purpose: str, unit: str) -> float:
    """From 0 up to 1. The lengths keep two different triples from giving the same bytes."""
    text = f"{len(seed)}:{seed}{len(purpose)}:{purpose}{unit}"
    return (int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 11) / 2**53


def simple(seed: str, units: Sequence[str], probabilities: Sequence[float]) -> dict[str, int]:
    """Each unit has a draw of its own, whoever else takes part."""
    edges = list(accumulate(probabilities[:-1]))
    return {unit: bisect_right(edges, uniform(seed, "arm", unit)) for unit in units}


def blocked(
    seed: str, purpose: str, block_of: Mapping[str, str], probabilities: Sequence[float]
) -> dict[str, int]:
    """Every block gets each arm's share, rounded up or down.

    Its units are shuffled and spaced evenly from a random start. So each has exactly the planned
    probabilities, also in a block that does not divide evenly.
    """
    edges = list(accumulate(probabilities[:-1]))
    blocks = defaultdict(list)
    for unit, block in block_of.items():
        blocks[block].append((uniform(seed, f"{purpose} order", unit), unit))
    drawn = {}
    for members in blocks.values():
        members.sort()
        # Keyed by a member, since the block's name comes again in later waves.
        start = uniform(seed, f"{purpose} start", members[0][1])
        for place, (_, unit) in enumerate(members):
            drawn[unit] = bisect_right(edges, (place + start) / len(members))
    return drawn
