"""What briefs say, and that work which began under the first ones keeps them."""

import json
from pathlib import Path

import pytest
from support.commands import ROOT
from support.episodes import situation
from support.plans import plan_for

from eba import open_run, open_session
from eba.agents.built_in import BuiltIn
from eba.core.hashing import digest
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun
from eba.runs.reuse import default_folder
from eba.tracks.steward.brief import brief_of, first_brief
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.prompt import prompt_for
from eba.tracks.steward.world_files import named_world
from eba.worlds.registry import load_world, world_names
from eba.worlds.situation import Situation

ABSTAIN = {"type": "abstain"}


def first_of(name):
    return situation(1, load_world(name).default_horizon, name)


def with_first_briefs(plan):
    own = {key: value for key, value in plan.tracks["steward"].items() if key != "brief_version"}
    return plan.model_copy(update={"tracks": {"steward": own}})


@pytest.mark.parametrize("name", world_names())
def test_a_brief_and_a_prompt_give_units_cost_and_the_form_of_an_answer(name):
    episode = Episode("test", of := first_of(name))
    brief, prompt = episode.brief(), prompt_for(episode.brief(), episode.observe())
    for each in of.components:
        assert each.unit
        assert each.unit in brief["units"][each.name]
        assert f"\n{each.weight:+} {brief['units'][each.name]}\n" in prompt.system
    assert f"magnitude from a budget of {brief['intervention_budget']} " in brief["on_cost"]
    assert brief["on_cost"] in prompt.system
    assert '{"type": "abstain"}' in brief["on_answers"]
    assert '"forecast"' not in json.dumps(prompt.schema) + prompt.system + str(brief)


def test_a_hard_world_asks_for_forecasts_and_shows_no_weights():
    world = named_world(str(ROOT / "tests" / "support" / "hard_pools.py"))
    episode = Episode("test", Situation("pools", world.version, "0" * 32, world.default_horizon))
    brief, prompt = episode.brief(), prompt_for(episode.brief(), episode.observe())
    assert not brief.keys() & {"weights", "units"}
    assert "pool-rounds" not in prompt.system
    for words in (world.one_point, "80% interval", "None is needed for DRAIN."):
        assert words in str(brief)
        assert words in prompt.system
    assert prompt.schema["required"] == ["rationale", "decision", "forecast"]


def test_the_briefs_that_receipts_of_format_4_chain_stay_as_they_are():
    names = ["settlement", "benefits", "support", "housing", "watershed", "practice"]
    assert digest([brief_of(first_of(name)) for name in names])[:16] == "7d45271d35d2f59c"


@pytest.mark.long
def test_a_run_that_began_under_the_first_briefs_ends_under_them(eba):
    asked = {"world": "practice", "situations": 2}
    plan = with_first_briefs(plan_for(HostedAgent("x"), "steward", **asked))
    with HostedRun(plan, RunFolder(Path("run"))) as run:
        case = run.case(run.cases[0].id)
        case.submit(ABSTAIN)
        seen = case.observe()
    with open_run("x", out="run", **asked) as run:
        for session in run:
            assert session.brief() == first_brief(first_of("practice"))
            while not session.done:
                session.submit(ABSTAIN)
        run.finish()
    first, second = (
        json.loads(each.read_text()) for each in sorted(Path("run/receipts").iterdir())
    )
    assert (first["format"], second["format"]) == (1, 1)
    assert first["decisions"][1]["epoch_commitment"] == seen.epoch_commitment
    assert eba("verify", "run", "--replay").code == 0


@pytest.mark.long
def test_a_session_keeps_its_id_under_the_first_briefs(tmp_path):
    with open_session(scenario="practice/s-001", out=tmp_path / "new") as new:
        plan = with_first_briefs(new._run.plan)
    with HostedRun(plan, RunFolder(tmp_path / "old")) as run:
        name = run.cases[0].id
    with open_session(scenario="practice/s-001", out=tmp_path / "old") as old:
        assert old.run_id == digest([digest(plan.what_is_asked()), name])[:16]


@pytest.mark.long
def test_the_same_command_finds_such_a_run_until_it_is_over(eba):
    plan = with_first_briefs(plan_for(BuiltIn("busy"), "steward", world="practice", situations=2))
    with HostedRun(plan, RunFolder(begun := default_folder(plan, None))):
        pass
    command = ("run", "steward", "--agent=busy", "--world=practice", "--situations=2", "--json")
    assert eba(*command).json["plan"] == plan.to_json()
    assert list(Path("eba-runs").iterdir()) == [begun]
    assert eba(*command).json["plan"]["tracks"]["steward"]["brief_version"] == 2
