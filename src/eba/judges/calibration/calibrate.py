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
from eba.judges.calibration.options import CalibrateOptions
from eba.judges.calibration.predictions import (
    HeldOut,
    Predictions,
    can_split,
    despite_failures,
    hold_out,
)
from eba.judges.calibration.results import CalibratedJudge, Calibration, MinimumCheck, Status
from eba.judges.calibration.sample import Judge, Sample
from eba.stats.classification import ROUNDING, Cut, Platt
from eba.stats.weighted import Labelled

CLEAR_MARGIN = 1.5
"""A multiple of the 95% margin: about three standard errors."""


@dataclass(frozen=True)
class Calibrated:
    assessed: Assessment
    held_out: HeldOut

    @property
    def threshold(self) -> float | None:
        return self._in_own_units(self.held_out.threshold)

    @property
    def platt(self) -> Platt | None:
        platt, sign = self.held_out.platt, self.assessed.sample.options.sign
        if platt is None:
            return None
        # Rounded, because the optimiser's last digits differ between machines.
        fitted = (sign * platt.slope, platt.intercept)
        return Platt(*(float(f"{value:.9g}") + 0.0 for value in fitted))

    @property
    def checks(self) -> dict[str, MinimumCheck]:
        return against_minimums(self.assessed.measures, self.assessed.sample.options.minimums)

    @cached_property
    def status(self) -> Status:
        status = _status_of(self.checks, self.threshold is not None)
        if not qualifies(status):
            return status
        # Flagging everything meets any minimum of recall, so the judge must also beat guessing.
        # That rests on intervals that allow for any outcome of its failures, accepted or not.
        assessed = self.assessed
        if not assessed.predictions.scored.all():
            assessed = replace(assessed, allow_missing=True)
        kappa, auroc = assessed.measures["kappa"], assessed.measures["auroc"]
        if not beats_chance(kappa, auroc):
            return "chance"
        return status if (kappa.low or 0) > 0 else "weak threshold"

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
        return None if threshold is None else self.assessed.sample.options.sign * threshold + 0.0

    def _brier_minus_base_rate(self) -> Measure:
        def difference(predictions: Predictions, rows: Labelled) -> Measure:
            rates = self.held_out.base_rates
            rates = rates if len(rows) == len(rates) else rates[assessed.predictions.scored]
            return brier_difference(predictions.probabilities, rates, rows)

        assessed = self.assessed
        return assessed.no_probabilities or despite_failures(
            difference, assessed.predictions, assessed.rows, assessed.allow_missing
        )


def calibrate(sample: Sample) -> list[Calibrated]:
    _require_enough(sample)
    return [_calibrated(sample, judge) for judge in sample.judges]


def calibration_of(sample: Sample, judges: list[Calibrated]) -> Calibration:
    return Calibration(
        **dict(sample.summary()),
        tuned=sample.options.threshold is None,
        folds=sample.options.fold_count,
        seed=sample.options.seed or 0,
        complete=sample.complete,
        trivial=baselines_of(sample.rows),
        judges=[judge.result() for judge in judges],
        pairs=compare_in_pairs([judge.assessed for judge in judges]),
    )


def _calibrated(sample: Sample, judge: Judge) -> Calibrated:
    options = sample.options
    fixed = None if options.threshold is None else options.sign * options.threshold
    held_out = hold_out(judge.scores, sample.rows, options, fixed)
    assessed = Assessment(sample, judge, held_out.predictions, options.allow_missing)
    if held_out.threshold is None:
        assessed = replace(assessed, no_verdicts=_no_threshold(held_out.nearest, options))
    if held_out.platt is None:
        assessed = replace(assessed, no_probabilities=_too_few("fit a scaling", options))
    return Calibrated(assessed, held_out)


def _too_few(task: str, options: CalibrateOptions) -> NotMeasured:
    folds = options.fold_count
    return NotMeasured(f"too few items of one label were scored to {task} in {folds} folds")


def _no_threshold(cut: Cut | None, options: CalibrateOptions) -> NotMeasured:
    if cut is None:
        return _too_few("choose a threshold", options)
    return NotMeasured(
        "no threshold that tells items apart meets the minimums; the nearest is "
        f"{options.sign * cut.threshold + 0.0:.10g}, with precision {cut.precision:.3f} and "
        f"recall {cut.recall:.3f} on these items"
    )


def _require_enough(sample: Sample) -> None:
    rows, folds = sample.rows, sample.options.fold_count
    if rows.labels.all() or not rows.labels.any():
        raise sample.options.error(
            f"every labelled item is {'positive' if rows.labels[0] else 'negative'}",
            f"{sample.notes[0]} Correct that, or label items of both kinds.",
            sample.human,
        )
    if sample.options.threshold is None and not can_split(rows, folds):
        unit = "cluster" if sample.cluster else "item"
        positive, negative = rows[rows.labels].cluster_count, rows[~rows.labels].cluster_count
        raise sample.options.error(
            f"positives lie in {counted(positive, unit)} and negatives in {negative:,}, "
            f"but {folds} folds need {folds} of each",
            f"Label more items, lower {flag('folds')}, or test a fixed {flag('threshold')}.",
            sample.human,
        )


def against_minimums(
    measures: Mapping[str, Measure], minimums: Mapping[str, float]
) -> dict[str, MinimumCheck]:
    return {
        name: MinimumCheck(
            minimum=least,
            met=_met(measures[name], least - ROUNDING),
            lower_bound_meets=None if (low := measures[name].low) is None else low >= least,
        )
        for name, least in minimums.items()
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
    """Both beat chance, or one does clearly: a bad threshold or rare class can sink the other."""
    clears = [
        each.value is not None
        and each.low is not None
        and each.value - chance > CLEAR_MARGIN * (each.value - each.low)
        for each, chance in ((kappa, 0.0), (auroc, 0.5))
    ]
    return any(clears) or ((kappa.low or 0) > 0 and (auroc.low or 0) > 0.5)
