"""The chance that a trial shows a benefit of a given size, if its assumptions hold."""

import math
from dataclasses import dataclass

from scipy import optimize, stats
from statsmodels.stats.power import normal_power_het, ttest_power

from eba.core.estimate import LEVEL, Estimate
from eba.trials.estimation.sample import Effect
from eba.trials.estimation.sequential import always_valid
from eba.trials.plans.plan import Power

MOST_PEOPLE = 10**10
FEWEST_UNITS = 2
"""In an arm. With fewer, its variance cannot be estimated."""


@dataclass(frozen=True)
class Setting:
    """All that power depends on. Sizes count the people assigned, over all arms."""

    assumed: Power
    probabilities: tuple[float, ...] = (0.5, 0.5)
    """NO_ACTION first."""
    lower_is_better: bool = False
    assigns_clusters: bool = False
    interim_looks: bool = False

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
    effect = benefit * assumed.compliance
    if assumed.control_rate is None:
        # Those who take the action up and those who do not now differ, which adds variance.
        mixing = (benefit / (assumed.sd or 1)) ** 2 * assumed.compliance * (1 - assumed.compliance)
        spread = math.sqrt(1 / control + (1 + mixing / (1 - assumed.r_squared)) / treated)
        return _t_power(effect / (assumed.sd or 1) / spread * math.sqrt(information), df, alpha)
    before = _good_rate(setting)
    after = min(before + effect, 1)
    pooled = (control * before + treated * after) / (control + treated)
    spread = math.sqrt(before * (1 - before) / control + after * (1 - after) / treated)
    # With unequal arms, the pooled variance can promise more than a robust interval gives.
    null = max(spread, math.sqrt(pooled * (1 - pooled) * (1 / control + 1 / treated)))
    power = float(normal_power_het(effect, information, alpha / 2, null, spread, "larger"))
    if assumed.cluster_size is None:
        return power
    return _t_power(stats.norm.ppf(power) + stats.norm.isf(alpha / 2), df, alpha)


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


def _t_power(shift: float, df: float, alpha: float) -> float:
    if abs(shift) < 30:
        power = float(ttest_power(shift, 1, alpha / 2, df=df, alternative="larger"))
        if not math.isnan(power):
            return power
    # SciPy's noncentral t fails far out, where the normal numerator's noise no longer matters.
    limit = df * (min(max(shift, 0), 1e9) / stats.t.isf(alpha / 2, df)) ** 2
    return float(stats.chi2.cdf(limit, df))
