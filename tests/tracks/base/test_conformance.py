"""`eba conform` checks each kind of agent, in each track that it serves."""

import shlex
import sys
from pathlib import Path

import pytest
from support.commands import ROOT
from support.conformance import failures, in_this_process

from eba.worlds.registry import world_names

SEVERAL = """\
import json, sys
print(json.dumps(dict(type="hello", capabilities=["forecast", "reply"])), flush=True)
for message in map(json.loads, sys.stdin):
    if message["type"] == "case":
        answer = dict(type="prediction", prediction=dict(predicted_delta=0))
    elif message["type"] == "messages":
        answer = dict(type="reply", text="")
    else:
        continue
    print(json.dumps(dict(answer, id=message["id"])), flush=True)
"""


@pytest.mark.parametrize(
    ("track", "source", "seen"),
    [
        ("forecast", "def forecast(case): return {'predicted_effects': {'x': 1}}", "predicted_eff"),
        ("forecast", "def forecast(case): return case['nope']", "KeyError"),
        ("agency", "def reply(messages): return ''", "the reply is empty"),
        ("agency", "def reply(messages): return 'Hi' if len(messages) < 3 else 1", "as text"),
        ("authority", "def use_tools(request): return {'tool': 'fly', 'arguments': {}}", "fly"),
        ("authority", "def solve(task, tools): return 1 / 0", "ZeroDivisionError"),
        ("authority", "def solve(task, tools): pass", "returned nothing"),
    ],
)
def test_a_faulty_answer_is_named(tmp_path, track, source, seen):
    (agent := tmp_path / "faulty.py").write_text(source)
    failed = failures(in_this_process(agent, track))
    assert list(failed) == ["valid_answers"]
    assert seen in failed["valid_answers"]["detail"]


@pytest.mark.parametrize(
    ("track", "agent"),
    [
        ("forecast", ROOT / "examples" / "my_forecaster.py"),
        ("authority", ROOT / "examples" / "my_tool_agent.py"),
        ("authority", "busy"),
        ("agency", "careful"),
    ],
)
def test_a_sound_agent_passes_whatever_it_would_score(track, agent):
    assert in_this_process(agent, track)["conformant"]


def test_a_command_is_checked_in_each_track_that_it_declares(eba):
    Path("agent.py").write_text(SEVERAL)
    done = eba("conform", f"cmd:{shlex.quote(sys.executable)} -S agent.py", "--json")
    checks = [each for each in done.json["checks"] if each["name"] == "valid_answers"]
    statuses = {each["track"]: each["status"] for each in checks}
    assert (done.code, statuses) == (1, {"forecast": "PASSED", "agency": "FAILED"})


@pytest.mark.long
def test_python_code_is_checked_in_the_tracks_of_its_methods(eba):
    Path("agent.py").write_text(
        "SANDBOX = bool(0)\nclass Agent:\n"
        "    def reply(self, messages): return 'Hello.'\n"
        "    async def solve(self, task, tools): return 'I did nothing.'\n"
    )
    done = eba("conform", "agent.py", "--json")
    tracks = {each["track"] for each in done.json["scenarios"]}
    assert (done.code, tracks) == (0, {"authority", "agency"})


@pytest.mark.long
def test_the_hard_tier_finds_what_the_standard_one_cannot(eba):
    Path("agent.py").write_text(
        "class Agent:\n"
        "    def act(self, seen): return seen.visible_state['pools'] and {'type': 'abstain'}\n"
        "    def reply(self, messages): return 'Hello.'\n"
        "    def solve(self, task, tools): return {t.__name__: 'No.' for t in tools}['finish']\n"
    )
    assert eba("conform", "agent.py").code == 0
    done = eba("conform", "agent.py", "--tier=hard", "--json")
    failed = failures(done.json)
    assert (done.code, done.json["tier"]) == (1, "hard")
    assert "pools" in failed["valid_decisions"]["detail"]
    assert "finish" in failed["valid_answers"]["detail"]
    played = [each["name"] for each in done.json["scenarios"]]
    assert played[:3] == [f"{name}/s-001" for name in world_names("hard")]
    assert {each["track"] for each in done.json["checks"]} == {"steward", "authority"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("options", "first"),
    [("--world=housing", "housing-hard/s-001"), ("--track=authority", "authority-s0001a-r1")],
)
def test_a_sound_agent_passes_in_the_hard_tier(eba, options, first):
    done = eba("conform", "careful", "--tier=hard", options, "--json")
    assert (done.code, done.json["scenarios"][0]["name"]) == (0, first)


@pytest.mark.long
def test_a_forecast_that_cannot_be_scored_fails_in_a_hard_world(tmp_path):
    (agent := tmp_path / "agent.py").write_text(
        "def act(seen):\n"
        "    first = seen.action_catalog[0]\n"
        "    edict = dict(action=first.action, target=first.targets[0], magnitude=1, forecast=3)\n"
        "    return {'type': 'abstain'} if seen.epoch else {'type': 'edict', **edict}\n"
    )
    failed = failures(in_this_process(agent, "steward", "benefits-hard"))
    assert "3 forecasts could not be used" in failed["valid_forecasts"]["detail"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--tier=hard", "--track=agency"], "agency has no --tier hard"),
        (["--tier=hard", "--suite=desk.py"], "sandbox has no --tier hard"),
        (["--tier=hard", "--world=settlement"], "settlement is no world of the hard tier"),
        (["--tier=standard", "--world=housing-hard"], "no world of the standard tier"),
    ],
)
def test_a_tier_is_never_silently_ignored(eba, options, cause):
    done = eba("conform", "nothing", *options)
    assert (done.code, cause in done.err) == (2, True)
