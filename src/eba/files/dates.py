"""Turns a column into dates, and infers from the file whether the day or the month is first."""

import re
from collections.abc import Collection

import polars as pl

from eba.core.flags import flag
from eba.files.cells import MISSING, Cells, Column, DateOrder

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
YEARS = range(1600, 2200)
"""Other numbers of four digits are more likely codes than years."""
SHORT_YEARS = range(1970, 2040)
"""What two digits may stand for. 55 could be 1955 as well as 2055."""

_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_TIME = (
    r"(t|,? |,? at )\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)? ?(z|utc|[a-z]{2,4}t)?"
    r"([-+]\d\d?(:?\d\d)?)?$"
)
_ANY_ORDER = r"^\d\d?([-/.]) ?\d\d?[-/.] ?(\d\d|\d{4})$"
# For each shape, its format in each order, or in all. The parts are then joined by spaces.
_FORMATS: dict[str, tuple[str | None, ...]] = {
    r"\d{4}": ("%Y",),
    r"\d{8}": ("%Y%m%d",),
    r"\d{4} \d\d?": ("%Y %m",),
    r"\d\d? \d{4}": ("%m %Y",),
    r"\d{4} \d\d? \d\d?": ("%Y %m %d",),
    r"\d\d? \d\d? \d{4}": ("%d %m %Y", "%m %d %Y", None),
    r"\d \d\d? \d\d": ("%d %m %y", "%m %d %y", None),
    r"\d\d \d\d? \d\d": ("%d %m %y", "%m %d %y", "%y %m %d"),
    r"[a-z]+ \d{4}": ("%B %Y",),
    r"\d{4} [a-z]+ \d\d?": ("%Y %B %d",),
    r"[a-z]+ \d\d? \d{4}": ("%B %d %Y",),
    r"\d\d? [a-z]+ \d{4}": ("%d %B %Y",),
    # 28-Jun-19 is how spreadsheets write a date in every country.
    r"\d\d? [a-z]+ \d\d": ("%d %B %y", "%d %B %y", None),
}
_WRITE_ISO = "Write it as 2026-03-04, or leave the cell empty if it is unknown."


def parse_dates(column: Column, cells: Cells, order: DateOrder | None) -> pl.Series:
    """The day as it was written: a time of day and its zone are left out, not converted."""
    readings, is_filled = _read_in_each_order(column.text), ~column.text.str.contains(MISSING)
    is_unread = is_filled & readings.select(pl.coalesce(ORDERS).is_null()).to_series()
    if is_unread.any() and re.fullmatch(r"\d{5}([.,]\d+)?", column.text.filter(is_unread)[0]):
        cause = "{} is not a date, but may be a spreadsheet's count of days"
        column.refuse(is_unread, cause, "Format the column as dates, and save the file again.")
    column.refuse(is_unread, "{} is not a date", _WRITE_ISO)
    order = order or _infer_order(column, cells, readings, is_filled)
    days = readings[order]
    column.refuse(
        is_filled & days.is_null(),
        f"{{}} is not a date in the order {order}",
        f"Correct the cell, or change {flag('dates')}.",
    )
    column.refuse(
        readings["is_short"] & ~days.dt.year().is_in(SHORT_YEARS),
        "{} has a year of two digits, which could be in either century",
        "Write the year in full.",
    )
    return days


def _read_in_each_order(text: pl.Series) -> pl.DataFrame:
    """For each cell, the day that it names under each order, and the separator of its parts."""
    distinct = text.unique()
    days = distinct.str.to_lowercase().str.replace_all(r"\s+", " ").str.replace(_WEEKDAY, "")
    days = days.str.replace(_TIME, "")
    day, parts = pl.col("day"), pl.col("parts")
    words = day.str.replace(r"^(\d{4})\.0$", "$1").str.replace(r"(\d)(?:st|nd|rd|th)(.)", "$1$2")
    words = words.str.replace(r"sept\b", "sep").str.extract_all(r"[0-9]+|[^-/., 0-9]+")
    is_number = day.str.contains(r"^-|^\d*[.,]\d*[1-9]\d*$")  # 2019.5 is not May.
    frame = (
        days.unique()
        .to_frame("day")
        .with_columns(parts=pl.when(~is_number).then(words.list.join(" ")))
    )
    readings = frame.select(
        day,
        *(_day(parts, frame["parts"], index).alias(each) for index, each in enumerate(ORDERS)),
        separator=day.str.extract(_ANY_ORDER),
        is_short=~day.str.contains(r"\d{4}"),
    )
    readings = pl.DataFrame({"text": distinct, "day": days}).join(readings, on="day")
    return text.to_frame("text").join(readings, on="text", how="left", maintain_order="left")


def _day(parts: pl.Expr, present: pl.Series, order: int) -> pl.Expr:
    days = [pl.lit(None, pl.Date)]
    for shape, formats in _FORMATS.items():
        if (form := formats[order % len(formats)]) and present.str.contains(f"^{shape}$").any():
            lacking = [part for part in (" %m", " %d") if part[1:] not in form.replace("B", "m")]
            read = (parts + " 1" * len(lacking)).str.to_date(form + "".join(lacking), strict=False)
            is_sound = parts.str.contains(f"^{shape}$") & read.dt.year().is_in(YEARS)
            days.append(pl.when(is_sound).then(read))
    return pl.coalesce(days)


def _infer_order(
    column: Column, cells: Cells, readings: pl.DataFrame, is_filled: pl.Series
) -> DateOrder:
    _refuse_half_converted(column, readings)
    if not (orders := _shared_orders(readings.filter(is_filled))):
        usual = min(ORDERS, key=lambda each: readings[each].null_count())
        cause = "{} has day and month in another order than the column's other dates"
        remedy = "Write all of the column's dates in one way."
        column.refuse(is_filled & readings[usual].is_null(), cause, remedy)
    if _is_ambiguous(readings, orders).any():
        orders = (orders & _orders_elsewhere(column, cells, _separators(readings))) or orders
    options = " or ".join(flag("dates", each) for each in ORDERS if each in orders)
    column.refuse(
        _is_ambiguous(readings, orders),
        "{} does not show which part is the day, and no other date in the file settles it",
        f"Give the order of day, month and year, with {options}.",
    )
    return min(orders)


def _shared_orders(readings: pl.DataFrame) -> set[DateOrder]:
    return {order for order in ORDERS if not readings[order].has_nulls()}


def _is_ambiguous(readings: pl.DataFrame, orders: Collection[DateOrder]) -> pl.Series:
    return readings.select(pl.min_horizontal(orders) != pl.max_horizontal(orders)).to_series()


def _separators(readings: pl.DataFrame) -> set[str]:
    return set(readings["separator"].drop_nulls().unique())


def _orders_elsewhere(column: Column, cells: Cells, separators: set[str]) -> set[DateOrder]:
    """The orders that fit all other columns of dates that are written with the same separator."""
    orders = set(ORDERS)
    read = [other.text for other in cells.columns.values() if other is not column]
    for other in (*read, *cells.others):
        if not other.str.contains(r"\d[-/.] ?\d\d?[-/.] ?\d").any():
            continue
        readings = _read_in_each_order(other.filter(~other.str.contains(MISSING)))
        if (
            _separators(readings) == separators
            and not readings.select(pl.coalesce(ORDERS)).to_series().has_nulls()
        ):
            orders &= _shared_orders(readings)
    return orders


def _refuse_half_converted(column: Column, readings: pl.DataFrame) -> None:
    """A spreadsheet in another locale swaps day and month where it can. The rest stay text."""
    is_written = readings["separator"].is_not_null()
    stored = readings["ymd"].filter(column.text.str.contains(r"^\d{4}-.* 00:00:00$"))
    swappable = stored.filter(stored.dt.day() != stored.dt.month())
    fits_both = is_written & readings["dmy"].is_not_null() & readings["mdy"].is_not_null()
    if len(swappable) and (stored.dt.day() <= 12).all() and not fits_both.any():
        example = "" if column.origin.private else f' such as "{swappable[0]}"'
        column.refuse(
            is_written,
            f"{{}} is text among dates{example}, whose day and month "
            "the spreadsheet may have swapped",
            "Import the original again with the right order of day and month.",
        )
