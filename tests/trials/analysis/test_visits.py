"""A person's follow-ups are clustered, and count as one person."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy.stats import binomtest
from support.analyses import ROW, analysed, refusal
from support.timed_trials import FLAGS, Visits
from support.trials import write_plan

import eba as library

ID = pl.col("patient_id")


def visits(**design):
    return Visits(**design).frame(np.random.default_rng(0))


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("who", ("--id", "who")),
        ("who", ("--cluster", "who")),
        ("who", ()),
        ("patient_id", ()),
        ("USUBJID", ()),
    ],
)
def test_follow_ups_give_the_test_of_the_peoples_means(eba, name, flags):
    data = visits(effect=0.5)
    result = analysed(eba, data.rename({"patient_id": name}), *FLAGS, *flags)
    means = data.group_by("patient_id").mean().to_dict()
    fit, effect = (
        smf.ols("y ~ arm", pd.DataFrame(means)).fit(cov_type="HC2"),
        result["effects"][0]["effect"],
    )
    assert (effect["value"], effect["se"]) == pytest.approx((fit.params["arm"], fit.bse["arm"]))
    assert (effect["clusters"], result["claim"]["participants"]) == (60, 60)
    assert [arm["people"] for arm in result["flow"]["arms"]] == [30, 30]
    assert result["design"] == "individual"


@pytest.mark.parametrize("name", ["id", "userId", "Subject", "record_id"])
def test_a_name_alone_shows_the_id_and_the_user_can_deny_it(eba, name):
    data = visits().drop("visit").rename({"patient_id": name})
    assert analysed(eba, data, *FLAGS)["claim"]["participants"] == 60
    assert analysed(eba, data, *FLAGS, "--id", "none")["claim"]["participants"] == 240


def test_what_only_looks_like_an_id_is_not_one(eba):
    data = visits(visits=(1,), people=200).drop("patient_id")
    data = data.with_columns(site=ROW // 50, id=ROW % 50, student=ROW % 2, subject=ROW % 6)
    assert analysed(eba, data, *FLAGS)["claim"]["participants"] == 200


def test_a_trait_that_people_of_one_cluster_share_is_no_id(eba):
    data = visits(visits=(1,), people=96).select("y", site=ROW // 12, arm=ROW // 12 % 2)
    data = data.with_columns(subject=ROW % 6, age=20 + ROW // 2 % 30, week=ROW % 48)
    assert analysed(eba, data, *FLAGS, "--cluster", "site")["claim"]["participants"] == 96


def test_people_whom_each_site_numbers_from_one_stay_apart(eba):
    data = visits().with_columns(site=ID // 15, patient_id=ID % 15)
    assert analysed(eba, data, *FLAGS)["claim"]["participants"] == 60


def test_privacy_and_the_sample_ratio_count_people(eba):
    few = analysed(eba, visits(people=8, visits=(20,)), *FLAGS)["effects"][0]["effect"]
    assert "fewer than 5 people" in few["reason"]
    data = visits(visits=(10,)).filter((pl.col("arm") == 0) | (pl.col("visit") < 5))
    result = analysed(eba, data, *FLAGS, "--expected-share", "0.5", "--period", "visit")
    assert result["sample_ratio"]["p"] == pytest.approx(1)


def test_few_people_are_not_shown_as_clusters_or_by_a_total(eba):
    data = visits().with_columns(arm=pl.when(ID < 3).then(2).otherwise("arm"))
    result = analysed(eba, data, *FLAGS)
    few, flow = result["flow"]["arms"][2], result["flow"]
    assert (few["people"], few["clusters"], flow["people"]) == ("<5", "<5", "58-61")
    assert result["claim"]["participants"] == 57


def test_a_rate_does_not_rest_on_one_persons_visits(eba):
    data = visits(visits=(6,)).with_columns(arm=ID % 2, y=((ID == 0) | (ID % 4 == 1)).cast(int))
    assert analysed(eba, data, *FLAGS)["effects"][0]["control_mean"] is None


@pytest.mark.parametrize("flags", [(), ("--period", "visit")])
def test_a_missed_follow_up_is_missing_whether_or_not_it_has_a_row(eba, flags):
    data, came = visits(effect=1), (ID % 3 > 0) | (pl.col("visit") < 2)
    blank = analysed(eba, data.with_columns(pl.when(came).then("y")), *FLAGS, *flags)
    absent = analysed(eba, data.filter(came), *FLAGS, *flags)
    assert sum(absent["effects"][0]["attrition"]["missing"].values()) == 40
    assert absent["effects"] == blank["effects"]
    assert (blank["flow"]["rows"], absent["flow"]["rows"]) == (240, 200)


WORST = (pl.col("arm") == 1) & (pl.col("y") < -0.6)
LATER = WORST & (pl.col("visit") > 0)
DATE = pl.date(2025, 1, 1) + pl.duration(days=ID + 30 * pl.col("visit"))
STEPPED = {"site": ID % 12, "arm": (pl.col("visit") > ID % 3).cast(int)}


@pytest.mark.parametrize(
    ("columns", "lost", "flags"),
    [
        ({}, WORST & (pl.col("visit") < 3), ()),
        ({}, LATER, ()),
        ({}, LATER, ("--period", "none")),
        ({"visit": pl.when(ROW == 3).then(99).otherwise("visit")}, LATER, ()),
        ({"visit": pl.when(ROW > 0).then("visit")}, LATER, ()),
        ({"visit": DATE}, WORST & (ROW % 4 > 0), ()),
        (STEPPED, WORST, ("--period", "visit", "--cluster", "site")),
        ({"arm": (ID + pl.col("visit")) % 2}, WORST, ("--period", "visit")),
    ],
    ids=["first", "later", "no period", "extra visit", "undated", "dates", "wedge", "crossover"],
)
def test_dropout_without_rows_gives_no_false_benefit(eba, columns, lost, flags):
    data = visits(people=900, trend=0, icc=0.1).with_columns(**columns)
    kept = data.filter(~lost.fill_null(False))
    row = analysed(eba, kept, *FLAGS, *flags)["effects"][0]
    assert (row["effect"]["low"] > 0, row["verdict"]) == (True, "inconclusive")
    # A person with no row at all, or a row with no time, moves the count a little.
    control, acted = row["attrition"]["missing"].values()
    assert control in (0, "<5")
    assert acted == pytest.approx(len(data) - len(kept), rel=0.08)


def test_a_row_with_no_id_is_due_no_other_visits(eba):
    data = visits().with_columns(arm=ID % 2, patient_id=pl.when(ROW % 20 > 0).then(ID))
    result = analysed(eba, data, *FLAGS, "--id", "patient_id")
    assert sum(result["effects"][0]["attrition"]["missing"].values()) == 12


def test_a_ramp_with_missed_visits_is_still_refused(eba):
    data = visits(people=600).with_columns(arm=(ID % 10 < 1 + ID // 100).cast(int), visit=DATE)
    assert "--period visit" in refusal(eba, data.filter(ROW % 11 > 0), *FLAGS)


def test_people_who_join_a_calendar_late_have_missed_nothing(eba):
    data = visits(people=90).with_columns(month=pl.col("visit") + ID % 3).drop("visit")
    assert analysed(eba, data, *FLAGS)["effects"][0]["attrition"] is None


def test_a_patient_who_changes_arm_is_one_person(eba):
    data = visits().with_columns(**STEPPED).rename({"patient_id": "patient"})
    result = analysed(eba, data, *FLAGS, "--period", "visit", "--cluster", "site")
    assert result["claim"]["participants"] == 60


def test_a_count_of_sessions_is_no_schedule(eba):
    result = analysed(eba, visits(people=200, visits=(1, 1, 2, 3, 9)), *FLAGS)
    assert result["effects"][0]["attrition"] is None


def test_columns_that_cannot_be_read_do_not_hide_the_id():
    data = visits().with_columns(tags=pl.lit(["a"]))
    result = library.analyze_trial(data, outcome="y", arm="arm", control="0")
    assert result.to_json()["claim"]["participants"] == 60


def test_who_withdraws_at_one_visit_is_left_out_of_all(eba):
    data = visits().with_columns(left=(ID < 20) & (pl.col("visit") == 3))
    result = analysed(eba, data, *FLAGS, "--id", "patient_id", "--withdrawn", "left")
    assert result["claim"]["participants"] == 40


@pytest.mark.parametrize(("cluster", "departures"), [(None, 1), ("patient_id", 0)])
def test_a_plan_foresees_follow_ups_by_clustering_on_the_id(eba, cluster, departures):
    plan = write_plan(
        arms=[{"name": "NO_ACTION", "value": 0}, {"name": "agent", "value": 1}],
        primary={"column": "y"},
        design={"id": "patient_id", "cluster": cluster},
        analysis={"planned_size": 60},
    )
    result = analysed(eba, visits(), "--plan", plan)
    assert (result["claim"]["participants"], len(result["departures"])) == (60, departures)


def test_more_visits_do_not_shrink_the_allowance_for_unseen_losses(eba):
    def low(each):
        data = visits(visits=(each,)).with_columns(arm=ID % 2, y=99 + ID % 2 + ID / 1e4)
        result = analysed(eba, data, *FLAGS, "--limits", "0:101")
        return result["effects"][0]["effect"]["low"]

    # Up to this share of people could be at 0, with none of them among the 30 seen.
    unseen = binomtest(0, 30).proportion_ci().high
    assert [low(1), low(8)] == pytest.approx([1 - 100 * unseen] * 2, abs=0.01)


def counts_in(value, place=""):
    """Every count of a result, by its place."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, own in items for k, v in counts_in(own, f"{place}.{key}").items()}
    is_count = type(value) is int or re.fullmatch(r"<\d+|\d+-\d+", str(value))
    return {place: value} if is_count else {}


@pytest.mark.parametrize("has_rows", [True, False])
@pytest.mark.parametrize("is_yes_no", [True, False])
def test_people_times_visits_gives_no_suppressed_loss_away(eba, has_rows, is_yes_no):
    data = visits(people=200, effect=1).with_columns(arm=ID % 2, sex=ID // 2 % 2)
    data = data.with_columns(took=pl.col("arm") * (ID % 5 > 0))
    data = data.with_columns(y=(pl.col("y") > 0.5).cast(int)) if is_yes_no else data

    def result(lost):
        kept = data.with_columns(pl.when(~lost).then("y")) if has_rows else data.filter(~lost)
        return analysed(eba, kept, *FLAGS, "--subgroup", "sex", "--took", "took")

    last = (pl.col("visit") == 3) & (ID % 2 == 1)
    losses = [last & (ID < 2), last & (ID < 6), last & (ID < 8), *[ID == 1] * has_rows]
    first, *others = map(result, losses)
    assert all(counts_in(each) == counts_in(first) for each in others)
    arm, row = first["flow"]["arms"][1], first["effects"][0]
    assert (arm["assigned"], arm["missing_outcome"], arm["analysed"]) == (400, "<5", "396-399")
    assert (row["effect"]["n"], row["n_at_most"], arm["people"]) == (796, 799, "99-100")
    assert (row["arm_mean"] is None, first["claim"]["participants"]) == (is_yes_no, 199)


def test_rows_over_visits_gives_no_suppressed_number_of_people_away(eba):
    def flow(few):
        data = visits().filter(4 - few <= ID)
        data = data.with_columns(arm=pl.when(ID < 4).then(2).otherwise(ID % 2))
        return analysed(eba, data, *FLAGS)["flow"]

    assert flow(2) == flow(3)
    assert flow(3)["arms"][2]["analysed"] == "<17"


def test_python_is_told_the_period_as_a_keyword():
    data = visits().with_columns(**STEPPED).drop("patient_id")
    with pytest.raises(library.EbaError, match=r"Add period='visit'.* give period='none'\."):
        library.analyze_trial(data, outcome="y", arm="arm", control="0", cluster="site")
