"""What a claim says of missing outcomes, and what it keeps back."""

import numpy as np
import polars as pl
import pytest
from support.analyses import FLAGS, analysed
from support.trials import a_plan, write_plan


def data(size=400, effect=0.5, lost=(0, 0), is_binary=False):
    """`size` people are seen in each arm, whatever is lost."""
    random = np.random.default_rng(4)
    seen = [random.normal(mean, size=size) for mean in (0, effect)]
    seen = [np.heaviside(each, 0) if is_binary else each for each in seen]
    score = np.r_[seen[0], seen[1], [np.nan] * sum(lost)]
    arm = np.repeat(["NO_ACTION", "agent"] * 2, [size, size, *lost])
    columns = {"id": range(len(arm)), "arm": arm, "score": score}
    return pl.DataFrame(columns, nan_to_null=True)


def test_the_second_line_gives_the_tipping_point(eba):
    result = analysed(eba, data(lost=(50, 50)), *FLAGS)
    point, line = (
        result["effects"][0]["attrition"]["tipping_point"],
        result["claim"]["paragraphs"][1],
    )
    assert f"missing from agent would have to be {point['sds']} standard deviations" in line
    assert "worse off" in line
    assert "NO_ACTION as much better. A verdict must withstand 0.5 standard deviations." in line
    text = " ".join(eba("trial", "analyze", "data.csv", *FLAGS).out.split())
    assert text.index("To undo") < text.index("Population")


def test_a_harm_is_undone_the_other_way_round(eba):
    result = analysed(eba, data(lost=(50, 50)), *FLAGS, "--better", "lower")
    assert result["effects"][0]["verdict"] == "harm"
    assert "better off" in result["claim"]["tipping_point"]


def test_a_plan_may_assume_less_and_the_first_sentence_then_names_it(eba):
    def judged(**analysis):
        result = analysed(
            eba, data(1000, 0.25, (400, 400)), "--plan", write_plan(analysis=analysis)
        )
        return result["effects"][0]["verdict"], result["claim"]["headline"]

    assert judged()[0] == "inconclusive"
    for delta, named in ((0, "missing at random"), (0.1, "0.1 standard deviations at most")):
        verdict, headline = judged(dropout_delta=delta)
        assert (verdict, named in headline) == ("benefit", True)


def test_only_another_delta_changes_a_plans_hash():
    hashes = [a_plan(analysis={"dropout_delta": delta}).hash for delta in (None, 0.5, 0)]
    assert hashes[0] == hashes[1] != hashes[2]


def test_a_benefit_that_matters_is_not_ruled_out_where_dropout_could_hide_it(eba):
    def ruled_out(lost):
        result = analysed(eba, data(1000, 0, lost), *FLAGS, "--smallest-benefit", 0.25)
        return result["effects"][0]["smallest_benefit"]["ruled_out"]

    assert (ruled_out((0, 0)), ruled_out((400, 400))) == (True, False)


def published(result):
    """All but the hashes."""
    claim = result["claim"]["paragraphs"][:-1]
    kept = {key: value for key, value in result.items() if key not in ("claim", "digest")}
    return {**kept, "claim": claim, "data": {**result["data"], "hash": None}}


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("other", [0, 2, 30])
def test_every_suppressed_count_of_the_missing_gives_the_same_claim(eba, is_binary, other):
    flags = (*FLAGS, "--expected-share", 0.5)
    one, three, five = (
        published(analysed(eba, data(100, 0.6, (other, lost), is_binary), *flags))
        for lost in (1, 3, 5)
    )
    assert one == three != five
    assert one["effects"][0]["attrition"]["tipping_point"]["at_least"]


@pytest.mark.parametrize("short", ["score", "fell"])
def test_the_n_of_another_outcome_does_not_give_the_count_away(eba, short):
    def shown(lost):
        rows = data(100, lost=(0, lost)).with_columns(fell=pl.col("id") % 3 == 0)
        if short == "fell":
            gone = pl.col("id") >= 200 - lost
            rows = rows.head(200).with_columns(fell=pl.when(~gone).then("fell"))
        harm = analysed(eba, rows, *FLAGS, "--harm", "fell")["effects"][1]
        return harm["effect"]["n"], harm["n_at_most"], harm["arm_mean"], harm["relative"]

    assert shown(1) == shown(4)
    assert shown(1)[:3] == {"score": (201, 204, None), "fell": (196, 199, None)}[short]


def test_bounds_do_not_give_away_a_rare_event(eba):
    rows = data(100, lost=(10, 10)).with_columns(score=pl.col("score") * 0 + (pl.col("id") < 3))
    lost = analysed(eba, rows, *FLAGS)["effects"][0]["attrition"]
    assert "suppressed" in lost["worst_case"]["reason"]
    assert "suppressed" in lost["lee"]["reason"]


def test_a_warning_about_every_row_does_not_count_them(eba):
    rows = data(100, lost=(0, 3)).with_columns(day=pl.lit(None, pl.String))
    warnings = analysed(eba, rows, *FLAGS, "--assigned-on", "day")["warnings"]
    assert "Rows have no date of assignment: all." in warnings
