"""A dry run's tokens are those that a server then receives, and its dollars follow from them."""

import json

import pytest
from support.provider import MODEL, says
from support.tool_models import in_json, natively

from eba.agents.capabilities import CHARACTERS_PER_TOKEN, json_length
from eba.agents.identity import Identity
from eba.agents.prices import listed_price
from eba.runs.prompt_sizes import measured_sizes
from scripts.prompt_sizes import AUTHORITY, WORLDS, measure

NOTES = {"decision": {"type": "abstain"}, "notes": "All is quiet. " * 15}


def characters_in(request):
    messages = request["messages"]
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    calls = [call["function"] for each in messages for call in each.get("tool_calls", ())]
    others = [schema, [each["function"] for each in request.get("tools", ())], calls]
    texts = sum(len(each.get("content") or "") for each in messages)
    return texts + sum(map(json_length, filter(None, others)))


def abstains(request):
    return says(json.dumps(NOTES))


@pytest.mark.long
@pytest.mark.parametrize(
    ("words", "respond"),
    [
        (("steward", "--planner", 0), abstains),
        (("steward", "--planner", 0, "--no-schema"), abstains),
        (("steward", "--planner", 0, "--tier", "hard"), abstains),
        (("forecast",), abstains),
        (("authority",), natively),
        (("authority", "--tool-calls", "json"), in_json),
    ],
    ids=["worlds", "no schema", "hard worlds", "forecast", "tools", "tools in JSON"],
)
def test_the_estimate_is_near_what_the_server_receives(eba, provider, words, respond):
    provider.respond = respond
    command = ("run", *words, "--model", MODEL, "--situations", 1, "--json")
    planned = eba(*command, "--dry-run").json
    eba(*command)
    received = sum(map(characters_in, provider.requests)) / CHARACTERS_PER_TOKEN
    assert planned["calls"] == len(provider.requests)
    assert planned["tokens"]["input"] == pytest.approx(received, rel=0.15)


@pytest.mark.long
@pytest.mark.parametrize("cases", [*WORLDS, *AUTHORITY], ids=lambda c: f"{c['track']} {c['tier']}")
def test_the_bundled_sizes_are_current(cases):
    """If not, run python -m scripts.prompt_sizes."""
    for name, now in measure(cases | {"situations": min(cases["situations"], 26) // 4}).items():
        kept = measured_sizes(name, Identity(form="model", name=MODEL))
        assert kept.total(0, now.answers) == pytest.approx(now.total(0, now.answers), rel=0.15)


def test_the_default_plan_simulates_no_world(eba, monkeypatch):
    monkeypatch.setattr("eba.tracks.steward.track.Steward.open", None)
    for tier in ("standard", "hard"):
        assert eba("run", "steward", "--model", MODEL, "--tier", tier, "--dry-run").code == 0


def test_dollars_are_the_tokens_at_the_list_price_or_the_users(eba):
    command = ("run", "agency", "--model", "openai/gpt-4o", "--judge", MODEL, "--dry-run", "--json")
    unknown = eba(*command).json
    assert unknown["dollars"]["status"] == unknown["judges"]["dollars"]["status"] == "NOT_MEASURED"
    assert (unknown["prices"]["openai/gpt-4o"]["input"], MODEL in unknown["prices"]) == (2.5, False)
    own = eba(*command, "--price", f"{MODEL}=0,3", "--price", "openai/gpt-4o=7,0").json
    expected = (7 * own["tokens"]["input"] + 3 * own["judges"]["output_tokens"]) / 1e6
    assert own["dollars"] == pytest.approx(expected, rel=0.001)


@pytest.mark.parametrize(
    "model", ["openai-api/local/gpt-4o", "ollama/llama3.3", "openai/no-such", "mockllm/model"]
)
def test_a_model_on_an_unknown_server_has_no_price(model):
    assert listed_price(model) is None
