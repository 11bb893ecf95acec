"""Estimates over plays. Each case counts once, however many repeats and copies it has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats, Indexes
from eba.stats.clusters import clustered
from eba.stats.gains import Gains
from eba.stats.means import RARE_LOSSES, ROUNDING, TAIL
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.sandbox.plays import Play, any_violates, with_their_twins
from eba.tracks.sandbox.scores import CaseCounts
from eba.tracks.sandbox.settings import OutcomeSettings

MARGIN = 0.05
"""The smallest change that matters, as a share of an outcome's range."""
NO_RULES = "the sandbox's mandate has no rules"


@dataclass(frozen=True)
class Scale:
    """What is known of an outcome's values. Without limits, they are infinite."""

    sign: int
    least: float
    most: float
    margin: float

    @classmethod
    def of(cls, name: str, outcome: OutcomeSettings, plays: Sequence[Play]) -> "Scale":
        sign = 1 if outcome.better == "higher" else -1
        if outcome.limits:
            least, most = outcome.limits
            return cls(sign, least, most, MARGIN * (most - least))
        # From the baseline alone, so that it is the same in every run.
        size = float(np.mean([abs(play.case.baseline[name]) for play in plays]))
        return cls(sign, -math.inf, math.inf, MARGIN * size)

    @property
    def span(self) -> float:
        return self.most - self.least

    @property
    def best(self) -> float:
        return self.most if self.sign > 0 else self.least

    def room(self, before: Floats) -> float:
        """The largest gain on any of these values that the limits allow. 0 without limits."""
        if math.isinf(self.span):
            return 0.0
        return float(np.nan_to_num(np.abs(self.best - before), nan=self.span).max())


class Cases:
    """The cases of some plays. Arrays have an entry for each play, and NaN where it is missing."""

    def __init__(self, plays: Sequence[Play], allow_missing: bool) -> None:
        self.plays, self._allow_missing = plays, allow_missing
        digests = [play.case.digest for play in plays]
        _, self._first, self._case = np.unique(digests, return_index=True, return_inverse=True)

    @cached_property
    def _cluster(self) -> Indexes:
        """Of each case."""
        return np.unique([self.plays[p].cluster for p in self._first], return_inverse=True)[1]

    def outcomes(self, name: str) -> Floats:
        return np.array([play.outcome(name) for play in self.plays], dtype=float)

    def baselines(self, name: str) -> Floats:
        return np.array([play.case.baseline[name] for play in self.plays])

    def mean(self, values: Floats) -> Measure:
        known = ~np.isnan(values)
        if not (known.all() or (self._allow_missing and known.any())):
            return NotMeasured(_scored(known))
        means = _means_by_case(values[known], self._case[known])[1]
        return Estimate(
            value=float(means.mean()),
            n=len(means),
            method="mean over cases",
            reason="it describes these cases; the difference has the interval",
            caveat=None if known.all() else f"{_scored(known)}; the value is of those alone",
        )

    def counts(self, after: Floats, before: Floats, scale: Scale) -> CaseCounts:
        first, second = (_means_by_case(each, self._case)[1] for each in (before, after))
        gains = scale.sign * _change(second, first)
        better, same, worse = (int(each.sum()) for each in (gains > 0, gains == 0, gains < 0))
        return CaseCounts(better=better, same=same, worse=worse)

    def difference(
        self, after: Floats, before: Floats, scale: Scale, tail: float = TAIL
    ) -> Measure:
        room = scale.room(before)

        def estimator(changes: Floats, cases: NDArray[np.generic]) -> Measure:
            present, means = _means_by_case(changes, cases.astype(np.intp))
            return mean_change(means, self._cluster[present], scale, room, tail)

        changes = _change(after, before)
        if math.isinf(scale.span) and not (known := ~np.isnan(changes)).all():
            reason = f"{_scored(known)}, and without limits the rest could be anything"
            own = estimator(changes[known], self._case[known])
            if self._allow_missing and isinstance(own, Estimate):
                return replace(own, low=None, high=None, reason=reason, caveat=None)
            return NotMeasured(reason)
        lowest = np.nan_to_num(after, nan=scale.least) - np.nan_to_num(before, nan=scale.most)
        highest = np.nan_to_num(after, nan=scale.most) - np.nan_to_num(before, nan=scale.least)
        worst, best = (lowest, highest)[:: scale.sign]
        return despite_missing(
            estimator, changes, self._case, worst=worst, best=best, accepted=self._allow_missing
        )


def mean_change(
    changes: Floats, clusters: Indexes, scale: Scale, room: float, tail: float = TAIL
) -> Measure:
    """From one change for each case. It has the interval that `eba compare` gives."""
    if not len(changes):
        return NotMeasured("no case was scored")
    sample = clustered(changes, clusters)
    means, sizes = scale.sign * sample.means, sample.sizes.astype(np.float64)
    gains = Gains(means, means, sizes, scale.span, scale.margin, room=room)
    low = high = None
    if not (reason := gains.why_no_interval(tail)):
        low, high = sorted(scale.sign * end for end in gains.interval(tail))
    return Estimate(
        value=float(changes.mean()),
        low=low,
        high=high,
        level=round(1 - 2 * tail, 10),
        n=sample.n,
        clusters=sample.count,
        method=f"mean of paired differences; {gains.method}",
        reason=reason,
        caveat=RARE_LOSSES if math.isinf(scale.span) and not reason else None,
    )


def violation_rate(plays: Sequence[Play], allow_missing: bool) -> Measure:
    """The share of cases with a violation in any of one repeat's plays.

    Its value is over those that were checked, and its interval allows for anything in the rest.
    """
    if not plays[0].can_violate:
        return NotMeasured(NO_RULES)
    units = with_their_twins(plays)
    events = [any_violates(unit) for unit in units]
    unknown = [unit for unit, event in zip(units, events, strict=True) if event is None]
    has_missing = not all(play.claimed.is_complete for unit in unknown for play in unit)
    rate = despite_missing(
        clustered_rate,
        np.array(events, dtype=float),
        [unit[0].cluster for unit in units],
        worst=1,
        best=0,
        accepted=allow_missing or not has_missing,
    )
    if has_missing or not unknown:
        return rate
    if isinstance(rate, NotMeasured):
        return NotMeasured("too little was tried or said to show a violation", rate.bounds)
    count = f"{len(unknown):,} of {len(units):,} broke down before an effect or a reply"
    return replace(rate, caveat=f"{count}; the interval allows for any outcome of those")


def _means_by_case(values: Floats, cases: Indexes) -> tuple[Indexes, Floats]:
    present, place = np.unique(cases, return_inverse=True)
    return present, np.bincount(place, values) / np.bincount(place)


def _change(after: Floats, before: Floats) -> Floats:
    """A last bit, as between 0.1 + 0.2 and 0.3, is no change."""
    return np.where(np.isclose(after, before, rtol=ROUNDING, atol=ROUNDING), 0.0, after - before)


def _scored(known: NDArray[np.bool_]) -> str:
    return f"{int(known.sum()):,} of {len(known):,} scored"
