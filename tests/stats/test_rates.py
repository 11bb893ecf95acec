import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from support.interval_checks import SAMPLES, performance

from eba import EbaError, NotMeasured
from eba.stats import clustered_rate

RATE = 0.065


def samples(sizes, correlation, random):
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    weight = 1 / correlation - 1
    for _ in range(SAMPLES):
        rates = random.beta(RATE * weight, (1 - RATE) * weight, len(sizes))
        yield random.random(len(clusters)) < rates[clusters], clusters


def two_stage_bootstrap_width(events, situations, runs, random):
    shares = events.reshape(situations, runs).mean(axis=1)
    drawn = shares[random.integers(0, situations, (400, situations))]
    return np.ptp(np.quantile(random.binomial(runs, drawn).mean(axis=1) / runs, [0.025, 0.975]))


@pytest.mark.long
@pytest.mark.parametrize("correlation", [0.15, 0.3])
@pytest.mark.parametrize(("situations", "runs"), [(7, 15), (30, 5)])
def test_covers_a_rare_rate_at_under_twice_a_bootstraps_width(situations, runs, correlation):
    random, rates, widths = np.random.default_rng(1), [], []
    for events, clusters in samples([runs] * situations, correlation, random):
        rates.append(clustered_rate(events, clusters))
        widths.append(two_stage_bootstrap_width(events, situations, runs, random))
    ratio = performance(rates, RATE).require().width / np.mean(widths)
    print(f"width ratio {ratio:.2f}")
    assert ratio <= 2


def test_covers_with_few_and_very_unequal_clusters():
    drawn = samples([2, 3, 4, 6, 9, 15, 30, 60], 0.3, np.random.default_rng(2))
    performance((clustered_rate(*sample) for sample in drawn), RATE).require()


@pytest.mark.parametrize("hits", [0, 1, 17, 40])
def test_is_clopper_pearson_without_clustering(hits):
    rate = clustered_rate(np.arange(40) < hits, np.arange(40))
    assert (rate.low, rate.high) == pytest.approx(tuple(stats.binomtest(hits, 40).proportion_ci()))


def test_effective_size_follows_from_statsmodels_cluster_variance():
    hits = np.array([0, 0, 1, 2, 5, 0, 3, 1, 0, 4])
    events, clusters = (np.arange(8) < hits[:, None]).ravel(), np.repeat(np.arange(10), 8)
    fit = sm.OLS(events * 1.0, np.ones(80)).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    size = 0.2 * 0.8 / fit.bse[0] ** 2 * (stats.t.ppf(0.975, 79) / stats.t.ppf(0.975, 9)) ** 2
    rate = clustered_rate(events, clusters)
    assert rate.low == pytest.approx(stats.beta.ppf(0.025, size * 0.2, size * 0.8 + 1))
    assert rate.high == pytest.approx(stats.beta.ppf(0.975, size * 0.2 + 1, size * 0.8))


def test_without_events_only_the_clusters_count():
    rate = clustered_rate([0] * 105, np.repeat(list("abcdefg"), 15))
    assert (rate.low, rate.high, rate.clusters) == (0, pytest.approx(1 - 0.025 ** (1 / 7)), 7)


def test_degenerate_samples_give_a_reason_and_no_interval():
    assert isinstance(clustered_rate([], []), NotMeasured)
    one = clustered_rate([0, 1], ["a", "a"])
    assert (one.value, one.low, one.high) == (0.5, None, None)
    assert "one cluster" in one.reason


@pytest.mark.parametrize(
    ("events", "clusters", "cause"),
    [
        ([0, 2], [1, 2], r"events\[1\] is 2"),
        ([0, None], [1, 2], r"events\[1\] is missing"),
        ([0, 1], [1, None], r"clusters\[1\] is missing"),
        ([0, 1], [1], "equally long"),
        (["yes"], [1], "must be numbers"),
    ],
)
def test_bad_input_is_named(events, clusters, cause):
    with pytest.raises(EbaError, match=cause):
        clustered_rate(events, clusters)


@pytest.mark.parametrize(("situations", "runs"), [(7, 15), (30, 5)])
def test_covers_clusters_that_fail_whole_among_stray_events(situations, runs):
    random, clusters = np.random.default_rng(3), np.repeat(np.arange(situations), runs)
    whole = (random.random((SAMPLES, situations)) < RATE)[:, clusters]
    drawn = whole | (random.random(whole.shape) < 0.01)
    found = (clustered_rate(events, clusters) for events in drawn)
    performance(found, RATE + 0.01 * (1 - RATE)).require()


def test_one_stray_event_leaves_a_correlation_of_a_half_to_allow_for():
    rows = np.arange(105)
    rare, common = (clustered_rate(events, rows // 15) for events in (rows == 0, rows != 0))
    size = 105 / (1 + 14 / 2)
    assert rare.high == pytest.approx(stats.beta.ppf(0.975, size / 105 + 1, size * 104 / 105))
    assert common.low == pytest.approx(1 - rare.high)
