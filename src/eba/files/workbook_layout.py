"""What a sheet shows that its cells' values do not: merged cells, and sums under a column."""

import re
from collections.abc import Collection, Mapping

import polars as pl

from eba.files.cells import MISSING, Origin
from eba.files.workbook_sizes import column_number

_LETTERS, _ROW = rb"\$?([A-Z]{1,3})", rb"\$?(\d{1,7})"
_MERGED = re.compile(rb'mergeCell ref="' + _LETTERS + _ROW + b":" + _LETTERS + _ROW)
_SUM_OF_OWN_COLUMN = re.compile(
    rb'c r="([A-Z]{1,3})(\d{1,7})"[^<>]*+>\s*+<(?:\w++:)?f\b[^<>]*+>[^<]{0,20}?'
    rb"\b(?:SUM|SUBTOTAL|AVERAGE|MEDIAN|COUNTA?)\((?:\d+,)?\$?\1\$?\d+:\$?\1" + _ROW + rb"\)"
)
_UNMERGE = "Unmerge the cells. Keep one row for the header, and one for each case."


def shown_rows(
    xml: bytes,
    text: pl.DataFrame,
    first_column: int,
    positions: pl.Series,
    indexes: Mapping[str, int],
    required: Collection[str],
    at: Origin,
) -> dict[str, pl.Series]:
    """For each column, the row whose value shows at each position: a merged cell's first."""
    merges = [
        (column_number(left) - first_column - 1, int(top), column_number(right), int(bottom))
        for left, top, right, bottom in _MERGED.findall(xml)
    ]
    if not merges or positions.is_empty():
        return dict.fromkeys(indexes, positions)
    ranges = pl.DataFrame(merges, ["left", "top", "right", "bottom"], orient="row").sort("top")
    ranges = ranges.filter(pl.col("top") > 0, pl.col("left") >= 0)
    row, top, left = pl.col("row"), pl.col("top"), pl.col("left")
    shown = {}
    for column, index in indexes.items():
        cells = pl.DataFrame({"row": positions, "own": text[:, index].gather(positions - 1)})
        over = ranges.filter(left <= index, pl.col("right") > first_column + index)
        cells = cells.join_asof(over, left_on="row", right_on="top")
        is_covered = (row <= pl.col("bottom")) & (pl.col("own") == "")
        # One value across columns is a heading or a remark. One from above the data is a name.
        misfits = cells.filter(is_covered, (left < index) | (top < positions[0]))
        for each in misfits.iter_rows(named=True):
            if not re.match(MISSING, text[each["top"] - 1, each["left"]]):
                other = "another column" if each["left"] < index else "the header"
                raise at.error(each["row"], f"the cell is merged with {other}", _UNMERGE, column)
        shown[column] = cells.select(pl.when(is_covered).then(top).otherwise(row)).to_series()
    is_repeat = pl.all_horizontal(shown[column] != positions for column in required or indexes)
    if len(repeats := positions.filter(pl.select(is_repeat).to_series())):
        cause = "its cells are merged with those above, so it may or may not be a case of its own"
        raise at.error(repeats[0], cause, _UNMERGE)
    return shown


def check_no_sums(xml: bytes, positions: pl.Series, columns: Collection[int], at: Origin) -> None:
    """A totals row needs no label where a formula gives it away. `columns` count from A as 1."""
    if b"f>" not in xml or positions.is_empty():
        return
    for letters, row, last_summed in _SUM_OF_OWN_COLUMN.findall(xml):
        is_read = column_number(letters) in columns and int(row) in positions
        # Excel writes a formula that was dragged along a row in its first cell only.
        if positions[0] < int(last_summed) < int(row) and (is_read or int(row) == positions[-1]):
            cause = f"the formula in {(letters + row).decode()} makes this look like a totals row"
            remedy = "Delete the row or, if it is data, paste its values in place of formulas."
            raise at.error(int(row), cause, remedy)
