"""Assigns one wave of people, by the plan's design."""

from collections import defaultdict
from collections.abc import Sequence

from eba.core.errors import EbaError
from eba.trials.assignment.drawing import blocked, simple
from eba.trials.assignment.rows import Person, Row
from eba.trials.plans.plan import TrialPlan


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
