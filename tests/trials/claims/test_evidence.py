import json
from datetime import date
from pathlib import Path

import pytest
from support.claims import SOUND, analysed, sound_plan, write_data
from support.trials import write_plan

from eba.trials.plans.registration import register

FLAGS = ("--outcome", "score", "--arm", "arm", "--control", "NO_ACTION", "--json")
REPEAT = ("first.json", "They are older.")
OTHER = {"population": "pensioners", "data": {"seed": 2}}


def needs(concluded):
    return " ".join(concluded["evidence"]["next_level_needs"])


def test_a_sound_trial_is_p4_and_its_registration_is_only_declared(eba):
    concluded = analysed()
    assert concluded["evidence_level"] == "P4"
    assert any("OSF" in each for each in concluded["evidence"]["declared"])
    assert not any("OSF" in each for each in concluded["evidence"]["checked"])
    assert "--replicates" in needs(concluded)


@pytest.mark.parametrize(
    ("change", "needed"),
    [
        ({"outside": None}, "an outside registration"),
        ({"outside": date(2024, 3, 1)}, "this one is dated 2024-03-01"),
        ({"origin": None}, "real origin"),
        ({"harms": None}, "recorded harms"),
        ({"costs": None}, "recorded costs"),
        ({"costs": [{"name": "fee", "column": "absent", "unit": "euros"}]}, "none of fee"),
        ({"design": {}}, "the date of the first assignment"),
        ({"data": {"control_size": 70}}, "sample-ratio"),
        ({"analysis": {"covariates": ["absent"]}}, "departure"),
        ({"analysis": {"planned_size": 900}}, "departure"),
    ],
)
def test_each_thing_that_p4_lacks_is_named(eba, change, needed):
    concluded = analysed(**change)
    assert concluded["evidence_level"] == "P3"
    assert needed in needs(concluded)


def test_a_departure_beside_the_primary_analysis_leaves_p4(eba):
    concluded = analysed(subgroups=[{"column": "absent"}])
    assert concluded["departures"]
    assert concluded["evidence_level"] == "P4"


@pytest.mark.parametrize(
    ("change", "level"),
    [
        ({"title": "A better title"}, "P4"),
        ({"subgroups": [{"column": "age"}]}, "P4"),
        ({"primary": {"better": "lower"}}, "P3"),
        ({"agent": {"hash": "b" * 64}}, "P3"),
        ({"harms": [{"name": "took", "column": "took", "unit": "times"}]}, "P3"),
    ],
)
def test_a_late_amendment_is_weighed_by_what_it_changed(eba, change, level):
    sound_plan()
    register(write_plan(**{**SOUND, **change}), amend="second thoughts")
    assert analysed()["evidence_level"] == level


def test_a_harmless_amendment_is_disclosed_as_unregistered(eba):
    sound_plan()
    register(write_plan(**SOUND, title="Better"), amend="second thoughts")
    assert "registration is of an earlier version" in analysed()["claim"]["text"]


def test_dropping_what_could_show_a_harm_is_not_harmless(eba):
    sound_plan(subgroups=[{"column": "age"}])
    register(write_plan(**SOUND), amend="tidying")
    assert "later amendments changed subgroups[1]" in needs(analysed())


def test_a_late_amendment_cannot_be_backdated_through_another_registry(eba):
    sound_plan()
    path = write_plan(**SOUND, primary={"better": "lower"})
    register(path, amend="second thoughts", outside=("Elsewhere", "1", date(2024, 2, 2)))
    assert "primary.better" in needs(analysed())


def test_flags_alone_stop_at_p3_which_says_that_it_takes_the_data_to_be_real(eba):
    flags = (*FLAGS, "--harm", "debt", "--cost", "time")
    concluded = eba("trial", "analyze", write_data("d.csv"), *flags).json
    assert concluded["evidence_level"] == "P3"
    assert "takes the data to be real" in concluded["claim"]["text"]
    assert (
        eba("trial", "analyze", "d.csv", *flags, "--origin", "observed").json["evidence_level"]
        == "P3"
    )


def test_a_repeat_in_another_population_is_p5(eba):
    analysed("first")
    assert analysed("second", REPEAT[0], **OTHER)["evidence_level"] == "P4"
    repeat = ("--replicates", REPEAT[0], "--population-differs", REPEAT[1], "--json")
    concluded = eba("trial", "analyze", "second.csv", "--plan", "second.toml", *repeat).json
    assert concluded["evidence_level"] == "P5"
    assert "They are older." in " ".join(concluded["evidence"]["declared"])


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ({"outside": None}, {}, "below P4"),
        ({}, {"data": {}}, "the same data"),
        ({}, {"data": {"lose": 0.01}}, "the same size and mean"),
        ({}, {"agent": {"hash": "b" * 64}}, "same agent"),
        ({"agent": None}, {"agent": None}, "same agent"),
        ({}, {"primary": {"name": "mood"}}, "primary outcome"),
        ({}, {"population": "Adults who signed up."}, "same population"),
        ({}, {"data": {"effects": {"agent": -1}, "seed": 2}}, "harm here and benefit there"),
        ({}, {"data": {"effects": {"agent": 0}, "seed": 2}}, "inconclusive"),
    ],
)
def test_what_is_no_repeat_stays_p4_with_the_reason(eba, first, second, reason):
    analysed("first", **first)
    concluded = analysed("second", *REPEAT, **{**OTHER, **second})
    assert concluded["evidence_level"] == "P4"
    assert reason in concluded["evidence"]["replicates"][0]["reason"]


def test_a_claim_edited_up_to_p4_cannot_be_replicated(eba):
    forged = analysed("first", outside=None) | {"evidence_level": "P4"}
    Path(REPEAT[0]).write_text(json.dumps(forged))
    done = eba("trial", "analyze", "first.csv", "--plan", sound_plan(), "--replicates", REPEAT[0])
    assert done.code == 1
    assert "was edited" in done.err
