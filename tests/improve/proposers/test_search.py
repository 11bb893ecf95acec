from statistics import mean

import pytest
from support.proposing import LANDSCAPES, briefing, climb, may_change

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError
from eba.improve.patches.patch import apply_patch
from eba.improve.proposers.briefing import Past
from eba.improve.proposers.search import Search


@pytest.mark.parametrize("landscape", LANDSCAPES)
def test_it_wins_most_of_the_gain_in_twelve_rounds_and_four_looks(landscape):
    assert mean(climb(landscape, seed, rounds=12, looks=4)[0] for seed in range(2)) > 0.8


def test_the_same_briefing_and_seed_give_the_same_patch_and_seeds_differ():
    def first_targets():
        return [climb("one of four matters", s, rounds=1)[1][0].patch["target"] for s in range(6)]

    assert first_targets() == first_targets()
    assert len(set(first_targets())) > 1


def test_it_tries_every_target_boldly_before_it_refines_one():
    patches = [past.patch for past in climb("one of four matters", 0, rounds=4)[1]]
    assert len({patch["target"] for patch in patches}) == 4
    assert {patch["value"] for patch in patches} == {5}


def test_it_offers_each_allowed_value_once_and_then_says_that_it_is_exhausted():
    first = Candidate(model="a/b", prompt="{n} {on}", param={"n": 50, "on": True})
    allowed = may_change(
        {
            "param.n": {"min": 1, "max": 8, "step": 3},
            "param.on": {"choices": [True, False, 1]},
            "setting.top_p": {"min": 0.1, "max": 0.3, "step": 0.1},
            "prompt": {"most_characters": 99, "most_changed": 9},
        }
    )
    history = []
    while len(history) < 20 and (made := Search(0).propose(briefing(first, allowed, history))):
        assert isinstance(apply_patch(made.raw, first, allowed), Candidate)
        history.append(Past(made.raw, [None, 5.0, -2.0][len(history) % 3], kept=False))
    offered = sorted(repr(past.patch["value"]) for past in history)
    assert offered == ["0.1", "0.2", "0.3", "1", "1", "4", "7", "False"]


def test_a_value_that_the_candidate_refused_is_not_offered_again():
    allowed = may_change({"prompt": {"choices": ["It has no slot."]}})
    past = Past(Search(0).propose(briefing(allowed=allowed)).raw, None, kept=False)
    assert Search(0).propose(briefing(allowed=allowed, history=[past])) is None


def test_a_campaign_of_texts_alone_is_told_to_name_another_proposer():
    allowed = may_change({"prompt": {"most_characters": 99, "most_changed": 9}})
    with pytest.raises(EbaError, match="--patch"):
        Search(0).propose(briefing(allowed=allowed))
