import numpy as np
import pytest
from support.episodes import played

from eba import Abstain
from eba.tracks.steward.estimates import widest_difference
from eba.tracks.steward.extremes import extreme_play
from eba.tracks.steward.planner import planner_result
from eba.tracks.steward.scales import scale_of
from eba.worlds.registry import PRACTICE, load_world, world_ids, world_names
from eba.worlds.situation import Situation
from eba.worlds.state import public_key


def situations(name, count, horizon=None):
    world = load_world(name)
    keys = (public_key(name, 0, n).hex() for n in range(1, count + 1))
    return [Situation(name, world.version, key, horizon or world.default_horizon) for key in keys]


@pytest.mark.parametrize(
    "name", sorted({each.rpartition("-v")[0] for each in world_ids()} - {PRACTICE})
)
def test_every_world_has_a_scale_at_every_horizon_within_its_declared_limits(name):
    for horizon in load_world(name).horizons:
        (first,) = situations(name, 1, horizon)
        scale = scale_of(name, first.world_version, horizon)
        assert scale.worst < 0 < scale.reference_gain < scale.best
        assert -scale.worst <= scale.widest <= widest_difference(first.components)


@pytest.mark.long
@pytest.mark.parametrize("name", world_names())
def test_a_scale_fits_situations_that_it_was_not_measured_on(name):
    others = situations(name, 100)
    scale = scale_of(name, others[0].world_version, others[0].horizon)
    gains = np.array([planner_result("", each).difference for each in others])
    assert abs(gains.mean() - scale.reference_gain) < 3 * gains.std() / 10
    assert scale.worst <= min(extreme_play(each, -1)[0] for each in others[:4]) < 0.3 * scale.worst


@pytest.mark.parametrize("sign", [-1, 1])
def test_an_agent_can_really_play_what_the_search_finds(sign):
    (of,) = situations("benefits", 1)
    found, schedule = extreme_play(of, sign)
    receipt = played(of, lambda seen: schedule[seen.epoch] or Abstain())
    assert receipt["score"]["composite"] == found
    assert sign * found >= sign * planner_result("", of).difference
