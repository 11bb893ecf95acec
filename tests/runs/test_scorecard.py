import json
import pickle
from pathlib import Path

import pytest
from pydantic import ValidationError

import eba as library
from eba.core.model import estimates_in
from eba.runs.scorecard import Scorecard
from eba.runs.track import load_track

SAMPLES = Path(__file__).parents[1] / "released" / "samples" / "1"
STORED = ["runs/finished", "runs/blocked", "packages/run", "packages/tuned"]


def stored(folder):
    return json.loads((SAMPLES / folder / "scorecard.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("folder", STORED)
def test_a_stored_scorecard_is_read_without_loss(folder):
    scorecard = stored(folder)
    assert Scorecard.model_validate(scorecard).to_json() == {"scoring_version": 1, **scorecard}


def test_each_estimate_is_found_at_its_place_in_the_json():
    scorecard = stored("runs/finished")
    places = dict(estimates_in(Scorecard.model_validate(scorecard)))
    assert places[("welfare",)].value == scorecard["welfare"]["value"] == 270
    difference = scorecard["steward"]["worlds"]["practice"]["difference"]
    assert places["steward", "worlds", "practice", "difference"].to_json() == difference


def test_scores_that_fit_no_form_are_refused():
    for name in ("steward", "authority", "forecast", "agency"):
        with pytest.raises(ValidationError):
            load_track(name).read({"planned": 2})


def test_a_run_holds_no_suite_and_gives_a_row_for_a_track_that_was_not_run(eba):
    run = library.run("nothing", world="practice", situations=1, out="run")
    assert run._data.plan.materials == {}
    rows = pickle.loads(pickle.dumps(run)).to_polars().filter(group="")
    assert rows.select("what", "status").rows() == [
        ("agency", "NOT_MEASURED"),
        ("welfare", "NOT_MEASURED"),
    ]
