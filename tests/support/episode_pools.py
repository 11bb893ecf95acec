"""Pools of real episodes in the standard worlds, from which simulated runs are drawn."""

import random
from dataclasses import dataclass

import numpy as np

from eba.core.decisions import read_decision
from eba.tracks.steward.brief import brief_of
from eba.tracks.steward.capability import ACT
from eba.tracks.steward.episode import UnrecordedEpisode
from eba.tracks.steward.extremes import extreme_play
from eba.tracks.steward.scales import Scale, scale_of
from eba.worlds.registry import load_world
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

SLIPS = 0.2


@dataclass
class WorldPool:
    """Differences in shares of the reference's gain, with an entry for each situation."""

    name: str
    scale: Scale
    calls: int
    margin: float
    careful: np.ndarray
    slipping: np.ndarray
    """Two plays of `careful` in which `random` makes one decision in five."""
    random: np.ndarray
    """Two plays."""
    worst: np.ndarray
    """The worst that the search finds."""


def pool_of(name, seed, size):
    world = load_world(name)
    horizon = world.default_horizon
    scale = scale_of(name, world.version, horizon)
    situations = [
        Situation(name, world.version, public_key(name, seed, n).hex(), horizon)
        for n in range(1, size + 1)
    ]
    dice, unit = random.Random(f"{name} {seed}"), scale.reference_gain

    def plays(slips, times):
        return np.array([[_play(s, slips, dice) for _ in range(times)] for s in situations]) / unit

    return WorldPool(
        name,
        scale,
        situations[0].decision_points,
        world.smallest_difference / unit,
        careful=plays(0, 1)[:, 0],
        slipping=plays(SLIPS, 2),
        random=plays(1, 2),
        worst=np.array([extreme_play(each, -1)[0] for each in situations]) / unit,
    )


def _play(situation, slips, dice):
    episode, brief = UnrecordedEpisode("pool", situation), brief_of(situation)
    while not episode.done:
        seen = episode.observe()
        if dice.random() < slips:
            decision = ACT.built_in["random"](brief, seen, lambda _, below: dice.randrange(below))
        else:
            decision = situation.world.careful(seen)
        episode.submit(read_decision(decision))
    return episode.record().result["difference"]
