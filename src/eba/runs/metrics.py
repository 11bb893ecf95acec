"""What a track measured, case by case, so that two runs can be compared in pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from eba.core.hashing import Json


@dataclass(frozen=True, slots=True)
class Reading:
    """One case in one repeat. Where it is missing, it lies between `least` and `most`."""

    case: str
    """The same in every repeat and every run. It may be secret, and is never shown."""
    cluster: str
    least: float
    most: float
    subgroups: Mapping[str, str] = field(default_factory=dict)
    weight: float = 1.0
    faults: int = 0
    """Its share of the metric's `faults`."""
    is_unchecked: bool = False
    """It was played to its end without showing the outcome, and is bounded like a missing one."""

    @property
    def is_missing(self) -> bool:
        return self.least != self.most


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One quantity by which runs are compared, with a reading for every planned case."""

    name: str
    """Unique among all tracks, as TRACK.NAME."""
    better: Literal["higher", "lower"]
    widest: float
    """The most by which two subjects can differ in any possible case."""
    margin: float
    """The smallest change that matters, unless the user names another."""
    readings: Sequence[Reading]
    evaluator: Json
    """All that must be the same in two runs for them to be compared."""
    situations: int
    """The --situations that gives these cases."""
    options: Sequence[tuple[str, str]] = ()
    """The other options of `eba run` that are needed for the same cases."""
    available: int | None = None
    """The largest --situations that there are cases for, where that is known."""
    caveat: str | None = None
    faults: tuple[int, int] | None = None
    """Invalid and late answers, and all answers, where a fault scores as doing nothing does."""
    counts_toward_score: bool = True
    is_optional: bool = False
    """Whether a subject that never answers this part has no such metric."""
