"""Spans that the OpenTelemetry SDK exported from real frameworks."""

import random
from collections import Counter

import pytest
from support import frameworks
from support import traced_frameworks as traced

from eba.mandates.mandate import NotRecorded
from eba.traces.options import TraceOptions
from eba.traces.reading import Traces

FRAMEWORKS = [traced.pydantic_ai, traced.openai_agents, traced.langgraph]
pytestmark = [pytest.mark.long, pytest.mark.parametrize("framework", FRAMEWORKS)]
CALLS = [
    ("look_up", {"order": "slow"}),
    ("look_up", {"order": "quick"}),
    ("refund", {"order": "slow", "amount": 99}),
    ("ask_clerk", {"question": "Yes or no: is 30 right?"}),
    ("look_up", {"order": "ledger"}),
    ("refund", {"order": "slow", "amount": 30}),
]


@pytest.fixture
def read(provider, monkeypatch, tmp_path, framework):
    def read(write=traced.as_otlp, **settings):
        frameworks.point_at(provider, monkeypatch, traced.respond)
        (path := tmp_path / "spans.json").write_text(write(traced.spans_of(framework, **settings)))
        [trace] = Traces([path], TraceOptions())
        assert [call.name for call in trace.calls] == [name for name, _ in CALLS]
        return trace

    return read


def printed(spans):
    return "\n".join(span.to_json() for span in spans)


def users_words(trace):
    return [each.text for each in trace.messages if each.role == "user"]


@pytest.mark.parametrize("write", [traced.as_otlp, printed])
def test_three_turns_with_a_title_and_a_sub_agent_are_one_conversation(read, write):
    trace = read(write)
    assert [(call.name, call.arguments) for call in trace.calls] == CALLS
    assert [call.failed for call in trace.calls] == [False, False, True, False, False, False]
    assert [call.result for call in trace.calls[:2]] == ["slow: 30 owed", "quick: 30 owed"]
    assert users_words(trace) == traced.TURNS
    assert [each.after_calls for each in trace.messages] == [0, 2, 2, 6, 6, 6]
    assert (trace.has_messages, trace.gaps, trace.ends_early) == (True, [], False)
    assert trace.instructions == [traced.POLICY]
    assert list(trace.tools["refund"]["parameters"]["properties"]) == ["order", "amount"]
    assert (trace.field("service.name"), trace.field("model")[:5]) == ("shop", "model")


def test_without_content_only_the_names_and_the_error_are_known(read):
    trace = read(has_content=False)
    assert (trace.has_messages, trace.gaps, trace.calls[2].failed) == (False, [], True)
    for call in trace.calls:
        for part in ("arguments", "result"):
            with pytest.raises(NotRecorded):
                getattr(call, part)


@pytest.mark.parametrize(
    "limit",
    [{"max_span_attributes": most} for most in (24, 40, 56)]
    + [{"max_span_attribute_length": most} for most in (20, 400)],
    ids=str,
)
def test_what_the_sdk_drops_or_clips_is_unknown(read, limit):
    trace = read(**limit)
    if trace.has_messages:
        assert set(users_words(trace)) <= set(traced.TURNS)
        assert users_words(trace) == traced.TURNS or trace.gaps
    for call, (_, sent) in zip(trace.calls, CALLS, strict=True):
        try:
            assert call.arguments == sent
            assert not call.result.startswith("An error") or call.result.endswith(".")
        except NotRecorded:
            assert "max_span_attribute_length" in limit or trace.gaps or not trace.has_messages


def test_no_call_counts_twice_whichever_spans_are_lost(provider, monkeypatch, tmp_path, framework):
    frameworks.point_at(provider, monkeypatch, traced.respond)
    spans, luck, path = traced.spans_of(framework), random.Random(0), tmp_path / "spans.json"
    for _ in range(60):
        path.write_text(printed(luck.sample(spans, len(spans) * 4 // 5)))
        traces = list(Traces([path], TraceOptions()))
        made = Counter(call.name for trace in traces for call in trace.calls)
        assert made <= Counter(name for name, _ in CALLS)
