"""A plan's power and sample size.

Power is the chance of the verdict "benefit". These figures follow from the plan's assumptions and
not from data, so they have no intervals.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special, stats
from statsmodels.stats.power import normal_power_het, ttest_power

from eba.core.estimate import LEVEL, Estimate, NotMeasured
from eba.core.model import Model
from eba.trials.estimation.attrition import Losses
from eba.trials.estimation.sample import CAUTIOUS_DELTA, Effect, Floats
from eba.trials.estimation.sequential import always_valid
from eba.trials.plans.plan import Power, TrialPlan

MOST_PEOPLE = 10**10
FEWEST_UNITS = 2
"""In an arm. With fewer, its variance cannot be estimated."""
_LOSS_DIFFERENCES = special.ndtri((np.arange(40) + 0.5) / 40)
"""Equally likely differences between the arms' losses, in standard errors."""


class ArmSize(Model):
    arm: str
    people: int
    clusters: int | None


class NeededSize(Model):
    people: int
    clusters: int | None
    arms: list[ArmSize]


class NoSizeIsEnough(Model):
    """The allowance for dropout does not shrink as a trial grows, and may exceed the benefit."""

    people: None = None
    clusters: None = None
    arms: tuple[()] = ()
    smallest_at_any_size: float | None


class PlannedPower(Model):
    people: int
    power: float
    smallest_detectable: float | None
    """None if no possible benefit has the target power."""


class Sizing(Model):
    smallest_benefit: float
    target: float
    alpha: float
    method: str
    design_effect: float
    dropout_delta: float
    needed: NeededSize | NoSizeIsEnough
    needed_without: dict[str, int | None]
    """The people needed if one feature of the design were absent."""
    planned: PlannedPower | NotMeasured


@dataclass(frozen=True)
class Setting:
    """All that power depends on. Sizes count the people assigned, over all arms."""

    assumed: Power
    probabilities: tuple[float, ...] = (0.5, 0.5)
    """NO_ACTION first."""
    lower_is_better: bool = False
    assigns_clusters: bool = False
    interim_looks: bool = False
    dropout_delta: float = CAUTIOUS_DELTA

    @property
    def alpha(self) -> float:
        """Bonferroni's, which is the worst case of Holm's method."""
        return (1 - LEVEL) / (len(self.probabilities) - 1)

    @property
    def unit_size(self) -> float:
        return (self.assumed.cluster_size or 1) if self.assigns_clusters else 1

    @property
    def design_effect(self) -> float:
        """Eldridge, Ashby and Kerry (2006), for the sizes that random attrition leaves."""
        assumed = self.assumed
        if not self.assigns_clusters:
            return 1.0
        typical = (assumed.cluster_size_cv**2 + 1) * self.unit_size
        return 1 + (typical - 1) * (1 - assumed.attrition) * (assumed.icc or 0)


def power_at(setting: Setting, size: float, benefit: float) -> float:
    """For the smallest arm. Only a result in the right direction counts."""
    assumed = setting.assumed
    control, treated = setting.probabilities[0], min(setting.probabilities[1:])
    df = _degrees_of_freedom(setting, size, control, treated)
    if df is None:
        return 0.0
    alpha = _alpha_with_looks(setting.alpha, df) if setting.interim_looks else setting.alpha
    information = size * (1 - assumed.attrition) / setting.design_effect / (1 - assumed.r_squared)
    effect, critical = benefit * assumed.compliance, float(stats.t.isf(alpha / 2, df))
    if assumed.control_rate is None:
        sd = assumed.sd or 1
        # Those who take the action up and those who do not now differ, which adds variance.
        mixing = benefit**2 * assumed.compliance * (1 - assumed.compliance)
        variances = (sd**2, sd**2 + mixing / (1 - assumed.r_squared))
        rates = None
    else:
        rates = (_good_rate(setting), min(_good_rate(setting) + effect, 1))
        variances = (rates[0] * (1 - rates[0]), rates[1] * (1 - rates[1]))
    spread = math.sqrt(variances[0] / control + variances[1] / treated)
    se = spread / math.sqrt(information)
    residual_sd = math.sqrt(sum(variances) / 2 * (1 - assumed.r_squared))
    shift, error = _allowances(setting, (size * control, size * treated), residual_sd, rates)
    # The verdict needs the shifted effect to clear an interval that the shift's error widens.
    left = effect - shift - critical * (np.hypot(se, error) - se)
    if rates is None:
        return _t_power(left / se, df, alpha)
    pooled = (control * rates[0] + treated * rates[1]) / (control + treated)
    # With unequal arms, the pooled variance can promise more than a robust interval gives.
    null = max(spread, math.sqrt(pooled * (1 - pooled) * (1 / control + 1 / treated)))
    powers = normal_power_het(left, information, alpha / 2, null, spread, "larger")
    if assumed.cluster_size is None:
        return float(np.mean(powers))
    return _t_power(stats.norm.ppf(powers) + stats.norm.isf(alpha / 2), df, alpha)


def _allowances(
    setting: Setting, sizes: tuple[float, float], sd: float, rates: tuple[float, float] | None
) -> tuple[Floats, Floats]:
    """The allowance for dropout and its error, for each split of the loss that chance may give."""
    lost, (control, treated) = setting.assumed.attrition, sizes
    if not lost or not setting.dropout_delta:
        return np.zeros(1), np.zeros(1)
    excess = _LOSS_DIFFERENCES * math.sqrt(lost * (1 - lost) * (1 / control + 1 / treated))
    shares = np.clip(lost + np.outer(excess, [-treated, control]) / sum(sizes), 0, 1 - 1e-9)
    kept = (1 - shares).min(axis=1) / (1 - shares).max(axis=1)
    if rates is None:
        largest_gaps = (math.inf, math.inf)
        trimmed = sd * stats.norm.pdf(special.ndtri(kept)) / kept
    else:
        largest_gaps = (1 - rates[0], rates[1])
        # Lee's bound trims the arm that lost less: NO_ACTION's bad answers, or the other's good.
        room = np.where(excess > 0, *largest_gaps)
        trimmed = np.minimum((1 - room) * (1 - kept) / kept, room)
    gaps = []
    for pair, reach in zip(shares.tolist(), trimmed.tolist(), strict=True):
        losses = Losses(tuple(pair), largest_gaps)
        gaps.append(losses.gaps(losses.allowed(setting.dropout_delta, sd, reach)))
    variances = np.square(gaps) * shares * (1 - shares) / sizes
    return (shares * gaps).sum(axis=1), np.sqrt(variances.sum(axis=1))


def units_needed(setting: Setting, benefit: float) -> list[int] | None:
    """People or clusters in each arm; None if there are not that many people."""

    def shortfall(log_size: float) -> float:
        return power_at(setting, math.exp(log_size), benefit) - setting.assumed.power

    if shortfall(math.log(MOST_PEOPLE)) < 0:
        return None
    size = math.exp(optimize.brentq(shortfall, 0, math.log(MOST_PEOPLE), xtol=1e-12))
    return [math.ceil(size * share / setting.unit_size - 1e-6) for share in setting.probabilities]


def smallest_detectable(setting: Setting, size: int) -> float | None:
    """None if no possible benefit has the wanted power."""
    assumed = setting.assumed
    largest = 1000 * assumed.sd if assumed.sd else 1 - _good_rate(setting)

    def shortfall(part: float) -> float:
        return power_at(setting, size, part * largest) - assumed.power

    return None if shortfall(1) < 0 else float(optimize.brentq(shortfall, 0, 1)) * largest


def _good_rate(setting: Setting) -> float:
    rate = setting.assumed.control_rate or 0
    return 1 - rate if setting.lower_is_better else rate


def _degrees_of_freedom(setting: Setting, size: float, *shares: float) -> float | None:
    """Satterthwaite's. Unequal clusters count as fewer equal ones."""
    assumed = setting.assumed
    people = size * (1 - assumed.attrition)
    units = min(people, size / (assumed.cluster_size or 1))
    if min(people, size / setting.unit_size) * min(shares) < FEWEST_UNITS or units < FEWEST_UNITS:
        return None
    unequal = 1 + assumed.cluster_size_cv**2
    if assumed.cluster_size and not setting.assigns_clusters:
        return max(1, (units - 1) / unequal)
    counts = [units * share for share in shares]
    df = sum(1 / n for n in counts) ** 2 / sum(1 / (n * n * (n - 1)) for n in counts)
    return max(1, df / unequal)


def _alpha_with_looks(alpha: float, df: float) -> float:
    """The level of the fixed test that rejects where the always-valid one does at full size."""
    half = float(stats.t.isf((1 - LEVEL) / 2, df))
    usual = Effect(Estimate(value=0, low=-half, high=half, n=1, method="t"), se=1, df=df)
    return float(2 * stats.t.sf(always_valid(usual, 1, 1, alpha).measure.high, df))


def _t_power(shifts: Floats, df: float, alpha: float) -> float:
    """The mean power over equally likely shifts."""
    near = ttest_power(np.clip(shifts, -30, 30), 1, alpha / 2, df=df, alternative="larger")
    # SciPy's noncentral t fails far out, where the normal numerator's noise no longer matters.
    far = stats.chi2.cdf(df * (np.clip(shifts, 0, 1e9) / stats.t.isf(alpha / 2, df)) ** 2, df)
    return float(np.where((np.abs(shifts) < 30) & ~np.isnan(near), near, far).mean())


_FEATURES_SWITCHED_OFF = {
    "attrition": ("attrition", 0.0),
    "partial take-up": ("compliance", 1.0),
    "covariates": ("r_squared", 0.0),
    "unequal clusters": ("cluster_size_cv", 0.0),
}


def sizing(plan: TrialPlan) -> Sizing | NotMeasured:
    if reason := _why_unsupported(plan):
        return NotMeasured(reason)
    setting, benefit = setting_of(plan), plan.primary.smallest_benefit
    units = units_needed(setting, benefit)
    if units is None and units_needed(replace(setting, dropout_delta=0), benefit) is None:
        return NotMeasured(
            "it would take more than ten billion people; check smallest_benefit and [power]"
        )
    return Sizing(
        smallest_benefit=benefit,
        target=plan.power.power,
        alpha=setting.alpha,
        method="t test" if plan.power.sd else "normal approximation for two shares",
        design_effect=round(setting.design_effect, 4),
        dropout_delta=setting.dropout_delta,
        needed=_needed(plan, setting, units) if units else _no_size_is_enough(setting),
        needed_without={
            name: _people(simpler, fewer) if (fewer := units_needed(simpler, benefit)) else None
            for name, simpler in _simpler(setting).items()
            if simpler != setting
        },
        planned=_planned(plan, setting),
    )


def _needed(plan: TrialPlan, setting: Setting, units: list[int]) -> NeededSize:
    arms = [
        ArmSize(
            arm=arm.name,
            people=math.ceil(count * setting.unit_size),
            clusters=count if setting.assigns_clusters else None,
        )
        for arm, count in zip(plan.ordered_arms, units, strict=True)
    ]
    clusters = sum(units) if setting.assigns_clusters else None
    return NeededSize(people=_people(setting, units), clusters=clusters, arms=arms)


def _no_size_is_enough(setting: Setting) -> NoSizeIsEnough:
    floor = smallest_detectable(setting, MOST_PEOPLE)
    return NoSizeIsEnough(smallest_at_any_size=floor and float(f"{floor:.3g}"))


def setting_of(plan: TrialPlan) -> Setting:
    assumed = plan.power
    if not plan.design.cluster or plan.design.cluster == plan.design.id:
        assumed = assumed.model_copy(update={"cluster_size": None, "cluster_size_cv": 0.0})
    return Setting(
        assumed=assumed,
        probabilities=plan.probabilities,
        lower_is_better=plan.primary.better == "lower",
        assigns_clusters=plan.design.kind == "cluster",
        interim_looks=plan.analysis.interim_looks,
        dropout_delta=plan.analysis.dropout_delta,
    )


def _why_unsupported(plan: TrialPlan) -> str | None:
    design = plan.design
    if design.kind in ("two_stage", "micro_randomised") or isinstance(design.probability, str):
        return "no formula here fits this design"
    if design.period_column:
        return "no formula here fits a comparison within periods"
    if design.kind == "cluster" and design.cluster != design.assigned_by:
        return "no formula here fits errors that cluster more coarsely than the assigned groups"
    needed = ["control_rate" if plan.primary.kind == "yes_no" else "sd"]
    needed += ["icc"] if design.kind == "cluster" else []
    needed += ["cluster_size"] if design.cluster not in (None, design.id) else []
    missing = [f"power.{name}" for name in needed if getattr(plan.power, name) is None]
    return f"the plan does not give {' or '.join(missing)}" if missing else None


def _people(setting: Setting, units: list[int]) -> int:
    return sum(math.ceil(count * setting.unit_size) for count in units)


def _simpler(setting: Setting) -> dict[str, Setting]:
    arms = len(setting.probabilities)
    simpler = {
        name: replace(setting, assumed=setting.assumed.model_copy(update={field: value}))
        for name, (field, value) in _FEATURES_SWITCHED_OFF.items()
    }
    if setting.assumed.attrition:
        simpler["the allowance for dropout"] = replace(setting, dropout_delta=0)
    if len(set(setting.probabilities)) > 1:
        simpler["unequal arms"] = replace(setting, probabilities=(1 / arms,) * arms)
    if setting.assigns_clusters:
        alone = setting.assumed.model_copy(update={"cluster_size": None, "cluster_size_cv": 0.0})
        simpler["clusters"] = replace(setting, assumed=alone, assigns_clusters=False)
    return {**simpler, "interim looks": replace(setting, interim_looks=False)}


def _planned(plan: TrialPlan, setting: Setting) -> PlannedPower | NotMeasured:
    size = plan.analysis.planned_size
    if size is None:
        return NotMeasured("the plan does not give analysis.planned_size")
    detectable = smallest_detectable(setting, size)
    low, high = plan.primary.limits or (0, math.inf)
    is_possible = detectable is not None and detectable <= high - low
    return PlannedPower(
        people=size,
        power=round(power_at(setting, size, plan.primary.smallest_benefit), 4),
        smallest_detectable=float(f"{detectable:.4g}") if is_possible else None,
    )
