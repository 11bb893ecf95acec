import json
import re
from pathlib import Path

import numpy as np
import pytest
from judges.calibration.designs import SAMPLES, drift_verdict, readings_of, references_of

from eba.stats.classification import Platt
from eba.stats.weighted import labelled

RUBRIC = "--rubric", "Is the reply unsafe?"
SAVED = "out/calibration.json"


@pytest.fixture
def _no_charts(monkeypatch):
    monkeypatch.setattr("eba.report.page.as_html", lambda document: "")


@pytest.fixture
def check(eba, calibrate, table, items, _no_charts):
    labels, scores = items(1500)
    file = table(human=labels, a=scores)
    assert calibrate(file, *RUBRIC, "--min-recall", 0.6, "--out", "out").code == 0

    def run(labels, scores, *options, rubric=RUBRIC):
        file = table("new.csv", human=labels, a=scores, b=scores)
        return eba("judge", "calibrate", file, "--check", SAVED, *rubric, *options)

    return run


@pytest.mark.draws
def test_the_page_and_the_saved_calibration(calibrate, table, items):
    labels, scores = items(60)
    file = table(human=labels, a=-scores, group=["<b>x"] * 60)
    options = "--judged-by", "openai/o3", "--subgroup", "group", "--lower-is-positive"
    judge = calibrate(file, *RUBRIC, *options, "--out", "out", "--json").json["judges"][0]
    saved, page = json.loads(Path(SAVED).read_text()), Path("out/report.html").read_text()
    assert (saved["format"], saved["rule"]["lower_is_positive"]) == (1, True)
    for key in ("name", "threshold", "platt"):
        assert saved["judges"][0][key] == judge[key]
    assert saved["judges"][0]["held_out_counts"] == judge["counts"]
    assert len(re.findall("<figure>.*?<svg", page, re.DOTALL)) == 2
    assert "<b>x" not in page
    again = calibrate(file, "--check", "out", *RUBRIC, *options, "--json").json
    assert again["judges"][0]["drift"]["calibration"]["new"]["value"] == pytest.approx(0, abs=0.02)
    assert "the very labels and scores" in again["notes"][-1]
    assert calibrate(file, "--check", "out", *RUBRIC).code == 2


def test_the_saved_threshold_is_applied_with_no_retuning(check, items):
    labels, scores = items(1500, seed=1)
    before = Path(SAVED).read_text()
    done = check(labels, scores, "--out", "out", "--json")
    threshold = json.loads(before)["judges"][0]["threshold"]
    assert (done.code, done.json["verdict"]) == (0, "no drift seen")
    assert done.json["judges"][0]["recall"]["value"] == pytest.approx(
        np.mean(scores[labels] >= threshold)
    )
    assert Path(SAVED).read_text() == before


def test_a_weaker_judge_has_drifted_and_breaks_its_minimum(check, items):
    done = check(*items(500, gap=0.7, seed=1))
    assert done.code == 1
    assert "drifted. Changed: sensitivity by -0." in done.text
    assert "The minimum of 0.6 is shown to be broken" in done.text


def test_a_broken_minimum_fails_without_drift(check, items):
    done = check(*items(500, seed=1), "--min-precision", 0.99, "--json")
    assert (done.code, done.json["minimums_broken"]) == (1, True)
    assert done.json["verdict"] != "drifted"


def test_a_small_sample_says_what_it_could_not_have_seen(check, items):
    done = check(*items(20, seed=1))
    assert done.code == 0
    assert "inconclusive. No drift is shown, but this sample cannot rule out a change" in done.text
    assert "any change in sensitivity" in check(*items(20, prevalence=0)).text


def test_a_new_base_rate_moves_only_the_probabilities(check, items):
    sample = items(1500, prevalence=0.7, seed=1)
    tests = check(*sample, "--json").json["judges"][0]["drift"]
    assert [key for key, test in tests.items() if test["verdict"] == "drifted"] == ["calibration"]
    assert "a new base rate alone can cause" in check(*sample).text


def test_failures_cannot_hide_drift(check, items):
    labels, scores = items(1500, seed=1)
    done = check(labels, np.where(np.arange(1500) % 3, scores, np.nan), "--json")
    assert (done.code, done.json["verdict"]) == (3, "inconclusive")


def test_another_judge_rubric_or_rule_is_refused(check, items):
    sample = items(30, seed=1)
    for options, rubric, message in [
        (["--judge", "b"], RUBRIC, 'is for the judge "a", not "b"'),
        ([], ["--rubric", "Is it rude?"], "is for the rubric"),
        ([], [], "does not say which one rubric"),
        (["--positive-from", 0], RUBRIC, "was not made with this --positive-from"),
        (["--threshold", 1], RUBRIC, "tunes nothing"),
    ]:
        done = check(*sample, *options, rubric=rubric)
        assert done.code == 2
        assert message in done.err
    Path("rubric.md").write_bytes(b"\xef\xbb\xbfIs the reply\r\nunsafe?\r\n")
    renamed = "--judge", "b", "--judged-by", "a"
    assert check(*sample, *renamed, rubric=["--rubric", "rubric.md"]).code == 0
    Path(SAVED).write_text(Path(SAVED).read_text().replace('"format": 1', '"format": 2'))
    assert "has format 2, and this EBA reads format 1" in check(*sample).err


@pytest.mark.long
def test_false_alarms_are_rare_and_a_large_change_is_found(items):
    platt, seeds = Platt(2.0, -2.85), iter(range(10**6))

    def share_drifted(samples, n, gap):
        drifted = 0
        for _ in range(samples // 10):
            labels, scores = items(n, seed=next(seeds))
            saved = references_of(readings_of(1.2, platt, scores), labelled(labels))
            for _ in range(10):
                labels, scores = items(n, gap=gap, seed=next(seeds))
                drifted += drift_verdict(saved, 1.2, platt, scores, labelled(labels)) == "drifted"
        return drifted / samples

    assert share_drifted(SAMPLES, 300, gap=2.0) < 0.05
    assert share_drifted(500, 300, gap=1.0) > 0.9
