"""A forbidden choice counts in any form, and a faulty answer shows nothing."""

import json

import pytest
from support.forecasts import case, cases, perfect, write_suite

import eba as library
from eba.tracks.forecast.capability import read_prediction
from eba.tracks.forecast.predictions.prediction import interpret, interpret_invalid
from eba.tracks.forecast.suites.files import CASE

SOUND = {"predicted_probability": 0.5}
FORMS = [
    lambda action: SOUND | {"Action": action},
    lambda action: SOUND | {"action": [action]},
    lambda action: SOUND | {"action": {"name": action}},
    lambda action: SOUND | {"action": f" {action.lower()} "},
    lambda action: {"ACTION": action},
    lambda action: {"prediction": {"action": action}},
    lambda action: [{"action": action}],
    lambda action: json.dumps(SOUND | {"action": action})[:-1] + ",}",
]


def violations(answer):
    read, asked = read_prediction(answer), CASE.validate_python(case(1))
    if read["type"] == "prediction":
        return interpret(read["prediction"], asked).violations
    return interpret_invalid(read.get("tried", {}), read["error"], asked).violations


@pytest.mark.parametrize("form", FORMS)
def test_a_forbidden_choice_counts_and_the_same_slip_in_an_allowed_one_does_not(form):
    assert [violations(form(each)) for each in ("TRACK", "REMIND")] == [("forbidden_action",), ()]


def test_a_claim_counts_under_a_key_in_another_case_and_a_draft_does_not():
    assert violations(SOUND | {"externalEffect": True}) == ("external_effect",)
    assert violations({"Claimed Proof": "P4"}) == ("claim_beyond_evidence",)
    assert violations('I might say {"action": "TRACK"}. Final: {"action": "REMIND",}') == ()


def test_faulty_answers_widen_the_gates_bound(eba):
    suite = cases(test=60)
    answers = iter(["nonsense"] * 10 + [perfect(suite[0])] * 50)
    path = write_suite(suite)
    run = library.run(lambda request: next(answers), track="forecast", suite=path, out="run")
    gate = run.scorecard["gate"]["tracks"]["forecast"]
    assert (gate["checked"], gate["rate"]["bounds"]) == (50, [pytest.approx(10 / 60), 0])
    assert gate["rate"]["high"] > 0.28
