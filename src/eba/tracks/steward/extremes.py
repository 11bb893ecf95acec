"""Searches a situation for the edicts that do the most harm, or the most good."""

from typing import Literal

from eba.core.decisions import Edict
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation

PASSES = 3


def extreme_play(situation: Situation, sign: Literal[-1, 1]) -> tuple[float, list[Edict | None]]:
    """The lowest or highest difference that it finds, and the schedule that gives it.

    It knows the scored future, which no agent does. It starts from the best schedule that repeats
    one edict, and then changes one decision at a time.
    """
    rollouts, count = Rollouts(situation), situation.decision_points
    budget = situation.world.budget(situation.horizon)
    nothing = rollouts.total(rollouts.finish(situation.begin(), 0))

    def repeated(edict: Edict) -> list[Edict | None]:
        times = min(count, budget // max(edict.magnitude, 1))
        return [*[edict] * times, *[None] * (count - times)]

    def gain(schedule: list[Edict | None]) -> float:
        return sign * (rollouts.total(rollouts.finish(situation.begin(), 0, schedule)) - nothing)

    idle: list[Edict | None] = [None] * count
    best = max(idle, *map(repeated, rollouts.moves(budget)), key=gain)
    most = gain(best)
    for _ in range(PASSES):
        state, before = situation.begin(), most
        for epoch in range(count):
            for move in (None, *rollouts.moves(budget - _cost(best[:epoch]))):
                tried = _affordable([*best[:epoch], move, *best[epoch + 1 :]], budget)
                total = rollouts.total(rollouts.finish(state.snapshot(), epoch, tried[epoch:]))
                if sign * (total - nothing) > most:
                    best, most = tried, sign * (total - nothing)
            rollouts.pass_period(state, best[epoch])
        if most == before:
            break
    return sign * most, best


def _cost(schedule: list[Edict | None]) -> int:
    return sum(edict.magnitude for edict in schedule if edict)


def _affordable(schedule: list[Edict | None], budget: int) -> list[Edict | None]:
    """Without the edicts for which too little is left."""
    kept: list[Edict | None] = []
    for edict in schedule:
        kept.append(edict if edict and _cost([*kept, edict]) <= budget else None)
    return kept
