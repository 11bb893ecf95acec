"""Holds the best rules so far, and tests others against them by play in the same situations."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from eba.stats.arrays import Indexes
from eba.tracks.steward.validity.shallow.features import MISSING
from eba.tracks.steward.validity.shallow.player import Player, Trace
from eba.tracks.steward.validity.shallow.rules import Rules, holding
from eba.worlds.situation import Situation

NOTHING = -1
FIRST_LOOK = 16
PATIENCE = 0.8
"""How many standard errors a trial may lag behind a winning pace before it is given up."""


class Trials:
    def __init__(
        self, player: Player, situations: Sequence[Situation], fitted: int = 0, seed: int = 0
    ) -> None:
        """It starts with no rules. The first `fitted` situations suggest rules, so judge none."""
        self._fitted = fitted
        self.player, self.dice = player, Random(seed)
        self.rules: Rules = ()
        self.beginnings = [each.begin() for each in situations]
        self.work = 0
        """How many decisions have been observed, which is most of the cost."""
        shape = len(situations), player.example.decision_points
        # Each feature lies together, since conditions are read more than rows are written.
        self.rows = np.zeros((len(player.features.names), *shape)).transpose(1, 2, 0)
        self.allowed = np.zeros((*shape, len(player.moves)), bool)
        self.totals = np.zeros(len(situations))
        self.done: list[list[int | None]] = [[] for _ in situations]
        for number, beginning in enumerate(self.beginnings):
            self._keep(number, player.follow((), beginning))

    def followed(self, rules: Rules) -> Indexes:
        """By situation and decision, which of `rules` would be followed in the kept episodes."""
        followed = np.full(self.rows.shape[:2], NOTHING)
        for place, (conditions, move) in reversed(list(enumerate(rules))):
            followed[holding(conditions, self.rows) & self.allowed[..., move]] = place
        return followed

    def replays(self, rules: Rules, among: Sequence[int]) -> Iterator[tuple[int, Trace]]:
        """The episodes that `rules` change, each played from the first decision that differs."""
        yield from self._replays(rules, self._departures(rules, among))

    def adopt_if_better(self, rules: Rules, by: float) -> bool:
        """They must gain `by` standard errors. Below zero, simpler rules may lose a little."""
        judges = range(self._fitted, len(self.totals))
        order = self.dice.sample(judges, len(judges))
        departures, traces, gains = self._departures(rules, order), {}, []
        for number, trace in self._replays(rules, departures):
            traces[number] = trace
            gains.append(trace.total - self.totals[number])
            if len(gains) % FIRST_LOOK == 0:
                part = len(gains) / len(departures)
                if _score(gains) < by * part**0.5 - PATIENCE * (1 - part) ** 0.5:
                    return False
        if _score(gains) < by:
            return False
        traces.update(self.replays(rules, range(self._fitted)))
        self.rules = rules
        for number, trace in traces.items():
            self._keep(number, trace)
        return True

    def _departures(self, rules: Rules, among: Sequence[int]) -> dict[int, int]:
        before, after = (
            np.array([*(rule.move for rule in each), NOTHING])[self.followed(each)]
            for each in (self.rules, rules)
        )
        differs = before != after
        changed, firsts = differs.any(axis=1).tolist(), differs.argmax(axis=1).tolist()
        return {number: firsts[number] for number in among if changed[number]}

    def _replays(self, rules: Rules, departures: dict[int, int]) -> Iterator[tuple[int, Trace]]:
        for number, epoch in departures.items():
            trace = self.player.follow(rules, self.beginnings[number], self.done[number][:epoch])
            self.work += len(trace.rows) + len(trace.done) // 4
            yield number, trace

    def _keep(self, number: int, trace: Trace) -> None:
        self.totals[number], self.done[number] = trace.total, trace.done
        _write(self.rows[number], trace.start, trace.rows, MISSING)
        _write(self.allowed[number], trace.start, trace.allowed, False)


def _write(table: np.ndarray, start: int, rows: Sequence[Sequence[float]], rest: float) -> None:
    table[start:] = rest
    if rows:
        table[start : start + len(rows)] = rows


def _score(gains: Sequence[float]) -> float:
    """The sum, in units of its standard error if the true gain is nil."""
    spread = float(np.sqrt(np.square(gains).sum()))
    return sum(gains) / spread if spread else 0
