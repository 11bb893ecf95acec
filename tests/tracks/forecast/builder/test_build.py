import random

import pytest

EFFECTS = "--effect d --text what --group study --date year"


def studies(count):
    luck = random.Random(0)
    texts = [
        " ".join("".join(luck.choices("abcdefg", k=6)) for _ in range(12)) for _ in range(count)
    ]
    return [[f"s{n}", text, str(n / 100), str(2000 + n % 20), ""] for n, text in enumerate(texts)]


def table(rows):
    return "study,what,d,year,doi\n" + "".join(",".join(row) + "\n" for row in rows)


def splits(built):
    return {case.group_id: case.split for case in built.suite.cases}


def test_the_split_depends_on_the_seed_and_not_on_the_order_of_rows(build):
    rows = studies(50)
    built = build(table(rows), EFFECTS)
    assert [split["cases"] for split in built.summary["splits"].values()] == [30, 10, 10]
    assert build(table(rows[::-1]), EFFECTS).suite == built.suite
    assert splits(build(table(rows), f"{EFFECTS} --seed 1")) != splits(built)


@pytest.mark.parametrize(
    ("count", "options", "sizes"),
    [
        (1, "", [0, 0, 1]),
        (2, "", [1, 0, 1]),
        (3, "", [1, 1, 1]),
        (10, "--test-share 1", [0, 0, 10]),
        (10, "--test-share 0.5 --validation-share 0", [5, 0, 5]),
    ],
)
def test_the_test_split_is_never_empty(build, count, options, sizes):
    built = build(table(studies(count)), f"{EFFECTS} {options}")
    assert [split["cases"] for split in built.summary["splits"].values()] == sizes


def test_aliases_and_near_copies_stay_together_and_nothing_is_set_aside(build):
    rows = studies(60)
    for n in range(10):
        rows[n + 10][1] = rows[n][1].upper() + " again"
        rows[n + 20][4] = rows[n + 30][4] = f"10.1/{n}"
    built = build(table(rows), f"{EFFECTS} --alias doi")
    split = splits(built)
    assert all(split[f"s{n}"] == split[f"s{n + 10}"] for n in [*range(10), *range(20, 30)])
    assert built.summary["quarantined"] == []


def test_a_study_that_straddles_the_date_is_quarantined_and_reported(build):
    rows = studies(20)
    rows[19][0] = "s0"
    built = build(table(rows), f"{EFFECTS} --validation-from 2010 --test-from 2015")
    assert built.suite.split_by == "time"
    assert [split["cases"] for split in built.summary["splits"].values()] == [10, 5, 4]
    assert [each["case_id"][:3] for each in built.summary["quarantined"]] == ["s0-"]


def test_a_date_that_leaves_a_split_empty_is_refused(refusal):
    assert "no case falls in the test" in refusal(table(studies(5)), f"{EFFECTS} --test-from 2030")
