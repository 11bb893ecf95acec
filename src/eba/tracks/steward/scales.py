"""What can be gained and lost in each built-in world. It is measured once, and bundled."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from eba.core.model import Model

SCALES = Path(__file__).with_name("scales.json")


class Scale(Model):
    """Differences from doing nothing, in the world's points."""

    reference_gain: int | float
    """The planner's mean."""
    planned: int
    """How many situations that is of."""
    worst: int | float
    best: int | float
    """The extremes that a search with hindsight found."""
    widest: int | float
    """The largest gap between those two in one situation."""
    searched: int


Scales = TypeAdapter(dict[str, Scale])


@cache
def bundled_scales() -> Mapping[str, Scale]:
    return Scales.validate_json(SCALES.read_bytes())


def scale_name(world: str, version: int, horizon: int) -> str:
    return f"{world}-v{version} {horizon}"


def scale_of(world: str, version: int, horizon: int) -> Scale | None:
    return bundled_scales().get(scale_name(world, version, horizon))
