import math

import numpy as np
import pytest

from eba.stats import betting


def test_the_bound_is_where_the_bettors_wealth_reaches_forty():
    values, floor = np.random.default_rng(0).uniform(-1, 3, 50), -7
    low = betting.lower_bound(values, floor)
    wealths = [math.prod(1 + s * (x - low) / (low - floor) for x in values) for s in betting.STAKES]
    assert np.average(wealths, weights=betting.STAKES) == pytest.approx(40)


def test_values_at_the_floor_give_the_floor():
    assert betting.lower_bound(np.full(30, -2.0), -2) == -2
    assert -2 <= betting.lower_bound(np.array([-2.0, 1, 1]), -2) < 0


@pytest.mark.long
@pytest.mark.parametrize("ruin", [0.05, 0.5])
def test_it_holds_at_every_look_together(ruin):
    random, truth = np.random.default_rng(1), 1 - ruin
    samples = (random.random((2000, 200)) > ruin).astype(float)
    ever = [any(betting.lower_bound(s[:n], 0) > truth for n in range(20, 201, 20)) for s in samples]
    assert np.mean(ever) <= 0.025
