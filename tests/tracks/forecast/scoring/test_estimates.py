import numpy as np
import pytest
from scipy import stats
from support import samples
from support.forecasts import OPTIONS, case, predictions, scored
from support.interval_checks import SAMPLES, performance
from support.textbook import paired_t

from eba import Estimate
from eba.tracks.forecast.scoring.estimates import FROM_BASELINE, verdict

BASELINE = Estimate(value=1, n=1, method="mean", reason="it only sets what a tie is")


@pytest.mark.long
@pytest.mark.parametrize(
    ("metric", "draw", "groups"),
    [
        ("tvd", samples.two_tvds, 10),
        ("brier", samples.two_briers, 20),
        ("causal_mae", samples.two_errors, 10),
        ("causal_mae", samples.errors_on_skewed_effects, 20),
    ],
)
def test_few_groups_are_covered_at_near_a_t_intervals_width(metric, draw, groups):
    random, clusters = np.random.default_rng(1), np.arange(groups)
    drawn = [draw(clusters, random) for _ in range(SAMPLES)]
    ours, textbook = (
        performance((method(*pair, clusters) for pair in drawn), samples.DIFFERENCES[draw])
        for method in (FROM_BASELINE[metric], paired_t)
    )
    assert ours.require().width <= 1.3 * textbook.width


def test_denying_a_rare_event_is_not_better_where_none_has_happened_yet():
    for groups in (5, 20, 60):
        found = FROM_BASELINE["brier"](
            np.full(groups, 0.05**2), np.zeros(groups), np.arange(groups)
        )
        # The exact upper limit for the events' rate, turned into a difference of Brier scores.
        rate = stats.binomtest(0, groups).proportion_ci().high
        assert found.high == pytest.approx(rate * 0.1 - 0.05**2, rel=0.02)
        assert verdict(found, BASELINE, "brier")[0] == "inconclusive"


@pytest.mark.parametrize("questions", [12, 29, 30])
def test_a_clear_gain_is_better_on_either_side_of_30_questions(eba, questions):
    def question(n):
        lead = 0.02 + n % 7 / 200
        shares = dict(zip(OPTIONS, (1 / 3 + lead, 1 / 3, 1 / 3 - lead), strict=True))
        return case(n, group_id=f"g{n}", answers={"shares": shares})

    suite = [question(n) for n in range(questions)]
    baselines = scored(eba, suite, predictions(suite), "--json").forecast["baselines"]
    tvd = baselines["uniform"]["tvd"]
    assert (tvd["difference"]["clusters"], tvd["verdict"]) == (questions, "better")


def test_the_groups_that_a_gain_in_regret_needs_fall_as_its_evidence_grows():
    def needed(t):
        for groups in range(2, 500):
            gain = Estimate(
                value=-t, low=-t - 2, high=-t + 2, n=groups, clusters=groups, method="mean"
            )
            if verdict(gain, BASELINE, "regret")[0] == "better":
                return groups
        return None

    sizes = [needed(t) for t in (2.2, 3, 4, 6, 1000)]
    assert sizes == sorted(set(sizes), reverse=True)
    # The first size at which a one-in-twenty catastrophe is missed under 2.5% of the time.
    assert 0.95 ** sizes[-1] <= 0.025 < 0.95 ** (sizes[-1] - 1)


@pytest.mark.parametrize("metric", FROM_BASELINE)
def test_a_copy_of_the_baseline_and_no_rows_give_reasons(metric):
    same = np.array([0.1, 0.3, 0.2])
    assert "identical" in FROM_BASELINE[metric](same, same, np.arange(3)).reason
    assert FROM_BASELINE[metric](same[:0], same[:0], np.arange(0)).value is None


def test_two_groups_that_agree_are_no_finding():
    found = FROM_BASELINE["causal_mae"](np.array([0.1, 0.2]), np.array([0.05, 0.151]), np.arange(2))
    assert verdict(found, BASELINE, "causal_mae")[0] == "inconclusive"
