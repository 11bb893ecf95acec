"""The part of an unknown track's scores that can be shown without its cases."""

from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from eba.core.estimate import Measure
from eba.core.hashing import Json

_MEASURE = TypeAdapter[Measure](Measure)


def estimates_of(scores: Json) -> dict[str, Measure]:
    """Those at the top level."""
    found = {}
    for name, value in scores.items():
        with suppress(ValidationError):
            found[name] = _MEASURE.validate_python(value)
    return found


def totals_of(scores: Json) -> Json:
    """Its top-level estimates, counts and verdict. Anything else could quote or name a case."""
    estimates = estimates_of(scores)
    return {
        name: value
        for name, value in scores.items()
        if name in estimates or isinstance(value, int) or name == "verdict"
    }
