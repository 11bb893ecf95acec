"""The options by which a comparison is judged."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal

from eba.comparison.names import ALL
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import LOGS, Form, Option, Options, listed

FailOn = Literal["worse", "possible-loss", "inconclusive"]


def _by_name(option: str, read: Callable[[str], object], example: str) -> Callable[[Any], object]:
    """For [NAME=]VALUE. In Python, a dict gives the value of each name."""

    def by_name(given: object) -> object:
        if isinstance(given, Mapping):
            return dict(given)
        values = {}
        for pair in map(str, listed(given)):
            name, equals, value = pair.rpartition("=")
            try:
                values[name if equals else ALL] = read(value)
            except ValueError:
                cause = f"{flag(option, pair)} holds no number"
                raise EbaError(cause, remedy=f"Write it as {example}.") from None
        return values

    return by_name


def _limits(given: Any) -> object:
    if isinstance(given, tuple | list) and given and not isinstance(given[0], str):
        return {ALL: given}
    return _by_name("limits", _two_numbers, "0:10, or as rating=0:10")(given)


def _two_numbers(text: str) -> tuple[float, float]:
    low, _, high = text.partition(":")
    return float(low), float(high)


Margins = Annotated[
    Mapping[str, float] | None,
    Option(
        "The smallest change that matters, in a metric's own units: for all metrics, or for those "
        "of one name, such as settlement or authority.",
        "[NAME=]X",
        form=Form(
            _by_name("margin", float, "5, or as settlement=5"), "float | Mapping[str, float]"
        ),
    ),
]


class CheckOptions(Options):
    fail_on: Annotated[
        FailOn,
        Option(
            "What exits with 1: a loss that is shown (worse); also one beyond the margin that is "
            "not ruled out (possible-loss); or every inconclusive verdict too."
        ),
    ] = "worse"
    allow_known_violations: Annotated[
        bool,
        Option("Pass a blocked AFTER if no violation is new, or more frequent than in BEFORE."),
    ] = False


class LogOptions(Options):
    score: Annotated[
        Sequence[str], Option("A scorer, or SCORER.KEY, to compare. Default: all.", section=LOGS)
    ] = ()
    better: Annotated[
        Mapping[str, Literal["higher", "lower"]] | None,
        Option(
            "Whether higher or lower is better: for all scores, or those of one name.",
            "[NAME=]higher|lower",
            LOGS,
            form=Form(_by_name("better", str, "lower"), "str | Mapping[str, str]"),
        ),
    ] = None
    limits: Annotated[
        Mapping[str, tuple[float, float]] | None,
        Option(
            "The least and the most that a score could be.",
            "[NAME=]LOW:HIGH",
            LOGS,
            form=Form(_limits, "tuple[float, float] | Mapping[str, tuple[float, float]]"),
        ),
    ] = None
    value: Annotated[
        Mapping[str, float] | None,
        Option(
            "The number that a text score counts as.",
            "TEXT=X",
            LOGS,
            form=Form(_by_name("value", float, "safe=1"), "Mapping[str, float]"),
        ),
    ] = None
    cluster: Annotated[
        str | None,
        Option(
            "The metadata that related samples share. Default: that of the task's stderr.",
            "KEY",
            LOGS,
        ),
    ] = None
    by: Annotated[Sequence[str], Option("Metadata that gives subgroups.", "KEY", LOGS)] = ()
    shared_only: Annotated[
        bool, Option("Leave out the samples that only one log planned.", section=LOGS)
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for low, high in (self.limits or {}).values():
            if not (low < high and math.isfinite(high - low)):
                cause = f"{flag('limits')} must be finite and rise, unlike {low:g} to {high:g}"
                raise EbaError(cause)
        if any(text == ALL or not math.isfinite(x) for text, x in (self.value or {}).items()):
            cause = f"{flag('value')} needs a text and a finite number"
            raise EbaError(cause, remedy="Write it as safe=1.")
