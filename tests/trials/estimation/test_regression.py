import json
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep
from support.awkward_trials import DRAWS, TESTED, arms, coverage, intervals, scaled_earnings

from eba.core.estimate import NotMeasured
from eba.trials.estimation.least_squares import NOT_ADJUSTED
from eba.trials.estimation.regression import (
    SKEWED,
    UNEQUAL_BLOCKS,
    absolute_and_relative,
    contrast_of,
    intention_to_treat,
)
from eba.trials.estimation.sample import Sample

ROWS = np.arange(120)


def a_sample(**changes):
    luck = np.random.default_rng(0)
    arm, covariates = (luck.random(120) < 0.4).astype(int), luck.normal(size=(120, 2))
    outcome = 10 + arm + covariates[:, 0] + luck.normal(size=120)
    return replace(Sample(outcome, arm, covariates=covariates), **changes)


def counted(control_events, control, events, treated):
    outcome = np.r_[np.arange(control) < control_events, np.arange(treated) < events]
    return Sample(1.0 * outcome, arms(control, treated), is_binary=True)


def effect_of(sample):
    return intention_to_treat(sample)[0]


def columns_of(sample):
    blocks = np.ones((120, 1)) if sample.block is None else np.eye(120)[sample.block]
    return np.column_stack([sample.arm, sample.covariates, blocks[:, blocks.any(axis=0)]])


@pytest.mark.parametrize("block", [None, ROWS % 7 * 3])
def test_effect_and_error_are_statsmodels(block):
    sample = a_sample(block=block)
    expected = sm.OLS(sample.outcome, columns_of(sample)).fit(cov_type="HC2")
    effect = effect_of(sample)
    assert (effect.measure.value, effect.se) == pytest.approx((expected.params[0], expected.bse[0]))


@pytest.mark.parametrize(
    ("cluster", "block"),
    [
        (ROWS, ROWS // 5),
        (np.sqrt(ROWS).astype(int), None),
        (ROWS // 7, ROWS // 21),
        (ROWS // 12, ROWS // 12),
        (ROWS // 12, ROWS // 4),
        (ROWS // 12, ROWS % 5),
        (ROWS // 12, ROWS // 5),
    ],
    ids=["rows", "unequal", "nested", "same", "blocks within", "crossed", "partly crossed"],
)
def test_cr2_and_its_freedom_follow_their_definition(cluster, block):
    sample = a_sample(cluster=cluster, block=block)
    columns = columns_of(sample)
    solving = np.linalg.pinv(columns)
    residual = np.eye(120) - columns @ solving
    loadings = []
    for rows in cluster == np.unique(cluster)[:, None]:
        values, vectors = np.linalg.eigh(residual[np.ix_(rows, rows)])
        root = (vectors * (values > 1e-9) / np.sqrt(np.maximum(values, 1e-9))) @ vectors.T
        loadings.append(solving[0, rows] @ root @ residual[rows])
    covariance = np.inner(loadings, loadings)
    contrast = contrast_of(sample, 1)
    assert contrast.se == pytest.approx(np.linalg.norm(np.dot(loadings, sample.outcome)))
    assert contrast.sandwich.df == pytest.approx(np.trace(covariance) ** 2 / (covariance**2).sum())


def test_matched_pairs_give_the_paired_t_test():
    outcome = np.random.default_rng(0).normal(size=20_000)
    block, arm = np.divmod(np.arange(20_000), 2)
    effect = effect_of(Sample(outcome, arm, block=block))
    expected = stats.ttest_rel(outcome[1::2], outcome[::2])
    assert (effect.measure.value / effect.se, effect.df) == pytest.approx(
        (expected.statistic, expected.df)
    )


def test_ordinary_data_keep_nearly_the_textbook_interval():
    sample = a_sample(covariates=None)
    groups = sample.outcome[sample.arm == 1], sample.outcome[sample.arm == 0]
    low, high = stats.ttest_ind(*groups, equal_var=False).confidence_interval()
    measure = effect_of(sample).measure
    assert 0.999 < (measure.high - measure.low) / (high - low) < 1.08


@pytest.mark.parametrize("counts", [(0, 400, 0, 300), (6, 400, 0, 300), (500, 500, 0, 500)])
def test_an_arm_without_events_gets_newcombes_interval(counts):
    measure = effect_of(counted(*counts)).measure
    low, high = confint_proportions_2indep(*counts[2:], *counts[:2], method="newcomb")
    assert (measure.low, measure.high) == pytest.approx((low, high), abs=1e-3)


def test_clusters_without_events_count_once_each():
    sample = counted(0, 200, 0, 200)
    assert effect_of(replace(sample, cluster=np.arange(400) // 50)).measure.high > 0.5


def test_p_and_the_relative_effect_agree_with_the_interval():
    luck, seen = np.random.default_rng(0), set()
    for draw in range(200):
        sample = counted(luck.integers(1, 9), 40, luck.integers(12), 25)
        if draw % 2:
            sample = Sample(luck.lognormal(sample.arm / 2), sample.arm, limits=(0, 50))
        [(effect, relative)] = absolute_and_relative(sample)
        excludes_zero = effect.measure.low > 0 or effect.measure.high < 0
        assert (effect.p < 0.05) == excludes_zero
        assert excludes_zero or relative.low is None or relative.low <= 0 <= relative.high
        seen.add(excludes_zero)
    assert seen == {True, False}


def test_relative_risk_is_near_statsmodels_score_interval():
    [(_, relative)] = absolute_and_relative(counted(52, 307, 27, 295))
    expected = confint_proportions_2indep(27, 295, 52, 307, compare="ratio", method="score")
    assert (relative.low + 1, relative.high + 1) == pytest.approx(expected, abs=0.01)


def test_no_share_is_taken_of_a_mean_that_may_be_zero():
    sample = a_sample()
    control = sample.outcome[sample.arm == 0].mean()
    [(_, uncertain)] = absolute_and_relative(
        replace(sample, outcome=sample.outcome - control + 0.01)
    )
    assert uncertain.reason == "the mean under NO_ACTION may be zero"
    assert isinstance(absolute_and_relative(counted(0, 20, 5, 20))[0][1], NotMeasured)


def test_people_with_a_missing_covariate_stay_in():
    sample = a_sample()
    missing = ROWS % 5 == 0
    filled = np.where(missing, 0, sample.covariates[:, 0])
    expected = sm.OLS(sample.outcome, np.c_[sample.arm, filled, missing, ~missing]).fit()
    measure = effect_of(
        replace(sample, covariates=np.c_[np.where(missing, np.nan, filled)])
    ).measure
    assert (measure.n, measure.value) == (120, pytest.approx(expected.params[0]))


def test_useless_covariates_and_large_offsets_change_nothing():
    sample = a_sample(block=ROWS // 7)
    first, second = sample.covariates.T
    useless = [first + second, np.full(120, 0.1), np.full(120, np.nan), sample.block / 3]
    padded = replace(sample, covariates=np.column_stack([first + 1e9, second * 1e-9, *useless]))
    assert effect_of(padded).se == pytest.approx(effect_of(sample).se)


@pytest.mark.parametrize("covariates", [np.c_[2.0 * a_sample().arm], np.eye(120)[:, 1:]])
def test_covariates_that_hide_the_arm_are_left_out_with_a_caveat(covariates):
    measure = effect_of(a_sample(covariates=covariates)).measure
    assert measure.value == effect_of(a_sample(covariates=None)).measure.value
    assert NOT_ADJUSTED in measure.caveat


def test_one_arms_effect_never_leaks_into_anothers():
    block = ROWS // 60
    arm = np.r_[np.repeat([0, 1, 2], [10, 40, 10]), np.repeat([0, 1, 2], [25, 5, 30])]
    effects = intention_to_treat(Sample(9.0 * (arm == 2) * block, arm, 3, block=block))
    assert effects[0].measure.value == 0
    assert UNEQUAL_BLOCKS.format("block") in effects[0].measure.caveat


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"outcome": np.full(120, np.nan)}, "nobody in this arm"),
        ({"arm": np.ones(120, dtype=int)}, "nobody in NO_ACTION"),
        ({"arm": arms(119, 1)}, "an arm has one person"),
        ({"arm": arms(110, 10), "cluster": ROWS // 10}, "an arm has one cluster"),
        ({"block": a_sample().arm}, "no block holds both"),
        ({"outcome": np.full(120, 0.1)}, "does not vary"),
        ({"outcome": 0.3 * a_sample().arm}, "does not vary"),
        ({"arm": ROWS % 2, "block": np.maximum(ROWS, 1)}, "leave no person"),
    ],
)
def test_where_no_interval_is_honest_the_reason_is_given(changes, reason):
    effect = effect_of(a_sample(**changes))
    assert reason in effect.measure.reason
    assert (effect.measure.low, effect.p) == (None, None)


def test_limits_give_a_constant_outcome_an_interval():
    measure = effect_of(a_sample(outcome=np.full(120, 5.0), limits=(0, 10))).measure
    assert -1 < measure.low < 0 < measure.high < 1


def test_heavy_skew_gets_a_caveat():
    sample = scaled_earnings(50, 50, 2.0, 3).draw(np.random.default_rng(0))
    assert SKEWED in effect_of(sample).measure.caveat
    assert SKEWED not in effect_of(a_sample()).measure.caveat


@pytest.mark.filterwarnings("error")
def test_tiny_samples_give_numbers_or_reasons():
    luck = np.random.default_rng(0)
    for draw in range(600):
        n = luck.integers(12)
        outcome, arm, cluster, block, covariate = luck.integers([2, 2, 5, 2, 3], size=(n, 5)).T
        extras = {"cluster": cluster, "block": block, "covariates": np.c_[1.0 * covariate]}
        extras = {name: each for name, each in extras.items() if luck.random() < 0.5}
        sample = Sample(1.0 * outcome, arm, is_binary=draw % 2 == 0, **extras)
        [(effect, relative)] = absolute_and_relative(sample)
        json.dumps(
            [effect.measure.to_json(), effect.se, relative.to_json(), effect.p], allow_nan=False
        )
        assert effect.measure.reason or effect.measure.low < effect.measure.high


@pytest.mark.long
@pytest.mark.parametrize("name", TESTED)
def test_intervals_cover_the_truth_in_awkward_trials(name):
    trial = TESTED[name]
    _, low, high, _ = intervals(trial, DRAWS)
    assert coverage(low, high, trial.truth) >= (0.93 if trial.truth else 0.94)
