import datetime
import io

import pytest
import xlsxwriter

HEADER = ["id", "score"]


def workbook(merged=(), **sheets):
    """Tables start at B3, under a title. A tuple is a formula and its saved result."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells in merged:
                sheet.merge_range(cells, "")
            if rows:
                sheet.write("B2", "Results")
            for row, cells in enumerate(rows, start=2):
                for column, cell in enumerate(cells, start=1):
                    if isinstance(cell, tuple):
                        sheet.write_formula(row, column, cell[0], None, cell[1])
                    else:
                        sheet.write(row, column, cell)
    return file.getvalue()


def test_cells_keep_their_exact_values(read):
    rows = [
        [7.0, 1e-12],
        [],
        ["007", 1.234],
        ["a", "2,5"],
        ["b", ("=NA()", "#N/A")],
        ["c", ("=1", 1)],
    ]
    expected = [("7", 1e-12), ("007", 1.234), ("a", 2.5), ("b", None), ("c", 1)]
    assert read(workbook(Data=[HEADER, *rows])) == expected


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (True, '"true" is not'),
        (datetime.date(2024, 1, 2), '"2024-01-02'),
        (("=1/0", "#DIV/0!"), '"#DIV/0!" is a spreadsheet error'),
        (("=1+1", ""), '"#UNCALCULATED!"'),
        ("1.234", '"1.234" could have'),
    ],
)
def test_a_faulty_cell_is_refused_with_its_sheet_and_row(refusal, cell, message):
    content = workbook(Data=[HEADER, ["a", 1], ["b", cell]])
    assert f'sheet "Data", row 5, column "score": {message}' in refusal(content)


def test_a_totals_row_is_refused(refusal):
    assert "row 5" in refusal(workbook(Data=[HEADER, ["a", 1], ["Total", ("=C4", 1)]]))


@pytest.mark.parametrize(
    "row", [[None, ("=AVERAGE(C4:C5)", 1.5)], ["z", 3, ("=ROUND(SUM($D$4:$D$5),1)", 0)]]
)
def test_a_totals_row_is_known_by_its_formula(refusal, row):
    said = refusal(workbook(Data=[HEADER, ["a", 1], ["b", 2], row]))
    assert "row 6: the formula in" in said


def test_a_formula_over_other_cells_is_data(read):
    rows = [["a", 1, 1], ["b", 2, 2], ["c", ("=SUM(D4:D5)", 3), ("=SUM(D4:D5)", 3)], ["d", 4]]
    assert read(workbook(Data=[HEADER, *rows])) == [("a", 1), ("b", 2), ("c", 3), ("d", 4)]


def test_a_cell_merged_down_a_column_stands_in_each_row(read):
    rows = [["a", 1], [None, 2], ["b", 1.234], ["c"], [], ["d"], ["e", 5], []]
    content = workbook(["B2:C2", "B4:B5", "C6:C8", "B10:B11", "C10:C11"], Data=[HEADER, *rows])
    assert read(content) == [("a", 1), ("a", 2), ("b", 1.234), ("c", 1.234), ("d", None), ("e", 5)]


@pytest.mark.parametrize(
    ("merged", "rows", "message"),
    [
        (["B4:C4"], [["Wave 2"]], 'row 4, column "score": the cell is merged with another column'),
        (
            ["B3:B4", "C3:C4"],
            [[None, None, "x"]],
            'row 4, column "id": the cell is merged with the',
        ),
        (["B4:B5", "C4:C5"], [["a", 1], [None, None, "x"]], "row 5: its cells are merged"),
    ],
)
def test_merged_cells_that_make_no_case_are_refused(refusal, merged, rows, message):
    assert message in refusal(workbook(merged, Data=[HEADER, *rows, ["z", 9]]))


def test_the_sheet_is_found_by_its_columns(read):
    assert read(workbook(Empty=[], Notes=[["id"]], Data=[HEADER, ["a", 1]])) == [("a", 1)]


def test_several_fitting_sheets_need_the_option(read, refusal):
    content = workbook(Old=[HEADER, ["a", 1]], New=[HEADER, ["a", 2]])
    assert '"Old", "New". Choose one with --sheet' in refusal(content)
    assert 'Its sheets are: "Old", "New"' in refusal(content, sheet="Newer")
    assert read(content, sheet="new") == [("a", 2)]


def test_with_no_fitting_sheet_the_likeliest_lists_its_columns(refusal):
    assert '"id", "points"' in refusal(workbook(Empty=[], Data=[["id", "points"], ["a", 1]]))


def test_an_empty_or_damaged_workbook_is_refused(refusal):
    assert "is empty" in refusal(workbook(Data=[]))
    assert "no rows" in refusal(workbook(Data=[HEADER]))
    assert "damaged" in refusal(workbook(Data=[HEADER])[:500])


def test_an_archive_that_cannot_be_unpacked_is_refused(refusal):
    content = bytearray(workbook(Data=[HEADER, ["a", 1]]))
    content[content.index(b"PK\x01\x02") + 6] = 129  # the zip version that is needed
    assert "damaged" in refusal(bytes(content))
