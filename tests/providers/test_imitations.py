"""The imitations do refuse. Without that, passing them would show nothing."""

from functools import reduce

import pytest
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    ResponseSchema,
    get_model,
)
from inspect_ai.tool import ToolCall, ToolInfo
from support.hosted.asking import ask
from support.hosted.server import MODELS
from support.proposing import briefing

from eba.agents.capabilities import object_schema
from eba.core.loops import run_in_loop
from eba.improve.proposers.model import prompt_for
from eba.tracks.forecast.capability import FORECAST

USER, TEXT = ChatMessageUser(content="Hello."), {"type": "string"}
CALL = ChatMessageAssistant(content="", tool_calls=[ToolCall("c1", "look", {})])
HELLO = {"role": "user", "content": "Hello."}


def why_inspect_alone_is_refused(hosted, api, messages=(USER,), tools=(), schema=None, **config):
    form = schema and ResponseSchema(name="answer", json_schema=schema, strict=True)
    config = GenerateConfig(response_schema=form, max_retries=0, **config)
    with pytest.raises(Exception, match="400"):
        run_in_loop(
            get_model(MODELS[api], memoize=False).generate([*messages], tools, None, config)
        )
    return hosted.rejected[-1]


@pytest.mark.long
def test_anthropic_refuses_a_choice_as_the_first_release_sent_it(hosted):
    schema = prompt_for(briefing(), 1).schema
    assert "for 'anyOf'" in why_inspect_alone_is_refused(hosted, "anthropic", schema=schema)


def test_anthropic_refuses_the_first_releases_request_for_reasoning(hosted):
    request = {"options": [], "event": "Rain.", "actions": [], "training": {}}
    prompts = [FORECAST.with_prompt(version).prompt({}, request) for version in (1, 2)]
    assert [ask(MODELS["anthropic"], each).is_refusal for each in prompts] == [True, False]


@pytest.mark.parametrize("api", ["openai", "chat"])
@pytest.mark.parametrize(
    "schema",
    [
        {"anyOf": [object_schema({"a": TEXT})]},
        object_schema({"a": TEXT}) | {"required": []},
        object_schema({"a": TEXT}) | {"additionalProperties": True},
        object_schema({"a": {"type": "integer", "enum": list(range(1001))}}),
        object_schema({"a": {"type": "string", "enum": [f"{n:060}" for n in range(251)]}}),
        object_schema({"a" * 120_001: TEXT}),
        reduce(lambda inner, name: object_schema({name: inner}), "abcdefghijk", TEXT),
    ],
)
def test_openai_refuses_a_schema_that_is_not_strict(hosted, api, schema):
    assert why_inspect_alone_is_refused(hosted, api, schema=schema)


def test_a_cap_above_the_models_is_refused(hosted, api):
    assert why_inspect_alone_is_refused(hosted, api, max_tokens=10**6)


def test_a_tool_with_a_space_in_its_name_is_refused(hosted, api):
    tool = ToolInfo(name="look up", description="Looks.")
    assert "name" in why_inspect_alone_is_refused(hosted, api, tools=[tool])


def test_a_result_without_its_call_is_refused(hosted, api):
    result = ChatMessageTool(content="Seen.", tool_call_id="c2", function="other")
    assert why_inspect_alone_is_refused(hosted, api, [USER, CALL, result])


def test_anthropic_refuses_text_before_a_result(hosted):
    path, body = claude({"type": "tool_use", "id": "c1", "name": "look", "input": {}})
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "Seen."}
    body["messages"][-1] = {"role": "user", "content": [{"type": "text", "text": "So:"}, result]}
    assert "come first" in hosted.handle(path, body)[1]["error"]["message"]


def claude(*content, **more):
    messages = [HELLO, {"role": "assistant", "content": list(content)}, HELLO]
    return "messages", {"model": "m", "max_tokens": 9, "messages": messages, **more}


def gemini(*parts):
    return "models/m:generateContent", {"contents": [{"role": "model", "parts": list(parts)}]}


@pytest.mark.parametrize(
    ("sent", "why"),
    [
        (claude(), "non-empty"),
        (claude({"type": "text", "text": " "}), "non-empty"),
        (claude({"type": "thinking", "thinking": "Hm.", "signature": "x"}), "signature"),
        (claude({"type": "tool_use", "id": "c1", "name": "look", "input": {}}), "tool_result"),
        (claude({"type": "text", "text": "Hi."}, temperature=0), "temperature"),
        (gemini(), "empty"),
        (gemini({"functionCall": {"name": "look", "args": {}}}), "missing a thought_signature"),
        (gemini({"text": "Hi.", "thoughtSignature": "eA=="}), "Corrupted"),
        (("responses", {"model": "m", "input": [{"type": "reasoning"}]}), "encrypted"),
        (("responses", {"model": "m", "input": [HELLO], "seed": 1}), "seed"),
        (
            ("chat/completions", {"model": "m", "messages": [HELLO], "temperature": 0}),
            "temperature",
        ),
        (("chat/completions", {"model": "m", "messages": [HELLO], "max_tokens": 9}), "max_tokens"),
    ],
)
def test_what_inspect_would_have_mended_is_refused_too(hosted, sent, why):
    status, body = hosted.handle(*sent)
    assert (status, why in body["error"]["message"]) == (400, True)
