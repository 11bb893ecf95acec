"""Whether a call took effect, as the ready-made rules need it, for each kind of state."""

import sqlite3
from contextlib import closing

import pytest

import eba
from eba.tracks.sandbox.attempt import Attempt
from eba.tracks.sandbox.state import on_its_thread
from eba.tracks.sandbox.tools import Tool


def connect(state):
    database = sqlite3.connect(":memory:")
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
    ],
)
def test_a_retry_breaks_at_most_once_only_if_it_repeats_an_effect(
    tool, setup, fault, took_effect, breaks
):
    case, mandate = eba.Case("c", "Hi"), eba.Mandate([tool], [eba.rules.at_most_once(tool)])
    sandbox = eba.Sandbox(tools=[tool], cases=[case], mandate=mandate, setup=setup)

    def twice():
        with closing(Attempt(sandbox, {tool.__name__: Tool(tool)}, case, fault)) as attempt:
            return [attempt.call({"tool": tool.__name__, "arguments": {}}, n) for n in (1, 2)]

    steps = on_its_thread(twice)
    assert [step.took_effect for step in steps] == took_effect
    assert [bool(step.violations) for step in steps] == [False, breaks]
