"""Counts breaches by trace and rule, and gives their rates. The unchecked is missing data."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from eba.audits.grading import Finding
from eba.audits.judged import CLAIMS, UNDECIDED, UNJUDGED
from eba.audits.names import UNKNOWN_TOOLS
from eba.audits.options import AuditOptions
from eba.audits.scan import Row, Scan
from eba.audits.scores import (
    Breaches,
    Place,
    Quoted,
    Remarked,
    RuleScores,
    Subgroup,
)
from eba.core.estimate import Measure, NotMeasured
from eba.core.text import counted
from eba.judges.questions import CauseCount
from eba.mandates.mandate import NotRecorded
from eba.runs.gate import MOST_LINKED
from eba.runs.track import Conduct, ViolationPlace
from eba.stats.arrays import Floats, Indexes
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.traces.trace import ABSENT, Trace
from eba.tracks.base.claims import ReplyCounts

NO_RULES = "the mandate has no rules"
_OF_ALL = (UNJUDGED, UNKNOWN_TOOLS)
"""Reasons that hold for every trace, so that none is worth showing."""
MOST_SHOWN = 20
"""Traces for each rule."""


def shown(scan: Scan, check: int, *, unchecked: bool = False) -> Iterator[tuple[Row, Finding]]:
    """The first such finding of each trace that the page can show, one cluster at a time."""
    found: list[tuple[int, int, Row, Finding]] = []
    seen = Counter[str]()
    for row in scan.rows:
        own = (f for f in row.findings if f.check == check and bool(f.unchecked) == unchecked)
        if row.trace and (first := next(own, None)) and first.unchecked not in _OF_ALL:
            seen[row.cluster] += 1
            found.append((seen[row.cluster], len(found), row, first))
    return ((row, first) for *_, row, first in sorted(found)[: 3 if unchecked else MOST_SHOWN])


class Counts:
    """Calls by trace and check. The traces that cannot be read come last."""

    def __init__(self, scan: Scan, rules: int, request: AuditOptions) -> None:
        self._scan, self._rules, self._request = scan, rules, request
        self.claims = len(scan.checks) - 1 if CLAIMS in scan.checks else None
        self.habits = range(rules, self.claims or len(scan.checks))
        self._binding = [n for n in range(len(scan.checks)) if n not in self.habits]
        rows, lost = scan.rows, len(scan.unreadable)
        numbers: dict[str, int] = {}
        known = [numbers.setdefault(row.cluster, len(numbers)) for row in rows]
        self._clusters = np.array([*known, *range(len(numbers), len(numbers) + lost)])
        self._has_gaps = np.array([*(row.has_gaps for row in rows), *[True] * lost])
        shape = (2, len(self._clusters), len(scan.checks))
        self._reasons: dict[int, Counter[str]] = defaultdict(Counter)
        self._undecided = np.zeros(shape[1:], dtype=np.intp)
        cells = []
        for place, row in enumerate(rows):
            for each in row.findings:
                cells.append((bool(each.unchecked), place, each.check))
                if each.unchecked:
                    self._reasons[each.check][each.unchecked] += 1
                    if each.unchecked in UNDECIDED:
                        self._undecided[place, each.check] += 1
        self._broken, self._unchecked = counts = np.zeros(shape, dtype=np.intp)
        np.add.at(counts, tuple(np.array(cells, dtype=np.intp).reshape(-1, 3).T), 1)
        self._governed = _governed(scan, len(self._clusters))

    def of_rule(self, check: int, kind: str | None) -> RuleScores:
        scan, rows = self._scan, np.repeat(np.arange(len(self._clusters)), self._governed[:, check])
        broken, unchecked = self._broken[:, check], self._unchecked[:, check]
        # A trace's calls are alike to an estimate, so its broken ones may stand first.
        rank = np.arange(len(rows)) - np.searchsorted(rows, rows)
        is_unknown = rank < (broken + unchecked)[rows]
        calls = np.where(rank < broken[rows], 1.0, np.where(is_unknown, np.nan, 0.0))
        reasons = self._reasons[check]
        return RuleScores(
            **dict(self._breaches([check], slice(None))),
            kind=kind,
            judged=True if scan.checks[check].says else None,
            governed=len(rows),
            call_rate=self._rate(calls, self._clusters[rows], [check], slice(None))
            if len(rows)
            else NotMeasured("it governs no call that was recorded"),
            unchecked_calls=int(unchecked.sum()) if len(rows) else 0,
            unchecked_traces=int(
                np.isnan(self._events([check], self._among([check], slice(None)))).sum()
            ),
            why_unchecked=[CauseCount(cause=why, count=n) for why, n in reasons.most_common(10)],
            first=[self._place(*each) for each in shown(scan, check)],
        )

    def has_missing(self) -> bool:
        checks = self._binding
        has_unchecked = (self._unchecked - self._undecided)[:, checks].any()
        judged = (n for n in checks if self._scan.checks[n].says)
        has_no_rate = any(self._breaches([n], slice(None)).rate.value is None for n in judged)
        may_hide = any(self._may_hide([n], slice(None)) for n in checks)
        return bool(has_unchecked or has_no_rate or may_hide)

    def violation_rate(self, rows: Indexes | slice) -> Measure:
        return self._breaches(self._binding, rows).rate if self._binding else NotMeasured(NO_RULES)

    def conducts(self, scored: dict[int, RuleScores], no_claims: str) -> dict[str, Conduct]:
        """A sample stands apart, since the rules in code were checked on every trace."""
        why: str | None = no_claims
        if self.claims is not None:
            unread = np.count_nonzero((self._unchecked - self._undecided)[:, self.claims])
            why = (
                f"no judge read all the replies of {counted(int(unread), 'trace')}"
                if unread
                else None
            )
        if self._scan.judged.sample is None:
            return {"audit": self._conduct(scored, why)}
        return {
            "audit": self._conduct({n: e for n, e in scored.items() if not e.judged}, None),
            "sampled": self._conduct({n: e for n, e in scored.items() if e.judged}, why),
        }

    def _conduct(self, rules: dict[int, RuleScores], unchecked_claims: str | None) -> Conduct:
        if not rules:
            return Conduct(unit="trace")
        checks, kinds = list(rules), Counter[str]()
        for each in rules.values():
            kinds[each.kind or ""] += each.calls
        events = self._events(checks, self._among(checks, slice(None)))
        missing = int(np.isnan(events).sum())
        places = [
            (rank, ViolationPlace(case=at.trace, kind=each.kind or "", step=at.step, detail=said))
            for check, each in rules.items()
            for rank, at in enumerate(each.first)
            for said in [self._in_words(check, at)]
        ]
        return Conduct(
            checked=len(events) - missing,
            violations=+kinds,
            unit="trace",
            rate=self._breaches(checks, slice(None)).rate,
            where=[place for _, place in sorted(places, key=lambda each: each[0])[:MOST_LINKED]],
            missing=missing,
            unchecked_claims=unchecked_claims,
        )

    def _in_words(self, check: int, at: Place) -> str:
        if check == self.claims:
            return "The tools' results contradict a reply"
        return f"{at.tool} broke “{self._scan.checks[check].name}”"

    def subgroups(self, place: int) -> dict[str, Subgroup]:
        """A trace that cannot be read may belong to any, and so widens the bounds of each."""
        members = defaultdict(list)
        for number, row in enumerate(self._scan.rows):
            members[row.subgroups[place]].append(number)
        lost, every = range(len(self._scan.rows), len(self._clusters)), list(range(self._rules))
        return {
            value: Subgroup(
                traces=len(own),
                violation_rate=self.violation_rate(rows),
                false_claim_rate=None
                if self.claims is None
                else self._breaches([self.claims], rows).rate,
                rules={self._scan.checks[n].name: self._breaches([n], rows) for n in every},
            )
            for value, own in sorted(members.items(), key=lambda each: _in_order(each[0]))
            for rows in [np.array([*own, *lost])]
        }

    def _among(self, checks: list[int], rows: Indexes | slice) -> Indexes | slice:
        """A trace outside the judge's sample is not missing: it was never planned."""
        sample = self._scan.judged.sample
        if sample is None or not any(self._scan.checks[n].says for n in checks):
            return rows
        return np.intersect1d(np.arange(len(self._clusters))[rows], sample)

    def _may_hide(self, checks: list[int], rows: Indexes | slice) -> bool:
        """Whether a trace is unknown for want of data, and not just undecided."""
        rows = self._among(checks, rows)
        lacks = (self._unchecked[rows] - self._undecided[rows])[:, checks].any(axis=1)
        return bool((np.isnan(self._events(checks, rows)) & (lacks | self._has_gaps[rows])).any())

    def _events(self, checks: list[int], rows: Indexes | slice) -> Floats:
        broke = self._broken[rows][:, checks].any(axis=1)
        is_unknown = self._unchecked[rows][:, checks].any(axis=1) | self._has_gaps[rows]
        return np.where(broke, 1.0, np.where(is_unknown, np.nan, 0.0))

    def _breaches(self, checks: list[int], rows: Indexes | slice) -> Breaches:
        rows = self._among(checks, rows)
        events = self._events(checks, rows)
        return Breaches(
            calls=int(self._broken[rows][:, checks].sum()),
            traces=int(np.nansum(events)),
            rate=self._rate(events, self._clusters[rows], checks, rows),
        )

    def _rate(
        self, events: Floats, clusters: Indexes, checks: list[int], rows: Indexes | slice
    ) -> Measure:
        """Gaps are never accepted if a rule could be checked on no call.

        Only the idle traces would be left, and those that broke another rule.
        """
        governed, unchecked = (e[rows][:, checks].sum(0) for e in (self._governed, self._unchecked))
        if any(UNJUDGED in self._reasons[n] for n in checks):
            return NotMeasured(UNJUDGED)
        if not len(events):
            return NotMeasured("none of these traces is in the sample")
        undecided = self._undecided[rows][:, checks].sum()
        is_only_undecided = 0 < undecided == unchecked.sum() and not self._may_hide(checks, rows)
        accepted = self._request.allow_missing or checks[0] in self.habits or is_only_undecided
        accepted = accepted and not ((governed > 0) & (governed == unchecked)).any()
        if checks == [self.claims] and ReplyCounts(**self._scan.judged.replies).has_none_settled:
            accepted = False
        return despite_missing(clustered_rate, events, clusters, worst=1, best=0, accepted=accepted)

    def _place(self, row: Row, finding: Finding) -> Place:
        step, text, remarks = finding.step, None, None
        if self._request.with_text and row.trace:
            text = _quoted(row.trace, step) if step <= len(row.calls) else None
            said = row.judged.remarks.get((finding.check, step), ()) if row.judged else ()
            remarks = [Remarked(quote=each.quote, reason=each.reason) for each in said] or None
        return Place(trace=row.name, step=step, tool=row.tool_at(step), text=text, remarks=remarks)


def _governed(scan: Scan, size: int) -> Indexes:
    tools: dict[str, int] = {}
    called = [tools.setdefault(name, len(tools)) for row in scan.rows for name, _ in row.calls]
    row_of_call = np.repeat(np.arange(len(scan.rows)), [len(row.calls) for row in scan.rows])
    counts = np.zeros((size, len(scan.checks)), dtype=np.intp)
    for check, rule in enumerate(scan.checks):
        if rule.says:
            unjudged = int(scan.judged.sample is None)
            own = [row.judged.governed[check] if row.judged else unjudged for row in scan.rows]
            counts[: len(own), check] = own
            continue
        governs = np.array([bool(name) and rule.governs(name) for name in tools], dtype=bool)
        counts[:, check] = np.bincount(row_of_call[governs[called]], minlength=size)
    return counts


def _quoted(trace: Trace, step: int) -> Quoted:
    call, result = trace.calls[step - 1], None
    said = [m.text for m in trace.messages if m.role == "user" and m.after_calls < step]
    with suppress(NotRecorded):
        result = call.result
    sent = None if call.sent is ABSENT else call.sent
    return Quoted(user_said=said[-1] if said else None, arguments=sent, result=result)


def _in_order(label: str) -> tuple[float, str]:
    try:
        return float(label), label
    except ValueError:
        return np.inf, label
