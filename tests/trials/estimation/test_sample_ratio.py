import numpy as np
import pytest
from scipy import stats

from eba.trials.estimation.sample_ratio import sample_ratio


@pytest.mark.parametrize(
    ("counts", "probabilities", "p"),
    [
        ([8, 0], [0.5, 0.5], 2 / 2**8),
        ([6, 0, 0], [1 / 3] * 3, 3 / 3**6),
        ([5, 1, 0], [1 / 3] * 3, (3 + 6 * 6) / 3**6),
        ([2, 2, 2], [1 / 3] * 3, 1),
        ([0, 0], [0.5, 0.5], 1),
        ([5, 5, 1], [0.5, 0.5, 0], 0),
    ],
)
def test_small_counts_get_the_chance_that_counting_gives(counts, probabilities, p):
    assert sample_ratio(counts, probabilities) == pytest.approx(p)


def test_large_counts_agree_with_chi_square():
    assert sample_ratio([501_000, 499_000], [0.5, 0.5]) == pytest.approx(0.0455, abs=2e-4)
    # With two degrees of freedom, the tail is exp(-statistic / 2).
    assert sample_ratio([5100, 2500, 2400], [0.5, 0.25, 0.25]) == pytest.approx(np.exp(-3))


def test_a_rare_arm_is_judged_by_its_exact_tail():
    p = sample_ratio([498, 498, 4], [0.4995, 0.4995, 0.001])
    assert p == pytest.approx(3 * stats.binom.sf(3, 1000, 0.001))
