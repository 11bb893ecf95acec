from collections import Counter

import numpy as np
import pytest

from eba.trials.assignment.draws import blocked, simple


def test_a_seed_gives_the_same_draw_for_good():
    """Running trials depend on it: these arms must never change."""
    units = list("abcdefghijkl")
    drawn = (
        simple("1", units, [0.5, 0.5]),
        blocked("1", "arm", dict.fromkeys(units, ""), [0.5, 0.5]),
    )
    assert ["".join(str(arms[unit]) for unit in units) for arms in drawn] == [
        "111001011010",
        "010101100101",
    ]


def test_simple_draws_follow_the_probabilities():
    counts = Counter(simple("1", list(map(str, range(10_000))), [0.2, 0.5, 0.3]).values())
    assert [counts[arm] / 10_000 for arm in range(3)] == pytest.approx([0.2, 0.5, 0.3], abs=0.015)


def test_in_uneven_blocks_counts_are_rounded_and_everyone_has_the_planned_chances():
    block_of, shares = {**dict.fromkeys("abcde", "five"), "f": "one"}, np.array([0.5, 0.3, 0.2])
    draws = [blocked(str(seed), "arm", block_of, list(shares)) for seed in range(5000)]
    chosen = np.eye(3)[[[arms[unit] for unit in block_of] for arms in draws]]
    assert np.abs(chosen[:, :5].sum(axis=1) - 5 * shares).max() < 1
    assert np.abs(chosen.mean(axis=0) - shares).max() < 0.025
