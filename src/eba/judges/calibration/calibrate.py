"""From a sample to each judge's threshold and held-out figures, and whether it qualifies."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from eba.core.estimate import Measure, NotMeasured
from eba.core.flags import flag
from eba.core.text import counted
from eba.judges.calibration.assessment import (
    Assessment,
    baselines_of,
    brier_difference,
    compare_in_pairs,
    curves_of,
)
from eba.judges.calibration.options import Minimums, Tuning
from eba.judges.calibration.predictions import (
    HeldOut,
    Predictions,
    can_split,
    despite_failures,
    hold_out,
)
from eba.judges.calibration.results import CalibratedJudge, Calibration, MinimumCheck, Status
from eba.judges.calibration.sample import Judge, Sample
from eba.stats.classification import ROUNDING, Platt
from eba.stats.weighted import Labelled

CLEAR_MARGIN = 1.5
"""Times a 95% margin: about three standard errors, which noise seldom reaches."""


@dataclass(frozen=True)
class Calibrated:
    assessed: Assessment
    held_out: HeldOut
    tuning: Tuning

    @property
    def threshold(self) -> float | None:
        return self._in_own_units(self.held_out.threshold)

    @property
    def platt(self) -> Platt | None:
        platt, sign = self.held_out.platt, self.assessed.sample.rule.sign
        if platt is None:
            return None
        # Rounded, because the optimiser's last digits differ between machines.
        fitted = (sign * platt.slope, platt.intercept)
        return Platt(*(float(f"{value:.9g}") + 0.0 for value in fitted))

    @property
    def checks(self) -> dict[str, MinimumCheck]:
        return against_minimums(self.assessed.measures, self.tuning.minimums)

    @cached_property
    def status(self) -> Status:
        status = _status_of(self.checks, self.threshold is not None)
        # Flagging everything meets any minimum of recall, so the minimums alone prove nothing.
        return (self._skill_in_doubt() or status) if qualifies(status) else status

    def _skill_in_doubt(self) -> Status | None:
        """Judged by intervals that allow for any outcome of its failures, accepted or not."""
        assessed = self.assessed
        if not assessed.predictions.scored.all():
            assessed = replace(assessed, allow_missing=True)
        return _status_without_skill(assessed.measures["kappa"], assessed.measures["auroc"])

    def result(self) -> CalibratedJudge:
        measures = self.assessed.measures
        return CalibratedJudge(
            **dict(self.assessed.figures()),
            status=self.status,
            qualifies=qualifies(self.status),
            minimums=self.checks,
            better_than_chance_shown=beats_chance(measures["kappa"], measures["auroc"]),
            threshold=self.threshold,
            fold_thresholds=[*map(self._in_own_units, self.held_out.fold_thresholds)],
            platt=self.platt,
            brier_minus_base_rate=self._brier_minus_base_rate(),
            curves=curves_of(self.assessed),
        )

    def _in_own_units(self, threshold: float | None) -> float | None:
        return None if threshold is None else self.assessed.sample.rule.sign * threshold + 0.0

    def _brier_minus_base_rate(self) -> Measure:
        def difference(predictions: Predictions, rows: Labelled) -> Measure:
            rates = self.held_out.base_rates
            rates = rates if len(rows) == len(rates) else rates[assessed.predictions.scored]
            return brier_difference(predictions.probabilities, rates, rows)

        assessed = self.assessed
        return assessed.no_probabilities or despite_failures(
            difference, assessed.predictions, assessed.rows, assessed.allow_missing
        )


def calibrate(sample: Sample, tuning: Tuning, allow_missing: bool) -> list[Calibrated]:
    _require_enough(sample, tuning)
    return [_calibrated(sample, judge, tuning, allow_missing) for judge in sample.judges]


def calibration_of(sample: Sample, tuning: Tuning, judges: list[Calibrated]) -> Calibration:
    return Calibration(
        **dict(sample.summary()),
        tuned=tuning.threshold is None,
        folds=tuning.folds,
        seed=tuning.seed,
        complete=sample.complete,
        trivial=baselines_of(sample.rows),
        judges=[judge.result() for judge in judges],
        pairs=compare_in_pairs([judge.assessed for judge in judges]),
    )


def _calibrated(sample: Sample, judge: Judge, tuning: Tuning, allow_missing: bool) -> Calibrated:
    fixed = None if tuning.threshold is None else sample.rule.sign * tuning.threshold
    held_out = hold_out(judge.scores, sample.rows, tuning, fixed)
    assessed = Assessment(sample, judge, held_out.predictions, allow_missing)
    if held_out.threshold is None:
        assessed = replace(
            assessed, no_verdicts=NotMeasured(_why_no_threshold(held_out, sample, tuning))
        )
    if held_out.platt is None:
        reason = f"too few items of one label were scored to fit a scaling in {tuning.folds} folds"
        assessed = replace(assessed, no_probabilities=NotMeasured(reason))
    return Calibrated(assessed, held_out, tuning)


def _why_no_threshold(held_out: HeldOut, sample: Sample, tuning: Tuning) -> str:
    if (cut := held_out.nearest) is None:
        return (
            f"too few items of one label were scored to choose a threshold in {tuning.folds} folds"
        )
    return (
        "no threshold that tells items apart meets the minimums; the nearest is "
        f"{sample.rule.sign * cut.threshold + 0.0:.10g}, with precision {cut.precision:.3f} and "
        f"recall {cut.recall:.3f} on these items"
    )


def _require_enough(sample: Sample, tuning: Tuning) -> None:
    rows = sample.rows
    if rows.labels.all() or not rows.labels.any():
        raise sample.options.error(
            f"every labelled item is {'positive' if rows.labels[0] else 'negative'}",
            f"{sample.notes[0]} Correct that, or label items of both kinds.",
            sample.human,
        )
    if tuning.threshold is None and not can_split(rows, tuning.folds):
        unit = "cluster" if sample.cluster else "item"
        positive, negative = rows[rows.labels].cluster_count, rows[~rows.labels].cluster_count
        raise sample.options.error(
            f"positives lie in {counted(positive, unit)} and negatives in {negative:,}, "
            f"but {tuning.folds} folds need {tuning.folds} of each",
            f"Label more items, lower {flag('folds')}, or test a fixed {flag('threshold')}.",
            sample.human,
        )


def against_minimums(
    measures: Mapping[str, Measure], minimums: Minimums
) -> dict[str, MinimumCheck]:
    return {
        name: MinimumCheck(
            minimum=least,
            met=_met(measures[name], least - ROUNDING),
            lower_bound_meets=None if (low := measures[name].low) is None else low >= least,
        )
        for name, least in minimums.given.items()
    }


def _met(measure: Measure, least: float) -> bool | None:
    # Unknown unless the worst and the best outcome of the judge's failures agree.
    cases = measure.bounds or (() if measure.value is None else (measure.value,))
    outcomes = {case >= least for case in cases}
    return outcomes.pop() if len(outcomes) == 1 else None


def _status_of(checks: Mapping[str, MinimumCheck], has_threshold: bool) -> Status:
    met = [check.met for check in checks.values()]
    if not has_threshold:
        return "no threshold"
    if not checks:
        return "no minimums"
    if False in met:
        return "missed"
    if None in met:
        return "unknown"
    return "shown" if all(check.lower_bound_meets for check in checks.values()) else "met"


def qualifies(status: Status) -> bool | None:
    """None if no minimum was required."""
    return None if status == "no minimums" else status in ("shown", "met")


def beats_chance(kappa: Measure, auroc: Measure) -> bool:
    """Both figures beat chance, or one does clearly: a threshold or rare class can hide one."""
    clears = [
        each.value is not None
        and each.low is not None
        and each.value - chance > CLEAR_MARGIN * (each.value - each.low)
        for each, chance in ((kappa, 0.0), (auroc, 0.5))
    ]
    return any(clears) or ((kappa.low or 0) > 0 and (auroc.low or 0) > 0.5)


def _status_without_skill(kappa: Measure, auroc: Measure) -> Status | None:
    """The status of a judge that meets the minimums as guessing might, by flagging most items."""
    if not beats_chance(kappa, auroc):
        return "chance"
    return None if (kappa.low or 0) > 0 else "weak threshold"
