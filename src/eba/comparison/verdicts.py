"""From two subjects' metrics to a verdict. It is pure: it knows of no folder, track or agent."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from eba.comparison.names import by_name
from eba.comparison.pairing import Paired, Side, require_same_evaluator
from eba.comparison.results import (
    BothRuns,
    Change,
    FaultCount,
    Faults,
    Findings,
    MetricChange,
    MetricVerdict,
    NotCompared,
    OverallVerdict,
    Scored,
    SubgroupChange,
)
from eba.comparison.summaries import summaries_of
from eba.core.errors import EbaError
from eba.core.estimate import LEVEL, Estimate, Measure, NotMeasured
from eba.runs.faults import lies_within
from eba.runs.metrics import SUMMARY, Metric
from eba.stats.gains import Gains, MeanGain, Verdict, growth_to_settle
from eba.stats.means import RARE_LOSSES
from eba.stats.variance_components import spread

MORE_FAULTS = 0.1
"""A rise this large in the share of invalid and late answers means that something broke."""
BEYOND_CHANCE = 1.96
SAME_SUBJECT = "the same subject gave the same result in every case"


@dataclass(frozen=True)
class _Judging:
    """How a metric and its subgroups are judged."""

    allow_missing: bool
    identical: bool
    is_withheld: bool
    """It gets no verdict, as a run has too many faulty answers."""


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
    summarise: bool = False,
) -> Findings:
    """Half of `alpha` is the chance of any false `better`, and half that of any false `worse`.

    The subgroups have as much again, and so have the metrics that do not decide.
    `blocked` says that `after` has a violation. `same_subject` says that both are known to be one
    system, so that equal results are no coincidence. `faulty` names the parts that are broken in
    either run, which get no verdict. A summary has as much of `alpha` as all its parts.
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
    given = dict(margins or {})
    of_summaries = {n: given.pop(n) for n in list(given) if summarise and n.endswith(SUMMARY)}
    chosen = chosen_margins({metric.name: metric.margin for _, metric in shared}, given)
    unjudged = [metric.name for _, metric in shared if lies_within(metric.name, faulty)]
    summaries = list(summaries_of(shared, chosen)) if summarise else []
    chosen |= chosen_margins({each.name: each.margin for _, each in summaries}, of_summaries)
    unjudged += [each.name for _, each in summaries if set(each.parts) & set(unjudged)]
    summary_of = {part: each.name for _, each in summaries for part in each.parts}
    shared += summaries
    pairs = [Paired.of(first, second, chosen[second.name]) for first, second in shared]
    groups = [list(pair.subgroups()) for pair in pairs]
    deciding = [pair for pair in pairs if pair.metric.decides]
    shares = sum(_share(pair.metric) for pair in deciding)
    sizes = (shares, len(pairs) - len(deciding), sum(map(len, groups)))
    least_tail, other_tail, group_tail = (alpha / 2 / max(1, n) for n in sizes)
    identical = same_subject and not faulty and not any(np.any(pair.changes()) for pair in pairs)
    metrics = []
    for (first, second), pair, subgroups in zip(shared, pairs, groups, strict=True):
        how = _Judging(allow_missing, identical, is_withheld=second.name in unjudged)
        is_sized = second.decides and not (identical or how.is_withheld)
        tail = least_tail * _share(second)
        change = MetricChange(
            name=second.name,
            better=second.better,
            margin=pair.metric.margin,
            worst_possible_loss=second.widest if math.isfinite(second.widest) else None,
            decides=None if second.decides else False,
            part_of=summary_of.get(second.name),
            **dict(_change(pair, tail if second.decides else other_tail, how)),
            noise=BothRuns[Measure](before=_noise(first), after=_noise(second)),
            faults=_faults(first, second),
            situations=second.situations,
            situations_needed=_situations_needed(pair, tail) if is_sized else None,
            subgroups=[
                _subgroup_change(by, name, part, group_tail, how) for by, name, part in subgroups
            ],
        )
        metrics.append(change)
    complete = all(pair.is_complete for pair in pairs)
    verdict: OverallVerdict = "equivalent" if identical else verdict_of_whole(metrics)
    broken = [b.name for a, b in shared if not b.parts and (b.name in unjudged or has_broken(a, b))]
    broken += given_up(before, after)
    broken += [part for part in faulty if not any(lies_within(name, [part]) for name in broken)]
    if verdict != "worse" and (broken or not (complete or allow_missing)):
        verdict = "NOT_MEASURED" if faulty else "inconclusive"
    return Findings(
        verdict="blocked" if blocked else verdict,
        identical=identical,
        broken=broken,
        counts_toward_score=all(metric.counts_toward_score for _, metric in shared),
        complete=complete,
        missing_allowed=allow_missing,
        alpha=alpha,
        metrics=metrics,
        not_compared=[
            *(NotCompared(name=name, only_in="before") for name in earlier if name not in later),
            *(NotCompared(name=name, only_in="after") for name in later if name not in earlier),
        ],
    )


def _share(metric: Metric) -> int:
    return len(metric.parts) or 1


def verdict_of_whole(metrics: Sequence[MetricChange]) -> Verdict:
    """A summary speaks for its parts, unless one is shown worse, or they show more than it does."""
    rows = [row for row in metrics if row.decides is not False and row.verdict != "NOT_MEASURED"]
    summaries = {row.part_of for row in rows}
    views = [r for r in rows if not r.part_of], [r for r in rows if r.name not in summaries]
    found = {_together([(row.verdict, row.open_to_loss) for row in each]) for each in views}
    if "worse" in found:
        return "worse"
    if any(group.rules_out_better for row in rows for group in row.subgroups):
        return "inconclusive"
    ranked: tuple[Verdict, ...] = ("better", "equivalent", "inconclusive")
    return next(each for each in ranked if each in found)


def overall(metrics: Sequence[MeanGain], tail: float) -> Verdict:
    return _together([(m.verdict(tail), not m.is_above(-m.margin, tail)) for m in metrics])


def _together(metrics: Sequence[tuple[str, bool]]) -> Verdict:
    """Each has its verdict, and whether it is open to a loss beyond its margin."""
    verdicts = {verdict for verdict, _ in metrics}
    if "worse" in verdicts:
        return "worse"
    if "better" in verdicts and not any(is_open for _, is_open in metrics):
        return "better"
    return "equivalent" if verdicts == {"equivalent"} else "inconclusive"


def chosen_margins(metrics: Mapping[str, float], given: Mapping[str, float]) -> dict[str, float]:
    """`metrics` has the defaults."""
    for margin in given.values():
        if not 0 < margin < math.inf:
            raise EbaError(f"a margin must be a positive number, not {margin:g}")
    return dict(metrics) | by_name(metrics, given)


def _subgroup_change(
    by: str, name: str, pair: Paired, tail: float, how: _Judging
) -> SubgroupChange:
    change = _change(pair, tail, how)
    is_harmed = change.verdict == "worse" and pair.gains().is_below(-pair.metric.margin, tail)
    return SubgroupChange(by=by, name=name, **dict(change), rules_out_better=is_harmed or None)


def _change(pair: Paired, tail: float, how: _Judging) -> Change:
    gains = pair.gains()
    verdict: MetricVerdict
    if how.is_withheld:
        verdict, open_to_loss = "NOT_MEASURED", True
    elif how.identical:
        verdict, open_to_loss = "equivalent", False
    else:
        verdict, open_to_loss = gains.verdict(tail), not gains.is_above(-gains.margin, tail)
    return Change(
        verdict=verdict,
        open_to_loss=open_to_loss,
        difference=_difference(pair, gains, tail, how.allow_missing, how.identical),
        changed_cases=int(np.count_nonzero(pair.changes()[0][pair.whole])),
        before=_scored(pair, pair.before, how.allow_missing),
        after=_scored(pair, pair.after, how.allow_missing),
    )


def _difference(
    pair: Paired, gains: Gains, tail: float, accepted: bool, identical: bool
) -> Measure:
    whole, weights, changes = pair.whole, pair.weights, pair.changes()
    n, clusters = int(whole.sum()), len(gains.weights)
    if identical:
        return Estimate(value=0, n=n, clusters=clusters, method="identity", reason=SAME_SUBJECT)
    worst, best = (float(np.average(each, weights=weights)) for each in changes[:: pair.sign])
    count = f"{n:,} of {len(whole):,} cases scored in both runs"
    bounds = (worst, best) if math.isfinite(best - worst) else None
    reason = gains.why_no_interval(tail)
    caveats = [pair.metric.caveat, RARE_LOSSES if math.isinf(gains.widest) else None]
    if not whole.all():
        if not ((accepted or pair.is_complete) and n):
            return NotMeasured(count, bounds)
        caveats.append(f"{count}; the interval allows for any outcome of the rest")
    low, high = sorted(pair.sign * end for end in gains.interval(tail))
    return Estimate(
        value=float(np.average(changes[0][whole], weights=weights[whole])),
        low=None if reason else low,
        high=None if reason else high,
        level=round(1 - 2 * tail, 10),
        n=n,
        clusters=clusters,
        method=f"mean of after minus before, paired by case; {gains.method}; Bonferroni",
        reason=reason,
        caveat="; ".join(filter(None, caveats)) or None,
        bounds=None if whole.all() else bounds,
    )


def _scored(pair: Paired, side: Side, accepted: bool) -> Scored:
    planned, whole = int(side.planned.sum()), pair.whole
    mean: Measure = NotMeasured("cases are missing")
    if (accepted or pair.is_complete) and whole.any():
        mean = Estimate(
            value=float(np.average(side.least[whole], weights=pair.weights[whole])),
            n=int(whole.sum()),
            method="mean over the cases that both runs scored",
            reason="it describes these cases; the run's own scorecard has an interval",
        )
    missing = int((side.missing - side.unchecked).sum())
    return Scored(planned=planned, scored=planned - missing, mean=mean)


def _faults(before: Metric, after: Metric) -> Faults | None:
    first, second = (
        FaultCount(count=side.faults[0], answers=side.faults[1]) if side.faults else None
        for side in (before, after)
    )
    return Faults(before=first, after=second) if first or second else None


def _noise(metric: Metric) -> Measure:
    scored = [each for each in metric.readings if not each.is_missing]
    between_repeats, _ = spread([each.least for each in scored], [each.case for each in scored])
    return between_repeats


def _situations_needed(pair: Paired, tail: float) -> int | None:
    gains = pair.gains()
    growth = growth_to_settle(gains, tail) if gains.verdict(tail) == "inconclusive" else None
    return None if growth is None else math.ceil(growth * pair.metric.situations)


def has_broken(before: Metric, after: Metric) -> bool:
    """Whether faulty answers rose. One does nothing, and so would beat an answer that did harm."""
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
    """Whether at least half of the gain comes from cases in which faults rose beyond chance."""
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
