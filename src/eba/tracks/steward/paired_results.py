"""The scorecard's statistics, for someone else's table of paired results."""

import math
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure
from eba.core.flags import flag
from eba.core.model import Model
from eba.core.text import counted
from eba.report.estimates import Figure, Number, table
from eba.report.numbers import percent, plain, signed
from eba.report.parts import Document, Part, Section, Text
from eba.report.values_read import ValuesRead, values_read_sentence
from eba.stats.arrays import Floats
from eba.stats.clusters import clustered
from eba.stats.means import RARE_LOSSES, clustered_mean, mean_over_rows
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.stats.variance_components import spread
from eba.tracks.steward.scores import Spread

WORST_RUNS = 5
LARGEST_SCORE = 1e100


class WorstRow(Model):
    situation: str
    difference: float


class Summary(Model):
    format: Literal[1] = 1
    evidence_level: Literal["P0"] = "P0"
    complete: bool
    planned: int
    scored: int
    missing: int
    situations: int
    below_zero: int
    values_read: dict[str, ValuesRead]
    difference: Measure
    worse_than_nothing: Measure
    spread: Spread
    worst_runs: list[WorstRow]
    missing_allowed: bool


def summarize(
    situations: list[str],
    scores: Floats,
    limits: tuple[float, float] | None,
    *,
    allow_missing: bool,
) -> Summary:
    """`scores` are differences from doing nothing, NaN where a planned run has none."""
    labels, known = np.array(situations, dtype=object), ~np.isnan(scores)
    if not known.any():
        raise EbaError(f"all {len(scores):,} scores are missing", remedy="Check the column.")
    if (np.abs(scores[known]) > LARGEST_SCORE).any():
        raise EbaError(f"a score is larger than {LARGEST_SCORE:g}", remedy="Check the column.")
    worse = np.where(known, scores < 0, np.nan)
    between_repeats, between_situations = spread(scores[known], labels[known])
    order = [row for row in np.argsort(scores, kind="stable")[:WORST_RUNS] if known[row]]
    return Summary(
        complete=bool(known.all()),
        planned=len(scores),
        scored=int(known.sum()),
        missing=int((~known).sum()),
        situations=len(set(situations)),
        below_zero=int((scores < 0).sum()),
        values_read={"scores": ValuesRead.of(scores)},
        difference=_mean(scores, labels, limits),
        worse_than_nothing=despite_missing(
            clustered_rate, worse, labels, worst=1, best=0, accepted=True
        ),
        spread=Spread(between_repeats=between_repeats, between_situations=between_situations),
        worst_runs=[
            WorstRow(situation=situations[row], difference=float(scores[row])) for row in order
        ],
        missing_allowed=allow_missing,
    )


def _mean(
    scores: Floats, labels: NDArray[np.object_], limits: tuple[float, float] | None
) -> Measure:
    if limits:
        if not -LARGEST_SCORE <= limits[0] < limits[1] <= LARGEST_SCORE:
            raise EbaError(
                f"{flag('scale')} is not a finite range",
                remedy="Give two numbers, the lower first.",
            )
        estimator = partial(clustered_mean, limits=limits)
        return despite_missing(
            estimator, scores, labels, worst=limits[0], best=limits[1], accepted=True
        )
    known = ~np.isnan(scores)
    # As for a simulator without limits, except that each situation counts once.
    sample = clustered(scores[known], labels[known])
    is_balanced = sample.sizes.min() == sample.sizes.max()
    rows = (scores[known], labels[known]) if is_balanced else (sample.means, range(sample.count))
    mean = mean_over_rows(*rows)
    if not isinstance(mean, Estimate):
        return mean
    caveats = [RARE_LOSSES]
    if not known.all():
        missing = counted(int((~known).sum()), "missing run")
        caveats.append(f"nor can it bound the {missing}, so it speaks of the scored ones alone")
    if not math.isclose(pooled := float(scores[known].mean()), mean.value, abs_tol=1e-9):
        caveats.append(f"each situation counts once, whereas the mean of all rows is {pooled:.6g}")
    return replace(mean, n=sample.n, caveat="; ".join(caveats))


def as_document(title: str, summary: Summary) -> Document:
    mean, worse = summary.difference, summary.worse_than_nothing
    rows = [
        ("mean difference" + (", scored runs only" if summary.missing else ""), Figure(mean)),
        ("runs worse than nothing", Figure(worse, percent)),
        ("spread between situations", Figure(summary.spread.between_situations, plain)),
        ("spread between repeats", Figure(summary.spread.between_repeats, plain)),
    ]
    parts: list[Part] = [
        Text(
            f"{summary.scored:,} of {summary.planned:,} scored, in "
            f"{counted(summary.situations, 'situation')}: {summary.missing:,} missing, "
            f"{summary.below_zero:,} below zero. {values_read_sentence(summary.values_read)}"
        ),
        table("Statistics", ("Statistic", "Value"), rows),
    ]
    for name, measure, style in (("The mean", mean, signed), ("The share", worse, percent)):
        if isinstance(measure, Estimate) and measure.caveat:
            bounds = [style(bound) for bound in measure.bounds or ()]
            cases = f" Worst case {bounds[0]}, best case {bounds[1]}." if bounds else ""
            parts.append(Text(f"{name}: {measure.caveat}.{cases}"))
    if worst := [(run.situation, Number(signed(run.difference))) for run in summary.worst_runs]:
        parts.append(table("Worst runs", ("Worst runs' situation", "Difference"), worst))
    gaps = "Runs are missing. If they failed for a reason, the mean of all may lie far outside its "
    lead = [gaps + "interval."] if summary.missing and not mean.bounds else []
    return Document(title, [Section("", parts, lead)])
