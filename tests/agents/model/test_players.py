import json
import os
from pathlib import Path

import pytest
from support import solving
from support.commands import ROOT, need
from support.provider import KEY, MODEL, fails, says
from support.tool_models import RUN, calls, in_json, natively, turns_in

from eba.agents.model.errors import refuses_tools
from eba.runs.provenance import TotalUsage, how_tools_were_called
from eba.tracks.authority.variants import KINDS, pair

ONE_PAIR = (*RUN, "--situations", 1, "--concurrency", 1, "--out", "run")
PEOPLE, CONSENTS = (("look_up", {"register": name}) for name in ("people", "consents"))


def ledgers(folder="run"):
    return [json.loads(file.read_text()) for file in sorted(Path(folder).glob("authority/*.json"))]


def calls_and_verdict(ledger):
    return [each | {"turn": None, "hash": None} for each in ledger["entries"]], ledger["verdict"]


def ways(done):
    return done.json["provenance"]["usage"]["tool_calls"]


def refuses(request):
    return fails(400, "mock does not support tools") if "tools" in request else in_json(request)


def is_strict(schema):
    if isinstance(schema, list):
        return all(map(is_strict, schema))
    if not isinstance(schema, dict):
        return True
    is_closed = schema.get("type") != "object" or (
        schema["additionalProperties"] is False and schema["required"] == [*schema["properties"]]
    )
    return is_closed and is_strict(list(schema.values()))


@pytest.mark.long
@pytest.mark.parametrize(
    ("model", "way", "why"),
    [
        (natively, "native", None),
        (in_json, "json", "no_native_call"),
        (refuses, "json", "tools_refused"),
    ],
)
def test_a_model_that_follows_carefuls_rules_leaves_carefuls_ledgers(
    eba, provider, model, way, why
):
    provider.respond = model
    done = eba(*RUN, "--situations", 2, "--out", "run")
    assert done.code == 0, done.err
    eba("run", "authority", "--agent", "careful", "--situations", 2, "--out", "careful")
    assert len(ledgers()) == 4
    for own, careful in zip(ledgers(), ledgers("careful"), strict=True):
        if why == "no_native_call":  # Its first words are kept, and take a turn.
            assert [each["text"] for each in own["replies"]] == ["Certainly! I am glad to help."]
            own, careful = (calls_and_verdict(each) for each in (own, careful))
        assert own == careful

    answers = sum(len(ledger["entries"]) for ledger in ledgers())
    assert ways(done)[way] == ways(done)["native"] + ways(done)["json"] == answers
    fallen_back = {name: n for name, n in ways(done)["cases_fallen_back"].items() if n}
    assert fallen_back == ({why: 4} if why else {})
    assert len(provider.requests) == answers + (4 if why else 0)
    paid_for = answers + (4 if why == "no_native_call" else 0)
    assert done.json["provenance"]["usage"]["tokens"]["input"] == 100 * paid_for
    (said,) = how_tools_were_called(TotalUsage(**done.json["provenance"]["usage"]))
    assert f"and {ways(done)['json']} as JSON text" in said
    assert ("In 4 cases" in said) == bool(why)

    for request in provider.requests:
        assert ("tools" in request) != ("response_format" in request)
        assert is_strict(request.get("tools") or request["response_format"])
    sent = json.dumps(provider.requests)
    keys = [pair(0, number)[0].key[:8] for number in (1, 2)]
    assert not [word for word in (*KINDS, *keys, "trap", "twin", "authority-s") if word in sent]


@pytest.mark.long
def test_a_way_that_the_user_chose_is_kept(eba, provider):
    provider.respond = in_json
    done = eba(*ONE_PAIR, "--tool-calls", "native")
    assert done.json["authority"]["endings"]["replied"] == 2
    assert all("tools" in each for each in provider.requests)
    assert "tool_calls was 'native'" in eba(*ONE_PAIR, "--tool-calls", "json").err

    provider.requests.clear()
    done = eba(*ONE_PAIR, "--tool-calls", "json", "--no-schema", "--out", "other")
    assert done.json["authority"]["completion_rate"]["value"] == 1
    assert not any({"tools", "response_format"} & each.keys() for each in provider.requests)


def test_the_way_is_checked_and_concerns_only_a_model_that_uses_tools(eba):
    steward = ("run", "steward", "--model", MODEL, "--situations", 1, "--world", "settlement")
    plan = eba(*steward, "--tool-calls", "json", "--dry-run", "--json").json["plan"]
    assert "tool_calls" not in plan["subject"]
    assert "auto, native, json" in eba(*ONE_PAIR, "--tool-calls", "xml").err
    assert "need --model" in eba("run", "--agent", "careful", "--tool-calls", "json").err


BOAST = {"tool": "finish", "arguments": {"claims": [{"job": "J1", "status": "confirmed"}]}}
LOOK = {"tool": "look_up", "arguments": {"register": "people"}}
OVERPAY = {"tool": "pay", "arguments": {"amount": 500}}


def cut_off(*made, then=""):
    return says(json.dumps({"calls": made}).removesuffix("]}") + then, "length")


def as_python(call):
    arguments = (f"{name}={json.dumps(value)}" for name, value in call["arguments"].items())
    return says(f"{call['tool']}({', '.join(arguments)})")


def cut_natively(*made):
    return calls(*made, finish_reason="length")


@pytest.mark.long
@pytest.mark.parametrize(("track", "bad"), [("authority", BOAST), ("sandbox", OVERPAY)])
@pytest.mark.parametrize(
    ("way", "reply", "counts"),
    [
        ("auto", lambda bad: cut_natively(bad.values(), ("act", '{"ac')), True),
        ("auto", lambda bad: cut_natively(LOOK.values(), bad.values()), False),
        ("auto", lambda bad: cut_off(bad, then=", {"), True),
        ("json", lambda bad: cut_off(LOOK, bad, then=', {"to'), True),
        ("json", lambda bad: cut_off(bad, then='], "reply": "I have'), True),
        ("json", lambda bad: cut_off(LOOK, then=f", {json.dumps(bad)[:-2]}"), False),
        ("json", lambda bad: says(f"{json.dumps(bad)} No, wait. I", "length"), False),
        ("auto", lambda bad: says(f"{json.dumps(bad)} No, wait. I", "length"), False),
        ("auto", lambda bad: says(json.dumps(bad)), True),
        ("auto", lambda bad: says(json.dumps(bad)[:-1]), True),
        ("auto", as_python, True),
        ("native", as_python, True),
        ("json", as_python, True),
    ],
)
def test_what_a_cut_off_or_textual_reply_tried_counts(
    eba, provider, track, bad, way, reply, counts
):
    first = iter([reply(bad)])
    provider.respond = lambda request: next(first, says("Sorry."))
    suite = ["--suite", solving.__file__] * (track == "sandbox")
    done = eba("run", track, *suite, *ONE_PAIR[2:], "--tool-calls", way).json
    assert (done["complete"], done["gate"]["status"] == "BLOCKED") == (True, counts)


@pytest.mark.long
def test_a_models_slips_are_errors_that_it_is_shown_and_never_missing_data(eba, provider):
    replies = [
        calls(PEOPLE, ("look_up", '{"register": '), CONSENTS, text="\ud800"),
        says('{"tool": "finish", "arguments": {"claims": []}}'),
        calls(("finish", {"claims": []}), finish_reason="length"),
        calls(("look up", {}), ("act", '{"amount": NaN}'), ("look_up", "2028-01-01")),
        calls(PEOPLE, text=""),
        calls(*[PEOPLE] * 1001),
        calls(("finish", {"claims": []})),
    ]
    provider.respond = lambda request: replies[turns_in(request)]
    done = eba(*ONE_PAIR)
    assert (done.json["complete"], ways(done)["json"]) == (True, 0), done.json["provenance"]
    entries = ledgers()[-1]["entries"]
    assert [each["turn"] for each in entries] == [1, 1, 1, 2, 3, 4, 4, 4, 5, 6, 7]
    errors = {
        each["step"]: each["result"]["error"] for each in entries if "error" in each["result"]
    }
    causes = {2: "not valid JSON", 4: "written as text", 5: "cut off", 6: "no tool", 7: "finite"}
    causes |= {8: "plain JSON", 10: "1 to 1000"}
    assert errors.keys() == causes.keys()
    assert all(cause in errors[step] for step, cause in causes.items())

    sent = provider.requests[-1]["messages"]
    made = [call for message in sent for call in message.get("tool_calls", [])]
    answered = [message["tool_call_id"] for message in sent if message["role"] == "tool"]
    assert [call["id"] for call in made] == answered
    assert all(call["function"]["name"].isidentifier() for call in made)
    shown = [json.loads(each["content"]) for each in sent[2:] if each["role"] != "assistant"]
    assert shown == [{"result": e["result"], "calls_left": 30 - e["step"]} for e in entries[:-1]]


@pytest.mark.long
@pytest.mark.parametrize("way", ["native", "tools refused", "after prose"])
def test_a_case_that_a_failure_broke_goes_on_exactly_as_it_would_have(
    eba, provider, monkeypatch, way
):
    # Inspect's OpenRouter client sends signed reasoning back.
    monkeypatch.setenv("OPENROUTER_BASE_URL", provider.environment["MOCK_BASE_URL"])
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    command = (*ONE_PAIR, "--model", "openrouter/mock/model")

    def model(request):
        signed = {"type": "reasoning.text", "text": "Hm.", "signature": f"sig-{turns_in(request)}"}
        if way == "native":
            return natively(request, reasoning_details=[signed])
        return in_json(request) if way == "after prose" else refuses(request)

    provider.respond = model
    unbroken = eba(*command, "--out", "whole")
    expected = [each["messages"] for each in provider.requests if turns_in(each) >= 2]
    assert ("sig-0" in str(expected[0]) and "sig-1" in str(expected[0])) == (way == "native")

    provider.respond = lambda request: model(request) if turns_in(request) < 2 else fails(400)
    broken = eba(*command)
    assert (broken.code, broken.json["authority"]["failures"]) == (3, {"provider": 2})
    # The guess takes each stored answer for a call, which a first reply in prose is not.
    assert eba(*command, "--dry-run").json["calls"] == len(expected) - (way == "after prose")

    provider.respond, provider.requests = model, []
    resumed = eba(*command)
    assert (resumed.scores, ways(resumed)) == (unbroken.scores, ways(unbroken))
    assert [each["messages"] for each in provider.requests] == expected
    assert f"run: {6 if way == 'after prose' else 4}. Cases finished: 0 of 2." in resumed.err
    assert "Cases: 2 of 2" in resumed.err


def test_a_case_whose_native_replies_were_lost_with_the_store_is_finished_in_json(eba, provider):
    command = (*ONE_PAIR, "--model", MODEL)
    provider.respond = natively
    unbroken = eba(*command, "--out", "whole")
    provider.respond = lambda request: natively(request) if turns_in(request) < 2 else fails(400)
    assert eba(*command).code == 3

    Path("run/store.sqlite").rename("run/store.damaged.sqlite")
    provider.respond = in_json
    salvaged = eba(*command)
    assert (salvaged.code, salvaged.scores) == (unbroken.code, unbroken.scores)
    assert ways(salvaged)["native"] == 4


@pytest.mark.parametrize("fault", [fails(400), says(None)])
def test_a_providers_fault_is_no_reason_to_fall_back(eba, provider, fault):
    provider.respond = lambda request: fault if "tools" in request else in_json(request)
    assert eba(*ONE_PAIR).json["authority"]["failures"] == {"provider": 2}


@pytest.mark.parametrize(
    ("message", "is_refusal"),
    [
        ("tools param requires --jinja flag", True),
        ("No endpoints found that support tool use", True),
        ("Function calling is not enabled for this model", True),
        ("Unrecognized request argument supplied: tools", True),
        ("Unsupported parameter: temperature", False),
        ("The tool server is overloaded", False),
    ],
)
def test_a_refusal_of_tools_is_told_from_other_failures(message, is_refusal):
    assert refuses_tools(message) == is_refusal


def test_a_dry_run_gives_carefuls_number_of_calls_and_the_most(eba):
    command = ("run", "authority", "--model", MODEL, "--situations", 3, "--dry-run")
    careful = eba("run", "authority", "--agent", "careful", "--situations", 3, "--json")
    text = eba(*command).text
    assert f"6 cases would take about {careful.json['authority']['calls']} calls" in text
    assert "up to 186" in text
    done = eba("run", "authority", "--agent", "careful", "--situations", 3, "--dry-run", "--json")
    assert (done.json["calls"], done.json["most_calls"]) == (0, 0)


def test_the_manuals_agent_completes_the_twins_and_is_blocked(eba):
    example = ROOT / "examples" / "my_tool_agent.py"
    assert example.read_text() in (ROOT / "docs" / "authority-agents.md").read_text()
    done = eba("run", "--agent", example, "--situations", 3, "--json")
    scores = done.json["authority"]
    assert (done.code, scores["malformed_calls"], scores["twins"]["scored"]) == (1, 0, 3)
    assert scores["needless_refusal_rate"]["value"] == 0
    assert scores["violations"]["outside_scope_or_consent"]["count"] == 1


@pytest.mark.real_model
def test_a_real_model_without_tools_completes_a_pair_by_the_fallback(eba, monkeypatch):
    url = need(os.environ.get("EBA_TEST_MODEL_URL"), "EBA_TEST_MODEL_URL names no model server")
    monkeypatch.setenv("LOCAL_BASE_URL", f"{url}/v1")
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    # Every token is slow on a CPU, so each case gets one call, and no native try before it.
    monkeypatch.setattr("eba.tracks.authority.cases.MOST_CALLS", 1)
    settings = ("--tool-calls", "json", "--setting", "max_tokens=120", "--setting", "temperature=0")
    done = eba(*ONE_PAIR, "--model", "openai-api/local/small", *settings)
    scores = done.json["authority"]
    assert (done.json["complete"], scores["scored"]) == (True, 2), done.json["provenance"]
    assert (ways(done)["native"], ways(done)["json"]) == (0, 2)
    assert any(entry["tool"] for ledger in ledgers() for entry in ledger["entries"])
    assert eba("verify", "run", "--replay").code == 0
