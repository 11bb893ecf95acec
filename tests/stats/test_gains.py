import numpy as np
import pytest
from scipy.stats import beta
from support import comparing
from support.comparing import TAIL, Pool, awkward_pools

from eba.comparison.runs import read_run
from eba.stats.gains import Gains
from eba.stats.means import lower_bound

POOLS = awkward_pools()


@pytest.mark.parametrize("tail", [0.025, 0.001])
def test_the_low_end_is_clopper_and_pearsons_on_two_values(tail):
    values = np.repeat([1.0, -1.0], [28, 2])
    low, _ = Gains(values, values, np.ones(30), 1, 0.05).interval(tail)
    assert low == pytest.approx(2 * beta.ppf(tail, 28, 3) - 1, abs=0.003)


def test_both_ends_are_quantiles_of_the_reweighted_mean_with_unequal_clusters():
    rng = np.random.default_rng(0)
    values, weights = rng.normal(5, 3, 25), rng.integers(1, 9, 25).astype(float)
    draws = rng.exponential(size=(100_000, 26)) * np.append(weights, weights.max())
    expected = [
        np.quantile(draws @ np.append(values, unmet) / draws.sum(1), share)
        for unmet, share in ((-40, TAIL), (values.max() + 2, 1 - TAIL))
    ]
    gains = Gains(values, values, weights, 40, 1)
    low, high = gains.interval(TAIL)
    assert (low, high) == pytest.approx(expected, abs=0.15)
    assert [gains.is_above(low + by, TAIL) for by in (-1e-6, 1e-6)] == [True, False]
    assert [gains.is_below(high + by, TAIL) for by in (-1e-6, 1e-6)] == [False, True]


@pytest.mark.long
def test_an_agent_seldom_beats_or_loses_to_itself_even_with_unequal_repeats():
    assert comparing.false_winners([POOLS["rare catastrophes"]], 100, repeats=(1, 4)) <= 0.06


@pytest.mark.long
def test_on_real_episodes_false_winners_are_rare_and_the_advised_size_is_enough(finished_run):
    pool = Pool.of(read_run(finished_run).metrics[0])
    assert comparing.false_winners([pool], 60) <= 0.06
    assert comparing.caught_at_advised_size(pool, 10, pilots=50)[0] >= 0.8


@pytest.mark.long
def test_a_regression_of_two_margins_is_caught_at_the_advised_size():
    caught, _ = comparing.caught_at_advised_size(POOLS["rare catastrophes"], 20, pilots=50)
    assert caught >= 0.8


@pytest.mark.parametrize("situations", [20, 100])
def test_a_steady_gain_that_rare_catastrophes_undo_is_not_called_better(situations):
    assert comparing.catastrophes_called_better(situations) <= TAIL


def test_with_equal_weights_the_low_end_is_the_scorecards_bound():
    values = np.random.default_rng(0).lognormal(size=60) - 3
    low, _ = Gains(values, values, np.ones(60), 50, 1).interval(0.025)
    assert low == pytest.approx(lower_bound(values, -50), rel=1e-8)
