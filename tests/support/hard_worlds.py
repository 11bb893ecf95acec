import numpy as np

from eba.core.decisions import read_decision
from eba.tracks.steward.episode import UnrecordedEpisode
from eba.worlds.hard.kernels import layout as at
from support.episodes import situation

HARD = ("benefits-hard", "support-hard", "housing-hard")


def situations(world, count):
    return [situation(number, at.MONTHS, world) for number in range(1, count + 1)]


def troubled(world, count, month=6):
    """The states of some situations, at a month by which a trouble has come."""
    found = []
    for each in situations(world, 3 * count):
        state = each.begin()
        each.world.advance(state, month)
        if state.arrays["troubles"][:, at.IS_ACTIVE].any() and len(found) < count:
            found.append(state)
    return found


def set_size(state, term, percent):
    state.arrays["sizes"][term] = round(percent * at.SURE / 100)


def play(of, name, watch=lambda policy, state: None):
    """The difference that a built-in agent makes, and its decisions."""
    episode, policy = UnrecordedEpisode("test", of), of.world.policy(name)
    while not episode.done:
        policy.observe(episode.observe())
        watch(policy, episode._state)
        episode.submit(read_decision(policy.decide()))
    return episode.record().result["difference"], episode.decisions


def standard_error(values):
    return np.std(values, axis=0, ddof=1) / len(values) ** 0.5
