"""How the labelled sample was drawn: what follows from that, and whether the data bear it out."""

import math

import numpy as np

from eba.core.estimate import Estimate
from eba.core.flags import flag
from eba.judges.correction.options import CorrectOptions, Sampling
from eba.judges.correction.ratings import Ratings, Rows
from eba.judges.label_tables import PROBABILITY, is_yes_or_no
from eba.stats.arrays import Flags, Floats
from eba.stats.correction import SUSPECT_TAIL, Share, share
from eba.stats.prediction_powered import weighted_mean

REFUSED_TAIL = 0.00005
FEW_ROWS = 20


def chosen_sampling(ratings: Ratings, options: CorrectOptions) -> Sampling:
    rows = ratings.rows
    chances = rows.probability[rows.labelled]
    has_chances = not np.isnan(chances).all()
    sampling: Sampling | None = options.sampling or ("probability" if has_chances else None)
    if sampling is None:
        raise options.error("does not say how its labelled rows were drawn", _choices())
    if sampling == "probability":
        if not has_chances:
            raise options.error(f"has no {PROBABILITY} for its labelled rows", _choices())
        if lacking := int((~(chances > 0)).sum()):
            cause = f"is blank or 0 in {lacking:,} of the labelled rows"
            raise options.error(cause, "Give each one's chance of being labelled.", PROBABILITY)
        if not options.unlabelled:
            _check_chances_add_up(rows, options)
    elif has_chances and np.nanmin(chances) < np.nanmax(chances):
        cause = f"shows unequal chances, which {flag('sampling', sampling)} would ignore"
        raise options.error(cause, f"Leave out {flag('sampling')}.", PROBABILITY)
    if sampling == "by-label" and not ratings.is_rate:
        remedy = (
            f"Add {flag('positive_from')} and {flag('threshold')} for a rate, "
            "or draw with eba judge label."
        )
        raise options.error("a sample drawn by label cannot correct a mean", remedy)
    if sampling == "by-label" and not rows.independent:
        cause = "repeats ids, and a sample drawn by label has no interval that allows for that"
        remedy = f"Keep one row of each, or name a column of unique ids with {flag('cluster')}."
        raise options.error(cause, remedy, ratings.clustered_by)
    if sampling == "by-judge" and not ratings.is_rate and options.threshold is None:
        option = flag("threshold", placeholder="X")
        remedy = f"Give the score at which the sample was split, with {option}."
        raise options.error("holds numbers, not verdicts", remedy, options.judge)
    return sampling


def _choices() -> str:
    return (
        f"Add {flag('sampling', 'random')} (each row had the same chance), by-judge (set numbers "
        "for each of the judge's verdicts), by-label (set numbers for each human label) or "
        f"probability (a column {PROBABILITY} gives each row's chance). "
        "Each needs another correction."
    )


def pool_of(rows: Rows, sampling: Sampling) -> Flags:
    """The rows that stand for the population."""
    if rows.in_second_file.any():
        return rows.in_second_file | (rows.labelled & (sampling == "random"))
    # Rows drawn by verdict stay in the pool: without them it would be short of the rarer verdict.
    return ~rows.labelled if sampling == "by-label" else np.ones(len(rows.human), dtype=bool)


def weights_of(rows: Rows, pool: Flags, sampling: Sampling, cut: float) -> Floats:
    """Each labelled row's sampling weight. A score of `cut` or more is the judge's yes."""
    weights = np.ones(len(rows.human))
    if sampling == "probability":
        known = rows.probability > 0
        return 1 / np.where(known, rows.probability, rows.probability[known].max(initial=1e-9))
    if sampling == "by-judge":
        for group in (rows.judge >= cut, rows.judge < cut):
            # A verdict that the pool lacks is rare, but not impossible.
            weights[group] = max(pool[group].sum(), 0.5) / max(rows.labelled[group].sum(), 1)
    return weights


def sampling_warning(rows: Rows, sampling: Sampling, options: CorrectOptions) -> str | None:
    """Compare the judge's scores in the two samples, and refuse a gap far beyond chance."""
    rows = rows[rows.scored & (rows.probability != 0)]
    if sampling in ("by-judge", "by-label"):
        return _balance_warning(rows[rows.labelled], sampling)
    pool = pool_of(rows, sampling)
    others = pool & ~rows.labelled if sampling == "random" else pool
    if not others.any() or not rows.labelled.any():
        return None
    weights = weights_of(rows, pool, sampling, cut=1)
    limits = (float(rows.judge.min()), float(rows.judge.max()))
    is_simple = sampling == "random" and limits == (0, 1) and len(np.unique(rows.judge)) == 2

    def mean(kept: Flags, weights: Floats, tail: float) -> Share:
        if is_simple and rows.independent:
            return share(rows.judge[kept] == 1, tail)
        found = weighted_mean(rows.judge[kept], weights[kept], rows.clusters[kept], limits, tail)
        assert isinstance(found, Estimate)
        if found.low is None or found.high is None:
            return Share(found.value, math.inf, math.inf)
        return Share(found.value, found.value - found.low, found.high - found.value)

    for tail in (REFUSED_TAIL, SUSPECT_TAIL):
        sample, rest = mean(rows.labelled, weights, tail), mean(others, np.ones_like(weights), tail)
        if (sample - rest).low <= 0 <= (sample - rest).high:
            continue
        claim = "at random" if sampling == "random" else "with the stated probabilities"
        gap = f"the judge averages {sample.value:.3g} on them and {rest.value:.3g} on the others"
        if tail == SUSPECT_TAIL:
            return (
                f"The labelled rows may not have been drawn {claim}: {gap}. If so, this is wrong."
            )
        remedy = f"If the sample was balanced, say how: {flag('sampling', 'by-judge')} or by-label."
        if sampling == "probability":
            remedy = "Check the probabilities, and that both samples are of the same population."
        raise options.error(f"the labelled rows cannot have been drawn {claim}: {gap}", remedy)
    return None


def _balance_warning(rows: Rows, sampling: Sampling) -> str | None:
    """Warns if the sample splits evenly by label but is said to be by judge, or the reverse."""
    halves = {"by-judge": rows.judge, "by-label": rows.human}
    even = [
        kind
        for kind, values in halves.items()
        if is_yes_or_no(values) and 2 * values.sum() == len(values)
    ]
    if len(rows.human) < FEW_ROWS or not even or sampling in even:
        return None
    return f"The labelled rows split evenly, as if drawn {even[0]}. If they were, this is wrong."


def _check_chances_add_up(rows: Rows, options: CorrectOptions) -> None:
    """If unlabelled rows were deleted, the rest no longer stand for the population."""
    rows = rows[rows.probability != 0]
    weights = weights_of(rows, np.ones_like(rows.labelled), "probability", cut=1)
    stood_for = np.bincount(rows.clusters, weights * rows.labelled)
    sizes = np.bincount(rows.clusters)
    variance = max(float(((stood_for - sizes) ** 2).sum()), float((weights - 1).sum()))
    total, count = float(stood_for.sum()), len(weights)
    if abs(total - count) > 4 * math.sqrt(variance) or (rows.labelled.all() and total > count + 1):
        raise options.error(
            f"says that the labelled rows were drawn from about {total:,.0f}, "
            f"but the table has {count:,}",
            f"Give every row that could have been drawn, here or with {flag('unlabelled')}.",
            PROBABILITY,
        )
