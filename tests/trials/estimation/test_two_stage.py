from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support.commands import reference_data

from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Sample
from eba.trials.estimation.two_stage import two_stage


def trial():
    """A direct effect of 1, and a spillover of 2 for each unit of saturation."""
    random = np.random.default_rng(1)
    cluster = np.repeat(np.arange(200), 40)
    saturation = np.array([0, 0.25, 0.75, 1])[cluster % 4]
    arm = (random.random(8000) < saturation).astype(int)
    outcome = random.normal(arm + 2 * saturation) + random.normal(0, 0.2, 200)[cluster]
    return Sample(outcome, arm, cluster=cluster), saturation


def test_the_job_placement_trial_is_reproduced():
    rows = pl.read_csv(reference_data("trials/rct2_jd.csv"), infer_schema_length=None)
    outcome, arm, cluster, saturation = rows["cdd6m", "assigned", "anonale", "pct0"].to_numpy().T
    sample = Sample(outcome, arm.astype(int), cluster=cluster.astype(int), is_binary=True)
    blocks = np.unique(saturation, return_inverse=True)[1]
    direct = intention_to_treat(replace(sample, block=blocks))[0]
    assert (round(direct.measure.value, 4), direct.measure.n) == (0.0069, 13103)
    assert direct.se == pytest.approx(0.0077, abs=1e-4)


@pytest.mark.parametrize("blocked_by_cluster", [False, True])
def test_direct_effects_and_spillover_are_told_apart(blocked_by_cluster):
    sample, saturation = trial()
    found = two_stage(
        replace(sample, block=sample.cluster if blocked_by_cluster else None), saturation
    )
    expected = [
        (found.direct_by_saturation[0.25], 1),
        (found.direct_by_saturation[0.75], 1),
        (found.spillover[0.25], 0.5),
        (found.spillover[0.75], 1.5),
        (found.total[1], 3),
    ]
    for effect, truth in expected:
        assert effect.measure.value == pytest.approx(truth, abs=0.15)
        assert effect.measure.clusters <= 100


def test_spillover_compares_only_the_untreated():
    sample, saturation = trial()
    at = [sample.outcome[(saturation == level) & (sample.arm == 0)].mean() for level in (0, 0.75)]
    assert two_stage(sample, saturation).spillover[0.75].measure.value == pytest.approx(
        at[1] - at[0]
    )


def test_pure_clusters_give_only_what_they_can():
    sample, saturation = trial()
    pure = saturation % 1 == 0
    found = two_stage(sample.where(pure), saturation[pure])
    for effect in (*found.direct_by_saturation.values(), found.spillover[1]):
        assert effect.measure.to_json()["status"] == "NOT_MEASURED"
    assert found.total[1].measure.low > 2


def test_one_cluster_at_a_saturation_gives_no_interval():
    sample, saturation = trial()
    rows = (saturation == 0) | (sample.cluster == 1)
    found = two_stage(sample.where(rows), saturation[rows])
    assert found.spillover[0.25].measure.low is None
    assert found.direct_by_saturation[0.25].measure.low is None
