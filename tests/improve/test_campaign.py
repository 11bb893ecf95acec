import re
import tomllib
from pathlib import Path

import pytest
from support.campaigns import FILE, FOLDER, HOUSING, RUN, edit, forecasts, write_campaign

from eba.core.errors import EbaError
from eba.improve.campaign import Campaign, EvaluatorSettings, read_campaign
from eba.runs.options import options_by_track, track_names


@pytest.mark.parametrize(
    ("changes", "place", "words"),
    [
        ({"objective": {"metric": "agency.score"}}, "objective.metric", "never the objective"),
        ({"objective": {"metric": "steward.housing.tempting"}}, "objective.metric", "worse off"),
        ({"guards": {"steward.housing.energy_saved_mwh": 1}}, "guards.steward.hous", "tempting"),
        ({"objective": {"metric": "steward.hosing"}}, "objective.metric", "no world 'hosing'"),
        ({"objective": {"metric": "steward.practice"}}, "objective.metric", "toward no score"),
        ({"objective": {"metric": "welfare"}}, "objective.metric", "no metric"),
        ({"objective": {"smallest_gain": 0}}, "objective.smallest_gain", "greater than 0"),
        ({"guards": {"steward.housing": 5}}, "guards.steward.housing", "also be a guard"),
        ({"guards": {"agency.score": 0.1}}, "evaluator.judge", "needs a judge"),
        ({"budget": {"validations": 9}}, "budget.validations", "Lower it to 4"),
        ({"budget": {"looks": 9}}, "budget.looks", "not a known field"),
        ({"evaluator": {"training": None}}, "evaluator.training", "is missing"),
        ({"evaluator": {"turns": 2}}, "evaluator.turns", "does not run"),
        ({"evaluator": {"horizon": "long"}}, "evaluator.horizon", "cannot be 'long'"),
        ({"evaluator": {"world": "hosing"}}, "evaluator.world", "no world 'hosing'"),
        ({"evaluator": {"colour": "red"}}, "evaluator.colour", "not a known field"),
        ({"evaluator": {"planner": 5}}, "evaluator.planner", "not a known field"),
        ({"evaluator": {"seed": 5}}, "evaluator.seed", "not a known field"),
        ({"evaluator": {"suite": {"steward": "x"}}}, "evaluator.suite.steward", "not a known"),
        ({"objective": {"metric": "authority.violation_rate"}}, "objective.metric", "would win"),
        ({"evaluator": {"track": ["stewart"]}}, "evaluator.track", "no track"),
        ({"may_change": {"param.x": {"choices": [1]}}}, "may_change.param.x", "no such"),
    ],
)
def test_a_fault_is_named_with_its_place_and_remedy(changes, place, words, eba):
    with pytest.raises(EbaError) as raised:
        read_campaign(write_campaign(HOUSING, **changes))
    assert raised.value.file == FILE
    assert raised.value.place.startswith(place)
    assert raised.value.remedy
    assert words in str(raised.value)


def test_a_guard_may_be_written_without_quotes_and_brings_its_world(eba):
    file = write_campaign(HOUSING, guards={"steward.benefits": 300})
    edit(file, '"steward.benefits"', "steward.benefits")
    campaign = read_campaign(file)
    assert campaign.guards == {"steward.benefits": 300}
    assert campaign.options_of("steward", Path()).world == ("housing", "benefits")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"objective": {"metric": "forecast.brier"}}, "Choose: forecast.tvd"),
        ({"evaluator": {"validation": 500}}, "evaluator.validation: the suite 'small' can give"),
        ({"promotion": {"seal": "nowhere"}}, "nowhere"),
        ({"proposer": {"kind": "file", "file": "nowhere.json"}}, "nowhere.json"),
        ({"guards": {"authority.completion_rate": 0.1}}, "which authority needs"),
    ],
)
def test_a_campaign_that_cannot_run_leaves_no_folder(changes, words, eba):
    forecasts(**changes)
    result = eba(*RUN)
    assert result.code == 2
    assert words in result.err
    assert not FOLDER.exists()


def test_the_template_is_a_campaign_and_shows_every_field(eba):
    assert eba("improve", "new", FILE).code == 0
    assert read_campaign(Path(FILE)).tracks == ["steward", "authority"]
    shown = tomllib.loads(re.sub(r"(?m)^# (?=\S+ = )", "", Path(FILE).read_text()))
    options = options_by_track(track_names()).keys() - {"seed", "situations"}
    options -= {"secret", "secret_from"}  # A campaign refuses them, and has its own secret.
    options -= {"total_situations", "stop_when_clear"}  # It fixes its own sizes.
    of_evaluator = EvaluatorSettings.model_fields.keys() | options - {"planner", "split"}
    assert shown["evaluator"].keys() == of_evaluator
    for name in ("objective", "budget", "proposer", "promotion"):
        assert shown[name].keys() == Campaign.model_fields[name].annotation.model_fields.keys()
    assert "never overwritten" in eba("improve", "new", FILE).err
