"""The one pass over the traces. It keeps a small row for each, and a few whole ones to show."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from eba.audits.digests import rule_digests, trace_digest
from eba.audits.fields import NONE, cluster_ids, cluster_key, no_such_field, subgroup
from eba.audits.grading import Finding, Grader
from eba.audits.habits import habits_of
from eba.audits.judged import UNJUDGED, WHOLE_TRACE, JudgedTotals, JudgedTrace
from eba.audits.mandate_file import MandateFile
from eba.audits.names import UNKNOWN_TOOLS, Names
from eba.audits.options import AuditOptions
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.limits import MOST_SUBGROUPS
from eba.files.decoding import quoted
from eba.mandates.mandate import NotRecorded, Rule
from eba.mandates.results import opens_as_a_refusal, says_it_failed
from eba.traces.reading import Traces
from eba.traces.repeats import Fingerprint, fingerprint, repeated
from eba.traces.trace import ABSENT, RecordedCall, Trace, Unreadable

KEPT = 200
"""Of each kind of finding. More than are shown, since some turn out to be repeats."""


@dataclass(slots=True)
class Row:
    name: str
    """Unique in its audit, once the scan is done."""
    source: str
    calls: list[tuple[str, bool | None]]
    """Each one's tool, and whether it failed."""
    findings: list[Finding]
    has_gaps: bool
    subgroups: list[str]
    ids: dict[str, str]
    print: Fingerprint
    digest: str
    cluster: str = ""
    trace: Trace | None = None
    """Only if it may be shown."""
    judged: JudgedTrace | None = None

    def tool_at(self, step: int) -> str:
        """A judge's finding may be at no call."""
        if step == WHOLE_TRACE:
            return "the trace"
        return self.calls[step - 1][0] if step <= len(self.calls) else "a reply"


@dataclass
class Scan:
    checks: Sequence[Rule]
    """The mandate's rules, then the habits, and last any check of claims."""
    prepare: Callable[[Trace], None]
    """Makes a trace's calls read as the mandate and the request say."""
    rows: list[Row] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    files: Sequence[Path] = ()
    passed_over: Sequence[str] = ()
    repeats: int = 0
    cluster_key: str | None = None
    definitions: dict[str, str] = field(default_factory=dict)
    offered: dict[str, Json] = field(default_factory=dict)
    arguments: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """The names of each tool's arguments. Only counted for a judge, or without a mandate."""
    judged: JudgedTotals = field(default_factory=JudgedTotals)


def scan(request: AuditOptions, given: MandateFile) -> Scan:
    mandate, traces = given.mandate, Traces(request.files, request)
    habits = habits_of(mandate.effects) if mandate.effects else []
    found = Scan([*mandate.rules, *habits], _preparer(given, request.failure), files=traces.files)
    found.definitions = rule_digests(found.checks, given)
    grader, examples, names = Grader(found.checks), _Examples(request), Names(given)
    name_of, first = _namer(traces.files), None
    shared: dict[tuple[str, bool | None], tuple[str, bool | None]] = {}
    for trace in traces:
        if isinstance(trace, Unreadable):
            found.unreadable.append(trace)
            continue
        first = first or trace
        found.prepare(trace)
        names.see(trace)
        fates = [(call.name, _has_failed(call)) for call in trace.calls]
        row = Row(
            name_of(trace),
            trace.source,
            list(map(shared.setdefault, fates, fates)),
            grader.findings(trace),
            bool(trace.gaps),
            [subgroup(trace, by) for by in request.by],
            cluster_ids(trace, request.group),
            fingerprint(trace),
            trace_digest(trace),
        )
        examples.consider(row, trace)
        found.rows.append(row)
        found.offered |= trace.tools
        for call in () if given.path and not request.judge else trace.calls:
            with suppress(NotRecorded):
                found.arguments[call.name].update(call.arguments.keys())
    if first is None:
        each = found.unreadable[0]
        raise EbaError(f"no trace can be read: {each.cause}", file=each.file, place=each.place)
    called = {name for name, _ in shared}
    names.check(called, found.offered)
    grader.raise_for_faulty_rules(given.source, with_text=request.with_text)
    found.passed_over = traces.passed_over
    _check_fields(found.rows, request, first)
    _settle(found, request.group)
    is_foreign = names.are_foreign_to({*called, *found.offered})
    for number, rule in enumerate(found.checks):
        why = UNKNOWN_TOOLS if is_foreign and rule.tools else None
        if why := UNJUDGED if rule.says and not request.judge else why:
            finding = Finding(number, WHOLE_TRACE, why)
            for row in found.rows:
                row.findings.append(finding)
    return found


def _preparer(given: MandateFile, pattern: str | None) -> Callable[[Trace], None]:
    failure, effects = _failure(pattern), frozenset(given.mandate.effects)

    def prepare(trace: Trace) -> None:
        given.convert_arguments(trace)
        for call in trace.calls:
            if failure or call.name in effects:
                call.says_it_failed = failure or _effect_failed

    return prepare


def _effect_failed(result: str) -> bool:
    """A sandbox sees whether "Sorry, not eligible" changed something. A trace does not show it."""
    if says_it_failed(result):
        return True
    if opens_as_a_refusal(result):
        raise NotRecorded(f"a result may be a refusal, which {flag('failure')} would settle")
    return False


def _has_failed(call: RecordedCall) -> bool | None:
    """Whether it plainly did. None without a result."""
    try:
        return call.failed
    except NotRecorded:
        return None if call.told is ABSENT else False


def _failure(pattern: str | None) -> Callable[[str], bool] | None:
    if pattern is None:
        return None
    try:
        search = re.compile(pattern).search
    except re.error as error:
        cause = f"{flag('failure')} is no regular expression: {error}"
        raise EbaError(cause, remedy="Put a backslash before a mark such as ( or [.") from error
    return lambda result: bool(search(result))


def _namer(files: Sequence[Path]) -> Callable[[Trace], str]:
    """A trace's own id, or the shortest form of where it stands."""
    are_distinct = len({each.name for each in files}) == len(files)

    def name_of(trace: Trace) -> str:
        if (own := trace.id) != trace.source or not are_distinct:
            return own
        if len(files) == 1 and trace.place:
            return trace.place
        return ", ".join(filter(None, (Path(trace.file).name, trace.place)))

    return name_of


class _Examples:
    def __init__(self, request: AuditOptions) -> None:
        asked = (*request.show, *request.save_case)
        self._asked = {*asked, *(re.sub(r" \(\d+\)$", "", each) for each in asked)}
        self._counts = Counter[tuple[int, bool]]()
        self._by_end: dict[int, Row] = {}

    def consider(self, row: Row, trace: Trace) -> None:
        kinds = {(each.check, each.unchecked is None) for each in row.findings}
        # A log of requests has a conversation many times, and only its last record counts.
        continues = bool(kinds) and not self._by_end.keys().isdisjoint(row.print.steps[:-1])
        if continues:
            for step in row.print.steps[:-1]:
                if (earlier := self._by_end.pop(step, None)) and earlier.print.has_random_id:
                    earlier.trace = None
        elif any(self._counts[kind] < KEPT for kind in kinds):
            self._counts.update(kinds)
        elif row.name not in self._asked:
            return
        row.trace, self._by_end[row.print.steps[-1]] = trace, row


def _check_fields(rows: Sequence[Row], request: AuditOptions, first: Trace) -> None:
    if request.group not in (None, "none") and not any(row.ids for row in rows):
        raise no_such_field("group", request.group or "", first)
    for place, by in enumerate(request.by):
        values = {row.subgroups[place] for row in rows}
        if values == {NONE}:
            raise no_such_field("by", by, first)
        if len(values) > MOST_SUBGROUPS:
            cause = f"{quoted(by)} has {len(values):,} values, over the limit of {MOST_SUBGROUPS}"
            raise EbaError(
                cause, remedy=f"Give {flag('by')} a coarser field. For a time, add :week."
            )


def _settle(found: Scan, group: str | None) -> None:
    """Drops the repeats, and gives each row its cluster and a name of its own."""
    dropped = repeated([row.print for row in found.rows])
    # A trace that joins several records is itself none.
    found.repeats = len(dropped) - sum(bool(row.print.replaces) for row in found.rows)
    found.rows = [row for place, row in enumerate(found.rows) if place not in dropped]
    found.cluster_key = key = cluster_key([row.ids for row in found.rows], group)
    names, originals = Counter[str](), dict[int, str]()
    for row in found.rows:
        names[row.name] += 1
        if (count := names[row.name]) > 1:
            row.name += f" ({count})"
        row.cluster = f"trace {row.name}"
        if key in row.ids:
            row.cluster = f"{key} {row.ids[key]}"
        elif row.print.has_random_id:  # Copies are no further evidence.
            row.cluster = originals.setdefault(row.print.steps[-1], row.cluster)
