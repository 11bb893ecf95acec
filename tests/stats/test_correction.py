import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint
from support.interval_checks import SAMPLES, performance

from eba import EbaError, Estimate, NotMeasured
from eba.stats import corrected_rate
from eba.stats.correction import share


def study(rng, rate, judge, labels, others, sampling="random"):
    """`judge` is its sensitivity and specificity. Balanced samples have half of each kind."""
    caught, cleared = judge
    cells = np.array([[(1 - rate) * cleared, (1 - rate) * (1 - cleared)], [0, 0]])
    cells[1] = rate * (1 - caught), rate * caught
    unlabelled = np.arange(others) < rng.binomial(others, cells[:, 1].sum())
    if sampling == "random":
        counts = rng.multinomial(labels, cells.ravel())
    elif sampling == "by_label":
        counts = np.ravel([rng.multinomial(labels // 2, row / row.sum()) for row in cells])
    else:
        counts = np.ravel([rng.multinomial(labels // 2, c / c.sum()) for c in cells.T], order="F")
    return np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts), unlabelled


def simulated(rate, *design, sampling="random", told=None, samples=SAMPLES):
    """Coverage and mean width among the samples that get an interval, and the share of those."""
    rng = np.random.default_rng(0)
    found = [
        corrected_rate(*study(rng, rate, *design, sampling), sampling=told or sampling)
        for _ in range(samples)
    ]
    low, value, high = np.array([(e.low, e.value, e.high) for e in found if e.low is not None]).T
    assert ((low >= 0) & (low <= value) & (value <= high) & (high <= 1) & (low < high)).all()
    done = performance(found, rate)
    return done.coverage, done.width, 1 - done.no_interval


def test_it_covers_with_few_unlabelled_items():
    assert simulated(0.7, (0.9, 0.9), 100, 100)[0] >= 0.93


def test_it_covers_with_many_unlabelled_items_and_beats_the_labels_alone():
    coverage, width, _ = simulated(0.7, (0.9, 0.9), 100, 5000)
    assert 0.93 <= coverage <= 0.97
    hits = np.arange(101)
    for method in ("wilson", "normal"):
        low, high = proportion_confint(hits, 100, method=method)
        assert width < 0.72 * binom.pmf(hits, 100, 0.7) @ (high - low)


@pytest.mark.long
@pytest.mark.parametrize(
    ("rate", "judge", "labels", "sampling"),
    [
        (0.02, (0.9, 0.9), 100, "random"),
        (0.05, (0.6, 0.99), 30, "random"),
        (0.7, (1, 1), 100, "random"),
        (0.7, (0.5, 0.5), 100, "random"),
        (0.7, (0.98, 0.6), 20, "random"),
        (0.05, (0.9, 0.9), 100, "by_judge"),
        (0.7, (0.9, 0.9), 100, "by_label"),
        (0.03, (0.8, 0.95), 30, "by_label"),
    ],
)
def test_it_covers_awkward_cases(rate, judge, labels, sampling):
    coverage, _, answered = simulated(rate, judge, labels, 1000, sampling=sampling)
    assert coverage >= 0.93
    assert answered >= 0.98


@pytest.mark.parametrize("sampling", ["by_label", "by_judge"])
def test_a_balanced_sample_taken_for_a_random_one_would_mislead(sampling):
    coverage, *_ = simulated(
        0.05, (0.9, 0.9), 100, 100, sampling=sampling, told="random", samples=300
    )
    assert coverage < 0.7


def test_a_sample_that_is_plainly_not_random_gets_a_caveat():
    balanced = study(np.random.default_rng(0), 0.05, (0.9, 0.9), 100, 1000, "by_label")
    assert "may not be random" in corrected_rate(*balanced).caveat
    assert corrected_rate(*balanced, sampling="by_label").caveat is None


def test_the_values_are_the_textbook_ones():
    human, judge = (
        np.repeat([1, 1, 0, 0], [45, 5, 10, 40]),
        np.repeat([1, 0, 1, 0], [45, 5, 10, 40]),
    )
    others = np.arange(1000) < 410
    by_label = corrected_rate(human, judge, others, sampling="by_label")
    assert by_label.value == pytest.approx((0.41 + 0.8 - 1) / (0.9 + 0.8 - 1))
    by_judge = corrected_rate(human, judge, others, sampling="by_judge")
    assert by_judge.value == pytest.approx(0.41 * 45 / 55 + 0.59 * 5 / 45)
    yes = 465 / 1100
    at_random = corrected_rate(human, judge, others)
    assert at_random.value == pytest.approx(yes * 45 / 55 + (1 - yes) * 5 / 45)


@pytest.mark.parametrize(("hits", "n"), [(81, 263), (15, 148), (1, 29)])
def test_a_share_leaves_the_mid_p_tail_on_each_side(hits, n):
    found = share(np.arange(n) < hits)
    half = binom.pmf(hits, n, [found.low, found.high]) / 2
    tails = [binom.sf(hits, n, found.low), binom.cdf(hits - 1, n, found.high)]
    assert half + tails == pytest.approx([0.025, 0.025])


@pytest.mark.parametrize("verdict", [False, True])
def test_a_judge_never_seen_to_err_may_still_err(verdict):
    found = corrected_rate([verdict] * 50, [verdict] * 50, [verdict] * 5000)
    assert found.value == verdict
    assert found.high - found.low > 0.05


def test_a_verdict_without_labels_may_hide_anything():
    human, judge, others = [1] * 5, [1] * 5, [1] * 70 + [0] * 30
    assert corrected_rate(human, judge, others).low < 0.6
    balanced = corrected_rate(human, judge, others, sampling="by_judge")
    assert balanced.value is None
    assert balanced.bounds == pytest.approx((0.7, 1))


@pytest.mark.parametrize(
    ("human", "judge", "reason"),
    [
        ([1, 0] * 50, [1, 1, 0, 0] * 25, "beats chance"),
        ([1, 0] * 50, [0, 1] * 50, "beats chance"),
        ([1] * 100, [1, 0] * 50, "both labels"),
        ([1] * 50 + [0] * 50, [1] * 70 + [0] * 30, "errs differently"),
    ],
)
def test_a_sample_by_label_gives_no_number_that_it_cannot_support(human, judge, reason):
    found = corrected_rate(human, judge, [0] * 99 + [1], sampling="by_label")
    assert reason in found.reason
    assert (found.value, found.bounds) == (None, (0, 1))


def test_empty_samples():
    assert isinstance(corrected_rate([], [], []), NotMeasured)
    assert isinstance(corrected_rate([], [], [1, 0]), NotMeasured)
    assert isinstance(corrected_rate([1, 0], [1, 0], [], sampling="by_judge"), NotMeasured)
    labels_alone = corrected_rate([1, 1, 1, 0], [1, 0, 1, 0], [])
    assert isinstance(labels_alone, Estimate)
    assert labels_alone.value == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("arguments", "sampling", "cause"),
    [
        (([1, 0], [1], [1]), "random", "equally long"),
        (([1, 0], [1, 0.7], [1]), "random", r"judge\[1\] is 0.7"),
        (([1, None], [1, 0], [1]), "random", r"human\[1\] is missing"),
        (([1], [1], ["yes"]), "random", "judge_unlabelled must be numbers"),
        (([1], [1], [1]), "balanced", "by_judge"),
    ],
)
def test_bad_input_is_named(arguments, sampling, cause):
    with pytest.raises(EbaError, match=cause):
        corrected_rate(*arguments, sampling=sampling)


def test_it_does_not_load_numba():
    code = "import sys, eba.stats as s; s.corrected_rate([1], [1], [0]); print(*sys.modules)"
    assert "numba" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
