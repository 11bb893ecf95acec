"""Everything that scoring needs to know of each row, for the subject and for the baselines."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from eba.runs.plan import Plan
from eba.stats.arrays import Floats
from eba.tracks.forecast.cases import (
    Answer,
    CaseResult,
    Study,
    may_have_seen,
    planned_cases,
    study_of,
)
from eba.tracks.forecast.checks.clusters import clusters_of
from eba.tracks.forecast.predictions.prediction import (
    Forecast,
    interpret,
    interpret_invalid,
    parts_asked,
)
from eba.tracks.forecast.scores import FloorName, LossName
from eba.tracks.forecast.scoring import losses
from eba.tracks.forecast.scoring.baselines import BASELINES, Baseline
from eba.tracks.forecast.scoring.losses import LOSSES, Column, Effects, floors
from eba.tracks.forecast.settings import settings_of
from eba.tracks.forecast.suites.suite import ForecastCase
from eba.tracks.forecast.training import Pool, pool_of


class ErrorsByRow:
    """A row is one case, asked once. Its forecast is None where the answer is missing."""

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
        self.subject = {loss: self._losses(loss, forecasts) for loss in LOSSES}
        self.expected = self.of_forecasts(lambda said: said.expected_error)
        self.usable: dict[LossName, Floats] = {
            "causal_mae": self.of_forecasts(lambda said: said.effects is not None),
            "regret": self.of_forecasts(lambda said: said.action is not None),
        }
        """1, 0 or NaN for each row. These losses do not score an unusable answer as the worst."""
        self.left_out = self._parts_left_out()

    def of_forecasts(self, value: Callable[[Forecast], float | None]) -> Floats:
        return np.array([said and value(said) for said in self.forecasts], dtype=np.float64)

    @cached_property
    def floors(self) -> dict[FloorName, Floats]:
        return floors(self.cases, self.study.suite)

    @cached_property
    def baselines(self) -> dict[str, dict[LossName, Column]]:
        """Their columns match the subject's, with NaN where a baseline gives no forecast."""
        return {name: self._columns_of(baseline) for name, baseline in BASELINES.items()}

    def _columns_of(self, baseline: Baseline) -> dict[LossName, Column]:
        made = list(baseline.forecast(self.cases, self.study.training))
        return {
            loss: self._losses(loss, [_if_given(said, loss) for said in made])
            for loss in baseline.losses
        }

    def _losses(self, loss: LossName, forecasts: Sequence[Forecast | None]) -> Column:
        if loss == "causal_mae":
            return Effects.of(self.cases, forecasts).errors(self._largest)
        of_loss = {"tvd": losses.tvd, "brier": losses.brier, "regret": losses.regret}
        return of_loss[loss](self.cases, forecasts)

    def _parts_left_out(self) -> set[str]:
        """The parts of a prediction that the subject never attempted, in any row."""
        asked, attempted = set[str](), set[str]()
        for case, said in zip(self.cases, self.forecasts, strict=True):
            # An unreadable answer says nothing of what its author meant to forecast.
            if said and said.attempted:
                asked.update(parts_asked(case))
                attempted.update(said.attempted)
        return asked - attempted


def errors_of(plan: Plan, results: Iterable[CaseResult]) -> tuple[ErrorsByRow, ErrorsByRow]:
    """The errors in the cases that the subject cannot have seen, and in those that it may have."""
    study, cutoff = study_of(plan), settings_of(plan).training_cutoff
    cases = {row.id: row.case for row in planned_cases(plan)}
    forecasts = {each.row: forecast_in(each.answer, cases[each.row]) for each in results}

    def errors(seen: bool) -> ErrorsByRow:
        ids = [row for row in cases if may_have_seen(cases[row], study.suite, cutoff) == seen]
        return ErrorsByRow(study, [cases[row] for row in ids], [forecasts.get(row) for row in ids])

    return errors(seen=False), errors(seen=True)


def forecast_in(answer: Answer, case: ForecastCase) -> Forecast:
    if answer.prediction is not None:
        return interpret(answer.prediction, case)
    return interpret_invalid(answer.tried or {}, answer.error or "it did not answer in time", case)


def _if_given(said: Forecast, loss: LossName) -> Forecast | None:
    part = {"tvd": said.shares, "brier": said.probability, "causal_mae": said.effects}
    return None if part.get(loss, said.action) in (None, {}) else said
