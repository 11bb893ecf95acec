"""Made-up answers in the layouts of four survey tools, each as CSV and as a workbook."""

import csv
import io
import zipfile
from datetime import date

import polars as pl
import pytest
from xlsxwriter import Workbook

from eba.core.errors import EbaError

QUALTRICS = [
    ["StartDate", "EndDate", "Status", "ResponseId", "Q1", "Q2"],
    ["Start Date", "End Date", "Response Type", "Response ID", "Do you cycle?", "How far,\nin km?"],
    [
        '{"ImportId":"startDate","timeZone":"Europe/Oslo"}',
        *(f'{{"ImportId":"{id}"}}' for id in ("endDate", "status", "_recordId", "QID1", "QID2")),
    ],
    ["2026-03-01 09:00:00", "2026-03-01 09:04:00", "IP Address", "R_1a", "Yes", 4],
    ["2026-03-02 09:00:00", "2026-03-02 09:04:00", "IP Address", "R_2b", "No", "far"],
]
MONKEY = [
    ["Respondent ID", "Collector ID", "Happy?", "How do you travel?", "", "", "Rate", "", "Why?"],
    [
        "",
        "",
        "Response",
        "Bus",
        "Bike",
        "Other (please specify)",
        "Cost",
        "Speed",
        "Open-Ended Response",
    ],
    [114000000001, 42, "Yes", "Bus", "Bike", "", "Good", "Good", "Cheap"],
    [114000000002, 42, "No", "", "", "Horse", "Poor", "", ""],
    [114000000003, 42, "Yes", "", "", "", "Good", "Average", ""],
]
REDCAP = [
    [
        "record_id",
        "redcap_event_name",
        "redcap_repeat_instrument",
        "redcap_repeat_instance",
        "arm",
        "phq",
        "dose",
    ],
    [1, "baseline_arm_1", "", "", 0, 14, ""],
    [1, "baseline_arm_1", "drugs", 1, "", "", 20],
    [1, "baseline_arm_1", "drugs", 2, "", "", 40],
    [1, "month_3_arm_1", "", "", "", 12, ""],
    [2, "baseline_arm_1", "", "", 1, 15, ""],
    [3, "baseline_arm_2", "", "", 1, 16, ""],
    [3, "month_3_arm_2", "", "", "", "low", ""],
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def as_workbook(rows):
    data = io.BytesIO()
    with Workbook(data) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    return data.getvalue()


def zipped(**files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"{name}.csv", content)
    return data.getvalue()


@pytest.fixture(params=[as_csv, as_workbook])
def export(request, table_of):
    return lambda rows, *columns, **options: table_of(request.param(rows), columns, **options)


@pytest.mark.parametrize("kept", [(0, 1, 2), (0, 1), (0, 2), (0,)])
def test_the_header_of_qualtrics_is_nobody(export, kept):
    table = export([*(QUALTRICS[i] for i in kept), *QUALTRICS[3:]], "Q1", "StartDate")
    assert table.texts("Q1") == ["Yes", "No"]
    assert table.dates("StartDate") == [date(2026, 3, 1), date(2026, 3, 2)]
    assert table.description("Q1") == ("Do you cycle?" if 1 in kept else "")


def test_places_are_those_of_the_file(table_of):
    for save, place in ((as_csv, "line 6"), (as_workbook, 'sheet "Sheet1", row 5')):
        with pytest.raises(EbaError) as caught:
            table_of(save(QUALTRICS), ["Q2"]).numbers("Q2")
        assert caught.value.place == f'{place}, column "Q2"'


def test_a_question_goes_by_its_wording_too(export):
    table = export(QUALTRICS, "do you cycle?", "ResponseId")
    assert table.texts("do you cycle?") == ["Yes", "No"]


@pytest.mark.parametrize(
    "header",
    [
        [
            ["StartDate", "EndDate", "ResponseId", "Q1"],
            ["Startdatum", "Enddatum", "Antwort-ID", "Rad?"],
        ],
        [["V1", "V2", "V3", "Q1"], ["ResponseID", "ResponseSet", "Name", "Do you cycle?"]],
        [
            ["Export of March"],
            ["a", "b", "c", "Q1"],
            ["A", "B", "C", "Consent\n" * 300],
            QUALTRICS[2][:4],
        ],
    ],
)
def test_other_headers_of_qualtrics(export, header):
    assert export([*header, ["x1", "x2", "x3", "Yes"]], "Q1").texts("Q1") == ["Yes"]


def test_qualtrics_as_utf16_tabs_as_an_archive_and_twice_over(table_of):
    tabs = as_csv(QUALTRICS, delimiter="\t").decode().encode("utf-16")
    assert table_of(tabs, ["Q1"]).texts("Q1") == ["Yes", "No"]
    assert table_of(zipped(survey=as_csv(QUALTRICS)), ["Q1"]).texts("Q1") == ["Yes", "No"]
    assert table_of(as_csv(QUALTRICS * 2), ["Q1"]).texts("Q1") == ["Yes", "No"] * 2
    with pytest.raises(EbaError, match=r'several files: "a\.csv", "b\.csv"'):
        table_of(zipped(a=tabs, b=tabs), ["Q1"])


@pytest.mark.parametrize("status", ["Survey Preview", "Survey Test", 1])
def test_previews_are_left_out_and_counted_unless_asked_about(export, caplog, status):
    rows = [*QUALTRICS[:3], ["2026-02-27", "2026-02-27", status, "R_0", "No", 1], *QUALTRICS[3:]]
    assert export(rows, "Q1").texts("Q1") == ["Yes", "No"]
    assert "left out 1 response from previews" in caplog.text
    assert len(export(rows, "Q1", optional=["Status"])) == 3


@pytest.mark.parametrize(("bus", "bike"), [("Bus", "Bike - own"), (1, 1)])
def test_tick_boxes_of_qualtrics(export, bus, bike):
    header = [["ResponseId", "Q3_1", "Q3_2"], ["Response ID", "How? - Bus", "How? - Bike - own"]]
    table = export([*header, ["R_1", bus, bike], ["R_2", "", bike], ["R_3", "", ""]], "Q3_1")
    assert table.flags("Q3_1") == [True, False, None]


def test_a_converted_export_that_kept_its_header_rows_is_refused_by_name(table_of):
    data = io.BytesIO()
    pl.read_csv(as_csv(QUALTRICS)).write_parquet(data)
    with pytest.raises(EbaError, match=r"row 2.*Qualtrics"):
        table_of(data.getvalue(), ["Q1"])


def test_survey_monkey_names_each_part_of_a_question(export):
    table = export(MONKEY, "Happy?", "Rate [Speed]", others=True)
    assert table.texts("Happy?") == ["Yes", "No", "Yes"]
    assert table.texts("Rate [Speed]") == ["Good", "", "Average"]
    assert table.texts("How do you travel? [Bike]") == ["yes", "no", ""]
    assert table.texts("How do you travel? [Other (please specify)]") == ["", "Horse", ""]
    assert table.texts("Why?") == ["Cheap", "", ""]
    assert table.labels("Respondent ID")[0] == "114000000001"
    assert table.place(0).endswith(" 3")


def test_survey_monkey_with_numbers_or_without_its_own_columns(export):
    rows = [
        ["respondent_id", "collector_id", "How?", ""],
        ["", "", "Bus", "Bike"],
        [1, 9, 1, ""],
        [2, 9, 1, 2],
    ]
    assert export(rows, "How? [Bike]").flags("How? [Bike]") == [False, True]
    assert export([row[2:] for row in MONKEY], "Happy?").texts("Happy?") == ["Yes", "No", "Yes"]


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "y"], [1, "Response"], [2, "No response"]],
        [["week 4", "y"], ["Response", "Response"], ["Response", "No response"]],
        [["id", "y"], ["q1", "Open-Ended Response"], ["q2", "Response"]],
        [["Respondent ID", "y"], ["", "Yes"], [2, "No"]],
        [["StartDate", "EndDate", "y"], ["unknown", "not yet", "Yes"], ["", "", "No"]],
        [["Timestamp", "10:15"], [], ["id", "y"], [1, "Yes"], [2, "No"]],
        [["id", "Event Name", "y"], [1, "Gala", "Yes"], [1, "Fair", "No"]],
    ],
)
def test_a_person_is_never_taken_for_a_header(export, rows):
    assert len(export(rows, "y")) == 2


def test_google_forms(export):
    rows = [
        ["Timestamp", "Rate us  [Cost]", "How was it?\n(be frank) "],
        ["2026/03/04 9:05:08 PM GMT+5:30", "Good", "Total"],
        ["2026/03/05 11:05:08 am EST", "Good", "Fine"],
        ["2026/03/06 1:05:08 p.m. GMT-3", "Average", "Fine"],
    ]
    table = export(rows, "Timestamp", "Rate us [Cost]", "How was it? (be frank)")
    assert [day.day for day in table.dates("Timestamp")] == [4, 5, 6]
    assert table.texts("Rate us [Cost]") == ["Good", "Good", "Average"]
    with pytest.raises(EbaError, match="totals row"):
        export([*rows, ["Total", 3, 3]], "Rate us [Cost]")


def test_redcap_gives_one_row_a_record_and_keeps_who_never_came_back(export):
    wanted = ["record_id", "arm", "phq [baseline]", "phq [month_3_arm_1]", "dose [baseline 2]"]
    table = export(REDCAP, *wanted)
    assert [table.texts(name) for name in wanted] == [
        ["1", "2", "3"],
        ["0", "1", "1"],
        ["14", "15", "16"],
        ["12", "", "low"],
        ["40", "", ""],
    ]
    with pytest.raises(EbaError, match=r"(line|row) 8"):
        table.numbers("phq [month_3_arm_1]")


def test_redcap_needs_the_event_of_a_field_that_has_several(export):
    with pytest.raises(EbaError, match=r'"baseline", "month_3".*"phq \[month_3\]"'):
        export(REDCAP, "arm", "phq")
    with pytest.raises(EbaError, match='no value at "month_6"'):
        export(REDCAP, "phq [month_6]")
    with pytest.raises(EbaError, match=r"(line|row) 9.*another row for the same event"):
        export([*REDCAP, REDCAP[1]], "arm")
    assert len(export(REDCAP, "phq", "redcap_event_name")) == 7


def test_redcap_with_labels(export):
    rows = [
        [
            "Record ID",
            "Event Name",
            "Survey Timestamp",
            "Pets (choice=Cat)",
            "Complete?",
            "Mood",
            "Complete?",
        ],
        [1, "Start (Arm 1: Drug)", "2026-03-04 10:00:00", "Checked", "Complete", "", ""],
        [1, "Week 4 (Arm 1: Drug)", "", "", "", "Good", "Complete"],
        [2, "Start (Arm 1: Drug)", "[not completed]", "Unchecked", "Incomplete", "", ""],
    ]
    table = export(rows, "Pets (choice=Cat)", "Mood", "Survey Timestamp")
    assert table.flags("Pets (choice=Cat)") == [True, False]
    assert table.texts("Mood") == ["Good", ""]
    assert table.dates("Survey Timestamp") == [date(2026, 3, 4), None]


def test_columns_that_are_only_read_along_do_not_change_who_is_there(export):
    table = export(REDCAP, "arm", others=True)
    assert (table.columns, len(table)) == (["record_id", "arm"], 3)
    preview = ["2026-02-27", "2026-02-27", "Survey Preview", "R_0", "No", 1]
    assert len(export([*QUALTRICS, preview], "Q1", others=True)) == 2
