import random

import pytest
from support.audits import agent, audited, exchange, look, refund, trace, user


def conversation(number, id):
    calls = look(id=f"{id}{number}a"), refund(99, id=f"{id}{number}b")
    return trace(user("Hi"), agent("Hello!"), user(f"I am {number}."), *calls, agent())["messages"]


def requests(messages):
    """As a gateway logs them."""
    return [
        {"request": {"messages": messages[:end]}, "response": {"choices": [{"message": answer}]}}
        for end, answer in enumerate(messages)
        if answer["role"] == "assistant"
    ]


@pytest.mark.parametrize("id", ["c", "call_kq83Hd72mXp0Zt"])
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_a_log_of_requests_counts_each_conversation_once(eba, id, is_shuffled):
    log = [each for number in range(5) for each in requests(conversation(number, id))]
    log += requests(trace(user("Hi"), agent("Hello!"))["messages"])  # This user left.
    if is_shuffled:
        random.Random(1).shuffle(log)
    audit = audited(eba, log).json
    assert (audit["traces"], audit["calls"], audit["reading"]["repeats"]) == (6, 10, 15)
    assert (audit["rules"]["cap"]["calls"], len(audit["rules"]["cap"]["first"])) == (5, 5)


def test_traces_that_begin_alike_by_chance_all_count(eba):
    whole = exchange(refund(99), look())
    cut = {"messages": whole["messages"][:3]}
    audit = audited(eba, [cut, whole, whole]).json
    assert (audit["traces"], audit["rules"]["cap"]["rate"]["clusters"]) == (3, 3)


def test_a_record_that_is_saved_again_under_its_id_counts_once(eba):
    whole = exchange(refund(99), look(), id="t1")
    cut = {"messages": whole["messages"][:3], "id": "t1"}
    other = exchange(refund(98), id="t1")
    audit = audited(eba, [cut, whole, whole, other]).json
    assert [each["trace"] for each in audit["rules"]["cap"]["first"]] == ["t1", "t1 (2)"]


def test_copies_of_a_trace_do_not_narrow_an_interval(eba):
    traces = [exchange(refund(n * 10, id=f"call_kq83Hd72mXp0Zt{n}")) for n in range(10)]
    once, often = (audited(eba, traces * n).json["rules"]["cap"]["rate"] for n in (1, 20))
    assert often["clusters"] == 10
    assert (often["low"], often["high"]) == pytest.approx((once["low"], once["high"]))
