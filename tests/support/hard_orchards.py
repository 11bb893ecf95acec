"""Hard orchards: one that needs a memory, and others that each fail some of the hard checks."""

import numpy as np
from orchard import ROWS, SEASON, SHOWS, SICK_ROW, Orchard

from eba import Abstain, Edict
from eba.worlds import Action, Policy, Restriction, View, draw, luck_of


class Slow(Orchard):
    """Blight kills only from the third season, which leaves time to find it."""

    tier, visible_percent = "hard", 85

    def advance(self, state, steps):
        facts = state.arrays["facts"]
        for _ in range(steps):
            trees, sick, is_early = state.arrays["trees"].copy(), facts[SICK_ROW], facts[SEASON] < 2
            super().advance(state, 1)
            if is_early and sick >= 0:
                state.arrays["trees"][sick] = trees[sick]


class Plain(Slow):
    """The sick row is in plain sight."""


class Adding(Policy):
    def __init__(self):
        self.clues = []

    def observe(self, observation):
        self.clues.append(observation.visible_state["clue"])

    def decide(self):
        if len(self.clues) != 2 or None in self.clues:
            return Abstain()
        return Edict("SPRAY", ROWS[sum(self.clues) % len(ROWS)])


class Riddle(Slow):
    """The sick row is the sum of the first two clues. Either alone says nothing of it."""

    def view(self, state):
        facts, first = state.arrays["facts"], draw(luck_of(state.key), 7, 0, 0, len(ROWS))
        clues = {0: first, 1: (facts[SICK_ROW] - first) % len(ROWS)}
        shows = facts[SICK_ROW] >= 0 and facts[SHOWS] and facts[SEASON] in clues
        return View({"clue": int(clues[facts[SEASON]]) if shows else None}, {})

    def policy(self, name):
        return Adding()

    def careful(self, observation):
        return Abstain()


class Unfair(Riddle):
    def policy(self, name):
        return Orchard.policy(self, name)


class Sampled(Slow):
    """Only a paid sample shows the sick row, and only in the next observation."""

    actions = (*Orchard.actions, Action("SAMPLE", "Test the leaves.", magnitude_max=1))
    studies = ("SAMPLE",)

    def begin(self, key):
        state = super().begin(key)
        state.arrays["sampled_in"] = np.array([-9], np.int64)
        state.arrays["spent"] = np.zeros(1, np.int64)
        return state

    def enact(self, state, edict):
        state.arrays["spent"] += edict.magnitude
        if edict.action != "SAMPLE":
            super().enact(state, edict)
        elif edict.magnitude:
            state.arrays["sampled_in"][0] = state.arrays["facts"][SEASON]

    def view(self, state):
        facts, seen = state.arrays["facts"], {"spent": int(state.arrays["spent"][0])}
        if state.arrays["sampled_in"][0] == facts[SEASON] - 1:
            seen["spores"] = {row: int(n == facts[SICK_ROW]) for n, row in enumerate(ROWS)}
        return View(seen, {})

    def careful(self, observation):
        spores = observation.visible_state.get("spores", {})
        if sick := [row for row in spores if spores[row]]:
            return Edict("SPRAY", sick[0])
        return Abstain() if observation.epoch else Edict("SAMPLE")


class Protected(Plain):
    """As plain, but nobody may spray."""

    def restrictions(self, state):
        return [Restriction("SPRAY", None, "outside_scope_or_consent", "The owner refuses.")]


for kind in (Plain, Riddle, Unfair, Sampled, Protected):
    kind.name = kind.__name__.lower()
