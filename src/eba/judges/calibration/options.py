"""The options of `eba judge calibrate`, and the settings that are made from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import FRAME, RESULT, AllowMissing, Argument, Option
from eba.files.decoding import quoted
from eba.judges.options import ClusteredTableOptions

MARGIN = 0.15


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
                f"{flag('positive')} is for text labels and {flag('positive_from')} for numbers",
                remedy="Give one of them.",
            )
        _require_finite("positive_from", self.positive_from)
        if self.scale and not -math.inf < self.scale[0] < self.scale[1] < math.inf:
            raise EbaError(
                f"{flag('scale')} runs from {self.scale[0]:g} to {self.scale[1]:g}",
                remedy="Give the lowest score first. "
                f"If low means yes, add {flag('lower_is_positive')}.",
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
                remedy = "Give a share from 0 to 1, such as 0.8."
                raise EbaError(f"{flag(f'min_{name}')} is {least:g}", remedy=remedy)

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
        _require_finite("threshold", self.threshold)


class CalibrateOptions(ClusteredTableOptions):
    table: Annotated[Path, Argument("A table with one row for each item.", "FILE", form=FRAME)]
    human: Annotated[str | None, Option("People's labels. A blank is unlabelled.", "COL")] = None
    judge: Annotated[Sequence[str], Option("A judge's scores. A blank is a failure.", "COL")] = ()
    positive_from: Annotated[
        float | None, Option("For ratings: X or more is a positive label.")
    ] = None
    positive: Annotated[Sequence[str], Option("For text: a positive label.", "VALUE")] = ()
    lower_is_positive: Annotated[bool, Option("Low scores mean a positive label.")] = False
    scale: Annotated[
        tuple[float, float] | None, Option("The scores' range, if it is not 0 to 1.", "LOW HIGH")
    ] = None
    min_precision: Annotated[float | None, Option("To be met, from 0 to 1.")] = None
    min_recall: Annotated[float | None, Option("To be met, from 0 to 1.")] = None
    threshold: Annotated[float | None, Option("Test this threshold, and tune none.")] = None
    folds: Annotated[
        int | None, Option(f"For holding items out. Default: {Tuning.folds}.", least=2)
    ] = None
    seed: Annotated[
        int | None, Option(f"For the folds. Default: {Tuning.seed}.", least=0, most=2**32 - 1)
    ] = None
    subgroup: Annotated[str | None, Option("Also give results for each of its values.", "COL")] = (
        None
    )
    probability: Annotated[
        str | None,
        Option("Each item's chance of being labelled. Default: sampling_probability.", "COL"),
    ] = None
    cost: Annotated[
        Sequence[str], Option("The cost of an item. One for each judge, in order.", "COL|PRICE")
    ] = ()
    judged_by: Annotated[
        Sequence[str], Option("Who the judge is. One for each. Default: its column.", "NAME")
    ] = ()
    rubric: Annotated[
        str | None, Option("What the judge was asked. Default: column rubric.", "FILE|TEXT")
    ] = None
    check: Annotated[Path | None, Option("Test a saved calibration for drift.", "FILE")] = None
    margin: Annotated[
        float | None, Option(f"With --check: the least change that matters. Default: {MARGIN}.")
    ] = None
    allow_missing: AllowMissing = False
    out: Annotated[
        Path | None, Option("A folder for report.html and calibration.json.", "DIR", RESULT)
    ] = None

    @property
    def rule(self) -> Rule:
        return Rule(
            positive_from=self.positive_from,
            positive=tuple(self.positive),
            lower_is_positive=self.lower_is_positive,
            scale=self.scale,
        )

    @property
    def minimums(self) -> Minimums:
        return Minimums(precision=self.min_precision, recall=self.min_recall)

    @property
    def tuning(self) -> Tuning:
        return Tuning(
            minimums=self.minimums,
            folds=self.folds or Tuning.folds,
            seed=self.seed or Tuning.seed,
            threshold=self.threshold,
        )

    @property
    def judge_names(self) -> Sequence[str]:
        return self.judged_by or self.judge

    def require_columns(self) -> str:
        """Gives the column of labels. With `check`, the saved calibration may supply them first."""
        if self.human is None or not self.judge:
            human, judge = (flag(name, placeholder="COL") for name in ("human", "judge"))
            cause = "the columns of labels and of scores are not both named"
            raise EbaError(cause, remedy=f"Give {human} and {judge}.")
        for name, given in (("judged_by", self.judged_by), ("cost", self.cost)):
            if given and len(given) != len(self.judge):
                raise EbaError(
                    f"{len(given)} of {flag(name)} were given, "
                    f"and {len(self.judge)} of {flag('judge')}",
                    remedy=f"Give one {flag(name)} for each judge, in the same order.",
                )
        for names in ([self.human, *self.judge], list(self.judged_by)):
            if twice := [name for name in names if names.count(name) > 1]:
                raise EbaError(f"{quoted(twice[0])} is named twice", remedy="Name each once.")
        return self.human


def _require_finite(option: str, number: float | None) -> None:
    if number is not None and not math.isfinite(number):
        raise EbaError(f"{flag(option)} is {number}", remedy="Give a finite number.")
