from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from statsmodels.genmod.generalized_estimating_equations import GEE
from support.commands import reference_data
from support.trial_designs import EIGHT, Moments, rates

from eba.trials.estimation.micro_randomised import micro_randomised
from eba.trials.estimation.sample import Sample


def trial(people=12, each=30):
    """Effects of 1 and -1. The moments that go well anyway are the likelier to be treated."""
    random = np.random.default_rng(1)
    n = people * each
    good = random.integers(2, size=n)
    chances = np.array([[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]])[good]
    arm = (random.random((n, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    outcome = random.normal(3 * good + np.array([0, 1, -1])[arm])
    return Sample(outcome, arm, 3, np.arange(n) // each), chances, np.ones(n, dtype=bool)


def test_the_published_heartsteps_figures_are_reproduced():
    path = reference_data("trials/mrt_mimic_heartsteps_SYNTHETIC.csv")
    rows = {column.name: column.to_numpy() for column in pl.read_csv(path)}
    sample = Sample(
        rows["logstep_30min"],
        rows["intervention"].astype(int),
        cluster=rows["userid"],
        covariates=rows["logstep_pre30min"][:, None],
    )
    (effect,) = micro_randomised(sample, rows["rand_prob"], rows["avail"] == 1)
    found = effect.measure
    assert (round(found.value, 3), round(effect.se, 4), found.n) == (0.157, 0.0622, 6254)


def test_several_arms_agree_with_statsmodels_bias_reduced_errors():
    sample, chances, available = trial()
    design = np.column_stack([sample.arm == 1, sample.arm == 2, np.ones(360)])
    root = chances[np.arange(360), sample.arm] ** -0.5
    fit = GEE(root * sample.outcome, root[:, None] * design, sample.cluster).fit(
        cov_type="bias_reduced"
    )
    effects = micro_randomised(sample, chances, available)
    assert [effect.measure.value for effect in effects] == pytest.approx(fit.params[:2])
    assert [effect.se for effect in effects] == pytest.approx(fit.bse[:2])


def test_treating_the_good_moments_more_often_is_not_an_effect():
    effects = micro_randomised(*trial(200, 100))
    assert [effect.measure.value for effect in effects] == pytest.approx([1, -1], abs=0.1)


def test_moments_that_were_unavailable_or_not_randomised_play_no_part():
    sample, chances, available = trial()
    rest = np.arange(360) >= 20
    expected = micro_randomised(sample.where(rest), chances[rest], available[rest])
    available[:10], chances[10:20] = False, [1, 0, 0]
    assert micro_randomised(sample, chances, available) == expected


@pytest.mark.long
def test_eight_unequal_people_are_covered():
    assert rates(Moments(sizes=EIGHT, spread=0.5, tilt=0.2))["covers"] >= 0.93


def test_no_events_give_an_interval_and_a_constant_number_gives_a_reason():
    sample, *rest = trial()
    flat = replace(sample, outcome=np.zeros(360))
    assert "no variation" in micro_randomised(flat, *rest)[0].measure.reason
    found = micro_randomised(replace(flat, is_binary=True), *rest)[0].measure
    assert found.low < -0.01 < 0.01 < found.high


def test_too_little_data_gives_reasons():
    assert "too few people" in micro_randomised(*trial(people=2))[0].measure.reason
    sample, chances, _ = trial()
    first, second = micro_randomised(sample, chances, sample.arm != 1)
    assert first.measure.value is None
    assert second.measure.low is not None
