"""Whether a judge errs on new items as it did when it was calibrated."""

import math
from functools import partial

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.judges.calibration.predictions import Predictions, despite_failures, of_verdicts
from eba.judges.calibration.results import Reference, Verdict
from eba.stats import classification
from eba.stats.means import TAIL
from eba.stats.missing import with_bounds
from eba.stats.weighted import Labelled, weighted_mean

TESTS = ("sensitivity", "specificity", "calibration")
CHANGE = "new minus saved; the two intervals' margins added in squares (Newcombe)"


def tail_for(judges: int) -> float:
    """Each judge has three two-sided tests and two one-sided minimums, and all share 5%."""
    return TAIL / ((len(TESTS) + 1) * judges)


def figures(
    predictions: Predictions, rows: Labelled, tail: float, has_probabilities: bool
) -> dict[str, Measure]:
    """What the tests compare. The intervals allow for any outcome of the judge's failures."""
    measures = {
        "precision": of_verdicts(partial(classification.precision, tail=tail)),
        "sensitivity": of_verdicts(partial(classification.recall, tail=tail)),
        "specificity": of_verdicts(partial(classification.specificity, tail=tail)),
    }
    found = {
        name: despite_failures(each, predictions, rows, True) for name, each in measures.items()
    }
    if not has_probabilities:
        return found | {"calibration": NotMeasured("no scaling was saved")}
    return found | {"calibration": _calibration_gap(predictions, rows, tail)}


def reference_of(figure: Measure) -> Reference | None:
    if figure.value is None or figure.low is None or figure.high is None:
        return None
    return Reference(*(round(number, 9) for number in (figure.value, figure.low, figure.high)))


def change(saved: Reference | None, new: Measure) -> Measure:
    if saved is None:
        return NotMeasured("the saved calibration has no interval for it")
    if isinstance(new, NotMeasured):
        return new
    value = new.value - saved.value
    made = partial(Estimate, value=value, n=new.n, clusters=new.clusters, method=CHANGE)
    if new.low is None or new.high is None:
        return made(reason=new.reason)
    return made(
        low=value - math.hypot(new.value - new.low, saved.high - saved.value),
        high=value + math.hypot(new.high - new.value, saved.value - saved.low),
        level=new.level,
        caveat=new.caveat,
    )


def verdict_on(changed: Measure, margin: float) -> Verdict:
    """Seeing no drift takes an interval that rules out any change as large as `margin`."""
    if changed.low is None or changed.high is None:
        return "inconclusive"
    if changed.low > 0 or changed.high < 0:
        return "drifted"
    return "no drift seen" if max(-changed.low, changed.high) < margin else "inconclusive"


def overall(verdicts: list[Verdict]) -> Verdict:
    if "drifted" in verdicts:
        return "drifted"
    return "inconclusive" if "inconclusive" in verdicts else "no drift seen"


def _calibration_gap(predictions: Predictions, rows: Labelled, tail: float) -> Measure:
    """The share of positives minus the mean probability. A failure could have been 0 or 1."""

    def gap(said: Predictions, kept: Labelled) -> Measure:
        return weighted_mean(kept.labels - said.probabilities, kept, (-1, 1), tail)

    scored = predictions.scored
    own = gap(predictions[scored], rows[scored])
    if scored.all():
        return own
    least, most = (gap(predictions.filled(said), rows) for said in (~scored, scored))
    return with_bounds(own, least, most, scored, True)
