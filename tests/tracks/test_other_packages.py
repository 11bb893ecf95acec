"""A track from another package, with an option of its own, needs no change to EBA."""

import json
from pathlib import Path

import pytest
from support import campaigns
from support.commands import ROOT
from support.provider import MODEL, says
from support.releases import about, forge, holders_of, read, released, run_again

import eba as library
from eba.runs.store import Store

EXAMPLE = ROOT / "examples" / "sums"
PLAN = ("sums", "--digits", 3, "--situations", 12)
RIGHTS = '[rights.sums]\nterms = "CC0"\nmay_redistribute = true'


pytestmark = pytest.mark.usefixtures("sums")


def run(eba, agent, out="run"):
    done = eba("run", *PLAN, "--agent", agent, "--out", out, "--json")
    assert done.code == 0, done.err
    return done.json


def add(messages):
    return sum(map(int, messages[-1]["content"].split("+")))


def test_its_option_is_a_flag_and_a_keyword_with_help_and_limits(eba):
    by_flag = run(eba, "careful")
    assert by_flag["plan"]["tracks"] == {"sums": {"situations": 12, "digits": 3}}
    assert by_flag["sums"]["accuracy"]["value"] == 1
    by_keyword = library.run(add, track="sums", digits=3, situations=12, out="python")
    assert by_keyword.to_json()["sums"] == by_flag["sums"]
    assert "Sums right: 100%" in str(by_keyword)

    assert "Digits in each number" in eba("run", "--help").text
    assert "--digits must be" in eba("run", "sums", "--agent", "careful", "--digits", 0).err
    with pytest.raises(library.EbaError, match="digits= must be"):
        library.run("careful", track="sums", digits=0)
    misplaced = eba("run", "steward", "--agent", "careful", "--digits", 3)
    assert (misplaced.code, "--digits" in misplaced.err) == (2, True)


@pytest.mark.long
def test_a_model_takes_it(eba, provider):
    provider.respond = lambda request: says(str(add(request["messages"])))
    done = eba("run", *PLAN, "--model", MODEL, "--out", "run", "--json")
    assert (done.code, done.json["sums"]["accuracy"]["value"]) == (0, 1)


def test_two_runs_are_compared(eba):
    run(eba, "careful", "before")
    run(eba, "nothing", "after")
    done = eba("compare", "before", "after", "--json")
    (metric,) = done.json["metrics"]
    assert (done.code, metric["name"], metric["verdict"]) == (1, "sums.accuracy", "worse")


def test_its_scores_are_recomputed_from_its_answers(eba):
    run(eba, "careful")
    assert eba("verify", "run").code == 0
    stored = read("sums/answers.json", "run")
    stored["answers"]["sums-1-r1"][0]["text"] = "wrong"
    Path("run/sums/answers.json").write_text(json.dumps(stored))
    done = eba("verify", "run")
    assert (done.code, "scorecard.sums.accuracy.value" in done.text) == (1, True)


def test_it_is_released_with_the_command_that_repeats_it(eba):
    run(eba, "careful")
    assert released(eba, *about(RIGHTS))["receipts"]["status"] == "present"
    assert holders_of('"sums/accuracy"') == ["results.jsonl"]
    assert "--digits 3" in run_again(eba)
    assert eba("verify", "package").code == 0
    forge("scorecard.json", lambda scorecard: scorecard["sums"]["accuracy"].update(low=0.99))
    assert eba("verify", "package").code == 1


def test_without_stated_rights_only_its_totals_are_released(eba):
    scores = run(eba, "careful")["sums"]
    assert released(eba)["receipts"]["status"] == "withheld"
    assert not Path("package/sums").exists()
    assert read("scorecard.json")["sums"] == scores
    assert eba("verify", "package").code == 3


def test_it_is_sealed_opened_once_and_released_with_its_opening(eba):
    seal = ("final", "--key", "final.key")
    created = eba("seal", "create", *seal, "--track", *PLAN)
    assert (created.code, "12 secret cases of sums" in created.text) == (0, True), created.err
    subjects = ("--agent", "careful", "--against", "nothing")
    assert eba("seal", "announce", *seal, *subjects).code == 0
    opening = eba("seal", "open", *seal, *subjects, "--json").json
    accuracy = opening["scores"]["sums"]["accuracy"]
    assert (accuracy["value"], accuracy["low"]) == (1, 0.7353)  # A seal keeps four digits.
    assert opening["comparison"]["verdict"] == "better"
    assert eba("seal", "open", *seal, *subjects).code == 1
    assert "accuracy" in eba("seal", "show", "final").text

    run(eba, "careful")
    checklist = released(eba, "--opening", "final/openings/1.json", *about(RIGHTS))
    assert checklist["sealed_test"]["status"] == "present"
    assert eba("verify", "package").code == 0

    assert eba("seal", "retire", *seal).code == 0
    assert eba("seal", "check", "final").code == 0
    assert read("revealed.json", "final")["settings"]["digits"] == 3


ADDER = """
def reply(messages, careful=False):
    return sum(map(int, messages[-1]["content"].split("+"))) if careful else 0
"""


def campaign(digits):
    return campaigns.write_campaign(
        {},
        candidate={"agent": "adder.py", "param": {"careful": False}},
        may_change={"param.careful": {"choices": [False, True]}},
        objective={"metric": "sums.accuracy", "smallest_gain": 0.1},
        evaluator={"training": 4, "validation": 12, "digits": digits},
        budget={"rounds": 2, "validations": 2},
    )


def test_its_option_is_a_key_of_a_campaign_and_is_frozen(eba):
    Path("adder.py").write_text(ADDER)
    with pytest.raises(library.EbaError, match=r"evaluator\.digits: must be a whole number from 1"):
        library.run_campaign(campaign(0))
    summary = library.run_campaign(campaign(5), rounds=1).to_json()
    assert (summary["kept"], summary["campaign"]["evaluator"]["digits"]) == (1, 5)
    with Store(campaigns.FOLDER / "runs/round-001-validation-after/store.sqlite") as store:
        assert store.plan().tracks == {"sums": {"situations": 12, "digits": 5}}
    with pytest.raises(library.EbaError, match=r"has changed: the evaluator.*another out="):
        library.run_campaign(campaign(6))


def test_a_campaign_is_refused_if_validation_would_repeat_training(eba, monkeypatch):
    monkeypatch.setattr("sums.digest", lambda parts: format(parts[1], "x"))
    Path("adder.py").write_text(ADDER)
    with pytest.raises(library.EbaError, match="validation would repeat training"):
        library.run_campaign(campaign(digits=3))
