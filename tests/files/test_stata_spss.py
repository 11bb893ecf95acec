import sys
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from eba.core.extras import how_to_install
from eba.files.tables import read_table

FRAME = pd.DataFrame(
    {
        "id": ["007", "b", "c", "d"],
        "vote": [1.0, 2.0, 3.0, np.nan],
        "day": [date(2026, 3, 4)] * 3 + [None],
    }
)
LABELS = {"column_labels": {"vote": "Will you?"}, "variable_value_labels": {"vote": {1: "Yes"}}}


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (pyreadstat.write_dta, {"version": 8}),
        (pyreadstat.write_dta, {"version": 15, "variable_format": {"day": "%tdDD/NN/CCYY"}}),
        (pyreadstat.write_sav, {}),
        (pyreadstat.write_sav, {"compress": True}),
    ],
)
def test_labels_are_text_and_codes_are_numbers(tmp_path, write, options):
    write(FRAME, tmp_path / "survey", **LABELS, **options)
    table = read_table(tmp_path / "survey", ["ID"], others=True)
    assert table.labels("ID") == ["007", "b", "c", "d"]
    assert table.texts("vote") == ["Yes", "2", "3", ""]
    np.testing.assert_array_equal(table.numbers("vote"), [1, 2, 3, np.nan])
    assert table.dates("day") == [date(2026, 3, 4)] * 3 + [None]
    assert (table.description("vote"), table.place(1)) == ("Will you?", "row 2")


def test_values_that_the_user_declared_missing_are_missing(tmp_path):
    labels = {"variable_value_labels": {"vote": {9: "Refused"}}}
    frame = pd.DataFrame({"vote": [1.0, 9.0]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"vote": [9]}, **labels)
    frame = pd.DataFrame({"vote": [1.0, "a"]})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", missing_user_values={"vote": ["a"]})
    for name in ("a.sav", "a.dta"):
        table = read_table(tmp_path / name, ["vote"])
        assert table.texts("vote") == ["1", ""]
        np.testing.assert_array_equal(table.numbers("vote"), [1, np.nan])


def test_stata_months_and_short_floats_are_what_stata_shows(tmp_path):
    frame = pd.DataFrame({"month": pd.to_datetime(["2019-06-01"]), "x": np.float32([0.1])})
    frame.to_stata(tmp_path / "a.dta", convert_dates={"month": "tm"}, write_index=False)
    table = read_table(tmp_path / "a.dta", ["month", "x"])
    assert (table.dates("month"), table.numbers("x").tolist()) == ([date(2019, 6, 1)], [0.1])


def test_a_damaged_file_is_refused(refusal):
    assert "cannot be read as a file of Stata" in refusal(b"<stata_dta><header>")


def test_without_the_extra_the_command_to_install_it_is_given(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert how_to_install("stata-spss") in refusal(b"$FL2")
