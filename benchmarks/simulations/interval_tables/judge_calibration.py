"""The figures of `eba judge calibrate`."""

from functools import partial

import numpy as np
from judges.calibration.designs import DESIGNS, KINDS, Design, brier, stars
from scipy.special import ndtr

from eba.judges.calibration import drift
from eba.judges.calibration.assessment import OF_VERDICTS
from eba.judges.calibration.options import Tuning
from eba.judges.calibration.predictions import hold_out
from eba.stats import classification
from eba.stats.weighted import labelled
from interval_tables import Row
from interval_tables import judge_textbook as textbook


def minus(first, second):
    return first[0] - second[0], first[1] - second[1]


def delta(figure, limits=(0, 1)):
    return lambda rows, *rest: textbook.linearised(*figure(rows, *rest), rows.clusters, limits)


def brier_of(scores, rows):
    return textbook.mean(brier(rows.labels, scores), rows.weights)


# For each kind: its name, the textbook's interval, and the null value.
TEXTBOOK = {
    "precision": ("Precision", lambda r, _, a, b: textbook.rate(r.labels[a >= 0], r[a >= 0]), 0.6),
    "recall": ("Recall", lambda r, _, a, b: textbook.rate(a[r.labels] >= 0, r[r.labels]), 0.6),
    "f1": ("F1", delta(lambda r, _, a, b: textbook.f1(a >= 0, r)), 0.6),
    "kappa": ("Kappa", delta(lambda r, _, a, b: textbook.kappa(a >= 0, r), (-1, 1)), 0.4),
    "auroc": ("AUROC", delta(lambda r, _, a, b: textbook.auroc(a, r)), 0.8),
    "tau": ("Tau", delta(lambda r, y, a, b: textbook.tau(stars(y), stars(a), r), (-1, 1)), 0.5),
    "brier": ("Brier", delta(lambda r, _, a, b: brier_of(a, r)), None),
    "f1 difference": (
        "Difference of F1",
        delta(lambda r, _, a, b: minus(textbook.f1(a >= 0, r), textbook.f1(b >= 0, r)), (-1, 1)),
        0,
    ),
    "auroc difference": (
        "Difference of AUROC",
        delta(lambda r, _, a, b: minus(textbook.auroc(a, r), textbook.auroc(b, r)), (-1, 1)),
        0,
    ),
    "brier difference": (
        "Difference of Brier",
        delta(lambda r, _, a, b: minus(brier_of(a, r), brier_of(b, r)), (-1, 1)),
        0,
    ),
}


def rows_of(design, awkward):
    return [
        Row(name, design.draw, KINDS[kind][0], theirs, partial(design.truth, kind), null, awkward)
        for kind, (name, theirs, null) in TEXTBOOK.items()
    ]


def tuned(random):
    """Positives score 2 standard deviations higher. Intervals are of the error in true recall."""
    rows = labelled(random.random(200) < 0.3)
    scores = random.normal(size=200) + 2 * rows.labels
    held = hold_out(scores, rows, Tuning(min_recall=0.8), None)
    return held.predictions, rows, ndtr(2 - held.threshold)


def tuned_recall(readings, rows, truth):
    found = OF_VERDICTS["recall"](readings, rows)
    return found.low - truth, found.high - truth


def change_in_recall(*samples):
    saved, new = (classification.recall(each, labelled(each | True)) for each in samples)
    return drift.change(drift.reference_of(saved), new)


def newcombe(saved, new):
    before, after = (np.abs(textbook.wilson(each) - each.mean()) for each in (saved, new))
    return new.mean() - saved.mean() + np.hypot(after, before[::-1]) * [-1, 1]


def blind_spot(random):
    """The second judge is the first, but gives 3% of the positives a negative's score, less 3."""
    rows = labelled(random.random(200) < 0.3)
    first = random.normal(size=200) + 3 * rows.labels
    return rows, None, first, first - 6 * (rows.labels & (random.random(200) < 0.03))


def all_or_nothing(random):
    rows = labelled(np.arange(100) < 10)
    return rows, None, random.normal(size=100) + 9 * rows.labels * (random.random(100) < 0.7), None


TABLES = {
    "calibrate-other": [
        Row(
            "Recall of the final threshold, tuned on 200 items",
            tuned,
            tuned_recall,
            lambda readings, rows, truth: textbook.wilson(readings.flagged[rows.labels]) - truth,
            0,
        ),
        Row(
            "Drift in recall from 0.8 to 0.6, with 60 positives each",
            lambda random: (random.random(60) < 0.8, random.random(60) < 0.6),
            change_in_recall,
            newcombe,
            -0.2,
            0,
        ),
        Row(
            "Difference of AUROC, where one judge is blind to 3% of 60 positives",
            blind_spot,
            KINDS["auroc difference"][0],
            TEXTBOOK["auroc difference"][1],
            0.03 * (2 * ndtr(3 / 2**0.5) - 1),
            awkward=True,
        ),
        Row(
            "AUROC of 10 positives in 100; the judge is sure of 70% and guesses the rest",
            all_or_nothing,
            KINDS["auroc"][0],
            TEXTBOOK["auroc"][1],
            0.85,
            0.5,
            awkward=True,
        ),
    ],
    "calibrate-random": rows_of(Design(200, 0.3), False),
    "calibrate-in-groups": rows_of(Design(300, 0.3, clusters=50), False),
    **{
        f"calibrate-{name}": rows_of(DESIGNS[name], True)
        for name in ("sparse", "clustered", "balanced")
    },
}
