"""The baseline of a sandbox."""

from datetime import date

import pytest

import eba
from eba.tracks.sandbox.loading import load
from eba.tracks.sandbox.suites import run_baseline


def get(state):
    return state


def pay(state, day: date):
    state["paid"] += day.day


def as_an_agent(task, tools):
    get, pay = tools
    before = get()
    for _ in range(2):
        pay("2030-01-05")
        if get()["paid"] > before["paid"]:
            return


def directly(state, amount=5):
    state["paid"] += amount


@pytest.mark.parametrize("baseline", [as_an_agent, directly])
def test_a_standard_process_does_what_it_would_do_as_an_agent(baseline):
    case = eba.Case("c", "Pay.", {"paid": 0})
    outcome = eba.Outcome("paid", lambda state: state["paid"], better="higher")
    sandbox = eba.Sandbox(tools=[get, pay], cases=[case], outcomes=[outcome], baseline=baseline)
    assert run_baseline(load(sandbox), case) == ({"paid": 0}, {"paid": 5})
