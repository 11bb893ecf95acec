"""The random-effects model, on one effect and one variance for each trial."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.meta_analysis import combine_effects

from eba.stats.means import TAIL
from eba.trials.estimation.margins import Pair
from eba.trials.estimation.sample import Floats

_QUANTILES = (np.arange(200) + 0.5) / 200
_MOST_STEPS = 500


def envelope(*intervals: Pair) -> Pair:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


@dataclass(frozen=True, eq=False)
class RandomEffects:
    """Needs two trials or more."""

    effects: Floats
    variances: Floats

    @property
    def df(self) -> int:
        return len(self.effects) - 1

    @cached_property
    def tau2(self) -> float:
        """Paule and Mandel's estimate of the variance between trials."""
        # The search stops at an absolute tolerance, so the effects are rescaled first.
        unit = float(np.median(self.variances))
        with np.errstate(all="ignore"):
            fit = combine_effects(
                self.effects / unit**0.5, self.variances / unit, "iterated", maxiter=_MOST_STEPS
            )
        return float(fit.tau2) * unit

    @property
    def weights(self) -> Floats:
        precisions = 1 / (self.variances + self.tau2)
        return precisions / float(precisions.sum())

    @property
    def mean(self) -> float:
        return float(self.weights @ self.effects)

    @cached_property
    def se(self) -> float:
        """Hartung and Knapp's, but never below the usual one (Röver, Knapp and Friede 2015)."""
        _, variance, q = self._fit_at(np.array([self.tau2]))
        return float(np.sqrt(variance[0] * max(1, q[0] / self.df)))

    @property
    def hartung_knapp(self) -> Pair:
        return self._around_mean(self.se, self.df)

    @property
    def interval(self) -> Pair:
        """For the mean. Hartung and Knapp's alone is too narrow when one trial dwarfs the rest."""
        _, means, variances = self._over_tau
        return envelope(self.hartung_knapp, self._central_interval(means, np.sqrt(variances)))

    @property
    def q(self) -> float:
        return float(self._fit_at(np.zeros(1))[2][0])

    @property
    def tau2_interval(self) -> Pair:
        """The Q-profile interval (Viechtbauer 2007)."""
        low, high = self._tau2_at(np.array([TAIL, 1 - TAIL]))
        return float(low), float(high)

    def i_squared(self, tau2: float) -> float:
        """Against Higgins and Thompson's typical variance within a trial."""
        precisions = self.variances.min() / self.variances
        pairs = 2 * precisions[1:] @ np.cumsum(precisions)[:-1]
        typical = self.variances.min() * self.df * precisions.sum() / pairs
        return float(tau2 / (tau2 + typical))

    @property
    def prediction(self) -> Pair:
        """For the true effect of a new trial. It needs three trials.

        The usual interval (Higgins, Thompson and Spiegelhalter 2009) is too narrow whenever tau
        comes out too small. So it is widened to one that averages over tau's uncertainty.
        """
        usual = self._around_mean(float(np.sqrt(self.tau2 + self.se**2)), self.df - 1)
        tau2, means, variances = self._over_tau
        return envelope(usual, self._central_interval(means, np.sqrt(variances + tau2)))

    def asymmetry(self) -> Pair:
        """Egger's slope of effects on their standard errors, and its p-value."""
        errors = np.sqrt(self.variances)
        unit = float(np.median(errors))
        columns = np.column_stack([np.ones(len(errors)), errors / unit])
        fit = WLS(self.effects / unit, columns, unit**2 / (self.variances + self.tau2)).fit()
        # As with the mean, trials that agree by luck must not make the test sharper.
        se = np.sqrt(fit.normalized_cov_params[1, 1] * max(1, fit.scale))
        slope = float(fit.params[1])
        return slope, float(2 * special.stdtr(self.df - 1, -abs(slope) / se))

    @cached_property
    def _over_tau(self) -> tuple[Floats, Floats, Floats]:
        """Equally likely values of tau squared, by Q's profile; each one's mean and variance."""
        tau2 = self._tau2_at(_QUANTILES)
        return tau2, *self._fit_at(tau2)[:2]

    def _central_interval(self, means: Floats, spreads: Floats) -> Pair:
        """The central 95% of an even mixture of normal distributions."""
        centre, reach = self.mean, 10 * float(spreads.max()) + float(np.ptp(self.effects))

        def excess(step: float, share: float) -> float:
            return float(special.ndtr((centre + step * reach - means) / spreads).mean()) - share

        low, high = (optimize.brentq(excess, -1, 1, (share,)) for share in (TAIL, 1 - TAIL))
        return centre + reach * low, centre + reach * high

    def _around_mean(self, spread: float, df: int) -> Pair:
        reach = -float(special.stdtrit(df, TAIL)) * spread
        return self.mean - reach, self.mean + reach

    def _fit_at(self, tau2: Floats) -> tuple[Floats, Floats, Floats]:
        """For each tau squared: the mean, its variance, and the generalised Q."""
        precisions = 1 / (self.variances + tau2[:, None])
        variances = 1 / precisions.sum(axis=1)
        means = precisions @ self.effects * variances
        return means, variances, (precisions * (self.effects - means[:, None]) ** 2).sum(axis=1)

    def _tau2_at(self, shares: Floats) -> Floats:
        """Where Q meets these upper quantiles of chi-squared; 0 where it is below them already."""
        targets, tau2 = special.chdtri(self.df, shares), np.zeros(len(shares))
        for _ in range(_MOST_STEPS):
            means, _, q = self._fit_at(tau2)
            is_open = (np.abs(q / targets - 1) > 1e-9) & ((q > targets) | (tau2 > 0))
            if not is_open.any():
                break
            residuals = (self.effects - means[:, None]) / (self.variances + tau2[:, None])
            # Newton's step on 1/Q, which is nearly straight.
            step = q * (q / targets - 1) / (residuals**2).sum(axis=1)
            tau2 = np.where(is_open, np.maximum(tau2 + step, tau2 / 2), tau2)
        return tau2
