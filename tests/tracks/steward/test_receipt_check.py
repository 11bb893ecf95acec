import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.commands import reference_data

from eba import EbaError
from eba.tracks.steward.receipt import with_hashes
from eba.tracks.steward.receipt_check import check_receipt
from eba.verification import report
from eba.verification.result import Verification

NAMES = "survived population civDepth knowledgeAlive knowledgeLosses traditions violenceDeaths"


@pytest.fixture
def foreign():
    """A receipt in SagaBench's layout, with made-up numbers and one unweighted component."""

    def part(*values):
        return dict(zip([*NAMES.split(), "generations"], values, strict=False))

    score = {
        "baseline": part(1, 10, 5, 20, 0, 2, 4, 3),
        "steward": part(1, 15, 4, 18, 0, 2, 7, 4),
        "delta": part(0, 5, -1, -2, 0, 0, 3, 1),
        "weights": part(50, 1, 8, 2, -3, 3, -2),
        "composite": -13,
    }
    return {"score": score}


@pytest.fixture
def verify(eba, tmp_path):
    def run(receipt, *options):
        (tmp_path / "receipt.json").write_text(json.dumps(receipt))
        return eba("verify", "receipt.json", *options)

    return run


def fields(done):
    assert (done.code, done.json["status"]) == (1, "MISMATCH")
    return [problem["field"] for problem in done.json["receipts"][0]["problems"]]


def test_the_bundled_example_still_replays(eba):
    """It pins the dynamics and the observations of settlement version 1."""
    done = eba("verify", "--replay")
    assert done.code == 0
    assert "MATCH. Checked: arithmetic, weights, hash chain, replay" in done.text
    assert "depth of knowledge" in done.text
    assert eba("verify", "--replay", "--json").json["receipts"][0]["history"]["steward"] in done.out


def test_sagabench_accepts_our_receipt(finished_run):
    command = Path(sys.executable).with_name("sagabench")
    path = finished_run / "receipts" / "settlement-s0001-r1.json"
    done = subprocess.run([command, "verify", path], capture_output=True, text=True, check=True)
    assert " MATCH" in done.stdout


def test_all_sixteen_published_receipts_match(eba):
    done = eba("verify", *sorted(reference_data("sagabench/receipts").iterdir()), "--json")
    assert (done.code, [each["status"] for each in done.json["receipts"]]) == (0, ["MATCH"] * 16)
    assert done.json["receipts"][-1]["total"] == -41


def test_a_foreign_receipt_is_checked_for_arithmetic_only_and_says_so(verify, foreign):
    done = verify(foreign, "--replay")
    assert done.code == 0
    assert "the arithmetic is all that was checked" in done.text
    assert "generations" in done.text


def fractional_total(score):
    score["composite"] -= 0.9
    return "score.composite"


def wrong_total(score):
    score["composite"] += 1
    return "score.composite"


def fractional_weight(score):
    score["weights"]["population"] = 1.9
    return "score.weights.population"


def other_weight_that_adds_up(score):
    score["weights"]["population"] = 2
    score["composite"] += score["delta"]["population"]
    return "score.weights.population"


def component_left_out(score):
    del score["delta"]["survived"]
    return "score.delta.survived"


def component_left_out_everywhere(score):
    for part in ("baseline", "steward", "delta", "weights"):
        del score[part]["survived"]
    return "score.weights.survived"


def difference_of_nothing(score):
    score["delta"]["population"] += 10
    score["composite"] += 10
    return "score.delta.population"


def boolean(score):
    score["delta"]["survived"] = False
    return "score.delta.survived"


def nothing_to_check(score):
    score.update(delta={}, weights={}, composite=0)
    return "score.weights"


@pytest.mark.parametrize("whose", ["foreign", "receipt"])
@pytest.mark.parametrize(
    "spoil",
    [
        fractional_total,
        wrong_total,
        fractional_weight,
        other_weight_that_adds_up,
        component_left_out,
        component_left_out_everywhere,
        difference_of_nothing,
        boolean,
        nothing_to_check,
    ],
)
def test_bad_arithmetic_fails_and_names_the_field(verify, request, whose, spoil):
    receipt = request.getfixturevalue(whose)
    field = spoil(receipt["score"])
    assert field in fields(
        verify(with_hashes(receipt) if whose == "receipt" else receipt, "--json")
    )


def test_an_edited_rationale_breaks_the_chain_at_that_decision(verify, receipt):
    receipt["decisions"][3]["decision"]["rationale"] = "I knew it all along."
    assert fields(verify(receipt, "--json")) == ["decisions[3].hash"]


@pytest.mark.parametrize("epoch", [0, 11])
def test_an_altered_decision_with_fresh_hashes_fails_only_under_replay(verify, receipt, epoch):
    edict = {"type": "edict", "action": "CLEAR_LAND", "target": "hill", "magnitude": 1}
    receipt["decisions"][epoch] |= {"decision": {**edict, "rationale": ""}, "outcome": "edict"}
    forged = with_hashes(receipt)
    assert verify(forged).code == 0
    assert "history.steward" in fields(verify(forged, "--replay", "--json"))


def test_a_flattering_baseline_with_fresh_hashes_fails_under_replay(verify, receipt):
    score = receipt["score"]
    score["baseline"]["population"] -= 5
    score["delta"]["population"] += 5
    score["composite"] += 5
    assert "score.baseline.population" in fields(verify(with_hashes(receipt), "--replay", "--json"))


def test_a_receipt_saved_again_by_another_tool_still_matches(eba, receipt, tmp_path):
    with_points = json.loads(json.dumps(receipt), parse_int=float)
    (tmp_path / "r.json").write_text(json.dumps(with_points, sort_keys=True), encoding="utf-16")
    assert eba("verify", "r.json", "--replay").code == 0


def test_a_dropped_decision_fails(verify, receipt):
    del receipt["decisions"][-1]
    assert "decisions" in fields(verify(with_hashes(receipt), "--replay", "--json"))


@pytest.mark.parametrize("field", ["format", "digest", "decisions", "world"])
def test_stripping_a_field_does_not_buy_a_lighter_check(verify, receipt, field):
    del receipt[field]
    assert field in fields(verify(receipt, "--json"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 5}, "Upgrade EBA"), ({"world": {"name": "moon", "version": 1}}, "not installed")],
)
def test_a_receipt_that_cannot_be_judged_is_neither_match_nor_mismatch(
    verify, receipt, change, cause
):
    done = verify(receipt | change)
    assert (done.code, cause in done.err) == (2, True)


@pytest.mark.parametrize("document", [[], {}, {"score": 3}, {"name": "x"}])
def test_other_json_is_not_a_receipt(verify, document):
    done = verify(document)
    assert (done.code, "not a receipt" in done.err) == (2, True)


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        yield (*path, key)
        if isinstance(child, dict | list):
            yield from places(child, (*path, key))


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.sampled_from([None, True, -1, 7, 2.5, 10**30, "x", "\ud800", [], {}]))
def test_no_change_to_any_field_passes_or_crashes(receipt, tmp_path, data, value):
    changed = parent = json.loads(json.dumps(receipt))
    *path, last = data.draw(st.sampled_from(list(places(receipt))))
    for key in path:
        parent = parent[key]
    parent[last] = value
    (tmp_path / "r.json").write_text(json.dumps(changed))
    try:
        check = check_receipt(tmp_path / "r.json", replay=True)
    except EbaError:
        return
    report.as_document(Verification([check]))
    assert check.problems or json.dumps(changed) == json.dumps(receipt)
