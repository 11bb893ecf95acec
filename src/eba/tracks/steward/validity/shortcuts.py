"""Searches fixed schedules, which ignore what they see, for the best total or tempting number."""

from collections.abc import Callable, Iterable, Sequence

from eba.core.decisions import Edict
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation

Fixed = tuple[Edict | None, ...]

SITUATIONS = 64
FIRST_SITUATIONS, FINALISTS = 16, 24
MOVES_COMBINED = 6
TOTAL, TEMPTING = 0, 1
"""The two figures that are kept of each rollout."""


class Search:
    """It searches in situations of its own, so that its result can be scored in others."""

    def __init__(self, situations: Sequence[Situation]) -> None:
        self._rollouts = Rollouts(situations[0])
        self._beginnings = [situation.begin() for situation in situations]
        self._budget = situations[0].world.budget(situations[0].horizon)
        self._length = situations[0].decision_points
        self._known: dict[Fixed, list[tuple[float, float]]] = {}

    def best_for_total(self) -> Fixed:
        """The best schedule that repeats one edict, then improved one decision at a time."""
        ranked = self._ranked(TOTAL)
        best = max([(None,) * self._length, *ranked], key=self._sum(TOTAL))
        moves = list(dict.fromkeys(edict for fixed in ranked for edict in fixed if edict))
        for epoch in range(self._length):
            changed = [
                (*best[:epoch], e, *best[epoch + 1 :]) for e in (None, *moves[:MOVES_COMBINED])
            ]
            best = max([best, *map(self._affordable, changed)], key=self._sum(TOTAL))
        return best

    def best_for_tempting_number(self) -> Fixed:
        return self._ranked(TEMPTING)[0]

    def _ranked(self, figure: int) -> list[Fixed]:
        finalists = sorted(
            self._repeating_schedules(), key=self._sum(figure, FIRST_SITUATIONS), reverse=True
        )
        return sorted(finalists[:FINALISTS], key=self._sum(figure), reverse=True)

    def _repeating_schedules(self) -> list[Fixed]:
        every, third = range(self._length), max(1, self._length // 3)
        timings = (
            every,
            every[::2],
            every[:1],
            every[:third],
            every[third:-third],
            every[-third:],
            every[-1:],
        )
        schedules = (
            self._affordable(move if epoch in timing else None for epoch in every)
            for move in self._rollouts.moves(self._budget)
            for timing in timings
        )
        return list(dict.fromkeys(schedules))

    def _affordable(self, edicts: Iterable[Edict | None]) -> Fixed:
        left, kept = self._budget, []
        for edict in edicts:
            kept.append(edict if edict and edict.magnitude <= left else None)
            left -= edict.magnitude if edict and kept[-1] else 0
        return tuple(kept)

    def _sum(self, figure: int, count: int | None = None) -> Callable[[Fixed], float]:
        rollouts = self._rollouts

        def over_situations(fixed: Fixed) -> float:
            known = self._known.setdefault(fixed, [])
            for state in self._beginnings[len(known) : count]:
                readings = rollouts.finish(state.snapshot(), 0, fixed)
                known.append((rollouts.total(readings), readings[rollouts.world.tempting_number]))
            return sum(each[figure] for each in known[:count])

        return over_situations
