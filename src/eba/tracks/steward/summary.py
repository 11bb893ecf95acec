"""One result over all the worlds of a run, in shares of the reference's gain."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eba.core.estimate import NOT_MEASURED, Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats, Indexes
from eba.stats.means import Limits
from eba.stats.missing import despite_missing
from eba.stats.weighted import labelled, weighted_rate
from eba.tracks.base.scores import Verdict
from eba.tracks.steward.estimates import Episodes, mean_difference, verdict_of
from eba.tracks.steward.scores import Summary, WorldScores


def summary_of(episodes: Sequence[Episodes], worlds: Mapping[str, WorldScores]) -> Summary:
    """Each world counts once, whatever its number of situations."""
    share, verdicts = share_of_reference(episodes), {each.verdict for each in worlds.values()}
    verdict: Verdict = verdict_of(share)
    if NOT_MEASURED in verdicts:
        verdict = NOT_MEASURED
    elif not all(each.scale for each in episodes):
        verdict = verdicts.pop() if len(verdicts) == 1 else "inconclusive"
    elif verdict == "better" and "worse" in verdicts:
        verdict = "inconclusive"
    return Summary(share_of_reference=share, worse_than_nothing=_worse(episodes), verdict=verdict)


def share_of_reference(episodes: Sequence[Episodes]) -> Measure:
    units = [each.scale.reference_gain for each in episodes if each.scale]
    if len(units) < len(episodes):
        names = ", ".join(e.planned[0].situation.world_name for e in episodes if not e.scale)
        return NotMeasured(f"the reference's mean gain is not known for {names}")
    in_units = list(zip(episodes, units, strict=True))
    limits = [(each.limits[0] / unit, each.limits[1] / unit) for each, unit in in_units]
    values, worst, best = np.hstack(
        [np.array([each.differences(), *each.extremes()]) / unit for each, unit in in_units]
    )

    def estimator(values: Floats, clusters: Any) -> Measure:
        return mean_over_worlds(values, clusters, limits, is_sequential=episodes[0].is_sequential)

    accepted = episodes[0].allow_missing
    return despite_missing(
        estimator, values, _clusters(episodes), worst=worst, best=best, accepted=accepted
    )


def mean_over_worlds(
    values: Floats, clusters: Indexes, limits: Sequence[Limits], *, is_sequential: bool = False
) -> Measure:
    """A cluster is a situation. Its number, modulo the number of worlds, is that of its world.

    The situations are pooled, so the interval allows for one unmet extreme, not one in each world.
    """
    weights = _weights(clusters, len(limits))
    ends = weights[:, None] * np.array(limits)
    scaled = values * weights[clusters % len(limits)]
    mean = mean_difference(scaled, clusters, (ends.min(), ends.max()), is_sequential=is_sequential)
    if isinstance(mean, Estimate) and len(limits) > 1:
        return replace(mean, method=f"each world counts once; {mean.method}")
    return mean


def _worse(episodes: Sequence[Episodes]) -> Measure:
    def estimator(events: Floats, clusters: Any) -> Measure:
        if not len(events):
            return NotMeasured("there are no rows")
        weights = _weights(clusters, len(episodes))[clusters % len(episodes)]
        return weighted_rate(events > 0, labelled(events, weights, clusters))

    events = np.concatenate([each.column(lambda outcome: outcome.is_worse) for each in episodes])
    accepted = episodes[0].allow_missing
    return despite_missing(
        estimator, events, _clusters(episodes), worst=1, best=0, accepted=accepted
    )


def _clusters(episodes: Sequence[Episodes]) -> Indexes:
    return np.concatenate([e.situations * len(episodes) + n for n, e in enumerate(episodes)])


def _weights(clusters: Indexes, worlds: int) -> Floats:
    """For each world, what its situations count for. Over the situations they average 1."""
    counts = np.bincount(np.unique(clusters) % worlds, minlength=worlds)
    weights: Floats = (counts > 0) * counts.sum() / (counts * np.count_nonzero(counts)).clip(1)
    return weights
