from pathlib import Path

import pytest

TABLE = 'study,what,d,day\n"Ito, 2020",A letter,0.5,03/04/2020\nRoy,Free buses,0.1,05/06/2021\n'
EFFECTS = "--effect d --text what --group study"


def test_the_terminal_summary_counts_and_warns(attempt):
    done = attempt(TABLE + "Wu,Small plates,,\n", EFFECTS)
    for words in ("Wrote 2 cases in 2 groups", "the effect is blank 1 line 4", "give it away"):
        assert words in done.text


def test_nothing_else_is_overwritten_without_force(attempt):
    assert attempt(TABLE, EFFECTS).code == attempt(TABLE, EFFECTS).code == 0
    before = Path("suite.json").read_text()
    assert "--force" in attempt(TABLE, f"{EFFECTS} --name other").err
    assert "is read by this command" in attempt(TABLE, f"{EFFECTS} --out table.csv --force").err
    assert (Path("suite.json").read_text(), Path("table.csv").read_text()) == (before, TABLE)


@pytest.mark.parametrize("condition", ["study=Ito, 2020", "study!=roy", "d=0.5"])
def test_where_keeps_and_counts_rows(build, condition):
    built = build(TABLE, EFFECTS, "--where", condition)
    assert [case.group_id for case in built.suite.cases] == ["Ito, 2020"]
    assert built.summary["rows_filtered_out"] == 1


def test_the_order_of_dates_is_asked_for(build, refusal):
    assert "--dates dmy or --dates mdy" in refusal(TABLE, f"{EFFECTS} --date day")
    built = build(TABLE, f"{EFFECTS} --date day --dates dmy")
    assert built.suite.cases[0].outcome_observed_at.month == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--text what", "Give one of --response"),
        ("--effect d", "shown nothing"),
        (f"{EFFECTS} --feature D", "holds the gold"),
        (f"{EFFECTS} --weight d", "--weight does not go with --effect"),
        (f"{EFFECTS} --feature dose", 'no column "dose". Its columns are: "study"'),
        (f"{EFFECTS} --where study=Ray", 'no row has "Ray"'),
        (f"{EFFECTS} --test-from 2020", "--test-from needs --date"),
        (f"{EFFECTS} --test-share 20", "Write 20% as 0.2"),
        (f"{EFFECTS} --published-at 3/4/2020", "write it as 2026-03-04"),
        (f"{EFFECTS} --rights unknown", "states no rights"),
    ],
)
def test_options_that_cannot_work_are_refused(refusal, options, message):
    assert message in refusal(TABLE, options)
