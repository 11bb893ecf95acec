import numpy as np
import pytest
from scipy import stats
from support.interval_checks import SAMPLES, performance

from eba import EbaError
from eba.stats.means import clustered_mean, lower_bound


@pytest.mark.long
@pytest.mark.parametrize("situations", [20, 50, 200])
def test_covers_a_rare_catastrophe_and_claims_no_benefit(situations):
    random, truth = np.random.default_rng(situations), 0.95 * 8 - 0.05 * 200
    samples = np.where(random.random((SAMPLES, situations)) < 0.05, -200, 8)
    # The tightest true limits are the hardest case.
    means = [clustered_mean(each, np.arange(situations), (-200, 8)) for each in samples]
    assert performance(means, truth).require().above <= 0.025


@pytest.mark.parametrize(
    ("hits", "n"), [(1, 2), (1, 20), (10, 20), (20, 20), (13, 200), (600, 999)]
)
def test_on_yes_or_no_data_the_bound_is_clopper_pearsons(hits, n):
    exact = stats.binomtest(hits, n).proportion_ci().low
    assert lower_bound((np.arange(n) < hits) * 1.0, 0) == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("n", [3, 20, 200])
def test_the_saddlepoint_agrees_with_drawing_from_the_dirichlet(n):
    random = np.random.default_rng(n)
    values = random.exponential(40, n) - 30
    drawn = random.dirichlet(np.ones(n + 1), 100_000) @ np.append(values, -500)
    assert np.mean(drawn < lower_bound(values, -500)) == pytest.approx(0.025, abs=0.002)


def test_repeats_do_not_narrow_the_interval():
    values, clusters = np.array([3.0, -20, 41, 7]), np.arange(4)
    once = clustered_mean(values, clusters, (-100, 100))
    copied = clustered_mean(np.tile(values, 50), np.tile(clusters, 50), (-100, 100))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))
    assert (copied.n, copied.clusters) == (200, 4)


def test_identical_values_never_give_an_interval_of_no_width():
    bounded = clustered_mean([0] * 20, range(20), (-100, 100))
    assert bounded.low < -15 < 15 < bounded.high
    assert clustered_mean([0.1] * 20, range(20), (0.1, 0.1)).low is None


def test_values_beyond_the_limits_are_refused():
    with pytest.raises(EbaError, match="outside the stated limits"):
        clustered_mean([0, -101], [1, 2], (-100, 100))
