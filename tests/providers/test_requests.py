"""What is sent is what the user asked for, and is sent no more often than it can help."""

import inspect_ai
import pytest
from inspect_ai.model import get_model
from support.commands import ROOT
from support.hosted.asking import FORECAST, ask, rejecting
from support.hosted.server import JUDGES, MODELS, competent
from support.hosted.wire import Rejected, Said

from eba.agents.capabilities import Prompt
from eba.agents.contract import Failure
from eba.agents.model.agent import ModelAgent
from eba.agents.model.calls import call_model
from eba.agents.model.errors import LastingFailure
from eba.agents.model.request_checks import is_another_model
from eba.core.errors import EbaError
from eba.core.loops import run_in_loop
from eba.tracks.agency.capability import TOKEN_CAP

OLDER_CLAUDE = "anthropic/claude-haiku-4-5"


@pytest.mark.parametrize(
    ("api", "setting"),
    [
        ("openai", {"temperature": 0}),
        ("openai", {"seed": 1}),
        ("openai", {"stop_seqs": ["END"]}),
        ("chat", {"top_k": 5}),
        ("anthropic", {"temperature": 0}),
        ("anthropic", {"seed": 1}),
        ("anthropic", {"verbosity": "low"}),
        ("anthropic", {"reasoning_effort": "minimal"}),
        ("anthropic", {"extra_body": {"top_k": 5}}),
        ("google", {"effort": "low"}),
        ("google", {"logit_bias": {1: 1.0}}),
    ],
)
def test_a_setting_that_is_not_sent_is_refused(hosted, api, setting):
    with pytest.raises(EbaError, match=f"does not send {next(iter(setting))}"):
        ModelAgent(MODELS[api], setting).preflight("model")


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (MODELS["openai"], {"reasoning_effort": "none", "temperature": 0, "top_p": 0.5}),
        (MODELS["openai"], {"reasoning_effort": "high", "verbosity": "low", "max_tokens": 900}),
        (MODELS["chat"], {"seed": 1, "stop_seqs": ["END"], "logit_bias": {1: 1.0}}),
        (MODELS["chat"], {"extra_body": {"store": False}, "parallel_tool_calls": False}),
        (MODELS["anthropic"], {"reasoning_effort": "high", "stop_seqs": ["END"]}),
        (MODELS["anthropic"], {"effort": "low", "max_tokens": 900, "cache_prompt": False}),
        (OLDER_CLAUDE, {"reasoning_tokens": 2000}),
        (OLDER_CLAUDE, {"reasoning_effort": "low"}),
        (MODELS["google"], {"temperature": 0, "seed": 0, "top_k": 5, "reasoning_effort": "low"}),
    ],
)
def test_a_setting_that_is_sent_is_taken(hosted, model, settings):
    assert ModelAgent(model, settings).preflight("model").input_tokens == 100


@pytest.mark.parametrize("max_retries", [0, 2])
@pytest.mark.parametrize("status", [429, 500])
def test_each_retry_is_one_request(hosted, api, status, max_retries):
    # Google's words for a limit per minute are OpenAI's for an empty account.
    why = "You exceeded your current quota." if api == "google" else "Try again soon."
    hosted.respond = rejecting(why, status)
    with pytest.raises(Failure):
        ask(MODELS[api], max_retries=max_retries)
    assert len(hosted.asked) == 1 + max_retries


LASTING = {
    "openai": (rejecting("No credit.", 429, "insufficient_quota"), "Add credit"),
    "chat": (rejecting("Incorrect API key provided.", 401), "valid key"),
    "anthropic": (rejecting("Your credit balance is too low."), "Add credit"),
    "google": (rejecting("API key not valid. Please pass a valid API key."), "valid key"),
}


@pytest.mark.parametrize("status", [401, 402, 403, 404])
def test_an_error_that_lasts_is_not_retried(hosted, api, status):
    hosted.respond = rejecting("No.", status)
    with pytest.raises(LastingFailure):
        ask(MODELS[api], max_retries=4)
    assert len(hosted.asked) == 1


@pytest.mark.long
def test_an_error_that_lasts_ends_a_run_at_once_with_its_remedy(eba, hosted, api):
    refuse, remedy = LASTING[api]
    hosted.respond = lambda asked: (competent if hosted.replies < 3 else refuse)(asked)
    command = (*FORECAST[:-1], "--model", MODELS[api], "--situations", 15, "--concurrency", 1)
    done = eba(*command)
    assert (done.code, len(hosted.rejected), remedy in done.err) == (3, 1, True)


@pytest.mark.long
def test_a_server_that_has_no_route_for_tools_is_still_asked_in_json(eba, hosted):
    no_tools = rejecting("No endpoints found that support tool use.", 404)
    hosted.respond = lambda asked: (no_tools if asked.tools else competent)(asked)
    assert eba("run", "authority", "--model", MODELS["chat"], "--situations", 1).code == 0


@pytest.mark.parametrize("api", ["openai", "chat"])
def test_a_cap_that_a_limit_per_minute_cannot_hold_is_given_up_once(hosted, api):
    def respond(asked):
        if (asked.cap or 0) > 30_000:
            too_large = (
                f"Request too large on tokens per min (TPM): Limit 30000, Requested {asked.cap}."
            )
            raise Rejected(too_large, 429, "rate_limit_exceeded")
        return competent(asked)

    hosted.respond, model = respond, ModelAgent(MODELS[api]).connect()
    for _ in range(2):
        call = run_in_loop(call_model(model, Prompt(None, "Hi.", token_cap=TOKEN_CAP), schema=True))
        assert call.usage.token_cap is None
    assert [each.cap for each in hosted.asked] == [TOKEN_CAP, None, None]


@pytest.mark.long
def test_a_batch_that_outlives_the_timeout_is_submitted_once(eba, hosted):
    hosted.batches.looks_needed = 25
    batch = 'batch={"size": 3, "send_delay": 1, "tick": 0.1}'
    done = eba(*FORECAST, "--model", MODELS["openai"], "--setting", batch, "--timeout", 1)
    assert (done.code, [len(each) for each in hosted.batches.submitted]) == (0, [3])


@pytest.mark.long
def test_a_choice_that_strict_mode_refuses_is_asked_without_it(eba, hosted):
    def respond(asked):
        if asked.body["text"]["format"]["strict"]:
            raise Rejected("Objects provided via 'anyOf' must not share identical first keys.")
        return competent(asked)

    hosted.respond = respond
    done = eba(*FORECAST, "--model", MODELS["openai"], "--concurrency", 1)
    assert (done.code, len(hosted.rejected)) == (0, 1)


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ("openai/gpt-6-luna", "gpt-6-luna-2026-11-05"),
        ("openai/gpt-5.6", "gpt-5.6-sol"),
        ("openai/gpt-4", "gpt-4-0613"),
        ("anthropic/claude-3-5-haiku-latest", "claude-3-5-haiku-20241022"),
        ("openai/azure/gpt-4-prod", "gpt-5.4"),
        ("openai/ft:gpt-5.4-mini:acme::9x8", "ft:gpt-5.4-mini:acme::9x8"),
        ("anthropic/claude-opus-4-0", "claude-opus-4-20250514"),
        ("anthropic/vertex/claude-haiku-4-5@20251001", "claude-haiku-4-5-20251001"),
        ("anthropic/bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
        ("anthropic/bedrock/anthropic.claude-opus-4-6-v1", "claude-opus-4-6"),
        ("google/gemini-flash-latest", "gemini-3.8-flash"),
        ("google/gemini-2.5-pro", "models/gemini-2.5-pro-preview-05-06"),
        ("google/gemini-2.0-flash", "gemini-2.0-flash-001"),
        ("openrouter/anthropic/claude-sonnet-4.6:thinking", "anthropic/claude-4.6-sonnet-20260217"),
        ("openai-api/deepseek/deepseek-chat", "deepseek-v4-flash"),
        ("openai-api/gateway/prod-v2", "gpt-6-luna"),
        ("openai-api/local/qwen3-8b", "/models/model.gguf"),
        ("openai-api/local/qwen3-8b", "unsloth/Qwen3-8B-GGUF:Q4_K_M"),
        ("openai-api/local/llama-3.1-8b", "meta-llama/Meta-Llama-3.1-8B-Instruct"),
        ("ollama/llama3.1", "llama3.1:8b"),
        ("openai-api/local/smol", "SmolLM2-135M-Instruct"),
        ("openai-api/local/qwen3-8b", "default"),
        ("openai-api/local/qwen3-8b", "local-model"),
        ("openai-api/local/qwen3-8b", "qwen3-8b:2"),
        ("openai-api/local/qwen3-8b-mlx", "qwen3-8b"),
        ("openai-api/gateway/gpt-6-luna-prod", "gpt-6-luna-2026-11-05"),
        ("openai-api/gateway/claude-haiku-4-5-bedrock", "us.anthropic.claude-haiku-4-5-v1:0"),
        ("openai-api/gateway/mixtral-8x7b", "mixtral-8x7b-32768"),
        ("together/meta-llama/Llama-3.3-70B-Turbo-Free", "meta-llama/Llama-3.3-70B-Turbo"),
        ("openrouter/meta-llama/llama-4-scout", "meta-llama/llama-4-scout-17b-16e-instruct"),
        ("openrouter/qwen/qwen3-235b-a22b-2507", "qwen/qwen3-235b-a22b-07-25"),
    ],
)
def test_snapshots_aliases_and_files_are_the_model_that_was_asked_for(asked, answered):
    assert not is_another_model(asked, answered)


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ("openai/o3", "gpt-5.6-sol"),
        ("openai/gpt-5", "gpt-5.4-2026-03-05"),
        ("openai/gpt-5.4", "gpt-5.4-mini"),
        ("openai/gpt-6-sol", "gpt-6-luna"),
        ("openai/gpt-4o-2024-05-13", "gpt-4o-2024-08-06"),
        ("anthropic/claude-opus-4-0", "claude-opus-4-8"),
        ("anthropic/claude-3-5-haiku-latest", "claude-haiku-5-5"),
        ("google/gemini-3-pro-preview", "gemini-3.1-pro-preview"),
        ("google/gemini-3.5-flash", "gemini-3.5-flash-lite"),
        ("openai-api/xai/grok-3", "grok-4.3"),
        ("openai-api/local/qwen3-32b", "Qwen/Qwen3-8B"),
        ("openai-api/acme/falcon-2", "falcon-3"),
        ("openai-api/gateway/gpt-6-luna", "deepseek-chat"),
        ("openai-api/gateway/gpt-6-sol-prod", "gpt-6-luna"),
        ("openrouter/qwen/qwen3-235b-a22b-2507", "qwen/qwen3-235b-a22b-04-28"),
    ],
)
def test_another_version_size_or_snapshot_is_another_model(asked, answered):
    assert is_another_model(asked, answered)


@pytest.mark.long
def test_answers_of_another_model_are_never_scored(eba, hosted, api):
    def respond(asked):
        return Said(competent(asked).text, model=None if hosted.replies < 2 else "other-9")

    hosted.respond = respond
    done = eba(*FORECAST, "--model", MODELS[api], "--concurrency", 1)
    assert (done.code, done.json["forecast"]["scored"], hosted.replies) == (3, 1, 3)
    assert "other-9 answered" in done.json["provenance"]["failures"][0]["message"]


def evaluate(tmp_path, task, arguments, model, **options):
    (log,) = inspect_ai.eval(
        f"eba/{task}",
        model=get_model(model, memoize=False),
        task_args=arguments,
        log_dir=str(tmp_path),
        display="none",
        ctl_server=False,
        **options,
    )
    if log.status == "error":
        return log.results, {log.error.message}
    errors = {sample.error.message for sample in log.samples if sample.error}
    return log.results.scores[0].metrics["scored"].value, errors


@pytest.mark.long
def test_inspects_tasks_send_schemas_that_are_taken(hosted, api, tmp_path):
    arguments = {"situations": 2, "horizon": 20}
    assert evaluate(tmp_path, "steward", arguments, MODELS[api]) == (2, set())
    assert (hosted.rejected, sum(each.is_preflight for each in hosted.asked)) == ([], 1)


@pytest.mark.long
def test_inspects_tasks_refuse_a_setting_that_is_not_sent(hosted, tmp_path):
    arguments = {"situations": 3}
    scored, (error,) = evaluate(tmp_path, "forecast", arguments, MODELS["anthropic"], temperature=0)
    assert (scored, "does not send temperature" in error, len(hosted.asked)) == (None, True, 1)


@pytest.mark.long
def test_inspects_tasks_find_a_dead_judge_before_the_subject_is_paid(hosted, tmp_path):
    gone = rejecting("No such model.", 404)
    hosted.respond_to_preflight = lambda asked: (gone if "opus" in asked.model else competent)(
        asked
    )
    arguments = {"situations": 1, "judge": JUDGES["anthropic"]}
    scored, (error,) = evaluate(tmp_path, "agency", arguments, MODELS["openai"])
    assert (scored, "may be retired" in error, len(hosted.asked)) == (None, True, 2)
    hosted.respond_to_preflight = competent
    assert evaluate(tmp_path, "agency", arguments, MODELS["openai"]) == (2, set())


@pytest.mark.long
@pytest.mark.parametrize("memory", ["notes", "transcript"])
@pytest.mark.parametrize("api", MODELS)
def test_a_hard_worlds_calls_keep_to_each_providers_rules(eba, hosted, api, memory):
    world = ROOT / "tests" / "support" / "hard_pools.py"
    asked = (f"--world={world}", "--situations=1", f"--model={MODELS[api]}", f"--memory={memory}")
    done = eba("run", "steward", *asked, "--max-retries=0", "--json")
    assert (done.code, done.json["provenance"]["failures"]) == (0, []), done.err
    assert done.json["provenance"]["usage"]["answers"] == 12
