from copy import deepcopy

import numpy as np
import pytest
from scipy.stats import norm
from statsmodels.tsa.statespace.kalman_filter import KalmanFilter
from support.episodes import played_by
from support.hard_worlds import HARD, play, situations

from eba.tracks.steward.episode import UnrecordedEpisode
from eba.worlds.hard import measurements
from eba.worlds.hard.belief import Belief, mean_above_zero
from eba.worlds.hard.kernels import layout as at
from eba.worlds.registry import load_world


def test_an_update_is_that_of_statsmodels():
    tables = load_world("support-hard").tables
    prior, gaps = Belief.prior(tables), dict(zip(tables.names, range(-20, 30, 5), strict=True))
    found = list(measurements.records(prior, gaps, is_wary=True))
    theirs = KalmanFilter(len(found), len(prior.mean))
    design = np.zeros((len(found), len(prior.mean)))
    for row, each in zip(design, found, strict=True):
        row[list(each.weights)] = list(each.weights.values())
    theirs["design"], theirs["obs_cov"] = design, np.diag([each.variance for each in found])
    theirs.bind(np.array([[each.value for each in found]]))
    theirs.initialize_known(prior.mean, prior.covariance)
    result, ours = theirs.filter(), prior.given(found)
    np.testing.assert_allclose(ours.mean, result.filtered_state[:, 0], atol=1e-9)
    np.testing.assert_allclose(ours.covariance, result.filtered_state_cov[:, :, 0], atol=1e-9)


def test_the_mean_above_zero_is_scipys():
    expected = norm(-0.3, 2).expect(lambda x: x, lb=0)
    assert mean_above_zero(np.array(-0.3), np.array(2.0)) == pytest.approx(expected)


@pytest.mark.long
def test_it_needs_nothing_but_what_an_agent_is_sent_and_a_copy_goes_on_alone():
    (of,) = situations("housing-hard", 1)
    episode, policy = UnrecordedEpisode("test", of), of.world.policy("careful")
    for entry in played_by("careful", of)["decisions"][:8]:
        before, seen = deepcopy(policy), episode.observe()
        policy.observe(seen)
        assert before.belief.month == max(0, seen.epoch - 1)
        assert getattr(policy.decide(), "action", None) == entry["decision"].get("action")
        episode.submit(entry["decision"])


@pytest.mark.long
@pytest.mark.parametrize("name", HARD)
def test_careful_learns_the_traits_knows_how_well_and_breaks_no_restriction(name):
    errors, scaled = [], []

    def watch(policy, state):
        if policy.belief.month == at.MONTHS - 1 and state.arrays["office"][at.KIND]:
            rows = list(policy.belief.tables.traits.values())
            errors.append(policy.belief.sizes[rows] - state.arrays["sizes"][rows] / at.SURE)
            scaled.append(errors[-1] / policy.belief.deviations[rows])

    for of in situations(name, 12):
        _, decisions = play(of, "careful", watch)
        assert {each["outcome"] for each in decisions} <= {"edict", "abstain"}
    assert np.mean(np.square(errors)) < 0.3
    assert 0.85 < np.mean(np.abs(scaled) < 1.96) < 0.99
