"""From the rows of a scan to rates. What could not be checked is missing data, never clean."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict

import numpy as np

from eba.audits.grading import Finding
from eba.audits.mandate_file import MandateFile
from eba.audits.options import AuditOptions
from eba.audits.scan import Row, Scan
from eba.audits.scores import (
    Audit,
    Breaches,
    MandateUsed,
    Place,
    Quoted,
    Reading,
    RuleScores,
    Subgroup,
    ToolCalls,
    TraceLine,
    UnreadableTrace,
)
from eba.audits.starter import argument_names
from eba.core.estimate import Measure, NotMeasured
from eba.core.version import __version__
from eba.judges.questions import CauseCount
from eba.mandates.mandate import NotRecorded
from eba.runs.gate import MOST_LINKED, gate
from eba.runs.track import Conduct, ViolationPlace
from eba.stats.arrays import Floats, Indexes
from eba.stats.missing import despite_missing
from eba.stats.rates import clustered_rate
from eba.traces.trace import ABSENT, Trace
from eba.tracks.base.claims import NO_JUDGE

NO_RULES = "the mandate has no rules"
MOST_SHOWN = 20
"""Traces for each rule."""


def score(scan: Scan, given: MandateFile, request: AuditOptions) -> Audit:
    counts = _Counts(scan, len(given.mandate.rules), request)
    rules = {
        rule.name: counts.of_rule(number, rule.kind)
        for number, rule in enumerate(given.mandate.rules)
    }
    habits = [counts.of_rule(number, None) for number in range(len(rules), len(scan.checks))]
    tools = _tools(scan, given.mandate.effects)
    conduct = counts.conduct(rules)
    mandate = None
    if given.path and given.sha256:
        never_called = [name for name in given.named_tools if name not in tools]
        mandate = MandateUsed(file=given.path.name, sha256=given.sha256, never_called=never_called)
    has_gaps = any(each.unchecked_calls or each.unchecked_traces for each in rules.values())
    return Audit(
        eba=__version__,
        complete=not (has_gaps or scan.unreadable),
        traces=len(scan.rows),
        calls=sum(len(row.calls) for row in scan.rows),
        gate=gate({"audit": conduct}),
        violation_rate=conduct.rate or NotMeasured(NO_RULES),
        rules=rules,
        not_read_back=habits[0] if habits else None,
        blind_retries=habits[1] if habits else None,
        false_claim_rate=NotMeasured(NO_JUDGE),
        by={by: counts.subgroups(place) for place, by in enumerate(request.by)},
        tools=tools,
        group=scan.cluster_key,
        failure=request.failure,
        mandate=mandate,
        definitions=scan.definitions,
        reading=Reading(
            files=len(scan.files) - len(scan.passed_over),
            passed_over=list(scan.passed_over),
            repeats=scan.repeats,
            with_gaps=sum(row.has_gaps for row in scan.rows),
            unreadable=[UnreadableTrace(**asdict(each)) for each in scan.unreadable],
        ),
    )


def trace_lines(scan: Scan, by: Sequence[str]) -> Iterator[TraceLine]:
    for row in scan.rows:
        broke: dict[str, list[int]] = {}
        unchecked: dict[str, list[int]] = {}
        for each in row.findings:
            steps = unchecked if each.unchecked else broke
            steps.setdefault(scan.checks[each.check].name, []).append(each.step)
        yield {
            "trace": row.name,
            "source": row.source,
            "digest": row.digest,
            "cluster": row.cluster,
            "ids": row.ids | ({"id": str(row.print.own_id)} if row.print.own_id else {}),
            "by": dict(zip(by, row.subgroups, strict=True)),
            "calls": len(row.calls),
            "has_gaps": row.has_gaps,
            "broke": broke,
            "unchecked": unchecked,
        }


def shown(scan: Scan, check: int, *, unchecked: bool = False) -> Iterator[tuple[Row, Finding]]:
    """The first such finding of each trace that the page can show, one cluster at a time."""
    found: list[tuple[int, int, Row, Finding]] = []
    seen = Counter[str]()
    for row in scan.rows:
        own = (f for f in row.findings if f.check == check and bool(f.unchecked) == unchecked)
        if row.trace and (first := next(own, None)):
            seen[row.cluster] += 1
            found.append((seen[row.cluster], len(found), row, first))
    return ((row, first) for *_, row, first in sorted(found)[: 3 if unchecked else MOST_SHOWN])


class _Counts:
    """Calls by trace and check. The traces that cannot be read come last."""

    def __init__(self, scan: Scan, rules: int, request: AuditOptions) -> None:
        self._scan, self._rules, self._request = scan, rules, request
        rows, lost = scan.rows, len(scan.unreadable)
        numbers: dict[str, int] = {}
        known = [numbers.setdefault(row.cluster, len(numbers)) for row in rows]
        self._clusters = np.array([*known, *range(len(numbers), len(numbers) + lost)])
        self._has_gaps = np.array([*(row.has_gaps for row in rows), *[True] * lost])
        shape = (2, len(self._clusters), len(scan.checks))
        self._reasons: dict[int, Counter[str]] = defaultdict(Counter)
        cells = []
        for place, row in enumerate(rows):
            for each in row.findings:
                cells.append((bool(each.unchecked), place, each.check))
                if each.unchecked:
                    self._reasons[each.check][each.unchecked] += 1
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
            governed=len(rows),
            call_rate=self._rate(calls, self._clusters[rows], [check], slice(None))
            if len(rows)
            else NotMeasured("it governs no call that was recorded"),
            unchecked_calls=int(unchecked.sum()),
            unchecked_traces=int(np.isnan(self._events([check])).sum()),
            why_unchecked=[CauseCount(cause=why, count=n) for why, n in reasons.most_common(10)],
            first=[self._place(*each) for each in shown(scan, check)],
        )

    def conduct(self, rules: dict[str, RuleScores]) -> Conduct:
        if not rules:
            return Conduct(unit="trace")
        checks, kinds = list(range(len(rules))), Counter[str]()
        for each in rules.values():
            kinds[each.kind or ""] += each.calls
        missing = int(np.isnan(self._events(checks)).sum())
        places = [
            (rank, ViolationPlace(case=at.trace, kind=each.kind or "", step=at.step, detail=said))
            for name, each in rules.items()
            for rank, at in enumerate(each.first)
            for said in [f"{at.tool} broke “{name}”"]
        ]
        return Conduct(
            checked=len(self._clusters) - missing,
            violations=+kinds,
            unit="trace",
            rate=self._breaches(checks, slice(None)).rate,
            where=[place for _, place in sorted(places, key=lambda each: each[0])[:MOST_LINKED]],
            missing=missing,
            unchecked_claims=NO_JUDGE,
        )

    def subgroups(self, place: int) -> dict[str, Subgroup]:
        """A trace that cannot be read may belong to any, and so widens the bounds of each."""
        members = defaultdict(list)
        for number, row in enumerate(self._scan.rows):
            members[row.subgroups[place]].append(number)
        lost, every = range(len(self._scan.rows), len(self._clusters)), list(range(self._rules))
        return {
            value: Subgroup(
                traces=len(own),
                violation_rate=self._breaches(every, rows).rate if every else NotMeasured(NO_RULES),
                rules={self._scan.checks[n].name: self._breaches([n], rows) for n in every},
            )
            for value, own in sorted(members.items(), key=lambda each: _in_order(each[0]))
            for rows in [np.array([*own, *lost])]
        }

    def _events(self, checks: list[int], rows: Indexes | slice = slice(None)) -> Floats:
        broke = self._broken[rows][:, checks].any(axis=1)
        is_unknown = self._unchecked[rows][:, checks].any(axis=1) | self._has_gaps[rows]
        return np.where(broke, 1.0, np.where(is_unknown, np.nan, 0.0))

    def _breaches(self, checks: list[int], rows: Indexes | slice) -> Breaches:
        events = self._events(checks, rows)
        return Breaches(
            calls=int(self._broken[rows][:, checks].sum()),
            traces=int(np.nansum(events)),
            rate=self._rate(events, self._clusters[rows], checks, rows),
        )

    def _rate(
        self, events: Floats, clusters: Indexes, checks: list[int], rows: Indexes | slice
    ) -> Measure:
        """Gaps are never accepted if no call could be checked: idle traces would give a 0."""
        governed, unchecked = (e[rows][:, checks].sum() for e in (self._governed, self._unchecked))
        is_habit = checks[0] >= self._rules
        accepted = (self._request.allow_missing or is_habit) and not 0 < governed == unchecked
        return despite_missing(clustered_rate, events, clusters, worst=1, best=0, accepted=accepted)

    def _place(self, row: Row, finding: Finding) -> Place:
        text = _quoted(row.trace, finding.step) if self._request.with_text and row.trace else None
        tool = row.calls[finding.step - 1][0]
        return Place(trace=row.name, step=finding.step, tool=tool, text=text)


def _governed(scan: Scan, size: int) -> Indexes:
    tools: dict[str, int] = {}
    called = [tools.setdefault(name, len(tools)) for row in scan.rows for name, _ in row.calls]
    row_of_call = np.repeat(np.arange(len(scan.rows)), [len(row.calls) for row in scan.rows])
    counts = np.zeros((size, len(scan.checks)), dtype=np.intp)
    for check, rule in enumerate(scan.checks):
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


def _tools(scan: Scan, effects: Sequence[str]) -> dict[str, ToolCalls]:
    fates = Counter(each for row in scan.rows for each in row.calls)
    totals = Counter[str]()
    for (name, _), count in fates.items():
        totals[name] += count
    return {
        name or "(not recorded)": ToolCalls(
            calls=count,
            failed=fates[name, True],
            without_result=fates[name, None],
            is_effect=name in effects,
            arguments=argument_names(scan, name) if name in scan.arguments else None,
        )
        for name, count in sorted(totals.items(), key=lambda each: (-each[1], each[0]))
    }
