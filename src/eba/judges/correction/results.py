"""The result of `eba judge correct`."""

from typing import Literal

from eba.core.estimate import Measure
from eba.core.model import Model
from eba.judges.correction.options import Sampling
from eba.report.values_read import ValuesRead


class VerdictErrors(Model):
    false_negative_rate: Measure
    false_positive_rate: Measure


class ScoreErrors(Model):
    bias: Measure
    """The judge's score minus the label."""
    mean_absolute_error: Measure


class Correction(Model):
    format: Literal[1] = 1
    kind: Literal["rate", "mean"]
    sampling: Sampling
    separate_samples: bool
    clustered_by: str | None
    complete: bool
    """Whether the three counts from `judge_failures` on are all 0."""
    labelled: int
    unlabelled: int
    left_out: int
    """The table's unlabelled rows, where a separate sample takes their place."""
    judge_failures: int
    drawn_but_not_labelled: int
    no_chance_of_a_label: int
    values_read: dict[str, ValuesRead]
    judge_alone: Measure
    labels_alone: Measure
    corrected: Measure
    judge_errors: VerdictErrors | ScoreErrors
    warnings: list[str]
