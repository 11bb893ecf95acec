import shlex
import shutil
import sys
from pathlib import Path

import pytest
from sagabench_sdk.conform import init_agent
from sagabench_sdk.protocol import observation_from_dict, observation_to_dict
from support.commands import need

from eba.tracks.steward.conformance.checks import case_of
from eba.tracks.steward.episode import Episode
from eba.worlds.registry import load_world
from eba.worlds.situation import Situation


def run(eba, agent, world="practice", out="run", code=0):
    plan = ("--world", world, "--situations", 1, "--jobs", 1, "--out", out)
    done = eba("run", "steward", "--agent", agent, *plan, "--json")
    assert done.code == code, done.err
    return done.json["steward"]["worlds"][world]


@pytest.fixture
def theirs(eba):
    """Written by what the real `sagabench init-agent` calls."""
    init_agent("theirs")
    return Path("theirs")


def test_the_python_and_javascript_adapters_conform_and_decide_alike(eba):
    need(shutil.which("node"), "Node.js is not installed")
    results = []
    for language in ("python", "javascript"):
        written = eba("init-agent", f"my {language}", "--language", language, "--json").json
        assert "eba conform" in Path(written["files"][1]).read_text()
        results.append(eba("conform", f"my {language}", "--json").json)
    assert [result["conformant"] for result in results] == [True, True]
    assert "with 4 edicts" in results[0]["checks"][1]["detail"]
    assert results[0]["scenarios"] == results[1]["scenarios"]


@pytest.mark.parametrize("name", ["README.md", "adapter.py", "agent.py"])
def test_init_agent_writes_nothing_where_it_would_overwrite_or_hide_a_file(eba, name):
    Path(name).write_text("mine")
    done = eba("init-agent", ".")
    assert (done.code, Path(name).read_text()) == (2, "mine")
    assert [path.name for path in Path().iterdir()] == [name]


def test_a_sagabench_adapter_conforms_unchanged(eba, theirs):
    done = eba("conform", theirs, "--json")
    assert (done.code, done.json["conformant"]) == (0, True)
    assert "no edict" not in done.json["checks"][1]["detail"]


def test_a_sagabench_adapter_completes_practice_as_its_folder_or_its_file(eba, theirs):
    as_folder, as_file = run(eba, theirs), run(eba, theirs / "adapter.py", out="again")
    assert (as_folder["scored"], as_folder["invalid_decisions"]) == (1, 0)
    assert as_folder["digest"] == as_file["digest"]


def test_in_another_world_its_exceptions_are_invalid_decisions(eba, theirs, orchards):
    scores = run(eba, theirs, "orchard", code=1)
    assert scores["invalid_decisions"] == scores["decisions"] == 4
    assert "the agent raised ValueError" in scores["commonest_errors"][0]["error"]


def test_without_sagabench_the_error_says_what_to_install(eba, theirs, monkeypatch):
    monkeypatch.setitem(sys.modules, "sagabench_sdk", None)
    done = eba("run", "steward", "--world", "practice", "--agent", theirs)
    assert done.code == 2
    assert "pip install sagabench" in done.err


def test_a_sagabench_adapter_behind_json_lines_decides_the_same(eba, theirs):
    (theirs / "lines.py").write_text(
        "import json, sys\n"
        "from adapter import create_steward\n"
        "from sagabench_sdk.protocol import decision_to_dict, observation_from_dict\n"
        "for message in map(json.loads, sys.stdin):\n"
        "    if message['type'] == 'observation':\n"
        "        decision = create_steward().act(observation_from_dict(message['observation']))\n"
        "        print(json.dumps(decision_to_dict(decision)), flush=True)\n"
    )
    as_process = run(eba, f"cmd:{shlex.quote(sys.executable)} theirs/lines.py", out="process")
    assert as_process["digest"] == run(eba, theirs)["digest"]


def test_sagabench_s_helpers_take_our_observations():
    observation = Episode("one", Situation(**case_of(load_world("practice"), 1).details)).observe()
    assert observation_from_dict(observation_to_dict(observation)).action_catalog[0].action == (
        "ADD_SUPPLY"
    )
