"""Receipts, runs and a server's folder, as a release stored them."""

import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from released.models import JUDGE
from released.reading import (
    SAMPLES,
    assert_whole,
    losses,
    read,
    succeeds,
    verifies,
    worlds_with_receipts,
)
from support.serving import served

from eba import open_session
from eba.tracks.steward.receipt import FORMAT
from eba.worlds.registry import world_ids

FOUR_TRACKS = (
    f"run --candidate written/candidate.toml --judge {JUDGE} --world practice --situations 2"
    " --suite forecast=written/suite.json --suite agency=judges/prompts.jsonl --turns 2"
    " --rubric written/rubric.toml --max-retries 0"
)
GREETER = """
import json, sys
print(open("written/greeting.json").read(), end="", flush=True)
for message in map(json.loads, sys.stdin):
    if message["type"] == "start":
        lean = message["parameters"]["lean"]
    if message["type"] == "case":
        shares = {"predicted_distribution": {"yes": lean, "no": 1 - lean}}
        print(json.dumps({"type": "prediction", "id": message["id"], "prediction": shares}))
        sys.stdout.flush()
"""


def test_every_version_of_every_world_has_a_receipt():
    assert worlds_with_receipts() == set(world_ids())


def test_todays_format_has_receipts_with_all_that_a_decision_may_hold():
    receipts = [read(path) for each in SAMPLES for path in each.glob("receipts/*.json")]
    entries = [
        entry for each in receipts if each["format"] == FORMAT for entry in each["decisions"]
    ]
    held = {key for entry in entries for key in entry["decision"]}
    assert held >= {"forecast", "forecast_error", "notes", "reply"}


@pytest.mark.parametrize("samples", SAMPLES, ids=lambda folder: folder.name, indirect=True)
def test_the_receipts_replay(eba, samples):
    done = eba("verify", "receipts", "--replay")
    assert (done.code, "MATCH" in done.out) == (0, True), done.out + done.err


def test_a_finished_run_verifies_and_its_store_gives_every_file_again(eba, samples):
    verifies(eba, "runs/finished --replay")
    Path("again").mkdir()
    shutil.copy("runs/finished/store.sqlite", "again")
    succeeds(eba, "report again")
    for path in Path("runs/finished").rglob("*.json*"):
        assert_whole(path, "again" / path.relative_to("runs/finished"), apart=["folder"])
    assert Path("again/subject-prompt.txt").read_text().startswith("Wait {patience}")


@pytest.mark.long
def test_a_models_unfinished_run_continues_and_pays_for_nothing_twice(eba, samples, models):
    continued = succeeds(eba, f"{FOUR_TRACKS} --out runs/unfinished")
    # The finished run also has a trial's claim attached.
    assert_whole("runs/finished/scorecard.json", continued, apart=["provenance", "welfare"])
    assert len(models.requests) == read("expected/calls-left.json")
    assert continued["provenance"]["usage"]["resumed_without_whole_memory"] == 0


def test_an_agents_unfinished_run_keeps_its_violations_and_continues(eba, samples):
    assert read("runs/blocked/steward/unfinished.json")["answers"]
    verifies(eba, "runs/blocked")
    succeeds(eba, "report runs/blocked", code=1)
    assert_whole(samples / "runs/blocked/scorecard.json", "runs/blocked/scorecard.json", ["folder"])
    continued = succeeds(
        eba,
        "run steward --agent written/agent.py --world benefits --horizon 12 --situations 2"
        " --param rash=true --planner 0 --out runs/blocked",
        code=1,
    )
    world = continued["steward"]["worlds"]["benefits"]
    assert_whole("expected/difference.json", world["difference"])
    assert len(continued["provenance"]["sittings"]) == 2


def test_a_stored_run_is_compared_with_a_new_one(eba, samples):
    succeeds(eba, "run steward --agent nothing --world practice --situations 2 --out nothing")
    compared = succeeds(eba, "compare nothing runs/finished")
    assert_whole("runs/comparison/comparison.json", compared, apart=["provenance"])


def test_a_summary_keeps_its_keys(eba, samples):
    summary = succeeds(eba, "summarize runs/results.csv --situation seed --score gain")
    assert_whole("runs/summary.json", summary)


def test_predictions_get_the_same_scores(eba, samples):
    scored = succeeds(eba, "forecast score written/suite.json written/predictions.json")
    assert_whole("expected/predictions.json", scored["forecast"])


def test_a_commands_greeting_is_understood(eba, samples):
    Path("greeter.py").write_text(GREETER)
    agent = ("--agent", f"cmd:{sys.executable} greeter.py", "--param", "lean=0.4")
    done = eba("run", "forecast", *agent, "--suite", "written/suite.json", "--json")
    assert done.code == 0, done.err
    # The true shares are 0.4 and 0.66.
    assert list(losses(0.13, done.forecast["tvd"]["value"])) == []


def test_a_served_run_continues_and_replays_with_its_revealed_set(eba, samples, monkeypatch):
    (run,) = (path.name for path in Path("server/runs").iterdir())
    token = Path("throwaway-token.txt").read_text().strip()
    # So that the token has not expired.
    monkeypatch.setattr("eba.integrations.server.register.time", SimpleNamespace(time=lambda: 0))
    with served(Path("server")) as (url, keeper):
        session = open_session(token, url=url)
        session.submit({"type": "abstain"}, idempotency_key="key-1")  # It was sent before.
        assert session.observe().epoch == 2
        while not session.done:
            session.submit({"type": "abstain"}, idempotency_key=f"key-{session.observe().epoch}")
        keeper.sweep()
    succeeds(eba, "operator reveal server --out keys.json")
    assert_whole("server/sets/default.json", "keys.json")
    succeeds(eba, f"verify server/runs/{run} --replay --keys keys.json")
    assert read(f"server/runs/{run}/scorecard.json")["complete"]
