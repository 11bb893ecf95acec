"""What `eba trial analyze` makes of sound data."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support.analyses import ACTED, FLAGS, MARKER, ROW, analysed, noise, outcome, trial, where
from support.trials import write_plan


def first(result):
    return result["effects"][0]


def test_flags_alone_are_exploratory_and_say_which_way_is_better(eba):
    result = analysed(eba, trial(), *FLAGS)
    assert (result["exploratory"], result["evidence_level"]) == (True, "P3")
    assert first(result)["verdict"] == "benefit"
    assert "--better lower" in result["warnings"][0]
    assert first(analysed(eba, trial(), *FLAGS, "--better", "lower"))["verdict"] == "harm"
    assert first(analysed(eba, trial(effect=0), *FLAGS))["verdict"] == "inconclusive"


def test_every_other_value_is_an_arm_however_it_is_spelled(eba):
    spellings = ["0.0", "Call", "0", "text ", "call", "TEXT", ""]
    data = trial(210, arm=pl.Series(spellings * 30))
    result = analysed(eba, data, *FLAGS[:-1], "0")
    assert [(arm["arm"], arm["assigned"]) for arm in result["flow"]["arms"]] == [
        ("NO_ACTION", 60),
        ("Call", 60),
        ("text", 60),
    ]
    assert result["flow"]["no_arm"] == 30


def test_a_text_covariate_is_adjusted_for(eba):
    town = pl.Series(np.random.default_rng(1).choice(["north", "south", "east"], 200))
    data = trial(town=town).with_columns(pl.col("score") + 50 * (pl.col("town") == "south"))
    effect = first(analysed(eba, data, *FLAGS, "--covariate", "town"))["effect"]
    assert effect["low"] < 1 < effect["high"] < 1.5


def test_a_benefit_made_by_unequal_dropout_is_not_claimed(eba):
    data = trial(600, effect=0, score=None).with_columns(score=noise(600, 3))
    data = data.with_columns(score=where(ACTED & (pl.col("score") < -0.5), None, "score"))
    result = analysed(eba, data, *FLAGS)
    assert first(result)["effect"]["low"] > 0
    assert first(result)["verdict"] == "inconclusive"
    assert "dropout" in first(result)["withheld"]

    result = analysed(eba, data, *FLAGS, "--better", "lower")
    assert first(result)["verdict"] == "inconclusive"
    assert first(result)["possible_harm"]
    assert any("Possible harm" in warning for warning in result["warnings"])


def test_a_verdict_that_rests_on_who_left_says_so(eba):
    data = trial(2000, effect=0, score=None).with_columns(score=noise(2000, 3))
    opposite = (ACTED & (pl.col("score") < -1.3)) | (~ACTED & (pl.col("score") > 1.3))
    result = analysed(eba, data.with_columns(score=where(opposite, None, "score")), *FLAGS)
    assert first(result)["verdict"] == "benefit"
    assert "the missing differ by less than its tipping point" in result["claim"]["text"]


def test_people_absent_from_the_data_count_as_lost(eba):
    data = trial(600, effect=0)
    data.select("id", "arm").write_csv("assigned.csv")
    kept = data.filter(~ACTED | (pl.col("score") > -0.5)).drop("arm").reverse()
    result = analysed(eba, kept, "--plan", write_plan(), "--assignment", "assigned.csv")
    arm = result["flow"]["arms"][1]
    assert (arm["assigned"], arm["missing_outcome"]) == (300, 600 - len(kept))
    assert "dropout" in first(result)["withheld"]


def test_what_assign_writes_can_be_joined(eba):
    trial().select("id").write_csv("people.csv")
    plan = write_plan()
    assert (
        eba("trial", "assign", "people.csv", "--plan", plan, "--seed", 1, "--out", "arms.csv").code
        == 0
    )
    arms = pl.read_csv("arms.csv")
    data = arms.select("id", score=(pl.col("arm") == "agent") * 5 + noise(200, 1)).sort("score")
    result = analysed(eba, data, "--plan", plan, "--assignment", "arms.csv")
    assert first(result)["effect"]["value"] == pytest.approx(5, abs=0.4)


@pytest.mark.parametrize("in_data", [None, "+AI", "'+AI"])
def test_an_arm_that_looks_like_a_formula_is_joined_too(eba, in_data):
    trial().select("id").write_csv("people.csv")
    plan = write_plan(arms=[{"name": "NO_ACTION"}, {"name": "+AI"}])
    assert (
        eba("trial", "assign", "people.csv", "--plan", plan, "--seed", 1, "--out", "arms.csv").code
        == 0
    )
    acted = pl.col("arm") == "'+AI"
    data = pl.read_csv("arms.csv").select(
        "id", score=acted * 5 + noise(200, 1) / 100, arm=where(acted, in_data, "arm")
    )
    result = analysed(eba, data, "--plan", plan, "--assignment", "arms.csv")
    assert first(result)["arm"] == "+AI"
    assert first(result)["effect"]["value"] == pytest.approx(5, abs=0.1)


def test_withdrawn_people_are_counted_and_their_data_unused(eba):
    plan = write_plan(consent={"withdrawn": "left"}, analysis={"covariates": ["age"]})
    data = trial(left=ROW < 20, age=pl.Series(noise(200, 5)))
    result = analysed(eba, data, "--plan", plan)
    spoiled = data.with_columns(
        where(ROW < 20, "erased", name).alias(name) for name in ("score", "age")
    )
    assert analysed(eba, spoiled, "--plan", plan)["effects"] == result["effects"]
    assert [arm["withdrawn"] for arm in result["flow"]["arms"]] == [10, 10]
    assert first(result)["effect"]["n"] == 180
    assert first(result)["attrition"]["missing"] == {"NO_ACTION": 10, "agent": 10}


def test_people_who_did_not_consent_are_not_analysed(eba):
    data = trial(agreed=ROW >= 30, arm=where(ROW < 10, None, "arm"))
    result = analysed(eba, data, "--plan", write_plan(consent={"column": "agreed"}))
    assert (result["flow"]["not_consenting"], first(result)["effect"]["n"]) == (10, 170)
    assert "no record of consent: 20" in result["departures"][0]


def test_a_failed_sample_ratio_check_withholds_the_verdict(eba):
    data = trial(600).filter(ACTED | (ROW < 300))
    result = analysed(eba, data, *FLAGS, "--expected-share", 0.5)
    assert result["sample_ratio"]["failed"]
    assert "sample-ratio" in first(result)["withheld"]
    assert (
        first(analysed(eba, data, *FLAGS, "--expected-share", "agent=0.67"))["verdict"] == "benefit"
    )


def test_the_sample_ratio_counts_clusters_where_clusters_were_assigned(eba):
    data = trial(600, village=ROW % 20).filter(ACTED | (ROW < 200))
    result = analysed(eba, data, *FLAGS, "--cluster", "village", "--expected-share", 0.5)
    assert (result["design"], result["sample_ratio"]["p"]) == ("cluster", 1)


@pytest.mark.parametrize("data", [trial(score=None), trial().drop("score"), trial().clear()])
def test_no_observations_is_not_measured(eba, data):
    result = analysed(eba, data, "--plan", write_plan())
    assert first(result)["effect"]["status"] == "NOT_MEASURED"
    assert (result["evidence_level"], first(result)["verdict"]) == ("P0", "inconclusive")
    assert "score" in result["departures"][0]
    if "score" in data:
        assert first(analysed(eba, data, *FLAGS))["effect"]["status"] == "NOT_MEASURED"


def test_departures_from_the_plan_are_listed(eba):
    fields = {"primary": {"measured_on": "seen"}, "design": {"first_assignment": date(2024, 3, 1)}}
    assert eba("trial", "register", write_plan(**fields)).code == 0
    plan = write_plan(**fields, harms=[outcome("falls")], analysis={"planned_size": 100})
    assert eba("trial", "register", plan, "--amend", "falls were forgotten").code == 0
    data = trial(seen=where(ROW < 12, "2024-12-01", pl.lit("2024-05-01")))
    result = analysed(eba, data, "--plan", plan)
    said = " ".join(result["departures"])
    for part in ("outside the window", '"falls", which the data lack', "forgotten", "200% of"):
        assert part in said
    assert result["effects"][1]["effect"]["status"] == "NOT_MEASURED"


@pytest.mark.parametrize(
    "early", [{"analysis": {"planned_size": 800}}, {"window": {"end": date(2199, 1, 1)}}]
)
def test_an_early_analysis_does_not_pass_as_final(eba, early):
    final = analysed(eba, trial(), "--plan", write_plan())
    result = analysed(eba, trial(), "--plan", write_plan(**early))
    assert final["final"]
    assert not result["final"]
    assert "not final" in result["departures"][-1]
    assert first(result)["effect"]["low"] < first(final)["effect"]["low"] - 0.1


def test_an_interim_look_stops_for_harm(eba):
    looks = {"interim_looks": True, "planned_size": 800}
    plan = write_plan(analysis=looks, harms=[outcome("pain")])
    for size, stop in ((0, False), (1.5, True)):
        result = analysed(eba, trial(pain=ACTED * size + noise(200, 2)), "--plan", plan)
        assert result["interim"]["stop_for_harm"] is stop
        assert all("always valid" in row["effect"]["method"] for row in result["effects"])
        assert not result["departures"]


@pytest.mark.parametrize(("smallest", "expected"), [(0.2, (1, 0)), (1, (0, 0)), (3, (0, 1))])
def test_the_interval_is_held_against_the_smallest_benefit(eba, smallest, expected):
    said = first(analysed(eba, trial(), *FLAGS, "--smallest-benefit", smallest))["smallest_benefit"]
    assert (said["cleared"], said["ruled_out"]) == expected


@pytest.mark.parametrize(
    ("name", "columns"), [("Simulated.csv", {}), ("data.csv", {"eba_synthetic": True})]
)
def test_a_sign_of_synthetic_data_outranks_a_real_origin(eba, name, columns):
    result = analysed(eba, trial(**columns), *FLAGS, "--origin", "observed", name=name)
    assert (result["data"]["origin"], result["evidence_level"]) == ("synthetic", "P0")


def test_subtraction_does_not_give_a_small_count_away(eba):
    def shown(lost):
        result = analysed(
            eba,
            trial(200 + lost, score=where(ROW >= 200, None, "score")).with_columns(
                arm=where(ROW >= 200, "agent", "arm")
            ),
            *FLAGS,
        )
        attrition = first(result)["attrition"]
        return result["flow"], result["data"]["rows"], attrition["missing"], attrition["difference"]

    assert shown(1) == shown(4)
    assert shown(1)[0]["arms"][1]["missing_outcome"] == "<5"
    assert shown(5)[0]["arms"][1]["missing_outcome"] == 5


def test_the_rates_of_a_rare_harm_are_suppressed(eba):
    data = trial(fell=where(ROW < 4, "yes", pl.lit("no")))
    harm = analysed(eba, data, *FLAGS, "--harm", "fell")["effects"][1]
    assert (harm["kind"], harm["control_mean"], harm["arm_mean"]) == ("yes_no", None, None)


def test_a_small_subgroup_is_pooled_with_the_next_smallest(eba):
    town = where(ROW < 4, MARKER, where(ROW < 40, "hamlet", where(ROW < 110, "a", pl.lit("b"))))
    result = analysed(eba, trial(town=town), *FLAGS, "--subgroup", "town", "--subgroup", "id")
    (split,) = result["subgroups"]
    assert [group["group"] for group in split["groups"]] == ["a", "b", "(the others, pooled)"]
    assert any('"id" are not analysed' in warning for warning in result["warnings"])


def test_nothing_written_or_printed_names_a_participant(eba):
    data = trial(home=pl.format(f"{MARKER}h{{}}", ROW % 40), took=ACTED & (ROW > 50))
    data.write_csv("data.csv")
    more = ("--id", "id", "--cluster", "home", "--took", "took", "--subgroup", "home")
    done = eba("trial", "analyze", "data.csv", *FLAGS, *more, "--out", "out")
    claim, page = (Path("out", name).read_text() for name in ("claim.json", "report.html"))
    assert json.loads(claim)["compliers"]
    assert "benefit" in page
    assert MARKER not in done.out + done.err + claim + page
