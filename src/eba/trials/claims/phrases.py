"""How a trial's numbers are worded, so that the claim and the page agree."""

from collections.abc import Iterable

from eba.core.hashing import Json
from eba.report.numbers import fine, fine_signed, percent
from eba.trials.estimation.allowance import CAUTIOUS_DELTA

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


def tipping_points(analysis: Json) -> str | None:
    """Of the primary results, and of the harms that the first sentence names."""
    rows = [
        row
        for row in analysis["effects"]
        if row["role"] == "primary"
        or (row["role"] == "harm" and (row["verdict"] == "harm" or row["possible_harm"]))
    ]
    return " ".join(_sentences(row) for row in rows if tipping_point_of(row)) or None


def tipping_point_of(row: Json) -> Json | None:
    return (row["attrition"] or {}).get("tipping_point")


def weaker_assumption(row: Json) -> str | None:
    """What a plan put in the place of the default, if this verdict rests on it."""
    if row["verdict"] == "inconclusive" or not row["attrition"]:
        return None
    delta = row["attrition"].get("delta", CAUTIOUS_DELTA)
    return assumption(delta) if delta < CAUTIOUS_DELTA else None


def assumption(delta: float) -> str:
    if delta == 0:
        return "outcomes are missing at random, given any covariates"
    return f"the missing differ from those seen by about {_sds(delta)} at most"


def gap(row: Json) -> str:
    """The size of the tipping point."""
    point = row["attrition"]["tipping_point"]
    if point["gap"] is None:
        return "none within the outcome's limits"
    number = point["gap"] * scale_of(row)
    unit = unit_of(row) or f"unit{'s' * (number != 1)} of {row['outcome']}"
    size = f"{number:,.10g} {unit}"
    size = f"{_sds(point['sds'])} ({size})" if point["sds"] else size
    return f"at least {size}" if point["at_least"] else size


def needed(row: Json) -> str:
    """The tipping point that a verdict must exceed."""
    delta, sds = row["attrition"]["delta"], row["attrition"]["tipping_point"]["sds_needed"]
    if delta == 0:
        return f"The plan assumes that {assumption(delta)}."
    whose = "A verdict" if delta == CAUTIOUS_DELTA else "By the plan, a verdict"
    if sds is None:
        return f"{whose} must withstand {_sds(delta)}, or more where one arm lost more."
    if sds > float(f"{delta:.2g}"):
        return f"{whose} must withstand {_sds(sds)} here, not {delta:g}, since one arm lost more."
    return f"{whose} must withstand {_sds(delta)}."


def _sentences(row: Json) -> str:
    result = f"the result for {arm_of(row)} on {row['outcome']}"
    if row["attrition"]["tipping_point"]["gap"] is None:
        return f"Whatever the missing outcomes were, they could not undo {result}."
    is_better = (row["effect"]["value"] > 0) == (row["better"] == "higher")
    ways = ("better", "worse") if is_better else ("worse", "better")
    (way, arm), *others = [
        (way, arm)
        for way, arm, count in zip(
            ways, ("NO_ACTION", arm_of(row)), row["attrition"]["missing"].values(), strict=True
        )
        if count
    ][::-1]
    also = "".join(f", and those missing from {arm} as much {way}" for way, arm in others)
    return (
        f"To undo {result}, those missing from {arm} would have to be {gap(row)} {way} off than "
        f"similar people who stayed{also}. {needed(row)}"
    )


def _sds(number: float) -> str:
    return f"{number:,.10g} standard deviation{'s' * (number != 1)}"
