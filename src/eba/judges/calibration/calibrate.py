"""`eba judge calibrate`: from a sample to each judge's threshold and held-out figures."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from eba.core.errors import EbaError
from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.core.text import counted
from eba.files.decoding import quoted
from eba.judges.calibration.assessment import (
    Assessment,
    brier_difference,
    compare,
    curves_of,
    trivial_judges,
)
from eba.judges.calibration.cross_validation import HeldOut, can_split, hold_out
from eba.judges.calibration.options import Minimums, Tuning
from eba.judges.calibration.readings import Readings, despite_failures
from eba.judges.calibration.sample import Judge, Sample
from eba.stats.classification import ROUNDING
from eba.stats.weighted import Labelled

SECOND_LOOK = 1.5
"""Times a 95% margin: about three standard errors, which noise seldom reaches."""


def against_minimums(measures: Mapping[str, Measure], minimums: Minimums) -> Json:
    """For each minimum, whether the figure and its lower bound meet it. None means unknown."""
    return {
        name: {
            "minimum": least,
            "met": _met(measures[name], least - ROUNDING),
            "lower_bound_meets": None if (low := measures[name].low) is None else low >= least,
        }
        for name, least in minimums.given.items()
    }


def status_of(checks: Json, has_threshold: bool) -> str:
    met = [check["met"] for check in checks.values()]
    if not has_threshold:
        return "no threshold"
    if not checks:
        return "no minimums"
    if False in met:
        return "missed"
    if None in met:
        return "unknown"
    return "shown" if all(check["lower_bound_meets"] for check in checks.values()) else "met"


def qualifies(status: str) -> bool | None:
    """With nothing required, nothing was passed."""
    return None if status == "no minimums" else status in ("shown", "met")


def beats_chance(kappa: Measure, auroc: Measure) -> bool:
    """Both show it, or one does clearly: a threshold can hide it, and so can a rare class."""
    clears = [
        each.value is not None
        and each.low is not None
        and each.value - chance > SECOND_LOOK * (each.value - each.low)
        for each, chance in ((kappa, 0.0), (auroc, 0.5))
    ]
    return any(clears) or ((kappa.low or 0) > 0 and (auroc.low or 0) > 0.5)


def doubt_about_skill(kappa: Measure, auroc: Measure) -> str | None:
    """The status of a judge that meets the minimums as guessing might, by flagging most items."""
    if not beats_chance(kappa, auroc):
        return "chance"
    return None if (kappa.low or 0) > 0 else "weak threshold"


def _met(measure: Measure, least: float) -> bool | None:
    # A judge's failures decide nothing, for it or against it.
    cases = measure.bounds or (() if measure.value is None else (measure.value,))
    outcomes = {case >= least for case in cases}
    return outcomes.pop() if len(outcomes) == 1 else None


@dataclass(frozen=True)
class Calibrated:
    assessed: Assessment
    held_out: HeldOut
    tuning: Tuning

    @property
    def threshold(self) -> float | None:
        return self._in_own_units(self.held_out.threshold)

    @property
    def platt(self) -> Json | None:
        platt, sign = self.held_out.platt, self.assessed.sample.rule.sign
        if platt is None:
            return None
        # Rounded, because the optimiser's last digits differ between machines.
        fitted = {"slope": sign * platt.slope, "intercept": platt.intercept}
        return {name: float(f"{value:.9g}") + 0.0 for name, value in fitted.items()}

    @property
    def checks(self) -> Json:
        return against_minimums(self.assessed.measures, self.tuning.minimums)

    @cached_property
    def status(self) -> str:
        status = status_of(self.checks, self.threshold is not None)
        # Flagging everything meets any minimum of recall, so the minimums alone prove nothing.
        return (self._doubt_about_skill() or status) if qualifies(status) else status

    def _doubt_about_skill(self) -> str | None:
        """Whatever its failures would have been. Only accepted ones leave intervals to ask."""
        assessed = self.assessed
        if not assessed.readings.scored.all():
            assessed = replace(assessed, allow_missing=True)
        return doubt_about_skill(assessed.measures["kappa"], assessed.measures["auroc"])

    def to_json(self) -> Json:
        measures = self.assessed.measures
        return {
            "name": self.assessed.judge.name,
            "status": self.status,
            "qualifies": qualifies(self.status),
            "minimums": self.checks,
            "better_than_chance_shown": beats_chance(measures["kappa"], measures["auroc"]),
            "threshold": self.threshold,
            "fold_thresholds": [*map(self._in_own_units, self.held_out.fold_thresholds)],
            "platt": self.platt,
            **self.assessed.to_json(),
            "brier_minus_base_rate": self._brier_minus_base_rate().to_json(),
            "curves": curves_of(self.assessed),
        }

    def _in_own_units(self, threshold: float | None) -> float | None:
        return None if threshold is None else self.assessed.sample.rule.sign * threshold + 0.0

    def _brier_minus_base_rate(self) -> Measure:
        def difference(readings: Readings, rows: Labelled) -> Measure:
            rates = self.held_out.base_rates
            rates = rates if len(rows) == len(rates) else rates[assessed.readings.scored]
            return brier_difference(readings.probabilities, rates, rows)

        assessed = self.assessed
        return assessed.no_probabilities or despite_failures(
            difference, assessed.readings, assessed.rows, assessed.allow_missing
        )


def calibrate(sample: Sample, tuning: Tuning, allow_missing: bool) -> list[Calibrated]:
    _require_enough(sample, tuning)
    return [_calibrated(sample, judge, tuning, allow_missing) for judge in sample.judges]


def result_of(sample: Sample, tuning: Tuning, judges: list[Calibrated]) -> Json:
    return {
        "format": 1,
        **sample.to_json(),
        "tuned": tuning.threshold is None,
        "folds": tuning.folds,
        "seed": tuning.seed,
        "complete": all(judge.scored.all() for judge in sample.judges),
        "trivial": trivial_judges(sample.rows),
        "judges": [judge.to_json() for judge in judges],
        "pairs": compare([judge.assessed for judge in judges]),
    }


def _calibrated(sample: Sample, judge: Judge, tuning: Tuning, allow_missing: bool) -> Calibrated:
    fixed = None if tuning.threshold is None else sample.rule.sign * tuning.threshold
    held_out = hold_out(judge.scores, sample.rows, tuning, fixed)
    assessed = Assessment(sample, judge, held_out.readings, allow_missing)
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
    rows, source = sample.rows, sample.source
    where: Json = {"file": source.file, "place": f"column {quoted(source.human or '')}"}
    if rows.labels.all() or not rows.labels.any():
        raise EbaError(
            f"every labelled item is {'positive' if rows.labels[0] else 'negative'}",
            remedy=f"{sample.notes[0]} Correct that, or label items of both kinds.",
            **where,
        )
    if tuning.threshold is None and not can_split(rows, tuning.folds):
        unit = "cluster" if source.cluster else "item"
        positive, negative = rows[rows.labels].cluster_count, rows[~rows.labels].cluster_count
        raise EbaError(
            f"positives lie in {counted(positive, unit)} and negatives in {negative:,}, "
            f"but {tuning.folds} folds need {tuning.folds} of each",
            remedy="Label more items, lower --folds, or test a fixed --threshold.",
            **where,
        )
