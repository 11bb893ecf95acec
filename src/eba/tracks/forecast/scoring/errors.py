"""Everything that scoring needs to know of each row, for the subject and for the baselines."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from eba.tracks.forecast.checks.clusters import clusters_of
from eba.tracks.forecast.predictions.prediction import (
    ACTION,
    EFFECTS,
    PROBABILITY,
    SHARES,
    Forecast,
    parts_asked,
)
from eba.tracks.forecast.scoring import losses
from eba.tracks.forecast.scoring.baselines import BASELINES, Baseline
from eba.tracks.forecast.scoring.losses import Column, Effects, Floats, floors
from eba.tracks.forecast.study import Study
from eba.tracks.forecast.suites.suite import ForecastCase
from eba.tracks.forecast.training import Pool, pool_of

PART_OF = {"tvd": SHARES, "brier": PROBABILITY, "causal_mae": EFFECTS, "regret": ACTION}


class ErrorsByRow:
    def __init__(
        self, study: Study, cases: Sequence[ForecastCase], forecasts: Sequence[Forecast | None]
    ) -> None:
        self.study, self.cases, self.forecasts = study, cases, forecasts
        self.groups = clusters_of(cases)
        self.missing = np.array([said is None for said in forecasts], dtype=bool)
        with_effects = {pool_of(case) for case in cases if case.actions}
        self.pools: list[Pool] = sorted(with_effects, key=lambda pool: (pool[0], pool[1] or ""))
        numbers = {pool: number for number, pool in enumerate(self.pools)}
        self.pool_of = np.array([numbers.get(pool_of(case), -1) for case in cases], dtype=np.intp)
        self.effects = Effects.of(cases, forecasts)
        largest = np.zeros(len(self.pools) + 1)
        np.maximum.at(largest, self.pool_of[self.effects.rows], np.abs(self.effects.true))
        self._largest = np.where(largest > 0, largest, 1)[self.pool_of]
        self.subject = {metric: self._losses(metric, forecasts) for metric in PART_OF}
        self.expected = self.of_forecasts(lambda said: said.expected_error)
        self.usable = {
            "causal_mae": self.of_forecasts(lambda said: said.effects is not None),
            "regret": self.of_forecasts(lambda said: said.action is not None),
        }
        """1 or 0 for each row, or NaN. These two losses have no worst value to give the rest."""
        self.left_out = self._parts_left_out()

    def of_forecasts(self, value: Callable[[Forecast], float | None]) -> Floats:
        return np.array([said and value(said) for said in self.forecasts], dtype=np.float64)

    @cached_property
    def floors(self) -> dict[str, Floats]:
        return floors(self.cases, self.study.suite)

    @cached_property
    def baselines(self) -> dict[str, dict[str, Column]]:
        """Their columns match the subject's, with NaN where a baseline has nothing to go on."""
        return {name: self._columns_of(baseline) for name, baseline in BASELINES.items()}

    def _columns_of(self, baseline: Baseline) -> dict[str, Column]:
        made = list(baseline.forecast(self.cases, self.study.training))
        return {
            metric: self._losses(metric, [_if_given(said, metric) for said in made])
            for metric in baseline.metrics
        }

    def _losses(self, metric: str, forecasts: Sequence[Forecast | None]) -> Column:
        if metric == "causal_mae":
            return Effects.of(self.cases, forecasts).errors(self._largest)
        of_metric = {"tvd": losses.tvd, "brier": losses.brier, "regret": losses.regret}
        return of_metric[metric](self.cases, forecasts)

    def _parts_left_out(self) -> set[str]:
        """What the subject does not forecast at all, as against what it failed at in some rows."""
        asked, attempted = set[str](), set[str]()
        for case, said in zip(self.cases, self.forecasts, strict=True):
            # An unreadable answer says nothing of what its author meant to forecast.
            if said and said.attempted:
                asked.update(parts_asked(case))
                attempted.update(said.attempted)
        return asked - attempted


def _if_given(said: Forecast, metric: str) -> Forecast | None:
    part = {"tvd": said.shares, "brier": said.probability, "causal_mae": said.effects}
    return None if part.get(metric, said.action) in (None, {}) else said
