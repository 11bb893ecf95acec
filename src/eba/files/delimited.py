"""Reads CSV, TSV and their relatives.

A regular file goes to Polars' CSV reader. That pads short rows silently and cannot say which line
a row came from, so a file with titles, comments or faults is split here instead.
"""

import re
from itertools import islice
from pathlib import Path

import polars as pl

from eba.core.limits import LONGEST_TABLE_LINE, MOST_CELLS, MOST_COLUMNS, ROWS_SEARCHED
from eba.core.text import counted
from eba.files import grids, sizes
from eba.files.cells import PADDING, Cells, Column, DecimalMark, Origin, trimmed
from eba.files.grids import POSITION
from eba.files.headers import Header, Wanted, find_header, folded, locate_columns
from eba.files.survey_rows import as_respondents

_NO_DELIMITER = "\0"  # decoded text never holds one
_USUAL_DECIMAL: dict[str, DecimalMark] = {",": ".", ";": ",", " ": ".", _NO_DELIMITER: "."}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_QUOTED = r'"(?:[^"]|"")*"'
# A question's wording, or a consent form, may take many lines of a header.
_ROW = re.compile(r'(?:[^"\n]++|"[^"]*+"|")*+\n?')
_RECORD, _FIELDS = pl.col("record"), pl.col("fields")


def read_delimited(text: str, path: Path, wanted: Wanted) -> Cells:
    at = Origin(path, "line", wanted.private)
    # Files that were joined end to end have a byte-order mark before each header.
    text = text.replace("\ufeff", "")
    sizes.check_lines(text, at)
    delimiter, header = _find_layout(text, wanted)
    sizes.check_shape(text.count("\n", 0, -1), len(header.names), path)
    if len(text) > MOST_CELLS:
        sizes.check_count(text.count(delimiter), MOST_CELLS, "cells", path)
    if (grid := _plain_grid(text, delimiter, header)) is not None:
        indexes = locate_columns(
            header.names, wanted, path, "line 1", header.is_certain, header.aliases
        )
        rows = grids.data_rows(grid, header)
    else:
        indexes, rows = _read_irregular(text, delimiter, header, wanted, at)
    grids.check_only_data(rows, header, [indexes[name] for name in wanted.required], at)
    columns = {name: Column(name, at, rows[POSITION], rows[:, i]) for name, i in indexes.items()}
    return Cells(
        as_respondents(header.export, columns, indexes, rows, wanted) if header.export else columns,
        _USUAL_DECIMAL.get(delimiter),
        others=[rows[:, i] for i in range(rows.width - 1) if i not in indexes.values()],
    )


def _plain_grid(text: str, delimiter: str, header: Header) -> pl.DataFrame | None:
    """The grid of a file with no title, comments or stray quotes, whose rows are all as wide."""
    width, whole = len(header.names), pl.Series([text])
    if header.row or delimiter not in ",;\t|" or width < 2 or not header.names[-1]:
        return None
    field, is_quoted = f'(?:{_QUOTED}|[^"{delimiter}\\n]*)', '"' in text
    if is_quoted and not whole.str.contains(f"^{field}(?:[{delimiter}\\n]{field})*$").item():
        return None
    if ("#" in text or "`" in text) and whole.str.contains("(?m)^ *[#`]").item():
        return None
    # Without a last line end, Polars lets the last row have one cell too many.
    text += "" if text.endswith("\n") else "\n"
    schema = {str(index): pl.String for index in range(width)}
    try:
        grid = pl.read_csv(text.encode(), has_header=False, separator=delimiter, schema=schema)
    except pl.exceptions.PolarsError:
        return None

    def in_cells(mark: str) -> pl.Series:
        if not is_quoted:
            return pl.zeros(len(grid), pl.UInt32, eager=True)
        counts = pl.all().str.count_matches(mark, literal=True)
        return grid.select(pl.sum_horizontal(counts)).to_series()

    # Polars refuses a long row, so with these counts no row is short or was skipped.
    lines = in_cells("\n") + 1
    if text.count(delimiter) - in_cells(delimiter).sum() != len(grid) * (width - 1):
        return None
    if text.count("\n") != lines.sum():
        return None
    is_padded = is_quoted or any(each in text for each in PADDING if each not in ("\n", delimiter))
    cells = trimmed(pl.all()) if is_padded else pl.all().fill_null("")
    return grid.select(cells, (lines.cum_sum() - lines + 1).alias(POSITION)).rechunk()


def _read_irregular(
    text: str, delimiter: str, header: Header, wanted: Wanted, at: Origin
) -> tuple[dict[str, int], pl.DataFrame]:
    records = _split(text, delimiter)
    place = f"line {records[POSITION][header.row]}"
    indexes = locate_columns(
        header.names, wanted, at.file, place, header.is_certain, header.aliases
    )

    width = max(index + 1 for index, name in enumerate(header.names) if name)
    required = [indexes[name] for name in wanted.required]
    records = _without_comments(records, header, at)
    if delimiter == "," and width == len(header.names):
        records = _rejoin_last_column(records, width)
    grid = records.select(
        *(_cell(_FIELDS.list.get(i, null_on_oob=True)).alias(str(i)) for i in range(width)),
        POSITION,
    )
    grids.check_rows_above(grid, header.row, required, indexes.values(), at)
    rows = grids.data_rows(grid, header)
    if '"' in text:
        _check_quotes(records.slice(header.row), at)
    _check_widths(records, rows[POSITION], header, width, at)
    return indexes, rows


def _find_layout(text: str, wanted: Wanted) -> tuple[str, Header]:
    """The delimiter is the one under which a row has the wanted names."""
    start = "".join(
        each[0] for each in islice(_ROW.finditer(text, 0, LONGEST_TABLE_LINE), ROWS_SEARCHED)
    )

    def layout(delimiter: str) -> tuple[str, Header]:
        # One more than the limit is enough to show that a header is past it.
        fields = _FIELDS.list.head(MOST_COLUMNS + 1).list.eval(_cell(pl.element()))
        rows = _split(start, delimiter).select(fields)
        return delimiter, find_header(rows.to_series().to_list(), wanted)

    declared = _SEP_LINE.match(start)
    # On a tie the first wins, so a file with one column is not split at its decimal commas.
    delimiters = [_NO_DELIMITER, *(declared[1] if declared else ""), ",", ";", "\t", "|"]
    best = max(map(layout, delimiters), key=lambda pair: (*pair[1].likeness, len(pair[1].names)))
    # Spaces come last, because they would also split a title that mentions the columns.
    if not best[1].found and (spaced := layout(" "))[1].found:
        return spaced
    return best


def _split(text: str, delimiter: str) -> pl.DataFrame:
    """Each record with its fields, still in their quotes, and the line that it starts on."""
    if delimiter == " ":
        text = re.sub(r"(?m)^ +|(?<! ) ++$", "", text)
    elif '"' not in text:
        lines = pl.Series("record", [text]).str.split("\n").explode().to_frame()
        return lines.with_columns(fields=_RECORD.str.split(delimiter)).with_row_index(POSITION, 1)

    mark = f"\\x{{{ord(delimiter):x}}}"
    gap, padding = (" +", "") if delimiter == " " else (mark, " *")
    # A quote counts only around a whole field, so the one in 5" is an ordinary character.
    field = f"(?:{padding}{_QUOTED}{padding}|[^{mark}\\n]*)"
    records = pl.Series("record", [text + "\n"]).str.extract_all(f"{field}(?:{gap}{field})*\\n")
    line_count = _RECORD.str.count_matches("\n", literal=True)
    fields = (_RECORD.str.strip_suffix("\n") + delimiter).str.extract_all(field + gap)
    return (
        records.explode()
        .to_frame()
        .with_columns(
            (line_count.cum_sum() - line_count + 1).alias(POSITION),
            fields=fields.list.eval(pl.element().str.strip_suffix(delimiter)),
        )
    )


def _cell(field: pl.Expr) -> pl.Expr:
    text = trimmed(field)
    inside = text.str.strip_prefix('"').str.strip_suffix('"')
    unquoted = trimmed(inside.str.replace_all('""', '"', literal=True))
    return (
        pl.when(text.str.starts_with('"') & text.str.ends_with('"')).then(unquoted).otherwise(text)
    )


def _without_comments(records: pl.DataFrame, header: Header, at: Origin) -> pl.DataFrame:
    """A line that starts with # is a comment, unless it could as well be a row with id #12."""
    is_below = pl.int_range(pl.len()) > header.row
    is_comment = is_below & _RECORD.str.contains(r"^ *(#+(\s|$)|```\w*\s*$)")
    _check_comments(records.filter(is_comment), header, at)
    records = records.filter(~is_comment)
    has_hash = _RECORD.str.starts_with("#") & ~_RECORD.str.starts_with("#N/A")
    is_like_row = (_FIELDS.list.len() >= len(header.names)) & _RECORD.str.contains(r"\w")
    rows = records.filter(is_below & is_like_row)
    ambiguous = rows.filter(has_hash)
    if ambiguous.is_empty():
        return records.filter(~(is_below & has_hash))
    if len(ambiguous) < len(rows):
        raise at.error(
            ambiguous[POSITION][0],
            "starts with #, so it could be a comment or a row",
            "Put a space after the # of a comment, or quotes around the first cell of a row.",
        )
    return records


def _check_comments(comments: pl.DataFrame, header: Header, at: Origin) -> None:
    """A row may have the id "# 12". Unlike prose, it has no space after its delimiters."""
    for position, fields in comments.select(POSITION, _FIELDS).iter_rows():
        rest = fields[1:]
        is_prose = any(field.startswith(" ") for field in rest)
        is_header = list(map(folded, fields)) == list(map(folded, header.names))
        if len(fields) == len(header.names) and any(rest) and not (is_prose or is_header):
            raise at.error(
                position,
                "starts with #, but has a cell for each column, so it could be a comment or a row",
                "Delete it or, if it is a row, put quotes around its first cell.",
            )


def _rejoin_last_column(records: pl.DataFrame, width: int) -> pl.DataFrame:
    """Mend a row whose only fault is the commas of unquoted prose in its last column.

    Such commas, and no others in the row, have a space after them. A row with a comma between two
    digits is left to be refused, since that may be a decimal comma.
    """
    is_long = _FIELDS.list.len() > width
    if not records.select(is_long.any()).item():
        return records
    last = _FIELDS.list.slice(width - 1).list.join(",")
    is_spaced = _FIELDS.list.eval(pl.element().str.starts_with(" "))
    is_prose = (
        is_long
        & last.str.contains(r'^[^",]*\pL[^",]*(, [^",]*[^",\s][^",]*)+$')
        & ~is_spaced.list.head(width).list.any()
        & ~_RECORD.str.contains(r"\d,\d")
    )
    joined = _FIELDS.list.head(width - 1).list.concat(last)
    return records.with_columns(fields=pl.when(is_prose).then(joined).otherwise(_FIELDS))


def _check_quotes(records: pl.DataFrame, at: Origin) -> None:
    field = pl.element().str.strip_chars_start(" ")
    is_open = field.str.starts_with('"') & (field.str.count_matches('"', literal=True) % 2 == 1)
    unclosed = records.filter(_FIELDS.list.eval(is_open).list.any())
    if not unclosed.is_empty():
        raise at.error(
            unclosed[POSITION][0],
            "a quoted cell is not closed properly",
            'End the cell with a quote, and write any quote inside it as "".',
        )


def _check_widths(
    records: pl.DataFrame, data_lines: pl.Series, header: Header, named: int, at: Origin
) -> None:
    """Refuse a row whose cells may have slipped into the wrong columns.

    Delimiters at the end of a row are harmless only if every row has them: in a single row, they
    are also what an unquoted 1,5 before an empty last cell looks like.
    """
    rows = records.slice(header.row + 1).select(
        POSITION,
        width=_FIELDS.list.len(),
        overflows=_FIELDS.list.slice(named).list.join("").str.contains(r'[^\s"]'),
    )
    # A row with values only beyond the named columns was dropped as empty, so it is kept here.
    data = data_lines.to_frame().with_columns(is_data=True)
    rows = rows.join(data, on=POSITION, how="left").filter(pl.col("is_data") | pl.col("overflows"))
    sound = rows.filter((pl.col("width") >= named) & ~pl.col("overflows"))
    expected = len(header.names)
    if expected not in sound["width"]:
        expected = min(sound["width"].mode(), default=expected)
    ragged = rows.filter((pl.col("width") != expected) | pl.col("overflows")).sort(POSITION)
    if not ragged.is_empty():
        count = counted(ragged["width"][0], "cell")
        model = "the header has" if expected == len(header.names) else "other rows have"
        cause = f"has {count}, but {model} {expected}"
        raise at.error(
            ragged[POSITION][0],
            "has a value beyond the last named column" if ragged["width"][0] == expected else cause,
            "Give every row one cell for each column, put quotes around a cell that holds the "
            "delimiter, and delete what is not data.",
        )
