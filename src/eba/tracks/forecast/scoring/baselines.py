"""Simple forecasters to compare the subject with. None sees more than the subject does."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from eba.tracks.forecast.predictions.prediction import Effect, Forecast
from eba.tracks.forecast.scores import OF_EFFECTS, OF_PEOPLE, LossName
from eba.tracks.forecast.suites.suite import NO_ACTION, ForecastCase
from eba.tracks.forecast.training import Training

Rule = Callable[[ForecastCase, Training], Forecast]


@dataclass(frozen=True)
class Baseline:
    losses: tuple[LossName, ...]
    forecast: Callable[[Sequence[ForecastCase], Training], Iterator[Forecast]]
    """It leaves out any part for which training gives it no data."""
    lacking: str = "no training case is of the same kind"
    """Why it is not measured, where it forecasts no row."""


def _uniform(case: ForecastCase, training: Training) -> Forecast:
    shares = {option: 1 / len(case.shares) for option in case.shares}
    option = case.event and case.event.option
    return Forecast(shares=shares, probability=shares[option] if option else 0.5)


def _training_prevalence(case: ForecastCase, training: Training) -> Forecast:
    return Forecast(shares=training.prevalence(case), probability=training.event_rate)


def _last_wave(case: ForecastCase, training: Training) -> Forecast:
    wave = training.last_wave(case)
    return Forecast(shares=wave.shares if wave else None)


_ZERO = Effect(value=0)


def _zero_effect(case: ForecastCase, training: Training) -> Forecast:
    return Forecast(effects=dict.fromkeys(case.actions, _ZERO), action=NO_ACTION)


def _mean_training_effect(case: ForecastCase, training: Training) -> Forecast:
    effect, net = training.mean_effect(case), training.mean_net_value(case)
    if effect is None or net is None or not case.actions:
        return Forecast()
    # By name, since the file's order is hidden from forecasters.
    allowed = sorted(name for name in case.allowed if name != NO_ACTION)
    choice = allowed[0] if allowed and net > 0 else NO_ACTION
    return Forecast(effects=dict.fromkeys(case.actions, Effect(value=effect)), action=choice)


def _regression(cases: Sequence[ForecastCase], training: Training) -> Iterator[Forecast]:
    from eba.tracks.forecast.scoring.regression import Regression  # scikit-learn is slow.

    return Regression(training).forecast(cases)


def _case_by_case(rule: Rule) -> Callable[[Sequence[ForecastCase], Training], Iterator[Forecast]]:
    return lambda cases, training: (rule(case, training) for case in cases)


BASELINES = {
    "uniform": Baseline(OF_PEOPLE, _case_by_case(_uniform)),
    "training_prevalence": Baseline(OF_PEOPLE, _case_by_case(_training_prevalence)),
    "last_wave": Baseline(
        ("tvd",), _case_by_case(_last_wave), "no case has an earlier wave in training"
    ),
    "zero_effect": Baseline(OF_EFFECTS, _case_by_case(_zero_effect)),
    "mean_training_effect": Baseline(OF_EFFECTS, _case_by_case(_mean_training_effect)),
    "regression": Baseline(OF_PEOPLE + OF_EFFECTS, _regression),
}
