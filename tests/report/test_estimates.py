from eba.core.estimate import Estimate, NotMeasured
from eba.report.estimates import Figure, Number, table
from eba.report.numbers import percent

HALF = Estimate(value=0.5, low=0.25, high=0.75, n=20, method="t")


def test_an_estimate_gets_a_column_for_its_interval_and_numbers_align_right():
    rows = [
        ("a", 1200, HALF, Number("3 s")),
        ("b", 0, NotMeasured("no rows"), ""),
        ("c", 7, Figure(HALF, percent), ""),
    ]
    made = table("Results", ("Group", "Rows", "Mean", "Time"), rows)
    assert made.columns == ("Group", "Rows", "Mean", "95% interval", "Time")
    assert made.rows == [
        ("a", "1,200", "+0.5", "+0.25 to +0.75", "3 s"),
        ("b", "0", "NOT_MEASURED", "no rows", ""),
        ("c", "7", "50.0%", "25.0% to 75.0%", ""),
    ]
    assert made.numeric == (1, 2, 4)


def test_a_table_without_rows_keeps_its_headings():
    assert table("Results", ("Group", "Mean"), []).columns == ("Group", "Mean")
