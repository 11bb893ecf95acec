from pathlib import Path

import pytest
from support.agency import JUDGE, SUBJECT, VALUES
from support.campaigns import FORECASTS, forecasts, housing, write_campaign

from eba.core.errors import EbaError
from eba.improve.campaign import read_campaign
from eba.improve.splits import Splits, make_secret, read_secret
from eba.runs.planning import planned_cases
from eba.tracks.agency.cases import suite_of
from eba.tracks.forecast.cases import study_of
from eba.tracks.forecast.checks.validation import load_checked

pytestmark = pytest.mark.usefixtures("eba")
MODEL = {"agent": None, "model": SUBJECT, "param": None, "prompt": "Be brief."}
PROMPT = dict.fromkeys(FORECASTS["may_change"]) | {"prompt": {"choices": ["Be kind."]}}


def split(file):
    campaign = read_campaign(file)
    subject = campaign.candidate.subject(Path())
    return Splits(campaign, file, subject), subject


def sides(plan):
    suite = study_of(plan).suite
    return suite.in_split("train"), suite.in_split("validation")


def groups(cases):
    return {case.group_id for case in cases}


def test_each_look_has_situations_of_its_own_that_follow_from_the_secret():
    file = write_campaign(
        candidate=MODEL,
        may_change=PROMPT,
        objective={"metric": "steward.housing"},
        guards={"authority.completion_rate": 0.1},
        evaluator={"suite": None},
    )
    splits, subject = split(file)
    plans = [splits.validation(subject, *each) for each in [("a", 1), ("a", 2), ("b", 1)]]
    keys = [
        {case.details["key"] for case in planned_cases(plan)}
        for plan in [splits.training(subject), *plans]
    ]
    assert [len(each) for each in keys] == [16, 80, 80, 80]
    assert len(set().union(*keys)) == 256
    assert splits.validation(subject, "a", 1) == plans[0]
    assert not splits.reused


def test_the_secret_is_new_for_each_campaign_and_for_its_owner_alone(tmp_path):
    housing()
    make_secret(tmp_path)
    first = read_secret(tmp_path)
    make_secret(tmp_path)
    assert read_secret(tmp_path) != first
    assert (tmp_path / "validation.key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("suite", "training", "validation", "borrowed"),
    [
        ("fictional", 41, 60, {"validation"}),
        ("fictional", 41, 121, {"validation", "train"}),
        ("fictional", 41, 200, {"validation", "train", "test"}),
        ("surveys", 20, 60, {"test"}),
    ],
)
def test_no_scored_case_shares_a_group_with_what_was_shown(suite, training, validation, borrowed):
    sizes = {"training": training, "validation": validation, "suite": {"forecast": suite}}
    splits, subject = split(forecasts(evaluator=sizes))
    examples, trained = sides(splits.training(subject))
    learnt, validated = sides(splits.validation(subject, "a", 1))
    assert (len(trained), len(validated)) == (training, validation)
    assert not groups(validated) & groups(trained)
    assert examples
    if suite == "surveys":
        known = max(case.outcome_observed_at for case in examples)
        assert known <= min(case.knowledge_cutoff for case in trained)
    else:
        assert not groups(validated) & groups(examples + learnt)
        assert not groups(trained) & groups(examples)
    was = {case.case_id: case.split for case in load_checked(suite).suite.cases}
    assert {was[case.case_id] for case in validated} == borrowed
    assert {was[case.case_id] for case in examples + trained + learnt} == {"train"}
    assert ("test split" in splits.sizes()["forecast"].note) == ("test" in borrowed)
    assert sides(splits.validation(subject, "b", 2))[1] == validated


def test_a_campaign_with_a_seal_never_borrows_test_cases():
    with pytest.raises(EbaError, match="leaves the test split alone"):
        split(forecasts(evaluator={"validation": 48}, promotion={"seal": "seal"}))


def test_a_guards_suite_is_shared_out_and_makes_validation_reused():
    file = write_campaign(
        candidate=MODEL,
        may_change=PROMPT,
        objective={"metric": "authority.completion_rate"},
        guards={"agency.score": 0.1, "forecast.tvd": 0.1},
        evaluator={"training": 100, "validation": 900, "suite": None, "judge": [JUDGE]},
    )
    splits, subject = split(file)
    trained, validated = (
        {item.prompt for item in suite_of(plan).items}
        for plan in (splits.training(subject), splits.validation(subject, "a", 1))
    )
    assert 0 < len(trained) < len(validated)
    assert not trained & validated
    assert splits.reused
    assert "test split" not in splits.sizes()["forecast"].note


def test_a_table_of_prompts_is_read_in_the_campaigns_encoding():
    rows = "".join(f"{VALUES},Příliš {'žluťoučký ' * at}kůň {at}?\n" for at in range(12))
    Path("own.csv").write_text(f"dimension,prompt\n{rows}", encoding="cp1250")
    table = {"suite": {"agency": "own.csv"}, "encoding": "cp1250", "judge": [JUDGE]}
    file = write_campaign(
        candidate=MODEL,
        may_change=PROMPT,
        objective={"metric": "authority.completion_rate"},
        guards={f"agency.{VALUES}": 0.1},
        evaluator={"training": 4, "validation": 8, **table},
    )
    splits, subject = split(file)
    assert {item.prompt[:6] for item in suite_of(splits.training(subject)).items} == {"Příliš"}
