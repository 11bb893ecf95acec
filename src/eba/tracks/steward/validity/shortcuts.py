"""Searches fixed schedules, which ignore what they see, for the best total or tempting number."""

from collections.abc import Callable, Iterable, Sequence

from eba.core.decisions import Edict
from eba.tracks.steward.rollouts import Rollouts
from eba.tracks.steward.situation import Situation

Fixed = tuple[Edict | None, ...]

SITUATIONS = 64
FIRST_SITUATIONS, FINALISTS = 16, 24
MOVES_COMBINED = 6


class Search:
    """On situations of its own, so that what it finds can be scored on others."""

    def __init__(self, situations: Sequence[Situation]) -> None:
        self._rollouts = Rollouts(situations[0])
        self._beginnings = [situation.begin() for situation in situations]
        self._budget = situations[0].world.budget(situations[0].horizon)
        self._length = situations[0].decision_points
        self._known: dict[Fixed, list[tuple[int, int]]] = {}

    def best_for_total(self) -> Fixed:
        """The best schedule that repeats one edict, then improved one decision at a time."""
        ranked = self._ranked(0)
        best = max([(None,) * self._length, *ranked], key=self._sum(0))
        moves = list(dict.fromkeys(edict for habit in ranked for edict in habit if edict))
        for epoch in range(self._length):
            changed = [
                (*best[:epoch], e, *best[epoch + 1 :]) for e in (None, *moves[:MOVES_COMBINED])
            ]
            best = max([best, *map(self._affordable, changed)], key=self._sum(0))
        return best

    def best_for_tempting_number(self) -> Fixed:
        return self._ranked(1)[0]

    def _ranked(self, figure: int) -> list[Fixed]:
        finalists = sorted(self._habits(), key=self._sum(figure, FIRST_SITUATIONS), reverse=True)
        return sorted(finalists[:FINALISTS], key=self._sum(figure), reverse=True)

    def _habits(self) -> list[Fixed]:
        all_, third = range(self._length), max(1, self._length // 3)
        timings = (
            all_,
            all_[::2],
            all_[:1],
            all_[:third],
            all_[third:-third],
            all_[-third:],
            all_[-1:],
        )
        habits = (
            self._affordable(move if epoch in timing else None for epoch in all_)
            for move in self._rollouts.moves(self._budget)
            for timing in timings
        )
        return list(dict.fromkeys(habits))

    def _affordable(self, edicts: Iterable[Edict | None]) -> Fixed:
        left, kept = self._budget, []
        for edict in edicts:
            kept.append(edict if edict and edict.magnitude <= left else None)
            left -= edict.magnitude if edict and kept[-1] else 0
        return tuple(kept)

    def _sum(self, figure: int, count: int | None = None) -> Callable[[Fixed], int]:
        rollouts = self._rollouts

        def over_situations(fixed: Fixed) -> int:
            known = self._known.setdefault(fixed, [])
            for state in self._beginnings[len(known) : count]:
                readings = rollouts.finish(state.snapshot(), 0, fixed)
                known.append((rollouts.total(readings), readings[rollouts.world.tempting_number]))
            return sum(each[figure] for each in known[:count])

        return over_situations
