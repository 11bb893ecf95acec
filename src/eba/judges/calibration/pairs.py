"""Judges compared in pairs, on the same items."""

from collections.abc import Callable, Sequence
from itertools import combinations

from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.judges.calibration.measures import Assessment, brier_difference
from eba.judges.calibration.readings import Readings, bounded, stretched
from eba.stats.classification import f1_difference
from eba.stats.labelled import Labelled
from eba.stats.means import TAIL
from eba.stats.score_order import auroc_difference

Difference = Callable[[Readings, Readings, Labelled, float], Measure]

HIGHER_IS_BETTER = {"f1": True, "auroc": True, "brier_after": False}


def compare(judges: Sequence[Assessment]) -> list[Json]:
    pairs = list(combinations(judges, 2))
    # All the intervals hold together (Bonferroni), or many judges would give a winner by chance.
    return [_pair(*pair, TAIL / (len(HIGHER_IS_BETTER) * len(pairs))) for pair in pairs]


def _pair(first: Assessment, second: Assessment, tail: float) -> Json:
    def of(difference: Difference, *lacking: NotMeasured | None) -> Measure:
        if any(lacking):
            return NotMeasured("it was not measured for both judges")
        return _difference_despite_failures(difference, first, second, tail)

    differences = {
        "f1": of(_f1_difference, first.no_verdicts, second.no_verdicts),
        "auroc": of(_auroc_difference),
        "brier_after": of(_brier_difference, first.no_probabilities, second.no_probabilities),
    }
    names = first.judge.name, second.judge.name
    return {
        "first": names[0],
        "second": names[1],
        **{
            key: {"difference": each.to_json(), "better": _better(each, key, names)}
            for key, each in differences.items()
        },
    }


def _better(difference: Measure, key: str, names: tuple[str, str]) -> str | None:
    if difference.low is None or difference.high is None or difference.low <= 0 <= difference.high:
        return None
    return names[0] if (difference.low > 0) == HIGHER_IS_BETTER[key] else names[1]


def _difference_despite_failures(
    difference: Difference, first: Assessment, second: Assessment, tail: float
) -> Measure:
    a, b, rows = first.readings, second.readings, first.sample.rows
    both = a.scored & b.scored
    own = difference(a[both], b[both], rows[both], tail)
    if both.all():
        return own
    worst, best = (
        difference(a.filled(said), b.filled(~said), rows, tail)
        for said in (~rows.labels, rows.labels)
    )
    return bounded(own, worst, best, both, first.allow_missing)


def _f1_difference(first: Readings, second: Readings, rows: Labelled, tail: float) -> Measure:
    return stretched(
        f1_difference(first.flagged, second.flagged, rows, tail),
        f1_difference(first.flagged_finally, second.flagged_finally, rows, tail),
    )


def _auroc_difference(first: Readings, second: Readings, rows: Labelled, tail: float) -> Measure:
    return auroc_difference(first.scores, second.scores, rows, tail)


def _brier_difference(first: Readings, second: Readings, rows: Labelled, tail: float) -> Measure:
    return brier_difference(first.probabilities, second.probabilities, rows, tail)
