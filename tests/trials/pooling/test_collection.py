from pathlib import Path

import numpy as np
import pytest
from scipy.special import logit

from eba.core.errors import EbaError
from eba.trials.pooling.collection import combined_trial, duplicates_among, without_duplicates

POOL = ("trial", "pool", "t.csv", "--effect", "d", "--se", "se", "--study", "study", "--json")
ROWS = "study,d,se\nA,0.1134,0.1021\nB,0.5207,0.2113\nC,0.3391,0.1538\n"


@pytest.mark.parametrize(
    "copies",
    [
        "A again,0.1134,0.1021\n",
        "A rounded,0.113,0.102\nA revised,0.1136,0.1022\n",
        "".join(f"B{k},{0.5207 + k / 1000},0.2113\n" for k in range(5)),
    ],
)
def test_copies_under_other_names_count_once(eba, copies):
    Path("t.csv").write_text(ROWS)
    once = eba(*POOL).json["effect"]
    Path("t.csv").write_text(ROWS + copies)
    pooled = eba(*POOL).json
    assert (pooled["effect"], "Counted once" in pooled["warnings"][0]) == (once, True)
    assert eba(*POOL, "--distinct").json["effect"]["n"] == 3 + copies.count("\n")


def test_round_figures_that_agree_stay_two_trials(eba):
    Path("t.csv").write_text("study,d,se\nA,0.3,0.1\nB,0.3,0.1\nC,0.5,0.2\n")
    pooled = eba(*POOL).json
    assert (pooled["effect"]["n"], "listed twice" in pooled["warnings"][0]) == (3, True)


@pytest.mark.parametrize("digits", [2, 4, 10])
def test_distinct_trials_with_one_true_effect_are_seldom_merged(digits):
    random, merged = np.random.default_rng(digits), 0
    for _ in range(600):
        errors = 0.14 * random.lognormal(0, random.choice([0.05, 0.5]), random.integers(2, 21))
        figures = np.round([random.normal(0.3, errors), errors], digits).T
        merged += bool(duplicates_among([combined_trial("", [d], [se]) for d, se in figures]))
    assert merged <= 0.03 * 600


def from_counts(arm, control, size, scale):
    one, other = np.asarray(arm) / size, np.asarray(control) / size
    spreads = np.array([one * (1 - one), other * (1 - other)])
    if scale == "difference":
        return np.round([one - other, np.sqrt(spreads.sum(axis=0) / size)], 6).T
    return np.round([logit(one) - logit(other), np.sqrt((1 / spreads).sum(axis=0) / size)], 6).T


@pytest.mark.parametrize("scale", ["difference", "log odds"])
def test_a_tie_among_yes_no_trials_of_one_size_is_put_to_the_user(eba, scale):
    figures = from_counts([41, 35, 41, 47, 38], [30, 31, 30, 26, 34], 100, scale)
    rows = (f"{name},{d},{se}\n" for name, (d, se) in zip("ABCDE", figures, strict=True))
    Path("t.csv").write_text("study,d,se\n" + "".join(rows))
    done = eba(*POOL)
    assert (done.code, '"A", "C"' in done.err, "--distinct" in done.err) == (2, True, True)
    assert eba(*POOL, "--distinct").json["effect"]["n"] == 5


@pytest.mark.long
@pytest.mark.parametrize("scale", ["difference", "log odds"])
def test_distinct_yes_no_trials_of_one_size_are_not_merged(scale):
    random, merged, refused = np.random.default_rng(17), 0, 0
    for _ in range(2000):
        figures = from_counts(*random.binomial(100, [[0.4], [0.3]], (2, 10)), 100, scale)
        try:
            merged += (
                len(without_duplicates([combined_trial("", [d], [se]) for d, se in figures])[0])
                < 10
            )
        except EbaError:
            refused += 1
    assert merged <= 0.005 * 2000
    assert refused <= 0.2 * 2000
