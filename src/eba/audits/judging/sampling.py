"""Reads the traces again for a judge, once the scan has told which records are repeats."""

import hashlib
import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Iterator

from eba.audits.options import AuditOptions
from eba.audits.scan import Scan
from eba.core.errors import EbaError
from eba.traces.reading import Traces
from eba.traces.repeats import fingerprint
from eba.traces.trace import Trace

Placed = tuple[int, Trace | None]
"""A place among the rows and then the unreadable traces, of which there is nothing to read."""


def read_again(scan: Scan, request: AuditOptions) -> Iterator[Placed]:
    waiting: dict[tuple[str, int], deque[int]] = defaultdict(deque)
    for place, row in enumerate(scan.rows):
        waiting[row.source, row.print.steps[-1]].append(place)
    for trace in Traces(request.files, request):
        if isinstance(trace, Trace):
            scan.prepare(trace)
            if places := waiting.get((trace.source, fingerprint(trace).steps[-1])):
                yield places.popleft(), trace
    if lost := [source for (source, _), places in waiting.items() if places]:
        raise EbaError(f"{lost[0]} changed during the audit", remedy="Audit a copy of the log.")
    yield from ((len(scan.rows) + place, None) for place in range(len(scan.unreadable)))


def sample_of(traces: Iterator[Placed], size: int, seed: int) -> list[Placed]:
    """Each trace has the same chance. Its lot is drawn from its content, not from where it stands,
    so that a log which has grown keeps as much as it can of the sample that was paid for.
    """
    copies = Counter[bytes]()

    def lot(each: Placed) -> bytes:
        trace = each[1]
        said = trace and (trace.messages, [(call.name, call.id) for call in trace.calls])
        content = hashlib.sha256(f"{seed} {said!r}".encode()).digest()
        copies[content] += 1  # Traces that are alike still need lots of their own.
        return hashlib.sha256(b"%d %b" % (copies[content], content)).digest()

    return sorted(heapq.nsmallest(size, traces, key=lot), key=lambda each: each[0])
