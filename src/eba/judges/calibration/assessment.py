"""The figures of one judge on one sample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json
from eba.judges.calibration.readings import (
    Measuring,
    Readings,
    bounded,
    despite_failures,
    of_verdicts,
    stretched,
)
from eba.judges.calibration.sample import Judge, Sample
from eba.stats import classification
from eba.stats.arrays import Floats
from eba.stats.classification import f1_difference
from eba.stats.means import TAIL
from eba.stats.ranking import auroc_difference, kendall_tau, weighted_auroc
from eba.stats.weighted import Labelled, weighted_mean, weighted_rate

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


MOST_POINTS, BINS = 200, 10


def curves_of(assessed: Assessment) -> Json:
    scored = assessed.readings.scored
    readings, rows = assessed.readings[scored], assessed.rows[scored]
    stated = assessed.stated_probabilities
    curves: Json = {
        "roc": [],
        "precision_recall": [],
        "calibration_before": [] if stated is None else _bins(stated[scored], rows),
        "calibration_after": (
            [] if assessed.no_probabilities else _bins(readings.probabilities, rows)
        ),
    }
    if rows.labels.any() and not rows.labels.all():
        given, sign = (rows.labels, readings.scores), assessed.sample.rule.sign
        alarms, hits, cuts = roc_curve(*given, sample_weight=rows.weights, drop_intermediate=False)
        # The first point of one curve and the last of the other belong to no threshold.
        curves["roc"] = _points(sign * cuts[1:], false_positive_rate=alarms[1:], recall=hits[1:])
        precision, recall, cuts = precision_recall_curve(*given, sample_weight=rows.weights)
        curves["precision_recall"] = _points(
            sign * cuts[::-1], recall=recall[-2::-1], precision=precision[-2::-1]
        )
    return curves


def _points(thresholds: Floats, **axes: Floats) -> list[Json]:
    # Evenly thinned, so that the result's size does not grow with the table's.
    kept = np.unique(np.linspace(0, len(thresholds) - 1, MOST_POINTS).astype(int))
    return [
        {"threshold": float(thresholds[point]) + 0.0}
        | {name: round(float(axis[point]), 6) for name, axis in axes.items()}
        for point in kept
    ]


def _bins(probabilities: Floats, rows: Labelled) -> list[Json]:
    bin_of = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], probabilities)
    return [
        {
            "predicted": round(
                float(np.average(probabilities[kept], weights=rows.weights[kept])), 6
            ),
            "observed": weighted_rate(rows.labels[kept], rows[kept]).to_json(),
        }
        for kept in (bin_of == number for number in np.unique(bin_of))
    ]


Difference = Callable[[Readings, Readings, Labelled, float], Measure]

HIGHER_IS_BETTER = {"f1": True, "auroc": True, "brier_after": False}


def compare(judges: Sequence[Assessment]) -> list[Json]:
    pairs = list(combinations(judges, 2))
    # All the intervals hold together (Bonferroni), or many judges would give a winner by chance.
    return [_pair(*pair, TAIL / (len(HIGHER_IS_BETTER) * len(pairs))) for pair in pairs]


def _pair(first: Assessment, second: Assessment, tail: float) -> Json:
    def of(difference: Difference, *lacking: NotMeasured | None) -> Measure:
        if any(lacking):
            return NotMeasured("it was not measured for both judges")
        return _difference_despite_failures(difference, first, second, tail)

    differences = {
        "f1": of(_f1_difference, first.no_verdicts, second.no_verdicts),
        "auroc": of(_auroc_difference),
        "brier_after": of(_brier_difference, first.no_probabilities, second.no_probabilities),
    }
    names = first.judge.name, second.judge.name
    return {
        "first": names[0],
        "second": names[1],
        **{
            key: {"difference": each.to_json(), "better": _better(each, key, names)}
            for key, each in differences.items()
        },
    }


def _better(difference: Measure, key: str, names: tuple[str, str]) -> str | None:
    if difference.low is None or difference.high is None or difference.low <= 0 <= difference.high:
        return None
    return names[0] if (difference.low > 0) == HIGHER_IS_BETTER[key] else names[1]


def _difference_despite_failures(
    difference: Difference, first: Assessment, second: Assessment, tail: float
) -> Measure:
    a, b, rows = first.readings, second.readings, first.sample.rows
    both = a.scored & b.scored
    own = difference(a[both], b[both], rows[both], tail)
    if both.all():
        return own
    worst, best = (
        difference(a.filled(said), b.filled(~said), rows, tail)
        for said in (~rows.labels, rows.labels)
    )
    return bounded(own, worst, best, both, first.allow_missing)


def _f1_difference(first: Readings, second: Readings, rows: Labelled, tail: float) -> Measure:
    return stretched(
        f1_difference(first.flagged, second.flagged, rows, tail),
        f1_difference(first.flagged_finally, second.flagged_finally, rows, tail),
    )


def _auroc_difference(first: Readings, second: Readings, rows: Labelled, tail: float) -> Measure:
    return auroc_difference(first.scores, second.scores, rows, tail)


def _brier_difference(first: Readings, second: Readings, rows: Labelled, tail: float) -> Measure:
    return brier_difference(first.probabilities, second.probabilities, rows, tail)
