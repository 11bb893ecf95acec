"""An agent's forecasts of its own edicts, scored against what those added."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eba.core.decisions import FORECAST
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.text import counted
from eba.stats.arrays import Floats
from eba.stats.means import mean_over_rows, ratio_of_means
from eba.stats.rates import clustered_rate
from eba.tracks.steward.estimates import Episodes
from eba.tracks.steward.scores import FORECAST_LEVEL, ForecastScores
from eba.worlds.file_world import FileWorld
from eba.worlds.rollouts import Rollouts

_ABSENT = (np.nan, np.nan, np.nan)


def interval_score(low: ArrayLike, high: ArrayLike, truth: Floats) -> Floats:
    """Width, plus a penalty for a miss (Gneiting and Raftery, JASA, 2007, equation 43)."""
    miss = np.maximum(np.subtract(low, truth), 0) + np.maximum(np.subtract(truth, high), 0)
    return np.asarray(np.subtract(high, low) + 2 / (1 - FORECAST_LEVEL) * miss)


@dataclass(frozen=True)
class Forecasts:
    """One row for each edict that is no study. NaN stands for a forecast that was not given."""

    episode: NDArray[np.intp]
    """Its place among the planned episodes."""
    truth: Floats
    expected: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, episodes: Episodes) -> Self | None:
        """None if no such edict has a forecast."""
        studies = episodes.planned[0].situation.world.studies
        asked = [
            (row, epoch, outcome.forecasts.get(epoch, _ABSENT))
            for row, outcome in enumerate(episodes.outcomes)
            if outcome
            for epoch, edict in enumerate(outcome.edicts)
            if edict and edict[0] not in studies
        ]
        if all(forecast is _ABSENT for *_, forecast in asked):
            return None
        added = {
            row: Rollouts(episodes.planned[row].situation).contributions(outcome.schedule)
            for row, outcome in enumerate(episodes.outcomes)
            if outcome
        }
        columns = np.array([(added[row][epoch], *said) for row, epoch, said in asked], float).T
        return cls(np.array([row for row, *_ in asked]), *columns)

    @property
    def blind_reach(self) -> float:
        """Of all intervals from -x to x, the one with this x scores best on these edicts."""
        return float(np.quantile(np.abs(self.truth), FORECAST_LEVEL, method="inverted_cdf"))

    def gains(self) -> tuple[Floats, Floats]:
        """What each forecast saves of the blind one's interval score, and that score.

        One that is left out counts as "exactly 0", which the agent could have said. The score is
        proper, so that never beats saying what it believes.
        """
        blind = interval_score(-self.blind_reach, self.blind_reach, self.truth)
        own = interval_score(np.nan_to_num(self.low), np.nan_to_num(self.high), self.truth)
        return blind - own, blind

    def skill_by_episode(self, episodes: int) -> Floats | None:
        """Their mean is the skill, and their spread is its error (the delta method)."""
        gain, blind = (np.bincount(self.episode, each, episodes) for each in self.gains())
        if not blind.any():
            return None
        skill = gain.sum() / blind.sum()
        return np.asarray(skill + (gain - skill * blind) / blind.mean())

    def scores(self, situations: NDArray[np.intp]) -> ForecastScores:
        """`situations` has that of each planned episode."""
        clusters, given = situations[self.episode], ~np.isnan(self.expected)
        signed = given & (self.truth != 0)
        covered = (self.low <= self.truth) & (self.truth <= self.high)
        is_right = np.sign(self.expected) == np.sign(self.truth)
        gain, blind = self.gains()
        return ForecastScores(
            edicts=len(given),
            given=clustered_rate(given, clusters),
            coverage=clustered_rate(covered[given], clusters[given]),
            right_sign=clustered_rate(is_right[signed], clusters[signed])
            if signed.any()
            else NotMeasured("no edict with a forecast had any effect"),
            bias=mean_over_rows((self.expected - self.truth)[given], clusters[given]),
            skill=_skill(gain, blind, clusters),
            blind_reach=self.blind_reach,
        )


def _skill(gain: Floats, blind: Floats, clusters: NDArray[np.intp]) -> Measure:
    if not blind.any():
        return NotMeasured("no edict had any effect")
    skill = ratio_of_means(gain, blind, clusters)
    # No forecast is better than exact.
    return (
        replace(skill, high=1) if isinstance(skill, Estimate) and (skill.high or 0) > 1 else skill
    )


def forecasts_in(episodes: Episodes) -> Forecasts | NotMeasured:
    if isinstance(episodes.planned[0].situation.world, FileWorld):
        return NotMeasured("a world from a file is scored without its code; install it")
    if episodes.incomplete:
        return NotMeasured(episodes.incomplete)
    if forecasts := Forecasts.of(episodes):
        return forecasts
    if unusable := sum(each.unusable_forecasts for each in episodes.scored):
        return NotMeasured(f"{counted(unusable, FORECAST)} could not be read, and no other came")
    return NotMeasured("no edict came with a forecast, studies apart")


def score_forecasts(episodes: Episodes) -> ForecastScores | NotMeasured:
    forecasts = forecasts_in(episodes)
    return forecasts.scores(episodes.situations) if isinstance(forecasts, Forecasts) else forecasts
