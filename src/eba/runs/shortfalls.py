"""What a track knows of the cases that went badly, for those who want to improve the subject."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from eba.core.hashing import Json

NOT_PLAYED = ("not_played", "it was not played")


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
