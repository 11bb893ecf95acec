from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from judges.calibration.designs import DESIGNS, KINDS, Design, coverage, draws_of
from scipy.stats import binomtest, kendalltau
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from eba.stats import classification, ranking
from eba.stats.classification import best_cut, fit_platt
from eba.stats.weighted import labelled, weighted_mean, weighted_rate


@pytest.fixture(params=["equal", "unequal"])
def sample(request):
    rng = np.random.default_rng(0)
    labels = rng.random(200) < 0.3
    weights = rng.choice([1, 2, 7], 200) if request.param == "unequal" else np.ones(200, int)
    first, second = (rng.normal(size=(2, 200)) + labels).round(1)
    return labelled(labels, weights), weights, first, second


def test_values_agree_with_scikit_learn(sample):
    rows, weights, first, second = sample

    def theirs(metric, values):
        return metric(rows.labels, values, sample_weight=weights)

    a, b = first > 0.5, second > 0.5
    pairs = [
        (classification.precision(a, rows), theirs(metrics.precision_score, a)),
        (classification.recall(a, rows), theirs(metrics.recall_score, a)),
        (classification.f1(a, rows), theirs(metrics.f1_score, a)),
        (classification.kappa(a, rows), theirs(metrics.cohen_kappa_score, a)),
        (ranking.weighted_auroc(first, rows), theirs(metrics.roc_auc_score, first)),
        (
            classification.f1_difference(a, b, rows),
            theirs(metrics.f1_score, a) - theirs(metrics.f1_score, b),
        ),
        (
            ranking.auroc_difference(first, second, rows),
            theirs(metrics.roc_auc_score, first) - theirs(metrics.roc_auc_score, second),
        ),
    ]
    for ours, expected in pairs:
        assert ours.value == pytest.approx(expected)
        assert ours.low < ours.value < ours.high


def test_tau_is_scipys_with_each_row_repeated_by_its_weight(sample):
    rows, weights, first, second = sample
    expected = kendalltau(first.repeat(weights), second.repeat(weights)).statistic
    assert ranking.kendall_tau(first, second, rows).value == pytest.approx(expected)


def test_platt_scaling_agrees_with_scikit_learn(sample):
    rows, _, scores, _ = sample
    model = FrozenEstimator(LogisticRegression().fit(scores[:, None], rows.labels))
    scaled = CalibratedClassifierCV(model, method="sigmoid")
    with pytest.warns(UserWarning, match="sample_weight"):
        scaled.fit(scores[:, None], rows.labels, sample_weight=rows.weights)
    expected = scaled.predict_proba(scores[:, None])[:, 1]
    assert fit_platt(scores, rows).probabilities(scores) == pytest.approx(expected, abs=1e-4)


def test_the_threshold_has_the_best_f1_among_those_that_clear_the_minimums():
    scores, rows = np.arange(8.0).repeat(100), labelled(np.repeat([0, 1, 0, 1, 1, 0, 1, 1], 100))
    assert best_cut(scores, rows).threshold == 1
    assert best_cut(scores, rows, min_precision=0.78).threshold == 3
    # At 3 the precision is exactly 0.8, which leaves no room.
    assert best_cut(scores, rows, min_precision=0.8).threshold == 6
    assert best_cut(scores, rows, min_precision=1).threshold == 6
    assert best_cut(scores, rows, min_recall=1).threshold == 1
    assert best_cut(scores, rows, min_precision=0.8, min_recall=0.8).meets_minimums
    nearest = best_cut(scores, rows, min_precision=0.95, min_recall=0.5)
    assert (nearest.threshold, nearest.recall, nearest.meets_minimums) == (6, 0.4, False)


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_with_equal_weights_both_intervals_are_clopper_pearson(hits):
    rows = labelled(np.arange(20) < hits)
    expected = binomtest(hits, 20).proportion_ci(0.99)
    mean = weighted_mean(rows.labels.astype(float), rows, (0, 1), 0.005)
    for ours in (weighted_rate(rows.labels, rows, 0.005), mean):
        assert (ours.low, ours.high) == pytest.approx(tuple(expected), abs=1e-9)


def test_a_balanced_sample_that_met_no_miss_does_not_claim_a_high_recall():
    flagged = np.arange(100) < 50
    rows = replace(labelled(flagged, np.where(flagged, 1, 19)), drawn_by_score=True)
    assert classification.recall(flagged, rows).low < 0.5
    assert classification.precision(flagged, rows).low > 0.9


def test_copies_within_a_cluster_add_no_certainty(sample):
    rows, weights, first, second = sample
    copies = labelled(rows.labels.repeat(4), weights.repeat(4), np.arange(200).repeat(4))
    rating = rows.labels - 0.5
    for name, (estimate, _) in KINDS.items():
        once = estimate(rows, rating, first, second)
        again = estimate(copies, *(each.repeat(4) for each in (rating, first, second)))
        assert again.high - again.low > 0.85 * (once.high - once.low), name


def test_a_difference_of_auroc_has_delongs_width():
    rows, _, first, second = Design(1000, 0.3).draw(np.random.default_rng(0))

    def placements(scores):
        wins = scores[rows.labels, None] > scores[~rows.labels]
        return wins.mean(axis=1), wins.mean(axis=0)

    pairs = zip(placements(first), placements(second), strict=True)
    error = np.sqrt(sum(np.var(a - b, ddof=1) / len(a) for a, b in pairs))
    found = ranking.auroc_difference(first, second, rows)
    assert found.high - found.low == pytest.approx(3.92 * error, rel=0.01)


def test_judges_never_seen_to_differ_may_still_differ():
    scores = np.arange(100.0)
    found = ranking.auroc_difference(scores, scores, labelled(scores >= 90))
    assert found.low < -0.1 < 0.1 < found.high


def test_one_cluster_gives_a_reason_and_no_interval(sample):
    rows, weights, first, second = sample
    together = labelled(rows.labels, weights, np.zeros(200))
    for estimate, _ in KINDS.values():
        found = estimate(together, rows.labels - 0.5, first, second)
        assert found.low is None
        assert "cluster" in found.reason


@cache
def draws(design):
    return draws_of(DESIGNS[design])


# tests/judges/calibration/simulate.py runs every kind on every design.
@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "design"),
    [
        ("recall", "balanced"),
        ("f1", "small"),
        ("kappa", "small"),
        ("kappa", "sparse"),
        ("kappa", "balanced"),
        ("brier", "small"),
        ("brier", "sparse"),
        ("brier", "clustered"),
        ("auroc", "balanced"),
        ("tau", "small"),
        ("tau, yes/no", "balanced"),
        ("f1 difference", "sparse"),
        ("auroc difference", "small"),
        ("auroc difference", "sparse"),
    ],
)
def test_the_interval_covers(kind, design):
    coverage(kind, DESIGNS[design], draws(design)).require(no_interval=0.05)
