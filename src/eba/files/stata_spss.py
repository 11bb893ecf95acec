"""Reads Stata and SPSS files. A labelled value is its label as text, and its code as a number."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import polars as pl

from eba.core.errors import EbaError
from eba.core.extras import how_to_install
from eba.core.text import redacted_line
from eba.files.cells import MISSING, PADDING, Cells, Column, Origin
from eba.files.headers import Wanted, folded, locate_columns
from eba.files.sizes import check_shape
from eba.files.typed_formats import typed_cells, typed_column

Package = Literal["Stata", "SPSS"]

_STARTS: dict[Package, bytes] = {
    # Before Stata 13, a file starts with its format's number, its byte order, and a 1.
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "SPSS": rb"\$FL[23]",
}
# pyreadstat knows the commonest display formats only, and leaves other dates as numbers.
_DAY_FORMAT = re.compile(r"%-?t?d|([AEJS]?DATE|MOYR|QYR|WKYR)\d*$")
_MOMENT_FORMAT = re.compile(r"%-?t[cC]|(DATETIME|YMDHMS)")
_STATA_PERIOD = re.compile(r"%-?t([wmqh])")
_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}
_STATA_EPOCH = 1960


def package_of(data: bytes) -> Package | None:
    return next((package for package, start in _STARTS.items() if re.match(start, data)), None)


def read_stata_or_spss(package: Package, path: Path, wanted: Wanted) -> Cells:
    try:
        import pyreadstat
    except ImportError as error:
        raise EbaError(
            f"is in {package}'s format, which needs an extra",
            file=path,
            remedy=how_to_install("stata-spss"),
        ) from error
    read = pyreadstat.read_dta if package == "Stata" else pyreadstat.read_sav
    try:
        about = read(path, metadataonly=True, output_format="dict")[1]
        names = about.column_names
        found = {column: names[i] for column, i in locate_columns(names, wanted, path).items()}
        check_shape(about.number_rows or 0, len(found), path)
        formats = sorted(set(filter(None, about.original_variable_types.values())))
        values, about = read(
            path,
            usecols=sorted(set(found.values())),
            output_format="dict",
            extra_date_formats=list(filter(_DAY_FORMAT.match, formats)),
            extra_datetime_formats=list(filter(_MOMENT_FORMAT.match, formats)),
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as e:
        said = "" if wanted.private else f": {redacted_line(str(e))}"
        cause = f"cannot be read as a file of {package}{said}"
        raise EbaError(cause, file=path, remedy="Save or export it again.") from e
    at = Origin(path, "row", wanted.private)
    columns = [
        _column(column, at, list(values[name]), name, about) for column, name in found.items()
    ]
    return typed_cells(columns)


def _column(column: str, at: Origin, values: list[Any], name: str, about: Any) -> Column:
    values = [None if value != value else value for value in values]
    if period := _STATA_PERIOD.match(about.original_variable_types[name] or ""):
        values = [None if value is None else _period(int(value), period[1]) for value in values]
    series = pl.Series(values, strict=False)
    is_short = about.readstat_variable_types[name] == "float" and series.dtype.is_float()
    if is_short:
        # Stata shows its 4-byte 0.1 as 0.1, and widened it would be 0.10000000149.
        series = series.cast(pl.Float32).cast(pl.String).cast(pl.Float64)
    read = typed_column(column, at, pl.int_range(1, len(values) + 1, eager=True), series)
    read = replace(read, exact_below=2.0**24) if is_short else read
    read = replace(read, description=(about.column_names_to_labels.get(name) or "").strip())
    if not (labels := about.variable_value_labels.get(name)):
        return read
    shown = {
        code: labels.get(value, "").strip(PADDING) or code
        for value, code in dict(zip(values, read.text, strict=True)).items()
        if code
    }
    # Two villages may have one name. Several codes for a blank are all blanks.
    uses = Counter(map(folded, shown.values()))
    for code, label in shown.items():
        if uses[folded(label)] > 1 and label != code and not re.match(MISSING, label):
            shown[code] = f"{label} ({code})"
    text = [shown.get(code, "") for code in read.text]
    codes = series.cast(pl.Float64, strict=False)
    return replace(read, text=pl.Series(text, dtype=pl.String), stored=codes)


def _period(count: int, unit: str) -> str:
    """Stata counts these from 1960, and such a count could pass for a year."""
    years, index = divmod(count, _PERIODS_A_YEAR[unit])
    if unit == "w":
        return f"{_STATA_EPOCH + years}w{index + 1}"
    return f"{_STATA_EPOCH + years}-{index * 12 // _PERIODS_A_YEAR[unit] + 1:02}"
