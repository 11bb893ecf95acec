import numpy as np
import pytest
from support.interval_checks import SAMPLES, performance

from eba.stats.means import mean_of_strata

SCORES = np.array([0, 0.2, 0.6, 1])
MOSTLY_FULL, MOSTLY_LOW = (0.02, 0.01, 0.02, 0.95), (0.5, 0.3, 0.1, 0.1)


@pytest.mark.long
@pytest.mark.parametrize(
    ("sizes", "chances"),
    [((10, 10), (MOSTLY_FULL, MOSTLY_FULL)), ((30, 200), (MOSTLY_FULL, MOSTLY_LOW))],
)
def test_the_equal_mean_of_two_lumpy_samples_covers(sizes, chances):
    luck, strata = np.random.default_rng(0), np.repeat([0, 1], sizes)
    truth = np.mean([SCORES @ each for each in chances])
    means = []
    for _ in range(SAMPLES):
        parts = [
            luck.choice(SCORES, size, p=each) for size, each in zip(sizes, chances, strict=True)
        ]
        mean = mean_of_strata(np.concatenate(parts), np.arange(len(strata)), strata, 2, (0, 1))
        assert mean.value == pytest.approx((parts[0].mean() + parts[1].mean()) / 2)
        means.append(mean)
    performance(means, truth).require()
