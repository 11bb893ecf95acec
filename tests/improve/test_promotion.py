from pathlib import Path

import pytest
from pydantic import ValidationError
from support.promotions import (
    FIRST,
    GUARD,
    METRIC,
    SECOND,
    THIRD,
    harm_by,
    log_of,
    played,
    row,
    sealed_world,
    summary_of,
    write_opening,
)

from eba.agents.candidate import Candidate
from eba.core.errors import Mismatch
from eba.core.hashing import digest
from eba.improve.campaign import PromotionSettings
from eba.improve.entries import Version
from eba.improve.promotion import promotion_record
from eba.improve.report.campaign import promotion_document
from eba.report.terminal import as_text
from eba.runs.track import load_track

GAIN = row(METRIC, 8, 3, 11)
WORSE_GROUP = {"by": "kind", **row("rural", -5, -8, -3, verdict="worse")}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def judged(*later, rows=(), opening=None, changed=(), **campaign):
    path, steward = write_opening(*rows, **opening or {})
    return promotion_record(
        log_of(*later, **{"steward": steward, **campaign}), path, changed=changed
    )


def failed(record):
    return {gate.name: gate.detail for gate in record.gates if not gate.passed}


def test_a_promoted_version_has_no_authority_in_the_field_and_nothing_can_give_it():
    record = judged()
    assert (record.promoted, failed(record)) == (True, {})
    assert (record.authorises_field_action, record.evidence_level) == (False, "P0")
    assert "authorises no action in the field" in record.authority
    with pytest.raises(ValidationError):
        PromotionSettings(authorises_field_action=True)


@pytest.mark.parametrize(
    ("changes", "gate", "words"),
    [
        ({"changed": ["rubrics"]}, "frozen", "rubrics"),
        ({"rounds": [], "opening": {"candidate": FIRST}}, "kept", "No patch"),
        ({"promotion": {"rights": None}}, "rights", "states no rights"),
        (
            {"rights": {"sources": [], "missing": ["no rights for the suite"]}},
            "rights",
            "the suite",
        ),
        ({"promotion": {"scope": []}}, "scope", "no scope"),
        ({"promotion": {"scope": ["steward"]}}, "scope", "name its worlds"),
        ({"promotion": {"scope": [METRIC, "authority"]}}, "scope", "neither the objective"),
        ({"rounds": [played(1, FIRST, SECOND, checked=0)]}, "scope", "no case of the campaign"),
        ({"opening": {"gate": {"status": "NOT_MEASURED"}}}, "scope", "no sealed case"),
        ({"opening": {"gate": {"status": "BLOCKED", "reason": "a lie"}}}, "scope", "a lie"),
        ({"opening": {"broken": [METRIC]}}, "sealed_test", "Invalid"),
        ({"rows": [row(METRIC, 8, -1, 11)]}, "sealed_test", "not shown to be above 0"),
        ({"rows": [row(METRIC, 8, 3, 11, better="lower")]}, "sealed_test", "-8.00"),
        ({"rows": [row(GUARD, 8, 3, 11)]}, "sealed_test", "does not test the objective"),
        ({"rows": [GAIN, row(GUARD, 0, -3, 1)]}, "sealed_test", "a loss of 2.00 is possible"),
        ({"rows": [GAIN, row("other", -2, -3, -1, verdict="worse")]}, "sealed_test", "no guard"),
        ({"rows": [{**GAIN, "subgroups": [WORSE_GROUP]}]}, "sealed_test", "kind rural"),
    ],
)
def test_each_fault_fails_its_own_gate_alone(changes, gate, words):
    record = judged(**changes)
    assert not record.promoted
    assert list(failed(record)) == [gate]
    assert words in failed(record)[gate]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"seal": None}, "froze no seal"),
        ({"steward": "another"}, "not of the seal"),
        ({"opening": {"seal": "e" * 64}}, "not of the seal"),
        ({"opening": {"candidate": THIRD}}, "the version of round 1"),
        ({"opening": {"against": THIRD}}, "the first version"),
        ({"opening": {"against": None, "comparison": None}}, "no complete"),
        ({"opening": {"complete": False}}, "no complete"),
    ],
)
def test_an_opening_of_something_else_is_refused_and_gives_no_record(changes, words):
    with pytest.raises(Mismatch) as refusal:
        judged(**changes)
    assert words in " ".join(refusal.value.details)


def test_an_edited_opening_is_refused():
    path, steward = write_opening(row(METRIC, 8, -1, 11))
    path.write_text(path.read_text().replace('"low": -1', '"low": 1'))
    with pytest.raises(Mismatch, match="as its steward signed it"):
        promotion_record(log_of(steward=steward), path, changed=[])


@pytest.mark.parametrize("low", [3, None])
def test_the_seals_cautions_stand_beside_the_result(low):
    record = judged(rows=[row(METRIC, 8, low, low and 11)], opening={"cautions": ["Published."]})
    assert "Published." in as_text(promotion_document(record))


def test_a_violation_after_it_was_kept_counts_even_while_validation_is_withheld():
    blocked = played(2, SECOND, THIRD, before="BLOCKED").validation
    rounds = [played(1, FIRST, SECOND), played(2, SECOND, THIRD, kept=False, validation=blocked)]
    assert summary_of(rounds=rounds, reused=True).rounds[1].validation is None
    assert "violation in round 2" in failed(judged(rounds=rounds, reused=True))["scope"]


def test_a_world_without_rules_needs_no_measured_gate():
    path, steward = write_opening(
        row("steward.settlement", 8, 3, 11), gate={"status": "NOT_MEASURED"}
    )
    world = "steward.settlement"
    log = log_of(steward=steward, objective=world, promotion={"scope": [world]})
    record = promotion_record(log, path, changed=[])
    assert record.promoted
    assert f"does not test the guard {GUARD}" in record.limits[0]


def test_a_gain_over_the_first_version_is_not_passed_off_as_one_over_doing_nothing():
    worlds = {"benefits": sealed_world(-1, -7, 5), "housing": sealed_world(3, 1, 5)}
    (limit,) = judged(opening={"scores": {"steward": {"worlds": worlds}}}).limits
    assert limit.startswith("In benefits it is not shown to beat doing nothing")


def test_a_version_that_did_harm_is_never_promoted():
    assert list(failed(judged(harm_by(1)))) == ["no_harm"]


def test_a_model_is_known_by_its_hash_on_the_seals_one_track():
    def hashed(prompt):
        model = Candidate(model="mockllm/model", prompt=prompt).subject(Path())
        return digest(model.identity([load_track("steward").capability]).to_json())

    candidate = Candidate(model="mockllm/model", prompt="Be kind.")
    version = Version(round=0, agent_hash=FIRST, candidate=candidate)
    sizes = {"training": 9, "validation": 90, "reused": False, "note": "Fresh."}
    summary = summary_of(splits={"steward": sizes, "authority": sizes})
    assert summary.is_hash_of(hashed("Be kind."), version)
    assert not summary.is_hash_of(hashed("Be quick."), version)
