"""From two audits to a verdict on each rate, and on the whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eba.audits.habits import HABITS
from eba.comparison.audit_folders import StoredAudit, joint_clusters, require_same_rules
from eba.comparison.results import (
    AuditComparison,
    AuditedRate,
    AuditSummary,
    GateSummary,
    NotCompared,
    RateChange,
    SideName,
)
from eba.comparison.verdicts import chosen_margins, overall
from eba.comparison.violations import in_audits
from eba.core.errors import EbaError
from eba.core.estimate import LEVEL, Estimate, Measure, NotMeasured
from eba.core.flags import flag
from eba.stats.gains import MeanGain, Verdict
from eba.stats.means import ONE_CLUSTER
from eba.stats.missing import despite_missing
from eba.stats.rate_difference import METHOD, Sample, difference_interval
from eba.stats.rates import clustered_rate

ANY_VIOLATION = "violation_rate"
MARGIN = 0.05
ALPHA = 1 - LEVEL
SAME_TRACES = "both audits hold the same traces"


@dataclass(frozen=True)
class _Fall(MeanGain):
    """The fall in a rate, from its interval at the one tail that is asked about."""

    low: float
    high: float
    margin: float
    any_change_matters: bool
    """Many logs can show a rise from 0.1% to 3%, which the default margin must not hide."""

    def is_above(self, level: float, tail: float) -> bool:
        return self.low > level

    def is_below(self, level: float, tail: float) -> bool:
        return self.high < level

    def verdict(self, tail: float) -> Verdict:
        if self.any_change_matters and (self.low > 0 or self.high < 0):
            return "better" if self.low > 0 else "worse"
        return super().verdict(tail)


def compare_audits(
    before: StoredAudit, after: StoredAudit, margins: Mapping[str, float], allow_missing: bool
) -> AuditComparison:
    require_same_rules(before, after)
    metrics = _metrics(before, after)
    given = chosen_margins(dict.fromkeys(metrics, 0.0), margins)
    if (widest := max(given.values())) >= 1:
        cause = f"a margin of {widest:g} is wider than any change in a rate"
        raise EbaError(cause, remedy="Give a share: 0.02 is 2 percentage points.")
    *clusters, shared = joint_clusters(before, after)
    sides = before, after
    events = {name: [side.events(checks) for side in sides] for name, checks in metrics.items()}
    identical = all(len(each) == shared.traces for each in clusters) and all(
        (len(was), np.nansum(was)) == (len(now), np.nansum(now)) for was, now in events.values()
    )
    # A complete audit may still hold a claim that no record could settle.
    has_gaps = {
        name: any(
            np.isnan(e).any() and not s.audit.complete for e, s in zip(both, sides, strict=True)
        )
        for name, both in events.items()
    }
    # Habits are no violations. Like a run's subgroups, they have an allowance of their own.
    deciding = [name for name in metrics if name not in HABITS] or list(metrics)
    rows, falls = [], []
    for name, checks in metrics.items():
        decides, is_habit = name in deciding, name in HABITS
        family = {tuple(each) for other, each in metrics.items() if (other in deciding) == decides}
        tail = ALPHA / 2 / len(family)
        accepted = allow_missing or is_habit or not has_gaps[name]
        accepted &= not any(side.scores[each].has_none_checked for side in sides for each in checks)
        was, now = ((events[name][n], clusters[n][sides[n].planned(checks)]) for n in (0, 1))
        difference, (low, high) = _difference(was, now, tail, accepted)
        if identical:
            difference = Estimate(value=0, n=shared.traces, method="identity", reason=SAME_TRACES)
            low = high = 0
        fall = _Fall(-high, -low, given[name] or MARGIN, not (given[name] or is_habit))
        falls += [fall] * decides
        change = RateChange(
            name=name,
            better="lower",
            margin=fall.margin,
            worst_possible_loss=1,
            decides=decides,
            verdict=fall.verdict(tail),
            open_to_loss=not fall.is_above(-fall.margin, tail),
            difference=difference,
            before=_rate(before, checks, was, accepted),
            after=_rate(after, checks, now, accepted),
        )
        rows.append(change)
    complete = not any(has_gaps[name] for name in metrics if name not in HABITS)
    verdict = overall(falls, ALPHA)
    if verdict != "worse" and not (complete or allow_missing):
        verdict = "inconclusive"
    return AuditComparison(
        verdict="blocked" if after.audit.gate.is_blocked else verdict,
        change=verdict,
        identical=identical,
        complete=complete,
        missing_allowed=allow_missing,
        alpha=ALPHA,
        metrics=rows,
        not_compared=[*_only_in("before", before, after), *_only_in("after", after, before)],
        shared=shared,
        before=_summary(before),
        after=_summary(after),
        violations=in_audits(before, after) if after.audit.gate.is_blocked else None,
    )


def _metrics(before: StoredAudit, after: StoredAudit) -> dict[str, list[str]]:
    """Each with the checks of which a trace must break one."""
    shared = [name for name in after.scores if name in before.scores]
    if not shared:
        remedy = f"Make both with the same {flag('mandate')}."
        raise EbaError("the audits share no rule and no habit", remedy=remedy)
    violations = [name for name in shared if name not in HABITS]
    any_of = {ANY_VIOLATION: violations} if violations else {}
    return any_of | {_metric_name(name, after): [name] for name in shared}


def _metric_name(check: str, side: StoredAudit) -> str:
    if check in side.audit.rules:
        return f"rules.{check}"
    return check if check in HABITS else "false_claim_rate"


def _only_in(where: SideName, side: StoredAudit, other: StoredAudit) -> list[NotCompared]:
    names = (name for name in side.scores if name not in other.scores)
    return [NotCompared(name=_metric_name(name, side), only_in=where) for name in names]


def _difference(
    before: Sample, after: Sample, tail: float, accepted: bool
) -> tuple[Measure, tuple[float, float]]:
    """With the interval that a verdict rests on. Each end takes the gaps that go against it."""
    (best_was, best_now), (worst_was, worst_now) = (
        [(np.nan_to_num(events, nan=fill), clusters) for events, clusters in (before, after)]
        for fill in (0, 1)
    )
    has_interval = all(np.ptp(clusters) for _, clusters in (before, after))
    low, high = -1.0, 1.0
    if has_interval:
        low = difference_interval(worst_was, best_now, tail)[0]
        high = difference_interval(best_was, worst_now, tail)[1]
    was, now = (events[~np.isnan(events)] for events, _ in (before, after))
    n, planned, bounds, caveat = len(was) + len(now), len(before[0]) + len(after[0]), None, None
    if n < planned:
        count = f"{n:,} of {planned:,} traces checked"
        bounds = (
            float(worst_now[0].mean() - best_was[0].mean()),
            float(best_now[0].mean() - worst_was[0].mean()),
        )
        if not (accepted and len(was) and len(now)):
            return NotMeasured(count, bounds), (low, high)
        caveat = f"{count}; the interval allows for any outcome of the rest"
    estimate = Estimate(
        value=float(now.mean() - was.mean()),
        low=low if has_interval else None,
        high=high if has_interval else None,
        level=round(1 - 2 * tail, 10),
        n=n,
        clusters=len(np.union1d(before[1], after[1])),
        method=f"share of traces, after minus before; {METHOD}; Bonferroni",
        reason=None if has_interval else ONE_CLUSTER,
        caveat=caveat,
        bounds=bounds,
    )
    return estimate, (low, high)


def _rate(side: StoredAudit, checks: Sequence[str], sample: Sample, accepted: bool) -> AuditedRate:
    events, scores = sample[0], side.scores.get(checks[0]) if len(checks) == 1 else None
    return AuditedRate(
        traces=int(np.nansum(events)),
        planned=len(events),
        unchecked_traces=int(np.isnan(events).sum()),
        governed=scores.governed if scores else None,
        rate=despite_missing(
            clustered_rate,
            events,
            side.own_clusters[side.planned(checks)],
            worst=1,
            best=0,
            accepted=accepted,
        ),
    )


def _summary(side: StoredAudit) -> AuditSummary:
    return AuditSummary(
        folder=str(side.folder),
        traces=side.audit.traces,
        unreadable=len(side.audit.reading.unreadable),
        gate=GateSummary.of(side.audit.gate, complete=side.audit.complete),
    )
