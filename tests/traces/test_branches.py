"""Logs of requests in which no one record holds the whole conversation."""

import json
import random

import pytest
from support import airline
from support.commands import reference_data
from support.traces import GAP, agent, calls, conversations, read, result, user, write

import eba

A, B, C = (f"call_kq83Hd72mXp0Zt{each}" for each in "abc")
STEPS = [
    *("user: yes", ("refund", {"amount": 1}, "Error: no", True), "assistant: Again?"),
    *("user: no", ("refund", {"amount": 2}, "paid", False), "assistant: Done."),
]


def chat(first=A, second=B):
    start = [user("yes"), calls(first, amount=1), result("Error: no", first), agent("Again?")]
    return [*start, user("no"), calls(second, amount=2), result("paid", second), agent("Done.")]


def request(history, answer):
    return {"request": {"messages": history}, "response": {"choices": [{"message": answer}]}}


def requests(messages, sent=list):
    answers = (end for end, each in enumerate(messages) if each["role"] == "assistant")
    return [request(sent(messages[:end]), messages[end]) for end in answers]


def found(log):
    return conversations(write("t.jsonl", *log))


@pytest.mark.parametrize("ids", [(A, B), ("0", "0"), (B, A)])
def test_a_regenerated_reply_adds_itself_and_no_call(ids):
    log = [*requests(chat(*ids)), request(chat(*ids)[:-1], agent("Paid."))]
    assert found(log) == [[*STEPS, "assistant: Paid."]]


def test_a_call_in_a_branch_does_not_answer_what_the_user_said_in_another():
    log = [*requests(chat()), request(chat()[:3], calls(C, amount=3))]
    assert found(log) == [[*STEPS, GAP, ("refund", {"amount": 3}, None, None)]]


def test_a_reply_is_still_one_though_the_call_of_another_branch_follows_it():
    log = [*requests(chat()), request(chat()[:-1], calls(C, amount=3))]
    joined = read(write("t.jsonl", *log))[-1]
    assert [m.text for n, m in enumerate(joined.messages) if joined.is_reply(n)] == [
        "Again?",
        "Done.",
    ]


def test_a_branch_that_goes_on_repeats_nothing():
    edited = [*chat()[:4], user("yes!"), calls(C, amount=3), result("paid", C), agent("Done.")]
    more = ["user: yes!", ("refund", {"amount": 3}, "paid", False), "assistant: Done."]
    assert found(requests(chat()) + requests(edited)[2:]) == [STEPS + more]


def compact(history):
    return json.loads(json.dumps(history).replace('amount\\": ', 'amount\\":'))


def cleared(history):
    old = [m | {"content": "[cleared]"} if m["role"] == "tool" else m for m in history[:-1]]
    return old + history[-1:]


@pytest.mark.parametrize("sent", [compact, cleared, lambda h: h[-5:], lambda h: h[-6:]])
def test_a_history_that_is_rewritten_or_trimmed_is_one_conversation(sent):
    assert found(requests(chat(), sent)) == [STEPS]


@pytest.mark.parametrize("seed", range(6))
def test_trimmed_histories_join_in_any_order(seed):
    log = requests(chat(), lambda history: history[-5:])
    random.Random(seed).shuffle(log)
    assert found(log) == [STEPS]


def test_an_example_in_every_prompt_or_a_reused_id_joins_nothing():
    shown = [request([*chat(), user(name)], agent("Hello.")) for name in "ab"]
    assert len(found(shown)) == 2
    assert len(found(requests(chat()) + requests([user("Well?"), *chat()[1:]]))) == 2


@pytest.mark.long
def test_the_airline_traces_break_the_same_rules_as_requests_with_regenerated_replies():
    log = []
    for row in json.loads(reference_data("traces/tau_airline_gpt-4o.json").read_text()):
        own = requests([*row["traj"], agent("Bye.")])
        log += [*own, request(own[-1]["request"]["messages"], agent("Goodbye."))]
    audit = eba.audit(write("t.jsonl", *log), mandate=airline.__file__, out="audit")
    assert airline.broken_in(audit) == airline.BROKEN
    assert audit.to_json()["calls"] == 1164


def test_an_id_that_is_reused_for_another_call_joins_nothing_in_a_log_that_starts_late():
    late = request([user("Well?"), calls(A, amount=7), result("paid", A)], agent("Done."))
    assert len(found([late, *requests(chat())])) == 2
