"""Keeps other results from replacing a run's page."""

from pathlib import Path

from eba.core.errors import EbaError
from eba.runs.folder import RunFolder


def refuse_a_runs_folder(out: Path | None) -> None:
    if out and RunFolder(out).scorecard.exists():
        cause = "holds a run, whose report.html this would replace"
        raise EbaError(cause, file=out, remedy="Choose another --out.")
