"""What the user asked for, checked before any file is read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.files.cells import DecimalMark
from eba.files.decoding import quoted
from eba.files.missing_codes import NO_CODES, MissingCodes


@dataclass(frozen=True, kw_only=True)
class Source:
    """A table, and which of its columns hold what."""

    file: Path
    human: str | None
    judges: Sequence[str]
    names: Sequence[str] = ()
    costs: Sequence[str] = ()
    rubric: str | None = None
    cluster: str | None = None
    subgroup: str | None = None
    probability: str | None = None
    codes: MissingCodes = NO_CODES
    decimal: DecimalMark | None = None
    sheet: str | None = None
    encoding: str | None = None

    @property
    def judge_names(self) -> Sequence[str]:
        return self.names or self.judges

    def require_complete(self) -> str:
        """Gives the column of labels."""
        if self.human is None or not self.judges:
            raise EbaError(
                "the columns of labels and of scores are not both named",
                remedy="Give --human COL and --judge COL.",
            )
        for option, given in (("--judged-by", self.names), ("--cost", self.costs)):
            if given and len(given) != len(self.judges):
                raise EbaError(
                    f"{len(given)} of {option} were given, and {len(self.judges)} of --judge",
                    remedy=f"Give one {option} for each judge, in the same order.",
                )
        for names in ([self.human, *self.judges], list(self.names)):
            if twice := [name for name in names if names.count(name) > 1]:
                raise EbaError(f"{quoted(twice[0])} is named twice", remedy="Name each once.")
        return self.human


@dataclass(frozen=True, kw_only=True)
class Rule:
    """How labels and scores are read. A saved calibration keeps it."""

    positive_from: float | None = None
    positive: tuple[str, ...] = ()
    lower_is_positive: bool = False
    scale: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.positive and self.positive_from is not None:
            raise EbaError(
                "--positive is for text labels and --positive-from for numbers",
                remedy="Give one of them.",
            )
        _require_finite("--positive-from", self.positive_from)
        if self.scale and not -math.inf < self.scale[0] < self.scale[1] < math.inf:
            raise EbaError(
                f"--scale runs from {self.scale[0]:g} to {self.scale[1]:g}",
                remedy="Give the lowest score first. If low means yes, add --lower-is-positive.",
            )

    @property
    def sign(self) -> int:
        """Scores are multiplied by this when read, so that higher always means positive."""
        return -1 if self.lower_is_positive else 1


@dataclass(frozen=True, kw_only=True)
class Minimums:
    precision: float | None = None
    recall: float | None = None

    def __post_init__(self) -> None:
        for name, least in self.given.items():
            if not 0 <= least <= 1:
                raise EbaError(
                    f"--min-{name} is {least:g}", remedy="Give a share from 0 to 1, such as 0.8."
                )

    @property
    def given(self) -> dict[str, float]:
        both = {"precision": self.precision, "recall": self.recall}
        return {name: least for name, least in both.items() if least is not None}


@dataclass(frozen=True, kw_only=True)
class Tuning:
    minimums: Minimums
    folds: int = 5
    seed: int = 0
    threshold: float | None = None
    """A fixed one, in the judge's own units."""

    def __post_init__(self) -> None:
        _require_finite("--threshold", self.threshold)


def _require_finite(option: str, number: float | None) -> None:
    if number is not None and not math.isfinite(number):
        raise EbaError(f"{option} is {number}", remedy="Give a finite number.")
