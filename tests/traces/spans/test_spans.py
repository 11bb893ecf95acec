import base64
import json

import pytest
from support import spans
from support.spans import as_spans, genai_model, genai_tool, span, under_root

from eba.core.errors import EbaError
from eba.mandates.mandate import NotRecorded
from eba.traces.options import TraceOptions
from eba.traces.reading import Traces
from eba.traces.spans import store
from eba.traces.trace import Unreadable

ID = {"gen_ai.conversation.id": "c1"}


def system(text):
    return {"role": "system", "content": text}


def user(text):
    return {"role": "user", "content": text}


def reply(text):
    return {"role": "assistant", "content": text}


def call(name, id="1", **arguments):
    return {"id": id, "function": {"name": name, "arguments": json.dumps(arguments)}}


def calls(*made):
    return {"role": "assistant", "tool_calls": list(made)}


def result(text, id="1"):
    return {"role": "tool", "tool_call_id": id, "content": text}


CHAT = [
    *(system("Help."), user("Hello"), reply("Hello.")),
    *(user("Refund"), calls(call("look")), result("30"), reply("Sure?")),
    *(user("yes"), calls(call("pay", amount=30)), result("paid"), reply("Done.")),
]
TOLD = ["Hello", "Hello.", "Refund", "look: 30", "Sure?", "yes", "pay: paid", "Done."]


@pytest.fixture
def read(tmp_path):
    return lambda made, size=2: traces_in(spans.save(tmp_path / "spans.jsonl", made, size))


def traces_in(*paths):
    return list(Traces(paths, TraceOptions()))


def told(trace):
    events = [((made, said - 0.5), "GAP") for made, said in trace.gaps]
    events += [((each.after_calls, n), each.text) for n, each in enumerate(trace.messages)]
    for n, each in enumerate(trace.calls):
        events.append(((n, 1e9), f"{each.name}: {each.told if type(each.told) is str else '?'}"))
    return [text for _, text in sorted(events)]


def test_spans_may_be_repeated_reversed_split_and_in_base64(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_HELD", 1)
    made = under_root(CHAT, genai_model, genai_tool)
    spans.save(tmp_path / "a.jsonl", made[:4], 1)
    for each in made:
        for key in ("traceId", "spanId", "parentSpanId"):
            each[key] = base64.b64encode(bytes.fromhex(each[key])).decode()
    (tmp_path / "b.json").write_text(json.dumps(spans.batch(made[:1:-1]), indent=1))
    [trace] = traces_in(tmp_path)
    assert (told(trace), trace.instructions) == (TOLD, ["Help."])
    named = [trace.field(key) for key in ("model", "tier", "service.name", "time")]
    assert named == ["small", "gold", "shop", "2027-01-15T08:00:00+00:00"]


@pytest.mark.parametrize("ids", [{}, ID, {"session.id": "c1"}])
@pytest.mark.parametrize("lost", [None, *range(6)])
def test_the_traces_of_a_conversation_are_one_and_history_fills_a_lost_span(read, ids, lost):
    made = as_spans(CHAT, genai_model, genai_tool, **ids)
    found = read([each for n, each in enumerate(made) if n != lost])
    # With no id and no call between them, two spans may as well be two conversations.
    apart = [TOLD[:2]] if lost == 1 and not ids else []
    assert [told(each) for each in found] == [*apart, TOLD]


def test_conversations_that_are_alike_stay_apart(read):
    made = [each for start in (0, 1, 5000) for each in as_spans(CHAT, start=start)]
    assert [told(each) for each in read(made)] == [TOLD] * 3


@pytest.mark.parametrize("has_ids", [False, True])
def test_one_trace_of_a_batch_job_holds_many_conversations(read, has_ids):
    made = [root := span({}, 0, 10**6)]
    for number in range(3):
        chat = [CHAT[0], user(f"I am {number}"), *CHAT[2:]]
        ids = {"gen_ai.conversation.id": f"c{number}"} if has_ids else {}
        made.append(agent := span({"gen_ai.operation.name": "invoke_agent"}, 0, 10**5, root))
        made += as_spans(chat, genai_model, genai_tool, agent, start=number, **ids)
    assert [told(each) for each in read(made)] == [[f"I am {n}", *TOLD[1:]] for n in range(3)]


def test_parallel_calls_keep_the_models_order_and_their_own_errors(read):
    both = call("pay", "a", to="Ann"), call("pay", "b", to="Bo")
    *made, root = under_root([user("Pay"), calls(*both)], spans.openinference_model)
    made.append(span(spans.openinference_tool(both[1], "no"), 200, None, root, status={"code": 2}))
    made.append(span(spans.openinference_tool(both[0], "paid"), 201, None, root))
    [trace] = read([*made, root])
    assert [(each.arguments["to"], each.failed) for each in trace.calls] == [
        ("Ann", False),
        ("Bo", True),
    ]


def test_a_timeout_that_only_the_span_names_leaves_the_effect_open(read):
    [trace] = read([span(genai_tool(call("pay"), "Sorry.") | {"error.type": "TimeoutError"}, 0)])
    assert trace.calls[0].failed
    with pytest.raises(NotRecorded):
        _ = trace.calls[0].took_effect


def test_two_instrumentations_of_one_call_count_once(read):
    made = under_root(CHAT, genai_model, genai_tool)
    inner = [each | {"parentSpanId": each["spanId"], "spanId": f"f{n:015}"} for n, each in
             enumerate(made[:-1])]  # fmt: skip
    assert [told(each) for each in read(made + inner)] == [TOLD]
    beside = as_spans(CHAT, spans.openinference_model, parent=made[-1])
    assert [told(each) for each in read(made + beside)] == [TOLD]


def test_an_agents_span_stands_in_for_its_models(read):
    said = genai_model([user("yes")], reply("Done.")) | {"gen_ai.operation.name": "invoke_agent"}
    root = span(said, 0, 100)
    [trace] = read([root, span(genai_tool(call("pay"), "paid"), 10, None, root)])
    assert told(trace) == ["yes", "pay: paid", "Done."]


@pytest.mark.parametrize(
    "shown",
    [
        lambda history: history[-2:],
        lambda history: history[:2] + history[2:][-3:],
        lambda history: [system(f"It is {len(history)} o'clock."), *history[1:]],
        lambda h: [result("cleared") if e["role"] == "tool" else e for e in h[:-1]] + h[-1:],
        lambda history: history[-1:],
    ],
)
def test_a_history_that_is_trimmed_or_rewritten_is_filled_by_earlier_spans(read, shown):
    assert [told(each) for each in read(under_root(CHAT, shown=shown, **ID))] == [TOLD]


def test_a_summary_is_a_gap_and_not_the_users_words(read):
    def shown(history):
        return history if len(history) < 10 else [CHAT[0], user("So far, all said yes.")]

    [trace] = read(under_root(CHAT, genai_model, genai_tool, shown=shown))
    assert told(trace) == [*TOLD[:-1], "GAP", "Done."]


def test_a_window_whose_start_no_span_shows_is_a_gap(read):
    [trace] = read(under_root(CHAT, shown=lambda history: history[-4:])[-3:])
    assert told(trace) == ["GAP", *TOLD[3:]]
    [trace] = read(under_root(CHAT, shown=lambda history: history[-3:])[-3:])
    assert told(trace) == ["GAP", ": 30", *TOLD[4:]]


def test_dropped_attributes_are_a_gap_unless_other_spans_fill_it(read):
    made = under_root(CHAT, spans.openinference_model)
    for each in made[2:-1]:
        each.update(attributes=each["attributes"][-12:], droppedAttributesCount=9)
    assert [told(each) for each in read(made)] == [TOLD]
    assert told(read(made[-2:])[0])[0] == "GAP"


@pytest.mark.parametrize(
    "asked", [[system("Judge."), user("yes?")], [system("Judge."), *CHAT[1:8], user("yes?")]]
)
def test_a_guardrail_does_not_speak_for_the_user(read, asked):
    *made, root = under_root(CHAT)
    [trace] = read([*made, span(genai_model(asked, reply("Safe")), 750, None, root), root])
    assert told(trace) == TOLD


def test_a_guardrail_that_cannot_be_told_from_the_agent_leaves_the_words_unknown(read):
    *made, root = under_root(CHAT[:3])
    guard = span(genai_model([system("Judge."), user("yes?")], reply("Safe")), 1, None, root)
    assert [each.has_messages for each in read([*made, guard, root])] == [False]


@pytest.mark.parametrize(("start", "gap"), [(810, []), (706, ["GAP"])])
def test_another_agents_calls_are_kept_and_its_prompt_is_not_the_users(read, start, gap):
    *made, root = under_root(CHAT)
    made.append(span(genai_model([system("Clerk."), user("Go")], calls(call("note"))), start, None,
                     root))  # fmt: skip
    [trace] = read([*made, root])
    assert [each for each in told(trace) if each not in TOLD] == [*gap, "note: ?"]


def test_a_missing_parent_is_a_gap_unless_it_is_remote_or_the_history_is_there(read):
    assert told(read(under_root(CHAT, genai_model, genai_tool)[:-1])[0]) == TOLD
    tool = span(genai_tool(call("pay"), "paid"), 0, None, span({}, 0))
    assert told(read([tool])[0]) == ["GAP", "pay: paid", "GAP"]
    assert told(read([tool | {"flags": 0x300}])[0]) == ["pay: paid"]


def test_a_model_without_content_or_tool_spans_may_have_made_calls(read):
    [trace] = read([span({"gen_ai.operation.name": "chat"}, 0)])
    assert (told(trace), trace.has_messages) == (["GAP"], False)


@pytest.mark.parametrize("line", ['{"resourceSpans": [{"sco', '{"resourceSpans": [7]}'])
def test_a_broken_batch_is_named_and_leaves_a_gap(tmp_path, line):
    root = span({}, 0, 100)
    path = spans.save(tmp_path / "a.jsonl", [span(genai_tool(call("pay"), "ok"), 1, 2, root), root])
    path.write_text(f"{path.read_text()}{line}\n")
    broken, trace = traces_in(path)
    assert (type(broken), broken.place) == (Unreadable, "line 2")
    assert told(trace) == ["GAP", "pay: ok", "GAP"]


def test_spans_of_other_things_are_passed_over_and_alone_are_an_error(read):
    other = span({"http.request.method": "GET"}, 0)
    assert len(read([other, *under_root(CHAT)])) == 1
    with pytest.raises(EbaError, match="no span is of an agent"):
        read([other])


AMOUNT = json.dumps({"amount": 9})
BY_KEYWORD = json.dumps({"args": [], "kwargs": {"amount": 9}})


@pytest.mark.parametrize(
    "attributes",
    [
        {"tool.name": "pay", "input.value": BY_KEYWORD, "output.value": "Error: no"},
        {
            "ai.toolCall.name": "pay",
            "ai.toolCall.args": AMOUNT,
            "ai.toolCall.result": '"Error: no"',
        },
        {
            "traceloop.span.kind": "tool",
            "traceloop.entity.name": "pay",
            "traceloop.entity.input": BY_KEYWORD,
            "traceloop.entity.output": '"Error: no"',
        },
    ],
)
def test_a_tools_span_in_a_neighbouring_convention_is_a_call(read, attributes):
    [trace] = read([span(attributes, 0)])
    assert [(c.name, c.arguments, c.failed) for c in trace.calls] == [("pay", {"amount": 9}, True)]


def test_arguments_by_position_are_unknown(read):
    [trace] = read([span({"tool.name": "pay", "input.value": '{"args": [9], "kwargs": {}}'}, 0)])
    with pytest.raises(NotRecorded):
        trace.calls[0].arguments.get("amount")


def test_spans_are_read_under_the_name_that_tempo_gives_them(tmp_path):
    batches = spans.batch(under_root(CHAT, genai_model))["resourceSpans"]
    (path := tmp_path / "trace.json").write_text(json.dumps({"batches": batches}))
    assert list(map(told, traces_in(path))) == [TOLD]
