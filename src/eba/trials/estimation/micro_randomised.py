"""Trials that randomise each person again and again: the effect of acting at one decision point.

Weighted and centred least squares (Boruvka, Almirall, Witkiewitz and Murphy 2018), with Mancl and
DeRouen's errors. The weights lead to constant probabilities, so centring only moves the intercept.
"""

from functools import partial

import numpy as np
from scipy import special

from eba.core.estimate import LEVEL, Estimate, NotMeasured
from eba.stats.clusters import effective_count
from eba.trials.estimation.bounds import standardised
from eba.trials.estimation.sample import Codes, Effect, Floats, Mask, Sample

METHOD = "weighted and centred least squares, Mancl-DeRouen errors"


def micro_randomised(sample: Sample, probability: Floats, available: Mask) -> list[Effect]:
    """One effect for each arm from 1, averaged over the available decision points.

    `sample.cluster` is the person. `probability` is each row's chance of any action, which the
    arms share in fixed proportions, or else it has a column for each arm from 0.
    """
    if sample.cluster is None:
        return _unknown(sample, "the rows name no person")
    chance = _chance_of_own_arm(sample.arm, probability)
    rows = available & (chance > 0) & ~np.isnan(sample.outcome)
    used = sample.where(rows)
    person = np.unique(sample.cluster[rows], return_inverse=True)[1]
    people = [np.count_nonzero(np.bincount(person[used.arm == arm])) for arm in range(used.arms)]
    arms = [arm for arm in range(1, used.arms) if people[arm]]
    effects = _unknown(sample, "this arm or NO_ACTION has no outcome at an available moment")
    if not (arms and people[0]):
        return effects
    weight = 1 / chance[rows]
    weight *= (np.bincount(used.arm) / np.maximum(np.bincount(used.arm, weight), 1))[used.arm]
    indicators = [used.arm == arm for arm in arms]
    design = np.array([*indicators, np.ones(len(weight)), *standardised(used.covariates)]).T
    slopes, errors, rank = _fit(design, used.outcome, weight, person)
    sizes = np.bincount(person)
    # A few people with most of the rows are worth fewer than their number.
    df = min(len(sizes) - rank, effective_count(sizes) - 1)
    for place, arm in enumerate(arms):
        value, se = float(slopes[place]), float(errors[place])
        known = partial(Estimate, value=value, n=len(weight), clusters=len(sizes), method=METHOD)
        if df < 1 or min(people[0], people[arm]) < 2:
            effects[arm - 1] = Effect(known(reason="too few people for an interval"))
            continue
        t = float(special.stdtrit(df, (1 + LEVEL) / 2))
        below, above = _sparse_reach(used, weight, arm) if used.is_binary else (0.0, 0.0)
        if not used.is_binary and se <= 1e-10 * np.abs(used.outcome).max():
            effects[arm - 1] = Effect(known(reason="the outcome shows no variation"))
            continue
        below, above = max(below, t * se), max(above, t * se)
        p = 2 * special.stdtr(df, -t * abs(value) / (below if value > 0 else above))
        estimate = known(low=value - below, high=value + above)
        effects[arm - 1] = Effect(estimate, se, df, float(p))
    return effects


def _unknown(sample: Sample, reason: str) -> list[Effect]:
    return [Effect(NotMeasured(reason))] * (sample.arms - 1)


def _chance_of_own_arm(arm: Codes, probability: Floats) -> Floats:
    """0 where the row was not randomised, since some arm had no chance."""
    if probability.ndim == 1:
        probability, arm = np.column_stack([1 - probability, probability]), np.minimum(arm, 1)
    return np.where((probability > 0).all(axis=1), probability[np.arange(len(arm)), arm], 0)


def _fit(
    design: Floats, outcome: Floats, weight: Floats, person: Codes
) -> tuple[Floats, Floats, int]:
    """Coefficients, their errors, and the design's rank.

    Mancl and DeRouen's variance is the summed square of what leaving out each person changes.
    That form needs no matrix as large as a person's rows, as statsmodels' GEE does.
    """
    weighted = design.T * weight
    by_person = np.array(
        [[np.bincount(person, row * column) for column in design.T] for row in weighted]
    ).transpose(2, 0, 1)
    gram = by_person.sum(axis=0)
    slopes, _, rank, _ = np.linalg.lstsq(gram, weighted @ outcome, rcond=1e-10)
    residual = outcome - design @ slopes
    scores = np.array([np.bincount(person, row * residual) for row in weighted]).T
    changes = np.linalg.pinv(gram - by_person, rcond=1e-10, hermitian=True) @ scores[:, :, None]
    return slopes, np.sqrt((changes[:, :, 0] ** 2).sum(axis=0)), int(rank)


def _sparse_reach(sample: Sample, weight: Floats, arm: int) -> tuple[float, float]:
    """How far Newcombe's interval reaches each way. Unlike a sandwich, it survives rare events."""
    from statsmodels.stats.proportion import confint_proportions_2indep

    rates, sizes = [], []
    for rows in (sample.arm == arm, sample.arm == 0):
        rates.append(float(np.average(sample.outcome[rows], weights=weight[rows])))
        sizes.append(weight[rows].sum() ** 2 / (weight[rows] ** 2).sum())
    low, high = confint_proportions_2indep(
        rates[0] * sizes[0], sizes[0], rates[1] * sizes[1], sizes[1], method="newcomb"
    )
    return rates[0] - rates[1] - float(low), float(high) - rates[0] + rates[1]
