import pytest
from support.interval_checks import performance

from eba import Estimate, NotMeasured

BARE = Estimate(value=1, n=1, method="mean", reason="one row")


def test_no_interval_is_neither_covered_nor_a_finding():
    found = performance([(0.5, 1.5), (-3, -1), BARE, NotMeasured("no rows"), None], truth=1)
    assert (found.coverage, found.width, found.no_interval) == (0.5, 1.5, 0.6)
    assert (found.above, found.below, found.power) == (0.2, 0.2, 0.2)


@pytest.mark.parametrize(("intervals", "allowed"), [([BARE], 1), ([(0, 2), BARE], 0.4)])
def test_a_method_cannot_pass_by_giving_no_interval(intervals, allowed):
    with pytest.raises(AssertionError):
        performance(intervals, truth=1).require(no_interval=allowed)
