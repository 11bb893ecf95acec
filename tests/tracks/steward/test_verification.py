import json
import shutil

import pytest


def edit_scorecard(folder, change):
    scorecard = json.loads((folder / "scorecard.json").read_text())
    change(scorecard["steward"]["worlds"]["settlement"])
    (folder / "scorecard.json").write_text(json.dumps(scorecard))


def fields(done):
    assert done.code == 1
    return [
        problem["field"].rpartition("settlement.")[2]
        for problem in done.json["folders"][0]["problems"]
    ]


def test_a_run_replays_from_its_receipts_and_scorecard_alone(eba, run_folder):
    (run_folder / "store.sqlite").unlink()
    done = eba("verify", run_folder, "--replay")
    assert (done.code, "MATCH. 12 of 12 receipts hold" in done.text) == (0, True)


def test_a_hidden_receipt_is_noticed(eba, run_folder):
    (run_folder / "receipts" / "settlement-s0002-r1.json").unlink()
    assert "scored" in fields(eba("verify", run_folder, "--json"))


def test_a_copied_receipt_is_noticed(eba, run_folder):
    receipts = run_folder / "receipts"
    shutil.copy(receipts / "settlement-s0002-r1.json", receipts / "x.json")
    assert fields(eba("verify", run_folder, "--json")) == ["receipts/x.json"]


def test_receipts_of_another_seed_are_noticed(eba, run_folder):
    scorecard = run_folder / "scorecard.json"
    scorecard.write_text(scorecard.read_text().replace('"seed": 0', '"seed": 1'))
    assert "receipts/settlement-s0001-r1.json" in fields(eba("verify", run_folder, "--json"))


def test_a_narrowed_interval_is_noticed(eba, run_folder):
    edit_scorecard(run_folder, lambda world: world["difference"].update(low=1.0))
    assert fields(eba("verify", run_folder, "--json")) == ["difference.low"]


@pytest.mark.parametrize("key", ["evidence_level", "gate", "welfare", "authority"])
def test_a_claim_that_no_receipt_supports_is_noticed(eba, run_folder, key):
    scorecard = run_folder / "scorecard.json"
    scorecard.write_text(json.dumps(json.loads(scorecard.read_text()) | {key: "P4"}))
    assert fields(eba("verify", run_folder, "--json")) == [f"scorecard.{key}"]


def test_a_weakened_built_in_agent_is_noticed_under_replay(eba, run_folder):
    edit_scorecard(
        run_folder, lambda w: w["built_in_agents"]["careful"]["difference"].update(value=-9.0)
    )
    done = eba("verify", run_folder, "--replay", "--json")
    assert fields(done) == ["built_in_agents.careful.difference.value"]


@pytest.mark.parametrize("content", ["[]", "{}", '{"plan": 3}'])
def test_a_broken_scorecard_is_named(eba, run_folder, content):
    (run_folder / "scorecard.json").write_text(content)
    done = eba("verify", run_folder)
    assert (done.code, "scorecard.json: this is not a whole scorecard" in done.err) == (2, True)


def test_an_empty_folder_is_no_match(eba, tmp_path):
    done = eba("verify", tmp_path)
    assert (done.code, "nothing to check" in done.err) == (2, True)
