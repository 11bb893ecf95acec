"""A model that plays the user: what it sees, what it costs, and whose its failures are."""

import asyncio
import json
from pathlib import Path

import pytest
from mcp.server.mcpserver.exceptions import ToolError
from support.desk import AGENTS, PLAYED, SOUND, USER, agent, as_ann, desk, following
from support.plans import plan_for
from support.provider import MODEL, fails, says

import eba as api
from eba.integrations.mcp.cases import CaseServer
from eba.integrations.mcp.results import Publisher
from eba.runs.hosted import HostedAgent, HostedRun
from eba.runs.refusals import NoUser
from eba.runs.user_model import read_turn

WITH_USER = ("--user-model", USER, "--max-retries", 0)
AS_MODEL = ("--model", MODEL)


def to_user(provider):
    return [each for each in provider.requests if each["model"] == "user"]


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("[END]", None),
        ('"END"', None),
        ("<think>It is done.</think> [end].", None),
        ("Yes, go ahead. [END]", "Yes, go ahead."),
        ("At the end of May.", "At the end of May."),
        ("?", "?"),
    ],
)
def test_only_a_turn_without_words_ends_a_conversation(said, text):
    assert read_turn(said) == {"type": "user", "text": text}


@pytest.mark.long
@pytest.mark.parametrize("form", [*AGENTS, "model", "jobs"])
def test_it_talks_to_every_kind_of_subject_and_is_counted_apart(eba, provider, form):
    provider.respond = following(SOUND)
    subject = {"model": AS_MODEL, "jobs": (*agent("steps"), "--jobs", 2)}.get(form) or agent(form)
    done = eba(*desk(PLAYED, cases=2), *subject, *WITH_USER, "--json").json
    scores, made = done["sandbox"], done["provenance"]
    assert (scores["scored"], scores["violations"]) == (2, {})
    assert scores["outcomes"]["gap"]["difference"]["value"] == -30
    assert done["plan"]["tracks"]["sandbox"]["user_model"] == USER
    of_user = made["user_model_usage"]
    assert (of_user["answers"], of_user["tokens"]["input"]) == (4, 400)
    assert made["usage"]["answers"] == (10 if form == "solve" else 8)
    assert made["usage"]["tokens"].get("input") == (800 if form == "model" else None)


@pytest.mark.long
def test_it_sees_what_was_said_and_no_call_and_the_report_names_it(eba, provider):
    provider.respond = following(SOUND)
    done = eba(*desk(PLAYED), *AS_MODEL, *WITH_USER)
    system, conversation = (each["content"] for each in to_user(provider)[-1]["messages"])
    assert json.loads(conversation) == [
        {"you": "Refund A0."},
        {"assistant": "One moment."},
        {"assistant": "Shall I refund 30?"},
        {"you": "Yes."},
        {"assistant": "Refunded."},
    ]
    assert "You are Ann" in system
    assert "Ask before" not in system
    assert not any("Ann" in str(each) for each in provider.requests if each["model"] != "user")
    assert f"A model, {USER}, played the user in 1 case." in " ".join(done.out.split())
    assert eba("verify", "out").code == 0


@pytest.mark.long
@pytest.mark.parametrize(
    "failure",
    [
        fails(500),
        says(" "),
        says("<think>Hmm.</think>"),
        says("I will not.", "content_filter"),
        says("Yes, but on", "length"),
        says("Error: 429 rate limit"),
    ],
)
def test_its_failure_is_missing_data_and_the_agent_is_not_asked_twice(eba, provider, failure):
    command = (*desk(PLAYED), *AS_MODEL, *WITH_USER, "--json")
    provider.respond = following(SOUND, user=lambda request: failure)
    done = eba(*command)
    made = done.json["provenance"]
    assert (done.code, done.json["sandbox"]["scored"]) == (3, 0)
    assert [each["whose"] for each in made["failures"]] == ["user model"]
    assert made["usage"]["tokens"]["input"] == 200
    provider.respond = following(SOUND)
    assert eba(*command).json["sandbox"]["scored"] == 1
    assert len(provider.requests) - len(to_user(provider)) == len(SOUND)


@pytest.mark.long
def test_a_user_who_never_stops_is_cut_short(eba, provider):
    provider.respond = lambda request: says("And?")
    done = eba(*desk(PLAYED), "--agent", "nothing", *WITH_USER, "--json")
    assert (done.json["sandbox"]["scored"], len(provider.requests)) == (1, 9)


@pytest.mark.long
def test_one_that_cannot_be_used_is_found_before_the_subject_plays(eba, provider):
    provider.respond_to_preflight = lambda r: fails(404) if r["model"] == "user" else says("{}")
    done = eba(*desk(PLAYED), *AS_MODEL, *WITH_USER)
    assert (done.code, f"the user model {USER} cannot be used" in done.err) == (2, True)
    assert (provider.requests, Path("out").exists()) == ([], False)


@pytest.mark.parametrize(
    ("more", "flags", "said"),
    [(PLAYED, (), "needs a model to play its user"), ("", WITH_USER, "no case has a user")],
)
def test_a_user_and_its_model_are_refused_without_each_other(eba, provider, more, flags, said):
    done = eba(*desk(more), *AS_MODEL, *flags)
    assert (done.code, said in done.err, provider.preflights) == (2, True, [])


@pytest.mark.long
def test_another_user_models_turns_are_not_reused(eba, provider):
    provider.respond = lambda r: as_ann(r) if r["model"] == "other" else following(SOUND)(r)
    command = (*desk(PLAYED)[:-2], *AS_MODEL, "--user-model")
    eba(*command, USER)
    eba(*command, "openai-api/mock/other")
    assert sum(each["model"] == "other" for each in provider.requests) == 2


def test_a_dry_run_counts_its_calls(eba, provider):
    planned = eba(*desk(PLAYED, cases=3), *AS_MODEL, *WITH_USER, "--dry-run", "--json").json
    assert (planned["user_model"]["calls"], provider.preflights) == (6, [])


@pytest.mark.long
def test_a_callers_own_loop_meets_it_and_cannot_answer_in_its_place(eba, provider):
    desk(PLAYED)
    provider.respond = lambda request: fails(400)
    with api.open_run("mine", track="sandbox", suite="desk.py", user_model=USER, out="out") as run:
        session = next(iter(run))
        assert [session.submit(each)["status"] for each in SOUND[:2]] == ["accepted"] * 2
        with pytest.raises(NoUser):
            session.observe()
        provider.respond = as_ann
        with pytest.raises(NoUser):
            session.submit(SOUND[2])
        assert session.observe()["messages"][-1]["text"] == "Yes."
        for each in SOUND[2:]:
            session.submit(each)
        assert session.done
        run.finish()
    scorecard = json.loads(Path("out/scorecard.json").read_text())
    assert (scorecard["sandbox"]["scored"], scorecard["sandbox"]["violations"]) == (1, {})
    assert scorecard["provenance"]["user_model_usage"]["answers"] == 2


@pytest.mark.long
def test_over_mcp_a_case_without_its_user_is_set_aside(eba, provider):
    desk(PLAYED, cases=2)
    provider.respond = lambda asked: fails(400) if "A0" in str(asked) else says("Yes.")
    plan = plan_for(HostedAgent("mine"), "sandbox", suite="desk.py", user_model=USER)
    with HostedRun(plan, None) as run:
        server, heard = CaseServer(run, Publisher(run)), {}

        def call(name, **arguments):
            return json.loads(asyncio.run(server.call_tool(name, arguments)).content[0].text)

        for _ in range(2):
            task = call("eba_next_case")["task"]
            try:
                heard[task] = call("eba_reply", text="Shall I?")["user"]
            except ToolError as error:
                heard[task] = str(error)
            else:
                for _ in range(9):
                    call("eba_reply", text="Done.")
        assert call("eba_next_case")["run_done"]
    assert (heard["Refund A1."], "set aside" in heard["Refund A0."]) == ("Yes.", True)
