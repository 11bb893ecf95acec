from pathlib import Path

import pytest
from support.traces import CHAT, GAP, STEPS, agent, as_atif, calls, read, result, steps, user, write

ASKED, PAID, DONE = STEPS


def only(record):
    [trace] = read(write("t.json", record))
    return steps(trace)


def results(record):
    return record["steps"][1]["observation"]["results"]


def test_content_parts_fields_and_marked_errors_are_read():
    record = as_atif(CHAT, session_id="s1", extra={"shop": "x"})
    picture = {"type": "image", "source": {"media_type": "image/png", "path": "a.png"}}
    record["steps"][0]["message"] = [{"type": "text", "text": "Refund me."}, picture]
    results(record)[0]["content"] = [{"type": "text", "text": "paid"}, picture]
    [trace] = read(write("t.json", record))
    assert (steps(trace), trace.id, trace.field("model")) == (STEPS, "s1", "m")
    assert trace.field("shop") == "x"
    results(record)[0]["extra"] = {"tool_result_is_error": True}
    assert only(record)[1] == ("refund", {"amount": 5}, "paid", True)


def test_a_result_without_an_id_belongs_only_to_a_steps_one_call():
    record = as_atif(CHAT)
    del results(record)[0]["source_call_id"]
    assert only(record) == STEPS
    sent = record["steps"][1]["tool_calls"]
    sent.append({**sent[0], "tool_call_id": "b"})
    assert only(record) == [ASKED, *[("refund", {"amount": 5}, None, None)] * 2, DONE]
    sent.clear()
    assert only(record) == [ASKED, GAP, DONE]


def test_a_continuation_is_joined_once_and_its_copied_steps_are_skipped():
    Path("run").mkdir()
    first = write("run/t.json", as_atif(CHAT[:3], continued_trajectory_ref="t.cont-1.json"))
    assert list(map(steps, read("run"))) == [[ASKED, PAID, GAP]]
    rest = as_atif(CHAT)
    for step in rest["steps"][:2]:
        step["is_copied_context"] = True
    second = write("run/t.cont-1.json", rest)
    assert list(map(steps, read("run"))) == list(map(steps, read(first))) == [STEPS]
    assert list(map(steps, read(second))) == [[GAP, DONE]]


@pytest.mark.parametrize("where", ["embedded", "beside", "outside", "absent"])
def test_a_sub_agents_calls_are_the_agents_or_else_a_gap(where):
    Path("run").mkdir()
    parent = as_atif([CHAT[0], calls("a", "ask"), result("ok"), CHAT[3]])
    child = as_atif([user("yes"), *CHAT[1:3], agent("Paid it.")], trajectory_id="c")
    path = "../c.json" if where == "outside" else "c.json"
    reference = {"trajectory_id": "c"} if where == "embedded" else {"trajectory_path": path}
    results(parent)[0]["subagent_trajectory_ref"] = [reference]
    if where == "embedded":
        parent["subagent_trajectories"] = [child]
    elif where != "absent":
        write(Path("run", path), child)
    write("run/parent.json", parent)
    inner = PAID if where in ("embedded", "beside") else GAP
    assert list(map(steps, read("run"))) == [[ASKED, ("ask", {}, "ok", False), inner, DONE]]


def test_a_step_of_another_shape_makes_its_trajectory_unreadable():
    odd = as_atif(CHAT)
    odd["steps"][1]["source"] = "tool"
    found = read(write("t.jsonl", as_atif(CHAT), odd, {**odd, "steps": [3]}))
    assert [each.place for each in found[1:]] == ["line 2", "line 3"]
    assert found[1].cause.startswith("step 2: its source")
    assert "shape" in found[2].cause
