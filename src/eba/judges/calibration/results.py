"""The results of a calibration and of a check for drift.

Thresholds and scalings are in each judge's own units. Fields follow those of the last base class.
"""

from dataclasses import dataclass
from typing import Literal

from eba.core.estimate import Measure
from eba.core.model import Model
from eba.judges.calibration.options import Rule
from eba.report.values_read import ValuesRead
from eba.stats.classification import Platt

Status = Literal[
    "shown", "met", "chance", "weak threshold", "missed", "unknown", "no minimums", "no threshold"
]
Verdict = Literal["drifted", "no drift seen", "inconclusive"]


class SampleSummary(Model):
    format: Literal[1] = 1
    human: str
    rule: Rule
    rubric: str | None
    """Its digest."""
    labelled: int
    unlabelled: int
    positives: int
    negatives: int
    clusters: int | None
    weighted: bool
    values_read: dict[str, ValuesRead]
    notes: list[str]


class Baselines(Model):
    """Without a judge: calling everything positive, and always stating the base rate."""

    base_rate: Measure
    always_positive_f1: Measure
    base_rate_brier: Measure


class ConfusionCounts(Model):
    true_negatives: int
    false_positives: int
    false_negatives: int
    true_positives: int


class Subgroup(Model):
    labelled: int
    positives: int
    failures: int
    precision: Measure
    recall: Measure
    specificity: Measure
    f1: Measure
    auroc: Measure


class RocPoint(Model):
    threshold: float
    false_positive_rate: float
    recall: float


class PrecisionRecallPoint(Model):
    threshold: float
    recall: float
    precision: float


class CalibrationBin(Model):
    predicted: float
    observed: Measure


class Curves(Model):
    """Over the items that the judge scored."""

    roc: list[RocPoint]
    precision_recall: list[PrecisionRecallPoint]
    calibration_before: list[CalibrationBin]
    calibration_after: list[CalibrationBin]


class JudgeFigures(Model):
    name: str
    column: str
    scored: int
    failures: int
    counts: ConfusionCounts | None
    precision: Measure
    recall: Measure
    specificity: Measure
    f1: Measure
    kappa: Measure
    auroc: Measure
    kendall_tau: Measure
    brier_before: Measure
    brier_after: Measure
    cost: Measure
    subgroups: dict[str, Subgroup]


class MinimumCheck(Model):
    """Whether a figure, and its lower bound, meet a minimum. None means unknown."""

    minimum: float
    met: bool | None
    lower_bound_meets: bool | None


class Qualification(Model):
    name: str
    status: Status
    qualifies: bool | None
    """None if nothing was required."""
    minimums: dict[str, MinimumCheck]
    better_than_chance_shown: bool
    threshold: float | None
    fold_thresholds: list[float | None]
    platt: Platt | None


class CalibratedJudge(JudgeFigures, Qualification):
    brier_minus_base_rate: Measure
    curves: Curves


class Difference(Model):
    difference: Measure
    """The first judge's figure minus the second's."""
    better: str | None
    """A judge's name, if the interval shows which."""


class JudgePair(Model):
    first: str
    second: str
    f1: Difference
    auroc: Difference
    brier_after: Difference


class Calibration(SampleSummary):
    tuned: bool
    folds: int
    seed: int
    complete: bool
    trivial: Baselines
    judges: list[CalibratedJudge]
    pairs: list[JudgePair]


@dataclass(frozen=True)
class Reference:
    """A saved figure and its interval, at the level of the drift tests."""

    value: float
    low: float
    high: float


class DriftTest(Model):
    saved: Reference | None
    new: Measure
    change: Measure
    verdict: Verdict


class MinimumRecheck(MinimumCheck):
    broken: bool
    """Whether the whole interval lies below the minimum."""


class JudgeDrift(Model):
    name: str
    verdict: Verdict
    drift: dict[str, DriftTest]
    minimums: dict[str, MinimumRecheck]
    minimums_broken: bool
    threshold: float
    platt: Platt | None


class CheckedJudge(JudgeFigures, JudgeDrift):
    curves: Curves


class OverallDrift(Model):
    format: Literal[1] = 1
    verdict: Verdict
    minimums_broken: bool
    margin: float


class DriftCheck(SampleSummary, OverallDrift):
    complete: bool
    saved_base_rate: float
    trivial: Baselines
    judges: list[CheckedJudge]
