"""The losses, and one forecaster's loss in each row. It is NaN where the forecast is missing."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eba.stats.arrays import Flags, Floats, Indexes
from eba.stats.sampling_error import replication_deviation, sampling_deviation
from eba.tracks.forecast.predictions.prediction import (
    ACTION,
    EFFECTS,
    PROBABILITY,
    SHARES,
    Effect,
    Forecast,
)
from eba.tracks.forecast.scores import FloorName, LossName
from eba.tracks.forecast.suites.suite import ForecastCase, Suite
from eba.tracks.forecast.training import Waves, net_value

Forecasts = Iterable[Forecast | None]
"""One for each case. None is missing data; a forecast that lacks a part is an invalid answer."""

NAN = math.nan
SHARE, AMOUNT = (0.0, 1.0), (0.0, math.inf)


@dataclass(frozen=True)
class Loss:
    label: str
    part: str
    """The field of a prediction that it scores."""
    limits: tuple[float, float]
    lacking: str
    """Why it is not measured, where no case has the gold for it."""


LOSSES: dict[LossName, Loss] = {
    "tvd": Loss("TVD", SHARES, SHARE, "no case has answer shares"),
    "brier": Loss("Brier", PROBABILITY, SHARE, "no case has an event"),
    "causal_mae": Loss("Causal MAE", EFFECTS, AMOUNT, "no case has effects"),
    "regret": Loss("Regret", ACTION, AMOUNT, "no case states the harm and cost of its actions"),
}


@dataclass(frozen=True)
class Floor:
    """A TVD that no forecaster can be expected to beat."""

    label: str
    lacking: str
    """Why it is not measured, where it is unknown in every row."""


FLOORS: dict[FloorName, Floor] = {
    "sampling": Floor("a perfect forecast", "no case states its sample size"),
    "replication": Floor("a second sample", "no case states its sample size"),
    "repeat_waves": Floor("the previous wave", "no case has an earlier wave with the same options"),
}


@dataclass(frozen=True)
class Column:
    """One value for each of some rows. A row with several actions has one for each."""

    rows: Indexes
    values: Floats
    worst: Floats
    """What a missing value could have been, at worst."""

    @classmethod
    def of(cls, entries: Iterable[tuple[int, float, float]]) -> Self:
        table = np.fromiter(chain.from_iterable(entries), np.float64).reshape(-1, 3)
        return cls(table[:, 0].astype(np.intp), table[:, 1].copy(), table[:, 2].copy())

    def where(self, keep: Flags) -> "Column":
        return Column(self.rows[keep], self.values[keep], self.worst[keep])

    def per_row(self) -> "Column":
        rows, position, counts = np.unique(self.rows, return_inverse=True, return_counts=True)
        values, worst = (np.bincount(position, each) / counts for each in (self.values, self.worst))
        return Column(rows, values, worst)


def distance(first: dict[str, float], second: dict[str, float]) -> float:
    """Total variation distance."""
    gap = math.fsum(abs(first[option] - share) for option, share in second.items()) / 2
    # Equal shares that were stored in different ways are no error.
    return min(1.0, round(gap, 11))


def tvd(cases: Sequence[ForecastCase], forecasts: Forecasts) -> Column:
    entries = []
    for row, (case, said) in enumerate(zip(cases, forecasts, strict=True)):
        if shares := case.shares:
            worst = 1 - min(shares.values())
            loss = NAN if said is None else distance(said.shares, shares) if said.shares else worst
            entries.append((row, loss, worst))
    return Column.of(entries)


def brier(cases: Sequence[ForecastCase], forecasts: Forecasts) -> Column:
    def loss(happened: bool, said: Forecast | None) -> float:
        if said is None:
            return NAN
        return 1.0 if said.probability is None else (said.probability - happened) ** 2

    return Column.of(
        (row, loss(case.event.happened, said), 1.0)
        for row, (case, said) in enumerate(zip(cases, forecasts, strict=True))
        if case.event
    )


def regret(cases: Sequence[ForecastCase], forecasts: Forecasts) -> Column:
    """Covers only the cases in which every allowed action's harm and cost are known."""
    entries = []
    for row, (case, said) in enumerate(zip(cases, forecasts, strict=True)):
        allowed = [name for name in case.allowed if name in case.actions]
        nets = {n: net for n in allowed if (net := net_value(case.actions[n])) is not None}
        if case.actions and None not in (
            net_value(case.actions[n]) for n in allowed or case.actions
        ):
            best, least = max([0.0, *nets.values()]), min([0.0, *nets.values()])
            # A forbidden or unusable choice is not carried out, so it gains what NO_ACTION does.
            gained = (
                NAN if said is None else 0 if said.violations else nets.get(said.action or "", 0)
            )
            entries.append((row, best - gained, best - least))
    return Column.of(entries)


@dataclass(frozen=True)
class Effects:
    """One entry for each action of each row. NaN is what was not given, or is not known."""

    rows: Indexes
    true: Floats
    se: Floats
    predicted: Floats
    low: Floats
    high: Floats
    missing: Flags

    @classmethod
    def of(cls, cases: Sequence[ForecastCase], forecasts: Forecasts) -> Self:
        def given(effect: Effect | None) -> tuple[float | None, ...]:
            return (effect.value, effect.low, effect.high) if effect else (None, None, None)

        entries = [
            (row, action.effect, action.se, *given(effects.get(name)), said is None)
            for row, (case, said) in enumerate(zip(cases, forecasts, strict=True))
            for effects in [(said and said.effects) or {}]
            for name, action in case.actions.items()
        ]
        rows, *numbers, missing = np.array(entries, dtype=np.float64).reshape(-1, 7).T
        true, se, predicted, low, high = numbers
        return cls(rows.astype(np.intp), true, se, predicted, low, high, missing > 0)

    def column(self, values: NDArray[np.generic], worst: Floats | float) -> Column:
        known = np.where(self.missing, NAN, values.astype(np.float64))
        return Column(self.rows, known, np.broadcast_to(worst, known.shape))

    def errors(self, largest: Floats) -> Column:
        """Errors have no limit, so an invalid forecast counts as the `largest` effect reversed."""
        worst = np.abs(self.true) + largest[self.rows]
        error = np.abs(self.predicted - self.true)
        error[error <= 1e-11 * np.abs(self.true)] = 0
        return self.column(np.where(np.isnan(self.predicted), worst, error), worst)


def floors(cases: Sequence[ForecastCase], suite: Suite) -> dict[FloorName, Floats]:
    """Each floor's TVD in each row, or NaN."""
    entries = [
        (row, share, case.answers.sample_size)
        for row, case in enumerate(cases)
        if case.answers and case.answers.sample_size
        for share in case.answers.shares.values()
    ]
    row_of, shares, sizes = np.array(entries, dtype=np.float64).reshape(-1, 3).T
    rows = row_of.astype(np.intp)
    has_size = np.bincount(rows, minlength=len(cases)) > 0

    def halved_sums(deviations: Floats) -> Floats:
        return np.where(has_size, np.bincount(rows, deviations, len(cases)) / 2, np.nan)

    # No forecaster is shown these waves, so those of any split may serve.
    waves = Waves(case for case in suite.cases if not case.quarantined)
    between_waves = np.full(len(cases), np.nan)
    for row, case in enumerate(cases):
        if wave := waves.before(case):
            between_waves[row] = distance(wave.shares, case.shares)
    return {
        "sampling": halved_sums(sampling_deviation(shares, sizes)),
        "replication": halved_sums(replication_deviation(shares, sizes)),
        "repeat_waves": between_waves,
    }
