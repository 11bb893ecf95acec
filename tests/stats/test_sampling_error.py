import numpy as np
import pytest
from scipy import stats

from eba import EbaError
from eba.stats.sampling_error import replication_deviation, sampling_deviation

SHARES = np.array([0, 1e-9, 0.001, 0.004, 0.02, 0.1, 0.25, 1 / 3, 0.5, 0.7, 0.999, 1])


@pytest.mark.parametrize("size", [1, 2, 3, 10, 30, 31, 32, 100, 2000])
def test_both_agree_with_sums_over_scipys_binomial(size):
    hits = np.arange(size + 1)
    chances = stats.binom.pmf(hits, size, SHARES[:, None])
    to_truth = (chances * np.abs(hits / size - SHARES[:, None])).sum(axis=1)
    between = (chances @ np.abs(hits - hits[:, None]) * chances).sum(axis=1) / size
    sizes = np.full(len(SHARES), size)
    assert sampling_deviation(SHARES, sizes) == pytest.approx(to_truth, rel=1e-9, abs=0)
    assert replication_deviation(SHARES, sizes) == pytest.approx(between, rel=1e-9, abs=0)


def test_huge_samples_reach_the_normal_limit():
    shares, sizes = np.array([0, 0.001, 0.3, 0.5, 1]), np.full(5, 10**12)
    normal = np.sqrt(2 / np.pi * shares * (1 - shares) / sizes)
    assert sampling_deviation(shares, sizes) == pytest.approx(normal, rel=1e-8, abs=0)
    assert replication_deviation(shares, sizes) == pytest.approx(normal * 2**0.5, rel=1e-8, abs=0)


@pytest.mark.parametrize("deviation", [sampling_deviation, replication_deviation])
def test_tiny_shares_stay_finite(deviation):
    shares = np.array([1e-307, 1e-99, 1e-30])
    assert deviation(shares, [10**12] * 3) == pytest.approx(2 * shares, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("shares", "sizes", "cause"),
    [
        ([1.5], [10], r"shares\[0\] is 1.5"),
        ([0.5], [0], r"sizes\[0\] is 0"),
        ([0.5], [2.5], "whole number"),
        ([0.5], [1, 2], "equally long"),
    ],
)
def test_bad_input_is_named(shares, sizes, cause):
    with pytest.raises(EbaError, match=cause):
        sampling_deviation(shares, sizes)
