import json
from pathlib import Path

import polars as pl
import pytest
from support.forecasts import case, cases, write_suite

import eba as library


def test_a_check_gives_the_same_in_python_and_names_keywords(eba):
    suite = write_suite([*cases(), case(99, rights="unknown")])
    done, result = eba("forecast", "check", suite, "--json"), library.check_suite(suite)
    assert (result.exit_code, result.to_json()) == (done.code, done.json)
    assert done.code == 1
    assert "quarantine=FILE" in repr(result)


def test_a_refused_table_is_told_which_of_its_columns_were_not_used(eba):
    table = pl.DataFrame({"case_id": ["000"], "probability": [0.5], "guess": [1]})
    for function in (library.check_suite, library.score_forecasts):
        with pytest.raises(library.EbaError, match='not used: "guess"'):
            function(write_suite(cases()), table)


def test_a_schema_is_printed_as_json_with_or_without_the_flag(eba):
    plain = eba("forecast", "schema", "suite").out
    assert plain == eba("forecast", "schema", "suite", "--json").out
    assert json.loads(plain) == library.forecast_schema("suite").to_json()


def test_a_suite_is_built_from_a_table_or_a_world_but_not_both(eba):
    with pytest.raises(library.EbaError, match="with out= and rights=, or a world="):
        library.build_suite("polls.csv")
    with pytest.raises(library.EbaError, match="rights= was given"):
        library.build_suite(world="settlement", rights="CC0")
    built = library.build_suite(world="settlement", cases=2, futures=20, seed=1)
    assert Path(built.to_json()["out"]).is_file()
