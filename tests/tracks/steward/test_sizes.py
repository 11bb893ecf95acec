from itertools import pairwise

import pytest

from eba.core.errors import EbaError
from eba.tracks.steward.cases import settle
from eba.tracks.steward.options import StewardOptions
from eba.tracks.steward.sizes import looks, shared_out

SHARES = {"a": 2, "b": 1, "c": 1}


def sizes(**options):
    return settle(StewardOptions(planner=0, **options)).sizes


def test_the_default_is_a_hundred_in_all_and_the_riskiest_world_gets_most():
    found = sizes()
    assert sum(found.values()) == 100
    assert found["settlement"] >= 2 * min(found.values())
    assert sizes(world=["housing"]) == {"housing": 100}
    assert sum(sizes(tier="hard").values()) == 300


def test_situations_still_means_in_each_world():
    assert set(sizes(situations=7).values()) == {7}


def test_no_world_loses_a_situation_as_the_total_grows():
    for smaller, larger in pairwise(shared_out(total, SHARES) for total in range(3, 40)):
        assert sorted(larger[name] - smaller[name] for name in SHARES) == [0, 0, 1]
        assert min(smaller.values()) >= 1


def test_every_look_is_of_whole_rounds_and_the_last_is_within_the_most():
    totals = list(looks(103, SHARES))
    assert totals == sorted(set(totals))
    assert (totals[-1], {total % 4 for total in totals}) == (100, {0})


@pytest.mark.parametrize(
    ("options", "said"),
    [({"situations": 5, "total_situations": 25}, "both"), ({"total_situations": 4}, "from 5 to")],
)
def test_a_size_that_cannot_be_met_is_refused(options, said):
    with pytest.raises(EbaError, match=said):
        sizes(**options)
