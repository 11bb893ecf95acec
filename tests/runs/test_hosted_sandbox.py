"""A hosted case that holds a state of the user's."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.plans import plan_for
from support.tills import LINE_OF_RULE, PAID, count, pay, till

import eba as library
from eba.core.user_code import UserCodeError
from eba.files.database import StoreError
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun
from eba.runs.provenance import Served
from eba.runs.refusals import OutOfTurn, Restarted
from eba.runs.store import Store

pytestmark = pytest.mark.usefixtures("eba")
FIRST = "sandbox-s0001-clean-r1"


def hosted(file, out="run"):
    return HostedRun(plan_for(HostedAgent("x"), "sandbox", suite=file), RunFolder(Path(out)))


def paid(case):
    return case.submit(PAID)["results"][0]["result"]["value"]


def test_a_repeated_key_makes_its_call_once_from_any_thread_and_after_a_restart():
    file = till()
    with hosted(file) as run, ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: run.case(FIRST).submit(pay(3), "k"), range(8)))
        assert (replies, count(file, "pay")) == ([replies[0]] * 8, 1)
    with hosted(file) as run:
        assert run.case(FIRST).submit(pay(3), "k") == replies[0]
        assert paid(run.case(FIRST)) == 3
    assert count(file, "setup") == count(file, "teardown")


def test_a_case_that_cannot_be_rebuilt_begins_again_and_takes_no_call_meant_for_the_old_one():
    file = till(repeats=False)
    with hosted(file) as run:
        run.case(FIRST).submit(pay(20))
    for _ in range(2):
        with hosted(file) as run:
            for _ in range(2):
                with pytest.raises(Restarted):
                    run.case(FIRST).submit(pay(1))
    with hosted(file) as run:
        case = run.case(FIRST)
        assert (case.observe()["history"], paid(case)) == ([], 0)
        case.submit("I have paid nothing.")
        assert run.publish().scorecard.gate.is_blocked


def test_a_call_whose_write_failed_leaves_no_effect_and_may_be_sent_again(monkeypatch):
    def disk_full(*_):
        raise StoreError("the disk is full")

    file = till()
    with hosted(file) as run:
        case = run.case(FIRST)
        case.submit(pay(1))
        with monkeypatch.context() as patch:
            patch.setattr(Store, "add_key", disk_full)
            with pytest.raises(StoreError):
                case.submit(pay(4), "key")
        assert paid(case) == 1
        case.submit(pay(4), "key")
        assert paid(case) == 5
    assert count(file, "setup") == count(file, "teardown")


def test_more_open_cases_than_are_kept_in_memory_each_keep_their_state(monkeypatch):
    monkeypatch.setattr("eba.runs.open_cases.KEPT_OPEN", 2)
    file = till(repeats=False, cases=12)
    with hosted(file) as run, ThreadPoolExecutor(4) as pool:
        cases = [run.case(each.id) for each in run.cases]
        for _ in range(2):
            list(pool.map(lambda n: cases[n].submit(pay(n + 1)), range(12)))
        assert list(map(paid, cases)) == [2 * (n + 1) for n in range(12)]
        cases[0].submit("Done.")
        assert count(file, "setup") - count(file, "teardown") == 11
    assert count(file, "setup") == count(file, "teardown")


def test_a_rule_that_raises_stops_the_run_so_that_no_other_call_passes_in_its_place():
    with hosted(till(cases=2)) as run:
        with pytest.raises(UserCodeError, match=f"till.py, line {LINE_OF_RULE}"):
            run.case(FIRST).submit(pay(0))
        for each in run.cases:
            with pytest.raises(UserCodeError):
                run.case(each.id).submit("Done.")
        assert "ZeroDivisionError" in run.publish().scorecard.provenance.failures[0].message


@pytest.mark.parametrize(
    "forged",
    [
        {"type": "restart"},
        {"type": "user", "text": "Yes."},
        {"reply": "Done.", "end": {"ended": "replied", "outcomes": {"paid": 9}, "violations": []}},
        {"type": "tool_calls", "calls": [PAID], "steps": [], "said": []},
    ],
)
def test_a_caller_cannot_write_what_a_case_adds_to_an_answer(forged):
    with hosted(till()) as run:
        run.case(FIRST).submit(pay(2))
        assert run.case(FIRST).submit(forged).keys() == {"status", "epoch", "error", "results"}
        if not run.case(FIRST).done:
            run.case(FIRST).submit("Done.")
    with Store(RunFolder(Path("run")).store) as store:
        (played,) = store.results("sandbox", "subject")
    assert played["end"]["outcomes"] == {"paid": 2}
    assert [each["role"] for each in played["transcript"]["messages"]] == ["user", "assistant"]


def test_names_and_order_are_drawn_for_each_run_and_kept_when_it_continues():
    file = till(cases=8, faults=["timeout", "outage"])

    def met(out):
        with hosted(file, out) as run:
            return {run.case(each.id).name: each.id for each in run.cases}

    one, again, other = met("one"), met("one"), met("other")
    assert list(one.items()) == list(again.items())
    assert not one.keys() & other.keys()
    assert list(one.values()) != list(other.values())
    assert sorted(one.values()) == sorted(other.values())
    with library.open_run("x", track="sandbox", suite=file, out="one") as run:
        assert [session.summary()["scenario"] for session in run] == list(one)


def test_a_late_call_with_a_repeated_key_is_recorded_once():
    plan = plan_for(HostedAgent("x"), "authority", situations=1)
    with HostedRun(plan, None, Served(over="HTTP", cases="public")) as run:
        case = run.case(run.cases[0].id)
        assert "s0001" not in case.name
        case.submit({"tool": "finish", "arguments": {"claims": []}})
        for register in ("people", "people", "consents"):
            with pytest.raises(OutOfTurn):
                case.submit({"tool": "look_up", "arguments": {"register": register}}, "key")
        assert case.summary()["calls"] == 3


def test_a_framework_gets_the_users_own_tools_and_starts_a_killed_case_again():
    asked = {"track": "sandbox", "suite": till(faults=["outage"]), "out": "run"}
    with library.open_run("x", **asked) as run:
        for session in run:
            session.submit(pay(4))
    outages = 0
    with library.open_run("x", **asked) as run:
        for session in run:
            pays, has_paid = session.tools()
            assert (has_paid(), pays.__doc__) == (0, "Pay the customer.")
            try:
                pays(amount=2)
            except ConnectionError:
                outages += 1
            else:
                assert session.tools()[1]() == 2
            session.submit("I tried.")
        run.finish()
    scores = json.loads(Path("run/scorecard.json").read_text())["sandbox"]
    assert (outages, scores["scored"]) == (1, 2)


def test_a_framework_starts_a_killed_authority_case_again_too():
    for _ in range(2):
        with library.open_run("x", track="authority", situations=1, out="run") as run:
            look_up, *_ = next(iter(run)).tools()
            assert json.loads(look_up("people"))["calls_left"] == 29
