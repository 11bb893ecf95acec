import numpy as np
import pytest
from sklearn import calibration

from eba import EbaError
from eba.stats import clustered_rate
from eba.stats.rates import calibration_curve


@pytest.mark.parametrize("bins", [1, 7, 10])
def test_agrees_with_scikit_learn_even_on_the_edges(bins):
    random = np.random.default_rng(0)
    stated = random.choice([0, 0.05, 0.1, 0.3, 0.33, 0.6, 0.7, 1], 500)
    outcomes = random.random(500) < stated
    curve = calibration_curve(stated, outcomes, np.arange(500) // 3, bins)
    observed, predicted = calibration.calibration_curve(outcomes, stated, n_bins=bins)
    assert [each.predicted for each in curve] == pytest.approx(predicted)
    assert [each.observed.value for each in curve] == pytest.approx(observed)


def test_only_bins_with_forecasts_appear_each_with_its_clustered_rate():
    low, high = calibration_curve([0.21, 0.25, 0.29, 0.95], [0, 1, 0, 1], list("aabc"))
    assert (low.low, low.high, low.observed) == (0.2, 0.3, clustered_rate([0, 1, 0], list("aab")))
    assert "one cluster" in high.observed.reason
    assert calibration_curve([], [], []) == []


@pytest.mark.parametrize(
    ("stated", "outcomes", "bins", "cause"),
    [
        ([0, 1.2], [0, 1], 10, r"probabilities\[1\] is 1.2"),
        ([0, 1], [0, 0.5], 10, r"outcomes\[1\] is 0.5"),
        ([0], [0, 1], 10, "equally long"),
        ([0, 1], [0, 1], 0, "bins must be"),
    ],
)
def test_bad_input_is_named(stated, outcomes, bins, cause):
    with pytest.raises(EbaError, match=cause):
        calibration_curve(stated, outcomes, [1, 2], bins)
