"""The regression baseline: ridge on the words and facts that any forecaster is shown."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from eba.stats.arrays import Floats, Indexes
from eba.tracks.forecast.predictions.prediction import Effect, Forecast
from eba.tracks.forecast.suites.suite import NO_ACTION, ForecastCase
from eba.tracks.forecast.training import Training, net_value, pool_of

WIDTH = 2**17
MOST_TRAINING_CASES = 5000
CASES_AT_ONCE = 2000
PENALTIES = (0.3, 3.0, 30.0, 300.0)
FOLDS = 3
FURTHEST = 3.0
"""In standard deviations. Features are clipped there, to limit extrapolation."""

Items = list[tuple[int, str]]
"""Each is the number of a case, and one of its options or actions."""


class Regression:
    """One fit for shares, one for events, and two for each kind of effect: gross and net."""

    def __init__(self, training: Training) -> None:
        self._training = training
        cases = training.cases[:: -(-len(training.cases) // MOST_TRAINING_CASES) or 1]
        numbers = defaultdict(list)
        for case in cases:
            for name, value in case.features.items():
                if not isinstance(value, str):
                    numbers[name].append(value)
        self._scales = {name: (np.mean(each), np.std(each) or 1) for name, each in numbers.items()}
        self._fits: dict[object, tuple[Ridge, Indexes]] = {}
        if not cases:
            return
        shown = self._shown(cases)
        fold_of = np.unique([case.group_id for case in cases], return_inverse=True)[1] % FOLDS

        def folds(items: Items) -> Indexes:
            return fold_of[[number for number, _ in items]]

        options = _options(cases)
        changes = [cases[n].shares[name] - self._start(cases[n])[name] for n, name in options]
        # The changes of a case's shares total zero, so there is no intercept to find.
        self._fit("shares", _by_option(shown, options), changes, folds(options), intercept=False)
        events = {n: case.event.happened for n, case in enumerate(cases) if case.event}
        self._fit("event", shown[list(events)], list(events.values()), fold_of[list(events)])
        for pool, items in _actions(cases).items():
            actions = [cases[number].actions[name] for number, name in items]
            nets = [each.effect if (net := net_value(each)) is None else net for each in actions]
            rows = _by_action(shown, items, cases)
            targets = list(zip([each.effect for each in actions], nets, strict=True))
            self._fit(pool, rows, targets, folds(items))

    def forecast(self, cases: Sequence[ForecastCase]) -> Iterator[Forecast]:
        for start in range(0, len(cases), CASES_AT_ONCE):
            yield from self._forecast(cases[start : start + CASES_AT_ONCE])

    def _forecast(self, cases: Sequence[ForecastCase]) -> list[Forecast]:
        shown, forecasts = self._shown(cases), [Forecast() for _ in cases]
        if "shares" in self._fits and (options := _options(cases)):
            changes = iter(self._predict("shares", _by_option(shown, options)).tolist())
            for case, forecast in zip(cases, forecasts, strict=True):
                start = self._start(case)
                weights = {name: max(start[name] + next(changes), 1e-6) for name in case.shares}
                total = sum(weights.values())
                forecast.shares = {name: weight / total for name, weight in weights.items()}
        if "event" in self._fits:
            for forecast, chance in zip(forecasts, self._predict("event", shown), strict=True):
                forecast.probability = min(max(float(chance), 0.0), 1.0)
        for pool, items in _actions(cases).items():
            if pool in self._fits:
                best: dict[int, float] = defaultdict(float)
                predicted = self._predict(pool, _by_action(shown, items, cases)).tolist()
                for (number, name), (effect, net) in zip(items, predicted, strict=True):
                    forecast = forecasts[number]
                    forecast.effects = {**(forecast.effects or {}), name: Effect(value=effect)}
                    forecast.action = forecast.action or NO_ACTION
                    if net > best[number] and name in cases[number].allowed:
                        best[number], forecast.action = net, name
        return forecasts

    def _fit(
        self,
        name: object,
        rows: csr_matrix,
        targets: Sequence[object],
        folds: Indexes,
        *,
        intercept: bool = True,
    ) -> None:
        if not targets:
            return
        used = np.unique(rows.indices)
        data = rows[:, used], np.array(targets, dtype=float)
        ridge = Ridge(alpha=PENALTIES[1], solver="sparse_cg", tol=1e-4, fit_intercept=intercept)
        if len(set(folds.tolist())) == FOLDS:
            search = GridSearchCV(
                ridge,
                {"alpha": PENALTIES},
                scoring="neg_mean_squared_error",
                cv=PredefinedSplit(folds),
                refit=False,
            )
            ridge.set_params(**search.fit(*data).best_params_)
        self._fits[name] = ridge.set_params(tol=1e-11).fit(*data), used

    def _predict(self, name: object, rows: csr_matrix) -> Floats:
        ridge, used = self._fits[name]
        # Single precision drops the digits that depend on the machine's maths library.
        return np.asarray(ridge.predict(rows[:, used]), dtype=np.float32).astype(np.float64)

    def _start(self, case: ForecastCase) -> dict[str, float]:
        """The shares that the fit adjusts: the last wave's, or else equal ones."""
        wave, options = self._training.last_wave(case), case.shares
        return wave.shares if wave else {name: 1 / len(options) for name in options}

    def _shown(self, cases: Sequence[ForecastCase]) -> csr_matrix:
        texts = [f"{case.text} {case.event.text if case.event else ''}" for case in cases]
        return (_words(texts) + FeatureHasher(WIDTH).transform(map(self._facts, cases))).tocsr()

    def _facts(self, case: ForecastCase) -> dict[str, float]:
        facts = {"=": 1.0, ascii(("domain", case.domain)): 1.0}
        for name, value in case.features.items():
            if isinstance(value, str):
                facts[ascii((name, value))] = 1.0
            elif name in self._scales:
                mean, deviation = self._scales[name]
                facts[ascii(name)] = max(-FURTHEST, min(FURTHEST, (value - mean) / deviation))
        return facts


def _options(cases: Sequence[ForecastCase]) -> Items:
    return [(number, option) for number, case in enumerate(cases) for option in case.shares]


def _actions(cases: Sequence[ForecastCase]) -> dict[object, Items]:
    pools: dict[object, Items] = defaultdict(list)
    for number, case in enumerate(cases):
        for name in sorted(case.actions):
            pools[pool_of(case)].append((number, name))
    return pools


def _words(texts: list[str]) -> csr_matrix:
    return HashingVectorizer(n_features=WIDTH, binary=True, alternate_sign=False).transform(texts)


def _by_option(shown: csr_matrix, items: Items) -> csr_matrix:
    """Each name shifts the columns by its own amount, and so gets its own coefficients."""
    rows = shown[[number for number, _ in items]]
    shifts = np.array([zlib.crc32(ascii(name).encode()) for _, name in items], dtype=np.int64)
    columns = (rows.indices + np.repeat(shifts, np.diff(rows.indptr))) % WIDTH
    return csr_matrix((rows.data, columns, rows.indptr), shape=rows.shape)


def _by_action(shown: csr_matrix, items: Items, cases: Sequence[ForecastCase]) -> csr_matrix:
    described = _words([cases[number].actions[name].description for number, name in items])
    shared = shown[[number for number, _ in items]]
    return sparse.hstack([shared, _by_option(shown, items), described], format="csr")
