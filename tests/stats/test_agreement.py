import tracemalloc

import krippendorff
import numpy as np
import pytest
from scipy.stats import kendalltau
from sklearn.metrics import cohen_kappa_score
from support.interval_checks import SAMPLES, performance
from support.ratings import (
    EVEN,
    FIVE,
    RARE,
    Raters,
    judge_with_each,
    long,
    measure,
)

from eba.core.estimate import NotMeasured
from eba.stats.agreement import (
    alpha,
    alpha_of_pairs,
    coefficient,
    kappa,
    kendall_tau,
    raw_agreement,
)

LEVELS = ("nominal", "ordinal", "interval")
STATISTICS = ("alpha", "kappa", "tau", "difference")


def drawn(seed=0, items=60, cuts=FIVE, **options):
    return Raters(items, "", cuts, **options).draw(np.random.default_rng(seed))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("seed", range(5))
def test_alpha_is_the_krippendorff_packages_on_data_with_gaps(level, seed):
    ratings, clusters = drawn(seed, raters=2 + seed, gaps=0.35)
    ratings = ratings**2 - 7.5
    expected = krippendorff.alpha(ratings.T, level_of_measurement=level)
    assert measure("alpha", ratings, clusters, level).value == pytest.approx(expected)
    first, second, items = judge_with_each(ratings)
    expected = krippendorff.alpha([first, second], level_of_measurement=level)
    assert alpha_of_pairs(first, second, items, clusters, level).coefficient == pytest.approx(
        expected
    )


@pytest.mark.parametrize("level", LEVELS)
def test_kappa_is_scikit_learns(level):
    ratings, clusters = drawn(gaps=0.2, judge_bias=0.7)
    weights = None if level == "nominal" else "quadratic"
    expected = cohen_kappa_score(*judge_with_each(ratings)[:2], weights=weights)
    assert measure("kappa", ratings, clusters, level).value == pytest.approx(expected)


@pytest.mark.parametrize("cuts", [EVEN, FIVE, None])
def test_tau_is_scipys(cuts):
    ratings, clusters = drawn(cuts=cuts, gaps=0.2)
    expected = kendalltau(*judge_with_each(ratings)[:2]).statistic
    assert measure("tau", ratings, clusters, "ordinal").value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("fit", "tolerance"),
    [
        (lambda *pairs: alpha_of_pairs(*pairs, "nominal"), 1e-9),
        (lambda *pairs: alpha_of_pairs(*pairs, "interval"), 1e-9),
        (lambda *pairs: alpha_of_pairs(*pairs, "ordinal"), 0.002),
        (lambda *pairs: kappa(*pairs, "nominal"), 1e-9),
        (lambda *pairs: kappa(*pairs, "interval"), 1e-9),
        (kendall_tau, 1e-9),
    ],
)
def test_the_jackknife_is_what_leaving_a_cluster_out_gives(fit, tolerance):
    ratings, clusters = drawn(items=300, raters=3, gaps=0.2, clusters=30)
    pairs = judge_with_each(ratings)
    whole = fit(*pairs, clusters)
    for place, cluster in enumerate(np.unique(clusters[pairs[2]])):
        rest = fit(*(side[clusters[pairs[2]] != cluster] for side in pairs), clusters)
        quick = 1 - whole.observed_without[place] / whole.expected_without[place]
        assert quick == pytest.approx(rest.coefficient, abs=tolerance)


def test_raw_agreement_counts_each_item_once():
    values, items = long(np.array([[1, 1, 2], [3, 3, np.nan], [1, np.nan, np.nan]]))
    found = raw_agreement(values, items, items, np.arange(3))
    assert (found.value, found.n) == (pytest.approx(2 / 3), 2)


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("level", LEVELS)
def test_degenerate_ratings_give_a_reason_or_a_wide_interval(statistic, level):
    clusters = np.arange(20)
    assert isinstance(measure(statistic, np.ones((20, 3)), clusters, level), NotMeasured)
    assert isinstance(measure(statistic, np.full((20, 3), np.nan), clusters, level), NotMeasured)
    same = np.tile(clusters[:, None] % 2.0, 3)
    perfect = measure(statistic, same, clusters, level)
    assert perfect.value == (0 if statistic == "difference" else 1)
    assert perfect.low < perfect.value - 0.2
    assert "fewer than 5" in measure(statistic, same, clusters % 4, level).reason


def test_agreement_on_one_rare_label_proves_nothing():
    ratings = np.zeros((200, 2))
    ratings[0] = 1
    assert measure("alpha", ratings, np.arange(200), "nominal").low < 0


@pytest.mark.parametrize("statistic", STATISTICS)
def test_neither_the_order_of_items_nor_the_unit_matters(statistic):
    ratings, clusters = drawn(raters=3, gaps=0.1, clusters=12)
    found = measure(statistic, ratings, clusters, "interval")
    again = measure(statistic, 1e9 + 1e3 * ratings[::-1], 20 - clusters[::-1], "interval")
    assert (again.low, again.value, again.high) == pytest.approx(
        (found.low, found.value, found.high)
    )


def test_many_continuous_ratings_take_little_memory():
    ratings, clusters = drawn(items=100_000, cuts=None)
    tracemalloc.start()
    try:
        found = coefficient(alpha(*long(ratings), clusters, "ordinal"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6
    assert found.high - found.low < 0.01


@pytest.mark.long
@pytest.mark.parametrize(
    ("statistic", "raters"),
    [
        ("alpha", Raters(20, "ordinal", FIVE, raters=4, gaps=0.4)),
        ("kappa", Raters(100, "nominal", RARE)),
        ("difference", Raters(50, "interval", FIVE, raters=3, gaps=0.1, judge_bias=1.5)),
    ],
)
def test_the_interval_covers_small_sparse_and_gappy_samples(statistic, raters):
    random = np.random.default_rng(0)
    found = [measure(statistic, *raters.draw(random), raters.level) for _ in range(SAMPLES)]
    width = performance(found, raters.truth(statistic)).require(no_interval=0.05).width
    assert width < 1.7 * 3.92 * np.std([each.value for each in found if each.low is not None])


def test_two_items_in_one_cluster_hardly_change_the_width_of_percent_agreement():
    values, items = np.random.default_rng(0).integers(0, 5, 90) * 1.0, np.arange(90) // 3
    apart, joined = (
        raw_agreement(values, items, items, np.maximum(np.arange(30), least)) for least in (0, 1)
    )
    assert joined.high - joined.low == pytest.approx(apart.high - apart.low, rel=0.05)
