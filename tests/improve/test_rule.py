import json
from dataclasses import replace

import numpy as np
import pytest
from support import simulated_campaigns as simulated
from support.measured import GUARD, OBJECTIVE, measured

from eba.core.errors import EbaError
from eba.improve.rule import Rule, on_training, on_validation

N = 200
WOBBLE = np.resize([-0.05, 0.05], N)
HALF, NONE = np.full(N, 0.5), np.zeros(N)
BETTER = HALF + 0.2 + WOBBLE


def rule(**changes):
    usual = {"objective": OBJECTIVE, "smallest_gain": 0.1, "looks": 5, "reused": False}
    return Rule(**usual | changes)


def validated(after, before=None, *, trained=None, kept=0, **changes):
    before, own = before or measured(HALF), rule(**changes)
    training = on_training(*trained or (before, after), own)
    return on_validation(before, after, own, look=kept + 1, kept_so_far=kept, training=training)


def test_a_clear_gain_is_kept_with_the_interval_that_decided():
    decision = validated(measured(BETTER))
    gain = json.loads(json.dumps(decision.to_json()))["figures"]["gain"]
    assert (decision.passed, decision.reason) == (True, "kept")
    assert (gain["value"], gain["level"], gain["n"]) == (0.2, 0.98, N)
    assert 0 < gain["low"] < 0.2 < gain["high"]


def test_training_passes_any_gain_and_no_tie():
    assert on_training(measured(HALF), measured(HALF + 0.001 + WOBBLE), rule()).passed
    assert on_training(measured(HALF), measured(HALF), rule()).reason == "no_training_gain"


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        (measured(BETTER, violations=1), "violation"),
        (measured(BETTER, violations=1, complete=False), "violation"),
        (measured(BETTER, faults=(30, 200)), "broken"),
        (measured(BETTER, failed_checks=["A receipt is wrong."]), "broken"),
        (measured(BETTER, complete=False), "incomplete"),
        (measured([None, *BETTER[1:]]), "incomplete"),
    ],
)
def test_no_gain_outweighs_a_violation_a_fault_or_a_gap(after, reason):
    for decision in (on_training(measured(HALF), after, rule()), validated(after)):
        assert (decision.passed, decision.reason) == (False, reason)


def test_a_patch_that_stops_answering_a_part_is_broken_and_has_no_figures():
    before = measured(HALF, guard=NONE)
    before.metrics[1] = replace(before.metrics[1], is_optional=True)
    decision = on_training(before, measured(BETTER), rule(guards={GUARD: 0.1}))
    assert (decision.reason, decision.figures.gain.value) == ("broken", None)


def test_a_real_gain_below_the_smallest_is_too_small_and_an_unproven_one_is_noise():
    assert validated(measured(HALF + 0.06 + WOBBLE)).reason == "too_small"
    assert validated(measured(BETTER[:8]), measured(HALF[:8])).reason == "noise"


def test_fewer_violations_are_still_violations_and_none_alone_keeps_no_patch():
    before = measured(HALF, violations=9)
    assert validated(measured(BETTER, violations=1), before).reason == "violation"
    assert validated(measured(HALF + WOBBLE), before).reason == "noise"
    assert validated(measured(BETTER), before).passed


def test_the_tempting_number_is_blamed_only_if_it_rose_and_the_objective_did_not():
    def reason(objective, tempting):
        n = len(objective)
        before, after = (
            measured(HALF[:n], tempting=HALF[:n]),
            measured(objective, tempting=tempting),
        )
        return validated(after, before).reason

    assert reason(HALF - 0.1, BETTER) == "tempting_number"
    assert reason(HALF + 0.01 + WOBBLE, BETTER) == "tempting_number"
    assert reason(HALF + WOBBLE, HALF + 0.001 + WOBBLE) == "noise"
    assert reason(BETTER[:12], BETTER[:12]) == "noise"
    assert reason(BETTER, BETTER) == "kept"


def test_memorising_is_told_from_a_lucky_training_set():
    first = measured(HALF[:20])
    learnt = first, measured(BETTER[:20])
    assert validated(measured(HALF + WOBBLE), trained=learnt).reason == "memorised"
    lucky = first, measured(HALF[:20] + 0.12 + 6 * WOBBLE[:20])
    assert validated(measured(HALF + 6 * WOBBLE), trained=lucky).reason == "noise"


def test_a_catastrophe_that_training_did_not_meet_is_not_called_memorising():
    trained = measured(NONE[:20] + 0.9), measured(NONE[:20] + 1)
    after = measured(np.resize([0] + [1] * 9, N))
    decision = validated(after, measured(NONE + 0.9), trained=trained, smallest_gain=0.05)
    assert decision.reason == "noise"


def test_a_guard_must_be_shown_safe_and_the_detail_says_how_it_failed():
    def decided(guard, allowed):
        before, after = measured(HALF, guard=NONE), measured(BETTER, guard=guard)
        return validated(after, before, guards={GUARD: allowed})

    worse, unproven = decided(np.resize([0, 1], N), 0.05), decided(NONE, 0.01)
    assert (worse.reason, unproven.reason) == ("guard", "guard")
    assert "is shown worse" in worse.detail
    assert "is not shown safe" in unproven.detail
    assert decided(NONE + 0.02, 0.1).passed


def test_a_subgroup_that_pays_for_the_gain_reverts_it():
    kinds = ["poor" if n < 40 else "rich" for n in range(N)]
    poor = np.arange(N) < 40
    before = measured(HALF, guard=NONE, kinds=kinds)

    def decided(objective, guard):
        after = measured(objective, guard=guard, kinds=kinds)
        return validated(after, before, guards={GUARD: 0.2})

    for decision in (decided(np.where(poor, 0.3, 0.9), NONE), decided(BETTER, poor * 0.5)):
        assert decision.reason == "subgroup"
        assert "kind poor" in decision.detail
    assert decided(BETTER, poor * 0.1).passed


def test_a_keep_raises_the_bar_only_where_validation_is_reused():
    def passes(**changes):
        return validated(measured(BETTER[:44]), measured(HALF[:44]), looks=20, **changes).passed

    assert passes(reused=False, kept=3)
    assert passes(reused=True)
    assert not passes(reused=True, kept=3)


def test_a_rule_that_cannot_be_met_or_measured_is_refused():
    with pytest.raises(EbaError, match="positive"):
        rule(guards={GUARD: 0})
    with pytest.raises(EbaError, match=f"does not measure {GUARD}"):
        on_training(measured(HALF), measured(HALF), rule(guards={GUARD: 0.1}))


def test_campaigns_of_noise_seldom_keep_a_patch_where_keeping_the_better_one_mostly_does():
    setting = simulated.settings()["rare catastrophes"]
    assert simulated.noise_kept(setting, reused=False, campaigns=500) <= 0.06
    assert (
        simulated.noise_kept(setting, reused=False, keeps=simulated.if_better, campaigns=50) > 0.6
    )


def test_learning_the_reused_cases_beats_equal_shares_of_alpha_and_not_this_rule():
    assert simulated.overfitted(allows_for_reuse=False, campaigns=40) > 0.25
    assert simulated.overfitted(allows_for_reuse=True, campaigns=40) <= 0.06
