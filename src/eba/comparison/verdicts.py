"""From two subjects' metrics to a verdict. It is pure: it knows of no folder, track or agent."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np

from eba.comparison.gains import Gains, Verdict, growth_to_settle
from eba.comparison.pairing import Paired, Side, require_same_evaluator
from eba.core.errors import EbaError
from eba.core.estimate import LEVEL, NOT_MEASURED, Estimate, Measure, NotMeasured
from eba.core.hashing import Json
from eba.runs.faults import lies_within
from eba.runs.metrics import Metric
from eba.stats.variance_components import spread

MORE_FAULTS = 0.1
"""A rise this large in the share of invalid and late answers means that something broke."""
BEYOND_CHANCE = 1.96


def has_broken(before: Metric, after: Metric) -> bool:
    counts = (metric.faults or (0, 0) for metric in (before, after))
    first, second = (faults / max(answers, 1) for faults, answers in counts)
    return round(second - first, 12) >= MORE_FAULTS or _gains_by_faults(before, after)


def given_up(before: Sequence[Metric], after: Sequence[Metric]) -> list[str]:
    """What `after` was asked for as `before` was, and never answered."""
    names, evaluators = {each.name for each in after}, [each.evaluator for each in after]
    return [
        each.name
        for each in before
        if each.is_optional and each.name not in names and each.evaluator in evaluators
    ]


def _gains_by_faults(before: Metric, after: Metric) -> bool:
    """A few faults are enough, if they stand just where the subject used to do harm."""
    if not any(each.faults for each in after.readings):
        return False
    pair = Paired.of(before, after, after.margin)
    first, second = _faults_by_case(before), _faults_by_case(after)
    rises = np.array([second[each.case] - first[each.case] for each in pair.cases]) * pair.whole
    by_cluster = defaultdict[str, float](float)
    for case, rise in zip(pair.cases, rises.tolist(), strict=True):
        by_cluster[case.cluster] += rise
    if rises.sum() <= BEYOND_CHANCE * math.hypot(*by_cluster.values()):
        return False
    gains = pair.sign * pair.weights * pair.changes()[0] * pair.whole
    return bool(0 < gains.sum() <= 2 * gains[rises > 0].sum())


def _faults_by_case(metric: Metric) -> dict[str, float]:
    repeats = defaultdict[str, list[int]](list)
    for each in metric.readings:
        repeats[each.case].append(each.faults)
    return {case: fmean(counts) for case, counts in repeats.items()}


METHOD = (
    "mean of after minus before, paired by case; Gaffke interval, which allows for the worst "
    "possible loss, and for gains as large as the largest change met; Bonferroni"
)
SAME_SUBJECT = "the same subject gave the same result in every case"
ALL = "*"
"""In `margins`, it stands for every metric that is not named."""


def compare_metrics(
    before: Sequence[Metric],
    after: Sequence[Metric],
    *,
    margins: Mapping[str, float] | None = None,
    alpha: float = 1 - LEVEL,
    blocked: bool = False,
    allow_missing: bool = False,
    same_subject: bool = False,
    faulty: Collection[str] = (),
) -> Json:
    """Half of `alpha` is the chance of any false `better`, and half that of any false `worse`.

    The subgroups have as much again. `blocked` says that `after` has a violation. `same_subject`
    says that both are known to be one system, so that equal results are no coincidence. `faulty`
    names the parts that are broken in either run, which get no verdict.
    """
    earlier, later = ({each.name: each for each in side} for side in (before, after))
    shared = [(earlier[name], later[name]) for name in later if name in earlier]
    if not shared:
        names = (", ".join(side) or "none" for side in (earlier, later))
        raise EbaError(
            "the runs share no metric: before has {}, and after has {}".format(*names),
            remedy="Run both on the same tracks and worlds.",
        )
    if not 0 < alpha < 0.5:
        raise EbaError(f"alpha must lie between 0 and 0.5, not {alpha:g}")
    require_same_evaluator(shared)
    chosen = _margins([metric for _, metric in shared], margins or {})
    pairs = [Paired.of(first, second, chosen[second.name]) for first, second in shared]
    groups = [list(pair.subgroups()) for pair in pairs]
    tail, group_tail = (alpha / 2 / max(1, n) for n in (len(pairs), sum(map(len, groups))))
    identical = same_subject and not faulty and not any(np.any(pair.changes()) for pair in pairs)
    metrics = [
        {
            "name": pair.metric.name,
            "better": pair.metric.better,
            "margin": pair.metric.margin,
            "worst_possible_loss": pair.metric.widest,
            **_row(pair, tail, allow_missing, identical),
            "noise": {"before": _noise(first), "after": _noise(second)},
            "faults": _faults(first, second),
            "situations": pair.metric.situations,
            "situations_needed": None if identical else _situations_needed(pair, tail),
            "subgroups": [
                {"by": by, "name": name, **_row(part, group_tail, allow_missing, identical)}
                for by, name, part in own
            ],
        }
        for (first, second), pair, own in zip(shared, pairs, groups, strict=True)
    ]
    complete = all(pair.is_complete for pair in pairs)
    unjudged = [row["name"] for row in metrics if lies_within(row["name"], faulty)]
    for row in metrics:
        if row["name"] in unjudged:
            row["situations_needed"] = None
            for each in (row, *row["subgroups"]):
                each.update(verdict=NOT_MEASURED, open_to_loss=True)
    gains = [pair.gains() for pair in pairs if pair.metric.name not in unjudged]
    verdict: str = "equivalent" if identical else overall(gains, tail)
    broken = [b.name for a, b in shared if b.name in unjudged or has_broken(a, b)]
    broken += given_up(before, after)
    broken += [part for part in faulty if not any(lies_within(name, [part]) for name in broken)]
    if verdict != "worse" and (broken or not (complete or allow_missing)):
        verdict = NOT_MEASURED if faulty else "inconclusive"
    return {
        "verdict": "blocked" if blocked else verdict,
        "identical": identical,
        "broken": broken,
        "counts_toward_score": all(metric.counts_toward_score for _, metric in shared),
        "complete": complete,
        "missing_allowed": allow_missing,
        "alpha": alpha,
        "metrics": metrics,
        "not_compared": [
            {"name": name, "only_in": side}
            for side, own, other in (("before", earlier, later), ("after", later, earlier))
            for name in own
            if name not in other
        ],
    }


def overall(metrics: Sequence[Gains], tail: float) -> Verdict:
    verdicts = {each.verdict(tail) for each in metrics}
    if "worse" in verdicts:
        return "worse"
    if "better" in verdicts and all(each.is_above(-each.margin, tail) for each in metrics):
        return "better"
    return "equivalent" if verdicts == {"equivalent"} else "inconclusive"


def _margins(metrics: Sequence[Metric], given: Mapping[str, float]) -> dict[str, float]:
    """A name may be a metric's, or any part of it between dots. The narrowest name wins."""
    for name, margin in given.items():
        if not 0 < margin < math.inf:
            raise EbaError(f"a margin must be a positive number, not {margin:g}")
        if not _named(name, metrics):
            names = ", ".join(each.name for each in metrics)
            raise EbaError(f"no compared metric is named {name!r}", remedy=f"Choose: {names}.")
    margins = {each.name: each.margin for each in metrics}
    for name in sorted(given, key=lambda name: (name != ALL, -len(_named(name, metrics)))):
        margins |= dict.fromkeys(_named(name, metrics), given[name])
    return margins


def _named(name: str, metrics: Iterable[Metric]) -> list[str]:
    return [each.name for each in metrics if name == ALL or f".{name}." in f".{each.name}."]


def _row(pair: Paired, tail: float, accepted: bool, identical: bool) -> Json:
    gains = pair.gains()
    return {
        "verdict": "equivalent" if identical else gains.verdict(tail),
        "open_to_loss": not (identical or gains.is_above(-gains.margin, tail)),
        "difference": _difference(pair, gains, tail, accepted, identical).to_json(),
        "changed_cases": int(np.count_nonzero(pair.changes()[0][pair.whole])),
        "before": _side(pair, pair.before, accepted),
        "after": _side(pair, pair.after, accepted),
    }


def _difference(
    pair: Paired, gains: Gains, tail: float, accepted: bool, identical: bool
) -> Measure:
    whole, weights, changes = pair.whole, pair.weights, pair.changes()
    n, clusters = int(whole.sum()), len(gains.weights)
    if identical:
        return Estimate(value=0, n=n, clusters=clusters, method="identity", reason=SAME_SUBJECT)
    worst, best = (float(np.average(each, weights=weights)) for each in changes[:: pair.sign])
    count = f"{n:,} of {len(whole):,} cases scored in both runs"
    caveats = [pair.metric.caveat]
    if not whole.all():
        if not ((accepted or pair.is_complete) and n):
            return NotMeasured(count, (worst, best))
        caveats.append(f"{count}; the interval allows for any outcome of the rest")
    low, high = sorted(pair.sign * end for end in gains.interval(tail))
    return Estimate(
        value=float(np.average(changes[0][whole], weights=weights[whole])),
        low=low,
        high=high,
        level=round(1 - 2 * tail, 10),
        n=n,
        clusters=clusters,
        method=METHOD,
        caveat="; ".join(filter(None, caveats)) or None,
        bounds=None if whole.all() else (worst, best),
    )


def _side(pair: Paired, side: Side, accepted: bool) -> Json:
    planned, whole = int(side.planned.sum()), pair.whole
    mean: Measure = NotMeasured("cases are missing")
    if (accepted or pair.is_complete) and whole.any():
        mean = Estimate(
            value=float(np.average(side.least[whole], weights=pair.weights[whole])),
            n=int(whole.sum()),
            method="mean over the cases that both runs scored",
            reason="it describes these cases; the run's own scorecard has an interval",
        )
    return {
        "planned": planned,
        "scored": planned - int((side.missing - side.unchecked).sum()),
        "mean": mean.to_json(),
    }


def _faults(before: Metric, after: Metric) -> Json | None:
    sides = {"before": before.faults, "after": after.faults}
    return {
        side: {"count": counts[0], "answers": counts[1]} for side, counts in sides.items() if counts
    } or None


def _noise(metric: Metric) -> Json:
    scored = [each for each in metric.readings if not each.is_missing]
    between_repeats, _ = spread([each.least for each in scored], [each.case for each in scored])
    return between_repeats.to_json()


def _situations_needed(pair: Paired, tail: float) -> int | None:
    gains = pair.gains()
    growth = growth_to_settle(gains, tail) if gains.verdict(tail) == "inconclusive" else None
    return None if growth is None else math.ceil(growth * pair.metric.situations)
