from itertools import product

import pytest

from eba.improve.rule import alpha_of_look


@pytest.mark.parametrize("looks", [1, 2, 5, 9])
def test_every_history_of_a_reused_set_together_spends_exactly_alpha(looks):
    histories = [each for length in range(looks) for each in product((0, 1), repeat=length)]
    spent = sum(alpha_of_look(0.05, looks, reused=True, kept_so_far=sum(h)) for h in histories)
    assert spent == pytest.approx(0.05)


def test_fresh_looks_share_equally_whatever_was_kept():
    assert {alpha_of_look(0.05, 10, reused=False, kept_so_far=n) for n in range(10)} == {0.005}


def test_the_largest_budget_leaves_every_look_some_alpha():
    assert alpha_of_look(0.05, 1000, reused=True, kept_so_far=499) > 0
