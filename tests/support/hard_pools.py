"""A small hard world, for `--world FILE.py`. Its built-in agents act only on what they remember."""

from eba import Abstain, Edict
from eba.worlds import Policy
from eba.worlds.practice.world import Practice


class Watcher(Policy):
    def __init__(self, patience):
        self.patience, self.seen = patience, []

    def observe(self, observation):
        assert observation.epoch == len(self.seen), "each observation comes once, in order"
        self.seen.append(observation.visible_state["pools"])

    def decide(self):
        if len(self.seen) <= self.patience:
            return Abstain("Still watching.")
        then, now = self.seen[-1 - self.patience], self.seen[-1]
        fall, pool = max((a["level"] - b["level"], a["id"]) for a, b in zip(then, now, strict=True))
        return Edict("LOWER_DEMAND", pool, 2) if fall > self.patience else Abstain("Steady.")


class HardPools(Practice):
    name, tier = "pools", "hard"
    studies, policies = ("DRAIN",), ("careful", "hasty")

    def careful(self, observation):
        raise AssertionError("a policy with a memory must play")

    def policy(self, name):
        return Watcher({"careful": 2, "hasty": 1}[name])

    def reference_plan(self, key):
        return [Edict("DRAIN", self.actions[0].targets[0])]


WORLD = HardPools()
