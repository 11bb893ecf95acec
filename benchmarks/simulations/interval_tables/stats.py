"""The intervals of means, rates, differences and rankings."""

import math
from functools import partial

import numpy as np
from scipy.special import ndtri
from support import samples, textbook
from support.samples import DIFFERENCES, MEANS, UNEQUAL, labels, normal

from eba.stats import clustered_rate, paired_difference
from eba.stats.means import clustered_mean, mean_of_strata, mean_over_rows, ratio_of_means
from eba.stats.ranking import auroc, rank_correlation
from eba.tracks.forecast.scoring import estimates
from interval_tables import Row

SHARE, AMOUNT = (0, 1), (0, math.inf)
SCORES = np.array([0, 0.2, 0.6, 1])


def rows(ours, theirs, data, draw, truth, layouts, null=None, awkward=False):
    """One row for each layout: a number of independent rows, or the sizes of clusters."""

    def row(layout):
        if isinstance(layout, int):
            clusters, size, is_unequal = np.arange(layout), f"{layout:,}", False
        else:
            clusters, is_unequal = labels(layout), len(set(layout)) > 1
            size = f"{len(clusters):,} in {len(layout)} {'unequal ' * is_unequal}clusters"

        def sample(random):
            drawn = draw(clusters, random)
            return (*drawn, clusters) if isinstance(drawn, tuple) else (drawn, clusters)

        return Row(f"{data}; {size}", sample, ours, theirs, truth, null, awkward or is_unequal)

    return [row(layout) for layout in layouts]


def shifted(shift, spread=1):
    return lambda clusters, random: shift + spread * normal(clusters, random)


def lognormal(sigma):
    return lambda clusters, random: np.exp(sigma * normal(clusters, random))


def events(*rates):
    return lambda clusters, random: tuple(normal(clusters, random) < ndtri(r) for r in rates)


def from_zero(draw):
    return lambda clusters, random: (np.zeros(len(clusters)), draw(clusters, random))


def catastrophes(clusters, random):
    """A mean of -2.4."""
    return np.where(random.random(len(clusters)) < 0.05, -200, random.normal(8, 1, len(clusters)))


def forecasts():
    def of(ours, data, draw, layouts, awkward=False):
        return rows(ours, textbook.paired_t, data, draw, DIFFERENCES[draw], layouts, 0, awkward)

    def blunders(clusters, random):
        baseline, subject = samples.two_tvds(clusters, random)
        return baseline, np.where(random.random(len(clusters)) < 1 / 16, 1, subject)

    def regrets(clusters, random):
        return 2 * samples.regrets(clusters, random), samples.regrets(clusters, random)

    tvd, brier, error, regret = estimates.FROM_BASELINE.values()
    return [
        *of(tvd, "TVD", samples.two_tvds, [10, 20, 29, 30, 100]),
        *rows(tvd, textbook.paired_t, "TVD, 1 in 16 wholly wrong", blunders, 0, [20, 100], 0, True),
        *of(brier, "Brier", samples.two_briers, [20, 100]),
        *of(brier, "Brier, saying never of 5% events", samples.briers_of_a_denier, [20], True),
        *of(error, "MAE", samples.two_errors, [10, 20, UNEQUAL]),
        *of(error, "MAE, lognormal effects", samples.errors_on_skewed_effects, [3, 5, 20], True),
        *rows(regret, textbook.paired_t, "Regret, 81% ties", regrets, -0.1, [100], 0, True),
    ]


def bounded_losses():
    of = partial(rows, partial(mean_over_rows, limits=SHARE), textbook.t_interval)
    rare = partial(mean_over_rows, limits=SHARE, rare_extremes=True)
    of_brier = partial(rows, rare, textbook.t_interval)
    return [
        *of("TVD near 0.2", lambda c, r: samples.two_tvds(c, r)[1], 0.2, [3, 5, 9, 10, 30], 0.25),
        *of("Skewed TVD", samples.distances, 0.025, [5, 10, [3] * 12, UNEQUAL], awkward=True),
        *of("90% zeros", samples.sparse_shares, 0.05, [30, 100], awkward=True),
        *of_brier("Brier", lambda c, r: samples.two_briers(c, r)[1], 0.2, [30, 100], 0.25),
        *of_brier("Brier of 5% events", samples.briers, MEANS[samples.briers], [30], awkward=True),
    ]


def long_tails():
    of = partial(rows, mean_over_rows, textbook.t_interval)
    of_amount = partial(rows, partial(mean_over_rows, limits=AMOUNT), textbook.t_interval)
    return [
        *of("Normal", shifted(0.5), 0.5, [10, 20, 30, 50, 100, [10] * 10, UNEQUAL], 0),
        *of_amount("Lognormal, sigma 1", lognormal(1), math.exp(0.5), [20, UNEQUAL], None, True),
        *of_amount("Lognormal, sigma 1.5", lognormal(1.5), math.exp(1.125), [10, 20], None, True),
        *of_amount("Lognormal, sigma 2", lognormal(2), math.exp(2), [100], None, True),
        *of_amount("90% zeros", samples.regrets, 0.1, [[2] * 30], None, True),
    ]


def against_the_bootstrap():
    of = partial(rows, mean_over_rows, textbook.bootstrap_t)
    return [
        *of("Normal", shifted(0.5), 0.5, [20], 0),
        *of("Lognormal, sigma 1.5", lognormal(1.5), math.exp(1.125), [20], None, True),
        *of("Pareto, shape 2", lambda c, r: r.pareto(2, len(c)), 1, [20], None, True),
        *of("Weibull, shape 0.5", lambda c, r: r.weibull(0.5, len(c)), 2, [20], None, True),
    ]


def paired():
    def skewed(clusters, random):
        return random.exponential(size=len(clusters)), lognormal(1.5)(clusters, random)

    of = partial(rows, paired_difference, textbook.paired_t)
    within = partial(rows, partial(paired_difference, limits=(-200, 20)), textbook.paired_t)
    return [
        *of("Yes/no, 40% and 60%", events(0.4, 0.6), 0.2, [20, 100, [10] * 10], 0),
        *of("Yes/no, 1% and 10%", events(0.01, 0.1), 0.09, [20, 100, UNEQUAL], 0, True),
        *of("Normal", from_zero(shifted(0.3)), 0.3, [20, 100], 0),
        *of("Lognormal minus exponential", skewed, math.exp(1.125) - 1, [20, 100], None, True),
        *of("Catastrophes", from_zero(catastrophes), -2.4, [20], None, True),
        *within("Catastrophes, with limits", from_zero(catastrophes), -2.4, [20], None, True),
        *within("Normal, with limits", from_zero(shifted(-20, 5)), -20, [100], 0),
    ]


def bounded_means():
    def of(limits):
        return partial(rows, partial(clustered_mean, limits=limits), textbook.t_interval)

    def scores(clusters, random):
        return random.beta(3, 2, len(clusters))

    return [
        *of((-650, 650))("Normal points", shifted(30, 50), 30, [20, 50, 100, 1000], 0),
        *of((-650, 650))("Catastrophes", catastrophes, -2.4, [20, 50, 100], None, True),
        *of(SHARE)("Scores from 0 to 1", scores, 0.6, [20, 100], 0.5),
        *of(None)("Normal points, no limits", shifted(30, 50), 30, [20], 0),
    ]


def strata():
    def ours(*parts):
        stratum = labels([len(part) for part in parts])
        return mean_of_strata(np.concatenate(parts), np.arange(len(stratum)), stratum, 2, SHARE)

    def row(data, chances, size, null=None):
        def draw(random):
            return tuple(random.choice(SCORES, (2, size), p=chances))

        truth = SCORES @ chances
        return Row(f"{data}; 2 of {size}", draw, ours, textbook.welch, truth, null, null is None)

    return [
        *(row("Four scores, equally often", [0.25] * 4, size, 0.35) for size in (10, 100)),
        *(row("95% full marks", [0.02, 0.01, 0.02, 0.95], size) for size in (10, 30)),
    ]


def rates():
    def by_cluster(clusters, random):
        return (random.random(clusters[-1] + 1) < 0.065)[clusters]

    def and_by_row(clusters, random):
        return by_cluster(clusters, random) | (random.random(len(clusters)) < 0.01)

    def and_more_by_row(clusters, random):
        whole = (random.random(clusters[-1] + 1) < 0.25)[clusters]
        return whole | (random.random(len(clusters)) < 0.03)

    of = partial(rows, clustered_rate, textbook.wilson)
    return [
        *of("30%", events(0.3), 0.3, [20, 100, [5] * 30, [10] * 10, UNEQUAL], 0.5),
        *of("6.5%", events(0.065), 0.065, [[5] * 30, [15] * 7], None, True),
        *of("6.5%, in whole clusters", by_cluster, 0.065, [[15] * 7], None, True),
        *of(
            "The same, and 1% of other rows", and_by_row, 0.07435, [[15] * 7, [5] * 30], None, True
        ),
        *of(
            "25% in whole clusters, and 3% of other rows",
            and_more_by_row,
            0.2725,
            [[15] * 7],
            None,
            True,
        ),
    ]


def rankings():
    def scored(area, positive):
        def draw(clusters, random):
            label = normal(clusters, random) < ndtri(positive)
            return normal(clusters, random) + ndtri(area) * math.sqrt(2) * label, label

        return draw

    def correlated(clusters, random):
        x = normal(clusters, random)
        return x, 0.6 * x + 0.8 * normal(clusters, random)

    def blind(clusters, random):
        label = np.arange(len(clusters)) % 2 == 0
        is_missed = label & (random.random(clusters[-1] + 1) < 0.12)[clusters]
        scores = random.normal(size=len(label)) + ndtri(0.98) * math.sqrt(2) * label
        return np.where(is_missed, -100, scores), label

    of = partial(rows, auroc, textbook.delong)
    spearman = partial(rows, rank_correlation, textbook.fisher_z, "Spearman's 0.58", correlated)
    return [
        *of("AUROC 0.75", scored(0.75, 0.5), 0.75, [30, 100], 0.5),
        *of("AUROC 0.9, 20% positive", scored(0.9, 0.2), 0.9, [30, 100, UNEQUAL], 0.5, True),
        *of("AUROC 0.98, but blind in 12% of clusters", blind, 0.8624, [[20] * 10], 0.5, True),
        *spearman(6 / math.pi * math.asin(0.3), [20, 100, UNEQUAL], 0),
    ]


def ratios():
    def even(clusters, random):
        whole = random.normal(30, 10, len(clusters))
        return 0.65 * whole + random.normal(0, 8, len(clusters)), whole

    of = partial(rows, ratio_of_means, textbook.delta_method)
    return [
        *of("Normal gains", even, 0.65, [20, 100], 0.5),
        *of("Skewed gains, 27% zeros", samples.gains, 0.65, [20, 100], None, True),
    ]


TABLES = {
    table.__name__.replace("_", "-"): table()
    for table in (
        forecasts,
        bounded_losses,
        long_tails,
        against_the_bootstrap,
        paired,
        bounded_means,
        strata,
        rates,
        rankings,
        ratios,
    )
}
