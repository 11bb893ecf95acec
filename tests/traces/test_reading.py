"""The files and records in which messages are saved."""

import gzip
import json
from pathlib import Path

import pytest
from support.traces import CHAT, GAP, STEPS, agent, as_atif, conversations, read, steps, user, write

from eba.core.errors import EbaError
from eba.traces.options import TraceOptions
from eba.traces.reading import Traces

ASKED, PAID, DONE = STEPS
COMPLETION = {"id": "c", "model": "m", "choices": [{"message": CHAT[3] | {"refusal": None}}]}
CALL = {"type": "function_call", "call_id": "a", "name": "refund", "arguments": '{"amount": 5}'}
OUTPUT = {"type": "function_call_output", "call_id": "a", "output": "paid"}
FIRST = {"request": {"input": "Refund me."}, "response": {"id": "r1", "output": [CALL]}}
SECOND = {
    "request": {"input": [OUTPUT], "previous_response_id": "r1"},
    "response": {"id": "r2", "output": [CHAT[3]]},
}


def all_steps(*paths, **options):
    return list(map(steps, read(*paths, **options)))


@pytest.mark.parametrize(
    "record",
    [
        CHAT,
        {"messages": CHAT, "tools": [], "parallel_tool_calls": False},
        {"role": "billing", "traj": CHAT},
        {"messages": json.dumps(CHAT)},
        {"messages": CHAT[:3], "response": "Done."},
        {"messages": CHAT, "response": COMPLETION},
        {"request_body": {"messages": CHAT[:3]}, "response_body": COMPLETION},
        {"req": {"messages": CHAT[:3]}, "res": COMPLETION},
        {"reward": 1, "trajectory": as_atif(CHAT)},
        {"prompt": CHAT[:1], "completion": CHAT[1:]},
        {"input": {"messages": CHAT[:1]}, "output": {"output": CHAT}},
        {"inputs": {"messages": CHAT[:1]}, "outputs": {"messages": CHAT}},
        {"request": {"messages": CHAT[:3]}, "response": COMPLETION},
        {"request": {"body": json.dumps({"messages": CHAT[:3]})}, "response": {"body": COMPLETION}},
        {"custom_id": "1", "body": {"messages": CHAT[:3]}, "response": {"body": COMPLETION}},
    ],
)
@pytest.mark.parametrize("layout", ["lines", "list", "wrapper", "documents"])
def test_each_shape_of_record_in_each_layout(record, layout):
    text = {
        "lines": f"{json.dumps(record)}\n" * 2,
        "list": json.dumps([record] * 2, indent=1),
        "wrapper": json.dumps({"train": [record], "test": [record], "tags": ["x"]}),
        "documents": json.dumps(record, indent=1) * 2,
    }[layout]
    Path("t.json").write_text(text)
    assert all_steps("t.json") == [STEPS] * 2


def test_a_chain_of_responses_is_one_trace_in_any_order_and_across_files():
    assert all_steps(write("t.jsonl", FIRST, SECOND)) == [STEPS]
    assert all_steps(write("b.jsonl", SECOND), write("a.jsonl", FIRST)) == [STEPS]
    assert all_steps("b.jsonl") == [[GAP, ("", None, "paid", False), DONE]]
    other = {**SECOND, "response": {"id": "r3", "output": [agent("Paid.")]}}
    assert conversations(write("t.jsonl", FIRST, SECOND, other)) == [[*STEPS, "assistant: Paid."]]


@pytest.mark.long
def test_responses_dumped_without_their_requests_have_gaps():
    from openai.types.responses import Response

    usual = {"created_at": 1, "model": "m", "object": "response", "parallel_tool_calls": True}
    made = Response(id="r1", output=[CALL], tool_choice="auto", tools=[], **usual).model_dump()
    unanswered = ("refund", {"amount": 5}, None, None)
    assert all_steps(write("t.json", made)) == [[GAP, unanswered]]
    assert all_steps(write("t.jsonl", {**FIRST, "response": made}, SECOND)) == [STEPS]


@pytest.mark.parametrize(
    ("key", "answer", "failure"),
    [
        ("body", {"response": {"body": COMPLETION}}, {"response": None, "error": {"code": "x"}}),
        ("params", {"result": {"message": CHAT[3]}}, {"result": {"type": "errored"}}),
    ],
)
def test_a_batchs_files_are_joined(key, answer, failure):
    asked = write("in.jsonl", *({"custom_id": id, key: {"messages": CHAT[:3]}} for id in "12"))
    answers = write("out.jsonl", {"custom_id": "2", **failure}, {"custom_id": "1", **answer})
    failed, whole = read(answers, asked)
    assert (steps(whole), whole.id, failed.cause) == (STEPS, "1", "its request has no response")
    assert steps(read(answers)[0]) == [GAP, DONE]


def test_a_response_in_an_unknown_form_that_may_hold_a_call_is_unreadable():
    chunks = [{"choices": [{"delta": {"tool_calls": CHAT[1]["tool_calls"]}}]}]
    with pytest.raises(EbaError, match="may hold a call"):
        read(write("t.json", {"request": {"messages": CHAT[:1]}, "response": chunks}))


def test_a_page_of_the_api_is_read_only_when_its_order_is_vouched_for():
    page = write("t.json", {"object": "list", "data": CHAT})
    with pytest.raises(EbaError, match="newest first"):
        read(page)
    assert all_steps(page, messages="data") == [STEPS]


def test_single_messages_are_gathered_by_their_conversation():
    mixed = [each | {"session_id": id} for each in CHAT for id in "ab"]
    assert [(t.id, steps(t)) for t in read(write("t.jsonl", *mixed))] == [
        ("a", STEPS),
        ("b", STEPS),
    ]
    again = [{"role": "system", "content": "Help."}, *CHAT] * 2
    assert all_steps(write("t.jsonl", *again)) == [STEPS] * 2


def test_a_broken_line_among_messages_is_a_gap_in_the_conversations_around_it():
    lines = [json.dumps(each | {"session_id": id}) for id in "ab" for each in (CHAT[0], CHAT[3])]
    Path("t.jsonl").write_text("\n".join([lines[0], '{"role": "assis', *lines[1:]]))
    assert all_steps("t.jsonl") == [[ASKED, GAP, DONE], [ASKED, DONE]]


def test_broken_and_empty_records_are_named_and_the_rest_are_read():
    line = json.dumps({"messages": CHAT})
    Path("t.jsonl").write_text(f'{line[9:]}\n{line}\n{{"messages": []}}\n{line[:-9]}')
    first, *lost = read("t.jsonl")
    assert (steps(first), {e.place for e in lost}) == (STEPS, {"line 1", "line 3", "line 4"})
    Path("t.json").write_text(f"[{line}, {line[:-9]}")
    assert read("t.json")[1].cause == "the JSON ends too early"


def test_a_folder_is_read_with_its_packed_files_and_without_its_settings():
    Path("logs/day").mkdir(parents=True)
    write("logs/settings.json", {"users": [{"role": "admin"}]})
    Path("logs/day/a.jsonl.gz").write_bytes(gzip.compress(json.dumps(CHAT).encode()))
    Path("logs/b.json").write_text(json.dumps([user("é"), agent("ü")]), encoding="utf-16")
    traces = Traces([Path("logs"), Path("logs/b.json")], TraceOptions())
    assert list(map(steps, traces)) == [["user: é", "assistant: ü"], STEPS]
    assert traces.passed_over == [str(Path("logs/settings.json"))]


@pytest.mark.parametrize("chunk", range(1, 40, 3))
def test_a_value_may_span_chunks_anywhere(chunk, monkeypatch):
    monkeypatch.setattr("eba.files.json_stream._CHUNK", chunk)
    record = {"cost": -1.5e-7, "ok": False, "note": "é\n😀", "messages": CHAT}
    assert all_steps(write("t.json", [record] * 3)) == [STEPS] * 3
    assert all_steps(write("t.jsonl", CHAT, CHAT)) == [STEPS] * 2


def test_arguments_that_look_like_a_request_are_no_trace():
    call = {"type": "tool_use", "id": "a", "name": "save", "input": {"contents": "Dear"}}
    expected = [ASKED, ("save", {"contents": "Dear"}, None, None)]
    assert all_steps(write("t.jsonl", CHAT[0], agent([call]))) == [expected]


def test_messages_wrapped_in_the_lines_of_a_session_are_one_trace():
    def line(role, content, **more):
        message = {"role": role, "content": content, "stop_reason": None}
        return {"type": role, "sessionId": "s", "message": message, **more}

    def acts(id, **more):
        use = {"type": "tool_use", "id": id, "name": "refund", "input": {"amount": 5}}
        told = {"type": "tool_result", "tool_use_id": id, "content": "paid"}
        return line("assistant", [use], **more), line("user", [told], toolUseResult="paid", **more)

    aside = [line("user", "yes", isSidechain=True), *acts("b", isSidechain=True)]
    start = [{"type": "summary", "summary": "A refund"}, line("user", "Hm", isMeta=True)]
    end = [line("assistant", "Done."), {"type": "result", "subtype": "success"}]
    path = write("t.jsonl", *start, line("user", "Refund me."), *acts("a"), *aside, *end)
    assert all_steps(path) == [[ASKED, PAID, PAID, DONE]]
    assert all_steps(write("t.jsonl", *acts("a"), *end)) == [[GAP, PAID, DONE]]
    assert all_steps(write("t.jsonl", *aside)) == [[GAP, PAID]]
