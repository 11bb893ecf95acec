"""A judge's figures and curves on one sample, and the differences between judges."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.judges.calibration.predictions import (
    Metric,
    Predictions,
    despite_failures,
    joined_with_final,
    of_verdicts,
)
from eba.judges.calibration.results import (
    Baselines,
    CalibrationBin,
    ConfusionCounts,
    Curves,
    Difference,
    JudgeFigures,
    JudgePair,
    PrecisionRecallPoint,
    RocPoint,
    Subgroup,
)
from eba.judges.calibration.sample import Judge, Sample
from eba.stats import classification
from eba.stats.arrays import Flags, Floats
from eba.stats.classification import f1_difference
from eba.stats.means import TAIL
from eba.stats.missing import with_bounds
from eba.stats.ranking import auroc_difference, kendall_tau, weighted_auroc
from eba.stats.weighted import Labelled, weighted_mean, weighted_rate

PairedMetric = Callable[[Predictions, Predictions, Labelled], Measure]

MOST_POINTS, BINS = 200, 10
COMPARED_FIGURES = 3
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
    predictions: Predictions
    allow_missing: bool
    no_verdicts: NotMeasured | None = None
    """Why `predictions` holds no verdicts, if it holds none."""
    no_probabilities: NotMeasured | None = None

    @cached_property
    def rows(self) -> Labelled:
        return self.sample.rows_for(self.judge)

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The figures that decide whether it qualifies, before any rounding."""
        return {
            **{name: self.no_verdicts or self._of(each) for name, each in OF_VERDICTS.items()},
            "auroc": self._of(_auroc),
        }

    @property
    def counts(self) -> ConfusionCounts | None:
        if self.no_verdicts:
            return None
        scored = self.predictions.scored
        cells = (2 * self.rows.labels + self.predictions.flagged)[scored]
        rejected, false_alarms, missed, hits = np.bincount(cells, minlength=4).tolist()
        return ConfusionCounts(
            true_negatives=rejected,
            false_positives=false_alarms,
            false_negatives=missed,
            true_positives=hits,
        )

    def figures(self) -> JudgeFigures:
        scored = int(self.predictions.scored.sum())
        names = self.sample.subgroups
        subgroups = [] if names is None else np.unique(names).tolist()
        return JudgeFigures(
            name=self.judge.name,
            column=self.judge.column,
            scored=scored,
            failures=len(self.rows) - scored,
            counts=self.counts,
            **self.measures,
            kendall_tau=self._tau(),
            brier_before=self._brier_before(),
            brier_after=self.no_probabilities or self._of(_brier),
            cost=self.judge.cost,
            subgroups={name: self._subgroup(np.asarray(names == name)) for name in subgroups},
        )

    def _of(self, measure: Metric) -> Measure:
        return despite_failures(measure, self.predictions, self.rows, self.allow_missing)

    def _tau(self) -> Measure:
        scored = self.predictions.scored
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
        unscaled = replace(self.predictions, probabilities=stated)
        return despite_failures(_brier, unscaled, self.rows, self.allow_missing)

    @cached_property
    def stated_probabilities(self) -> Floats | None:
        """The scores, read as probabilities without any fitting."""
        rule = self.sample.options
        low, high = rule.scale or (0, 1)
        shares = (rule.sign * self.judge.scores - low) / (high - low)
        if ((shares < 0) | (shares > 1)).any():
            return None
        return 1 - shares if rule.lower_is_positive else shares

    def _subgroup(self, members: Flags) -> Subgroup:
        part = self.predictions[members], self.rows[members], self.allow_missing

        def of_its_verdicts(name: str) -> Measure:
            return self.no_verdicts or despite_failures(OF_VERDICTS[name], *part)

        return Subgroup(
            labelled=int(members.sum()),
            positives=int(self.rows.labels[members].sum()),
            failures=int((members & ~self.predictions.scored).sum()),
            precision=of_its_verdicts("precision"),
            recall=of_its_verdicts("recall"),
            specificity=of_its_verdicts("specificity"),
            f1=of_its_verdicts("f1"),
            auroc=despite_failures(_auroc, *part),
        )


def baselines_of(rows: Labelled) -> Baselines:
    everything = np.ones(len(rows), dtype=bool)
    rate = weighted_rate(rows.labels, rows)
    assert isinstance(rate, Estimate)
    brier = replace(rate, value=_variance(rate.value), method=f"p (1 - p); {rate.method}")
    if rate.low is not None and rate.high is not None:
        low = min(_variance(rate.low), _variance(rate.high))
        brier = replace(brier, low=low, high=_variance(min(max(0.5, rate.low), rate.high)))
    return Baselines(
        base_rate=rate,
        always_positive_f1=classification.f1(everything, rows),
        base_rate_brier=brier,
    )


def brier_difference(first: Floats, second: Floats, rows: Labelled, tail: float = TAIL) -> Measure:
    # An unsampled row is taken to have probabilities like those seen, with either label.
    either = [(first - label) ** 2 - (second - label) ** 2 for label in (0, 1)]
    limits = float(np.min(either, initial=0)), float(np.max(either, initial=0))
    if limits[1] - limits[0] < 1e-9:
        limits = (-1, 1)
    return weighted_mean(np.where(rows.labels, either[1], either[0]), rows, limits, tail)


def _variance(rate: float) -> float:
    return rate * (1 - rate)


def _auroc(predictions: Predictions, rows: Labelled) -> Measure:
    return weighted_auroc(predictions.scores, rows)


def _brier(predictions: Predictions, rows: Labelled) -> Measure:
    return weighted_mean((predictions.probabilities - rows.labels) ** 2, rows, (0, 1))


def curves_of(assessed: Assessment) -> Curves:
    scored = assessed.predictions.scored
    predictions, rows = assessed.predictions[scored], assessed.rows[scored]
    stated, sign = assessed.stated_probabilities, assessed.sample.options.sign
    has_both = rows.labels.any() and not rows.labels.all()
    return Curves(
        roc=_roc(predictions.scores, rows, sign) if has_both else [],
        precision_recall=_precision_recall(predictions.scores, rows, sign) if has_both else [],
        calibration_before=[] if stated is None else _bins(stated[scored], rows),
        calibration_after=(
            [] if assessed.no_probabilities else _bins(predictions.probabilities, rows)
        ),
    )


def _roc(scores: Floats, rows: Labelled, sign: int) -> list[RocPoint]:
    alarms, hits, cuts = roc_curve(
        rows.labels, scores, sample_weight=rows.weights, drop_intermediate=False
    )
    # The first point belongs to no threshold.
    return [
        RocPoint(threshold=threshold, false_positive_rate=x, recall=y)
        for threshold, x, y in _thinned(sign * cuts[1:], alarms[1:], hits[1:])
    ]


def _precision_recall(scores: Floats, rows: Labelled, sign: int) -> list[PrecisionRecallPoint]:
    precision, recall, cuts = precision_recall_curve(
        rows.labels, scores, sample_weight=rows.weights
    )
    # The last point belongs to no threshold.
    return [
        PrecisionRecallPoint(threshold=threshold, recall=x, precision=y)
        for threshold, x, y in _thinned(sign * cuts[::-1], recall[-2::-1], precision[-2::-1])
    ]


def _thinned(thresholds: Floats, x: Floats, y: Floats) -> Iterator[tuple[float, float, float]]:
    """Evenly spaced points, so that the result's size does not grow with the table's."""
    for at in np.unique(np.linspace(0, len(thresholds) - 1, MOST_POINTS).astype(int)):
        yield float(thresholds[at]) + 0.0, round(float(x[at]), 6), round(float(y[at]), 6)


def _bins(probabilities: Floats, rows: Labelled) -> list[CalibrationBin]:
    bin_of = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], probabilities)
    return [
        CalibrationBin(
            predicted=round(float(np.average(probabilities[kept], weights=rows.weights[kept])), 6),
            observed=weighted_rate(rows.labels[kept], rows[kept]),
        )
        for kept in (bin_of == number for number in np.unique(bin_of))
    ]


def compare_in_pairs(judges: Sequence[Assessment]) -> list[JudgePair]:
    pairs = list(combinations(judges, 2))
    # All the intervals hold together (Bonferroni), or many judges would give a winner by chance.
    return [_pair(*pair, TAIL / (COMPARED_FIGURES * len(pairs))) for pair in pairs]


def _pair(first: Assessment, second: Assessment, tail: float) -> JudgePair:
    def of(difference: PairedMetric, *lacking: NotMeasured | None) -> Measure:
        if any(lacking):
            return NotMeasured("it was not measured for both judges")
        return _difference_despite_failures(difference, first, second)

    def of_f1(a: Predictions, b: Predictions, rows: Labelled) -> Measure:
        return joined_with_final(
            f1_difference(a.flagged, b.flagged, rows, tail),
            f1_difference(a.flagged_finally, b.flagged_finally, rows, tail),
        )

    def of_auroc(a: Predictions, b: Predictions, rows: Labelled) -> Measure:
        return auroc_difference(a.scores, b.scores, rows, tail)

    def of_brier(a: Predictions, b: Predictions, rows: Labelled) -> Measure:
        return brier_difference(a.probabilities, b.probabilities, rows, tail)

    one, other = first.judge.name, second.judge.name
    f1 = of(of_f1, first.no_verdicts, second.no_verdicts)
    brier = of(of_brier, first.no_probabilities, second.no_probabilities)
    return JudgePair(
        first=one,
        second=other,
        f1=_with_winner(f1, if_above=one, if_below=other),
        auroc=_with_winner(of(of_auroc), if_above=one, if_below=other),
        brier_after=_with_winner(brier, if_above=other, if_below=one),
    )


def _with_winner(difference: Measure, *, if_above: str, if_below: str) -> Difference:
    """Names the better judge, if the whole interval lies above or below 0."""
    if difference.low is None or difference.high is None or difference.low <= 0 <= difference.high:
        return Difference(difference=difference, better=None)
    return Difference(difference=difference, better=if_above if difference.low > 0 else if_below)


def _difference_despite_failures(
    difference: PairedMetric, first: Assessment, second: Assessment
) -> Measure:
    a, b, rows = first.predictions, second.predictions, first.sample.rows
    both = a.scored & b.scored
    own = difference(a[both], b[both], rows[both])
    if both.all():
        return own
    worst, best = (
        difference(a.filled(said), b.filled(~said), rows) for said in (~rows.labels, rows.labels)
    )
    return with_bounds(own, worst, best, both, first.allow_missing)
