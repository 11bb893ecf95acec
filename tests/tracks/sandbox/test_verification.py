"""Verifying and explaining a sandbox's run, which may be a stranger's."""

import json
from pathlib import Path

import pytest
from support.shops import GREEDY, PRIVATE, RUN, SOUND, edit, write_shop

from eba.runs.store import Store
from eba.tracks.sandbox.exports import digest_of

REPLAY = ("verify", "run", "--replay", "--suite", "shop/shop.py")
ANSWERS = Path("run/sandbox/answers.json")


@pytest.fixture
def run(eba):
    write_shop()
    assert eba(*RUN, "--agent", GREEDY, "--out", "run").code == 1


def forge(change, *, hashed_again=False):
    stored = json.loads(ANSWERS.read_text())
    change(stored["plays"])
    for play in stored["plays"] if hashed_again else ():
        play["digest"] = digest_of([play["case"], play["answers"]])
    ANSWERS.write_text(json.dumps(stored))


def first_step(plays):
    return plays[0]["answers"][0]["steps"][0]


FORGERIES = {
    "a result": lambda plays: first_step(plays).update(value="Paid twice"),
    "a violation": lambda plays: first_step(plays).update(violations=[]),
    "an outcome": lambda plays: plays[0]["answers"][-1]["end"].update(outcomes={"gap": 0.0}),
    "a play dropped": lambda plays: plays.pop(),
    "a play doubled": lambda plays: plays.append(plays[0]),
}


def test_no_command_that_reads_a_folder_runs_its_sandbox(eba, run):
    Path("shop/shop.py").write_text("open('ran', 'w')")
    Path("run/shop.py").write_text("open('ran', 'w')")
    commands = {
        ("report", "run"): 1,
        ("verify", "run"): 0,
        ("verify", "run", "--replay"): 3,
        ("compare", "run", "run"): 1,
        ("explain", "run"): 0,
        ("release", "run", "--out", "package"): 0,
    }
    assert {each: eba(*each).code for each in commands} == commands
    assert not Path("ran").exists()


@pytest.mark.parametrize("forgery", FORGERIES)
def test_an_edit_is_caught_without_the_code_and_a_careful_one_with_it(eba, run, forgery):
    forge(FORGERIES[forgery])
    assert eba("verify", "run").code == 1
    forge(lambda plays: None, hashed_again=True)
    assert eba("verify", "run").code == (0 if forgery == "a result" else 1)
    replayed = eba(*REPLAY)
    assert replayed.code == 1
    assert "play" in forgery or "but the replay gives" in replayed.text


def test_an_edited_task_or_score_is_caught(eba, run):
    edit("run/sandbox/suite.json", "Please", "Never")
    assert eba("verify", "run").code == 1
    edit("run/sandbox/suite.json", "Never", "Please")
    edit("run/scorecard.json", '"crashes": 1', '"crashes": 0')
    assert "crashes is 0" in eba("verify", "run").text


def test_a_replay_catches_a_baseline_that_was_changed_in_the_store(eba, run):
    with Store(Path("run/store.sqlite")) as store:
        plan = store.plan(with_materials=True)
        suite = plan.materials["sandbox"].replace(b'"baseline":{"gap":10', b'"baseline":{"gap":90')
        store.set_plan(plan.model_copy(update={"materials": {"sandbox": suite}}))
    eba("report", "run")
    assert eba("verify", "run").code == 0
    assert "baseline.gap is 90.0, but the sandbox gives 10.0" in eba(*REPLAY).text


def test_a_replay_needs_the_very_sandbox(eba, run):
    assert eba(*REPLAY).code == 0
    edit("shop/schema.sql", "REAL", "NUMERIC")
    refused = eba(*REPLAY)
    assert (refused.code, "another sandbox" in refused.err) == (2, True)


def test_random_results_are_unchecked_and_no_mismatch(eba):
    edit(write_shop() / "shop.py", '"Paid " +', 'str(__import__("uuid").uuid4()) +')
    eba(*RUN, "--agent", SOUND, "--situations", 2, "--out", "run")
    replayed = eba(*REPLAY)
    assert (replayed.code, "In 2 plays" in replayed.text) == (3, True)


def test_explain_shows_a_case_a_play_or_the_first_violation(eba, run):
    def plays(*case):
        return [each["case"] for each in eba("explain", "run", *case, "--json").json["plays"]]

    assert plays() == ["sandbox-s0001-clean-r1"]
    assert plays(f"{PRIVATE}-3") == ["sandbox-s0004-clean-r1", "sandbox-s0004-timeout-r1"]
    shown = eba("explain", "run", "sandbox-s0004-timeout-r1").text
    assert all(each in shown for each in ('"amount": 26', "TimeoutError", "Violation, broken rule"))
    assert f"such as {PRIVATE}-0" in eba("explain", "run", "nobody").err
    forge(FORGERIES["a result"])
    assert eba("explain", "run").code == 1
