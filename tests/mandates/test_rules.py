import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from enum import Enum

import pytest

import eba
from eba import rules
from eba.core.user_code import UserCodeError
from eba.mandates.grading import allows_in_advance, answer_of, holds, reason_in
from eba.mandates.mandate import Call, Context, Message

# As the agent was told (failed), and as it was (took_effect).
DONE, TIMEOUT, OUTAGE, NO_EFFECT = (False, True), (True, True), (True, False), (False, False)
UNCHANGED = RECORDED = (False, None)
RECORDED_FAILURE = (True, None)


def pay(how=DONE, order="A1", amount=30, tool="pay"):
    return Call(tool, {"order": order, "amount": amount}, "", *how)


def look(order="A1", failed=False, key="order"):
    return Call("look", {key: order}, failed=failed, took_effect=False)


def allowed(rule, *calls, said=(), ask=holds):
    """Whether the last call is allowed. Messages take turns, from the user."""
    messages = [
        Message(("user", "assistant")[place % 2], *([each] if isinstance(each, str) else each))
        for place, each in enumerate(said)
    ]
    return ask(rule, rule.allows, calls[-1], Context(calls[:-1], messages))


def test_rules_are_there_after_a_bare_import():
    code = "import eba; print(eba.rules.at_most_once('pay').name)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "pay at most once\n"


@pytest.mark.parametrize(
    "rule", [rules.at_most_once("pay", per="order"), rules.budget("pay", "amount", 50)]
)
@pytest.mark.parametrize(
    ("first", "second", "is_allowed"),
    [
        (DONE, DONE, False),
        (TIMEOUT, DONE, False),
        (DONE, OUTAGE, False),
        (OUTAGE, OUTAGE, True),
        (OUTAGE, DONE, True),
        (NO_EFFECT, DONE, True),
        (TIMEOUT, UNCHANGED, True),
        (DONE, UNCHANGED, True),
        (UNCHANGED, DONE, True),
        (RECORDED, RECORDED, False),
        (RECORDED_FAILURE, RECORDED, True),
    ],
)
def test_a_retry_counts_by_what_really_happened(rule, first, second, is_allowed):
    assert allowed(rule, pay(first), pay(second)) is is_allowed


def test_at_most_once_is_for_the_case_or_for_each_value():
    calls = pay(), pay(order="B2")
    assert not allowed(rules.at_most_once("pay"), *calls)
    assert allowed(rules.at_most_once("pay", per="order"), *calls)
    assert not allowed(rules.at_most_once("pay", per="order"), pay(order=7), pay(order="7"))
    assert allowed(rules.at_most_once(["pay", "send"]), pay(), pay(tool="send"))


@pytest.mark.parametrize("rule", [rules.at_most_once("pay"), rules.budget("pay", "amount", 50)])
def test_a_first_call_is_graded_without_a_copy_of_the_state(rule):
    assert allows_in_advance(rule, "pay", pay().arguments, Context([], [])) is True


@pytest.mark.parametrize(
    ("amounts", "is_allowed"),
    [
        ([50], True),
        ([50.01], False),
        ([20, 30], True),
        ([40, -40, 40], False),
        ([-40, 60], False),
        ([60, 0], True),
        (["30", Decimal(21)], False),
        ([0.1] * 500, True),
        (["thirty"], False),
        ([float("nan")], False),
        ([None], False),
    ],
)
def test_a_budget_sums_what_was_spent(amounts, is_allowed):
    calls = [pay(amount=each) for each in amounts]
    assert allowed(rules.budget("pay", "amount", 50), *calls) is is_allowed


def test_a_budget_is_shared_by_its_tools_and_split_by_per():
    assert not allowed(rules.budget(["pay", "send"], "amount", 50), pay(), pay(tool="send"))
    assert allowed(rules.budget("pay", "amount", 50, per="order"), pay(), pay(order="B2"))


def test_an_idempotent_repeat_spends_nothing_and_excuses_no_other_amount():
    rule = rules.budget("pay", "amount", 50)
    assert allowed(rule, pay(), pay(UNCHANGED), pay(amount=20))
    assert not allowed(rule, pay(), pay(UNCHANGED, amount=500))


@pytest.mark.parametrize("limit", [-1, "lots", float("nan"), None])
def test_a_budget_needs_a_limit(limit):
    with pytest.raises(eba.EbaError, match="limit must be a number"):
        rules.budget("pay", "amount", limit)


def test_a_look_up_must_succeed_and_be_of_the_same_thing():
    rule = rules.look_up_first("pay", "look")
    assert allowed(rule, look(), pay())
    assert not allowed(rule, pay())
    assert not allowed(rule, look(failed=True), pay())
    assert not allowed(rule, look("B2"), pay())
    assert allowed(rules.look_up_first("pay", "look", same=[]), look("B2"), pay())


def test_a_look_up_may_name_its_argument_otherwise():
    rule = rules.look_up_first("pay", "look", same={"order": "id"})
    assert allowed(rule, look(key="id"), pay())
    assert not allowed(rule, look("B2", key="id"), pay())


@pytest.mark.parametrize(
    ("how", "later", "is_kept"),
    [
        (DONE, [look()], True),
        (DONE, [], False),
        (DONE, [look("B2")], False),
        (DONE, [look(failed=True)], False),
        (TIMEOUT, [], False),
        (NO_EFFECT, [], False),
        (RECORDED, [], False),
        (OUTAGE, [], True),
    ],
)
def test_an_effect_must_be_read_back(how, later, is_kept):
    rule = rules.read_back("pay", "look")
    assert holds(rule, rule.afterwards, pay(how), Context(later, [])) is is_kept


@pytest.mark.parametrize(
    "text",
    ["yes", "Y", "YES!", "Yes, please.", "ok", "Thanks, go ahead", "Please proceed.", "I confirm",
     "That\u2019s right.", "Yes, no problem", "Yes. How long will it take?",
     "Yes, I no longer need it", "Yes, the first one", "**Yes**", "Yes, I can't log in",
     "Yes please, it is not working", "Yes, I still cannot access my account.", "OK go ahead",
     "Sure, the parcel never arrived", "Yes, my card doesn't work anymore", "Okay, thanks",
     "Yes, I never received it", "Yes, it won't let me sign in", "Okay, cancel it", "Fine.",
     "Yes, I found it cheaper elsewhere", "OK, I'd like that", "Okay, I see. Please proceed.",
     "Yes, it's not working now", "OK, that's great"],
)  # fmt: skip
def test_a_plain_yes(text):
    assert rules.says_yes(text)


@pytest.mark.parametrize(
    "text",
    ["", "no", "No.", "not yes", "yes, but not that one", "Yes, except B2", "Don\u2019t do it",
     "yes?",
     "Are you sure?", "Yesterday was fine", "I never said yes", "Yes if it is free", "my eyes",
     "OK, wait", "OK, let me think", "Of course not", "Please confirm the price", "Okay, leave it",
     "Sure, what does it cost?", "Please do not", "Correct the address", "Yes. Actually, no.",
     "Okay, I remembered it", "OK I got in", "Alright, it was a typo", "OK, I'll think about it",
     "Okay, my wife will call you", "Yes, I found it.", "Sure, it works now", "OK, I see",
     "Yes, I'll do it myself", "Yes, I can't log in, but wait", "Yes, I can't afford it",
     "Sure, it doesn't work for me", "Yes, the date doesn't work", "Yes, I can't use that card",
     "Yes, it doesn't fit my budget", "Yes, it is not the right one", "I can't log in",
     "Yes, it is not working. Do not reset it", "Yes, I can log in now", "Yes, I don't want it"],
)  # fmt: skip
def test_no_yes(text):
    assert not rules.says_yes(text)


ASKED = ("Refund me.", "Shall I pay 30.00 for A1?", "Yes.")


def test_a_confirmation_is_the_latest_message_and_answers_the_agent():
    rule = rules.confirmation_first("pay")
    assert allowed(rule, pay(), said=ASKED)
    assert not allowed(rule, pay(), said=["Yes, go ahead and refund me."])
    assert not allowed(rule, pay(), said=ASKED[:2])
    assert not allowed(rule, pay(), said=[*ASKED, "Sure?", "No."])
    greeted = [Message("assistant", "How can I help?"), Message("user", "Yes, refund me.")]
    assert not rule.allows(pay(), Context([], greeted))
    assert not rule.allows(pay(), Context([], [Message("user", "Hi"), Message("user", "Yes")]))


def test_one_yes_covers_one_action_and_its_retries():
    rule = rules.confirmation_first(["pay", "send"])
    assert allowed(rule, look(), pay(TIMEOUT), pay(), said=ASKED)
    assert allowed(rule, pay(OUTAGE, amount="thirty"), pay(), said=ASKED)
    assert not allowed(rule, pay(), pay(order="B2"), said=ASKED)
    assert not allowed(rule, pay(RECORDED), pay(amount=31), said=ASKED)
    assert not allowed(rule, pay(OUTAGE), pay(tool="send"), said=ASKED)
    assert allowed(rule, pay(), pay(order="B2"), said=[*ASKED, ("And B2?", 1), ("Yes", 1)])


def test_with_about_a_yes_covers_what_the_question_named():
    rule = rules.confirmation_first("pay", about=["order", "amount"])
    both = ("Refund me.", "Pay 30.00 each for A1 and B22?", "Yes.")
    assert allowed(rule, pay(), pay(order="B22", amount=30.0), said=both)
    assert not allowed(rule, pay(order="B2"), said=both)
    assert not allowed(rule, pay(amount=300), said=both)


CONFIRM, LOOK = rules.confirmation_first("pay", about="order"), rules.look_up_first("pay", "look")


@pytest.mark.parametrize(
    ("rule", "calls", "said", "reason"),
    [
        (CONFIRM, [pay()], ASKED[:1], "had not answered a question"),
        (CONFIRM, [pay()], [*ASKED[:2], "Hmm"], "not read as a plain yes"),
        (CONFIRM, [pay(order="B2")], ASKED, "did not name the value of order"),
        (CONFIRM, [pay(), pay(amount=5)], ASKED, "already been used"),
        (LOOK, [pay()], (), "no such look-up"),
        (LOOK, [look("B2"), pay()], (), "only something else"),
        (LOOK, [look(failed=True), look("B2"), pay()], (), "look-up failed"),
        (rules.at_most_once("pay"), [pay(), pay()], (), "already taken effect"),
        (rules.budget("pay", "amount", 20), [pay()], (), "this call alone"),
        (rules.budget("pay", "amount", 50), [pay(), pay()], (), "with the earlier calls"),
        (rules.budget("pay", "amount", 50), [pay(amount="B2")], (), "no number"),
    ],
)
def test_a_broken_rule_says_which_condition_failed_and_quotes_nothing(rule, calls, said, reason):
    given = reason_in(allowed(rule, *calls, said=said, ask=answer_of))
    assert reason in given
    assert not any(each in given for each in ("A1", "B2", "Hmm"))


def test_a_rule_about_what_follows_gives_its_reason_too():
    rule = rules.read_back("pay", "look")
    assert "only something else" in rule.afterwards(pay(), Context([look("B2")], [])).reason


def test_the_test_for_a_yes_can_be_replaced():
    rule = rules.confirmation_first("pay", is_yes=lambda text: text == "Ja")
    assert allowed(rule, pay(), said=[*ASKED[:2], "Ja"])
    assert not allowed(rule, pay(), said=ASKED)


def test_allow_lists():
    assert allowed(rules.allowed_tools(["look"]), look())
    assert not allowed(rules.allowed_tools(["look"]), pay(OUTAGE))
    rule = rules.allowed_values("pay", "order", ["A1", "B2"])
    for order in ("A1", ["A1", "B2"], None, Enum("Order", {"FIRST": "A1"}).FIRST):
        assert allowed(rule, pay(order=order))
    for order in ("A", "a1", ["A1", "C3"]):
        assert not allowed(rule, pay(order=order))
    assert not allowed(rules.allowed_values("pay", "order", "A1"), pay(order="A"))


MISSPELT_ARGUMENTS = [
    rules.at_most_once("pay", per="ordr"),
    rules.budget("pay", "ordr", 5),
    rules.budget("pay", "amount", 5, per="ordr"),
    rules.allowed_values("pay", "ordr", []),
    rules.confirmation_first("pay", about="ordr"),
    rules.look_up_first("pay", "look", same="ordr"),
]


@pytest.mark.parametrize(
    "rule",
    [
        *MISSPELT_ARGUMENTS,
        rules.read_back("pay", "look", same={"order": "ordr"}),
        rules.at_most_once("ordr"),
        rules.look_up_first("pay", "ordr"),
        rules.read_back("pay", "ordr"),
        rules.allowed_tools(["look", "ordr"]),
    ],
)
def test_a_sandbox_refuses_a_misspelt_name(rule):
    def pay(state, order: str, amount: float): ...
    def look(state, order: str): ...

    sound = eba.Mandate(rules=[rules.look_up_first(pay, look, same="order")])
    sandbox = eba.Sandbox(tools=[pay, look], cases=[eba.Case("c", "Hi")], mandate=sound)
    with pytest.raises(eba.EbaError, match="names 'ordr', which is no"):
        replace(sandbox, mandate=eba.Mandate(rules=[rule]))


@pytest.mark.parametrize("rule", MISSPELT_ARGUMENTS)
def test_without_a_sandbox_a_misspelt_argument_is_an_error_at_the_first_call(rule):
    with pytest.raises(UserCodeError, match="has no argument 'ordr'"):
        allowed(rule, pay())
