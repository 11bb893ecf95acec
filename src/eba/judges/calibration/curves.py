"""A judge's ROC, precision-recall and calibration curves, over the items that it scored."""

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from eba.core.hashing import Json
from eba.judges.calibration.measures import Assessment
from eba.stats.arrays import Floats
from eba.stats.labelled import Labelled, weighted_rate

MOST_POINTS, BINS = 200, 10


def curves_of(assessed: Assessment) -> Json:
    scored = assessed.readings.scored
    readings, rows = assessed.readings[scored], assessed.rows[scored]
    stated = assessed.stated_probabilities
    curves: Json = {
        "roc": [],
        "precision_recall": [],
        "calibration_before": [] if stated is None else _bins(stated[scored], rows),
        "calibration_after": (
            [] if assessed.no_probabilities else _bins(readings.probabilities, rows)
        ),
    }
    if rows.labels.any() and not rows.labels.all():
        given, sign = (rows.labels, readings.scores), assessed.sample.rule.sign
        alarms, hits, cuts = roc_curve(*given, sample_weight=rows.weights, drop_intermediate=False)
        # The first point of one curve and the last of the other belong to no threshold.
        curves["roc"] = _points(sign * cuts[1:], false_positive_rate=alarms[1:], recall=hits[1:])
        precision, recall, cuts = precision_recall_curve(*given, sample_weight=rows.weights)
        curves["precision_recall"] = _points(
            sign * cuts[::-1], recall=recall[-2::-1], precision=precision[-2::-1]
        )
    return curves


def _points(thresholds: Floats, **axes: Floats) -> list[Json]:
    # Evenly thinned, so that the result's size does not grow with the table's.
    kept = np.unique(np.linspace(0, len(thresholds) - 1, MOST_POINTS).astype(int))
    return [
        {"threshold": float(thresholds[point]) + 0.0}
        | {name: round(float(axis[point]), 6) for name, axis in axes.items()}
        for point in kept
    ]


def _bins(probabilities: Floats, rows: Labelled) -> list[Json]:
    bin_of = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], probabilities)
    return [
        {
            "predicted": round(
                float(np.average(probabilities[kept], weights=rows.weights[kept])), 6
            ),
            "observed": weighted_rate(rows.labels[kept], rows[kept]).to_json(),
        }
        for kept in (bin_of == number for number in np.unique(bin_of))
    ]
