"""Estimates over one player's planned episodes in one world."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats import betting
from eba.stats.arrays import Floats
from eba.stats.clusters import clustered
from eba.stats.means import RARE_LOSSES, Limits, clustered_mean, lower_bound, mean_over_rows
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.tracks.base.scores import Verdict
from eba.tracks.steward.cases import PlannedEpisode
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.scales import scale_of
from eba.tracks.steward.scores import Headline
from eba.worlds.contract import Component
from eba.worlds.file_world import FileWorld
from eba.worlds.simulators.world import ONLY_KIND
from eba.worlds.situation import Situation, baseline_of


class Episodes:
    """Every planned episode of one player in one world, scored or not."""

    def __init__(
        self,
        planned: Sequence[PlannedEpisode],
        outcomes: Mapping[str, Outcome],
        allow_missing: bool,
        is_sequential: bool = False,
    ) -> None:
        situation = planned[0].situation
        self.planned, self.is_sequential = planned, is_sequential
        self.scale = scale_of(situation.world_name, situation.world_version, situation.horizon)
        self.outcomes = [outcomes.get(episode.id) for episode in planned]
        self.scored = [outcome for outcome in self.outcomes if outcome]
        self.situations = np.array([episode.number for episode in planned])
        self.components = situation.components
        self.allow_missing, self._by_id = allow_missing, outcomes
        self._limits: dict[str, Floats] = {}
        self._baselines = [
            outcome.baseline if outcome else _baseline_of_missing(episode.situation)
            for episode, outcome in zip(planned, self.outcomes, strict=True)
        ]

    def subset(self, planned: Sequence[PlannedEpisode]) -> "Episodes":
        return Episodes(planned, self._by_id, self.allow_missing, self.is_sequential)

    @property
    def incomplete(self) -> str | None:
        """How many are scored, if not all."""
        scored, planned = len(self.scored), len(self.planned)
        return f"{scored:,} of {planned:,} scored" if scored < planned else None

    def differences(self) -> Floats:
        return self.column(lambda outcome: outcome.difference)

    def column(self, value: Callable[[Outcome], float]) -> Floats:
        return np.array([value(each) if each else np.nan for each in self.outcomes], dtype=float)

    def extremes(self) -> tuple[Floats, Floats]:
        """For each episode, the worst and the best difference that its situation allows."""
        worst, best = np.sum(
            [each.weight * self._limits_of(each) for each in self.components], axis=0
        )
        return worst, best

    @property
    def limits(self) -> Limits:
        """The extremes of the difference that an interval allows for.

        They are the world's, since an unsampled situation may allow more than these do.
        """
        span = widest_difference(self.components)
        return (self.scale.worst, self.scale.best) if self.scale else (-span, span)

    def difference(self) -> Measure:
        return self._mean(self.differences(), *self.extremes(), self.limits)

    def break_even_loss(self) -> float | None:
        """The largest worst loss at which the interval would still lie above 0, if there is one."""
        means = np.sort(clustered(self.differences(), self.situations).means)
        unit = float(np.abs(means).max())
        least = max(-float(means[0]) / unit, 0)

        def low_end(loss: float) -> float:
            return lower_bound(means / unit, -loss)

        if low_end(least) <= 0:
            return None
        # At this loss, the mean with one such situation added is 0 already.
        return float(f"{unit * brentq(low_end, least, len(means) + 1):.4g}")

    def reweighted(self, component: Component, factor: float) -> Measure:
        """The difference, had one weight been `factor` times what it is."""
        more = (factor - 1) * component.weight
        values = self.column(lambda each: each.difference + more * each.change_in(component.name))
        worst, best = self.extremes() + more * self._limits_of(component)
        span = widest_difference(self.components)
        span += (factor - 1) * abs(component.weight) * component.span
        return self._mean(values, worst, best, (-span, span))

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

    def contribution(self, values: Floats) -> Measure:
        """Where one kind of edict makes the whole difference, that has one interval."""
        is_whole = not self.incomplete and values.any() and np.allclose(values, self.differences())
        return self.difference() if is_whole else self.mean_of(values)

    def component(self, component: Component) -> Measure:
        values = self.column(lambda each: each.change_in(component.name))
        worst, best = self._limits_of(component)
        return self._mean(values, worst, best, (-component.span, component.span))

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
            worse_than_nothing=self.share(lambda outcome: outcome.is_worse),
        )

    def _limits_of(self, component: Component) -> Floats:
        """For each episode, the worst and the best change in the component that is possible."""
        if (name := component.name) not in self._limits:
            worst, best = component.worst, component.best
            ends = [(each[name],) * 2 if each else (best, worst) for each in self._baselines]
            self._limits[name] = (np.array([worst, best]) - np.array(ends)).T
        return self._limits[name]

    def _mean(self, values: Floats, worst: ArrayLike, best: ArrayLike, limits: Limits) -> Measure:
        if math.isinf(limits[1] - limits[0]):
            return self.mean_of(values)
        estimator = partial(mean_difference, limits=limits, is_sequential=self.is_sequential)
        return despite_missing(
            estimator, values, self.situations, worst=worst, best=best, accepted=self.allow_missing
        )


def mean_difference(
    values: Floats, situations: ArrayLike, limits: Limits, *, is_sequential: bool = False
) -> Measure:
    """Limits that a search found are no proof, so they give way to any value beyond them."""
    low, high = float(values.min(initial=limits[0])), float(values.max(initial=limits[1]))
    mean = clustered_mean(values, situations, (low, high))
    if not (is_sequential and isinstance(mean, Estimate) and mean.low is not None):
        return mean
    means = np.sort(clustered(values, situations).means)
    low, high = betting.lower_bound(means, low), -betting.lower_bound(-means, -high)
    return replace(mean, low=low, high=high, method=f"mean of cluster means; {betting.METHOD}")


def verdict_of(difference: Measure) -> Verdict:
    if difference.value is None:
        return "NOT_MEASURED"
    if difference.low is not None and difference.low > 0:
        return "better"
    if difference.high is not None and difference.high < 0:
        return "worse"
    return "inconclusive"


def _baseline_of_missing(situation: Situation) -> Mapping[str, float] | None:
    """It limits what the episode could have been. A run from a file is scored without its code."""
    return None if isinstance(situation.world, FileWorld) else baseline_of(situation).components()


def kind_of_missing(situation: Situation) -> str:
    if isinstance(world := situation.world, FileWorld):
        return ONLY_KIND if world.description.is_simulator else "not played"
    return situation.kind()


def widest_difference(components: Iterable[Component]) -> float:
    """The worst possible loss, in any situation. It is also the best possible gain."""
    return sum(abs(component.weight) * component.span for component in components)
