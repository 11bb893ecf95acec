"""The figures of `eba judge correct` and `eba agency calibrate`."""

from functools import partial

import numpy as np
from scipy.special import ndtr
from support.judged_samples import Study, cluster_robust_ppi
from support.transfers import dimension, mean_of

from eba.stats import corrected_rate
from eba.stats.correction import share
from eba.stats.inverse_regression import Calibration, judge_means
from eba.stats.prediction_powered import corrected_mean, weighted_mean
from interval_tables import Row
from interval_tables import judge_textbook as textbook


def corrected(data, study, awkward=False, ours=lambda sample: corrected_mean(sample, (0, 1))):
    null = study.truth - (0.1 if study.rate else 0.05)
    return Row(
        data, study.draw, ours, cluster_robust_ppi, study.truth, null if null > 0 else None, awkward
    )


def as_independent(sample, sampling="random"):
    kept = ~np.isnan(sample.human)
    others = sample.judge[~kept] if sampling == "random" else sample.judge
    return corrected_rate(sample.human[kept], sample.judge[kept], others, sampling=sampling)


def by_label(data, rate, caught, alarms, labels, awkward=False):
    def draw(random):
        human = np.arange(labels) % 2 == 0
        judge = random.random(labels) < np.where(human, caught, alarms)
        return human, judge, random.random(1000) < rate * caught + (1 - rate) * alarms

    ours = partial(corrected_rate, sampling="by_label")
    return Row(
        data, draw, ours, textbook.rogan_gladen, rate, None if awkward else rate - 0.1, awkward
    )


def labels_of(study, random):
    (sample,) = study.draw(random)
    kept = ~np.isnan(sample.human)
    return sample.human[kept], sample.weights[kept], sample.clusters[kept]


def alone(data, study, awkward=False):
    return Row(
        data,
        partial(labels_of, study),
        partial(weighted_mean, limits=(0, 1)),
        lambda values, _, clusters: textbook.t_interval(values, clusters),
        study.truth,
        study.truth - 0.05,
        awkward,
    )


def bias(data, study):
    def draw(random):
        (sample,) = study.draw(random)
        kept = ~np.isnan(sample.human)
        return (sample.judge - sample.human)[kept], sample.clusters[kept]

    def ours(errors, clusters):
        return weighted_mean(errors, np.ones(len(errors)), clusters, (-1, 1))

    theirs = partial(textbook.t_interval, limits=(-1, 1))
    return Row(data, draw, ours, theirs, LENIENCE)


def wrong_on_clusters(random):
    clusters = np.arange(200) // 5
    is_wrong = (random.random(40) < 0.04)[clusters]
    return np.where(is_wrong, 1, random.uniform(-0.1, 0.1, 200)), np.ones(200), clusters


def transferred(data, truth, awkward=False, spread=0.05, models=25, **judge):
    def draw(random):
        favour = random.normal(0, spread, models + 1)
        sample, (scores,) = dimension(random, [truth], favour, models=models, **judge)
        return sample, scores

    def theirs(sample, scores):
        means = judge_means(sample)[0]
        return textbook.inverse_regression(sample.reference_means, means, scores.mean())

    def ours(sample, scores):
        return Calibration(sample).corrected(mean_of(scores))

    return Row(data, draw, ours, theirs, truth, truth - 0.1, awkward)


# The judge's mean score in a `Study`, less the people's.
LENIENCE = ndtr((5.5 - np.arange(10)) / 2).sum() / 10 - 0.5

TABLES = {
    "correct-rate": [
        corrected(
            "Rate 0.3, 100 labels of 1,000", Study(1000, 1, 100, rate=0.3), ours=as_independent
        ),
        corrected(
            "The same, with a judge that rarely errs",
            Study(1000, 1, 100, rate=0.3, noise=0.1),
            True,
            as_independent,
        ),
        corrected("Rate 0.05, 30 labels", Study(1000, 1, 30, rate=0.05), True, as_independent),
        corrected(
            "Rate 0.05, 100 labels drawn by verdict",
            Study(1000, 1, 100, "balanced", 0.05),
            True,
            partial(as_independent, sampling="by_judge"),
        ),
        by_label("Rate 0.7, 100 drawn by label", 0.7, 0.9, 0.1, 100),
        by_label("Rate 0.03, 30 drawn by label", 0.03, 0.8, 0.05, 30, True),
        Row(
            "A judge's error rate of 0.15, in 70 rows",
            lambda random: (random.random(70) < 0.15,),
            share,
            textbook.wilson,
            0.15,
            0.3,
        ),
    ],
    "correct-mean": [
        corrected("Mean, 100 labels of 1,000", Study(1000, 1, 100)),
        corrected("Mean, 40 of 200 clusters of 5 labelled whole", Study(200, 5, 40, "clusters")),
        corrected("Mean, 20 of 100 clusters of 10 labelled whole", Study(100, 10, 20, "clusters")),
        corrected("Mean, 200 labels across 40 clusters of 25", Study(40, 25, 200)),
        corrected("Rate 0.3, 20 of 100 clusters of 10", Study(100, 10, 20, "clusters", 0.3)),
        corrected("Rate 0.3, 200 labels across 40 clusters of 25", Study(40, 25, 200, rate=0.3)),
        alone("The labels alone: mean, 40 clusters of 5", Study(40, 5, 200)),
        corrected(
            "Mean, 8 of 100 unequal clusters", Study(100, 10, 8, "clusters", unequal=0.8), True
        ),
        corrected(
            "Rate 0.3, 30 labels across 10 unequal clusters",
            Study(10, 50, 30, rate=0.3, unequal=1),
            True,
        ),
        corrected(
            "Rate 0.05, 100 labels across 30 unequal clusters",
            Study(30, 20, 100, rate=0.05, unequal=0.8),
            True,
        ),
        corrected(
            "Rate 0.05, 100 labels drawn by verdict, with probabilities",
            Study(1000, 1, 100, "balanced", 0.05),
            True,
        ),
        corrected(
            "Rate 0.2, 100 labels across 40 very unequal clusters of copies",
            Study(40, 12, 100, rate=0.2, unequal=1.3, alike=(1, 1)),
            True,
        ),
        corrected(
            "Mean, 30 of 200 clusters, a judge with a bias in each",
            Study(200, 10, 30, "clusters", noise=0.8, alike=(0.05, 0.9)),
            True,
        ),
        corrected(
            "Mean, 100 labels, blunders in 3.5% of rows", Study(1000, 1, 100, blunders=0.035), True
        ),
        corrected(
            "Mean, 150 labels across 200 clusters, 6% of clusters all blunders",
            Study(200, 5, 150, blunders=0.06, alike=(0.3, 1)),
            True,
        ),
        corrected(
            "The same, but 30 clusters labelled whole",
            Study(200, 5, 30, "clusters", blunders=0.06, alike=(0.3, 1)),
            True,
        ),
        corrected(
            "The same, with blunders in 5% of rows, correlated at 0.8",
            Study(200, 5, 30, "clusters", blunders=0.05, alike=(0.3, 0.8)),
            True,
        ),
        corrected(
            "Mean, 20 clusters of 10 labelled whole, blunders in 5% of rows, correlated at 0.8",
            Study(100, 10, 20, "clusters", blunders=0.05, alike=(0.3, 0.8)),
            True,
        ),
        corrected(
            "Mean near 0.5, 30 clusters labelled whole, 6% of clusters all 0",
            Study(200, 5, 30, "clusters", lost=0.06),
            True,
        ),
        corrected(
            "Rate near 0.9, 30 clusters labelled whole, 6% of clusters all no",
            Study(200, 5, 30, "clusters", 0.95, lost=0.06),
            True,
        ),
    ],
    "correct-bias": [
        bias("100 labels", Study(100, 1, 100)),
        bias("200 labels in 40 clusters", Study(40, 5, 200)),
        Row(
            "100 labels; the judge is exact, but wholly wrong on 2.5%",
            lambda random: (1.0 * (random.random(100) < 0.025), np.ones(100), np.arange(100)),
            partial(weighted_mean, limits=(-1, 1)),
            lambda errors, _, clusters: textbook.t_interval(errors, clusters, (-1, 1)),
            0.025,
            awkward=True,
        ),
        Row(
            "200 labels in 40 clusters; the judge is close, but wholly wrong on 4% of clusters",
            wrong_on_clusters,
            partial(weighted_mean, limits=(-1, 1)),
            lambda errors, _, clusters: textbook.t_interval(errors, clusters, (-1, 1)),
            0.04,
            awkward=True,
        ),
    ],
    "agency-transfer": [
        transferred("A lenient judge, true score 40", 0.4, shift=0.5),
        transferred("The same, with 5,000 replies judged", 0.4, shift=0.5, size=5000),
        transferred("8 models and 320 replies", 0.4, True, shift=0.5, models=8, size=320),
        transferred("True score 90, above every model", 0.9, True, shift=0.5),
    ],
}
