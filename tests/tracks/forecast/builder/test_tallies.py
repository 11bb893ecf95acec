from datetime import date
from pathlib import Path

import pytest

COUNTS = "q,year,o,n\ntea,2020,yes,30\ntea,2020,no,0\ntea,2022,Yes,10\ntea,2022,no,30\n"
LONG = "--question q --option o --count n --date year"
WIDE = "--question q --share yes --share no --sample-size n"


def test_waves_share_a_series_and_keep_options_that_nobody_chose(build):
    first, second = build(COUNTS, LONG).suite.cases
    assert (first.case_id, first.series, second.series) == ("tea-2020", "tea", "tea")
    assert (sorted(first.answers.shares.values()), first.answers.sample_size) == ([0, 1], 30)
    assert first.answers.shares.keys() == second.answers.shares.keys()
    assert first.outcome_observed_at == date(2020, 1, 1)
    assert (first.knowledge_cutoff, first.source_published_at) == (date(2019, 12, 31), None)


def test_wording_and_labels_are_joined_from_a_second_table(build, refusal):
    options = f"{LONG} --questions q.csv --text wording --domain topic"
    Path("q.csv").write_text("q,wording,topic\nbus,By bus?,travel\n")
    assert 'no row for "tea"' in refusal(COUNTS, options)
    Path("q.csv").write_text("q,wording,topic\ntea,Do you take tea?,food\n")
    case = build(COUNTS, options).suite.cases[0]
    assert (case.text, case.domain) == ("Do you take tea?", "food")


def test_a_blank_count_leaves_its_whole_case_out(build):
    built = build(COUNTS.replace("no,0", "no,"), LONG)
    assert list(built.cases) == ["tea-2022"]
    assert list(built.left_out.values()) == [["line 2", "line 3"]]


def test_one_options_row_is_never_skipped_alone(refusal):
    assert 'line 6: "q" is blank' in refusal(COUNTS + ",2022,maybe,5\n", f"{LONG} --skip-faulty")


def test_counts_of_two_populations_are_not_added_up(refusal):
    assert "stands twice" in refusal(COUNTS + "tea,2022,no,7\n", LONG)


def test_weighted_counts_give_no_sample_size(build):
    built = build("q,a,b\ntea,1.5,4.5\n", "--question q --count a --count b")
    assert built.cases["tea"].answers.sample_size is None


@pytest.mark.parametrize("cells", ["25,75", "0.25,0.75", "25%,75 %"])
def test_shares_may_be_on_either_scale(build, cells):
    answers = build(f"q,yes,no,n\ntea,{cells},800\n", WIDE).cases["tea"].answers
    assert (answers.shares, answers.sample_size) == ({"yes": 0.25, "no": 0.75}, 800)


def test_shares_that_fall_short_need_a_stated_rule(build, refusal):
    table = "q,yes,no,n\ntea,20,60,1000\n"
    assert "line 2: the shares total 80.0%; --remainder" in refusal(table, WIDE)
    rest = build(table, f"{WIDE} --remainder unsure").cases["tea"].answers
    assert (rest.shares, rest.sample_size) == ({"yes": 0.2, "no": 0.6, "unsure": 0.2}, 1000)
    built = build(table, f"{WIDE} --rescale")
    assert built.cases["tea"].answers.shares == pytest.approx({"yes": 0.25, "no": 0.75})
    assert built.cases["tea"].answers.sample_size == 800
    assert built.summary["remarks"][0]["places"] == ["line 2"]


def test_small_percentages_can_be_declared(build):
    built = build("q,ill\nflu,0.5\n", "--question q --share ill --remainder well --out-of 100")
    assert built.cases["flu"].answers.shares == {"ill": 0.005, "well": 0.995}


def test_every_faulty_row_is_listed_and_can_be_skipped(build, refusal):
    table = "q,yes,no,n\na,40,60,90\nb,0.4,0.6,90\nc,70,60,90\nd,-1,60,90\ne,1,99,90\ne,2,98,90\n"
    message = refusal(table, f"{WIDE} --remainder other")
    assert "4 problems" in message
    assert "line 6, line 7: one question" in message
    built = build(table, f"{WIDE} --remainder other --skip-faulty")
    assert list(built.cases) == ["a"]
    assert sum(each["rows"] for each in built.summary["left_out"]) == 5


def test_a_count_that_may_be_in_thousands_asks_for_the_mark(build, refusal):
    table, options = "q,a,b\ntea,1.200,300\n", "--question q --count a --count b"
    assert "--decimal" in refusal(table, options)
    assert build(table, f"{options} --decimal ,").cases["tea"].answers.sample_size == 1500
