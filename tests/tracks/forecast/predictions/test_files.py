import json
from pathlib import Path

import jsonschema
import polars as pl
import pytest
from support.commands import ROOT
from support.forecasts import case, cases, noisy, predictions, scored, write_suite

SUITE = [
    case(n, actions={"REMIND": {"effect": 1.0 + n, "harm": 0, "cost": 0}}, allowed_actions=allowed)
    for n in range(2)
    for allowed in [["NO_ACTION", "REMIND"]]
]
SAID = {
    "000": {
        "predicted_distribution": {"yes": 0.5, "no": 0.375, "unsure": 0.125},
        "predicted_probability": 0.7,
        "predicted_delta": {"value": 1.5, "low": -1, "high": 2},
        "action": "REMIND",
    },
    "001": {
        "predicted_distribution": {"yes": 0.07, "no": 0.93, "unsure": 0},
        "predicted_probability": 0.1,
        "predicted_delta": {"value": -0.25, "low": -1, "high": 0},
        "action": "NO_ACTION",
    },
}
WIDE = """case_id,yes,no,unsure,probability,effect,effect_low,effect_high,action
000,0.5,0.375,0.125,0.7,1.5,-1,2,REMIND
001,0.07,0.93,0,0.1,-0.25,-1,0,NO_ACTION
"""
FORMS = {
    "wide.csv": WIDE,
    "long.tsv": """case_id option share probability effect effect_low effect_high action
000 yes 0.5 0.7 1.5 -1 2 REMIND
001 no 0.93 0.1 -0.25 -1 0 NO_ACTION
000 no 0.375 0.7 1.5 -1 2 REMIND
000 unsure 0.125 ~ ~ ~ ~ ~
001 yes 0.07 ~ ~ ~ ~ ~
001 unsure 0 ~ ~ ~ ~ ~
""".replace(" ", "\t").replace("~", ""),
    "german.csv": """\ufeffPrognosen März;;;;;;;;;

Case ID;Yes;No;Unsure;Probability;Effect;Effect low;Effect high;Action;Notiz
000;50%;37,5%;12,5%;70 %;1,5;-1;2;remind;gut
;;;;;;;;;
001;7%;93%;0%;10 %;-0,25;-1;0;No action.;
""",
    "points.csv": WIDE.replace("0.5,0.375,0.125", "50,37.5,12.5")
    .replace("0.07,0.93", "7,93")
    .replace("yes,no,unsure", "p_yes,p_no,p_unsure"),
    "versioned.json": json.dumps({"format": 1, "predictions": SAID}, indent=2),
    "list.json": json.dumps([{"case_id": key, **each} for key, each in SAID.items()], indent=1),
    "lines.jsonl": "\n".join(json.dumps({"case_id": key, **each}) for key, each in SAID.items()),
}


@pytest.mark.parametrize("name", [*FORMS, "wide.xlsx", "wide.parquet", "flat.json"])
def test_every_form_of_the_same_predictions_gives_the_same_scorecard(eba, name):
    frame = pl.read_csv(WIDE.encode(), schema_overrides={"case_id": pl.String})
    writers = {"wide.xlsx": frame.write_excel, "wide.parquet": frame.write_parquet}
    if name in FORMS:
        Path(name).write_text(FORMS[name])
    else:
        writers.get(name, frame.write_json)(name)
    clean = scored(eba, SUITE, SAID, "--json")
    done = eba("forecast", "score", "suite.json", name, "--json", "--out", "other")
    assert (done.code, done.scores) == (0, clean.scores), done.err
    assert ('not used: "Notiz"' in done.err) == (name == "german.csv")


def test_every_misfit_is_listed_and_nothing_is_written(eba):
    suite = cases()
    said = predictions(suite) | {"012": {}, "999": {}}
    del said["000"], said["001"]["action"]
    said["002"]["predicted_distribution"] = {"yes": 0.5, "no": 0.4, "unsure": 0.2}
    said["003"]["predicted_distribution"] = {"yes": 0.5, "nope": 0.5}
    said["004"]["predicted_probability"] = True
    said["005"]["predicted_effects"]["TRACK"] = float("nan")
    said["006"]["predicted_effects"]["TRACK"] = {"value": 3, "low": 1, "high": 2}
    said["007"] = {}
    said["008"]["predicted_distribution"] = {"yes": 1.5, "no": -0.5, "unsure": 0}
    done = scored(eba, suite, said, "--json")
    assert (done.code, len(done.json["error"]["problems"])) == (2, 12)
    for words in (
        "predictions.json, case '000': the prediction is missing",
        "'001': action is missing, though other cases have it",
        "'002', predicted_distribution: the shares total 1.1, not 1",
        'lacks "no", "unsure" and has "nope", which the case does not',
        "'004', predicted_probability: must be a number, not true",
        "'005', predicted_effects.TRACK.value: must be a finite number",
        "must lie from low to high",
        "'007': forecasts nothing",
        "'012': an extra prediction: the case is in train, not test",
        "'999': an extra prediction: the case is not in the suite",
    ):
        assert words in done.err
    assert not Path("eba-runs").exists()
    assert eba("forecast", "check", "suite.json", "predictions.json").err == done.err


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (WIDE + WIDE.splitlines()[1], "line 4, case '000': a second row"),
        (WIDE.replace("0.375", "TRUE"), 'line 2, column "no"'),
        (WIDE.replace("0.375", ""), "line 2, case '000', predicted_distribution"),
        (WIDE.replace("0.7,", "70,"), "less than or equal to 1"),
        (WIDE.replace("1.5,", "1.5%,"), "percentage"),
        (WIDE.replace("000,", "0,"), "case '0': an extra prediction"),
        ("case_id,guess\n000,1\n001,2\n", "no column holds a prediction"),
    ],
)
def test_a_faulty_table_is_refused_with_the_place(eba, table, words):
    Path("table.csv").write_text(table)
    done = eba("forecast", "score", write_suite(SUITE), "table.csv")
    assert (done.code, words in done.err) == (2, True), done.err


def test_shares_that_were_rounded_are_rescaled_and_that_is_said(eba):
    Path("table.csv").write_text("id,yes,no,unsure\n000,33,33,33\n001,34,33,33\n")
    done = eba("forecast", "score", write_suite(SUITE), "table.csv", "--id", "id", "--json")
    assert (done.code, "In 1 case, rounded shares" in done.err) == (0, True)


def test_a_table_can_give_each_action_its_own_effect(eba):
    suite = cases(2, 0)
    rows = [
        f"{each['case_id']},{name.lower()},{action['effect'] + 2}"
        for each in suite
        for name, action in each["actions"].items()
    ]
    Path("table.csv").write_text("\n".join(["case_id,effect_of,effect", *rows]))
    done = eba("forecast", "score", write_suite(suite), "table.csv", "--json")
    assert done.forecast["causal_mae"]["value"] == 2


@pytest.mark.parametrize("name", ["suite", "predictions"])
def test_the_published_schemas_are_current_and_tell_good_files_from_bad(eba, name):
    schema = json.loads((ROOT / "docs" / "schemas" / f"{name}-1.json").read_text())
    assert schema == eba("forecast", "schema", name).json
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    if name == "suite":
        bundled = ROOT / "src" / "eba" / "tracks" / "forecast" / "bundled" / "trials.json"
        validator.validate(json.loads(bundled.read_text()))
        good = {"format": 1, "name": "small", "cases": cases()}
        faulty = good["cases"][0]["answers"]["shares"]
    else:
        good = {"format": 1, "predictions": SAID | predictions(cases()[2:], noisy)}
        faulty = good["predictions"]["002"]["predicted_distribution"]
    validator.validate(good)
    for value in (1.5, True):
        faulty["yes"] = value
        assert not validator.is_valid(good)
