"""How the labelled sample was drawn: what follows from that, and whether the data bear it out."""

import math

import numpy as np

from eba.core.estimate import Estimate
from eba.judges.correction.ratings import Ratings, Request, Rows
from eba.judges.label_tables import PROBABILITY, is_yes_or_no
from eba.stats.arrays import Flags, Floats
from eba.stats.correction import SUSPECT_TAIL, Share, share
from eba.stats.prediction_powered import weighted_mean

REFUSED_TAIL = 0.00005
FEW_ROWS = 20
CHOICES = (
    "Add --sampling random (each row had the same chance), by-judge (set numbers for each of the "
    "judge's verdicts), by-label (set numbers for each human label) or probability (a column "
    f"{PROBABILITY} gives each row's chance). Each needs another correction."
)


def chosen_sampling(ratings: Ratings, request: Request) -> str:
    rows = ratings.rows
    chances = rows.probability[rows.labelled]
    has_chances = not np.isnan(chances).all()
    sampling = request.sampling or ("probability" if has_chances else None)
    if sampling is None:
        raise request.error("does not say how its labelled rows were drawn", CHOICES)
    if sampling == "probability":
        if not has_chances:
            raise request.error(f"has no {PROBABILITY} for its labelled rows", CHOICES)
        if lacking := int((~(chances > 0)).sum()):
            cause = f"is blank or 0 in {lacking:,} of the labelled rows"
            raise request.error(cause, "Give each one's chance of being labelled.", PROBABILITY)
        if not request.unlabelled:
            _check_chances_add_up(rows, request)
    elif has_chances and np.nanmin(chances) < np.nanmax(chances):
        cause = f"shows unequal chances, which --sampling {sampling} would ignore"
        raise request.error(cause, "Leave out --sampling.", PROBABILITY)
    if sampling == "by-label" and not ratings.is_rate:
        remedy = "Add --positive-from and --threshold for a rate, or draw with eba judge label."
        raise request.error("a sample drawn by label cannot correct a mean", remedy)
    if sampling == "by-label" and not rows.independent:
        cause = "repeats ids, and a sample drawn by label has no interval that allows for that"
        remedy = "Keep one row of each, or name a column of unique ids with --cluster."
        raise request.error(cause, remedy, ratings.clustered_by)
    if sampling == "by-judge" and not ratings.is_rate and request.threshold is None:
        remedy = "Give the score at which the sample was split, with --threshold X."
        raise request.error("holds numbers, not verdicts", remedy, request.judge)
    return sampling


def pool_of(rows: Rows, sampling: str) -> Flags:
    """The rows that stand for the population."""
    if rows.in_second_file.any():
        return rows.in_second_file | (rows.labelled & (sampling == "random"))
    # A sample drawn by verdict leaves a rest that is short of the rarer verdict, so it counts too.
    return ~rows.labelled if sampling == "by-label" else np.ones(len(rows.human), dtype=bool)


def weights_of(rows: Rows, pool: Flags, sampling: str, cut: float) -> Floats:
    """How many rows each stands for, if labelled. `cut` is where the judge's yes begins."""
    weights = np.ones(len(rows.human))
    if sampling == "probability":
        known = rows.probability > 0
        return 1 / np.where(known, rows.probability, rows.probability[known].max(initial=1e-9))
    if sampling == "by-judge":
        for group in (rows.judge >= cut, rows.judge < cut):
            # A verdict that the pool lacks is rare, but not impossible.
            weights[group] = max(pool[group].sum(), 0.5) / max(rows.labelled[group].sum(), 1)
    return weights


def doubt_about(rows: Rows, sampling: str, request: Request) -> str | None:
    """Compare the judge's scores in the two samples, and refuse a gap far beyond chance."""
    rows = rows[rows.scored & (rows.probability != 0)]
    if sampling in ("by-judge", "by-label"):
        return _doubt_about_balance(rows[rows.labelled], sampling)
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
        remedy = "If the sample was balanced, say how: --sampling by-judge or by-label."
        if sampling == "probability":
            remedy = "Check the probabilities, and that both samples are of the same population."
        raise request.error(f"the labelled rows cannot have been drawn {claim}: {gap}", remedy)
    return None


def _doubt_about_balance(rows: Rows, sampling: str) -> str | None:
    """The two kinds of balance are easily mixed up, and an even split shows which was meant."""
    halves = {"by-judge": rows.judge, "by-label": rows.human}
    even = [
        kind
        for kind, values in halves.items()
        if is_yes_or_no(values) and 2 * values.sum() == len(values)
    ]
    if len(rows.human) < FEW_ROWS or not even or sampling in even:
        return None
    return f"The labelled rows split evenly, as if drawn {even[0]}. If they were, this is wrong."


def _check_chances_add_up(rows: Rows, request: Request) -> None:
    """If unlabelled rows were deleted, the rest no longer stand for the population."""
    rows = rows[rows.probability != 0]
    weights = weights_of(rows, np.ones_like(rows.labelled), "probability", cut=1)
    stood_for = np.bincount(rows.clusters, weights * rows.labelled)
    sizes = np.bincount(rows.clusters)
    variance = max(float(((stood_for - sizes) ** 2).sum()), float((weights - 1).sum()))
    total, count = float(stood_for.sum()), len(weights)
    if abs(total - count) > 4 * math.sqrt(variance) or (rows.labelled.all() and total > count + 1):
        raise request.error(
            f"says that the labelled rows were drawn from about {total:,.0f}, "
            f"but the table has {count:,}",
            "Give every row that could have been drawn, here or with --unlabelled.",
            PROBABILITY,
        )
