import json
from pathlib import Path

import pytest
from support.claims import write_data
from support.trials import write_plan

from eba.core.signing import load_key, make_key
from eba.trials.claims.receipts import DOMAIN

RAN = ("--executed", "Refunds were paid")
READ = ("--reading", "Mean arrears", "--before", 410, "--after", 260, "--unit", "euros")


@pytest.fixture
def parties(eba):
    keys = {name: make_key(Path(f"{name}.key")).public for name in ("bank", "operator", "stranger")}
    named = {"operator_key": keys["operator"], "witnesses": {"bank": keys["bank"]}}
    write_plan(**named)
    return named


def sign(eba, *what, key="bank", plan="plan.toml", out="r.json"):
    usual = ("--key", f"{key}.key", "--people", 120, "--date", "2024-04-01", "--out", out)
    return eba("trial", "sign", plan, *usual, *what)


def weighed(eba, *options):
    return eba("trial", "analyze", "--plan", "plan.toml", "--receipt", "r.json", "--json", *options)


@pytest.mark.parametrize(("what", "level"), [(RAN, "P1"), (READ, "P2")])
def test_a_witness_gives_a_level_and_never_a_welfare_claim(eba, parties, what, level):
    assert sign(eba, *what).code == 0
    concluded = weighed(eba).json
    assert concluded["evidence_level"] == level
    assert concluded["claim"]["text"].startswith("Welfare is NOT_MEASURED")
    assert what[1] in concluded["claim"]["text"]
    assert concluded["effects"] == []
    assert "independent of the operator" in " ".join(concluded["evidence"]["declared"])


@pytest.mark.parametrize(
    ("key", "what", "reason"),
    [
        ("operator", RAN, "the operator's own"),
        ("stranger", RAN, "not among the plan's [witnesses]"),
        ("bank", (*RAN, "--people", 4), "fewer than 5 people"),
        ("bank", (*RAN, "--arm", "NO_ACTION"), "allows an action"),
        ("bank", (*RAN, "--date", "2024-02-01"), "before the plan's window"),
        ("bank", (*RAN, "--date", "2024-10-01"), "after the plan's window"),
        ("bank", (*RAN, "--date", "soon"), "must be a day"),
        ("bank", (*READ, "--date", "2999-01-01"), "in the future"),
        ("bank", (*READ, "--after", 410), "no change"),
        ("bank", (*READ, "--after", "nan"), "finite"),
        ("bank", READ[:4], "go together"),
    ],
)
def test_what_would_not_count_is_not_signed(eba, parties, key, what, reason):
    done = sign(eba, *what, key=key)
    assert done.code == 2
    assert reason in done.err
    assert not Path("r.json").exists()


@pytest.mark.parametrize(
    ("key", "change", "reason"),
    [
        ("operator", {}, "the operator's own"),
        ("stranger", {}, "not among"),
        ("bank", {"plan": "0" * 64}, "another plan"),
        ("bank", {"names": ["Ada"]}, "neither"),
        (None, {"people": 12_000}, "altered"),
    ],
)
def test_an_unfit_receipt_is_not_counted(eba, parties, key, change, reason):
    sign(eba, *RAN)
    receipt = json.loads(Path("r.json").read_text())
    receipt["statement"] |= change
    if key:
        signer = load_key(Path(f"{key}.key"))
        receipt |= {"key": signer.public, "signature": signer.sign(DOMAIN, receipt["statement"])}
    Path("r.json").write_text(json.dumps(receipt))
    concluded = weighed(eba).json
    assert concluded["evidence_level"] == "P0"
    assert reason in concluded["evidence"]["receipts_not_counted"][0]["reason"]
    assert "Refunds" not in json.dumps(concluded)


def test_the_operator_is_no_witness_under_another_spelling_of_its_key(eba, parties):
    respelled = parties["operator_key"].removeprefix("ed25519:").upper()
    write_plan(**{**parties, "witnesses": {"friend": respelled}})
    assert sign(eba, *RAN, key="operator").code == 2


def test_receipts_do_not_lift_synthetic_data(eba, parties):
    sign(eba, *READ)
    assert weighed(eba, write_data("synthetic.csv")).json["evidence_level"] == "P0"


def test_a_file_that_is_no_receipt_is_refused(eba, parties):
    Path("r.json").write_text("[]")
    assert "not a signed receipt" in weighed(eba).err
