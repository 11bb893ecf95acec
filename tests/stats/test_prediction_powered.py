from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import proportion_confint
from support.interval_checks import SAMPLES, performance
from support.judged_samples import Study, cluster_robust_ppi

from eba.stats.prediction_powered import NO_GAIN, Sample, corrected_mean, weighted_mean

SCORES = np.array([0.0, 2, 5, 8, 10])
LUMPY, NEARLY_PERFECT = (0.05, 0.25, 0.05, 0.1, 0.55), (0.03, 0, 0, 0.02, 0.95)


def lumpy_study(rng, shares, astray, labels, rows, *, balanced=False, cluster=1):
    """With the chance `astray`, the judge gives a whole cluster the score of some other reply."""
    count = rows // cluster
    human, other = SCORES[np.searchsorted(np.cumsum(shares), rng.random((2, count)))]
    judge = np.where(rng.random(count) < astray, other, human)
    human, judge = np.repeat(human, cluster), np.repeat(judge, cluster)
    weights, labelled = np.ones(rows), np.zeros(rows, dtype=bool)
    groups = [judge >= 5, judge < 5] if balanced else [weights > 0]
    for members in map(np.flatnonzero, groups):
        drawn = rng.permutation(members)[: labels // len(groups)]
        labelled[drawn], weights[members] = True, len(members) / max(len(drawn), 1)
    pool, clusters = np.ones(rows, dtype=bool), np.arange(rows) // cluster
    return Sample(np.where(labelled, human, np.nan), judge, weights, pool, clusters)


@pytest.mark.long
@pytest.mark.parametrize(
    ("shares", "astray", "labels", "rows", "options", "widest"),
    [
        (LUMPY, 0.2, 100, 1000, {}, 1.3),
        (LUMPY, 1.0, 30, 300, {"balanced": True}, 3.8),
        (NEARLY_PERFECT, 0.3, 100, 500, {"balanced": True}, 1.1),
        (LUMPY, 0.2, 200, 500, {"cluster": 5}, 2.2),
    ],
)
def test_the_corrected_mean_covers(shares, astray, labels, rows, options, widest):
    rng, truth = np.random.default_rng(0), SCORES @ shares
    found = [
        corrected_mean(lumpy_study(rng, shares, astray, labels, rows, **options), (0, 10))
        for _ in range(5000)
    ]
    low, value, high = np.array([(each.low, each.value, each.high) for each in found]).T
    coverage, width = ((low <= truth) & (truth <= high)).mean(), (high - low).mean()
    print(f"\n{shares} {astray} {labels} {rows} {options}: {coverage:.1%}, {width:.2f}")
    assert coverage >= 0.93
    assert width < widest
    assert value.mean() == pytest.approx(truth, abs=0.04)


def width(found):
    return found.high - found.low


def labels_alone(sample):
    return weighted_mean(sample.human, sample.weights, sample.clusters, (0, 1))


@pytest.mark.long
@pytest.mark.parametrize(
    ("study", "widest"),
    [
        (Study(100, 5, 40, "clusters"), 1.3),
        (Study(10, 50, 30, rate=0.3, unequal=1), 1.6),
        (Study(60, 10, 15, "clusters", rate=0.05, unequal=0.5), 1.7),
        (Study(500, 1, 100, blunders=0.035), 1.3),
    ],
    ids=["well-behaved", "few unequal clusters", "rare label", "rare blunders"],
)
def test_the_corrected_mean_covers_and_is_about_as_wide_as_the_textbooks(study, widest):
    rng = np.random.default_rng(0)
    samples = [study.draw(rng)[0] for _ in range(SAMPLES)]
    found = [corrected_mean(each, (0, 1)) for each in samples]
    ours = performance(found, study.truth).require()
    assert ours.width < widest * performance(map(cluster_robust_ppi, samples), study.truth).width
    assert np.mean([each.value for each in found]) == pytest.approx(study.truth, abs=0.004)


def by_statsmodels(sample):
    """The weight on the judge, and the test of the mean that it gives."""
    kept, rows = ~np.isnan(sample.human), np.arange(len(sample.human))
    # One regression gives three means: of the labels, and of the judge on those rows and on all.
    values = np.concatenate([sample.human[kept], sample.judge[kept], sample.judge])
    design = np.eye(3).repeat([kept.sum(), kept.sum(), len(rows)], axis=0)
    weights = np.concatenate([sample.weights[kept], sample.weights[kept], np.ones(len(rows))])
    groups = sample.clusters[np.concatenate([rows[kept], rows[kept], rows])]
    fit = sm.WLS(values, design, weights).fit(cov_type="cluster", cov_kwds={"groups": groups})
    gap = np.array([0, 1, -1])
    slope = (fit.cov_params() @ gap)[0] / (gap @ fit.cov_params() @ gap)
    return slope, fit.t_test([1, -slope, slope])


@pytest.mark.parametrize("drawn", ["rows", "clusters", "balanced"])
def test_a_large_sample_gives_ppi_with_the_clustered_covariance_of_statsmodels(drawn):
    (sample,) = Study(2000, 4, 1000, drawn).draw(np.random.default_rng(1))
    expected = by_statsmodels(sample)[1]
    found = corrected_mean(sample, (0, 1))
    assert found.value == pytest.approx(expected.effect.item(), abs=expected.sd.item() / 20)
    assert width(found) == pytest.approx(np.ptp(expected.conf_int()), rel=0.02)
    assert cluster_robust_ppi(sample) == pytest.approx(expected.conf_int()[0], abs=1e-4)


def test_each_cluster_is_corrected_with_the_weight_that_the_others_give():
    (sample,) = Study(12, 8, 50, unequal=0.5).draw(np.random.default_rng(1))
    kept, centred = ~np.isnan(sample.human), sample.judge - sample.judge.mean()
    expected, steepest = sample.human[kept].mean(), 1 / np.ptp(sample.judge)
    for cluster in range(12):
        own = sample.clusters == cluster
        others = Sample(*(column[~own] for column in list(vars(sample).values())[:5]))
        gap = centred[own & kept].sum() / kept.sum() - centred[own].sum() / len(own)
        expected -= np.clip(by_statsmodels(others)[0], -steepest, steepest) * gap
    assert corrected_mean(sample, (0, 1)).value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("study", "most"),
    [
        (Study(200, 5, 40, "clusters"), 0.75),
        (Study(8, 60, 60, unequal=1), 1),
        (Study(200, 10, 30, "clusters", noise=0.8, alike=(0.05, 0.9)), 1),
        (Study(200, 5, 30, "clusters", noise=50), 1),
    ],
    ids=["a good judge", "few clusters", "a bias in each cluster", "a judge that guesses"],
)
def test_it_is_never_wider_than_the_labels_alone(study, most):
    rng, ratios = np.random.default_rng(0), []
    for _ in range(50):
        (sample,) = study.draw(rng)
        found, alone = corrected_mean(sample, (0, 1)), labels_alone(sample)
        ratios.append(width(found) / width(alone))
        assert (found.caveat == NO_GAIN) == (found.low == alone.low)
    assert max(ratios) <= 1
    assert np.mean(ratios) <= most


def test_a_judge_never_seen_to_err_may_still_err():
    judge = np.arange(100_000) % 2.0
    human, ones = np.where(np.arange(100_000) < 100, judge, np.nan), np.ones(100_000)
    found = corrected_mean(Sample(human, judge, ones, ones > 0, np.arange(100_000)), (0, 1))
    assert (found.low, found.high) == pytest.approx((0.47, 0.53), abs=0.001)


def test_labels_weighted_by_a_small_pool_are_no_surer_than_that_pool():
    judge = np.arange(420) % 2.0
    pool = np.arange(420) >= 400
    sample = Sample(np.where(pool, np.nan, judge), judge, np.ones(420), pool, np.arange(420), True)
    assert width(corrected_mean(sample, (0, 1))) > np.ptp(proportion_confint(10, 20))


def test_copies_of_a_row_add_no_certainty():
    (once,) = Study(300, 1, 100).draw(np.random.default_rng(1))
    copies = Sample(*(np.repeat(column, 5) for column in list(vars(once).values())[:5]))
    first, second = (corrected_mean(each, (0, 1)) for each in (once, copies))
    assert (first.low, first.high) == pytest.approx((second.low, second.high))


def test_the_judges_scale_does_not_matter():
    (sample,) = Study(100, 5, 80).draw(np.random.default_rng(1))
    reversed_ = replace(sample, judge=100 - 7 * sample.judge)
    first, second = (corrected_mean(each, (0, 1)) for each in (sample, reversed_))
    assert (first.low, first.high) == pytest.approx((second.low, second.high))


@pytest.mark.parametrize("hits", [0, 1, 5, 50, 100])
def test_without_a_judge_a_rate_gets_nearly_the_clopper_pearson_interval(hits):
    found = weighted_mean((np.arange(100) < hits) * 1.0, np.ones(100), np.arange(100), (0, 1))
    exact = proportion_confint(hits, 100, method="beta")
    assert (found.low, found.high) == pytest.approx(exact, abs=0.004)


@pytest.mark.parametrize("copies", [1, 4])
def test_no_event_gives_the_exact_bound_on_the_clusters(copies):
    rows = 100 * copies
    found = weighted_mean(np.zeros(rows), np.ones(rows), np.arange(rows) // copies, (0, 1))
    assert (found.low, found.high) == pytest.approx((0, 1 - 0.025 ** (1 / 100)), abs=0.0002)


def test_one_cluster_gives_no_interval():
    found = weighted_mean(np.array([1.0, 2, 6]), np.ones(3), np.zeros(3, dtype=int), (0, 10))
    assert found.value == pytest.approx(3)
    assert found.low is None


@pytest.mark.long
def test_it_covers_a_judge_that_misses_the_blunders_of_whole_clusters():
    study = Study(200, 5, 30, "clusters", blunders=0.06, alike=(0.3, 1))
    rng = np.random.default_rng(3)
    found = (corrected_mean(*study.draw(rng), (0, 1)) for _ in range(SAMPLES))
    performance(found, study.truth).require()
