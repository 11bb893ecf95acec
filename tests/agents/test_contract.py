import pytest

from eba.agents.contract import NO_USAGE, Failure, Usage


@pytest.mark.parametrize(
    "stored",
    [
        {},
        {"seconds": 0.5, "model": "m", "input_tokens": 0, "output_tokens": 0, "token_cap": 128},
        {"token_cap": None},
        {"reasoning": "half a character: \ud800"},
        {"stray_lines": 2, "extra_answers": 1, "may_have_forgotten": True},
    ],
)
def test_usage_is_written_as_it_was_read(stored):
    usage = Usage.model_validate(stored)
    assert usage.to_json() == stored
    assert bool(usage) == bool(stored)


def test_amounts_are_summed_and_other_facts_are_the_later_call_s():
    first = Usage(seconds=1, model="old", input_tokens=5, token_cap=128, fell_back="tools_refused")
    second = Usage(seconds=2, model="new", input_tokens=7, token_cap=None)
    assert (first + second).to_json() == {
        "seconds": 3,
        "model": "new",
        "input_tokens": 12,
        "token_cap": None,
        "fell_back": "tools_refused",
    }


def test_a_failure_carries_what_was_paid_before_it():
    paid = Usage(input_tokens=5, output_tokens=1)
    assert Failure("provider", "down").after(NO_USAGE).after(paid).after(paid).usage == paid + paid
