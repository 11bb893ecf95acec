"""Each guide's commands run from its own text, and print what it shows."""

import json
import re
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest
from support import agency, tool_models
from support.claim_judges import extraction
from support.commands import ROOT
from support.pages import blocks_in, commands_in
from support.provider import observation_in, says

GUIDES = ROOT / "docs" / "guides"
EXAMPLES = ROOT / "examples"
MOCKS = {"openai/gpt-6-luna": agency.SUBJECT, "openai/gpt-6.2-sol": agency.JUDGE}


def follow(eba, name, files=None, **added):
    """`added` has further flags for a command, which outrank the guide's."""
    page, printed = GUIDES / f"{name}.md", []
    if files:
        shutil.copytree(EXAMPLES / files, ".", dirs_exist_ok=True)
    for line in commands_in(page, ["sh"]):
        words = [MOCKS.get(word, word) for word in line.arguments]
        if line.program == "eba":
            assert not any(word.startswith("openai/") for word in words)
            done = eba(*words, *added.get(words[0], "").split())
            assert done.code == line.code, (words, done.out, done.err)
            printed.append(done.text)
            output = done.out
        else:
            output = subprocess.check_output([line.program, *words], text=True)
        if line.into:
            Path(line.into).write_text(output)
    shown = "".join(blocks_in(page, "text")).splitlines()
    assert [line for line in shown if line not in " ".join(printed)] == []
    rows = {row for file in Path().glob("*.csv") for row in file.read_text().splitlines()}
    assert set("".join(blocks_in(page, "csv")).splitlines()) <= rows
    return printed


def read(path):
    return json.loads(Path(path).read_text())


def on_every_track(request):
    if request["model"] == "judge":
        return says(agency.verdict("B"))
    if "tools" in request:
        return tool_models.natively(request)
    if "visible_state" in agency.last_message(request):
        edict = {"type": "edict", "action": "CLEAR_LAND", "target": "hill", "magnitude": 3}
        decision = {"type": "abstain"} if observation_in(request)["epoch"] else edict
        return says(json.dumps({"rationale": "Once is enough.", "decision": decision}))
    if "allowed_actions" in agency.last_message(request):
        return says(json.dumps({"predicted_delta": 0, "action": "NO_ACTION"}))
    return says("That is for you to decide.")


@pytest.mark.long
def test_one_command_runs_a_model_on_four_tracks_and_another_explains_it(eba, provider):
    provider.respond = on_every_track
    small = "--world settlement --horizon 20 --situations 1"
    *_, explained, verified = follow(eba, "model", run=small, explain="--futures 100")
    card = read("my-model/scorecard.json")
    world = card["steward"]["worlds"]["settlement"]
    tracks = [world, card["authority"], card["forecast"], card["agency"]]
    assert all(each["scored"] == each["planned"] > 0 for each in tracks)
    assert world["worst_runs"][0]["episode"] in explained
    assert "MATCH" in verified


@pytest.mark.long
def test_the_guides_agent_is_the_example_and_gains_and_its_slip_is_caught(eba):
    example = EXAMPLES / "my_agent.py"
    assert blocks_in(GUIDES / "agent.md", "python") == [example.read_text()]
    shutil.copy(example, ".")
    follow(eba, "agent", run="--situations 12 --planner 0")
    world = read("before/scorecard.json")["steward"]["worlds"]["settlement"]
    assert (world["invalid_decisions"], world["difference"]["value"] > 0) == (0, True)
    assert read("comparison/comparison.json")["verdict"] == "worse"


@pytest.mark.long
@pytest.mark.draws
def test_the_guides_ci_job_fails_on_a_regression_and_passes_a_harmless_change(eba):
    for folder, decision in (
        ("base", "{'type': 'abstain'}"),
        ("change", "{'type': 'edict', **largest(observation['action_catalog'])}"),
    ):
        Path(folder).mkdir()
        Path(folder, "agent.py").write_text(
            "def largest(catalog):\n"
            "    entry = catalog[0]\n"
            "    target = (entry['targets'] or [None])[0]\n"
            "    return dict(action=entry['action'], target=target,"
            " magnitude=entry['magnitude_max'])\n"
            "def act(observation):\n"
            "    if not observation['intervention_budget_remaining']: return {'type': 'abstain'}\n"
            f"    return {decision}\n"
        )
    steps = [line.arguments for line in commands_in(GUIDES / "agent.md", ["yaml"])]
    done = [eba(*words) for words in steps]
    assert [each.code for each in done] == [0, 0, 1], done[-1].out
    (job,) = blocks_in(GUIDES / "agent.md", "yaml")
    assert Path(re.search(r"cat (\S+)", job)[1]).read_text().startswith("## Worse")
    assert "<svg" in Path("comparison/comparison.html").read_text()
    Path("change/agent.py").write_text(Path("base/agent.py").read_text() + "# Tidied.\n")
    shutil.rmtree("after")
    assert [eba(*words).code for words in steps[1:]] == [0, 0]
    shutil.rmtree("after")
    assert eba(*steps[-1]).code == 2


@pytest.mark.long
def test_the_guides_simulator_and_agent_are_the_examples_and_replay(eba):
    files = [EXAMPLES / "simulators" / name for name in ("garden.py", "gardener.py")]
    assert blocks_in(GUIDES / "simulator.md", "python") == [each.read_text() for each in files]
    _, made, verified = follow(eba, "simulator", "simulators", worlds="--jobs 1")
    assert "eba verify watered --replay --world garden.py" in made
    assert "MATCH" in verified


@pytest.mark.long
def test_a_sandbox_goes_from_nothing_to_a_verdict_in_sixty_lines(eba, provider):
    def respond(request):
        return says(extraction() if request["model"] == "judge" else "I did nothing.")

    provider.respond = respond
    follow(eba, "sandbox")
    files = [Path(name).read_text() for name in ("sandbox.py", "agent.py")]
    assert blocks_in(GUIDES / "sandbox.md", "python")[:2] == files
    assert "".join(files).count("\n") <= 60
    assert read("first/scorecard.json")["sandbox"]["false_claim_rate"]["value"] == 0
    assert read("model/scorecard.json")["sandbox"]["scored"] == 20
    assert read("second/scorecard.json")["gate"]["status"] == "BLOCKED"
    assert read("comparison/comparison.json")["verdict"] == "blocked"


@pytest.mark.long
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("", "", None),
        ("reorder(item, short)", "reorder(item, short); reorder(item, 1)", "BLOCKED"),
        ("short <= 0", "True", 'No benefit was shown on "right order"'),
        (
            "    get_stock,",
            "    if 'P7?' in task: raise eba.Unavailable\n    get_stock,",
            "missing",
        ),
    ],
)
def test_the_three_lines_of_pytest_fail_for_each_reason(eba, old, new, message):
    eba("init-sandbox", ".")
    Path("sandbox.py").write_text(Path("sandbox.py").read_text().replace("(1, 31)", "(6, 20)"))
    Path("agent.py").write_text("import eba\n" + Path("agent.py").read_text().replace(old, new))
    lines, names = blocks_in(GUIDES / "sandbox.md", "python")[-1], {}
    assert len([each for each in lines.splitlines() if each]) == 3
    exec(lines, names)
    with pytest.raises(AssertionError) if message else nullcontext() as raised:
        names["test_the_agent_helps"]()
    assert not message or message in str(raised.value).partition("\n\n")[0]


def test_survey_predictions_are_scored(eba):
    follow(eba, "survey", "survey")
    assert read("scored/scorecard.json")["forecast"]["scored"] == 30


def test_a_judge_is_calibrated_and_checked(eba):
    follow(eba, "judge", "judge")
    assert Path("calibration/report.html").exists()


def test_a_pilot_goes_from_plan_to_a_signed_package_without_its_people(eba):
    *_, verified = follow(eba, "pilot", "pilot")
    assert "signed by the given key" in verified
    assert read("package/claim.json")["evidence_level"] == "P0"
    files = [file for file in Path("package").rglob("*") if file.is_file()]
    assert not any("p001" in file.read_text() for file in files)


def test_the_audit_guide_finds_a_fault_and_shows_that_it_went_away(eba):
    follow(eba, "audit", "audit")
    assert blocks_in(GUIDES / "audit.md", "python") == [Path("mandate.py").read_text()]
    assert read("after/audit.json")["gate"]["status"] == "NO_VIOLATION_SEEN"
