import numpy as np
import pytest
from scipy.stats import norm
from support import simulated_campaigns as simulated
from support.measured import GUARD, OBJECTIVE, measured

from eba.core.errors import EbaError, Stopped
from eba.improve.power import advise
from eba.improve.rule import Rule

BEFORE, AFTER = np.random.default_rng(0).uniform(0.2, 0.8, (2, 40))


def rule(**changes):
    usual = {"objective": OBJECTIVE, "smallest_gain": 0.02, "looks": 5, "reused": False}
    return Rule(**usual | changes)


def advised(available=None, **changes):
    both = (measured(each, guard=np.zeros(40)) for each in (BEFORE, AFTER))
    return advise(*both, rule(**changes), available=available)


def test_a_patch_of_twice_the_smallest_gain_is_mostly_kept_at_the_advised_size():
    setting = simulated.settings()["sparse yes/no"]
    assert simulated.kept_at_advised_size(setting, pilots=20, campaigns=200)[0] >= 0.8


def test_the_size_is_above_the_textbooks_and_within_three_times_it():
    textbook = ((norm.ppf(0.99) + norm.ppf(0.95)) * np.std(AFTER - BEFORE) / 0.04) ** 2
    assert textbook < advised().validation < 3 * textbook


def test_a_tight_guard_sets_the_size():
    advice = advised(guards={GUARD: 0.001})
    # With no loss seen, Gaffke's bound is Clopper and Pearson's.
    assert advice.validation == pytest.approx(np.log(0.01) / np.log(0.999), rel=0.02)
    assert f"{GUARD} needs the most" in advice.sentences[0]


def test_reuse_takes_more_cases_and_a_second_keep_more_again():
    reused = advised(reused=True, looks=10)
    sizes = advised(looks=10).validation, reused.validation
    assert sizes[0] < sizes[1] < reused.validation_for_second_keep


def test_a_suite_that_is_too_small_is_named_first():
    assert advised(100).sentences[0].startswith("The suite is too small: it has 100 cases")
    assert advised(100_000).too_small is None
    hopeless = advised(smallest_gain=1e-6)
    assert hopeless.validation is None
    assert "No campaign" in hopeless.too_small


def test_a_pilot_that_changed_nothing_does_not_pass_for_one_without_noise():
    advice = advise(measured(BEFORE), measured(BEFORE), rule())
    assert advice.validation > advised().validation / 2
    assert any("trial patch" in each for each in advice.sentences)


def test_a_tiny_or_unfinished_pilot_gives_no_advice():
    with pytest.raises(EbaError, match="5 independent cases"):
        advise(measured(BEFORE[:5]), measured(AFTER[:5]), rule())
    with pytest.raises(Stopped):
        advise(measured(BEFORE), measured([None, *AFTER[1:]]), rule())
