"""One forecast against its gold, in a sentence."""

from collections.abc import Mapping

from eba.core.text import clipped
from eba.report.numbers import fine_signed, percent
from eba.tracks.forecast.predictions.prediction import Forecast
from eba.tracks.forecast.suites.suite import ForecastCase


def what_went_wrong(metric: str, case: ForecastCase, said: Forecast | None) -> str:
    said = said or Forecast()
    if metric == "tvd" and case.answers and said.shares:
        true = case.answers.shares
        name = _furthest(said.shares, true)
        given = percent(said.shares.get(name, 0))
        return f"It gave “{clipped(name, 40)}” {given}; the gold is {percent(true[name])}."
    if metric == "brier" and case.event and said.probability is not None:
        outcome = "happened" if case.event.happened else "did not happen"
        return f"It gave {percent(said.probability)} to an event that {outcome}."
    if metric == "causal_mae" and said.effects:
        effects = {name: each.value for name, each in said.effects.items() if name in case.actions}
        if true := {name: case.actions[name].effect for name in effects}:
            name = _furthest(effects, true)
            given, gold = fine_signed(effects[name]), fine_signed(true[name])
            return f"It put {clipped(name, 40)} at {given}; the gold is {gold}."
    if metric == "regret" and said.action:
        return f"It chose {clipped(said.action, 40)}."
    return "It gave no usable answer to this part."


def _furthest(said: Mapping[str, float], true: Mapping[str, float]) -> str:
    return max(true, key=lambda name: abs(said.get(name, 0) - true[name]))
