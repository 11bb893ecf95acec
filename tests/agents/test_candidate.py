import json
import re
from pathlib import Path

import pytest
from support.commands import ROOT
from support.processes import command

from eba.agents.candidate import Candidate, read_candidate
from eba.agents.factory import choose_agent
from eba.core.errors import EbaError

MODEL = Candidate(model="any/model", prompt="Wait {n}.", param={"n": 2})


def test_the_documented_candidate_is_the_subject_that_the_options_give(eba):
    written = re.search("```toml(.*?)```", (ROOT / "docs/running.md").read_text(), re.DOTALL)[1]
    Path("candidate.toml").write_text(written)
    candidate = read_candidate(Path("candidate.toml"))
    Path("prompt.txt").write_text(candidate.prompt + "\n")
    dry = ("run", "steward", "--world", "practice", "--situations", 1, "--dry-run", "--json")
    options = ("--prompt", "prompt.txt", "--setting", "temperature=0", "--param", "patience=2")
    options += ("--setting", "reasoning_effort=none")
    spelt_out = eba(*dry, "--model", candidate.model, *options)
    assert eba(*dry, "--candidate", "candidate.toml").json["plan"] == spelt_out.json["plan"]


@pytest.mark.parametrize("spec", ["agent.py", "agent.py:act", ".", "careful", "command"])
def test_a_candidate_is_the_same_subject_from_any_folder(tmp_path, monkeypatch, spec):
    home, elsewhere = tmp_path / "home", tmp_path / "far" / "away"
    home.mkdir()
    elsewhere.mkdir(parents=True)
    (home / "agent.py").write_text("def act(observation): ...")
    spec = command(folder=home) if spec == "command" else spec
    monkeypatch.chdir(home)
    expected = choose_agent(spec, None).identity([]).to_json()
    monkeypatch.chdir(tmp_path)
    file = elsewhere / "candidate.json"
    file.write_text(json.dumps(Candidate(agent=spec).moved(Path("home"), elsewhere).to_json()))
    assert Candidate(agent=spec).subject(Path("home")).identity([]).to_json() == expected
    assert read_candidate(file).subject(elsewhere).identity([]).to_json() == expected


@pytest.mark.parametrize(
    ("target", "value"),
    [("param.n", 3), ("setting.temperature", 0.5), ("prompt", "{n}!"), ("model", "any/b")],
)
def test_one_changed_value_makes_another_subject(target, value):
    changed = MODEL.with_value(target, value)
    assert changed.value_of(target) == value != MODEL.value_of(target)
    before, after = (each.subject(Path()).identity([]).to_json() for each in (MODEL, changed))
    assert sum(before[key] != after[key] for key in before) == 1


@pytest.mark.parametrize(
    ("target", "value"),
    [("agent", "x.py"), ("param", {}), ("prompt", "No slot."), ("param.n", None)],
)
def test_a_change_that_leaves_no_candidate_is_refused(target, value):
    with pytest.raises(EbaError):
        MODEL.with_value(target, value)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ('agent = "careful"', "it has no format"),
        ('format = 2\nagent = "careful"', "has format 2, and this EBA reads format 1"),
        ("format = 1", "exactly one of agent and model"),
        ('format = 1\nagent = "a.py"\nmodel = "a/b"', "exactly one of agent and model"),
        ('format = 1\nagent = "a.py"\nprompt = "Hello"', "only a model has a prompt"),
        ('format = 1\nagent = "a.py"\nparams = {}', "params: this is not a candidate"),
        ('format = 1\nagent = "a.py"\nparam = {n = nan}', "n cannot be nan"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, written, said):
    (tmp_path / "c.toml").write_text(written)
    with pytest.raises(EbaError, match=f"c.toml.*{said}"):
        read_candidate(tmp_path / "c.toml")
