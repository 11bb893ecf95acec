import numpy as np
import pytest
from support.interval_checks import SAMPLES, performance
from support.samples import gains

from eba.stats.means import ratio_of_means


@pytest.mark.long
@pytest.mark.parametrize(("size", "no_interval"), [(20, 0.33), (100, 0)])
def test_a_share_of_a_skewed_gain_covers(size, no_interval):
    luck, clusters = np.random.default_rng(size), np.arange(size)
    drawn = [gains(clusters, luck) for _ in range(SAMPLES)]
    shares = [ratio_of_means(part, whole, clusters) for part, whole in drawn]
    ratios = [part.sum() / whole.sum() for part, whole in drawn]
    assert [share.value for share in shares] == pytest.approx(ratios)
    performance(shares, 0.65).require(no_interval=no_interval)


def test_no_gain_has_no_share():
    assert ratio_of_means(np.ones(5), np.zeros(5), range(5)).value is None
