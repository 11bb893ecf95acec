import numpy as np
import pytest
from scipy.special import ndtr
from statsmodels.stats.multitest import multipletests

from eba.core.estimate import Estimate
from eba.trials.analysis.verdicts import Finding, adjust, holm
from eba.trials.estimation.attrition import Sensitivity
from eba.trials.estimation.sample import Effect


def judged(roles, zs):
    findings = []
    for role, z in zip(roles, zs, strict=True):
        estimate = Estimate(value=z, low=z - 1.959964, high=z + 1.959964, n=100, method="z")
        effect = Effect(estimate, 1.0, None, 2 * ndtr(-abs(z)))
        findings.append(Finding(effect, "lower" if role in ("harm", "cost") else "higher", role))
    adjust(findings)
    return findings


def test_holm_agrees_with_statsmodels():
    ps = np.random.default_rng(0).random(12) ** 3
    assert holm(list(ps)) == pytest.approx(multipletests(ps, method="holm")[1])


@pytest.mark.parametrize(("arms", "primary"), [(2, 0), (1, 6)])
def test_any_false_verdict_is_rare_with_many_comparisons(arms, primary):
    roles = (["primary"] * arms) + ["harm", "harm", "cost", "secondary", "subgroup"]
    truth = np.array([primary if role == "primary" else 0 for role in roles])
    draws = np.random.default_rng(1).normal(truth, size=(5000, len(roles))).tolist()
    first_null = arms if primary else 0
    wrong = [any(f.verdict != "inconclusive" for f in judged(roles, z)[first_null:]) for z in draws]
    assert 0.02 < np.mean(wrong) < 0.06


def test_secondary_outcomes_hide_neither_a_harm_nor_the_primary_benefit():
    few = judged(["primary", "harm"], [2.0, 2.3])
    many = judged(["primary", "harm"] + ["secondary"] * 30, [2.0, 2.3] + [0.1] * 30)
    assert [each.verdict for each in many[:2]] == ["benefit", "harm"]
    assert [each.adjusted_p for each in many[:2]] == [each.adjusted_p for each in few]


def test_a_secondary_outcome_needs_more_evidence_where_the_primary_shows_nothing():
    verdicts = [judged(["primary", "secondary"], z)[1] for z in ([3, 2.5], [1, 2.5], [1, 3])]
    assert [each.verdict for each in verdicts] == ["benefit", "inconclusive", "benefit"]
    assert "chance" in verdicts[1].withheld


def test_the_correction_for_many_comparisons_comes_after_the_allowance_for_dropout():
    def withheld(arms):
        findings = judged(["primary"] * arms, [5.0] + [0.1] * (arms - 1))
        findings[0].dropout = Sensitivity(1, (2.9, 2.9), 0.5, p=0.036, tipping_point=0.52)
        adjust(findings)
        return findings[0].withheld

    assert withheld(1) is None
    assert "dropout could explain it, given how many" in withheld(2)
