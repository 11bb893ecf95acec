"""Plays rules in a world, and tries what each other move would have led to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from eba.core.decisions import Edict
from eba.stats.arrays import Floats
from eba.tracks.steward.validity.shallow.features import EPOCH, MISSING, Features
from eba.tracks.steward.validity.shallow.rules import (
    Condition,
    Rule,
    Rules,
    first_move,
    holding,
    missing,
)
from eba.worlds.contract import Restriction
from eba.worlds.restrictions import broken_by
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation
from eba.worlds.state import State

Choice = Callable[[list[float], list[bool]], int | None]
"""From the features, and whether each move is allowed, the number of a move or None."""

TRIED_DECISIONS = 6
GUARD_SITUATIONS = 16


@dataclass(frozen=True)
class Trace:
    """An episode. Its rows are those of the decisions from `start` until the budget ran out."""

    done: list[int | None]
    total: float
    start: int
    rows: list[list[float]]
    allowed: list[list[bool]]


@dataclass(frozen=True)
class Player:
    example: Situation
    moves: Sequence[Edict]
    features: Features
    guards: Sequence[Condition] = ()
    """For each move, a condition that keeps a rule from issuing it again and again."""
    untried: frozenset[int] = frozenset()
    """The moves whose gains are not worked out, and count as nil."""
    once: bool = False
    """Whether its first edict is its last."""
    _allowed: dict[tuple[int, tuple[Restriction, ...]], list[bool]] = field(default_factory=dict)

    def follow(self, rules: Rules, beginning: State, after: Sequence[int | None] = ()) -> Trace:
        return self.play(partial(first_move, rules), beginning, after)

    def play(self, choose: Choice, beginning: State, after: Sequence[int | None] = ()) -> Trace:
        """It repeats the decisions `after`, and chooses the rest."""
        rollouts, state = Rollouts(self.example), beginning.snapshot()
        world, done, rows, allowed = rollouts.world, list(after), [], []
        budget, length = self.budget, self.example.decision_points
        for move in after:
            budget = self._pass_period(rollouts, state, move, budget)
        while budget and len(done) < length:
            rows.append(self.features.row(world.view(state), budget, done))
            allowed.append(self._allowed_moves(budget, tuple(world.restrictions(state) or ())))
            done.append(choose(rows[-1], allowed[-1]))
            budget = self._pass_period(rollouts, state, done[-1], budget)
        total = rollouts.total(rollouts.finish(state, len(done)))
        return Trace([*done, *[None] * (length - len(done))], total, len(after), rows, allowed)

    @property
    def budget(self) -> int:
        return self.example.world.budget(self.example.horizon)

    @property
    def remedies(self) -> list[int]:
        """The moves whose gains are worked out."""
        return sorted(set(range(len(self.moves))) - self.untried - self.studies)

    @property
    def studies(self) -> set[int]:
        return {n for n, move in enumerate(self.moves) if move.action in self.example.world.studies}

    def guard(self, move: int) -> tuple[Condition, ...]:
        return () if self.once else (self.guards[move],)

    def schedule(self, done: Sequence[int | None]) -> list[Edict | None]:
        return [None if move is None else self.moves[move] for move in done]

    def table(self, trace: Trace) -> Floats:
        """A whole episode's features, by decision."""
        table = np.full((len(trace.done), len(self.features.names)), MISSING)
        table[: len(trace.rows)] = trace.rows
        return table

    def gains(self, beginning: State, done: Sequence[int | None], offset: int) -> Floats:
        """By decision and move, what putting that move among the decisions `done` would add.

        Some decisions are tried, which `offset` shifts, and those between are interpolated.
        """
        rollouts, state, schedule = (
            Rollouts(self.example),
            beginning.snapshot(),
            self.schedule(done),
        )
        length, budget, tried_moves = len(done), self.budget, set(self.remedies)
        stride = stride_of(length)
        total = rollouts.total(rollouts.finish(state.snapshot(), 0, schedule))
        gains = np.full((length, len(self.moves)), np.nan)
        for epoch, move in enumerate(done):
            if epoch % stride == offset % stride:
                allowed = self._allowed_moves(
                    budget, tuple(rollouts.world.restrictions(state) or ())
                )
                for number, edict in enumerate(self.moves):
                    if allowed[number] and number in tried_moves:
                        rest = _with(edict, schedule[epoch:], budget)
                        ending = rollouts.finish(state.snapshot(), epoch, rest)
                        gains[epoch, number] = rollouts.total(ending) - total
            budget = self._pass_period(rollouts, state, move, budget)
        for column in gains.T:
            (tried,) = np.nonzero(~np.isnan(column))
            column[:] = np.interp(range(length), tried, column[tried]) if tried.size else 0
        return gains

    def _pass_period(self, rollouts: Rollouts, state: State, move: int | None, budget: int) -> int:
        if move is not None:
            rollouts.world.enact(state, self.moves[move])
            budget = 0 if self.once else budget - self.moves[move].magnitude
        rollouts.world.advance(state, rollouts.world.steps_per_decision)
        return budget

    def _allowed_moves(self, budget: int, restrictions: tuple[Restriction, ...]) -> list[bool]:
        if not (allowed := self._allowed.get((budget, restrictions))):
            allowed = self._allowed[budget, restrictions] = [
                move.magnitude <= budget and not broken_by(restrictions, move.action, move.target)
                for move in self.moves
            ]
        return allowed


def stride_of(decisions: int) -> int:
    """Every so many decisions are tried."""
    return max(1, decisions // TRIED_DECISIONS)


def player_for(situations: Sequence[Situation]) -> Player:
    """A guard is what shows that a move is not in force yet, or else that it is not recent."""
    example = situations[0]
    moves = Rollouts(example).moves(example.world.budget(example.horizon))
    features = Features(situations, moves)
    player = Player(example, moves, features)

    def rows_after(move: int | None) -> Floats:
        rules = () if move is None else (Rule((Condition(EPOCH, 0, 0),), move),)
        traces = [player.follow(rules, each.begin()) for each in situations[:GUARD_SITUATIONS]]
        rows = [row for each in traces if each.done[0] == move for row in each.rows[1:3]]
        return np.array(rows).reshape(-1, len(features.names))

    usual = [
        Condition(column, float(values[0]), float(values[0]))
        for column, values in enumerate(rows_after(None).T)
        if column >= features.edicts.stop and len(set(values)) == 1
    ]
    signs = [
        [each for each in usual if len(rows) and not holding([each], rows).any()]
        for rows in map(rows_after, range(len(moves)))
    ]
    guards = []
    for move, own, ages in zip(moves, signs, features.ages, strict=True):
        # What other actions change too, such as the money spent, says nothing of this one.
        shared = {
            s for m, some in zip(moves, signs, strict=True) if m.action != move.action for s in some
        }
        guards.append(next((each for each in own if each not in shared), missing(ages[0])))
    return replace(player, guards=guards)


def _with(edict: Edict, schedule: list[Edict | None], budget: int) -> list[Edict | None]:
    """The edict goes first. Those that it displaces wait, and the last may find no budget."""
    longer, kept = [edict, *schedule], list[Edict | None]()
    del longer[longer.index(None) if None in longer else -1]
    for each in longer:
        kept.append(each if each and each.magnitude <= budget else None)
        budget -= each.magnitude if each and kept[-1] else 0
    return kept
