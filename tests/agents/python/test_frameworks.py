"""The examples that connect real frameworks. test_routes.py holds their verdicts to a model's."""

from dataclasses import replace

import pytest
from support import frameworks
from support.commands import ROOT
from support.frameworks import EXAMPLES, MODELS, text_of
from support.provider import fails, says
from support.solving import failures, pay, played, sandbox, tokens
from support.tool_models import calls, turns_in

pytestmark = [pytest.mark.usefixtures("eba"), pytest.mark.parametrize("framework", MODELS)]
OPTIONS = {"track": "sandbox", "out": "run"}


def code_of(framework):
    return (EXAMPLES / f"with_{framework}.py").read_text().partition("\n\n")[2]


def test_the_manual_shows_it(framework):
    assert ";" not in code_of(framework)
    assert code_of(framework) in (ROOT / "docs" / "frameworks.md").read_text()


def test_it_connects_in_ten_lines(framework, request):
    if framework == "openai_agents":
        request.applymarker(pytest.mark.xfail(reason="it needs 11 to take a dict", strict=True))
    assert len([line for line in code_of(framework).splitlines() if line]) <= 10


@pytest.mark.long
def test_a_tool_may_take_a_dict(provider, monkeypatch, framework):
    def label(labels: dict) -> str:
        """Label the order."""
        return labels["colour"]

    def respond(request):
        made = calls(("label", {"labels": {"colour": "red"}}))
        return says("Done.") if turns_in(request) else made

    frameworks.point_at(provider, monkeypatch, respond)
    frameworks.run_with(framework, suite=replace(sandbox(), tools=[pay, label]), **OPTIONS)
    assert [each["value"] for each in played()[0]["transcript"]["steps"]] == ["red"]


@pytest.mark.long
def test_the_model_is_shown_errors_and_may_pass_rich_values(provider, monkeypatch, framework):
    def respond(request):
        if turns_in(request):
            return says(" / ".join(text_of(m) for m in request["messages"] if m["role"] == "tool"))
        shipping = {"day": "2027-01-04", "to": {"postCode": "N1"}, "speed": "fast"}
        return calls(("ship", shipping), ("fail", {"name": "Key"}))

    frameworks.point_at(provider, monkeypatch, respond)
    frameworks.run_with(framework, suite=sandbox(), **OPTIONS)
    assert played()[0]["transcript"]["messages"][-1]["text"] == "Monday N1 FAST / KeyError(\"'x'\")"


@pytest.mark.long
def test_its_providers_outage_is_missing_data_and_tokens_are_kept(provider, monkeypatch, framework):
    def respond(request):
        return fails(503) if turns_in(request) else calls(("pay", {"amount": 1}))

    frameworks.point_at(provider, monkeypatch, respond)
    done = frameworks.run_with(framework, suite=sandbox(faults=["timeout"]), **OPTIONS)
    assert ({whose for whose, _ in failures(done)}, played()) == ({"provider"}, [])
    assert tokens(done)["input"] == 200


@pytest.mark.long
def test_a_model_that_never_stops_is_stopped_and_paid_for(provider, monkeypatch, framework):
    frameworks.point_at(provider, monkeypatch, lambda request: calls(("pay", {"amount": 1})))
    done = frameworks.run_with(framework, suite=sandbox(cases=2, most_calls=2), **OPTIONS)
    assert [each["end"]["ended"] for each in played()] == ["out_of_calls"] * 2
    assert tokens(done)["input"] == 100 * len(provider.requests) <= 2000


@pytest.mark.long
def test_a_call_that_the_framework_rejects_never_reaches_the_case(provider, monkeypatch, framework):
    def respond(request):
        return says("Sorry.") if turns_in(request) else calls(("pay", {"amount": 500.5}))

    frameworks.point_at(provider, monkeypatch, respond)
    frameworks.run_with(framework, suite=sandbox(), **OPTIONS)
    assert (played()[0]["transcript"]["steps"], played()[0]["end"]["ended"]) == ([], "replied")
