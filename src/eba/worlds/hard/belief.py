"""What can be inferred of a hard world from observations: an extended Kalman filter.

Its hidden vector is each group's shares, then each term's size in each group, as fractions.
"""

from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eba.worlds.hard import situations, view
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.chances import modifier, run_programmes
from eba.worlds.hard.kernels.projection import Outlook, linearised
from eba.worlds.hard.notes import RELIEF_PERCENT, news_by_sentence
from eba.worlds.hard.tables import Tables, from_percent

Floats = NDArray[np.float64]
Measurement = tuple[dict[int, float], float, float]
"""The weight of each entry of the hidden vector in what was measured; its value; its variance."""

SHARES = at.GROUPS * at.STATES
_GRID = np.linspace(-4, 4, 161)
TYPICAL_RISK = 0.10
"""The monthly chance of a trouble, over all kinds of situation."""


def share_at(group: int, state: int) -> int:
    return group * at.STATES + state


def size_at(term: int, group: int) -> int:
    return SHARES + term * at.GROUPS + group


class Belief:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.month = tables, 0
        self.doses = np.zeros((len(tables.names), at.GROUPS), np.int64)
        self.ages = self.doses.copy()
        self.mean, self.covariance = (each.copy() for each in _prior(tables))
        self._past: list[Outlook] = []

    def __deepcopy__(self, memo: Any) -> "Belief":
        copy = object.__new__(Belief)
        vars(copy).update({k: v.copy() if hasattr(v, "copy") else v for k, v in vars(self).items()})
        return copy

    def outlook(self, mean: Floats | None = None, risk: float = 0) -> Outlook:
        whole = np.rint((self.mean if mean is None else mean) * at.SURE).astype(np.int64)
        shares, sizes = whole[:SHARES].reshape(at.GROUPS, -1), whole[SHARES:].reshape(-1, at.GROUPS)
        return Outlook(
            self.month, shares.clip(0), sizes, self.doses, self.ages, _trends(self.tables, risk)
        )

    def pass_month(self, pilots: list[int]) -> None:
        """With the doses as they stand, and these programmes under trial."""
        tables, now = self.tables, self.outlook()
        self._past = [
            *self._past[-at.PILOT_SLOTS :],
            now._replace(doses=self.doses.copy(), ages=self.ages.copy()),
        ]
        doses = self.doses.copy()
        doses[pilots] = np.maximum(doses[pilots], from_percent(treated_percent()))
        after, slopes, noise = linearised(tables.rules, now._replace(doses=doses))
        kept = np.where(tables.rules.terms[:, at.DRIFT], at.DRIFT_KEPT / at.SURE, 1).repeat(
            at.GROUPS
        )
        step = np.diag(np.concatenate([np.zeros(SHARES), kept]))
        step[:SHARES] = slopes
        self.mean = np.concatenate([after, self.mean[SHARES:] * kept])
        self.covariance = step @ self.covariance @ step.T + _shocks(tables)
        self.covariance[:SHARES, :SHARES] += noise
        for term, _, _, _, passes in tables.rules.troubles:
            for entry in range(size_at(term, 0), size_at(term + 1, 0)):
                unreported = passes / at.SURE * (1 - RELIEF_PERCENT / 100)
                self.covariance[entry, entry] += unreported * self.mean[entry] ** 2
                self.mean[entry] *= 1 - unreported
        self.ages = self.ages.copy()
        run_programmes(tables.rules.programmes, self.doses, self.ages)
        self.month += 1

    def learn(self, measurements: list[Measurement]) -> None:
        if measurements:
            gain, weights = self._gain(measurements)
            values = np.array([value for _, value, _ in measurements])
            self.mean = self.mean + gain @ (values - weights @ self.mean)
            self.covariance = self.covariance - gain @ (weights @ self.covariance)
            self.covariance = (self.covariance + self.covariance.T) / 2

    def explained_by(self, measurements: list[Measurement]) -> Floats:
        """The part of the covariance that these would remove, whatever their values."""
        gain, weights = self._gain(measurements)
        return gain @ (weights @ self.covariance)

    def _gain(self, measurements: list[Measurement]) -> tuple[Floats, Floats]:
        weights = np.zeros((len(measurements), len(self.mean)))
        for row, (entries, _, _) in zip(weights, measurements, strict=True):
            row[list(entries)] = list(entries.values())
        shared = weights @ self.covariance
        total = shared @ weights.T + np.diag([variance for _, _, variance in measurements])
        return np.linalg.solve(total, shared).T, weights

    def hear(self, notes: list[str]) -> None:
        """News of a trouble replaces what was believed of it."""
        news = _news(self.tables)
        for trouble, groups, begins in (news[each] for each in notes if each in news):
            term, least, most = self.tables.rules.troubles[trouble, : at.MOST + 1].tolist()
            for group in range(at.GROUPS):
                entry, is_struck = size_at(term, group), begins and groups >> group & 1
                self.covariance[entry] = self.covariance[:, entry] = 0
                self.covariance[entry, entry] = is_struck * ((most - least) / at.SURE) ** 2 / 12
                self.mean[entry] = is_struck * (least + most) / 2 / at.SURE

    def doubt_shares(self) -> None:
        """Nobody knows in which month the first troubles began."""
        for term, least, most, _, _ in self.tables.rules.troubles:
            source, destination = self.tables.rules.flows[
                self.tables.rules.terms[term, at.FLOW], :2
            ]
            for group in range(at.GROUPS):
                shift = np.zeros(len(self.mean))
                shift[[share_at(group, source), share_at(group, destination)]] = -1, 1
                self.covariance += np.outer(shift, shift) * self.mean[size_at(term, group)] ** 2

    def survey(self, seen: dict[str, Any]) -> list[Measurement]:
        states, groups = self.tables.states, self.tables.design.groups
        found = []
        for g, group in enumerate(groups):
            well = seen[f"{states[at.WELL]}_pct"][group]
            found.append(self._sampled([share_at(g, at.WELL)], well, view.SURVEYED))
            lost = seen[states[at.LOST]][group] / at.GROUP_SIZE
            found.append(({share_at(g, at.LOST): 1.0}, lost, at.GROUP_SIZE**-2))
        for name, percent in seen["problems_pct"].items():
            entries = [share_at(g, states.index(name)) for g in range(at.GROUPS)]
            found.append(self._sampled(entries, percent, view.SURVEYED))
        return found

    def records(self, gaps: dict[str, int], *, is_wary: bool) -> list[Measurement]:
        """One who is not wary takes them for experiments."""
        found = []
        for programme, (term, *_) in enumerate(self.tables.terms_of):
            spread = self.tables.effects[term].spread / 100
            bias = (
                situations.SELECTION_MEAN * spread * self.tables.helpful_sign(programme) * is_wary
            )
            error = spread * (situations.SELECTION_SPREAD if is_wary else 0.1)
            entries = {size_at(term, group): 1 / at.GROUPS for group in range(at.GROUPS)}
            found.append((entries, gaps[self.tables.names[programme]] / 100 - bias, error**2))
        return found

    def investigation(self, group: int, result: dict[str, Any] | None = None) -> list[Measurement]:
        """Without a result, the measurements that one would bring."""
        tables, found = self.tables, []
        for name, (term, *_) in zip(tables.names, tables.terms_of, strict=True):
            error = view.INVESTIGATION_ERROR * tables.effects[term].spread / 100
            value = result["main_effects"][name] / 100 if result else 0
            found.append(({size_at(term, group): 1.0}, value, error**2))
        for state in range(1, at.LOST):
            percent = result["problems_pct"][tables.states[state]] if result else 0
            found.append(self._sampled([share_at(group, state)], percent, view.INVESTIGATED))
        return found

    def pilot(self, programme: int, result: dict[str, Any] | None = None) -> list[Measurement]:
        """Without a result, the measurements that one would bring."""
        tables, terms, found = self.tables, self.tables.rules.terms, []
        then = self._past[-2] if result else self.outlook()
        others = then.doses.copy()
        others[programme] = 0
        for flow in tables.flows_of(programme):
            for g, group in enumerate(tables.design.groups):
                if not result and not self.doses[programme, g]:
                    share = then.shares[g, tables.rules.flows[flow, at.SOURCE]] / at.SURE
                    at_risk = at.PILOT_MONTHS * at.GROUP_SIZE * share * treated_percent() / 100
                    chance = (
                        then.sizes[terms[:, at.FLOW] == flow, g]
                        @ (terms[terms[:, at.FLOW] == flow, at.PROGRAMME] == at.NONE)
                        / at.SURE
                    )
                    arms = [(at_risk * min(0.5, max(chance, 0.03)), at_risk)] * 2
                elif result and (both := result[tables.label(flow)].get(group)):
                    arms = [both["with"], both["without"]]
                else:
                    continue
                if min(n for _, n in arms) >= 1:
                    entries = {
                        size_at(term, g): modifier(
                            terms, term, g, then.month, then.shares, then.doses, then.ages
                        )
                        / at.SURE
                        for term in tables.terms_of[programme]
                        if terms[term, at.FLOW] == flow
                    }
                    (a, n), (b, m) = arms
                    # Agresti and Caffo's variance, which is sound for small counts.
                    variance = sum((k + 1) * (t - k + 1) / (t + 2) ** 3 for k, t in arms)
                    least = tables.rules.flows[flow, at.FLOOR] / at.SURE - b / m
                    if result:
                        found.append(self._censored(entries, a / n - b / m, variance, least))
                    elif (
                        tables.helpful_sign(programme) > 0
                        or flow != tables.flows_of(programme)[0]
                        or least < -0.05
                    ):
                        found.append((entries, 0, variance))
        return found

    def _censored(
        self, entries: dict[int, float], value: float, variance: float, least: float
    ) -> Measurement:
        """No effect can show as less than `least`. This is a plain measurement with the same posterior moments."""
        index, weights = list(entries), np.array(list(entries.values()))
        mean, before = (
            weights @ self.mean[index],
            weights @ self.covariance[np.ix_(index, index)] @ weights + 1e-9,
        )
        effects = mean + _GRID * before**0.5
        log_density = -(_GRID**2 + (value - effects.clip(least)) ** 2 / variance) / 2
        density = np.exp(log_density - log_density.max())
        centre = np.average(effects, weights=density)
        after = np.clip(
            np.average((effects - centre) ** 2, weights=density), before / 1000, before * 0.99
        )
        return (
            entries,
            mean + (centre - mean) * before / (before - after),
            before * after / (before - after),
        )

    def _sampled(self, entries: list[int], percent: int, asked: int) -> Measurement:
        share = np.clip(self.mean[entries].mean(), 0.05, 0.95)
        size = len(entries) * at.GROUP_SIZE * asked / (100 - asked)
        return dict.fromkeys(entries, 1 / len(entries)), percent / 100, share * (1 - share) / size


def treated_percent() -> float:
    """Half of those who consent."""
    return sum(situations.CONSENT) / 4


_news = cache(news_by_sentence)


@cache
def _trends(tables: Tables, risk: float) -> at.Table:
    return tables.trends(np.full(len(tables.rules.troubles), round(risk * at.SURE)))


@cache
def _prior(tables: Tables) -> tuple[Floats, Floats]:
    """At the start of the months before the first decision."""
    shares = np.tile([*situations.FIRST_SHARES, 0], at.GROUPS)
    means, spreads = np.array([_moments(e.mean, e.spread, e.keeps_sign) for e in tables.effects]).T
    covariance = np.zeros((SHARES + at.GROUPS * len(means),) * 2)
    between_groups = (np.eye(at.GROUPS) + 1) / 2
    covariance[SHARES:, SHARES:] = np.kron(np.diag((spreads / 100) ** 2), between_groups)
    return np.concatenate([shares, np.repeat(means, at.GROUPS)]) / 100, covariance


def _moments(mean: float, spread: float, keeps_sign: bool) -> tuple[float, float]:
    if not keeps_sign:
        return mean, spread
    normal = NormalDist()
    sizes = [mean + spread * normal.inv_cdf((n + 0.5) / 200) for n in range(200)]
    kept = np.array([size * (size * mean > 0) for size in sizes])
    return kept.mean(), kept.std()


@cache
def _shocks(tables: Tables) -> Floats:
    """The covariance that a month adds: by drift."""
    drifts = tables.rules.terms[:, at.DRIFT] / at.SURE
    shocks = np.kron(np.diag(drifts**2), np.ones((at.GROUPS, at.GROUPS)))
    return np.pad(shocks, (SHARES, 0))
