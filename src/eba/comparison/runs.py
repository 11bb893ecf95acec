"""Reads two run folders without writing to either, and compares them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from eba.comparison.advice import advice
from eba.comparison.results import BothRuns, Comparison, GateSummary, Origin, RunSummary
from eba.comparison.verdicts import compare_metrics
from eba.comparison.violations import in_runs
from eba.core.errors import EbaError
from eba.runs.faults import broken_parts
from eba.runs.folder import RunFolder
from eba.runs.measuring import Cost, Measured, measured_in
from eba.runs.store import Store, read_only
from eba.runs.track import load_track

KNOWN_BY_CONTENT = ("built-in", "python", "file")
"""The forms of subject that are identified by their content. Others have only a name."""


@dataclass(frozen=True, kw_only=True)
class StoredRun(Measured):
    folder: Path
    inputs: Mapping[str, str | None]
    data_read: Mapping[str, str | None]
    beyond_observations: Mapping[str, str]

    def summary(self) -> RunSummary:
        return RunSummary(
            subject=self.plan.subject,
            repeats=self.plan.repeats,
            gate=GateSummary.of(self.gate, complete=self.complete),
            failed_checks=[*self.failed_checks, *dict.fromkeys(self.beyond_observations.values())],
            beyond_observations=list(self.beyond_observations) or None,
        )

    def origin(self) -> Origin:
        return Origin(folder=str(self.folder), failures=self.provenance.failures)


def read_run(path: Path) -> StoredRun:
    """From the store, as the scorecard of a run that was killed may be stale."""
    folder = RunFolder(path)
    folder.require_run()
    try:
        with read_only(folder.store) as store:
            return _stored_run(path, store)
    except EbaError as error:
        error.file = error.file or str(folder.store)
        raise


def _stored_run(path: Path, store: Store) -> StoredRun:
    if (plan := store.plan(with_materials=True)) is None:
        raise EbaError("the store holds no plan", remedy="Make the run again with eba run.")
    measured = measured_in(plan, store, allow_missing=True, gate_only=True)
    # The store may have been read from a copy.
    measured = replace(
        measured, provenance=measured.provenance.model_copy(update={"folder": str(path)})
    )
    inputs, data_read = store.inputs() or {}, store.data_read()
    beyond = {
        metric: warning
        for name in plan.tracks
        for metric, warning in load_track(name, plan).beyond_observations(plan, store).items()
    }
    return StoredRun(
        folder=path,
        inputs=inputs,
        data_read=data_read,
        beyond_observations=beyond,
        **vars(measured),
    )


def compare_runs(
    before: StoredRun,
    after: StoredRun,
    *,
    margins: Mapping[str, float] | None = None,
    allow_missing: bool = False,
) -> Comparison:
    for name, was in before.data_read.items():
        if was and after.data_read.get(name) not in (was, None):
            raise EbaError(
                f"the runs' tools read different versions of {Path(name.partition(':')[2]).name}",
                remedy="Run both with the same file.",
            )
    compared = compare_metrics(
        before.metrics,
        after.metrics,
        margins=margins,
        allow_missing=allow_missing,
        summarise=True,
        same_subject=_is_same_subject(before, after),
        faulty=dict.fromkeys(
            part
            for run in (before, after)
            for part in (*broken_parts(run.scores), *run.beyond_observations)
        ),
    )
    runs = {"before": before, "after": after}
    subjects = {side: (run.plan, run.provenance) for side, run in runs.items()}
    blocked = after.gate.is_blocked
    tracks = {row.name.partition(".")[0] for row in compared.metrics}
    return Comparison(
        **dict(compared.model_copy(update={"verdict": "blocked"} if blocked else {})),
        change=compared.verdict,
        violations=in_runs(before, after, tracks) if blocked else None,
        before=before.summary(),
        after=after.summary(),
        advice=advice(compared, after.metrics, subjects, margins or {}),
        cost=BothRuns[Cost](before=before.cost, after=after.cost),
        provenance=BothRuns[Origin](before=before.origin(), after=after.origin()),
    )


def _is_same_subject(before: StoredRun, after: StoredRun) -> bool:
    sittings = before.provenance.sittings
    one_run = before.folder.samefile(after.folder) or (
        bool(sittings) and sittings == after.provenance.sittings
    )
    subject = before.plan.subject
    # A library that EBA had already loaded in one process is no input there.
    first, second = (
        {k: v for k, v in run.inputs.items() if "-packages" not in k} for run in (before, after)
    )
    is_known = subject.form in KNOWN_BY_CONTENT and first == second
    return subject == after.plan.subject and (one_run or is_known)
