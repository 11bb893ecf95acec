"""A sandbox's interval, against SciPy's and by its coverage."""

from functools import partial

import numpy as np
import pytest
from scipy import stats
from support import sandbox_samples as samples
from support.interval_checks import SAMPLES, performance


def test_without_limits_it_is_the_t_interval_where_that_is_the_wider():
    changes = np.array([-4.0, -4, -3, 5, 6, 6])
    ours = samples.interval(None, np.zeros(6), changes, np.arange(6))
    assert (ours.low, ours.high) == pytest.approx(
        stats.ttest_1samp(changes, 0).confidence_interval()
    )


def test_without_limits_equal_gains_still_allow_for_cases_with_none():
    ours = samples.interval(None, np.zeros(20), np.full(20, 30.0), np.arange(20))
    least_share = stats.binomtest(20, 20).proportion_ci().low
    assert ours.low == pytest.approx(30 * least_share, rel=0.005)


def test_without_limits_five_cases_give_no_interval():
    assert samples.interval(None, np.zeros(5), np.arange(30.0, 35), np.arange(5)).low is None


def test_no_change_in_a_yes_or_no_allows_for_as_much_gain_as_loss():
    ours = samples.interval((0, 1), np.ones(30), np.ones(30), np.arange(30))
    unseen = stats.binomtest(0, 30).proportion_ci().high
    assert (ours.low, ours.high) == pytest.approx((-unseen, unseen), abs=0.003)


@pytest.mark.long
@pytest.mark.parametrize(
    ("limits", "draw", "truth"),
    [((0, 100), samples.disasters, 0), (None, partial(samples.fixes, 0.8), -24)],
)
def test_the_interval_covers(limits, draw, truth):
    random = np.random.default_rng(1)
    intervals = [samples.interval(limits, *draw(20, random)) for _ in range(SAMPLES)]
    performance(intervals, truth).require()
