"""The figures of one judge on one sample."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json
from eba.judges.calibration.readings import Measuring, Readings, despite_failures, of_verdicts
from eba.judges.calibration.sample import Judge, Sample
from eba.stats import classification
from eba.stats.arrays import Floats
from eba.stats.labelled import Labelled, weighted_mean, weighted_rate
from eba.stats.means import TAIL
from eba.stats.score_order import kendall_tau, weighted_auroc

OF_VERDICTS = {
    "precision": of_verdicts(classification.precision),
    "recall": of_verdicts(classification.recall),
    "specificity": of_verdicts(classification.specificity),
    "f1": of_verdicts(classification.f1),
    "kappa": of_verdicts(classification.kappa),
}


@dataclass(frozen=True)
class Assessment:
    sample: Sample
    judge: Judge
    readings: Readings
    allow_missing: bool
    no_verdicts: NotMeasured | None = None
    """Why `readings` holds no verdicts, if it holds none."""
    no_probabilities: NotMeasured | None = None

    @cached_property
    def rows(self) -> Labelled:
        return self.sample.rows_for(self.judge)

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return {
            **{name: self.no_verdicts or self._of(each) for name, each in OF_VERDICTS.items()},
            "auroc": self._of(_auroc),
            "kendall_tau": self._tau(),
            "brier_before": self._brier_before(),
            "brier_after": self.no_probabilities or self._of(_brier),
        }

    @property
    def counts(self) -> dict[str, int] | None:
        if self.no_verdicts:
            return None
        scored = self.readings.scored
        cells = np.bincount((2 * self.rows.labels + self.readings.flagged)[scored], minlength=4)
        names = ("true_negatives", "false_positives", "false_negatives", "true_positives")
        return dict(zip(names, cells.tolist(), strict=True))

    def to_json(self) -> Json:
        scored = int(self.readings.scored.sum())
        return {
            "name": self.judge.name,
            "column": self.judge.column,
            "scored": scored,
            "failures": len(self.rows) - scored,
            "counts": self.counts,
            **{name: measure.to_json() for name, measure in self.measures.items()},
            "cost": self.judge.cost.to_json(),
            "subgroups": self._subgroups(),
        }

    def _of(self, measure: Measuring) -> Measure:
        return despite_failures(measure, self.readings, self.rows, self.allow_missing)

    def _tau(self) -> Measure:
        scored = self.readings.scored
        count = f"{int(scored.sum()):,} of {len(scored):,} scored"
        if not scored.all() and not self.allow_missing:
            return NotMeasured(count)
        tau = kendall_tau(self.sample.ratings[scored], self.judge.scores[scored], self.rows[scored])
        if isinstance(tau, Estimate) and not scored.all():
            return replace(tau, caveat=f"{count}; value and interval are of those alone")
        return tau

    def _brier_before(self) -> Measure:
        stated = self.stated_probabilities
        if stated is None:
            return NotMeasured("the scores do not lie from 0 to 1, and no --scale was given")
        unscaled = replace(self.readings, probabilities=stated)
        return despite_failures(_brier, unscaled, self.rows, self.allow_missing)

    @cached_property
    def stated_probabilities(self) -> Floats | None:
        """The scores, read as probabilities without any fitting."""
        rule = self.sample.rule
        low, high = rule.scale or (0, 1)
        shares = (rule.sign * self.judge.scores - low) / (high - low)
        if ((shares < 0) | (shares > 1)).any():
            return None
        return 1 - shares if rule.lower_is_positive else shares

    def _subgroups(self) -> Json:
        names, groups = self.sample.subgroups, {}
        for name in [] if names is None else np.unique(names).tolist():
            members = np.asarray(names == name)
            part = self.readings[members], self.rows[members], self.allow_missing
            measures = {
                key: self.no_verdicts or despite_failures(OF_VERDICTS[key], *part)
                for key in ("precision", "recall", "specificity", "f1")
            }
            measures["auroc"] = despite_failures(_auroc, *part)
            groups[name] = {
                "labelled": int(members.sum()),
                "positives": int(self.rows.labels[members].sum()),
                "failures": int((members & ~self.readings.scored).sum()),
                **{key: measure.to_json() for key, measure in measures.items()},
            }
        return groups


def trivial_judges(rows: Labelled) -> Json:
    """What needs no judge: calling everything positive, and always stating the base rate."""
    everything = np.ones(len(rows), dtype=bool)
    rate = weighted_rate(rows.labels, rows)
    assert isinstance(rate, Estimate)
    brier = replace(rate, value=_variance(rate.value), method=f"p (1 - p); {rate.method}")
    if rate.low is not None and rate.high is not None:
        low = min(_variance(rate.low), _variance(rate.high))
        brier = replace(brier, low=low, high=_variance(min(max(0.5, rate.low), rate.high)))
    return {
        "base_rate": rate.to_json(),
        "always_positive_f1": classification.f1(everything, rows).to_json(),
        "base_rate_brier": brier.to_json(),
    }


def brier_difference(first: Floats, second: Floats, rows: Labelled, tail: float = TAIL) -> Measure:
    # An unmet row has a pair of probabilities like those seen, with either label.
    either = [(first - label) ** 2 - (second - label) ** 2 for label in (0, 1)]
    limits = float(np.min(either, initial=0)), float(np.max(either, initial=0))
    if limits[1] - limits[0] < 1e-9:
        limits = (-1, 1)
    return weighted_mean(np.where(rows.labels, either[1], either[0]), rows, limits, tail)


def _variance(rate: float) -> float:
    return rate * (1 - rate)


def _auroc(readings: Readings, rows: Labelled) -> Measure:
    return weighted_auroc(readings.scores, rows)


def _brier(readings: Readings, rows: Labelled) -> Measure:
    return weighted_mean((readings.probabilities - rows.labels) ** 2, rows, (0, 1))
