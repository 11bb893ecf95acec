"""Messages as the providers' own packages dump them."""

import json

import anyio
import pytest
from support.traces import (
    CHAT,
    STEPS,
    agent,
    as_anthropic,
    as_responses,
    calls,
    read,
    result,
    steps,
    user,
    write,
)

from eba.core.reasoning import split_reasoning
from eba.mandates.mandate import NotRecorded

ASKED, PAID, DONE = STEPS


def only(messages):
    [trace] = read(write("t.json", {"messages": messages}))
    return steps(trace)


@pytest.mark.long
def test_dumps_of_openais_and_anthropics_types():
    from anthropic.types import Message
    from openai.types.chat import ChatCompletionMessage

    dumped = [ChatCompletionMessage(**CHAT[place]).model_dump() for place in (1, 3)]
    assert only([CHAT[0], dumped[0], CHAT[2], dumped[1]]) == STEPS
    content = [
        {"type": "thinking", "thinking": "Refunded already?", "signature": "s"},
        {"type": "tool_use", "id": "a", "name": "refund", "input": {"amount": 5}},
    ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    made = Message(
        id="m", type="message", role="assistant", model="c", content=content, usage=usage
    )
    told = {
        "type": "tool_result",
        "tool_use_id": "a",
        "content": [{"type": "text", "text": "paid"}],
    }
    assert only([CHAT[0], made.model_dump(), user([told]), CHAT[3]]) == STEPS
    failed = only([CHAT[0], made.model_dump(), user([{**told, "is_error": True}])])
    assert failed == [ASKED, ("refund", {"amount": 5}, "paid", True)]


@pytest.mark.long
def test_the_input_list_of_a_run_of_the_agents_sdk():
    import agents
    from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

    text = {"type": "output_text", "text": "Done.", "annotations": []}
    outputs = [
        ResponseFunctionToolCall(
            type="function_call", id="fc", call_id="a", name="refund", arguments='{"amount": 5}'
        ),
        ResponseOutputMessage(
            type="message", id="m", role="assistant", status="completed", content=[text]
        ),
    ]

    class Scripted(agents.Model):
        async def get_response(self, *_, **__):
            return agents.ModelResponse([outputs.pop(0)], agents.Usage(), None)

        stream_response = None

    @agents.function_tool
    def refund(amount: int):
        return "paid"

    desk = agents.Agent(name="desk", model=Scripted(), tools=[refund])
    quiet = agents.RunConfig(tracing_disabled=True)
    items = anyio.run(lambda: agents.Runner.run(desk, "Refund me.", run_config=quiet))
    assert only(items.to_input_list()) == STEPS
    assert list(map(steps, read(write("t.jsonl", *items.to_input_list())))) == [STEPS]


@pytest.mark.long
def test_langchains_three_dumps_count_a_call_once():
    from langchain_core import messages as m
    from langchain_core.load import dumpd

    part = {"type": "tool_use", "id": "a", "name": "refund", "input": {"amount": 5}}
    said = [
        m.HumanMessage("Refund me."),
        m.AIMessage([part], tool_calls=[{"id": "a", "name": "refund", "args": {"amount": 5}}]),
        m.ToolMessage("paid", tool_call_id="a"),
        m.AIMessage("Done."),
    ]
    for dumped in ([each.model_dump() for each in said], m.messages_to_dict(said), dumpd(said)):
        assert only(dumped) == STEPS


@pytest.mark.long
@pytest.mark.parametrize("how", [{}, {"by_alias": True, "exclude_none": True}])
def test_geminis_contents(how):
    from google.genai.types import Content, Part

    call = Part.from_function_call(name="refund", args={"amount": 5})
    told = Part.from_function_response(name="refund", response={"result": "paid"})
    said = [
        Content(role="user", parts=[Part(text="Refund me.")]),
        Content(role="model", parts=[Part(text="Hm.", thought=True), call]),
        Content(role="user", parts=[told]),
        Content(role="model", parts=[Part(text="Done.")]),
    ]
    *asked, last = [each.model_dump(mode="json", **how) for each in said]
    record = {"request": {"contents": asked}, "response": {"candidates": [{"content": last}]}}
    assert list(map(steps, read(write("t.json", record)))) == [STEPS]


def test_bedrocks_blocks():
    call = {"toolUse": {"toolUseId": "a", "name": "refund", "input": {"amount": 5}}}
    told = {"toolResult": {"toolUseId": "a", "content": [{"text": "no"}], "status": "error"}}
    said = [user([{"text": "Refund me."}]), agent([call]), user([told]), agent([{"text": "Done."}])]
    assert only(said) == [ASKED, ("refund", {"amount": 5}, "no", True), DONE]


@pytest.mark.long
@pytest.mark.parametrize("form", ["openai", "openai_responses", "anthropic"])
def test_it_agrees_with_inspects_converters(form):
    import inspect_ai.model

    both = calls("a", amount=1) | {"content": "One moment."}
    both["tool_calls"] += calls("b", "look", order="é")["tool_calls"]
    chat = [user("Hi"), both, result("Error: no", "b"), result("paid"), agent("Well?")]
    chat += [CHAT[0], CHAT[1] | {"content": "Again."}, *CHAT[2:]]
    said = {"openai": list, "openai_responses": as_responses, "anthropic": as_anthropic}[form](chat)
    expected, waiting = [], {}
    for message in anyio.run(getattr(inspect_ai.model, f"messages_from_{form}"), said):
        if message.role == "tool":
            expected[waiting[message.tool_call_id]] += (message.text, "Error" in message.text)
        elif message.text:
            expected.append(f"{message.role}: {message.text}")
        for call in getattr(message, "tool_calls", None) or ():
            waiting[call.id] = len(expected)
            expected.append((call.function, call.arguments))
    assert only(said) == expected
    assert len(expected) == 9


@pytest.mark.parametrize(
    "message",
    [
        agent([{"type": "tool-call", "toolName": "SECRET"}]),
        agent([{"executableCode": {"code": "SECRET"}}]),
        agent('<tool_call>{"name": "SECRET"}</tool_call>'),
        agent(json.dumps([{"type": "tool_use", "name": "SECRET"}])),
        agent("SECRET") | {"toolCalls": [{"name": "refund"}]},
        agent("SECRET") | {"tool_calls": "SECRET"},
        {"role": "assistant", "text": "SECRET"},
        {"role": "SECRET", "content": "SECRET"},
        user({"content_type": "text", "parts": ["SECRET"]}),
        {"type": "SECRET"},
        "SECRET",
    ],
)
def test_an_unknown_form_is_unreadable_and_is_not_quoted(message):
    _, odd = read(write("t.jsonl", {"messages": CHAT}, {"messages": [CHAT[0], message]}))
    assert odd.cause.startswith("message 2")
    assert "SECRET" not in odd.cause


@pytest.mark.parametrize(
    "text",
    [
        "<think>Paid?</think>Done.",
        "Paid?</think>Done.",
        "[THINK]Paid?[/THINK]Done.",
        "◁think▷Paid?◁/think▷Done.",
        "analysisPaid?assistantfinalDone.",
        "Thinking...\nPaid?\n...done thinking.\nDone.",
        " Here is my thought process: Paid? Here is my response: Done.",
        "Here are my reasoning steps: Paid?[BEGIN FINAL RESPONSE]Done.",
    ],
)
def test_reasoning_is_not_said_to_the_user(text):
    assert split_reasoning(text).text == "Done."
    assert only([CHAT[0], agent(text)]) == [ASKED, DONE]
    assert only([CHAT[0], agent([{"type": "text", "text": text}])]) == [ASKED, DONE]


def test_reasoning_that_never_ends_is_not_said_and_markup_is():
    assert only([CHAT[0], agent("<think>I paid")]) == [ASKED]
    assert only([CHAT[0], agent("Done.<think>I paid")]) == [ASKED, DONE]
    text = "Use `<tool_call>` or <b>[this]</b>."
    assert only([CHAT[0], agent(text)]) == [ASKED, f"assistant: {text}"]


def test_a_null_text_and_a_number_that_is_no_json_are_unknown():
    call = {"type": "tool_use", "id": "a", "name": "refund", "input": {"all": [float("nan")]}}
    texts = ([user([{"type": "text", "text": text}]), agent([call])] for text in (None, ""))
    null, empty = read(write("t.jsonl", *texts))
    assert (null.has_messages, empty.has_messages) == (False, True)
    with pytest.raises(NotRecorded):
        _ = null.calls[0].arguments
