import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats._inference_tools import _mover_confint
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint
from support.audit_pairs import DESIGNS, Design, measured, wald

from eba.stats.rate_difference import correlation, difference_interval


def sample(hits, size, first=0):
    return 1.0 * (np.arange(size) < hits), np.arange(first, first + size)


@pytest.mark.parametrize("tail", [0.025, 0.005])
@pytest.mark.parametrize(("was", "now"), [(0, 0), (0, 9), (48, 3), (800, 560)])
def test_independent_traces_give_statsmodels_mover_of_exact_intervals(was, now, tail):
    counts, sizes = np.array([now, was]), np.array([560, 800])
    own = np.array(proportion_confint(counts, sizes, 2 * tail, "beta")).T
    expected = _mover_confint(*counts / sizes, *own, contrast="diff")
    found = difference_interval(sample(was, 800), sample(now, 560, 800), tail)
    assert found == pytest.approx(expected, rel=0.005, abs=1e-6)


def test_large_samples_agree_with_newcombe():
    expected = confint_proportions_2indep(900, 9000, 600, 4000, method="newcomb")
    found = difference_interval(sample(600, 4000), sample(900, 9000, 4000))
    assert found == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("shared", [0, 1500, 3000])
def test_many_clusters_agree_with_a_cluster_robust_regression(shared):
    before, after = Design((3000, 3000), (0.3, 0.2), shared, None, 0.8).draw(
        np.random.default_rng(1)
    )
    events, clusters = map(np.concatenate, zip(before, after, strict=True))
    is_after = 1.0 * (np.arange(len(events)) >= len(before[0]))
    fit = sm.OLS(events, sm.add_constant(is_after)).fit("pinv", "cluster", {"groups": clusters})
    low, high = fit.conf_int()[1]
    assert difference_interval(before, after) == pytest.approx((low, high), abs=0.03 * (high - low))


def test_pairs_that_all_agree_leave_room_for_one_that_would_not():
    same = sample(50, 100)
    assert correlation(same, same) < 1
    assert difference_interval(same, same)[1] >= proportion_confint(0, 100, method="beta")[1]


def test_swapping_the_samples_mirrors_the_interval():
    before, after = Design((30, 20), (0.3, 0.1), 10, None, 0.8).draw(np.random.default_rng(2))
    low, high = difference_interval(before, after)
    assert difference_interval(after, before) == pytest.approx((-high, -low))


@pytest.mark.long
@pytest.mark.parametrize("name", DESIGNS)
def test_it_covers_and_is_no_wider_than_it_need_be(name):
    covers, width, _ = measured(DESIGNS[name])
    textbook_covers, textbook_width, _ = measured(DESIGNS[name], wald)
    assert covers >= 0.94
    assert textbook_covers < 0.95 or width < 1.1 * textbook_width
