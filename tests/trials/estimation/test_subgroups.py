import numpy as np
import pytest
from scipy import stats

from eba.core.estimate import NotMeasured
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Sample
from eba.trials.estimation.subgroups import by_subgroup

ROWS = np.arange(2000)


def test_each_subgroup_is_its_own_trial_and_their_difference_is_tested():
    arm, group = ROWS % 2, ROWS // 1000
    sample = Sample(np.random.default_rng(0).normal(size=2000) + 0.2 * arm * group, arm)
    found = by_subgroup(sample, group, 1)
    one, other = found.effects
    assert [other] == intention_to_treat(sample.where(group == 1))
    z = (one.measure.value - other.measure.value) / np.hypot(one.se, other.se)
    assert stats.norm.isf(found.p_of_difference / 2) == pytest.approx(abs(z), rel=0.02)


def test_luck_that_subgroups_share_in_a_cluster_cancels():
    luck = np.random.default_rng(0)
    cluster, group = ROWS // 20, ROWS % 2
    arm = cluster % 2
    outcome = 2 * luck.normal(size=100)[cluster] + luck.normal(size=2000) + 0.6 * arm * group
    found = by_subgroup(Sample(outcome, arm, cluster=cluster), group, 1)
    assert found.effects[0].measure.high > found.effects[1].measure.value
    assert found.p_of_difference < 0.01


def test_an_empty_subgroup_is_not_measured_and_leaves_nothing_to_compare():
    sample = Sample(np.random.default_rng(0).normal(size=2000), ROWS % 2)
    found = by_subgroup(sample, np.where(ROWS < 100, -1, 1), 1)
    assert isinstance(found.effects[0].measure, NotMeasured)
    assert found.effects[1].measure.n == 1900
    assert found.p_of_difference is None
