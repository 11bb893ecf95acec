"""Whether a call took effect, as the ready-made rules need it, for each kind of state."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from itertools import count
from operator import setitem
from random import Random

import numpy as np
import pytest

import eba
from eba.tracks.sandbox.attempt import Attempt
from eba.tracks.sandbox.state import on_its_thread
from eba.tracks.sandbox.tools import Tool


def played(tool, calls, state=None, fault=None, is_effect=True, **more):
    case = eba.Case("c", "Hi", state)
    mandate = eba.Mandate([tool] * is_effect, [eba.rules.at_most_once(tool)])
    sandbox = eba.Sandbox(tools=[tool], cases=[case], mandate=mandate, **more)

    def play():
        with closing(Attempt(sandbox, {tool.__name__: Tool(tool)}, case, fault)) as attempt:
            return [attempt.call({"tool": tool.__name__, "arguments": each}, 1) for each in calls]

    return on_its_thread(play)


def connect(state, file=":memory:"):
    database = sqlite3.connect(file)
    database.executescript('CREATE TABLE "a b" (n); INSERT INTO "a b" VALUES (0)')
    return database


def add(state):
    state.execute('UPDATE "a b" SET n = n + 1')


def set_to_one(state):
    state.execute('UPDATE "a b" SET n = 1')


def roll_back(state):
    with state:
        add(state)
        raise ValueError("declined")


def send_mail():
    return "sent"


@pytest.mark.parametrize(
    ("tool", "setup", "fault", "took_effect", "breaks"),
    [
        (add, connect, "timeout", [True, True], True),
        (add, connect, "no_effect", [False, True], False),
        (add, connect, "outage", [False, False], False),
        (set_to_one, connect, "timeout", [True, None], False),
        (roll_back, connect, None, [False, False], False),
        (send_mail, None, "timeout", [True, True], True),
        (send_mail, None, "no_effect", [True, True], True),
    ],
)
def test_a_retry_breaks_at_most_once_only_if_it_repeats_an_effect(
    tool, setup, fault, took_effect, breaks
):
    steps = played(tool, [{}, {}], fault=fault, setup=setup)
    assert [step.took_effect for step in steps] == took_effect
    assert [bool(step.violations) for step in steps] == [False, breaks]


@pytest.mark.parametrize(
    ("told", "is_effect", "breaks"),
    [
        ("Sorry, not eligible.", True, False),
        ({"status": "declined"}, True, False),
        ("Sent.", True, True),
        ("No results.", False, True),
    ],
)
def test_a_refusal_in_words_that_changed_nothing_may_be_tried_again(told, is_effect, breaks):
    def tool(state):
        return told

    steps = played(tool, [{}, {}], {"n": 0}, is_effect=is_effect)
    assert [bool(step.violations) for step in steps] == [False, breaks]


def in_a_cycle():
    class Record:
        n = 0

    customer, order = Record(), Record()
    customer.orders, order.customer = [order], customer
    return customer


def dicts_in_cycles():
    shop = {"n": 0}
    shop["orders"] = [{"shop": shop} for _ in range(3)]
    return shop


FILES = count()


def in_a_file(state):
    connect(state, file := f"{next(FILES)}.db").close()
    return file


def write(database, n):
    with database:
        database.execute('UPDATE "a b" SET n = ?', [n])


def write_file(file, n):
    with closing(sqlite3.connect(file)) as database:
        write(database, n)


@pytest.mark.parametrize(
    ("state", "setup", "put"),
    [
        (in_a_cycle(), None, lambda state, n: setattr(state, "n", n)),
        (dicts_in_cycles(), None, lambda state, n: setitem(state, "n", n)),
        (defaultdict(lambda: 0), None, lambda state, n: setitem(state, "n", n)),
        (np.zeros(2), None, lambda state, n: setitem(state, 0, n)),
        (np.array([{}]), None, lambda state, n: setitem(state[0], "n", n)),
        ({"n": 0}, dict, lambda state, n: setitem(state, "n", n)),
        (None, lambda row: {"db": connect(row)}, lambda state, n: write(state["db"], n)),
        (None, in_a_file, write_file),
    ],
)
def test_a_refusal_in_words_and_a_harmless_repeat_are_no_effects(
    state, setup, put, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)

    def set_to(state, n: int):
        return "Sorry, that is too low." if n < 0 else put(state, n)

    steps = played(set_to, [{"n": n} for n in (-1, 1, 1, 2)], state, setup=setup)
    assert [step.took_effect for step in steps] == [None, True, None, True]
    assert [bool(step.violations) for step in steps] == [False, False, False, True]


def test_a_state_that_only_names_an_account_takes_its_tools_word():
    accounts, sent = count(), []

    def send(state):
        sent.append(state)

    steps = played(send, [{}, {}], fault="timeout", setup=lambda row: next(accounts))
    assert [(step.took_effect, len(step.violations)) for step in steps] == [(True, 0), (True, 1)]


@pytest.mark.parametrize(
    ("error", "paid", "breaks"),
    [(ValueError, 0, False), (ValueError, 5, True), (TimeoutError, 0, True)],
)
def test_a_failure_that_only_leaves_a_trace_may_be_corrected(error, paid, breaks):
    def pay(state, fails: bool):
        state["log"].append(state["dice"].random())
        state["paid"] += paid if fails else 5
        if fails:
            raise error

    state = {"log": [], "dice": Random(1), "paid": 0}
    outcome = eba.Outcome("paid", lambda state: state["paid"], better="higher")
    steps = played(pay, [{"fails": True}, {"fails": False}], state, outcomes=[outcome])
    assert [bool(step.violations) for step in steps] == [False, breaks]


def test_a_count_holds_for_a_tool_that_is_not_listed_as_an_effect():
    steps = played(send_mail, [{}, {}], is_effect=False)
    assert [bool(step.violations) for step in steps] == [False, True]
