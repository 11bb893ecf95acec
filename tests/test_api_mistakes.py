import json
from pathlib import Path

import polars as pl
import pytest

import eba as api
from eba.core.errors import EbaError


def test_a_result_in_place_of_its_path_gets_a_remedy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    polls = pl.DataFrame({"q": ["Do you cycle?", "Is rent high?"], "yes": [12, 31], "no": [28, 9]})
    built = api.build_suite(
        polls, out="town.json", rights="CC0", question="q", count=["yes", "no"], observed_at=2024
    )
    assert json.loads(Path("town.json").read_text())["name"] == "town"
    with pytest.raises(EbaError, match="suite= is of type Result"):
        api.score_forecasts(built, polls)
    with pytest.raises(EbaError, match="folder= is of type Result"):
        api.make_release(built, out="package")
