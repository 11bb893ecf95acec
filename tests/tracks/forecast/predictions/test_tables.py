from pathlib import Path

import polars as pl
import pytest
from support.forecasts import case, write_suite


def polls(*options):
    answers = [{"shares": {a: 0.8125, b: 0.1875}, "sample_size": 400} for a, b in options]
    bare = {"event": None, "actions": None, "unit": None, "allowed_actions": None}
    return [case(n, answers=each, **bare) for n, each in enumerate(answers)]


@pytest.mark.parametrize(
    ("cases", "filled"),
    [
        (polls(("yes", "no"), ("no", "yes")), {"no": 0.5, "yes": 0.5}),
        (polls(("yes", "no"), ("+ more", "action")), {"share": 0.5}),
        (polls(("share", "keep"), ("keep", "share")), {"share": 0.5}),
        (
            [case(0), case(1)],
            {"no": 0.5, "unsure": 0, "yes": 0.5, "probability": 0.5, "effect": 1}
            | {"action": "REMIND"},
        ),
    ],
)
def test_a_blank_sheet_holds_no_gold_and_fits_once_filled(eba, cases, filled):
    write_suite([*cases, case(9, "train")])
    assert eba("forecast", "check", "suite.json", "--blank", "p.csv").code == 0
    sheet = pl.read_csv("p.csv", infer_schema=False)
    assert set(sheet["case_id"]) == {"000", "001"}
    assert [c.name for c in sheet if (c.fill_null("") == "").all()] == list(filled)
    assert "8125" not in Path("p.csv").read_text()
    assert eba("forecast", "check", "suite.json", "p.csv").code == 2
    sheet.with_columns(**{name: pl.lit(each) for name, each in filled.items()}).write_csv("p.csv")
    assert eba("forecast", "check", "suite.json", "p.csv").code == 0
    assert "never overwritten" in eba("forecast", "check", "suite.json", "--blank", "p.csv").err


def test_an_id_in_other_capitals_is_told_its_spelling(eba):
    write_suite([case(0, case_id="q1-north")])
    Path("p.csv").write_text("case_id,probability\nQ1-North,0.5\n")
    assert "spells it 'q1-north'" in eba("forecast", "check", "suite.json", "p.csv").err
