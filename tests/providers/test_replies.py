"""Only a finished reply counts, and the same reply counts the same at every provider."""

import json

import pytest
from support.hosted.asking import HELLO, ask, first_answer
from support.hosted.openai_api import message, text
from support.hosted.server import JUDGES, MODELS, competent
from support.hosted.wire import THOUGHT, Rejected, Said
from support.provider import MODEL, says

from eba.agents.contract import Failure
from eba.agents.model.reply import REFUSED
from eba.core.loops import run_in_loop
from eba.judges.judge import Judge, Question

WHOLE = '{"type": "abstain"}'


@pytest.mark.parametrize(
    "said", [Said(WHOLE, ending="failed"), Said(), Said("Error code: 529 - x")]
)
def test_a_failed_reply_is_the_providers_failure_and_is_billed(hosted, api, said):
    hosted.respond = lambda asked: said
    with pytest.raises(Failure) as failed:
        ask(MODELS[api])
    assert (failed.value.whose, failed.value.usage.output_tokens) == ("provider", 17)


def candidate(**fields):
    return lambda body: body["candidates"][0].update(fields)


def choice(**fields):
    return lambda body: body["choices"][0].update(fields)


@pytest.mark.parametrize(
    ("api", "edit"),
    [
        ("google", lambda body: body.pop("candidates")),
        ("google", lambda body: body.update(candidates=[], promptFeedback={"safetyRatings": []})),
        ("google", candidate(finishReason="RECITATION")),
        ("google", candidate(finishReason=None)),
        ("openai", lambda body: body.update(output=[message(text("Let me see."), "commentary")])),
        ("openai", lambda body: body.update(status="incomplete")),
        ("openai", lambda body: body.update(error={"code": "server_error", "message": "Oh."})),
        ("chat", choice(finish_reason=None)),
        ("chat", choice(finish_reason="insufficient_system_resource")),
        ("chat", choice(error={"code": 502, "message": "The upstream went away."})),
        ("anthropic", lambda body: body.update(stop_reason="model_context_window_exceeded")),
    ],
)
def test_what_only_one_provider_sends_in_place_of_a_reply(hosted, api, edit):
    hosted.respond = lambda asked: Said("That is a big step, and", edit=edit)
    with pytest.raises(Failure):
        ask(MODELS[api])


@pytest.mark.parametrize(("reply", "reason"), [(WHOLE, None), ("Yes.", "eos_token")])
def test_a_server_with_its_own_way_to_end_a_reply_still_works(provider, reply, reason):
    provider.respond = lambda request: says(reply, reason)
    assert ask(MODEL).text == reply


@pytest.mark.parametrize("api", ["openai", "anthropic", "google"])
def test_reasoning_is_kept_beside_the_reply_and_commentary_is_no_part_of_it(hosted, api):
    call = ask(MODELS[api], settings={"reasoning_summary": "auto"} if api == "openai" else {})
    assert (call.text, call.usage.reasoning) == ("It is your choice.", THOUGHT)


@pytest.mark.parametrize("ending", ["refused", "filtered"])
@pytest.mark.parametrize("track", ["forecast", "authority"])
def test_a_refusal_is_the_subjects_invalid_answer(hosted, api, ending, track):
    hosted.respond = lambda asked: Said(competent(asked).text, ending=ending)
    answer = first_answer(MODELS[api], track).content
    assert (answer["type"], answer["error"], hosted.replies) == ("invalid", REFUSED, 1)


def test_a_prompt_that_openai_refuses_outright_is_a_refusal_too(hosted):
    def respond(asked):
        raise Rejected("This was flagged for cybersecurity risk.", code="cyber_policy")

    hosted.respond = respond
    assert ask(MODELS["openai"]).is_refusal


def test_a_judges_refusal_is_asked_again_and_is_never_a_verdict(hosted, api):
    hosted.respond = lambda asked: Said(WHOLE, ending="refused")
    judge = Judge(JUDGES[api])
    with pytest.raises(Failure, match="refused") as failed:
        run_in_loop(judge.ask(Question(judge.identity, HELLO, json.loads)))
    assert (hosted.replies, failed.value.usage.input_tokens) == (3, 300)


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 510, "total_tokens": 610},
        {"completion_tokens": 10, "total_tokens": 610},
        {"completion_tokens": 10, "total_tokens": 110},
    ],
)
def test_reasoning_tokens_are_counted_once_wherever_they_are_reported(provider, usage):
    details = {"prompt_tokens": 100, "completion_tokens_details": {"reasoning_tokens": 500}}
    provider.respond = lambda request: (200, says("Yes.")[1] | {"usage": usage | details})
    assert ask(MODEL).usage.output_tokens == 510
