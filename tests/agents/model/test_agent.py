import json
import os
import urllib.request

import pytest
from inspect_ai.log import read_eval_log
from support.commands import eba_process, need
from support.episodes import situation
from support.provider import KEY, MODEL, fails, says

from eba import Edict
from eba.core.decisions import read_decision
from eba.tracks.steward.episode import Episode
from eba.worlds.registry import load_world

RUN = (
    "run",
    "steward",
    "--world",
    "settlement",
    "--model",
    MODEL,
    "--situations",
    2,
    "--years",
    20,
    "--out",
    "run",
    "--json",
)


@pytest.mark.long
def test_a_run_records_model_settings_tokens_and_inspects_log(eba, provider, tmp_path):
    done = eba(*RUN, "--setting", "temperature=0.5", "--setting", "seed=7", "--repeats", 2)
    assert (done.code, done.world["decisions"], done.world["invalid_decisions"]) == (0, 16, 0)
    assert done.json["plan"]["subject"]["settings"] == {"temperature": 0.5, "seed": 7}
    usage = done.json["provenance"]["usage"]
    assert usage["tokens"] == {"input": 1600, "output": 160, "answers_counted": 16}
    assert usage["answering_models"] == ["model-2026"]
    assert {(each["temperature"], each["seed"]) for each in provider.requests} == {
        (0.5, 7),
        (0.5, 8),
    }
    assert all("response_format" in each for each in provider.requests)
    (log,) = (tmp_path / "run" / "logs").iterdir()
    assert [len(sample.messages) for sample in read_eval_log(log).samples] == [9] * 4


def test_the_schema_can_be_left_out(eba, provider):
    assert eba(*RUN, "--no-schema").code == 0
    assert not any("response_format" in each for each in provider.requests)


@pytest.mark.long
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (says("Bananas!"), "no complete JSON"),
        (says('Maybe {"type": "abstain"}, but no, th', "length"), "cut off"),
    ],
)
def test_a_models_own_nonsense_is_an_invalid_decision(eba, provider, reply, cause):
    provider.respond = lambda request: reply
    done = eba(*RUN)
    assert (done.code, done.world["invalid_decisions"], done.world["abstentions"]) == (1, 8, 0)
    assert cause in done.world["commonest_errors"][0]["error"]


@pytest.mark.long
def test_a_key_that_the_provider_echoes_is_not_stored(eba, provider, tmp_path):
    provider.respond = lambda request: fails(404, f"no such model for {KEY}")
    done = eba(*RUN, "--max-retries", 0)
    assert "no such model for [MOCK_API_KEY]" in done.json["provenance"]["failures"][0]["message"]
    for name in ("store.sqlite", "scorecard.json", "report.html"):
        assert KEY.encode() not in (tmp_path / "run" / name).read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "openai-api/absent/model"], "ABSENT_API_KEY"),
        (["--model", "nonsense"], "cannot be used"),
        (["--setting", "cache=true"], "repeats would share"),
        (["--setting", "temprature=1"], "no model setting"),
        (["--setting", "temperature=hot"], "setting temperature"),
        (["--setting", "temperature"], "NAME=VALUE"),
    ],
)
def test_a_model_that_cannot_work_is_refused_before_anything_is_written(
    eba, tmp_path, options, cause
):
    done = eba(*RUN, *options)
    assert (done.code, cause in done.err) == (2, True)
    assert not (tmp_path / "run").exists()


@pytest.fixture
def local_model():
    return need(
        os.environ.get("EBA_TEST_MODEL_URL"), "EBA_TEST_MODEL_URL names no llama.cpp server"
    )


@pytest.mark.real_model
def test_a_real_model_plays_whole_episodes(local_model, tmp_path):
    command = (*RUN, "--model", "openai-api/local/smol", "--setting", "max_tokens=100")
    command = (*command, "--situations", 1)
    server = {"LOCAL_BASE_URL": f"{local_model}/v1", "LOCAL_API_KEY": "none"}
    # llama.cpp makes a grammar of the schema, and counts no tokens for it.
    estimate = eba_process(*command, "--dry-run", "--no-schema", cwd=tmp_path).json
    done = eba_process(*command, "--setting", "seed=1", "--concurrency", 1, cwd=tmp_path, **server)
    assert (done.code, done.world["scored"], done.world["decisions"]) == (0, 1, estimate["calls"])
    assert done.world["edicts"] + done.world["abstentions"] > 0
    used = done.json["provenance"]["usage"]["tokens"]["input"]
    assert estimate["tokens"]["input"] == pytest.approx(used, rel=0.2)
    assert eba_process("verify", "run", "--replay", cwd=tmp_path).code == 0


@pytest.mark.parametrize("name", ["settlement", "benefits", "support", "housing", "watershed"])
def test_the_longest_observation_is_under_1500_real_tokens(local_model, name):
    world = load_world(name)
    episode = Episode("test", of := situation(1, max(world.horizons), name))
    action = max(
        world.actions, key=lambda each: len(each.name + max(each.targets, key=len, default=""))
    )
    for _ in range(of.decision_points - 1):
        episode.submit(
            read_decision(Edict(action.name, max(action.targets, key=len, default=None)))
        )
    request = json.dumps({"content": json.dumps(episode.observe())}).encode()
    with urllib.request.urlopen(f"{local_model}/tokenize", request) as response:
        assert len(json.load(response)["tokens"]) < 1500
