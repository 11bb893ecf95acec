"""Attaches a claim to a run of the agent that the trial's plan names."""

from pathlib import Path

from eba.core.errors import EbaError
from eba.runs.folder import RunFolder
from eba.runs.publishing import Run
from eba.runs.runner import report_again
from eba.runs.store import Store
from eba.runs.welfare import read_claim, why_unfit


def attach(path: Path, folder: RunFolder) -> Run:
    """Claims are only ever added. Attaching one twice changes nothing."""
    concluded = read_claim(path)
    folder.require_run()
    with folder.claimed(), Store(folder.store) as store:
        if (plan := store.plan()) is None:
            cause = "the run was stopped before it began"
            raise EbaError(cause, file=folder.path, remedy="Run it again.")
        if reason := why_unfit(concluded, plan):
            remedy = "Only a claim of P3 or above, whose plan has the run's [agent] hash, fits."
            raise EbaError(reason, file=path, remedy=remedy)
        store.set_note("claims", {**(store.note("claims") or {}), concluded["digest"]: concluded})
    return report_again(folder)
