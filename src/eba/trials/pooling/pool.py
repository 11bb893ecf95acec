"""The pooled result of a collection of trials."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.model import Model, WithEstimate
from eba.stats.means import TAIL
from eba.trials.analysis.verdicts import BY_DROPOUT
from eba.trials.estimation.sample import Rounded
from eba.trials.fields import EvidenceLevel, Verdict, Versioned
from eba.trials.pooling.collection import ClaimSource, Collection, PooledOutcome, Trial
from eba.trials.pooling.random_effects import RandomEffects, envelope

METHOD = "random effects (Paule-Mandel); modified Hartung-Knapp, widened for tau's uncertainty"
FEWEST_TO_PREDICT = 3
FEWEST_FOR_ASYMMETRY = 10
ASYMMETRY_BELOW = 0.1
NORMAL_REACH = -float(special.ndtri(TAIL))
ASYMMETRY = (
    "Smaller trials show other effects than larger ones (Egger's test). Results may be missing "
    "because of what they found, and then the mean is biased beyond its interval."
)


class MeasuredEffect(WithEstimate):
    estimate: Estimate
    se: Rounded


class Heterogeneity(Model):
    tau: Estimate
    i_squared: Estimate
    q: Rounded
    df: int
    p: Rounded


class Asymmetry(Model):
    slope: Rounded
    p: Rounded
    suspected: bool
    method: str = "Egger's regression on the standard error, with random effects"


class PooledTrial(Model):
    trial: str
    effect: MeasuredEffect
    """Its n is the number of the trial's effects that were averaged."""
    weight: Rounded


class PooledClaim(ClaimSource, PooledTrial):
    pass


class Pooled(Versioned):
    evidence_level: EvidenceLevel
    evidence_level_because: str
    outcome: PooledOutcome | None
    effect: MeasuredEffect
    verdict: Verdict
    withheld: str | None
    dropout_allowance: tuple[Rounded, Rounded] | None
    """How far down and up dropout may have moved the mean. None for a table."""
    prediction: Measure
    heterogeneity: Heterogeneity
    asymmetry: Asymmetry | NotMeasured
    trials: list[PooledClaim | PooledTrial]
    warnings: list[str]


def pool(collection: Collection) -> Pooled:
    trials = collection.trials
    if len(trials) < 2:
        raise EbaError("there is only one trial to pool", remedy="Give at least two.")
    effects = np.array([trial.effect for trial in trials])
    model = RandomEffects(effects, np.array([trial.se**2 for trial in trials]))
    # Errors that are overstated hide differences between trials, so both extremes are fitted.
    sharper = replace(model, variances=np.array([trial.least_se**2 for trial in trials]))
    models = [model, sharper] if any(trial.effects > 1 for trial in trials) else [model]
    low, high = envelope(*(each.interval for each in models))
    mean = Estimate(value=model.mean, low=low, high=high, n=len(trials), method=METHOD)
    asymmetry = _asymmetry(model)
    is_asymmetric = isinstance(asymmetry, Asymmetry) and asymmetry.suspected
    withheld = collection.withheld or ("small trials differ" if is_asymmetric else None)
    # Unlike chance, a bias that trials share does not average out.
    down, up = map(float, model.weights @ np.array([trial.allowance for trial in trials]))
    if low - down <= 0 <= high + up:
        withheld = withheld or BY_DROPOUT
    verdict, withheld = _verdict(low, high, collection.outcome, withheld)
    return Pooled(
        evidence_level=collection.evidence_level,
        evidence_level_because=collection.level_because,
        outcome=collection.outcome,
        effect=MeasuredEffect(estimate=mean, se=model.se),
        verdict=verdict,
        withheld=withheld,
        dropout_allowance=(down, up) if collection.outcome else None,
        prediction=_prediction(models),
        heterogeneity=_heterogeneity(models),
        asymmetry=asymmetry,
        trials=[_row(trial, weight) for trial, weight in zip(trials, model.weights, strict=True)],
        warnings=[*[ASYMMETRY] * is_asymmetric, *collection.warnings],
    )


def _verdict(
    low: float, high: float, outcome: PooledOutcome | None, withheld: str | None
) -> tuple[Verdict, str | None]:
    """The verdict, and why it is withheld if it is."""
    if low <= 0 <= high:
        return "inconclusive", None
    if outcome is None:
        return "inconclusive", "a table does not say which way is better"
    if outcome.better is None:
        return "inconclusive", "the claims do not say which way is better"
    if withheld:
        return "inconclusive", withheld
    return "benefit" if (low > 0) == (outcome.better == "higher") else "harm", None


def _prediction(models: list[RandomEffects]) -> Measure:
    count = len(models[0].effects)
    if count < FEWEST_TO_PREDICT:
        return NotMeasured("two trials cannot show how much a third would differ")
    low, high = envelope(*(each.prediction for each in models))
    method = "true effect in a new, similar trial, if true effects are normally distributed"
    return Estimate(value=models[0].mean, low=low, high=high, n=count, method=method)


def _heterogeneity(models: list[RandomEffects]) -> Heterogeneity:
    model = models[0]
    estimate = partial(Estimate, n=len(model.effects), method="Paule-Mandel; Q-profile interval")
    low, high = envelope(*(each.tau2_interval for each in models))
    tau = estimate(value=math.sqrt(model.tau2), low=math.sqrt(low), high=math.sqrt(high))
    low, high = envelope(
        *((m.i_squared(m.tau2_interval[0]), m.i_squared(m.tau2_interval[1])) for m in models)
    )
    share = estimate(value=model.i_squared(model.tau2), low=low, high=high)
    if high == 0:
        reason = (
            "the trials agree more closely than their errors allow; check that they are distinct"
        )
        tau, share = (replace(each, low=None, high=None, reason=reason) for each in (tau, share))
    p = special.chdtrc(model.df, model.q)
    return Heterogeneity(tau=tau, i_squared=share, q=model.q, df=model.df, p=p)


def _asymmetry(model: RandomEffects) -> Asymmetry | NotMeasured:
    if len(model.effects) < FEWEST_FOR_ASYMMETRY:
        reason = f"it takes {FEWEST_FOR_ASYMMETRY} trials to see whether small ones differ"
        return NotMeasured(reason)
    if model.variances.max() < 1.01 * model.variances.min():
        return NotMeasured("all trials are equally precise")
    slope, p = model.asymmetry()
    return Asymmetry(slope=slope, p=p, suspected=p < ASYMMETRY_BELOW)


def _row(trial: Trial, weight: float) -> PooledTrial:
    effect = Estimate(
        value=trial.effect,
        low=trial.effect - NORMAL_REACH * trial.se,
        high=trial.effect + NORMAL_REACH * trial.se,
        n=trial.effects,
        method="mean of the trial's effects, their errors taken as fully correlated",
    )
    row = PooledTrial(
        trial=trial.name, effect=MeasuredEffect(estimate=effect, se=trial.se), weight=weight
    )
    return PooledClaim(**dict(row), **dict(trial.source)) if trial.source else row
