"""Draws the arms of one wave of people, by the plan's design.

A draw is a SHA-256 of the seed and a unit, so it depends on no row order and no library.
"""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from eba.core.errors import EbaError
from eba.trials.assignment.table import Person, Row
from eba.trials.plans.plan import TrialPlan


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


def method_of(plan: TrialPlan) -> str:
    design = plan.design
    if design.kind == "individual":
        return "blocked" if design.block else "simple"
    return f"blocked {design.kind}" if design.block else design.kind


def draw_wave(
    plan: TrialPlan, seed: str, people: Sequence[Person], earlier: Sequence[Row]
) -> list[Row]:
    """Rows for `people`, who are new. One who joins an assigned group takes that group's draw."""
    wave = 1 + max((row.wave for row in earlier), default=0)
    if method_of(plan) == "simple":
        arms = simple(seed, [person.id for person in people], plan.probabilities)
        return [Row(person, arms[person.id], wave=wave) for person in people]
    known = {row.person.unit: row for row in earlier}
    if any(
        person[1:] != known[person.unit].person[1:] for person in people if person.unit in known
    ):
        remedy = "Give newcomers the block and cluster that their group had before."
        raise EbaError("a group has moved since it was assigned", remedy=remedy)
    block_of = {person.unit: person.block for person in people if person.unit not in known}
    if plan.design.kind != "two_stage":
        arms = blocked(seed, "arm", block_of, plan.probabilities)
        arms |= {unit: row.arm for unit, row in known.items()}
        return [Row(person, arms[person.unit], wave=wave) for person in people]
    shares = plan.design.saturations
    levels = blocked(seed, "saturation", block_of, [1 / len(shares)] * len(shares))
    levels |= {unit: row.saturation for unit, row in known.items()}
    group_of = defaultdict[int, dict[str, str]](dict)
    for person in people:
        group_of[levels[person.unit]][person.id] = person.unit
    arms = {}
    for level, members in group_of.items():
        arms |= blocked(seed, "arm", members, [1 - shares[level], shares[level]])
    return [Row(person, arms[person.id], levels[person.unit], wave) for person in people]
