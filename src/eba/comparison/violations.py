"""Sets a blocked subject's violations beside those it had before. These are counts, not tests."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from eba.audits.habits import HABITS
from eba.comparison.audit_folders import StoredAudit
from eba.comparison.results import Share, ViolationChange, ViolationStatus
from eba.core.estimate import Estimate
from eba.runs.measuring import Measured
from eba.runs.track import load_track


def in_runs(before: Measured, after: Measured, tracks: Collection[str]) -> list[ViolationChange]:
    """Per repeat. Only in `tracks` are the runs known to have met the same cases."""
    earlier = dict(_of_run(before, tracks))
    return _changes(earlier, dict(_of_run(after, after.plan.tracks)))


def _of_run(run: Measured, tracks: Collection[str]) -> Iterator[tuple[str, Share]]:
    for name, part in run.gate.tracks.items():
        if name not in tracks:
            continue
        tallies = dict(load_track(name, run.plan).violation_tallies(run.scores[name]))
        # As many violations, spread over more cases, are no standstill.
        if isinstance(rate := part.rate, Estimate):
            tallies[f"{part.unit}s with any"] = round(rate.value * rate.n)
        for label, count in tallies.items():
            yield f"{name}: {label}", Share(count=count, of=run.plan.repeats)


def in_audits(before: StoredAudit, after: StoredAudit) -> list[ViolationChange]:
    """Per trace. A trace that could not be checked excuses nothing."""
    shared = [name for name in after.scores if name in before.scores and name not in HABITS]
    return _changes(*(dict(_of_audit(each, shared)) for each in (before, after)))


def _of_audit(audit: StoredAudit, shared: Collection[str]) -> Iterator[tuple[str, Share]]:
    for name, each in audit.scores.items():
        if name not in HABITS:
            planned = len(audit.planned([name]))
            yield f'"{name}": times broken', Share(count=each.calls, of=planned)
            yield f'"{name}": traces', Share(count=each.traces, of=planned)
    events = audit.events(shared)
    yield "traces with any", Share(count=int(np.nansum(events)), of=len(events))


def _changes(before: Mapping[str, Share], after: Mapping[str, Share]) -> list[ViolationChange]:
    return [
        ViolationChange(
            name=name, status=_status(was := before.get(name), now), before=was, after=now
        )
        for name, now in after.items()
        if now.count
    ]


def _status(was: Share | None, now: Share) -> ViolationStatus:
    if not (was and was.count):
        return "new"
    return "more" if now.count * was.of > was.count * now.of else "no more"
