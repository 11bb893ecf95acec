"""Simulated trials whose true effect is known, of the kinds that break textbook intervals."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Sample

DRAWS = 5000
UNEQUAL = np.array([3, 5, 8, 10, 15, 25, 50, 120])


@dataclass(frozen=True)
class Trial:
    draw: Callable[[np.random.Generator], Sample]
    truth: float = 0.0


def arms(control, treated):
    return np.repeat([0, 1], [control, treated])


def people(control, treated, noise, spread=1.0):
    arm = arms(control, treated)
    return Trial(lambda luck: Sample(noise(luck, len(arm)) * spread**arm, arm))


def normal(luck, n):
    return luck.normal(size=n)


def earnings(luck, n, sigma=1.0):
    return luck.lognormal(0, sigma, n) * (luck.random(n) < 0.7)


def catastrophes(luck, n):
    return np.where(luck.random(n) < 0.05, -200, luck.normal(8, 3, n))


def events(control, treated, control_rate, rate):
    arm = arms(control, treated)
    rates = np.where(arm, rate, control_rate)
    return Trial(
        lambda luck: Sample(1.0 * (luck.random(len(arm)) < rates), arm, is_binary=True),
        rate - control_rate,
    )


def clusters(sizes, treated, icc, spread=1.0, rates=None):
    cluster, order = np.repeat(np.arange(len(sizes)), sizes), arms(len(sizes) - treated, treated)

    def draw(luck):
        assigned = luck.permutation(order)
        arm = assigned[cluster]
        if rates:
            mean, size = np.take(rates, assigned), 1 / icc - 1
            own = luck.beta(mean * size, (1 - mean) * size)[cluster]
            return Sample(1.0 * (luck.random(len(arm)) < own), arm, 2, cluster, is_binary=True)
        shared = normal(luck, len(sizes))[cluster] * icc**0.5
        outcome = shared + normal(luck, len(arm)) * (1 - icc) ** 0.5
        return Sample(outcome * spread**arm, arm, 2, cluster)

    return Trial(draw, rates[1] - rates[0] if rates else 0.0)


def pairs(count, rates=None):
    block, arm = np.divmod(np.arange(2 * count), 2)

    def draw(luck):
        if rates:
            own = np.take(rates, arm) * 2 * luck.random(count)[block]
            return Sample(1.0 * (luck.random(len(arm)) < own), arm, block=block, is_binary=True)
        return Sample(3 * normal(luck, count)[block] + normal(luck, len(arm)), arm, block=block)

    return Trial(draw, rates[1] - rates[0] if rates else 0.0)


def paired_clusters(luck):
    cluster = np.repeat(np.arange(8), UNEQUAL)
    arm = (cluster + luck.integers(2, size=4)[cluster // 2]) % 2
    outcome = normal(luck, 8)[cluster] / 2 + normal(luck, len(arm))
    return Sample(outcome, arm, 2, cluster, cluster // 2)


def adjusted(luck):
    arm, covariates = arms(20, 10), luck.lognormal(size=(30, 2))
    outcome = covariates[:, 0] * (1 + normal(luck, 30) / 2) + normal(luck, 30)
    covariates[luck.random(30) < 0.2, 1] = np.nan
    return Sample(outcome, arm, covariates=covariates)


def unequal_blocks(luck):
    block = np.repeat(np.arange(3), 20)
    arm = (np.arange(60) % 20 < np.take([2, 10, 16], block)) * (1 + np.arange(60) % 2)
    return Sample(5 * block + 4 * (arm == 2) * block + normal(luck, 60), arm, block=block)


def harmed_rarely(limits):
    """Of 20 treated people, each gains 8 or, one time in twenty, loses 200."""
    arm = arms(20, 20)

    def draw(luck):
        outcome = np.where(arm, catastrophes(luck, 40), luck.normal(0, 3, 40))
        return Sample(outcome, arm, limits=limits)

    return Trial(draw, 0.95 * 8 - 0.05 * 200)


def scaled_earnings(control, treated, sigma, factor):
    trial = people(control, treated, lambda luck, n: earnings(luck, n, sigma), factor)
    return replace(trial, truth=(factor - 1) * 0.7 * np.exp(sigma**2 / 2))


TESTED = {
    "5 against 5, one arm 4 times as noisy": people(5, 5, normal, spread=4),
    "earnings, 20 against 200": people(200, 20, earnings),
    "yes/no, 1% against 6%, 30 against 100": events(100, 30, 0.01, 0.06),
    "8 clusters of 3 to 120, ICC 0.3": clusters(UNEQUAL, 4, 0.3),
    "yes/no, 5%, 8 clusters of 3 to 120, ICC 0.1": clusters(UNEQUAL, 4, 0.1, rates=(0.05, 0.05)),
    "skewed and missing covariates, 10 against 20": Trial(adjusted),
    "rare catastrophes, with limits": harmed_rarely((-200, 30)),
}
FURTHER = {
    "3 of 20 clusters treated, and twice as noisy": clusters(np.arange(3, 23), 3, 0.2, spread=2),
    "6 matched pairs": pairs(6),
    "normal, 100 against 100": people(100, 100, normal),
    "3 against 30, and 3 times as noisy": people(30, 3, normal, spread=3),
    "earnings raised by half, 50 against 50": scaled_earnings(50, 50, 1.0, 1.5),
    "earnings doubled, 20 against 200": scaled_earnings(200, 20, 1.0, 2),
    "extreme skew, 20 against 200": scaled_earnings(200, 20, 2.0, 1),
    "yes/no, 30%, 200 against 200": events(200, 200, 0.3, 0.3),
    "yes/no, 50%, 10 against 10": events(10, 10, 0.5, 0.5),
    "yes/no, 2%, 20 against 200": events(200, 20, 0.02, 0.02),
    "yes/no, 5% against 90%, 15 against 15": events(15, 15, 0.05, 0.9),
    "yes/no, 5% against 15%, 25 matched pairs": pairs(25, rates=(0.05, 0.15)),
    "40 clusters of 20, ICC 0.1": clusters(np.full(40, 20), 20, 0.1),
    "8 clusters of 3 to 120, ICC 0.05": clusters(UNEQUAL, 4, 0.05),
    "8 clusters of 3 to 120, ICC 0.8": clusters(UNEQUAL, 4, 0.8),
    "2 of 8 unequal clusters treated": clusters(UNEQUAL, 2, 0.3),
    "30 clusters, one with half the people": clusters(np.array([290] + [10] * 29), 15, 0.2),
    "8 unequal clusters in matched pairs": Trial(paired_clusters),
    "yes/no, 2% against 10%, 8 unequal clusters": clusters(UNEQUAL, 4, 0.1, rates=(0.02, 0.1)),
    "yes/no, 30%, 8 unequal clusters, ICC 0.3": clusters(UNEQUAL, 4, 0.3, rates=(0.3, 0.3)),
    "yes/no, 1% against 5%, 12 clusters of 50": clusters([50] * 12, 6, 0.1, rates=(0.01, 0.05)),
    "3 arms in blocks with different probabilities": Trial(unequal_blocks),
}
BEYOND_REACH = {
    "rare catastrophes, without limits": harmed_rarely(None),
    "extreme skew, tripled, 50 against 50": scaled_earnings(50, 50, 2.0, 3),
}


def intervals(trial, draws=DRAWS):
    """The first arm's value, low, high and standard error in each draw; NaN for none."""
    luck = np.random.default_rng(1)
    effects = (intention_to_treat(trial.draw(luck))[0] for _ in range(draws))
    rows = [(each.measure.value, each.measure.low, each.measure.high, each.se) for each in effects]
    return np.array(rows, dtype=float).T


def coverage(low, high, truth):
    """A missing interval counts as a miss."""
    return float(np.mean((low <= truth) & (truth <= high)))


def trial_with_take_up(luck, n, share):
    """Taking up adds 1. The keenest take up, a few even unassigned, and do better anyway."""
    arm, reluctance = arms(n // 2, n // 2), luck.random(n)
    took = 1.0 * (reluctance < 0.05 + share * arm)
    return Sample(took - 3 * reluctance + normal(luck, n), arm), took
