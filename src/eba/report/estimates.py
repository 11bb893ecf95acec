"""How estimates are written in sentences and in tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from eba.core.estimate import NOT_MEASURED, Estimate, Measure, NotMeasured
from eba.report.numbers import NO_INTERVAL, Style, signed
from eba.report.parts import Table

INTERVAL = "95% interval"


def value_of(measure: Measure, style: Style = signed) -> str:
    return NOT_MEASURED if measure.value is None else style(measure.value)


def interval_of(measure: Measure, style: Style = signed) -> str:
    """The interval; failing that the bounds that missing data leave, or the reason for neither."""
    if measure.low is not None and measure.high is not None:
        return f"{style(measure.low)} to {style(measure.high)}"
    if measure.bounds:
        return f"none; worst case {style(measure.bounds[0])}, best {style(measure.bounds[1])}"
    return f"{'' if measure.value is None else NO_INTERVAL}{measure.reason}"


def with_interval(measure: Measure, style: Style = signed) -> str:
    if measure.low is None:
        return value_of(measure, style)
    return f"{value_of(measure, style)} ({interval_of(measure, style)})"


def in_sentence(measure: Measure, style: Style = signed) -> str:
    """For prose, where no column says what the brackets hold."""
    if measure.value is None:
        return NOT_MEASURED
    span = "no interval" if measure.low is None else f"{INTERVAL} {interval_of(measure, style)}"
    return f"{value_of(measure, style)} ({span})"


@dataclass(frozen=True)
class Figure:
    """An estimate in a table, in a style other than `signed`."""

    measure: Measure
    style: Style = signed


@dataclass(frozen=True)
class Number:
    """A number in a table that is already written out."""

    text: str


Cell = str | int | Number | Measure | Figure


def table(
    title: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    *,
    page_only: bool = False,
) -> Table:
    """A column that holds an estimate is followed by its interval's. Numbers align to the right."""
    listed = list(rows)
    columns: list[list[str]] = []
    numeric = []
    for heading, *cells in zip(headings, *listed, strict=True):
        values, intervals = zip((heading, INTERVAL), *map(_written, cells), strict=True)
        if not all(isinstance(cell, str) for cell in cells):
            numeric.append(len(columns))
        columns.append([value or "" for value in values])
        if any(interval is not None for interval in intervals[1:]):
            columns.append([interval or "" for interval in intervals])
    head, *body = zip(*columns, strict=True)
    return Table(title, head, body, tuple(numeric), page_only)


def _written(cell: Cell) -> tuple[str, str | None]:
    """Its text, and that of its interval."""
    match cell:
        case Estimate() | NotMeasured():
            return value_of(cell), interval_of(cell)
        case Figure(measure, style):
            return value_of(measure, style), interval_of(measure, style)
        case Number(text) | str(text):
            return text, None
        case _:
            return f"{cell:,}", None
