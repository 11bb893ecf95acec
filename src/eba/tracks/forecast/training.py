"""Averages and earlier waves from the training split. The subject and the baselines share them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import TypeVar

from eba.tracks.forecast.suites.suite import Action, ForecastCase, Origin, Suite

Pool = tuple[Origin, str | None]
"""Effects of one origin and unit. Only those are ever averaged together."""

Key = TypeVar("Key")


def pool_of(case: ForecastCase) -> Pool:
    return case.origin, case.unit


def net_value(action: Action) -> float | None:
    if action.harm is None or action.cost is None:
        return None
    net = action.effect - action.harm - action.cost
    # 0.03 - 0.01 - 0.02 must tie with doing nothing, despite rounding error.
    return 0.0 if abs(net) <= 1e-12 * abs(action.effect) else net


class Waves:
    """The answers of each series, in the order of time."""

    def __init__(self, cases: Iterable[ForecastCase]) -> None:
        self._series: dict[str, list[ForecastCase]] = defaultdict(list)
        for case in sorted(cases, key=lambda case: (case.outcome_observed_at, case.case_id)):
            if case.series and case.answers:
                self._series[case.series].append(case)

    def before(self, case: ForecastCase) -> ForecastCase | None:
        """The latest wave that was known at the forecast, if it had the same options."""
        waves = self._series.get(case.series or "", [])
        known = bisect_right(waves, case.knowledge_cutoff, key=lambda w: w.outcome_observed_at)
        wave = waves[known - 1] if known else None
        return wave if wave and wave.shares.keys() == case.shares.keys() else None


class Training:
    def __init__(self, suite: Suite) -> None:
        self.cases = suite.in_split("train")
        # Only training waves are shown. An earlier wave in another split is gold.
        self.last_wave = Waves(self.cases).before
        shares, effects, nets = defaultdict(list), defaultdict(list), defaultdict(list)
        for case in self.cases:
            options = frozenset(case.shares)
            for option, share in case.shares.items():
                shares[options, option].append(share)
            for action in case.actions.values():
                effects[pool_of(case)].append(action.effect)
                net = net_value(action)
                nets[pool_of(case)].append(action.effect if net is None else net)
        self._shares, self._effects, self._nets = _means(shares), _means(effects), _means(nets)
        events = [case.event.happened for case in self.cases if case.event]
        self.event_rate = fmean(events) if events else None

    def prevalence(self, case: ForecastCase) -> dict[str, float] | None:
        """The mean shares of the training cases that have the same options."""
        options = frozenset(case.shares)
        if not options or (options, min(options)) not in self._shares:
            return None
        return {option: self._shares[options, option] for option in sorted(options)}

    def mean_effect(self, case: ForecastCase) -> float | None:
        return self._effects.get(pool_of(case))

    def mean_net_value(self, case: ForecastCase) -> float | None:
        return self._nets.get(pool_of(case))


def _means(lists: Mapping[Key, list[float]]) -> dict[Key, float]:
    return {key: fmean(values) for key, values in lists.items()}
