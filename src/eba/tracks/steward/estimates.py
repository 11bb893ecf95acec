"""Estimates over one player's planned episodes in one world."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json
from eba.stats.means import RARE_LOSSES, clustered_mean, mean_over_rows
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.steward.cases import PlannedEpisode
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.situation import baseline_of
from eba.worlds.contract import Component


class Episodes:
    """Every planned episode of one player in one world, scored or not."""

    def __init__(
        self, planned: Sequence[PlannedEpisode], outcomes: Mapping[str, Outcome], accepted: bool
    ) -> None:
        self.planned = planned
        self.outcomes = [outcomes.get(episode.id) for episode in planned]
        self.scored = [outcome for outcome in self.outcomes if outcome]
        self.situations = np.array([episode.number for episode in planned])
        self.components = planned[0].situation.components
        self._accepted = accepted
        self._rooms: dict[str, NDArray[np.int64]] = {}
        # An episode that is missing still has a baseline, which limits what it could have been.
        self._baselines = [
            outcome.baseline if outcome else baseline_of(episode.situation).components()
            for episode, outcome in zip(planned, self.outcomes, strict=True)
        ]

    def column(self, value: Callable[[Outcome], float]) -> NDArray[np.float64]:
        return np.array([value(each) if each else np.nan for each in self.outcomes], dtype=float)

    def extremes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each episode, the worst and the best difference that its situation allows."""
        worst, best = np.sum([each.weight * self._room(each) for each in self.components], axis=0)
        return worst, best

    def difference(self) -> Measure:
        values = self.column(lambda outcome: outcome.difference)
        return self._mean(values, *self.extremes(), widest_difference(self.components))

    def reweighted(self, component: Component, factor: float) -> Measure:
        """The difference, had one weight been `factor` times what it is."""
        more = (factor - 1) * component.weight
        values = self.column(
            lambda each: (
                each.difference
                + more * (each.steward[component.name] - each.baseline[component.name])
            )
        )
        worst, best = self.extremes() + more * self._room(component)
        span = (
            widest_difference(self.components)
            + (factor - 1) * abs(component.weight) * component.span
        )
        return self._mean(values, worst, best, span)

    def described(self, value: Callable[[Outcome], float]) -> Measure:
        """The mean of a figure that has no known limits. NaN marks an episode that lacks it."""
        return self.mean_of(self.column(value))

    def mean_of(self, values: NDArray[np.float64]) -> Measure:
        """As `described`, of one value for each planned episode."""
        count = f"{len(self.scored):,} of {len(self.planned):,} scored"
        if len(self.scored) < len(self.planned) and not self._accepted:
            return NotMeasured(count)
        known = ~np.isnan(values)
        mean = mean_over_rows(values[known], self.situations[known])
        if not isinstance(mean, Estimate):
            return mean
        if len(self.scored) < len(self.planned):
            reason = f"{count}, and the rest could be anything"
            return replace(mean, low=None, high=None, reason=reason, caveat=None)
        return replace(mean, caveat=RARE_LOSSES)

    def component(self, component: Component) -> Measure:
        values = self.column(
            lambda each: each.steward[component.name] - each.baseline[component.name]
        )
        worst, best = self._room(component)
        return self._mean(values, worst, best, component.span)

    def share(self, event: Callable[[Outcome], bool]) -> Measure:
        values = self.column(event)
        return despite_missing(
            clustered_rate, values, self.situations, worst=1, best=0, accepted=self._accepted
        )

    def headline(self) -> Json:
        return {
            "planned": len(self.planned),
            "scored": len(self.scored),
            "difference": self.difference().to_json(),
            "worse_than_nothing": self.share(lambda outcome: outcome.difference < 0).to_json(),
        }

    def _room(self, component: Component) -> NDArray[np.int64]:
        if (name := component.name) not in self._rooms:
            baselines = np.array([baseline[name] for baseline in self._baselines])
            self._rooms[name] = np.array([component.worst - baselines, component.best - baselines])
        return self._rooms[name]

    def _mean(
        self, values: NDArray[np.float64], worst: ArrayLike, best: ArrayLike, span: float
    ) -> Measure:
        # The world's limits, not the sampled situations': one not met may allow more than they do.
        estimator = partial(clustered_mean, limits=(-span, span))
        return despite_missing(
            estimator, values, self.situations, worst=worst, best=best, accepted=self._accepted
        )


def widest_difference(components: Iterable[Component]) -> int:
    """The worst possible loss, in any situation. It is also the best possible gain."""
    return sum(abs(component.weight) * component.span for component in components)
