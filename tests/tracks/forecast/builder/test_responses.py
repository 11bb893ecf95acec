from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

PEOPLE = """name,sex,w,tea,bus
Ann,f,1,yes,1
Bea,f,3,no,2
Cy,m,2,Yes ,99
Dov,m,2,yes,NA
Eli,,1,,1.0
"""


def test_each_question_column_becomes_a_case_and_blanks_are_reported(build):
    built = build(PEOPLE, "--response tea --response bus --missing 99")
    tea, bus = built.cases["tea"].answers, built.cases["bus"].answers
    assert (tea.shares, tea.sample_size) == ({"no": 0.25, "yes": 0.75}, 4)
    assert (bus.shares, bus.sample_size) == ({"1": 2 / 3, "2": 1 / 3}, 3)
    assert built.left_out == {
        'no answer in "bus"': ["line 4", "line 5"],
        'no answer in "tea"': ["line 6"],
    }
    assert '"Yes" is read as "yes".' in built.summary["notes"]
    assert "Ann" not in Path("suite.json").read_text()


def test_weights_give_weighted_shares_and_the_effective_size(build):
    answers = build(PEOPLE, "--response tea --weight w").cases["tea"].answers
    assert answers.shares == pytest.approx({"no": 3 / 8, "yes": 5 / 8})
    assert answers.sample_size == round(8**2 / (1 + 9 + 4 + 4))
    uneven = build("w,a\n9,x\n1,y\n1,y\n", "--response a --weight w")
    assert uneven.cases["a"].answers.sample_size == 1


def test_each_population_has_every_option_and_its_own_series(build):
    built = build(PEOPLE, "--response tea --by sex")
    men = built.cases["tea-m"]
    assert men.answers.shares == {"no": 0, "yes": 1}
    assert (men.group_id, men.series) == ("tea", "tea | m")
    assert men.features == men.subgroups == {"sex": "m"}
    assert built.left_out == {'"sex" is blank': ["line 6"]}


def test_a_long_table_gives_the_same_cases_as_a_wide_one(build):
    long = build("q,a\ntea,yes\nbus,1\ntea,no\nbus,2\n", "--question q --response a")
    assert long.suite == build("tea,bus\nyes,1\nno,2\n", "--response tea --response bus").suite


def test_small_samples_can_be_left_out(build):
    built = build(PEOPLE, "--response tea --response bus --missing 99 --min-sample 4")
    assert list(built.cases) == ["tea"]


def test_spss_labels_give_the_wording_and_the_options(build):
    labels = {"variable_value_labels": {"q1": {1: "Agree", 2: "Disagree"}}}
    frame = pd.DataFrame({"q1": [1.0, 2.0]})
    pyreadstat.write_sav(frame, "a.sav", column_labels=["Tea is best."], **labels)
    case = build(Path("a.sav"), "--response q1").cases["q1"]
    assert (case.text, list(case.answers.shares)) == ("Tea is best.", ["Agree", "Disagree"])


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("a\n" + "".join(f"I say {n}\n" for n in range(99)), "", "like free text"),
        ("a,w\nx,1\ny,\nx,-1\n", "--weight w", "line 4: the weight is blank or negative"),
        ("a,sex\nx,f\ny,m\n", "--feature sex", "--by makes a case for each"),
        ("a\nx\nx\n", "", "only one option"),
    ],
    ids=["free text", "weights", "personal feature", "one option"],
)
def test_what_cannot_be_counted_is_refused(refusal, table, options, message):
    assert message in refusal(table, f"--response a {options}")


def test_spellings_of_one_answer_are_counted_together(build):
    built = build(
        "a,b\nAgree,1.0\nagree.,2.0\n\uff21gree,1.0\nNo,1.0\n", "--response a --response b"
    )
    assert built.cases["a"].answers.shares == {"Agree": 0.75, "No": 0.25}
    assert built.cases["b"].answers.shares == {"1": 0.75, "2": 0.25}
