import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestIndPower
from support.trial_designs import Dropout, as_planned, rates
from support.trials import a_plan, write_plan

from eba.core.estimate import Estimate
from eba.trials.estimation.sample import Effect
from eba.trials.estimation.sequential import always_valid
from eba.trials.plans.power import sizing

DRAWS = 5000
AT_RANDOM = {"dropout_delta": 0}
VILLAGES = {"kind": "cluster", "assigned_by": "village"}


def sized(size=None, power=(), analysis=(), **overrides):
    analysis = {"planned_size": size, **dict(analysis)}
    return sizing(a_plan(power={"sd": 1, **dict(power)}, analysis=analysis, **overrides)).to_json()


def shares(size, benefit, rate, better="higher", **power):
    primary = {"kind": "yes_no", "smallest_benefit": benefit, "better": better}
    return sized(size, {"sd": None, "control_rate": rate, **power}, primary=primary)


@pytest.mark.parametrize("benefit", [0.1, 0.5, 1.5])
def test_sizes_are_those_of_the_two_sample_t_test(benefit):
    each = np.ceil(TTestIndPower().solve_power(benefit, alpha=0.05, power=0.8))
    assert sized(primary={"smallest_benefit": benefit})["needed"]["people"] == 2 * each


def test_shares_match_the_examples_in_the_manual_of_r():
    """Those of power.prop.test."""
    result = shares(100, 0.25, 0.5, power=0.9)
    assert result["needed"]["people"] == 2 * 77
    assert result["planned"]["power"] == pytest.approx(0.740, abs=5e-4)
    assert result["planned"]["smallest_detectable"] == pytest.approx(0.8026 - 0.5, abs=1e-4)


def test_the_direction_of_a_share_matters():
    assert shares(400, 0.1, 0.2, "lower") == shares(400, 0.1, 0.8) != shares(400, 0.1, 0.2)


def test_equal_clusters_are_a_t_test_of_their_means():
    result = sized(160, {"icc": 0.1, "cluster_size": 20}, design=VILLAGES)
    expected = TTestIndPower().power(0.5 / (0.1 + 0.9 / 20) ** 0.5, 4, 0.025, alternative="larger")
    assert result["planned"]["power"] == pytest.approx(expected, abs=1e-4)
    assert result["design_effect"] == 2.9


def test_simulated_power_with_unequal_arms_attrition_take_up_and_a_covariate():
    arms = [{"name": n, "probability": p} for n, p in [("NO_ACTION", 0.5), ("a", 0.3), ("b", 0.2)]]
    result = sized(
        500, {"attrition": 0.2, "compliance": 0.7, "r_squared": 0.36}, AT_RANDOM, arms=arms
    )
    random = np.random.default_rng(1)
    control, treated = (random.normal(0, 0.8, (DRAWS, size)) for size in (200, 80))
    treated += 0.5 * (random.random(treated.shape) < 0.7)
    p = stats.ttest_ind(treated, control, axis=1, equal_var=False).pvalue
    assert np.mean(p < 0.05 / 2) == pytest.approx(result["planned"]["power"], abs=0.02)


def test_simulated_power_with_unequal_clusters():
    assumed = {"icc": 0.1, "cluster_size": 20, "cluster_size_cv": 0.5, "attrition": 0.2}
    result = sized(480, assumed, AT_RANDOM, design=VILLAGES)
    random = np.random.default_rng(2)
    sizes = random.binomial(random.gamma(4, 5, (DRAWS, 2, 12)).round().astype(int), 0.8).clip(1)
    means = random.normal([[0], [0.5]], np.sqrt(0.1 + 0.9 / sizes))
    weights = sizes / sizes.sum(axis=2, keepdims=True)
    arms = (weights * means).sum(axis=2)
    variance = ((weights * (means - arms[..., None])) ** 2 / (1 - weights)).sum(axis=(1, 2))
    df = (1 / (weights**2).sum(axis=2) - 1).sum(axis=1)
    shown = arms[:, 1] - arms[:, 0] > stats.t.isf(0.025, df) * np.sqrt(variance)
    assert shown.mean() == pytest.approx(result["planned"]["power"], abs=0.03)


@pytest.mark.long
@pytest.mark.parametrize(
    "trial",
    [
        Dropout(effect=0.4, lost=0.02),
        Dropout(effect=0.5, lost=0.1),
        Dropout(effect=0.3, rate=0.3, lost=0.25),
    ],
)
def test_the_planned_power_is_that_of_the_verdict(trial):
    trial, promised = as_planned(trial)
    assert rates(trial, draws=2000)["verdict"] == pytest.approx(promised, abs=0.05)


def test_a_benefit_that_dropout_could_explain_at_any_size_is_said_to_be(eba):
    plan = write_plan(power={"sd": 2, "attrition": 0.3}, analysis={"planned_size": 10**6})
    assert "No size is enough" in eba("trial", "plan", plan).text
    power = eba("trial", "plan", plan, "--json").json["power"]
    assert (power["needed"]["people"], power["planned"]["power"]) == (None, 0)
    # Both arms' lost 30%, each half of a standard deviation of 2 away.
    assert power["needed"]["smallest_at_any_size"] == pytest.approx(0.6, abs=0.001)
    complete = TTestIndPower().solve_power(0.25, alpha=0.05, power=0.8)
    at_random = power["needed_without"]["the allowance for dropout"]
    assert at_random == pytest.approx(2 * complete / 0.7, abs=2)


def test_interim_looks_are_priced_by_the_interval_that_the_analysis_uses():
    result = sized(250, analysis={"interim_looks": True})
    se = (4 / 250) ** 0.5
    half = stats.t.isf(0.025, 248) * se
    shown = 0
    for value in np.random.default_rng(3).normal(0.5, se, DRAWS):
        usual = Estimate(value=value, low=value - half, high=value + half, n=250, method="t")
        shown += always_valid(Effect(usual, se, 248), 250, 250).measure.low > 0
    assert shown / DRAWS == pytest.approx(result["planned"]["power"], abs=0.02)
    assert result["needed"]["people"] > result["needed_without"]["interim looks"] == 128


def test_the_smallest_detectable_benefit_has_the_wanted_power():
    assumed = {"icc": 0.05, "cluster_size": 30, "compliance": 0.6}
    benefit = sized(600, assumed, design=VILLAGES)["planned"]["smallest_detectable"]
    again = sized(600, assumed, design=VILLAGES, primary={"smallest_benefit": benefit})
    assert again["planned"]["power"] == pytest.approx(0.8, abs=1e-3)


def test_one_cluster_an_arm_has_no_power():
    planned = sized(1000, {"icc": 0.01, "cluster_size": 500}, design=VILLAGES)["planned"]
    assert planned == {"people": 1000, "power": 0, "smallest_detectable": None}


def test_a_huge_benefit_still_needs_two_people_an_arm():
    assert sized(primary={"smallest_benefit": 1e6})["needed"]["people"] == 4


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({}, "power.sd"),
        ({"design": VILLAGES, "power": {"sd": 1}}, "power.icc or power.cluster_size"),
        ({"design": {"kind": "micro_randomised"}, "power": {"sd": 1}}, "no formula here fits"),
        ({"power": {"sd": 1e9}}, "ten billion"),
    ],
)
def test_power_that_cannot_be_known_is_not_measured(eba, overrides, said):
    done = eba("trial", "plan", write_plan(**overrides))
    assert done.code == 0
    assert "NOT_MEASURED" in done.text
    assert said in done.text


def test_too_small_a_plan_is_said_to_be(eba):
    done = eba("trial", "plan", write_plan(power={"sd": 1}, analysis={"planned_size": 40}))
    assert "Assign 128 people" in done.text
    assert "too small" in done.text
