from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from eba.trials.estimation.attrition import attrition
from eba.trials.estimation.micro_randomised import micro_randomised
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Sample
from eba.trials.estimation.sequential import always_valid


def trial(n=400, effect=0.0, lost=(0.05, 0.2), **more):
    random = np.random.default_rng(1)
    arm = np.arange(n) % 2
    outcome = random.normal(effect * arm)
    outcome[random.random(n) < np.array(lost)[arm]] = np.nan
    return Sample(outcome, arm, **more)


def analysed(sample):
    (effect,) = intention_to_treat(sample)
    return effect, attrition(sample, 1, effect)


def seen(sample, arm):
    return sample.observed().outcome[sample.observed().arm == arm]


def extreme_mean(values, kept, side):
    """By linear programming: the most extreme mean of any `kept` of the values."""
    best = linprog(-side * values, A_eq=[np.ones(len(values))], b_eq=[kept], bounds=(0, 1))
    return -side * best.fun / kept


@pytest.mark.parametrize("kind", [np.asarray, np.round, lambda y: np.heaviside(y - 1, 0)])
@pytest.mark.parametrize("lost", [(0.05, 0.2), (0.3, 0.1)])
def test_trimmed_bounds_are_the_extremes_that_the_data_allow_also_with_ties(kind, lost):
    sample = trial(lost=lost)
    sample = replace(sample, outcome=kind(sample.outcome))
    control, treated = seen(sample, 0), seen(sample, 1)
    _, found = analysed(sample)
    sizes = (len(control), len(treated))
    kept = min(sizes)
    expected = [extreme_mean(treated, kept, s) - extreme_mean(control, kept, -s) for s in (-1, 1)]
    assert [found.lee.lower, found.lee.upper] == pytest.approx(expected)
    assert found.difference.value == pytest.approx((sizes[0] - sizes[1]) / 200)


def test_the_worst_case_fills_gaps_with_the_limits_and_needs_them():
    sample = trial()
    assert "limits" in analysed(sample)[1].worst_case.reason
    bounds = analysed(replace(sample, limits=(-5, 4)))[1].worst_case
    for end, fills in ((bounds.lower, (4, -5)), (bounds.upper, (-5, 4))):
        filled = np.where(np.isnan(sample.outcome), np.array(fills)[sample.arm], sample.outcome)
        assert end == pytest.approx(filled[1::2].mean() - filled[::2].mean())


def test_copying_each_row_within_its_cluster_does_not_narrow_the_interval():
    sample = trial()
    rows = np.repeat(np.arange(400), 5)
    copied = Sample(sample.outcome[rows], sample.arm[rows], cluster=rows)
    assert vars(analysed(copied)[1].lee) == pytest.approx(vars(analysed(sample)[1].lee), rel=0.01)


def test_bounds_surround_the_adjusted_effect_and_a_good_covariate_tightens_them():
    sample = trial()
    before = np.nan_to_num(sample.outcome) + np.random.default_rng(2).normal(0, 0.3, 400)
    before[:9] = np.nan
    effect, found = analysed(replace(sample, covariates=before[:, None]))
    lee, plain = found.lee, analysed(sample)[1].lee
    assert lee.low < lee.lower < effect.measure.value < lee.upper < lee.high
    assert lee.upper - lee.lower < (plain.upper - plain.lower) / 2


@pytest.mark.parametrize("is_micro", [False, True])
def test_loss_that_follows_the_chance_of_treatment_is_not_taken_for_unequal_loss(is_micro):
    row = np.arange(4000)
    block = row // 2000
    probability = np.array([0.2, 0.8])[block]
    arm = (row % 5 < probability * 5).astype(int)
    outcome = np.random.default_rng(3).normal(5 * block + arm)
    outcome[(block == 1) & (row // 5 % 4 == 0)] = np.nan
    if is_micro:
        sample = Sample(outcome, arm, cluster=row // 20)
        (effect,) = micro_randomised(sample, probability, row >= 0)
        found = attrition(sample, 1, effect, probability)
    else:
        effect, found = analysed(Sample(outcome, arm, block=block))
    assert found.difference.value == pytest.approx(0, abs=1e-9)
    assert found.lee.upper - found.lee.lower == pytest.approx(0, abs=1e-6)


def test_an_interim_interval_stays_wide():
    sample = trial()
    effect, final = analysed(sample)
    interim = attrition(sample, 1, effect, look=lambda each: always_valid(each, 400, 800))
    assert interim.lee.lower - interim.lee.low > 1.5 * (final.lee.lower - final.lee.low)
    assert interim.sensitivity.p >= final.sensitivity.p


def test_other_arms_play_no_part():
    sample = trial()
    three = Sample(np.r_[sample.outcome, [np.nan] * 50], np.r_[2 * sample.arm, [1] * 50], arms=3)
    effect, found = analysed(sample)
    assert attrition(three, 2, effect) == found


def test_with_nothing_missing_the_bounds_are_the_effect():
    effect, found = analysed(trial(lost=(0, 0)))
    assert (found.lee.low, found.lee.high) == (effect.measure.low, effect.measure.high)
    assert found.lee.lower == found.lee.upper == effect.measure.value


def test_an_arm_with_no_outcomes_has_no_bounds():
    _, found = analysed(trial(lost=(0, 1)))
    assert found.difference.value == pytest.approx(1)
    assert found.lee.to_json()["status"] == "NOT_MEASURED"


def test_no_events_still_give_an_interval():
    sample = trial(is_binary=True)
    _, found = analysed(replace(sample, outcome=sample.outcome * 0))
    assert -1 < found.worst_case.low < found.lee.low < 0 < found.lee.high < found.worst_case.high
