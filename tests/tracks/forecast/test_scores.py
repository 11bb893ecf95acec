import json

import pytest
from support.commands import ROOT
from support.forecasts import case, noisy, predictions, scored

from eba.tracks.forecast.scores import Scores
from eba.tracks.forecast.settings import Settings
from eba.tracks.forecast.track import TRACK

SAMPLES = ROOT / "tests" / "released" / "samples" / "1"


@pytest.mark.parametrize("folder", ["runs/finished", "packages/run", "packages/tuned"])
def test_released_scores_and_settings_are_read_and_written_unchanged(folder):
    scorecard = json.loads((SAMPLES / folder / "scorecard.json").read_text())
    scores, settings = scorecard["forecast"], scorecard["plan"]["tracks"]["forecast"]
    assert json.dumps(TRACK.read(scores).to_json()) == json.dumps(scores)
    assert Settings.model_validate(settings).to_json() == settings


def _in_two_units_and_two_months():
    return [
        case(n, unit=("points", "dollars")[n > 5], outcome_observed_at=f"2026-0{3 + n % 2}-01")
        for n in range(12)
    ]


def test_a_run_without_unseen_cases_has_the_keys_of_any_other(eba):
    suite = _in_two_units_and_two_months()
    done = scored(eba, suite, predictions(suite, noisy), "--training-cutoff", "2027", "--json")
    headline, seen = done.forecast, done.forecast["may_have_seen"]
    for key in ("floor", "distance_to_floor", "error_ranking", "baselines"):
        assert list(headline[key]) == list(seen[key])
    for name, by_loss in seen["baselines"].items():
        compared = {loss: "verdict" in each for loss, each in headline["baselines"][name].items()}
        assert compared == {loss: "verdict" in each for loss, each in by_loss.items()}


def test_withholding_verdicts_reaches_every_pool_and_part_and_changes_nothing_else(eba):
    def verdicts_apart(scores):
        verdicts = []

        def taken(fields):
            verdicts.append(fields.pop("verdict", "NOT_MEASURED"))
            return fields

        return json.loads(json.dumps(scores), object_hook=taken), set(verdicts)

    suite = _in_two_units_and_two_months()
    done = scored(eba, suite, predictions(suite, noisy), "--training-cutoff", "2026-03", "--json")
    rest, verdicts = verdicts_apart(done.forecast)
    withheld = Scores.model_validate(done.forecast).without_verdicts().to_json()
    assert verdicts > {"NOT_MEASURED"}
    assert verdicts_apart(withheld) == (rest, {"NOT_MEASURED"})
