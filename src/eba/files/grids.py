"""Separates the data rows of a sheet or a delimited file from titles, totals and notes.

A grid is a frame of trimmed text, with one column for each of the file's and a last one, POSITION,
for the number that the user's editor shows beside the row.
"""

import re
from collections.abc import Collection, Sequence

import polars as pl

from eba.files.cells import MISSING, Origin
from eba.files.headers import Header
from eba.files.likely_codes import says_no_answer

POSITION = "position"
_CELLS = pl.exclude(POSITION)

_TOTAL = r"(?i)^((grand |sub[- ]?)?totals?|sum|summe|gesamt|totaal|totale|somme|suma|合计|合計)"
_AVERAGE = r"(?i)^(mean|average|avg|median|overall|all|mittelwert|moyenne)"
_THEN_NOTHING = r"\s*(\(.*\))?:?$"
_NOTE = r"(?i)^(\*|©|(notes?|sources?)\s*:|(generated|exported|printed) )"
_NUMBER_OR_DATE = re.compile(r"\W{0,2}\d[\d\W]*([eET][\d\W]+Z?)?")
_RANGE = re.compile(r"[(\[]?-?\d{1,3} ?([-\u2013/]|\.\.) ?\d+[)\]]?")
_ROWS_COMPARED = 200
_FEWEST_LABELS = 20


def check_rows_above(
    grid: pl.DataFrame, header: int, required: Collection[int], read: Collection[int], at: Origin
) -> None:
    """Sorting a file moves its header down, and the rows above must not pass for titles."""
    if header == 0:
        return
    above = grid.row(header - 1)
    cells = [above[index] for index in read]
    is_filled = all(above[index] for index in required) and 2 * cells.count("") < len(cells)
    has_number = any(re.fullmatch(r"-?\d[\d.,]*", cell) for cell in cells)
    if is_filled and has_number and not above[0].startswith("#"):
        raise at.error(
            grid[POSITION][header - 1],
            "this row looks like data, but stands above the header",
            "Move the header above the data, or put an empty row between a title and the header.",
        )


def data_rows(grid: pl.DataFrame, header: Header) -> pl.DataFrame:
    """The rows under the header, without empty rows, comments and repeats of the header."""
    names = grid.drop(POSITION).row(header.row)
    filled = pl.sum_horizontal(_CELLS != "")
    is_comment = pl.first().str.starts_with("# ") & (filled == 1)
    is_header = pl.all_horizontal(
        pl.nth(index).str.to_lowercase() == name.lower() for index, name in enumerate(names)
    )
    rows = grid.slice(header.row + 1)
    for cells in header.export.subheaders if header.export else ():
        same = (pl.nth(index) == cell for index, cell in enumerate(cells[: len(names)]))
        rows = rows.filter(~pl.all_horizontal(same))
    # Most files have none of these, which their first column is enough to show.
    first = pl.first()
    may_be = (first == "") | first.str.starts_with("# ")
    may_be |= first.str.to_lowercase() == names[0].lower()
    if not rows.select(may_be.any()).item():
        return rows
    return rows.filter((filled > 0) & ~is_comment & ~is_header)


def check_only_data(
    rows: pl.DataFrame, header: Header, required: Collection[int], at: Origin
) -> None:
    """Refuse a totals row, a footnote or a second header among the data."""
    # In a survey's export, "Average" and "Total" are answers.
    _check_no_totals(rows, [] if header.export else required, at)
    _check_no_footnote(rows, at)
    _check_no_second_header(rows, at)


def _check_no_second_header(rows: pl.DataFrame, at: Origin) -> None:
    """A row of units or wordings would be counted as a person who gave those answers."""
    if len(rows) < 3:
        return
    unlike = 0
    for column in rows.head(_ROWS_COMPARED).drop(POSITION):
        # The next row may belong to the header too.
        first, _, *below = column.to_list()
        if re.match(MISSING, first) or says_no_answer(first):
            continue
        below = [cell for cell in below if not re.match(MISSING, cell)]
        if first in below or (_is_amount(first) and any(map(_is_amount, below))):
            return
        unlike += _are_all_of_a_kind(below)
    # One odd cell among others is more likely a typo, or a rare answer.
    if unlike > 1:
        raise at.error(
            rows[POSITION][0],
            "this row looks like units or a second header: it is unlike the rows below",
            "Delete it or, if it is data, move it down the table.",
        )


def _is_amount(cell: str) -> bool:
    """A range such as 1-5 or 0/1 describes a scale."""
    return bool(_NUMBER_OR_DATE.fullmatch(cell)) and not _RANGE.fullmatch(cell)


def _are_all_of_a_kind(cells: Sequence[str]) -> bool:
    """Amounts, or a few labels that recur."""
    if cells and 10 * sum(map(_is_amount, cells)) >= 9 * len(cells):
        return True
    return len(cells) >= max(_FEWEST_LABELS, 5 * len(set(cells)))


def _check_no_totals(rows: pl.DataFrame, wanted: Collection[int], at: Origin) -> None:
    """A row that sums up the others would be counted as one more case."""
    needed = [pl.nth(index) for index in wanted]
    first_filled = pl.coalesce(pl.when(c != "").then(c) for c in map(pl.col, rows.columns[:-1]))
    is_last = pl.col(POSITION) == pl.col(POSITION).max()
    for is_needed, text in [(False, first_filled), *((True, text) for text in needed)]:
        words = rows.select(POSITION, last=is_last, word=text).filter(
            pl.col("word").str.contains(f"(?:{_TOTAL}|{_AVERAGE}){_THEN_NOTHING}")
        )
        # A word that recurs is a category, such as the "total" scale of a questionnaire.
        is_total, is_alone = pl.col("word").str.contains(_TOTAL), pl.col("word").is_unique()
        totals = words.filter((is_total & (is_alone | is_needed)) | (is_alone & pl.col("last")))
        if not totals.is_empty():
            raise at.error(
                totals[POSITION][0],
                f"{at.quote(totals['word'][0], 'this')} looks like a totals row",
                "Delete the row or, if it is data, give it another name.",
            )


def _check_no_footnote(rows: pl.DataFrame, at: Origin) -> None:
    """A note under the table would be counted as a case whose values are missing."""
    if rows.tail(1).select((pl.sum_horizontal(_CELLS != "") > 1).any()).item():
        return
    filled = rows.select(pl.sum_horizontal(_CELLS != "")).to_series()
    fuller_rows = (filled > 1).arg_true()
    if fuller_rows.is_empty():
        return
    last_lines = rows.slice(fuller_rows[-1]).select(
        POSITION, text=pl.concat_str(_CELLS), after_gap=pl.col(POSITION).diff() > 1
    )
    is_remark = pl.col("after_gap") & pl.col("text").str.contains(r"\pL\W* \W*\pL")
    notes = last_lines.slice(1).filter(is_remark | pl.col("text").str.contains(_NOTE))
    if not notes.is_empty():
        raise at.error(
            notes[POSITION][0],
            f"{at.quote(notes['text'][0], 'this')} looks like a note under the table",
            "Delete it or, if it is data, write NA in the row's empty cells.",
        )
