"""Plays a state to its end, quickly: with no hashes or receipts."""

from collections.abc import Sequence

from eba.core.decisions import Edict
from eba.worlds.contract import Readings
from eba.worlds.restrictions import broken_by
from eba.worlds.situation import Situation
from eba.worlds.state import State

Schedule = Sequence[Edict | None]
"""What is done at each decision. An edict that is restricted at its time is left out."""


class Rollouts:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.world = situation.world
        self._weights = [(each.name, each.weight) for each in situation.components]

    def total(self, readings: Readings) -> int:
        return sum(weight * readings[name] for name, weight in self._weights)

    def finish(self, state: State, epoch: int, schedule: Schedule = ()) -> Readings:
        """From decision `epoch`, follow `schedule` and then do nothing. This changes `state`."""
        world, steps, waiting = self.world, self.world.steps_per_decision, 0
        for edict in schedule:
            if edict:
                if waiting:
                    world.advance(state, waiting)
                if self.permits(state, edict):
                    world.enact(state, edict)
                waiting = 0
            waiting += steps
        world.advance(
            state, waiting + steps * (self.situation.decision_points - epoch - len(schedule))
        )
        return world.read(state)

    def permits(self, state: State, edict: Edict) -> bool:
        return not broken_by(self.world.restrictions(state), edict.action, edict.target)

    def pass_period(self, state: State, edict: Edict | None) -> None:
        if edict and self.permits(state, edict):
            self.world.enact(state, edict)
        self.world.advance(state, self.world.steps_per_decision)

    def moves(self, budget: int) -> list[Edict]:
        """Each action on each target, at its least magnitude and at the most that is affordable."""
        return [
            Edict(action.name, target, magnitude)
            for action in self.world.actions
            if action.magnitude_min <= budget
            for target in action.targets or (None,)
            for magnitude in sorted({action.magnitude_min, min(action.magnitude_max, budget)})
        ]

    def contributions(self, schedule: Schedule, ends: tuple[int, int] | None = None) -> list[int]:
        """What each decision adds if nothing follows it. They add up to the difference exactly.

        `ends` are the totals without any edict and with all, which saves two rollouts.
        """
        added = [0] * len(schedule)
        if not (acts := [epoch for epoch, edict in enumerate(schedule) if edict]):
            return added
        before, last = ends or (self._ending(()), self._ending(schedule))
        if len(acts) > 1:
            state = self.situation.begin()
            for epoch, edict in enumerate(schedule[: acts[-2] + 1]):
                self.pass_period(state, edict)
                if edict:
                    after = self.total(self.finish(state.snapshot(), epoch + 1))
                    added[epoch], before = after - before, after
        added[acts[-1]] = last - before
        return added

    def _ending(self, schedule: Schedule) -> int:
        return self.total(self.finish(self.situation.begin(), 0, schedule))
