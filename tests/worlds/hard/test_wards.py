import numpy as np
import pytest
import statsmodels.api as sm
from support.hard_worlds import situations

from eba.worlds.hard import wards
from eba.worlds.hard.designs.housing import DESIGN
from eba.worlds.hard.kernels import layout as at


@pytest.fixture(scope="module")
def records():
    """Many investigations of one group, and what each remedy truly adds to its recoveries."""
    (of,) = situations("housing-hard", 1)
    tables, state = of.world.tables, of.begin()
    sizes = state.arrays["sizes"][:, 0]
    rows = np.vstack([wards.report(tables, state.luck, month, 0, sizes) for month in range(40)])
    truth = [
        sum(sizes[t] for t in terms if tables.effects[t].path[1] == "sound") * 100 / at.SURE
        for terms in tables.terms_of[:-1]
    ]
    return rows[:, 3:12] / 100, rows[:, :3], rows[:, -1], np.array(truth)


def test_adjusting_for_the_confounders_and_the_other_programmes_gives_the_true_effects(records):
    uptake, confounders, recoveries, truth = records
    fit = sm.OLS(recoveries, np.column_stack([uptake, confounders])).fit()
    assert np.abs((fit.params[:9] - truth) / fit.bse[:9]).max() < 3.5
    assert fit.scale**0.5 == pytest.approx(DESIGN.ward_errors["recoveries"], rel=0.1)


def test_the_raw_association_is_far_from_them(records):
    uptake, _, recoveries, truth = records
    raw = np.array([np.polyfit(each, recoveries, 1)[0] for each in uptake.T])
    assert np.abs(raw - truth).mean() > 15


def test_leaving_out_the_confounders_misleads_even_with_all_the_programmes(records):
    uptake, _, recoveries, truth = records
    fit = sm.OLS(recoveries, uptake).fit()
    assert np.abs((fit.params - truth) / fit.bse).max() > 6
