"""The options of `eba judge calibrate`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import FRAME, RESULT, AllowMissing, Argument, Option, Options
from eba.files.decoding import quoted
from eba.judges.options import ClusteredTableOptions

FOLDS = 5
MARGIN = 0.15


class Rule(Options):
    """How labels and scores are read. A saved calibration keeps it."""

    positive_from: Annotated[
        float | None, Option("For ratings: X or more is a positive label.")
    ] = None
    positive: Annotated[Sequence[str], Option("For text: a positive label.", "VALUE")] = ()
    lower_is_positive: Annotated[bool, Option("Low scores mean a positive label.")] = False
    scale: Annotated[
        tuple[float, float] | None, Option("The scores' range, if it is not 0 to 1.", "LOW HIGH")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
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


class Tuning(Options):
    """How a threshold is chosen. The defaults are None, so that a check can refuse any value."""

    min_precision: Annotated[float | None, Option("To be met, from 0 to 1.")] = None
    min_recall: Annotated[float | None, Option("To be met, from 0 to 1.")] = None
    threshold: Annotated[float | None, Option("Test this threshold, and tune none.")] = None
    folds: Annotated[int | None, Option(f"For holding items out. Default: {FOLDS}.", least=2)] = (
        None
    )
    seed: Annotated[int | None, Option("For the folds. Default: 0.", least=0, most=2**32 - 1)] = (
        None
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, least in self.minimums.items():
            if not 0 <= least <= 1:
                remedy = "Give a share from 0 to 1, such as 0.8."
                raise EbaError(f"{flag(f'min_{name}')} is {least:g}", remedy=remedy)
        _require_finite("threshold", self.threshold)

    @property
    def minimums(self) -> dict[str, float]:
        both = {"precision": self.min_precision, "recall": self.min_recall}
        return {name: least for name, least in both.items() if least is not None}

    @property
    def fold_count(self) -> int:
        return self.folds or FOLDS


class _Others(ClusteredTableOptions):
    """A base of their own, so that the help lists them after the rule and the tuning."""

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


class CalibrateOptions(Rule, Tuning, _Others):
    table: Annotated[Path, Argument("A table with one row for each item.", "FILE", form=FRAME)]
    human: Annotated[str | None, Option("People's labels. A blank is unlabelled.", "COL")] = None
    judge: Annotated[Sequence[str], Option("A judge's scores. A blank is a failure.", "COL")] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.check is None and self.margin is not None:
            remedy = f"Leave it out, or add {flag('check')}."
            raise EbaError(f"{flag('margin')} is for {flag('check')}", remedy=remedy)
        if self.check and (self.threshold, self.folds, self.seed) != (None, None, None):
            raise EbaError(
                f"{flag('check')} uses the saved threshold, and tunes nothing",
                remedy=f"Leave out {flag('threshold')}, {flag('folds')} and {flag('seed')}.",
            )
        if self.margin is not None and not 0 < self.margin < 1:
            remedy = "Give a share between 0 and 1."
            raise EbaError(f"{flag('margin')} is {self.margin:g}", remedy=remedy)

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
