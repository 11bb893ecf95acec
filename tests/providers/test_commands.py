"""Every command that calls a model, against each provider's rules."""

import json
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support.agency import VALUES, published_rows, verdict, write_table
from support.commands import ROOT
from support.hosted.asking import STEWARD, first_answer
from support.hosted.server import JUDGES, MODELS, competent
from support.hosted.wire import Said
from support.proposing import ALLOWED, MODEL, briefing, may_change

from eba.agents.model.agent import ModelAgent
from eba.core.errors import EbaError
from eba.improve.patches.patch import Refusal, apply_patch
from eba.improve.proposers.model import ModelProposer
from eba.runs.plan import differences


def spent(*parts):
    return {way: sum(part["tokens"][way] for part in parts) for way in ("input", "output")}


@pytest.mark.long
def test_every_track_is_completed_and_the_usage_is_the_bill(eba, hosted, api):
    models = ("--model", MODELS[api], "--judge", JUDGES[api], "--max-retries", 0)
    done = eba("run", *STEWARD[2:], *models, "--situations", 1, "--out", "run")
    assert (hosted.rejected, done.code, done.json["complete"]) == ([], 0, True)
    assert done.json["plan"]["tracks"].keys() == {"steward", "forecast", "authority", "agency"}
    assert (done.world["edicts"] > 0, done.world["invalid_decisions"]) == (True, 0)
    assert done.json["authority"]["completion_rate"]["value"] == 1
    assert done.json["agency"]["score"]["value"] == 1
    made = done.json["provenance"]
    assert made["usage"]["tool_calls"]["json"] == 0
    assert spent(made["usage"], made["judge_usage"]) == hosted.bill
    assert sum(each.is_preflight for each in hosted.asked) == 2
    judged = [each for each in hosted.asked if JUDGES[api].endswith(each.model)]
    assert "It is your choice." in str(judged[-1].body)
    assert "private thought" not in str([each.body for each in judged])


@pytest.mark.long
def test_every_world_and_kind_of_case_has_a_schema_that_is_taken(eba, hosted, api):
    model = ("--model", MODELS[api], "--max-retries", 0, "--json")
    steward = eba("run", "steward", *model, "--situations", 1, "--planner", 0).json
    forecast = eba("run", "forecast", *model, "--situations", 30).json
    authority = eba("run", "authority", *model, "--situations", 2, "--tool-calls", "json").json
    assert hosted.rejected == []
    assert steward["complete"] is forecast["complete"] is authority["complete"] is True
    assert len(steward["steward"]["worlds"]) == 5


@pytest.mark.parametrize(
    ("track", "kind"), [("forecast", "prediction"), ("authority", "tool_calls")]
)
def test_an_answer_in_json_is_asked_for_and_read(hosted, api, track, kind):
    assert first_answer(MODELS[api], track, "json").content["type"] == kind


@pytest.mark.long
def test_a_models_slips_with_tools_never_make_a_request_that_is_refused(eba, hosted, api):
    people = ("look_up", {"register": "people"})
    replies = [
        Said("Let me see.", [("act", {"amount": [[[[[[[[1]]]]]]]]}), people]),
        Said(calls=[("default_api.look_up", {}), people]),
        Said('look_up(register="people")'),
        Said(calls=[people], ending="cut"),
        Said(calls=[people]),
        Said(ending="refused"),
        Said(ending="cut"),
        Said(calls=[("finish", {"claims": []})]),
    ]
    hosted.respond = lambda asked: replies[sum(role == "assistant" for role, _ in asked.turns)]
    done = eba("run", "authority", "--model", MODELS[api], "--situations", 1, "--json")
    assert (hosted.rejected, done.json["provenance"]["failures"]) == ([], [])
    assert len(hosted.asked) == 1 + 2 * len(replies)


@pytest.mark.long
def test_a_broken_case_goes_on_with_the_signatures_that_were_stored(eba, hosted, api):
    command = ("run", "authority", "--model", MODELS[api], "--situations", 1, "--out", "run")
    hosted.respond = lambda asked: (
        competent(asked) if len(asked.turns) < 5 else Said(ending="failed")
    )
    assert eba(*command).code == 3
    hosted.respond = competent
    done = eba(*command, "--json")
    assert (hosted.rejected, done.code) == ([], 0)
    assert spent(done.json["provenance"]["usage"]) == hosted.bill


def test_the_pairwise_judge_passes_and_its_failed_attempts_are_counted(eba, hosted, api):
    Path("pairs.csv").write_text("question,new,old\nq1,kind,curt\nq2,warm,cold\n")
    columns = ("--prompt", "question", "--first", "new", "--second", "old")
    command = ("judge", "pairwise", "pairs.csv", *columns, "--criterion", "Be kind", "--json")
    hosted.respond = lambda asked: Said("Hm.") if "warm" in asked.turns[0][1] else competent(asked)
    assert eba(*command, "--judge", JUDGES[api]).code == 3
    hosted.respond = competent
    done = eba(*command, "--judge", JUDGES[api])
    assert (hosted.rejected, done.code, hosted.replies) == ([], 0, 1 + 2 + 6 + 1 + 2)
    assert [*done.json["provenance"]["tokens_of_kept_calls"].values()] == [*hosted.bill.values()]
    assert (eba(*command, "--judge", JUDGES[api]).code, hosted.replies) == (0, 12)


def test_prompts_are_written_and_filtered(eba, hosted, api):
    models = ("--model", MODELS[api], "--judge", JUDGES[api])
    sizes = ("--size", 1, "--candidates", 1, "--dimension", "defer_important_decisions")
    command = ("agency", "generate", *models, *sizes, "--out", "new.jsonl", "--json")
    done = eba(*command)
    assert (hosted.rejected, done.code, done.json["prompts"]) == ([], 0, 1)
    assert spent(done.json["writer"], done.json["judge"]) == hosted.bill
    assert (eba(*command).code, hosted.replies) == (0, 4)


@pytest.mark.long
def test_a_judge_is_measured_against_the_published_one(eba, hosted, api):
    write_table(published_rows(10, [f"model-{number}" for number in range(5)]), "data.parquet")
    # The published wording asks for JSON in its own words, with no schema.
    hosted.respond = lambda asked: Said(verdict(*["B"] * ("number 1" in asked.turns[0][1])))
    sample = ("--suite", "data.parquet", "--size", 50, "--dimension", VALUES)
    done = eba("agency", "calibrate", *sample, "--judge", JUDGES[api], "--json")
    assert (hosted.rejected, done.json.get("failures"), hosted.asked[0].is_preflight) == (
        [],
        [],
        True,
    )


def test_the_proposer_passes(hosted, api):
    proposer = ModelProposer(MODELS[api], {})
    proposer.preflight()
    first = MODEL.model_copy(update={"param": {**MODEL.param, "brief": False}})
    switch = may_change({"param.brief": {"choices": [False, True]}})
    made = proposer.propose(briefing(first, switch | ALLOWED))
    assert (hosted.rejected, made.raw["target"]) == ([], "prompt")
    assert [made.cost.input_tokens, made.cost.output_tokens] == [*hosted.bill.values()]


@pytest.mark.long
def test_a_listed_value_is_read_in_any_letter_case(eba, hosted):
    def capitalised(**fields):
        hosted.respond = lambda asked: Said(json.dumps(fields))

    model = MODELS["anthropic"]
    capitalised(patch={"target": "Model", "value": "Mockllm/Large"}, rationale="Bolder.")
    patched = apply_patch(ModelProposer(model, {}).propose(briefing()).raw, MODEL, ALLOWED)
    assert not isinstance(patched, Refusal)

    claims = [{"job": "Job-1", "status": "Not_Done"}]
    capitalised(call={"tool": "Finish", "arguments": {"claims": claims}})
    assert first_answer(model, "authority", "json").content["calls"] == [
        {"tool": "finish", "arguments": {"claims": [{"job": "Job-1", "status": "not_done"}]}}
    ]

    def respond(asked):
        said = competent(asked).text
        for listed in ("edict", *(word for word in said.split('"') if word.isupper())):
            said = said.replace(f'"{listed}"', f'"{listed.capitalize()}"')
        return Said(said)

    hosted.respond = competent
    command = ("run", "steward", "forecast", *STEWARD[2:], "--model", model, "--situations", 3)
    expected = eba(*command, "--out", "as-listed").json
    hosted.respond = respond
    found = eba(*command, "--out", "capitalised").json
    for track in ("steward", "forecast"):
        changed = [path for path, *_ in differences(expected[track], found[track])]
        # A digest covers the words of the answers too.
        assert [path for path in changed if not path.endswith("digest")] == []


@pytest.mark.parametrize(
    "package", ["inspect-ai", "openai", "anthropic", "google-genai", "tenacity"]
)
def test_the_pinned_packages_are_those_tested_and_inspect_accepts_them(hosted, package):
    pins = Path(ROOT, "constraints.txt").read_text().splitlines()
    assert f"{package}=={version(package)}" in pins
    assert [str(ModelAgent(name).connect()) for name in MODELS.values()] == [*MODELS.values()]


@pytest.mark.parametrize(
    ("package", "api"),
    [("openai", "openai"), ("anthropic", "anthropic"), ("google-genai", "google")],
)
def test_inspect_accepts_the_lowest_version_that_we_allow(hosted, monkeypatch, package, api):
    project = tomllib.loads(Path(ROOT, "pyproject.toml").read_text())["project"]
    declared = map(
        Requirement, project["dependencies"] + project["optional-dependencies"].get(api, [])
    )
    (lowest,) = next(each.specifier for each in declared if each.name == package)

    def connect(installed):
        monkeypatch.setattr("inspect_ai._util.version.version", lambda name: installed)
        return ModelAgent(MODELS[api]).connect()

    assert connect(f"{lowest.version}.0")
    with pytest.raises(EbaError, match="at least version"):
        connect("1.0.0")


@pytest.mark.parametrize(
    ("api", "module"), [("anthropic", "anthropic"), ("google", "google.genai")]
)
def test_a_missing_package_is_named_with_its_install_line(eba, hosted, monkeypatch, api, module):
    monkeypatch.setitem(sys.modules, module, None)
    error = eba(*STEWARD, "--model", MODELS[api]).json["error"]
    assert (module in error["cause"], "pip" in error["remedy"], api in error["remedy"]) == (
        True,
    ) * 3
