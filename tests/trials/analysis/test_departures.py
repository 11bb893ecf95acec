"""Ways in which people could leave an analysis, or change arms, unseen."""

import numpy as np
import polars as pl
import pytest
from support.claims import sound_plan

SIZE = 1000
IS_WORST = (pl.col("arm") == "agent") & (pl.col("score") < -1.1)
ADULTS = [{"column": "age", "at_least": 18}]


def outcomes(arms=None):
    """The action does nothing."""
    score, time = np.random.default_rng(1).normal(size=(2, SIZE))
    rows = pl.DataFrame({"id": [f"+44{n:04}" for n in range(SIZE)], "score": score, "time": time})
    arm = pl.Series(["agent", "NO_ACTION"] * (SIZE // 2)) if arms is None else arms["arm"]
    return rows.with_columns(arm=arm, age=30, debt=pl.col("time") > 1)


def blanked(*columns):
    return outcomes().with_columns(pl.when(~IS_WORST).then(pl.col(columns)).name.keep())


def analysed(eba, data, *flags):
    data.write_csv("data.csv")
    return eba("trial", "analyze", "data.csv", "--plan", "plan.toml", "--json", *flags).json


def drawn(eba, *flags, out="arms.csv"):
    outcomes().select("id", "age").write_csv("people.csv")
    assert not eba(
        "trial", "assign", "people.csv", "--plan", "plan.toml", "--out", out, *flags
    ).code
    return pl.read_csv(out)


def test_those_who_left_do_not_vanish_through_a_filter(eba):
    sound_plan(filters=ADULTS)
    result = analysed(eba, blanked("age", "score"))
    assert result["flow"]["filtered_out"] == 0
    assert "dropout" in result["effects"][0]["withheld"]


@pytest.mark.parametrize(("column", "said"), [("age", "cell is blank"), ("arm", "with no arm")])
def test_rows_left_out_for_a_blank_rule_out_p4(eba, column, said):
    sound_plan(filters=ADULTS)
    result = analysed(eba, blanked(column))
    assert result["evidence_level"] == "P3"
    assert said in result["claim"]["text"]


def test_the_claim_says_when_several_words_count_as_no_event(eba):
    sound_plan(primary={"kind": "yes_no", "event": "died"}, codes=[{"real": ["alive", "moved"]}])
    words = pl.Series(np.resize(["died", "alive", "moved"], SIZE))
    text = analysed(eba, outcomes().with_columns(score=words))["claim"]["text"]
    assert "If one means unknown" in text
    assert "deleted go unseen" in text


def test_a_word_for_unknown_is_not_taken_for_no_event(eba):
    words = pl.Series(np.resize(["died", "alive", "Lost to follow-up"], 30))
    pl.DataFrame({"arm": [0, 1] * 15, "status": words}).write_csv("t.csv")
    flags = ("--outcome", "status", "--arm", "arm", "--control", "0", "--event", "died")
    done = eba("trial", "analyze", "t.csv", *flags)
    assert done.code == 2
    assert "line 4" in done.err
    assert "looks like a code for no answer" in done.err


@pytest.mark.parametrize("keeps_marks", [False, True])
def test_the_drawn_table_joins_with_ids_that_look_like_formulas(eba, keeps_marks):
    sound_plan()
    arms = drawn(eba, "--seed", 1)
    data = outcomes(arms).with_columns(arms["id"]) if keeps_marks else outcomes(arms)
    result = analysed(eba, data, "--assignment", "arms.csv")
    assert (result["evidence_level"], result["data"]["is_as_drawn"]) == ("P4", True)
    assert result["claim"]["participants"] == SIZE
    assert "seed was chosen" in result["claim"]["text"]


@pytest.mark.parametrize("flags", [(), ("--assignment", "cut.csv")])
def test_people_cut_from_a_recorded_draw_rule_out_p4(eba, flags):
    sound_plan()
    arms = drawn(eba, "--seed", 1)
    arms[20:].write_csv("cut.csv")
    result = analysed(eba, outcomes(arms)[20:], *flags)
    assert result["evidence_level"] == "P3"
    assert "dropped or moved" in result["claim"]["text"]


def test_a_drawn_person_cannot_be_filtered_out_afterwards(eba):
    sound_plan(filters=ADULTS)
    data = outcomes(drawn(eba, "--seed", 1)).with_columns(
        age=pl.when(IS_WORST).then(3).otherwise(30)
    )
    result = analysed(eba, data, "--assignment", "arms.csv")
    assert result["evidence_level"] == "P3"
    assert "now left out" in result["claim"]["text"]


def test_a_second_seed_rules_out_p4(eba):
    sound_plan()
    drawn(eba, "--seed", 1, out="first.csv")
    result = analysed(eba, outcomes(drawn(eba, "--seed", 2)), "--assignment", "arms.csv")
    assert result["evidence_level"] == "P3"
    assert "2 seeds" in result["claim"]["text"]


def test_the_day_of_a_draw_cannot_be_put_later(eba):
    sound_plan(design={"assigned_on": "on"})
    arms = drawn(eba, "--seed", 1)
    arms.with_columns(on=pl.lit("2099-01-01")).write_csv("later.csv")
    result = analysed(eba, outcomes(arms), "--assignment", "later.csv")
    assert "but was drawn on" in result["primary_departures"][0]


@pytest.mark.parametrize("is_whole", [True, False])
def test_the_recorded_draw_stands_for_consent(eba, is_whole):
    sound_plan(consent={"column": "agreed"})
    outcomes().select("id", agreed=True).write_csv("people.csv")
    eba("trial", "assign", "people.csv", "--plan", "plan.toml", "--out", "arms.csv")
    if not is_whole:
        pl.read_csv("arms.csv").head(SIZE - 1).write_csv("arms.csv")
    result = analysed(eba, outcomes().drop("arm"), "--assignment", "arms.csv")
    assert any("agreed" in each for each in result["departures"]) != is_whole


def test_data_without_arms_are_pointed_to_the_assignment(eba):
    sound_plan()
    assert "--assignment" in analysed(eba, outcomes().drop("arm"))["error"]["remedy"]
