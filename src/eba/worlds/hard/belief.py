"""What can be inferred of a hard world from observations: an extended Kalman filter.

Its hidden vector is each group's shares, and then the rows of a state's `sizes`, as fractions.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple, Self, cast

import numpy as np
from scipy.special import ndtr, ndtri

from eba.worlds.hard import notes, situations
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.chances import run_programmes
from eba.worlds.hard.kernels.projection import Floats, Outlook, sums_and_slopes
from eba.worlds.hard.tables import Tables

SHARES = at.GROUPS * at.STATES
TREATED_SHARE = sum(situations.CONSENT) / 400
"""In a pilot, half of those who consent."""
CEILING = 0.98
QUANTILES = ndtri(np.linspace(0.005, 0.995, 100))
"""Of the standard normal distribution, evenly spaced in probability."""


class Measurement(NamedTuple):
    weights: dict[int, float]
    """What was measured, as a weighted sum of entries of the hidden vector."""
    value: float
    variance: float


def share_at(group: int, state: int) -> int:
    return group * at.STATES + state


def size_at(row: int, group: int) -> int:
    return SHARES + row * at.GROUPS + group


@dataclass(frozen=True)
class Belief:
    tables: Tables
    month: int
    mean: Floats
    covariance: Floats
    doses: at.Table
    ages: at.Table
    has_met_trouble: bool = False

    @classmethod
    def prior(cls, tables: Tables) -> Self:
        nothing = np.zeros((len(tables.names), at.GROUPS), np.int64)
        return cls(tables, 0, *_prior(tables), nothing, nothing)

    @property
    def risk(self) -> float:
        """The monthly chance of each trouble. It falls with every month in which none has come."""
        leading, other = situations.LEADING_RISK / 100, situations.OTHER_RISK / 100
        others, calm = len(self.tables.rules.troubles) - 1, situations.CALM_PERCENT / 100
        prone = (1 - calm) * ((1 - leading) * (1 - other) ** others) ** self.month
        return other * (1 if self.has_met_trouble else prone / (prone + calm))

    @property
    def sizes(self) -> Floats:
        return self.mean[SHARES:].reshape(-1, at.GROUPS)

    @property
    def deviations(self) -> Floats:
        """Those of `sizes`."""
        deviations: Floats = np.sqrt(self.covariance.diagonal()[SHARES:].clip(1e-12))
        return deviations.reshape(-1, at.GROUPS)

    def room_below(self) -> Floats:
        """By flow and group, how far its chance is above its floor, without any programme."""
        terms, flows = self.tables.rules.terms, self.tables.rules.flows
        plain = np.flatnonzero(
            (terms[:, at.PROGRAMME] == at.NONE) & (terms[:, at.CONSTANT] == at.SURE)
        )
        chances = np.zeros((len(flows), at.GROUPS))
        np.add.at(chances, terms[plain, at.FLOW], self.sizes[plain])
        return (chances - flows[:, [at.FLOOR]] / at.SURE).clip(0)

    @cached_property
    def outlook(self) -> Outlook:
        """What to plan on."""
        sizes, terms = self.sizes.copy(), _onset_terms(self.tables)
        # An effect can add to a trouble without limit, but can take away no more than there is,
        # or is soon to come.
        room = self.room_below()[self.tables.rules.terms[terms, at.FLOW]] + self.risk
        sizes[terms] = mean_above_zero(sizes[terms] + room, self.deviations[terms]) - room
        shares = self.mean[:SHARES].reshape(at.GROUPS, -1).clip(0)
        troubles = self.tables.rules.troubles
        are_active = sizes[troubles[:, at.TERM]].max(axis=1) > troubles[:, at.LEAST] / at.SURE / 2
        trends = self.tables.trends([round(self.risk * at.SURE)] * len(troubles), are_active)
        return Outlook(self.month, _whole(shares), _whole(sizes), self.doses, self.ages, trends)

    def a_month_later(self, doses: at.Table, piloted: int | None, conditions: at.Table) -> Self:
        rules, ages = self.tables.rules, self.ages.copy()
        chances, by_hidden, unexplained = self._chances(doses, conditions)
        if piloted is not None:
            given = doses.copy()
            given[piloted] = given[piloted].clip(at.SURE - 1)
            chances, by_hidden, unexplained = (
                (1 - TREATED_SHARE) * without + TREATED_SHARE * treated
                for without, treated in zip(
                    (chances, by_hidden, unexplained), self._chances(given, conditions), strict=True
                )
            )
        sources, moves = _incidence(self.tables)
        at_risk = (sources @ self.mean[:SHARES]).clip(0)
        shares = self.mean[:SHARES] + moves @ (at_risk * chances)
        slopes = (moves * at_risk) @ by_hidden
        slopes[:, :SHARES] += np.eye(SHARES) + (moves * chances) @ sources
        # Chance moves people, and the product of two uncertain numbers is not quite linear.
        doubt = (sources @ self.covariance[:SHARES, :SHARES] * sources).sum(axis=1)
        spread = (by_hidden @ self.covariance * by_hidden).sum(axis=1)
        variances = (
            (at_risk * chances * (1 - chances) + 1e-3) / at.GROUP_SIZE
            + at_risk**2 * unexplained
            + doubt * spread
        )
        noise = (moves * variances) @ moves.T
        kept, shocks, ending = _changes(self.tables)
        covariance = (
            self.covariance * np.outer(kept, kept) + shocks + np.diag(ending * self.mean**2)
        )
        shared = slopes @ self.covariance
        covariance[:SHARES], covariance[:, :SHARES] = shared * kept, (shared * kept).T
        covariance[:SHARES, :SHARES] = shared @ slopes.T + noise
        run_programmes(rules.programmes, doses, ages)
        mean = np.concatenate([shares, (self.mean * kept)[SHARES:]])
        return replace(
            self, month=self.month + 1, mean=mean, covariance=covariance, doses=doses, ages=ages
        )

    def _chances(self, doses: at.Table, conditions: at.Table) -> tuple[Floats, Floats, Floats]:
        """For each group and flow: its mean, its slopes, and the variance that they leave out.

        Floors and the ceiling make it no linear function, so this is its best linear predictor.
        """
        flows, now = (
            self.tables.rules.flows,
            self.outlook._replace(sizes=_whole(self.sizes), doses=doses),
        )
        sums, slopes = sums_and_slopes(self.tables.rules, now, conditions)
        deviations = np.sqrt((slopes @ self.covariance * slopes).sum(axis=1).clip(1e-12))
        floors = np.tile(flows[:, at.FLOOR] / at.SURE, at.GROUPS)
        limited = (sums + np.outer(QUANTILES, deviations)).clip(floors, CEILING)
        steepness = QUANTILES @ limited / (QUANTILES @ QUANTILES)
        unexplained = (limited.var(axis=0) - steepness**2 * QUANTILES.var()).clip(0)
        return limited.mean(axis=0), slopes * (steepness / deviations)[:, None], unexplained

    def given(self, measurements: list[Measurement]) -> Self:
        weights, shared, gain = self._gain(measurements)
        surprise = np.array([each.value for each in measurements]) - weights @ self.mean
        covariance = self.covariance - gain @ shared
        return replace(
            self, mean=self.mean + gain @ surprise, covariance=(covariance + covariance.T) / 2
        )

    def shifts(self, measurements: list[Measurement], slopes: Floats) -> Floats:
        """The standard deviation by which these would move the mean of each row of `slopes`."""
        _, shared, gain = self._gain(measurements)
        variances = ((slopes @ gain) * (slopes @ shared.T)).sum(axis=1)
        deviations: Floats = np.sqrt(variances.clip(1e-6))
        return deviations

    def _gain(self, measurements: list[Measurement]) -> tuple[Floats, Floats, Floats]:
        weights = np.zeros((len(measurements), len(self.mean)))
        for row, each in zip(weights, measurements, strict=True):
            row[list(each.weights)] = list(each.weights.values())
        shared = weights @ self.covariance
        total = shared @ weights.T + np.diag([each.variance for each in measurements])
        return weights, shared, cast(Floats, np.linalg.solve(total, shared).T)

    def after_news(self, sentences: list[str]) -> Self:
        """News of a trouble replaces what was believed of it."""
        mean, covariance, news = self.mean.copy(), self.covariance.copy(), _news(self.tables)
        for trouble, groups, begins in (news[each] for each in sentences if each in news):
            term, least, most = self.tables.rules.troubles[trouble, : at.MOST + 1].tolist()
            for group in range(at.GROUPS):
                entry, is_struck = size_at(term, group), begins and groups >> group & 1
                covariance[entry] = covariance[:, entry] = 0
                covariance[entry, entry] = is_struck * ((most - least) / at.SURE) ** 2 / 12
                mean[entry] = is_struck * (least + most) / 2 / at.SURE
        has_met = self.has_met_trouble or any(each in news for each in sentences)
        return replace(self, mean=mean, covariance=covariance, has_met_trouble=has_met)


def mean_above_zero(mean: Floats, deviation: Floats) -> Floats:
    """The expected value of max(0, X), for a normal X."""
    z = mean / deviation
    expected: Floats = mean * ndtr(z) + deviation * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    return expected


def _whole(fractions: Floats) -> at.Table:
    return np.rint(fractions * at.SURE).astype(np.int64)


_news = cache(notes.news_by_sentence)


@cache
def _onset_terms(tables: Tables) -> at.Table:
    """Those that follow traits, and act on a flow out of being well."""
    return np.array(
        [n for n, e in enumerate(tables.effects) if e.traits and tables.helpful_sign(n) < 0]
    )


@cache
def _incidence(tables: Tables) -> tuple[Floats, Floats]:
    """The source of each group's flows, and what each flow does to the shares."""
    sources, destinations = (
        np.kron(np.eye(at.GROUPS), np.eye(at.STATES)[tables.rules.flows[:, end]])
        for end in (at.SOURCE, at.DESTINATION)
    )
    return cast(Floats, sources), (destinations - sources).T


@cache
def _prior(tables: Tables) -> tuple[Floats, Floats]:
    rows = len(tables.effects) + len(tables.traits)
    means, loadings = np.zeros(rows), np.eye(rows)
    for term, effect in enumerate(tables.effects):
        mean, spread = effect.mean, effect.spread
        if effect.keeps_sign:
            sizes = mean + spread * QUANTILES
            sizes *= sizes * mean > 0
            mean, spread = sizes.mean(), sizes.std()
        means[term], loadings[term, term] = mean / 100, spread / 100
        for trait, weight in effect.traits.items():
            loadings[term, tables.traits[trait]] = weight / 100
    covariance = np.kron(loadings @ loadings.T, (np.eye(at.GROUPS) + 1) / 2)
    shares = np.tile([*situations.FIRST_SHARES, 0], at.GROUPS) / 100
    return np.concatenate([shares, means.repeat(at.GROUPS)]), np.pad(covariance, (SHARES, 0))


@cache
def _changes(tables: Tables) -> tuple[Floats, Floats, Floats]:
    """In a month: the share of each entry that lasts; drift's covariance; and for each entry, the
    chance that it is a trouble which ends without news."""
    drifts = np.pad(tables.rules.terms[:, at.DRIFT] / at.SURE, (0, len(tables.traits)))
    ending, troubles = np.zeros(len(drifts)), tables.rules.troubles
    ending[troubles[:, at.TERM]] = (
        troubles[:, at.PASSES] / at.SURE * (1 - notes.RELIEF_PERCENT / 100)
    )
    kept = np.where(drifts, at.DRIFT_KEPT / at.SURE, 1 - ending)
    shocks = np.kron(np.diag(drifts**2), np.ones((at.GROUPS, at.GROUPS)))
    kept, ending = (np.pad(each.repeat(at.GROUPS), (SHARES, 0)) for each in (kept, ending))
    return kept, np.pad(shocks, (SHARES, 0)), ending
