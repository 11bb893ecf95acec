"""How numbers are written for people."""

from collections.abc import Callable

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
