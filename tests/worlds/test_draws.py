import numpy as np
import pytest
from scipy import stats

from eba.worlds.draws import Dice, draw
from eba.worlds.state import State, luck_of, public_key

KEY = public_key("any", 0, 1)


@pytest.mark.parametrize("varied", ["key", "future", "purpose", "tick", "entity"])
def test_neighbouring_draws_are_uniform_and_unrelated(varied):
    def drawn(key=0, future=0, purpose=0, tick=0, entity=0):
        return draw(luck_of(key.to_bytes(16), future), purpose, tick, entity, 8)

    draws = np.array([drawn(**{varied: n}) for n in range(20_000)])
    pairs = np.bincount(draws[::2] * 8 + draws[1::2], minlength=64)
    assert stats.chisquare(pairs).pvalue > 0.001


def test_swapping_the_parts_of_a_key_changes_the_draw():
    orders = [(1, 2, 3), (1, 3, 2), (2, 1, 3), (2, 3, 1), (3, 1, 2), (3, 2, 1)]
    assert len({draw(luck_of(KEY), *order, 2**31) for order in orders}) == 6


def test_state_refuses_floats():
    with pytest.raises(TypeError, match="integers only"):
        State(KEY, luck_of(KEY), {"wealth": np.zeros(3)})


def test_dice_reach_both_ends_of_a_span_and_follow_their_weights():
    dice = Dice(luck_of(KEY), purpose=0)
    assert {dice.within((-1, 1)) for _ in range(100)} == {-1, 0, 1}
    counts = np.bincount([dice.weighted([1, 0, 3]) for _ in range(4_000)])
    assert counts[1] == 0
    assert stats.chisquare(counts[[0, 2]], [1_000, 3_000]).pvalue > 0.001
