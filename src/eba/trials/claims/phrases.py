"""How a trial's numbers are worded, so that the claim and the page agree."""

from collections.abc import Iterable

from eba.core.hashing import Json
from eba.report.numbers import fine, fine_signed, percent

POINTS = "percentage points"


def scale_of(row: Json) -> int:
    """`row` is an entry of `effects`. Differences of shares are shown in percentage points."""
    return 100 if row["kind"] == "yes_no" else 1


def unit_of(row: Json) -> str:
    if row["kind"] == "yes_no":
        return POINTS
    # That is what stands for a unit which nobody gave.
    return "" if row["unit"] == f"units of {row['outcome']}" else str(row["unit"])


def amount(number: float, row: Json) -> str:
    return f"{fine_signed(number * scale_of(row))} {unit_of(row)}".rstrip()


def span(low: float, high: float, row: Json) -> str:
    return f"{fine_signed(low * scale_of(row))} to {fine_signed(high * scale_of(row))}"


def mean(number: float, row: Json) -> str:
    return percent(number) if row["kind"] == "yes_no" else fine(number)


def estimate(effect: Json, row: Json) -> str:
    if effect["value"] is None:
        return f"NOT_MEASURED ({clause(effect['reason'])})"
    if effect["low"] is None:
        return f"{amount(effect['value'], row)} (no interval: {clause(effect['reason'])})"
    interval = f"{effect['level']:.0%} interval {span(effect['low'], effect['high'], row)}"
    return f"{amount(effect['value'], row)} ({interval})"


def bounds(found: Json, row: Json) -> str:
    if found.get("lower") is None:
        return f"NOT_MEASURED ({clause(found['reason'])})"
    between = span(found["lower"], found["upper"], row)
    if found.get("low") is None:
        return between
    return f"{between} (95% interval {span(found['low'], found['high'], row)})"


def arm_of(row: Json) -> str:
    """In a sentence, an arm that is named 1 would read as a number."""
    name: str = row["arm"]
    return name if name[:1].isalpha() and len(name) > 1 else f"arm {name}"


def count(shown: int | str) -> str:
    """A suppressed count is already text."""
    return f"{shown:,}" if isinstance(shown, int) else shown


def clause(text: str) -> str:
    return text.strip().rstrip(".")


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{clause(text)[1:]}."


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
