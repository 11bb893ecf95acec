"""Prints the tables of docs/judge-calibration.md.

python tests/judges/calibration/simulate.py [tuned] [drift] [noise]
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from judges.calibration.designs import (
    DESIGNS,
    Design,
    draws_of,
    drift_verdict,
    on_noise,
    references_of,
)
from support.interval_checks import SAMPLES, performance

from eba.judges.calibration.assessment import OF_VERDICTS
from eba.judges.calibration.options import Tuning
from eba.judges.calibration.predictions import hold_out
from eba.stats.weighted import labelled, weighted_mean


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


TUNED = (
    (Design(100, 0.3), None),
    (DESIGNS["balanced"], None),
    (Design(60, 0.3, noise=1e9), None),
)


def tuned(cases=TUNED):
    """Do the held-out intervals hold the true figures of the final threshold and scaling?"""
    for design, least in cases:
        rating, everyone, _ = (each[:50_000] for each in design.population)
        positive, truths, intervals = rating >= 0, [], []
        for rows, _, scores, _ in draws_of(design):
            held = hold_out(scores, rows, Tuning(min_precision=least), None)
            if held.threshold is None:
                continue
            flagged = everyone >= held.threshold
            hits, both = (flagged & positive).sum(), flagged.sum() + positive.sum()
            chance = 2 * flagged.mean() * positive.sum()
            true = {
                "precision": hits / max(flagged.sum(), 1),
                "recall": hits / positive.sum(),
                "f1": 2 * hits / both,
                "kappa": (2 * hits - chance) / (both - chance),
                "brier": np.mean((held.platt.probabilities(everyone) - positive) ** 2),
            }
            found = {name: OF_VERDICTS[name](held.predictions, rows) for name in list(true)[:4]}
            losses = (held.predictions.probabilities - rows.labels) ** 2
            found["brier"] = weighted_mean(losses, rows, (0, 1))
            truths.append(true)
            intervals.append(found)
        for name in truths[0]:
            own = [each[name] for each in intervals]
            row(design, least, len(own), name, performance(own, [each[name] for each in truths]))


def drift():
    """Positives score 2 above negatives, so the best threshold has a sensitivity of about 0.75."""
    rng = np.random.default_rng(0)

    def draw(n, prevalence=0.3, gap=2.0, shift=0.0):
        labels = rng.random(n) < prevalence
        return rng.normal(size=n) + gap * labels + shift, labelled(labels)

    changes = {
        "none": {},
        "positives score 0.35 lower": {"gap": 1.65},
        "positives score 0.7 lower": {"gap": 1.3},
        "all score 0.5 higher": {"shift": 0.5},
        "base rate 0.5": {"prevalence": 0.5},
    }
    for n in (100, 300, 1000):
        verdicts = {name: [] for name in changes}
        for _ in range(SAMPLES // 5):
            scores, rows = draw(n)
            held = hold_out(scores, rows, Tuning(), None)
            saved = references_of(held.predictions, rows)
            for name, change in 5 * list(changes.items()):
                verdicts[name].append(
                    drift_verdict(saved, held.threshold, held.platt, *draw(n, **change))
                )
        for name, found in verdicts.items():
            shares = (found.count(each) / len(found) for each in ("drifted", "no drift seen"))
            row(n, name, *(f"{share:.1%}" for share in shares))


def noise():
    row("held-out kappa", "in-sample kappa", "skill claimed")
    row(*on_noise(SAMPLES).mean(axis=0).round(4))


if __name__ == "__main__":
    for table in (drift, tuned, noise):
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            table()
