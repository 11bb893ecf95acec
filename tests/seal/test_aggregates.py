import json
from pathlib import Path

import pytest
from support.seals import bytes_under, make_seal

from eba.release.sealed_test import opening_lead
from eba.seal.records import Opening

PAIR = ("--predictions", "good.json", "--against-predictions", "poor.json")
TALKER = """
import os, sys

def forecast(case):
    print(case)
    print(case, file=sys.stderr)
    os.write(2, str(case).encode())
    if case["case_id"] < "ASKED-05":
        raise ValueError(case["case_id"] + case["text"])
    return {"predicted_probability": 0.5, "action": "TRACK", case["case_id"]: 1}
"""


def opened(eba, seal, *options):
    eba("seal", "announce", *seal.options, *options)
    return eba("seal", "open", *seal.options, *options, "--json")


@pytest.mark.parametrize("with_actions", [True])
def test_no_marker_leaves_the_seal_though_the_agent_prints_fails_and_violates(
    eba, sealed_suite, cases
):
    Path("talker.py").write_text(TALKER)
    seal, options = sealed_suite, ("--agent", "talker.py", "--against-predictions", "poor.json")
    results = [
        eba("seal", "announce", *seal.options, *options),
        eba("seal", "open", *seal.options, *options),
        eba("seal", "show", seal.folder, "--out", "page.html"),
        eba("seal", "check", seal.folder, "--json"),
    ]
    assert [each.code for each in results] == [0, 1, 0, 0]
    assert "BLOCKED" in results[1].out
    files = Path("page.html").read_bytes() + (seal.folder / "log.jsonl").read_bytes()
    files += bytes_under(seal.folder / "openings", seal.state)
    shown = files.decode("latin-1") + "".join(each.out + each.err for each in results)
    for marker in ("ASKED", "HIDDEN", "forecast-c0", *(each["text"][:30] for each in cases)):
        assert marker not in shown


def test_figures_are_an_open_comparisons_rounded_outwards_and_give_no_small_subgroup_away(
    eba, sealed_suite
):
    opening = opened(eba, sealed_suite, *PAIR).json
    for name in ("poor", "good"):
        card = eba("forecast", "score", "suite.json", f"{name}.json", "--out", name, "--json")
    assert opening["scores"]["forecast"]["tvd"]["n"] == card.forecast["tvd"]["n"]
    plain = eba("compare", "poor", "good", "--json").json
    assert opening["comparison"]["verdict"] == plain["verdict"]
    for sealed, exact in zip(opening["comparison"]["metrics"], plain["metrics"], strict=True):
        shown, true = sealed["difference"], exact["difference"]
        assert shown["value"] == float(f"{true['value']:.4g}")
        assert shown["low"] <= true["low"] < true["high"] <= shown["high"]
        assert (shown["low"], shown["high"]) == pytest.approx((true["low"], true["high"]), 1e-3)
        assert "worst_possible_loss" not in sealed

    metric = opening["comparison"]["metrics"][0]
    sites = {each["name"]: each for each in metric["subgroups"] if each["by"] == "site"}
    assert (sites.keys(), metric["subgroups_left_out"]) == ({"north", "south"}, 1)
    assert sites["south"]["difference"]["value"] < 0
    north = sites["north"]
    assert north["difference"]["value"] is north["after"]["mean"]["value"] is None


def test_a_metric_of_few_cases_is_withheld(eba, suite, cases, tmp_path):
    for each in cases[3:]:
        del each["event"]
    suite.write_text(json.dumps({"format": 1, "name": "quiz", "cases": cases}))
    for name in map(Path, ("good.json", "poor.json")):
        document = json.loads(name.read_text())
        for prediction in list(document["predictions"].values())[3:]:
            del prediction["predicted_probability"]
        name.write_text(json.dumps(document))
    opening = opened(eba, make_seal(tmp_path, suite=suite), *PAIR).json
    forecast = opening["scores"]["forecast"]
    briers = [
        each["brier"] for each in (forecast, *forecast["baselines"].values()) if "brier" in each
    ]
    compared = opening["comparison"]["metrics"][1]
    assert compared["name"] == "forecast.brier"
    assert len(briers) > 1
    assert {
        each["value"] for each in (*briers, compared["difference"], compared["before"]["mean"])
    } == {None}
    assert forecast["tvd"]["value"] is not None


def test_a_worse_candidate_exits_1(eba, sealed_suite):
    result = opened(
        eba, sealed_suite, "--predictions", "poor.json", "--against-predictions", "good.json"
    )
    assert (result.code, result.json["comparison"]["verdict"]) == (1, "worse")


def test_a_candidate_that_only_crashes_exits_1(eba, seal):
    Path("broken.py").write_text("def act(observation):\n    raise KeyError('pool')\n")
    result = opened(eba, seal, "--agent", "broken.py", "--against", "nothing")
    compared = result.json["comparison"]
    assert (compared["verdict"], compared["broken"]) == ("NOT_MEASURED", ["steward.practice"])
    assert result.code == 1
    assert "FAILED a sealed test" in opening_lead(Opening.model_validate(result.json))
