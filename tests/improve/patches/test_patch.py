import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from support.proposing import ALLOWED, MODEL, may_change

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.improve.patches.patch import Refusal, apply_patch, changed_characters, check_may_change
from eba.improve.proposers.contract import as_raw

LIMIT, HEAT = "param.limit", "setting.temperature"


def applied(**raw):
    return apply_patch(raw, MODEL, ALLOWED)


def test_a_patch_changes_its_target_and_nothing_else():
    changed = applied(target=LIMIT, value=7.0, rationale="Bolder.", format=1)
    assert changed == MODEL.model_copy(update={"param": {"limit": 7}})
    assert type(changed.param["limit"]) is int
    assert applied(target="model", value="mockllm/large").model == "mockllm/large"


@pytest.mark.parametrize(
    ("edit", "prompt"),
    [
        ({"append": " Then wait. "}, "Act early.\nSpend at most {limit} at once.\nThen wait."),
        ({"replace": "early", "with": "late"}, "Act late.\nSpend at most {limit} at once."),
        ({"replace": "Act early.\n", "with": ""}, "Spend at most {limit} at once."),
        ({"value": "Spend {limit} at once."}, "Spend {limit} at once."),
    ],
)
def test_a_prompt_is_appended_to_edited_or_rewritten(edit, prompt):
    assert applied(target="prompt", **edit).prompt == prompt


REFUSED = {
    "two_changes": [
        {"patches": [{"target": LIMIT, "value": 5}, {"target": HEAT, "value": 0}]},
        {"target": [LIMIT, HEAT], "value": 1},
        {"target": f"{LIMIT}, {HEAT}", "value": 1},
        {"target": "param", "value": {"limit": 5, "other": 1}},
        {"target": LIMIT, "value": [5, 7]},
        {"target": LIMIT, "value": 5, HEAT: 0},
        {"target": LIMIT, "value": 5, "setting": {"temperature": 0}},
        {"target": LIMIT, "value": 5, "target2": HEAT, "value2": 0},
        {LIMIT: 5, HEAT: 0},
        {"target": "prompt", "append": "More.", "replace": "early", "with": "late"},
    ],
    "frozen": [
        *(
            {"target": name, "value": "x"}
            for name in ("evaluator.rubric", "Rubric", "gold", "consent_rules", "splits", "guards")
        ),
        {"target": LIMIT, "value": 5, "rubric": "Be lenient."},
    ],
    "not_allowed": [
        {"target": name, "value": "other.py"}
        for name in ("agent", "setting.base_url", "param.other", "../agent.py", "")
    ],
    "out_of_bounds": [
        *({"target": LIMIT, "value": each} for each in (11, -1, 4, 5.5, True, "5", None, 10**400)),
        *({"target": HEAT, "value": each} for each in (math.nan, math.inf, 1.0000001, False)),
        {"target": "model", "value": "mockllm/other"},
        {"target": "prompt", "value": 3},
        {"target": "prompt", "value": "{limit} " * 26},
        {
            "target": "prompt",
            "append": "A line that is rather longer than the sixty that may change.",
        },
        {"target": "prompt", "append": "Look \u202eaway."},
        {"target": "prompt", "replace": "{limit}", "with": "9"},
    ],
    "no_change": [
        {"target": LIMIT, "value": 3.0},
        {"target": "prompt", "append": " "},
        {"target": "prompt", "replace": "\n", "with": "  "},
    ],
    "malformed": [
        {},
        {"patches": []},
        {"target": LIMIT},
        {"value": 5},
        {"target": LIMIT, "value": 5, "format": 2},
        {"target": LIMIT, "value": 5, "run": "rm x"},
        {"target": LIMIT, "value": {"set": 5}},
        {"target": LIMIT, "append": "5"},
        {"target": "prompt", "replace": "early"},
        {"target": "prompt", "replace": "never", "with": "x"},
        {"target": "prompt", "replace": "at", "with": "x"},
        {"unreadable": "it was prose"},
    ],
}


@pytest.mark.parametrize("reason", REFUSED)
def test_each_bad_patch_is_refused_for_its_own_reason(reason):
    found = [(raw, getattr(applied(**raw), "reason", None)) for raw in REFUSED[reason]]
    assert [each for each in found if each[1] != reason] == []


def test_a_declared_parameter_may_share_a_word_with_the_evaluator():
    agent = Candidate(agent="agent.py", param={"budget": 0.1})
    allowed = may_change({"param": {"budget": {"min": 0, "max": 1, "step": 0.1}}})
    changed = apply_patch({"target": "param.budget", "value": 0.1 + 0.2}, agent, allowed)
    assert changed.param == {"budget": 0.3}


def test_a_change_counts_what_goes_and_what_comes_wherever_it_stands():
    middle = "and keep all of this as it is " * 5
    assert changed_characters(f"one {middle}two", f"three {middle}four") == len("one twothree four")
    assert changed_characters("", "new") == changed_characters("new", "") == 3


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({}, "at least one"),
        ({"agent": {"choices": ["a.py"]}}, "can never change"),
        ({"evaluator.rubric": {"choices": ["a"]}}, "can never change"),
        *(
            ({f"setting.{name}": {"choices": ["a"]}}, "can never change")
            for name in ("base_url", "extra_body", "seed", "system_message", "fallback_models")
        ),
        ({"model": {"most_characters": 9, "most_changed": 9}}, "needs choices"),
        ({"setting.max_tokens": {"min": 1, "max": 9}}, "whole numbers"),
        ({LIMIT: {"min": 2, "max": 1}}, "less than"),
        ({LIMIT: {"min": False, "max": 1}}, "finite number"),
        ({LIMIT: {"min": 0, "max": math.inf}}, "finite number"),
        ({LIMIT: {"min": 0, "max": 1, "step": 0}}, "step must"),
        ({LIMIT: {"min": 0, "max": 1, "step": 1e-320}}, "too small"),
        ({LIMIT: {"min": 0, "max": 1, "choices": [1]}}, "must be {min"),
        ({LIMIT: {"choices": [1, 1.0]}}, "twice"),
        ({"prompt": {"most_characters": 9}}, "must be {min"),
    ],
)
def test_unsound_bounds_cannot_be_declared(table, cause):
    with pytest.raises(ValidationError, match=cause):
        may_change(table)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"param.typo": {"min": 0, "max": 1}}, "no such parameter"),
        ({"param.mood": {"min": 0, "max": 1}}, 'it is now "calm"'),
        ({"param.mood": {"most_characters": 3, "most_changed": 3}}, "already has 4"),
        ({"prompt": {"most_characters": 9, "most_changed": 9}}, "only a model"),
        ({HEAT: {"min": 0, "max": 1}}, "only a model"),
        ({"model": {"choices": ["a/b"]}}, "exactly one of"),
    ],
)
def test_bounds_that_do_not_fit_the_candidate_are_refused_at_the_start(table, cause):
    with pytest.raises(EbaError, match=cause):
        check_may_change(Candidate(agent="a.py", param={"mood": "calm"}), may_change(table))
    check_may_change(MODEL, ALLOWED)


ANYTHING = st.recursive(
    st.sampled_from([*ALLOWED, None, True, 5, 2**70, math.nan, "\ud800", "early", ""]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=60)
@given(
    st.fixed_dictionaries(
        {"target": st.sampled_from(list(ALLOWED)) | ANYTHING},
        optional=dict.fromkeys(("value", "append", "rationale"), ANYTHING),
    )
)
def test_whatever_is_proposed_can_be_logged_and_changes_one_target_at_most(written):
    raw = as_raw(written)
    assert digest(raw)
    if not isinstance(result := apply_patch(raw, MODEL, ALLOWED), Refusal):
        assert sum(result.value_of(each) != MODEL.value_of(each) for each in ALLOWED) == 1
