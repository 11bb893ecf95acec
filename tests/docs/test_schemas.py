"""The published schemas are current, and EBA's files fit them."""

import json
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from support.audits import audited, exchange, refund

from scripts.schemas import FOLDER, schemas

SAMPLES = Path(__file__).parents[1] / "released" / "samples"
SAMPLES_OF = {
    "suite": "written/suite.json",
    "predictions": "written/predictions.json",
    "scorecard": "*/*/scorecard.json",
    "receipt": "**/receipts/*.json",
    "ledger": "*/*/authority/*.json",
    "summary": "runs/summary.json",
    "comparison": "runs/comparison/comparison.json",
    "secret-set": "server/sets/*.json",
    "label-key": "judges/*.key.json",
    "calibration": "judges/calibration/calibration.json",
    "calibration-check": "judges/check/check.json",
    "pairwise-result": "judges/pairwise/result.json",
    "assignment": "trial/*.assignment.json",
    "claim": "**/claim.json",
    "witness-receipt": "trial/witnessed.json",
    "rehearsal": "trial/rehearsal.json",
    "pooled": "trial/pooled/pooled.json",
    "campaign": "campaign*/campaign.json",
    "pilot": "expected/pilot.json",
    "briefing": "campaign/briefing.json",
    "commitment": "seals/*/commitment.json",
    "opening": "seals/*/openings/*.json",
    "manifest": "packages/*/manifest.json",
    "signature": "packages/*/signature.json",
    "checklist": "packages/*/checklist.json",
    "commands": "packages/*/commands.json",
}


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


@cache
def validator(name):
    Draft202012Validator.check_schema(schema := read(FOLDER / f"{name}-1.json"))
    return Draft202012Validator(schema)


def test_the_schemas_are_current_and_each_is_listed():
    published = {path: read(path) for path in FOLDER.iterdir()}
    assert published == schemas(), "Run python -m scripts.schemas."
    names = ["plan", "audit", "audit-comparison", "log-comparison", *SAMPLES_OF]
    assert {path.stem for path in published} == {f"{name}-1" for name in names}
    page = (FOLDER.parent / "formats.md").read_text(encoding="utf-8")
    assert [path.name for path in published if f"(schemas/{path.name})" not in page] == []


@pytest.mark.parametrize("name", SAMPLES_OF)
def test_the_released_samples_fit(name):
    files = list(SAMPLES.glob(f"*/{SAMPLES_OF[name]}"))
    assert files
    for file in files:
        validator(name).validate(read(file))


def test_a_new_audit_and_its_comparison_fit(eba):
    validator("audit").validate(audited(eba, [exchange(refund(99)), exchange(refund())]).json)
    validator("audit-comparison").validate(eba("compare", "out", "out", "--json").json)


def test_a_new_run_fits_and_a_faulty_one_does_not(eba):
    small = ("--world", "practice", "--situations", 2, "--out", "run")
    scorecard = eba("run", "--agent", "busy", *small, "--json").json
    assert scorecard["plan"]["not_run"]
    validator("scorecard").validate(scorecard)
    validator("plan").validate(scorecard["plan"])
    for name, folder in (("receipt", "run/receipts"), ("ledger", "run/authority")):
        validator(name).validate(read(next(Path(folder).iterdir())))
    compared = eba("compare", "run", "run", "--json").json
    validator("comparison").validate(compared)

    del scorecard["steward"]["worlds"]["practice"]["difference"]["n"]
    assert not validator("scorecard").is_valid(scorecard)
    scorecard["plan"]["tracks"]["steward"]["situations"] = "2"
    assert not validator("plan").is_valid(scorecard["plan"])
