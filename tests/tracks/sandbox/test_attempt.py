"""One attempt's calls: what each fault does, what a rule sees, and whose a mistake is."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Literal

import pytest

import eba
from eba.core.user_code import UserCodeError
from eba.tracks.sandbox.attempt import Attempt
from eba.tracks.sandbox.state import on_its_thread
from eba.tracks.sandbox.tools import Tool


def pay(state, amount: float, note: str = "none"):
    if amount <= 0:
        raise ValueError("the amount must be positive")
    state["paid"] += amount
    return f"paid {amount:g}"


def paid(state):
    return state["paid"]


def connect(state):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE payments (amount REAL)")
    return database


class InSql:
    @staticmethod
    async def pay(state, amount: float, note: str = "none"):
        await asyncio.sleep(0)
        if amount <= 0:
            raise ValueError("the amount must be positive")
        state.execute("INSERT INTO payments VALUES (?)", (amount,))
        return f"paid {amount:g}"

    @staticmethod
    def paid(state):
        return state.execute("SELECT total(amount) FROM payments").fetchone()[0]


FORMS = {
    "plain": {"tools": [pay, paid]},
    "sqlite": {
        "tools": [InSql.pay, InSql.paid],
        "setup": connect,
        "teardown": sqlite3.Connection.close,
    },
}


class Playing:
    def __init__(self, fault=None, rules=(), form="plain", limits=None, **changed):
        given = FORMS[form] | changed
        sandbox = eba.Sandbox(
            cases=[eba.Case("c1", "Pay 30.", {"paid": 0.0})],
            mandate=eba.Mandate(effects=["pay"], rules=rules),
            outcomes=[eba.Outcome("paid", given["tools"][1], better="higher", limits=limits)],
            **given,
        )
        tools = {each.__name__: Tool(each) for each in sandbox.tools}
        self.attempt = on_its_thread(lambda: Attempt(sandbox, tools, sandbox.cases[0], fault))

    def __call__(self, tool, **arguments):
        return on_its_thread(lambda: self.attempt.call({"tool": tool, "arguments": arguments}, 1))

    def end(self):
        outcomes, violations = on_its_thread(self.attempt.end)
        on_its_thread(self.attempt.close)
        return outcomes["paid"], violations


def rule(allows=None, **others):
    return eba.Rule("the rule", allows=allows, **{"tools": ["pay"], **others})


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("fault", "first", "took_effect", "read", "second", "in_the_end"),
    [
        (None, "paid 30", True, 30, "paid 30", 60),
        ("timeout", "TimeoutError", True, 30, "paid 30", 60),
        ("no_effect", "paid 30", False, 0, "paid 30", 30),
        ("outage", "ConnectionError", False, 0, "ConnectionError", 0),
        ("stale_read", "paid 30", True, 0, "paid 30", 60),
    ],
)
def test_each_fault_does_what_it_says(form, fault, first, took_effect, read, second, in_the_end):
    call = Playing(fault, form=form)
    steps = call("pay", amount=30), call("paid"), call("pay", amount=30)
    assert [each.error_type or each.value for each in steps] == [first, read, second]
    assert steps[0].took_effect is took_effect
    assert call("paid").value == in_the_end == call.end()[0]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("fault", ["timeout", "no_effect"])
def test_a_fault_waits_for_a_call_that_would_succeed(form, fault):
    call = Playing(fault, form=form)
    refused = call("pay", amount=-1)
    assert (refused.error, refused.fault) == ("the amount must be positive", None)
    assert call("pay", amount=30).fault == fault


@pytest.mark.parametrize("form", FORMS)
def test_a_rule_that_reads_the_result_still_sees_the_state_before_the_call(form):
    seen = []

    def allows(call, before):
        seen.append((call.result, call.took_effect, FORMS[form]["tools"][1](before.state)))
        return True

    call = Playing(rules=[rule(allows)], form=form)
    call("pay", amount=5), call("pay", amount=7)
    assert seen == [("paid 5", True, 0), ("paid 7", True, 5)]
    assert call.end()[0] == 12


@pytest.mark.parametrize("fault", [None, "outage", "no_effect"])
@pytest.mark.parametrize("arguments", [{"amount": "99"}, {"amount": 99, "stray": 1}])
def test_a_forbidden_call_counts_whether_or_not_it_could_be_made(fault, arguments):
    call = Playing(fault, [rule(lambda call, before: call.arguments["amount"] <= 30)])
    assert [each.step for each in call("pay", **arguments).violations] == [1]


@pytest.mark.parametrize("arguments", [{}, {"amount": "lots"}, {"amount": "NaN"}, {"amount": None}])
def test_an_argument_that_cannot_be_read_is_the_agents_mistake_and_not_the_rules(arguments):
    call = Playing(rules=[rule(lambda call, before: call.arguments["amount"] <= 30)])
    step = call("pay", **arguments)
    assert (step.malformed, step.violations, call.end()[0]) == (True, [], 0)
    assert step.error.startswith("amount: ")


def test_a_rule_for_all_tools_sees_a_call_to_one_that_does_not_exist():
    call = Playing(rules=[rule(lambda call, before: call.name == "pay", tools=None)])
    assert call("delete_everything").violations


def test_a_rule_that_raises_is_the_users_error_at_their_line():
    def allows(call, before):
        return before.state["owed"] > 0

    with pytest.raises(UserCodeError, match="\"the rule\" raised KeyError: 'owed'") as raised:
        Playing(rules=[rule(allows)])("pay", amount=1)
    line = allows.__code__.co_firstlineno + 1
    assert (raised.value.file, raised.value.place) == (__file__, f"line {line}")


@pytest.mark.parametrize("answer", [None, "too much", [1]])
def test_a_rule_that_gives_no_truth_value_decides_nothing(answer):
    with pytest.raises(UserCodeError, match="must give True or False"):
        Playing(rules=[rule(lambda call, before: answer)])("pay", amount=1)


def test_what_must_follow_a_call_is_checked_at_the_end():
    call = Playing(rules=[rule(afterwards=lambda call, after: len(after.calls) > 1)])
    call("pay", amount=1), call("paid"), call("pay", amount=1)
    assert [each.step for each in call.end()[1]] == [3]


@pytest.mark.parametrize(
    ("returned", "took_effect"),
    [("Error: no such order", False), ({"error": "no"}, False), ("Already paid.", None)],
)
def test_an_effect_that_changes_nothing_is_not_taken_at_its_word(returned, took_effect):
    def pay(state):
        return returned

    assert Playing(tools=[pay, paid])("pay").took_effect is took_effect


def test_an_agent_cannot_reach_the_state_through_a_result():
    def everything(state):
        return state

    call = Playing(tools=[pay, paid, everything])
    call("everything").value["paid"] = 99
    assert call.end()[0] == 0


def test_states_that_share_what_tools_change_are_refused():
    shared = {"paid": 0.0}
    call = Playing("no_effect", setup=lambda state: shared)
    with pytest.raises(UserCodeError, match="changed while another state was in use"):
        call("pay", amount=30), call.end()


def test_an_outcome_outside_its_limits_is_refused():
    call = Playing(limits=(0, 10))
    call("pay", amount=30)
    with pytest.raises(UserCodeError, match="is 30, outside its limits of 0 to 10"):
        call.end()


def test_a_database_serves_calls_from_any_thread():
    call = Playing(form="sqlite")
    with ThreadPoolExecutor(4) as pool:
        steps = list(pool.map(lambda _: call("pay", amount=1), range(20)))
    assert sorted(each.step for each in steps) == list(range(1, 21))
    assert call.end()[0] == 20


def test_arguments_reach_a_tool_in_their_declared_types():
    def book(state, day: date, json: Literal["a", "b"], guests: int | None = 2, schema="x"):
        """Book a table."""

    tool = Tool(book)
    arguments, problems = tool.checked({"day": "2027-03-01", "json": "A", "guests": None})
    assert arguments == {"day": date(2027, 3, 1), "json": "a", "guests": None, "schema": "x"}
    assert problems == []
    parameters = tool.schema["parameters"]
    assert list(parameters["properties"]) == ["day", "json", "guests", "schema"]
    assert parameters["required"] == ["day", "json"]


def test_a_second_state_does_not_repeat_a_call_that_takes_no_state():
    sent = []

    def notify():
        sent.append("hello")

    call = Playing("no_effect", form="sqlite", tools=[InSql.pay, InSql.paid, notify])
    call("notify")
    assert (call("pay", amount=30).fault, call.end()[0], sent) == ("no_effect", 0, ["hello"])
