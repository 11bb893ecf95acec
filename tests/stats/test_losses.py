import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from support.interval_checks import SAMPLES, performance
from support.samples import (
    MEANS,
    UNEQUAL,
    briers,
    distances,
    errors,
    labels,
    regrets,
    sparse_shares,
)
from support.textbook import t_interval

from eba import EbaError, NotMeasured
from eba.stats.means import mean_over_rows

SHARE, POSITIVE = (0, 1), (0, math.inf)


@pytest.mark.long
@pytest.mark.parametrize(
    ("draw", "sizes", "limits", "widest"),
    [
        pytest.param(distances, [2] * 344, SHARE, 1.2, id="TVD, 344 clusters"),
        pytest.param(distances, [3] * 12, SHARE, 1.4, id="TVD, 12 clusters"),
        pytest.param(distances, [1] * 5, SHARE, 1.5, id="TVD, 5 rows"),
        pytest.param(sparse_shares, [1] * 30, SHARE, 1.7, id="sparse shares, 30 rows"),
        pytest.param(errors, UNEQUAL, POSITIVE, 2.5, id="errors, 10 unequal"),
        pytest.param(errors, [1, 1, 2, 3, 5], POSITIVE, 4, id="errors, 5 unequal"),
        pytest.param(errors, [5, 20], POSITIVE, 4, id="errors, 2 unequal"),
        pytest.param(regrets, UNEQUAL, POSITIVE, 3, id="regret, 10 unequal"),
        pytest.param(regrets, [2] * 30, POSITIVE, 3, id="regret, 30 clusters"),
        pytest.param(briers, [1] * 30, SHARE, 3, id="Brier, 30 clusters"),
    ],
)
def test_covers_whenever_it_gives_an_interval(draw, sizes, limits, widest):
    random, clusters = np.random.default_rng(1), labels(sizes)
    drawn = [draw(clusters, random) for _ in range(SAMPLES)]
    means = [mean_over_rows(each, clusters, limits, rare_extremes=draw is briers) for each in drawn]
    # A sample of regrets may be all zeros.
    ours = performance(means, MEANS[draw]).require(no_interval=0.01 if draw is regrets else 0)
    textbook = performance((t_interval(each, clusters) for each in drawn), MEANS[draw])
    assert ours.width <= widest * textbook.width


def test_one_more_cluster_never_changes_the_width_abruptly():
    def width(values):
        mean = mean_over_rows(values, range(len(values)), SHARE)
        return mean.high - mean.low

    evenly = [width(np.linspace(0.02, 0.06, count)) for count in range(7, 40)]
    among_zeros = [width(0.05 * (np.arange(40) < count)) for count in range(18)]
    for widths in (evenly, among_zeros):
        assert np.abs(np.diff(np.log(widths))).max() < math.log(1.3)


def test_many_clusters_give_statsmodels_interval():
    random = np.random.default_rng(0)
    clusters = random.integers(0, 2000, 6000)
    values = random.normal(size=2000)[clusters] + random.normal(size=6000)
    fit = sm.OLS(values, np.ones(6000)).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    mean = mean_over_rows(values, clusters)
    assert (mean.value, mean.caveat) == (pytest.approx(fit.params[0]), None)
    assert (mean.low, mean.high) == pytest.approx(fit.conf_int()[0], abs=0.2 * fit.bse[0])


def test_few_unequal_clusters_get_gaffkes_bounds_as_drawn_by_brute_force():
    sizes, means = np.array([1, 2, 4, 9]), np.array([0.7, 0.1, 0.4, 0.2])
    mean = mean_over_rows(
        np.repeat(means, sizes), np.repeat(range(4), sizes), SHARE, rare_extremes=True
    )
    weights = np.random.default_rng(0).exponential(size=(200_000, 5)) * [*sizes, 9]
    low, high = (weights @ [*means, unmet] / weights.sum(axis=1) for unmet in SHARE)
    expected = np.quantile(low, 0.025), np.quantile(high, 0.975)
    assert (mean.low, mean.high) == pytest.approx(expected, abs=0.005)


def test_all_zeros_give_a_bound_between_finite_limits_and_otherwise_a_reason():
    zeros, clusters = np.zeros(80), np.arange(80) // 2
    bounded = mean_over_rows(zeros, clusters, SHARE)
    assert (bounded.low, bounded.high) == (0, pytest.approx(1 - 0.025 ** (1 / 40), rel=0.01))
    assert "same value" in mean_over_rows(zeros, clusters, POSITIVE).reason


def test_thin_samples_say_so():
    assert isinstance(mean_over_rows([], []), NotMeasured)
    assert "one cluster" in mean_over_rows([0.1, 0.2], ["a", "a"], SHARE).reason
    assert "so few" in mean_over_rows([1, 2, 3], [1, 2, 3], POSITIVE).reason
    assert "few clusters" in mean_over_rows([0] * 99 + [5], range(100), POSITIVE).caveat


@pytest.mark.long
@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0.1, 1]) | st.floats(0, 1), st.integers(0, 15)),
        min_size=1,
        max_size=60,
    ),
    st.sampled_from([None, SHARE, POSITIVE]),
)
def test_any_sample_gives_a_sound_result_whatever_its_order_and_labels(rows, limits):
    values, clusters = zip(*rows, strict=True)
    mean = mean_over_rows(values, clusters, limits)
    assert mean.value == pytest.approx(np.mean(values))
    assert mean == mean_over_rows(values[::-1], [f"c{each}" for each in clusters[::-1]], limits)
    if mean.low is not None:
        low, high = limits or (-math.inf, math.inf)
        assert low <= mean.low <= mean.value <= mean.high <= high
        assert 0 < mean.high - mean.low < math.inf


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        ([0, 2], {"limits": SHARE}, r"values\[1\] is 2, but the stated limits"),
        ([0, 1], {"limits": (1, 0)}, "from low to high"),
        ([0, 1], {"limits": (0, math.nan)}, "from low to high"),
        ([0, 1], {"limits": 1}, "two numbers"),
        ([0, 1e308], {}, "too large"),
        ([0, 1], {"limits": POSITIVE, "rare_extremes": True}, "finite limits"),
    ],
)
def test_bad_input_is_named(values, options, cause):
    with pytest.raises(EbaError, match=cause):
        mean_over_rows(values, [1, 2], **options)
