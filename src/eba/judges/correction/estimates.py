"""The judge's own figure, the labels' figure, and the corrected one."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.model import Model
from eba.judges.correction.options import CorrectOptions, Sampling
from eba.judges.correction.ratings import Ratings, Rows, read_ratings
from eba.judges.correction.sampling import chosen_sampling, pool_of, sampling_warning, weights_of
from eba.report.values_read import ValuesRead
from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.correction import corrected_rate, share
from eba.stats.means import TAIL, Limits
from eba.stats.prediction_powered import Sample, corrected_mean, weighted_mean

BALANCED = "a balanced sample shows nothing by itself"
WEIGHTS_UNSURE = "the labelled rows outnumber the unlabelled ones of a verdict"
ASSUMED_SCALE = (
    "labels are taken to lie from {:g} to {:g}, as the scores seen do; --scale sets that"
)
UNSAMPLED_CLUSTERS = (
    "{:,} labelled clusters can miss a kind that makes up {:.1%} of all. If the judge fails on "
    "such clusters whole, the truth may lie from {:.3g} to {:.3g}; label more clusters to rule "
    "that out"
)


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


def correct_table(options: CorrectOptions) -> Correction:
    ratings = read_ratings(options)
    sampling = chosen_sampling(ratings, options)
    rows, pool = ratings.rows, pool_of(ratings.rows, sampling)
    warning = sampling_warning(rows, sampling, options)
    cut = 1.0 if ratings.is_rate or options.threshold is None else options.threshold
    estimator = _Estimator(ratings, sampling, cut)

    corrected = estimator.corrected(rows)
    skipped = (rows.draw_probability > 0) & ~rows.labelled
    if skipped.any() and sampling == "probability":
        corrected = estimator.with_bounds_for(skipped, corrected)
    if isinstance(corrected, Estimate) and not (ratings.is_rate or options.scale):
        corrected = _with_caveat(corrected, ASSUMED_SCALE.format(*ratings.limits))
    used = pool | rows.labelled
    failures, unreachable = used & ~rows.scored, pool & (rows.probability == 0)
    return Correction(
        kind="rate" if ratings.is_rate else "mean",
        sampling=sampling,
        separate_samples=options.unlabelled is not None,
        clustered_by=ratings.clustered_by,
        complete=not (failures | skipped | unreachable).any(),
        labelled=int(rows.labelled.sum()),
        unlabelled=int((pool & ~rows.labelled).sum()),
        left_out=int((~used).sum()),
        judge_failures=int(failures.sum()),
        drawn_but_not_labelled=int(skipped.sum()),
        no_chance_of_a_label=int(unreachable.sum()),
        values_read=ratings.values_read,
        judge_alone=estimator.judge_alone(),
        labels_alone=estimator.labels_alone(),
        corrected=corrected,
        judge_errors=estimator.errors(),
        warnings=[warning] if warning else [],
    )


def _with_unsampled_clusters(found: Measure, limits: Limits) -> Measure:
    """Adds a caveat if a kind of cluster that was not sampled could lie beyond the interval."""
    if not isinstance(found, Estimate) or found.low is None or found.high is None:
        return found
    if found.clusters is None:
        return found
    unsampled = 1 - (2 * TAIL) ** (1 / found.clusters)
    low, high = (found.value + unsampled * (limit - found.value) for limit in limits)
    if found.low <= low and high <= found.high:
        return found
    caveat = UNSAMPLED_CLUSTERS.format(
        found.clusters, unsampled, min(low, found.low), max(high, found.high)
    )
    return _with_caveat(found, caveat)


def _with_caveat(found: Estimate, caveat: str) -> Estimate:
    return replace(found, caveat="; ".join(filter(None, [found.caveat, caveat])))


@dataclass(frozen=True)
class _Estimator:
    ratings: Ratings
    sampling: Sampling
    cut: float

    def corrected(self, rows: Rows) -> Measure:
        pool = pool_of(rows, self.sampling)
        reachable = rows.scored & (rows.probability != 0)
        kept = reachable & rows.deduplicated
        found = self._corrected_where_scored(rows[kept], pool[kept])
        return _allowing_for_gaps(
            ~reachable[pool], found, rows.human[pool], rows.clusters[pool], self.ratings.limits
        )

    def with_bounds_for(self, skipped: Flags, found: Measure) -> Measure:
        """Adds what the value would be if every skipped row had the lowest or highest label."""
        if not isinstance(found, Estimate):
            return found
        rows, ends = self.ratings.rows, [found.value, *(found.bounds or ())]
        chances = np.where(rows.draw_probability > 0, rows.draw_probability, rows.probability)
        chances = np.where(rows.labelled | skipped, chances, np.nan)
        for limit in self.ratings.limits:
            human = np.where(skipped, limit, rows.human)
            filled = self.corrected(replace(rows, human=human, probability=chances))
            ends += [end for end in (filled.value, *(filled.bounds or ())) if end is not None]
        caveat = (
            f"{skipped.sum():,} of the drawn rows got no label. The interval takes them to be like "
            "the labelled rows of their group; the bounds do not"
        )
        return _with_caveat(replace(found, bounds=(min(ends), max(ends))), caveat)

    def judge_alone(self) -> Measure:
        rows = self.ratings.rows
        seen = (float(np.nanmin(rows.judge)), float(np.nanmax(rows.judge)))
        low, high = self.ratings.limits
        limits = (low, high) if low <= seen[0] <= seen[1] <= high else seen
        rows = rows[pool_of(rows, self.sampling)]
        scored = rows[rows.scored]
        found = self._mean(scored.judge, np.ones_like(scored.judge), scored, limits)
        return _allowing_for_gaps(~rows.scored, found, rows.judge, rows.clusters, limits)

    def labels_alone(self) -> Measure:
        if self.sampling in ("by-judge", "by-label"):
            return NotMeasured(BALANCED)
        rows, limits = self.ratings.rows, self.ratings.limits
        labelled, weights = self._labelled(rows)
        found = self._mean(labelled.human, weights, labelled, limits)
        rows = rows[pool_of(rows, self.sampling)]
        return _allowing_for_gaps(rows.probability == 0, found, rows.human, rows.clusters, limits)

    def errors(self) -> VerdictErrors | ScoreErrors:
        """In the population, and so weighted by how the sample was drawn."""
        scored = self.ratings.rows[self.ratings.rows.scored]
        rows, weights = self._labelled(scored)
        error, reason = rows.judge - rows.human, self._why_no_errors(scored, weights)

        def mean(values: Floats, kept: Flags, limits: Limits) -> Measure:
            if reason:
                return NotMeasured(reason)
            # The other rows keep their weights, which bound the weight of an unseen error.
            return self._mean(np.where(kept, values, np.nan), weights, rows, limits)

        if self.ratings.is_rate:
            return VerdictErrors(
                false_negative_rate=mean(np.abs(error), rows.human == 1, (0.0, 1.0)),
                false_positive_rate=mean(np.abs(error), rows.human == 0, (0.0, 1.0)),
            )
        low, high = self.ratings.limits
        span = max(high, float(scored.judge.max())) - min(low, float(scored.judge.min()))
        return ScoreErrors(
            bias=mean(error, rows.labelled, (-span, span)),
            mean_absolute_error=mean(np.abs(error), rows.labelled, (0.0, span)),
        )

    def _why_no_errors(self, scored: Rows, weights: Floats) -> str | None:
        if self.sampling == "by-judge" and (weights < 1).any():
            return WEIGHTS_UNSURE
        if self.sampling == "by-judge" and (reason := self._unlabelled_verdict(scored)):
            return reason
        return "some rows had no chance of a label" if (scored.probability == 0).any() else None

    def _corrected_where_scored(self, rows: Rows, pool: Flags) -> Measure:
        human, judge = rows.human[rows.labelled], rows.judge[rows.labelled]
        if self.ratings.is_rate and rows.independent and self.sampling != "probability":
            if self.sampling == "by-judge":
                return corrected_rate(human, judge, rows.judge[pool], sampling="by_judge")
            others = rows.judge[pool & ~rows.labelled]
            if self.sampling == "by-label":
                return corrected_rate(human, judge, others, sampling="by_label")
            return corrected_rate(human, judge, others)
        if self.sampling == "by-judge" and (reason := self._unlabelled_verdict(rows)):
            return NotMeasured(reason, bounds=self.ratings.limits)
        weights = weights_of(rows, pool, self.sampling, self.cut)
        by_pool = self.sampling == "by-judge" and bool(rows.in_second_file.any())
        sample = Sample(rows.human, rows.judge, weights, pool, rows.clusters, by_pool)
        found = corrected_mean(sample, self.ratings.limits)
        return _with_unsampled_clusters(found, self.ratings.limits)

    def _unlabelled_verdict(self, rows: Rows) -> str | None:
        for word, group in (("yes", rows.judge >= self.cut), ("no", rows.judge < self.cut)):
            if group.any() and not rows.labelled[group].any():
                return f"no item to which the judge said {word} has a label"
        return None

    def _labelled(self, rows: Rows) -> tuple[Rows, Floats]:
        weights = weights_of(rows, pool_of(rows, self.sampling), self.sampling, self.cut)
        return rows[rows.labelled], weights[rows.labelled]

    def _mean(self, values: Floats, weights: Floats, rows: Rows, limits: Limits) -> Measure:
        known = values[~np.isnan(values)]
        if len(known) == 0:
            return NotMeasured("there are no such rows")
        if self.ratings.is_rate and rows.independent and math.isclose(weights.min(), weights.max()):
            rate = share(known == 1)
            method = "share; mid-P interval"
            low, high = max(rate.low, 0.0), min(rate.high, 1.0)
            return Estimate(value=rate.value, low=low, high=high, n=len(known), method=method)
        return weighted_mean(values, weights, rows.clusters, limits)


def _allowing_for_gaps(
    gaps: Flags, found: Measure, known: Floats, clusters: Indexes, limits: Limits
) -> Measure:
    """`found` is of the rows outside `gaps`. A gap may hold anything, unless its value is `known`.

    The value stays that of the other rows. The interval stretches over the worst and best case.
    """
    if not gaps.any():
        return found
    missing = weighted_mean(gaps.astype(np.float64), np.ones(len(gaps)), clusters, (0.0, 1.0))
    assert isinstance(missing, Estimate)
    worst, best = (float(np.nan_to_num(known[gaps], nan=limit).mean()) for limit in limits)

    def of_all(rest: float, in_gaps: float) -> float:
        return (1 - missing.value) * rest + missing.value * in_gaps

    if isinstance(found, NotMeasured):
        least, most = found.bounds or limits
        return replace(found, bounds=(of_all(least, worst), of_all(most, best)))
    bounds = (of_all(found.value, worst), of_all(found.value, best))
    caveat = f"the value leaves out {gaps.sum():,} of {len(gaps):,} rows"
    if found.low is not None and found.high is not None:
        # The share of gaps is itself a sample's, and its noise adds to that of the estimate.
        unsure = (1.0 if missing.high is None else missing.high) - missing.value
        kept = 1 - missing.value
        below = math.hypot(kept * (found.value - found.low), unsure * (found.value - limits[0]))
        above = math.hypot(kept * (found.high - found.value), unsure * (limits[1] - found.value))
        low, high = max(bounds[0] - below, limits[0]), min(bounds[1] + above, limits[1])
        found = replace(found, low=min(low, found.low), high=max(high, found.high))
        caveat += ", and the interval allows for any outcome of those"
    return _with_caveat(replace(found, bounds=bounds), caveat)
