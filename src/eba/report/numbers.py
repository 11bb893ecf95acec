"""How numbers and estimates are written for people."""

from collections.abc import Callable

from eba.core.hashing import Json

Style = Callable[[float], str]
NO_INTERVAL = "none: "


def plain(number: float) -> str:
    """Two significant digits at least, so that no small number reads as zero."""
    if number == 0:
        return "0"
    if abs(number) < 0.995:
        return f"{number:.2g}"
    return f"{number:,.1f}" if abs(number) < 999.95 else f"{number:,.0f}"


def fine(number: float) -> str:
    """Three significant digits, for errors that are compared closely."""
    if abs(number) >= 99.95 or number == 0:
        return f"{number + 0.0:,.0f}"
    if 1e-6 <= abs(number) < 0.001:
        return f"{number:.6f}"
    return f"{number:#.3g}"


def fine_signed(number: float) -> str:
    return f"+{fine(number)}" if number > 0 else fine(number)


def signed(number: float) -> str:
    return f"+{plain(number)}" if number > 0 else plain(number)


def whole(number: float) -> str:
    return f"{number:+,.0f}" if number else "0"


def percent(share: float) -> str:
    if share >= 0.9995:
        return "100%" if share == 1 else ">99.9%"
    return "<0.1%" if 0 < share < 0.001 else f"{plain(100 * share)}%"


def value_of(measure: Json, style: Style = signed) -> str:
    return str(measure["status"]) if measure["value"] is None else style(measure["value"])


def interval_of(measure: Json, style: Style = signed) -> str:
    """The interval; failing that the bounds that missing data leave, or the reason for neither."""
    if measure.get("low") is not None:
        return f"{style(measure['low'])} to {style(measure['high'])}"
    if bounds := measure.get("bounds"):
        return f"none; worst case {style(bounds[0])}, best {style(bounds[1])}"
    return f"{'' if measure['value'] is None else NO_INTERVAL}{measure['reason']}"


def with_interval(measure: Json, style: Style = signed) -> str:
    if measure.get("low") is None:
        return value_of(measure, style)
    return f"{value_of(measure, style)} ({interval_of(measure, style)})"


def in_sentence(measure: Json, style: Style = signed) -> str:
    """For prose, where no column says what the brackets hold."""
    if measure["value"] is None:
        return value_of(measure)
    span = f"95% interval {interval_of(measure, style)}" if measure.get("low") is not None else ""
    return f"{value_of(measure, style)} ({span or 'no interval'})"


def cells(measure: Json, style: Style = signed) -> tuple[str, str]:
    return value_of(measure, style), interval_of(measure, style)
