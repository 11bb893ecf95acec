import numpy as np
import pytest
import statsmodels.api as sm

from eba import NotMeasured
from eba.stats.variance_components import spread


def test_agrees_with_a_mixed_model():
    random, situations = np.random.default_rng(0), np.repeat(np.arange(30), 4)
    values = random.normal(0, 20, 30)[situations] + random.normal(0, 5, 120)
    fit = sm.MixedLM(values, np.ones(120), situations).fit()
    between_repeats, between_situations = spread(values, situations)
    assert between_repeats.value == pytest.approx(np.sqrt(fit.scale), rel=1e-3)
    assert between_situations.value == pytest.approx(np.sqrt(fit.cov_re[0, 0]), rel=1e-3)


def test_one_repeat_leaves_the_spread_between_repeats_unknown():
    between_repeats, between_situations = spread([1, 5], ["a", "b"])
    assert isinstance(between_repeats, NotMeasured)
    assert "noise of repeats included" in between_situations.method
