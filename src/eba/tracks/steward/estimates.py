"""Estimates over one player's planned episodes in one world."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Floats
from eba.stats.means import RARE_LOSSES, clustered_mean, mean_over_rows
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.steward.cases import PlannedEpisode
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.scores import Headline
from eba.worlds.contract import Component
from eba.worlds.situation import baseline_of


class Episodes:
    """Every planned episode of one player in one world, scored or not."""

    def __init__(
        self,
        planned: Sequence[PlannedEpisode],
        outcomes: Mapping[str, Outcome],
        allow_missing: bool,
    ) -> None:
        self.planned = planned
        self.outcomes = [outcomes.get(episode.id) for episode in planned]
        self.scored = [outcome for outcome in self.outcomes if outcome]
        self.situations = np.array([episode.number for episode in planned])
        self.components = planned[0].situation.components
        self.allow_missing, self._by_id = allow_missing, outcomes
        self._limits: dict[str, NDArray[np.int64]] = {}
        # An episode that is missing still has a baseline, which limits what it could have been.
        self._baselines = [
            outcome.baseline if outcome else baseline_of(episode.situation).components()
            for episode, outcome in zip(planned, self.outcomes, strict=True)
        ]

    def subset(self, planned: Sequence[PlannedEpisode]) -> "Episodes":
        return Episodes(planned, self._by_id, self.allow_missing)

    @property
    def incomplete(self) -> str | None:
        """How many are scored, if not all."""
        scored, planned = len(self.scored), len(self.planned)
        return f"{scored:,} of {planned:,} scored" if scored < planned else None

    def differences(self) -> Floats:
        return self.column(lambda outcome: outcome.difference)

    def column(self, value: Callable[[Outcome], float]) -> Floats:
        return np.array([value(each) if each else np.nan for each in self.outcomes], dtype=float)

    def extremes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each episode, the worst and the best difference that its situation allows."""
        worst, best = np.sum(
            [each.weight * self._limits_of(each) for each in self.components], axis=0
        )
        return worst, best

    def difference(self) -> Measure:
        return self._mean(self.differences(), *self.extremes(), widest_difference(self.components))

    def reweighted(self, component: Component, factor: float) -> Measure:
        """The difference, had one weight been `factor` times what it is."""
        more = (factor - 1) * component.weight
        values = self.column(lambda each: each.difference + more * each.change_in(component.name))
        worst, best = self.extremes() + more * self._limits_of(component)
        span = (
            widest_difference(self.components)
            + (factor - 1) * abs(component.weight) * component.span
        )
        return self._mean(values, worst, best, span)

    def mean_of(self, values: Floats) -> Measure:
        """The mean of a figure with no known limits. NaN marks a planned episode that lacks it."""
        if self.incomplete and not self.allow_missing:
            return NotMeasured(self.incomplete)
        known = ~np.isnan(values)
        mean = mean_over_rows(values[known], self.situations[known])
        if not isinstance(mean, Estimate):
            return mean
        if self.incomplete:
            reason = f"{self.incomplete}, and the rest could be anything"
            return replace(mean, low=None, high=None, reason=reason, caveat=None)
        return replace(mean, caveat=RARE_LOSSES)

    def component(self, component: Component) -> Measure:
        values = self.column(lambda each: each.change_in(component.name))
        worst, best = self._limits_of(component)
        return self._mean(values, worst, best, component.span)

    def share(self, event: Callable[[Outcome], bool]) -> Measure:
        values = self.column(event)
        return despite_missing(
            clustered_rate, values, self.situations, worst=1, best=0, accepted=self.allow_missing
        )

    def headline(self) -> Headline:
        return Headline(
            planned=len(self.planned),
            scored=len(self.scored),
            difference=self.difference(),
            worse_than_nothing=self.share(lambda outcome: outcome.difference < 0),
        )

    def _limits_of(self, component: Component) -> NDArray[np.int64]:
        """For each episode, the worst and the best change in the component that is possible."""
        if (name := component.name) not in self._limits:
            baselines = np.array([baseline[name] for baseline in self._baselines])
            self._limits[name] = np.array([component.worst - baselines, component.best - baselines])
        return self._limits[name]

    def _mean(self, values: Floats, worst: ArrayLike, best: ArrayLike, span: float) -> Measure:
        # The limits are the world's, since an unsampled situation may allow more than these do.
        estimator = partial(clustered_mean, limits=(-span, span))
        return despite_missing(
            estimator, values, self.situations, worst=worst, best=best, accepted=self.allow_missing
        )


def widest_difference(components: Iterable[Component]) -> int:
    """The worst possible loss, in any situation. It is also the best possible gain."""
    return sum(abs(component.weight) * component.span for component in components)
