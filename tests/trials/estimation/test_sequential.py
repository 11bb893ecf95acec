import numpy as np
import pytest
from scipy import integrate, stats

from eba.core.estimate import Estimate, NotMeasured
from eba.trials.estimation.sample import Effect
from eba.trials.estimation.sequential import always_valid


def effect_of(value, below=1.959964, above=1.959964, df=None):
    return Effect(
        Estimate(value=value, low=value - below, high=value + above, n=9, method="t"), 1, df
    )


@pytest.mark.parametrize("n", [10, 100, 500])
def test_the_limit_is_where_the_mixtures_likelihood_ratio_reaches_twenty(n):
    limit = always_valid(effect_of(0), n, 100).measure.high
    mixture = stats.norm(0, (8.212 * n / 100) ** 0.5)
    mixed, _ = integrate.quad(lambda mean: stats.norm.pdf(limit - mean) * mixture.pdf(mean), -9, 12)
    assert mixed / stats.norm.pdf(limit) == pytest.approx(20, rel=1e-3)


def test_it_is_tightest_for_the_size_that_was_planned():
    highs = [always_valid(effect_of(0), 100, planned).measure.high for planned in (80, 100, 125)]
    assert highs[1] == min(highs)


def test_ten_looks_from_three_pairs_on_rarely_give_a_false_verdict():
    differences = np.random.default_rng(1).normal(size=(5000, 30))
    naive, valid = np.zeros((2, 5000), dtype=bool)
    for n in range(3, 31, 3):
        t = stats.ttest_1samp(differences[:, :n], 0, axis=1).statistic
        usual = stats.t.ppf(0.975, n - 1)
        naive |= np.abs(t) > usual
        valid |= np.abs(t) > always_valid(effect_of(0, usual, usual, n - 1), n, 30).measure.high
    assert naive.mean() > 0.15
    assert valid.mean() <= 0.06


@pytest.mark.parametrize("df", [None, 1, 4, 1e6])
def test_p_is_small_just_when_a_lopsided_interval_excludes_zero(df):
    for value in [*np.linspace(-12, 12, 97), 1e4]:
        found = always_valid(effect_of(value, 1, 3, df), 30, 100)
        assert (found.p < 0.05) == (found.measure.low > 0 or found.measure.high < 0)


def test_it_keeps_to_effects_that_are_possible():
    found = always_valid(effect_of(0.2, 0.5, 0.5), 10, 1000, limits=(0, 1)).measure
    assert (found.low, found.high) == (-1, 1)


def test_what_has_no_interval_gets_none():
    unknown = Effect(NotMeasured("no rows"))
    assert always_valid(unknown, 0, None) == unknown
