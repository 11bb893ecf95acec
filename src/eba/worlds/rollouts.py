"""Plays a state to its end, quickly: with no hashes or receipts."""

from collections.abc import Sequence
from itertools import groupby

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

    def total(self, readings: Readings) -> float:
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

    def contributions(self, schedule: Schedule) -> list[float]:
        """What each decision adds if nothing follows it. They add up to the difference."""
        acts = [epoch for epoch, edict in enumerate(schedule) if edict]
        added = self._added(schedule, acts, (self._ending(()), self._ending(schedule)))
        return [added.get(epoch, 0) for epoch in range(len(schedule))]

    def by_action(self, schedule: Schedule, ends: tuple[float, float]) -> dict[str, float]:
        """The contributions' sum for each action. `ends` are the totals with no edict and all."""
        acts = [(epoch, edict.action) for epoch, edict in enumerate(schedule) if edict]
        # Edicts of one action in a row need only one rollout, after the last of them.
        lasts = dict(list(run)[-1] for _, run in groupby(acts, key=lambda each: each[1]))
        sums: dict[str, float] = {}
        for epoch, added in self._added(schedule, list(lasts), ends).items():
            sums[lasts[epoch]] = sums.get(lasts[epoch], 0) + added
        return sums

    def _added(
        self, schedule: Schedule, epochs: list[int], ends: tuple[float, float]
    ) -> dict[int, float]:
        """What the decisions up to each of `epochs` add to those up to the one before."""
        (before, last), added = ends, {}
        if len(epochs) > 1:
            state = self.situation.begin()
            for epoch, edict in enumerate(schedule[: epochs[-2] + 1]):
                self.pass_period(state, edict)
                if epoch in epochs:
                    after = self.total(self.finish(state.snapshot(), epoch + 1))
                    added[epoch], before = after - before, after
        return added | dict.fromkeys(epochs[-1:], last - before)

    def _ending(self, schedule: Schedule) -> float:
        return self.total(self.finish(self.situation.begin(), 0, schedule))
