"""What it costs in precision that acting shifts a simulator's random stream."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
from scipy.special import ndtri

from eba.core.decisions import Edict
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.runs.plan import Plan
from eba.stats.means import TAIL, mean_over_rows
from eba.stats.rates import clustered_rate
from eba.tracks.steward.cases import PlannedEpisode, first_episodes
from eba.tracks.steward.edicts import every_edict
from eba.tracks.steward.scores import RandomStream
from eba.tracks.steward.settings import settings_of
from eba.worlds.file_world import FileWorld
from eba.worlds.simulators.streams import StreamTrial, try_stream
from eba.worlds.simulators.world import Simulator
from eba.worlds.situation import Situation

STREAM = "random stream"
"""The player under whose name the trials are stored."""
MOST_TRIALS = 30
NOISE = "root mean square, over trials that do nothing with an acting run's random numbers"


def stream_episodes(plan: Plan, world: str) -> list[PlannedEpisode]:
    """Those whose situations are tried. Any world but a simulator keys its draws."""
    description = settings_of(plan).worlds[world].description
    is_simulator = description and description.is_simulator
    return first_episodes(plan, world, MOST_TRIALS) if is_simulator else []


def random_schedule(situation: Situation) -> list[Edict | None]:
    """It acts at the first decision and at about half of the others, while the budget lasts."""
    world, dice = situation.world, Random(situation.key)
    edicts, budget = every_edict(world), world.budget(situation.horizon)
    schedule: list[Edict | None] = []
    for epoch in range(situation.decision_points):
        edict = edicts[int(dice.random() * len(edicts))]
        acts = (dice.random() < 0.5 or not epoch) and edict.magnitude <= budget
        schedule.append(edict if acts else None)
        budget -= edict.magnitude * acts
    return schedule


def stream_trial(situation: Situation) -> StreamTrial:
    world = situation.world
    assert isinstance(world, FileWorld)
    with world.running("the simulator") as code:
        assert isinstance(code, Simulator)
        return try_stream(code, bytes.fromhex(situation.key), random_schedule(situation))


def score_stream(trials: Sequence[StreamTrial], situations: int) -> RandomStream | NotMeasured:
    if not any(each.has_generator for each in trials):
        return NotMeasured(
            "after reset, the simulator holds no generator of random or NumPy; if it draws from "
            "one, keep that on the instance"
        )
    rows = np.arange(len(trials))
    noise = _root_mean_square([each.noise for each in trials])
    return RandomStream(
        shifted=clustered_rate([each.shifted for each in trials], rows),
        noise=noise,
        margin=_scaled(noise, float(ndtri(1 - TAIL)) / math.sqrt(situations)),
    )


def _root_mean_square(values: Sequence[float]) -> Measure:
    unit = max(map(abs, values)) or 1.0
    squares = [(each / unit) ** 2 for each in values]
    mean = mean_over_rows(squares, range(len(values)), (0, math.inf))
    if not isinstance(mean, Estimate):
        return mean
    low, high = (None if end is None else math.sqrt(end) for end in (mean.low, mean.high))
    method = f"{NOISE}; for its square, {mean.method.rpartition('; ')[2]}"
    root = replace(mean, value=math.sqrt(mean.value), low=low, high=high, method=method)
    return _scaled(root, unit)


def _scaled(measure: Measure, by: float) -> Measure:
    if not isinstance(measure, Estimate):
        return measure
    low, high = (None if end is None else end * by for end in (measure.low, measure.high))
    return replace(measure, value=measure.value * by, low=low, high=high)
