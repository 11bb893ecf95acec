import math
from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from support import samples
from support.interval_checks import REQUIRED, SAMPLES, performance

from eba import EbaError, NotMeasured
from eba.stats.ranking import auroc, rank_correlation

LAYOUTS = {
    "100": [1] * 100,
    "100 in 10 unequal": [2, 3, 4, 5, 6, 8, 10, 14, 18, 30],
    "1000 in 20": [50] * 20,
}


def simulated(estimate, truth, layout):
    """`estimate` gets a source of normal numbers that correlate by 0.3 within a cluster."""
    clusters = samples.labels(LAYOUTS[layout])
    normal = partial(samples.normal, clusters, np.random.default_rng(1))
    return performance((estimate(normal, clusters) for _ in range(SAMPLES)), truth)


@pytest.mark.long
@pytest.mark.parametrize("layout", LAYOUTS)
def test_auroc_covers_a_high_area_with_a_rarer_class(layout):
    threshold, gap = stats.norm.ppf(0.2), stats.norm.ppf(0.9) * math.sqrt(2)

    def estimate(normal, clusters):
        labels = normal() < threshold
        return auroc(normal() + gap * labels, labels, clusters)

    found = simulated(estimate, 0.9, layout)
    found.require(REQUIRED / (1 - found.no_interval), no_interval=0.002)


@pytest.mark.parametrize("positives", [5, 10, 30])
def test_auroc_covers_a_judge_that_ranks_a_few_positives_last(positives):
    rows, counts = np.arange(100), np.arange(positives + 1)
    found = [auroc(np.where(rows < k, -1000, -rows), rows < positives, rows) for k in counts]
    for area in np.linspace(0.5, 0.995, 100):
        holds = [each.low <= area <= each.high for each in found]
        assert stats.binom.pmf(counts, positives, 1 - area) @ holds >= REQUIRED


@pytest.mark.long
@pytest.mark.parametrize("layout", LAYOUTS)
def test_rank_correlation_covers(layout):
    def estimate(normal, clusters):
        x = normal()
        return rank_correlation(x, 0.6 * x + 0.8 * normal(), clusters)

    simulated(estimate, 6 / math.pi * math.asin(0.3), layout).require()


@pytest.fixture
def tied():
    random = np.random.default_rng(0)
    x = random.integers(0, 6, 300)
    return x, x + random.integers(0, 9, 300), random.integers(0, 100, 300)


def test_values_agree_with_scikit_learn_and_scipy_despite_ties(tied):
    x, y, clusters = tied
    assert auroc(x, y > 7, clusters).value == pytest.approx(roc_auc_score(y > 7, x))
    assert rank_correlation(x, y, clusters).value == pytest.approx(stats.spearmanr(x, y)[0])


def test_rank_correlations_margin_is_a_brute_force_jackknifes(tied):
    x, y, clusters = np.repeat(tied[0], 3), np.repeat(tied[1], 3), np.arange(900) // 3
    left_out = [stats.spearmanr(x[clusters != each], y[clusters != each])[0] for each in range(300)]
    margin = stats.t.ppf(0.975, 299) * np.arctanh(left_out).std() * math.sqrt(299)
    found = rank_correlation(x, y, clusters)
    assert math.atanh(found.high) - math.atanh(found.value) == pytest.approx(margin, rel=0.02)


def test_row_order_and_labels_do_not_matter(tied):
    x, y, clusters = tied
    names = [f"c{each}" for each in clusters[::-1]]
    assert auroc(x[::-1], y[::-1] > 7, names) == auroc(x, y > 7, clusters)
    assert rank_correlation(x[::-1], y[::-1], names) == rank_correlation(x, y, clusters)


def test_perfect_separation_and_complete_ties_keep_a_width():
    labels, clusters = np.arange(40) < 10, np.arange(40) // 2
    right, wrong = auroc(labels, labels, clusters), auroc(~labels, labels, clusters)
    assert (right.low, right.high) == pytest.approx((0.025 ** (1 / 5), 1))
    assert (wrong.low, wrong.high) == pytest.approx((0, 1 - right.low))
    tied = auroc(np.ones(40), labels, clusters)
    assert tied.low < tied.value == 0.5 < tied.high


@pytest.mark.parametrize("positives", [5, 10, 30])
def test_one_pair_out_of_order_hardly_moves_the_lower_bound(positives):
    rows = np.arange(100)
    swapped = np.where(rows == positives - 1, rows + 1.5, rows)
    perfect, nearly = (auroc(-scores, rows < positives, rows) for scores in (rows, swapped))
    assert perfect.low == pytest.approx(nearly.low, abs=0.005)


def test_degenerate_samples_give_reasons():
    rows = list(range(6))
    assert isinstance(auroc([], [], []), NotMeasured)
    assert isinstance(auroc(rows, [1] * 6, rows), NotMeasured)
    assert isinstance(rank_correlation([], [], []), NotMeasured)
    assert isinstance(rank_correlation(rows, [1] * 6, rows), NotMeasured)
    assert "one cluster" in auroc(rows, [0, 1, 0, 0, 0, 0], rows).reason
    assert "match exactly" in rank_correlation(rows, rows[::-1], rows).reason
    assert "fewer than four" in rank_correlation(rows, [1, 0, 2, 3, 4, 5], [0, 1, 2] * 2).reason


def test_bad_input_is_named():
    with pytest.raises(EbaError, match=r"labels\[1\] is 2"):
        auroc([1, 2], [0, 2], [1, 2])
    with pytest.raises(EbaError, match="x and y must be equally long"):
        rank_correlation([1, 2], [0], [1, 2])


@pytest.mark.parametrize("count", [5, 10, 30])
def test_in_clusters_the_lower_bound_starts_at_a_perfect_rankings_and_never_passes_it(count):
    rows = np.arange(20 * count)
    labels, lows = rows % 2 == 0, []
    for misplaced in range(0, 10 * count, 3):
        scores = rows + labels * (len(rows) - 1 - 2 * misplaced)
        found = auroc(scores, labels, rows // 20)
        assert auroc(-scores, labels, rows // 20).high == pytest.approx(1 - found.low)
        lows.append(found.low)
    assert lows[0] == lows[1] == pytest.approx(0.025 ** (1 / count))
    assert max(lows) == lows[0]
