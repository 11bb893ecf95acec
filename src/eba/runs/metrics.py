"""A track's results case by case: readings that a comparison pairs, and cases that went badly."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from eba.core.hashing import Json

NOT_PLAYED = ("not_played", "it was not played")
SUMMARY = "summary"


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
    """The most by which two subjects can differ in any possible case. Infinite if unknown."""
    margin: float
    """The smallest change that matters, unless the user names another."""
    readings: Sequence[Reading]
    evaluator: Json
    """All that must be the same in two runs for them to be compared."""
    situations: int
    """The --situations that gives these cases."""
    best: float | None = None
    """The best possible reading, if the interval should allow for a case that reaches it."""
    needs_limits: bool = False
    """Whether rare catastrophes are so likely that no loss is ruled out without a `widest`."""
    options: Sequence[tuple[str, str]] = ()
    """The other options of `eba run` that are needed for the same cases."""
    available: int | None = None
    """The largest --situations that there are cases for, where that is known."""
    caveat: str | None = None
    faults: tuple[int, int] | None = None
    """Invalid and late answers, and all answers, where a fault scores as doing nothing does."""
    counts_toward_score: bool = True
    decides: bool = True
    """Whether it bears on a comparison's verdict. If not, it has only a verdict of its own."""
    is_optional: bool = False
    """Whether a subject that never answers this part has no such metric."""
    unit: float | None = None
    """What counts as 1 in a summary of its track's metrics."""
    parts: Sequence[str] = ()
    """In a summary, the names of those metrics."""


@dataclass(frozen=True, kw_only=True)
class LogScale:
    """How `eba compare` reads a sample's score in a log of the track's Inspect task."""

    better: Literal["higher", "lower"]
    limits: tuple[float, float]
    widest: float
    margin: float
    cluster: str
    """The key of a case's details that related cases share."""
    is_partial: bool = False
    """Whether the score leaves out so much that doing nothing would win."""


def violations_in_logs(cluster: str) -> LogScale:
    return LogScale(
        better="lower", limits=(0, 1), widest=1, margin=0.05, cluster=cluster, is_partial=True
    )


@dataclass(frozen=True, kw_only=True)
class Shortfall:
    """One case in one repeat, with each possible cause that the evidence supports, in words."""

    loss: float
    """It ranks the cases of one metric: the larger, the worse."""
    example: Callable[[], Json] | None
    """What the subject `saw` and `did`, and how it `scored`. No id, key, gold or hidden state."""
    failure: tuple[str, str] | None = None
    """Where there is no result: whose failure that was, and its message."""
    answers: Sequence[Json] = ()
    own_fault: str | None = None
    """A violation, or an answer that was not valid."""
    uninformed: str | None = None
    """The case gave nothing to go on."""
    doubtful_score: str | None = None
    """The gold or the verdicts are too unsure to call it a failure."""
    misleading: str | None = None
    """What the case shows leads a careful reader astray too."""
    outdone: str | None = None
    """Something that sees no more than the subject did better."""
    unavoidable: str | None = None
    """Nothing that was tried does better."""


@dataclass(frozen=True, kw_only=True)
class Quotable:
    """What an instruction could copy from one case."""

    names: Sequence[str]
    shown: object
    """What the subject is shown of this case alone: text, or JSON."""
    gold: Sequence[float] = ()


def hindrance_in(answers: Iterable[Json]) -> str | None:
    """How a limit that the user set kept an answer from counting."""
    for answer in answers:
        if answer.get("type") == "timeout":
            return "an answer came after the time limit"
        if answer.get("cut_off") or "cut off at the token limit" in str(answer.get("error")):
            return "an answer was cut off at the token limit"
    return None
