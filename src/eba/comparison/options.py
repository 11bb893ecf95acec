"""The options by which a comparison is judged."""

from collections.abc import Mapping
from typing import Annotated, Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import Form, Option, Options, listed

FailOn = Literal["worse", "possible-loss", "inconclusive"]


def _by_metric(given: object) -> object:
    from eba.comparison.verdicts import ALL

    if isinstance(given, Mapping):
        return dict(given)
    margins = {}
    for pair in map(str, listed(given)):
        name, equals, number = pair.rpartition("=")
        try:
            margins[name if equals else ALL] = float(number)
        except ValueError:
            remedy = "Write it as 5, or as settlement=5."
            raise EbaError(f"{flag('margin', pair)} holds no number", remedy=remedy) from None
    return margins


Margins = Annotated[
    Mapping[str, float] | None,
    Option(
        "The smallest change that matters, in a metric's own units: for all metrics, or for those "
        "of one name, such as settlement or authority.",
        "[NAME=]X",
        form=Form(_by_metric, "float | Mapping[str, float]"),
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
