"""Of 100 people, 70 trust the police, 55 the courts and 35 the press, in every layout."""

import csv
import io
import json
from pathlib import Path

import pytest

OPTIONS = ("Police", "Courts", "Press")
TRUSTED = {"Police": 0.7, "Courts": 0.55, "Press": 0.35}
ASKED = "Whom do you trust?"
PEOPLE = [
    [name for name, ticks in zip(OPTIONS, (k < 70, k >= 45, 30 <= k < 65), strict=True) if ticks]
    for k in range(100)
]


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def boxes(ticked=lambda name: name, unticked=""):
    return [[ticked(name) if name in own else unticked for name in OPTIONS] for own in PEOPLE]


def numbered(rows):
    return [[k + 1, *row] for k, row in enumerate(rows)]


def yes_shares(built):
    assert len({(case.group_id, case.split) for case in built.suite.cases}) == 1
    assert {case.answers.sample_size for case in built.suite.cases} == {100}
    return {case.text: round(case.answers.shares["yes"], 9) for case in built.suite.cases}


def expected(wording=ASKED):
    return {f"{wording} [{name}]": share for name, share in TRUSTED.items()}


def qualtrics(names, wordings, rows):
    ids = [json.dumps({"ImportId": name}) for name in ("_recordId", *names)]
    return as_csv(["ResponseId", *names], ["Response ID", *wordings], ids, *numbered(rows))


@pytest.mark.parametrize("separator", [";", "; ", ",", ", ", "|", "\n"])
def test_a_cell_that_lists_answers(build, separator):
    table = as_csv(["Timestamp", ASKED], *numbered([separator.join(own)] for own in PEOPLE))
    assert yes_shares(build(table, "--response", ASKED)) == expected()


def test_a_cell_of_qualtrics_that_lists_answers(build):
    table = qualtrics(["Q1"], [f"{ASKED} - Selected Choice"], [[",".join(own)] for own in PEOPLE])
    assert yes_shares(build(table, "--response Q1")) == expected()


@pytest.mark.parametrize(
    ("ticked", "unticked", "flags"),
    [(str, "", ""), (lambda _: 1, "", ""), (lambda _: 1, 0, ""), (str, -99, "--missing -99")],
)
def test_the_boxes_of_qualtrics(build, ticked, unticked, flags):
    rows = [[*row, ""] for row in boxes(ticked, unticked)]
    wordings = [f"{ASKED} - Selected Choice - {name}" for name in (*OPTIONS, "Other - Text")]
    table = qualtrics(["Q1_1", "Q1_2", "Q1_3", "Q1_4_TEXT"], wordings, rows)
    assert yes_shares(build(table, f"--response Q1 {flags}")) == expected()


def test_the_boxes_of_survey_monkey(build):
    rows = [[42, *row, "My aunt" * (k < 5)] for k, row in enumerate(boxes())]
    header = ["Respondent ID", "Collector ID", ASKED, "", "", ""]
    table = as_csv(header, ["", "", *OPTIONS, "Other (please specify)"], *numbered(rows))
    shares = yes_shares(build(table, "--response", ASKED))
    assert shares == {**expected(), f"{ASKED} [Other (please specify)]": 0.05}


def test_the_boxes_of_redcap_with_labels(build):
    header = ["Record ID", *(f"{ASKED} (choice={name})" for name in OPTIONS)]
    table = as_csv(header, *numbered(boxes(lambda _: "Checked", "Unchecked")))
    assert yes_shares(build(table, "--response", ASKED)) == expected()


DICTIONARY = as_csv(
    [
        "Variable / Field Name",
        "Field Type",
        "Field Label",
        "Choices, Calculations, OR Slider Labels",
    ],
    ["trust", "checkbox", f"<b>{ASKED}</b>", "1, Police | 2, Courts | -3, Press"],
    ["mood", "radio", "How are you?", "1, Well, thanks | 2, Unwell | 3, Refused"],
)


def test_the_boxes_of_redcap_with_its_dictionary(build):
    Path("d.csv").write_text(DICTIONARY)
    header = ["record_id", "trust___1", "trust___2", "trust____3"]
    table = as_csv(header, *numbered(boxes(lambda _: 1, 0)))
    assert yes_shares(build(table, "--response trust --questions d.csv")) == expected()


@pytest.mark.parametrize("code", ["3", "refused"])
def test_redcaps_dictionary_labels_answers_and_shows_its_codes(build, refusal, code):
    Path("d.csv").write_text(DICTIONARY)
    table, flags = "record_id,mood\n1,1\n2,1\n3,2\n4,3\n5,1\n", "--response mood --questions d.csv"
    assert '"Refused" (1 cell) looks like a code' in refusal(table, flags)
    (case,) = build(table, f"{flags} --missing {code}").suite.cases
    assert (case.text, case.answers.shares) == (
        "How are you?",
        {"Unwell": 0.25, "Well, thanks": 0.75},
    )


def test_plain_columns_that_are_ticked_or_blank(build):
    table = as_csv(["id", *OPTIONS], *numbered(boxes(lambda _: "x")))
    built = build(table, "--response Police --response Courts --response Press")
    assert yes_shares(built) == expected("Police / Courts / Press")


def test_the_rows_of_a_grid_stay_questions_of_their_own(build):
    rows = [["Good", ("Good", "Poor")[k % 2], ("Good", "Poor")[k % 4 > 0]] for k in range(8)]
    table = qualtrics(["Q1_1", "Q1_2", "Q1_3"], [f"Rate - {name}" for name in OPTIONS], rows)
    built = build(table, "--response Q1 --skip-faulty")
    shares = {case.text: case.answers.shares["Good"] for case in built.suite.cases}
    assert shares == {"Rate - Courts": 0.5, "Rate - Press": 0.25}


def test_a_row_for_each_tick(build, refusal):
    rows = [[k, ASKED, name] for k, own in enumerate(PEOPLE) for name in own]
    table, flags = as_csv(["Respondent ID", "q", "a"], *rows), "--question q --response a"
    assert '--person "respondent_id"' in refusal(table, flags)
    assert yes_shares(build(table, f"{flags} --person respondent_id")) == expected()


def test_a_persons_repeated_row_counts_once(build):
    built = build("id,a\n1,Tea\n1,Tea\n2,Milk\n", "--response a --person id")
    assert built.suite.cases[0].answers.shares == {"Milk": 0.5, "Tea": 0.5}


@pytest.mark.parametrize(("flag", "size"), [("", 4), ("--blank-is-none", 5)])
@pytest.mark.parametrize(
    ("table", "flags"),
    [
        ("id,a\n1,Tea\n2,Tea;Milk\n3,Milk\n4,Tea\n5,\n", "--response a"),
        ("id,a_Tea,a_Milk\n1,1,\n2,1,1\n3,,1\n4,1,\n5,,\n", "--response a"),
    ],
)
def test_who_ticked_nothing_did_not_answer_unless_declared(build, table, flags, flag, size):
    answers = build(table, f"{flags} {flag}").cases["a-tea"].answers
    assert (answers.shares["yes"], answers.sample_size) == (3 / size, size)


def test_weights_count_for_each_option(build):
    built = build("a,w\nTea,3\nTea;Milk,1\nMilk,4\n", "--response a --weight w")
    assert [case.answers.shares["yes"] for case in built.suite.cases] == [5 / 8, 4 / 8]


COUNTS = "--question q --option o --count c --sample-size n"
SHARES = "--question q --option o --share c --sample-size n"


def tallied(scale=100, wording=ASKED, size="n"):
    rows = [[wording, name, round(share * scale, 2), 100] for name, share in TRUSTED.items()]
    return as_csv(["q", "o", "c", size], *rows)


def test_counts_that_exceed_the_sample(build):
    assert yes_shares(build(tallied(), COUNTS)) == expected()
    table = as_csv(["q", *OPTIONS, "n"], [ASKED, 70, 55, 35, 100])
    flags = "--question q --count Police --count Courts --count Press --sample-size n"
    assert yes_shares(build(table, flags)) == expected()


@pytest.mark.parametrize("scale", [1, 100])
def test_shares_that_exceed_the_whole(build, refusal, scale):
    for flags in (SHARES, f"{SHARES} --rescale"):
        assert "total 160.0%; give --multiple" in refusal(tallied(scale), flags)
    assert yes_shares(build(tallied(scale), f"{SHARES} --multiple *")) == expected()
    wording = "Whom do you trust? Tick all that apply."
    assert yes_shares(build(tallied(scale, wording), SHARES)) == expected(wording)


def test_counts_beside_an_effective_size_are_one_answer_each(build, refusal):
    table = "q,o,c,n\nTea?,yes,600,800\nTea?,no,400,800\n"
    assert "125% of the sample size" in refusal(table, COUNTS)
    for built in (
        build(table, f"{COUNTS} --single Tea?"),
        build(table.replace(",n\n", ",n_eff\n"), f"{COUNTS}_eff"),
    ):
        assert built.suite.cases[0].answers.shares == {"no": 0.4, "yes": 0.6}


@pytest.mark.parametrize(
    "answers",
    [
        ["Yes", "Yes, always", "No", "No, never"],
        ["Yes, probably", "Yes, definitely", "No, probably", "No, definitely"],
        ["Paris, France", "Lyon, France", "Paris, Texas"],
        ["Under $10,000", "$10,000 to $20,000", "Over $20,000"],
        ["Other (Tea, Milk)", "Tea", "Milk"],
        ["Agree; strongly", "Agree; a little", "Disagree"],
    ],
)
def test_answers_that_merely_hold_a_separator_stay_whole(build, answers):
    built = build(as_csv(["id", "a"], *numbered([each] for each in answers)), "--response a")
    assert set(built.suite.cases[0].answers.shares) == set(answers)


def test_an_option_with_a_comma_stays_whole_within_a_list(build):
    news, home = "Radio, television or press", "Washington, DC"
    cells = [news, "Friends", f"Friends, {news}", f"{home}, Friends", "Friends, my aunt", home]
    built = build(as_csv(["id", "a"], *numbered([each] for each in cells)), "--response a")
    assert built.summary["questions"][0]["values"] == ["Friends", news, home, "my aunt"]


@pytest.mark.parametrize("table", ["a;b\n1;x\n5;x\n1,5;x\n", "a,b\nBus,x\nBus;Bike,x\n"])
def test_what_could_be_either_is_asked_about(build, refusal, table):
    assert '--multiple "a"' in refusal(table, "--response a")
    assert len(build(table, "--response a --single a").suite.cases) == 1
    assert len(build(table, "--response a --multiple a").suite.cases) == 2


def test_a_mistyped_question_is_refused(refusal):
    assert "names no question" in refusal("a,b\nx,1\ny,2\n", "--response a --multiple c")


def test_constant_and_empty_columns_are_no_tick_boxes(build):
    table = "a,land,tongue,agreed,unasked\nTea,UK,English,Yes,\nMilk,UK,English,Yes,\n"
    flags = " ".join(f"--response {name}" for name in table.partition("\n")[0].split(","))
    assert list(build(table, f"{flags} --skip-faulty").cases) == ["a"]


def test_an_export_that_was_edited_keeps_its_boxes(build):
    wordings = [f"{ASKED} \u2013 Police", f"{ASKED} - Courts", f"{ASKED} - Press"]
    table = qualtrics(["Q1_1", "Q1_2", "Q1_3"], wordings, boxes()).replace("\n", ",added\n")
    assert yes_shares(build(table, "--response Q1")) == expected()
