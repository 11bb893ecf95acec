import math
import subprocess
import sys

import numpy as np
import pytest
from scipy import optimize, stats
from support.interval_checks import REQUIRED, SAMPLES, performance
from support.samples import normal
from support.textbook import paired_t

from eba import EbaError, NotMeasured
from eba.stats import paired_difference

LAYOUTS = {
    "20": [1] * 20,
    "20 in 5 unequal": [1, 2, 3, 5, 9],
    "100": [1] * 100,
    "100 in 10": [10] * 10,
    "100 in 10 unequal": [2, 3, 4, 5, 6, 8, 10, 14, 18, 30],
    "1000": [1] * 1000,
    "1000 in 20": [50] * 20,
}


def labels(layout):
    return np.repeat(np.arange(len(LAYOUTS[layout])), LAYOUTS[layout])


# Each maps a standard normal to `after`, and gives `before` and the true difference.
LOSSES = {
    "normal": lambda z, random: (0 * z, z, 0),
    "lognormal 1.5": lambda z, random: (
        random.exponential(size=len(z)),
        np.exp(1.5 * z),
        math.exp(1.125) - 1,
    ),
    "80% zeros": lambda z, random: (
        0 * z,
        (z > 0.8416212) * random.exponential(size=len(z)),
        0.2,
    ),
}


def simulate(draw, clusters, no_interval=0.0):
    """Require coverage, and give the mean width against a cluster-robust t-interval's."""
    random = np.random.default_rng(1)
    drawn = [draw(random) for _ in range(SAMPLES)]
    ours, textbook = (
        performance((method(*pair, clusters) for *pair, _ in drawn), truth=drawn[0][2])
        for method in (paired_difference, paired_t)
    )
    # This must hold even if every sample without an interval is a miss.
    ours.require(REQUIRED / (1 - ours.no_interval), no_interval)
    return ours.width / textbook.width


@pytest.mark.long
@pytest.mark.parametrize(
    ("layout", "loss"),
    [
        *((layout, loss) for layout in LAYOUTS for loss in ("normal", "lognormal 1.5")),
        *((layout, "80% zeros") for layout in ("20", "20 in 5 unequal", "100 in 10")),
    ],
)
def test_covers_a_difference_of_losses(layout, loss):
    clusters = labels(layout)
    width = simulate(
        lambda random: LOSSES[loss](normal(clusters, random), random),
        clusters,
        no_interval=0.03 if loss == "80% zeros" else 0,
    )
    if loss == "normal":
        assert width <= {"100": 1.15, "1000": 1.05}.get(layout, math.inf)


@pytest.mark.long
@pytest.mark.parametrize(
    ("layout", "rates"),
    [
        *((layout, (0.01, 0.1)) for layout in LAYOUTS),
        ("100", (0.02, 0.05)),
        ("100", (0.05, 0.05)),
    ],
    ids=str,
)
def test_covers_a_difference_of_sparse_rates(layout, rates):
    clusters, thresholds = labels(layout), stats.norm.ppf(rates)

    def draw(random):
        before, after = (normal(clusters, random) < each for each in thresholds)
        return before, after, rates[1] - rates[0]

    simulate(draw, clusters)


@pytest.mark.long
@pytest.mark.parametrize(("noise", "limits"), [(0, None), (1, (-200, 20)), (1, None)], ids=str)
def test_covers_a_rare_catastrophe_or_warns_that_it_cannot(noise, limits):
    random, claims = np.random.default_rng(2), []
    for _ in range(SAMPLES):
        after = np.where(random.random(20) < 0.05, -200, random.normal(8, noise, 20))
        found = paired_difference(np.zeros(20), after, limits=limits)
        if found.low is not None and found.low > 0:
            claims.append(found)
    print(f"claims of benefit {len(claims) / SAMPLES:.3f}")
    if noise and not limits:
        assert all("rare" in claim.caveat for claim in claims)
    else:
        assert not claims


def test_equal_differences_give_no_interval_even_after_rounding():
    before = np.random.default_rng(0).normal(size=20) * 1e6
    found = paired_difference(before, before + 0.1)
    assert (found.value, found.low) == (pytest.approx(0.1), None)
    assert "same value" in found.reason


@pytest.mark.parametrize(
    ("same", "limits"), [([0.2, 0.7], None), ([0.2, 0.7], (0, 1)), ([0, 0], (0, math.inf))]
)
def test_identical_losses_give_zero_and_a_reason(same, limits):
    found = paired_difference(same, same, limits=limits)
    assert (found.value, found.low) == (0, None)
    assert "identical" in found.reason


def test_without_discordant_pairs_only_the_clusters_count():
    same = np.arange(100) < 3
    alone, grouped = (
        paired_difference(same, same),
        paired_difference(same, same, labels("100 in 10")),
    )
    assert -alone.low == alone.high >= 1 - 0.025 ** (1 / 100)
    assert -grouped.low == grouped.high >= 1 - 0.025 ** (1 / 10)


def test_zeros_that_could_be_losses_say_how_they_were_read():
    assert "read as a no" in paired_difference([0.0] * 9, [0.0] * 9).caveat
    assert paired_difference([False] * 9, [False] * 9).caveat is None


@pytest.mark.parametrize("n", [2, 3, 50])
def test_wholly_discordant_pairs_stay_within_the_possible(n):
    found = paired_difference([False] * n, [True] * n)
    assert -1 <= found.low < found.value == found.high == 1


def test_yes_or_no_bounds_are_where_a_numerical_score_test_rejects():
    gained, lost, n = 9, 3, 80
    found = paired_difference(np.arange(n) < lost, np.arange(n) >= n - gained)
    for bound in (found.low, found.high):
        share = optimize.minimize_scalar(
            lambda p, d=bound: (
                -stats.multinomial.logpmf(
                    [gained, lost, n - gained - lost], n, [p + d, p, 1 - 2 * p - d]
                )
            ),
            bounds=(max(0, -bound), 0.3),
            options={"xatol": 1e-10},
        ).x
        error = math.sqrt((2 * share + bound * (1 - bound)) / n)
        assert (abs(found.value - bound) - 0.5 / n) / error == pytest.approx(1.959964, abs=1e-5)


@pytest.mark.parametrize("binary", [False, True])
def test_swapping_the_sides_negates_and_row_order_is_ignored(binary):
    random, clusters = np.random.default_rng(3), labels("100 in 10 unequal")
    before, after = random.random((2, 100)) < 0.3 if binary else random.exponential(size=(2, 100))
    found, order = paired_difference(before, after, clusters), random.permutation(100)
    assert found.value == pytest.approx(after.mean() - before.mean())
    assert paired_difference(before[order], after[order], -clusters[order]) == found
    swapped = paired_difference(after, before, clusters)
    assert (-swapped.high, -swapped.low) == pytest.approx((found.low, found.high), rel=0.1)


def test_no_rows_and_one_cluster_give_reasons():
    assert isinstance(paired_difference([], []), NotMeasured)
    assert "one cluster" in paired_difference([0, 1], [1, 1], ["a", "a"]).reason


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"after": [1]}, "before and after must be equally long"),
        ({"after": [1, None]}, r"after\[1\] is missing"),
        ({"before": [[1, 2]]}, "before must be flat"),
        ({"clusters": [1]}, "equally long"),
        ({"limits": (0, 3)}, r"after\[1\] is 4, but the stated limits"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(EbaError, match=cause):
        paired_difference(**{"before": [1, 2], "after": [3, 4], **arguments})


def test_rates_need_no_compiler():
    code = (
        "import sys, eba.stats; eba.stats.clustered_rate([0, 1], [1, 2]); "
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
