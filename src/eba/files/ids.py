"""Checks columns of ids: none may be mistaken for a missing value, or have been rounded."""

import polars as pl

from eba.files.cells import MISSING, Column

_ONLY_NAMES = ["Na", "Nan", "Null"]  # No program spells a missing value like this.
_CODES = {"NA": r"^[A-Z]{2,5}$", "na": r"^[a-z]{2}$"}
# Spreadsheets show 12 digits or more in this way, and save what they show.
_SCIENTIFIC = r"^[1-9]([.,][0-9]+)?[eE]\+?(1[1-9]|[2-9][0-9])$"
_DIGITS_KEPT = 15
_ZEROS_AS_PROOF = 6
_AS_TEXT = "Export the ids again, and keep them as text in any spreadsheet."


def is_unnamed(text: pl.Series) -> pl.Series:
    """Which ids or place names are missing. Among codes such as ZA or EMEA, NA is a code too."""
    is_blank = text.str.contains(MISSING)
    if not is_blank.any():
        return is_blank
    names, others = list(_ONLY_NAMES), text.filter(~is_blank).unique()
    if not set(others.head(3).str.to_lowercase()) <= {"yes", "no"}:
        names += [name for name, shape in _CODES.items() if others.str.contains(shape).all()]
    return is_blank & ~text.is_in(names)


def check_not_rounded(column: Column) -> None:
    text, stored = column.text, column.stored
    if stored is not None and stored.dtype.is_integer():
        return
    if stored is not None and stored.dtype.is_float():
        cause = "{} is stored as a number too large to keep all its digits"
        column.refuse(stored.abs() >= column.exact_below, cause, _AS_TEXT)
    is_scientific = text.str.contains("+", literal=True)
    if is_scientific.any():
        is_scientific &= text.str.contains(_SCIENTIFIC)
        column.refuse(is_scientific, "{} is an id that a spreadsheet has rounded", _AS_TEXT)
    long = text.filter(text.str.len_bytes() > _DIGITS_KEPT)
    long = long.filter(long.str.contains(r"^[1-9][0-9]+(\.0)?$"))
    if long.is_empty():
        return
    as_floats = long.filter(long.str.ends_with(".0"))
    rounded = as_floats.filter(as_floats.cast(pl.Float64) >= 2.0**53)
    ends = long.unique().str.strip_suffix(".0").str.slice(_DIGITS_KEPT)
    if ends.str.contains("^0*$").all() and ends.str.len_bytes().sum() >= _ZEROS_AS_PROOF:
        rounded = long
    cause = f"{{}} has lost its last digits: spreadsheets keep {_DIGITS_KEPT}"
    column.refuse(text.is_in(rounded.implode()), cause, _AS_TEXT)
