import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from eba import EbaError
from eba.stats.bootstrap import resample_means


@pytest.mark.parametrize("n", [7, 1024, 2500])
def test_resampled_means_have_the_bootstraps_exact_moments(n):
    # Sorted, so that favouring any block would show.
    values = np.sort(np.random.default_rng(0).lognormal(size=n))
    means, _ = resample_means(values, np.ones(n), 50_000)
    error = values.std() / np.sqrt(n)
    assert means.mean() == pytest.approx(values.mean(), abs=0.015 * error)
    assert means.std() == pytest.approx(error, rel=0.01)
    assert stats.skew(means) == pytest.approx(stats.skew(values) / np.sqrt(n), abs=0.035)


@pytest.mark.parametrize("cluster", [0, 1023, 1024, 1025, 1026])
def test_every_cluster_is_drawn_equally_often(cluster):
    means, _ = resample_means(np.eye(1027)[cluster], np.ones(1027), 10_000)
    times = means * 1027
    assert times == pytest.approx(times.round())
    assert (times.mean(), times.var()) == pytest.approx((1, 1), abs=0.06)


def test_each_resample_has_statsmodels_cluster_robust_error():
    rows = [np.array([1.0]), np.array([2.0, 7.0]), np.array([0.5, 0.0, 30.0, 2.0])]
    expected = {(round(each.mean(), 8), 0.0) for each in rows}
    for drawn in np.ndindex(3, 3, 3):
        values = np.concatenate([rows[each] for each in drawn])
        groups = np.repeat(range(3), [len(rows[each]) for each in drawn])
        options = {"groups": groups, "use_correction": False}
        fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds=options)
        expected.add((round(fit.params[0], 8), round(np.nan_to_num(fit.bse[0]), 6)))
    means, errors = resample_means(np.array([1, 9, 32.5]), np.array([1.0, 2, 4]), 999)
    assert set(zip(means.round(8), errors.round(6), strict=True)) == expected


def test_bad_input_never_reaches_the_kernel():
    with pytest.raises(EbaError, match="one positive size"):
        resample_means(np.ones(3), np.ones(2), 10)
    with pytest.raises(EbaError, match="at least 1"):
        resample_means(np.ones(3), np.ones(3), 0)
