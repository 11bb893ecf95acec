"""A run's folder: its files, and the lock that lets one process write to it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.database import awaits_salvage
from eba.files.overwriting import check_output
from eba.files.writing import clear_partial_files, locked
from eba.report.saving import REPORT, is_page


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def store(self) -> Path:
        return self.path / "store.sqlite"

    @property
    def scorecard(self) -> Path:
        return self.path / "scorecard.json"

    @property
    def page(self) -> Path:
        return self.path / REPORT

    @property
    def prompt(self) -> Path:
        return self.path / "subject-prompt.txt"

    @property
    def receipts(self) -> Path:
        return self.path / "receipts"

    @property
    def claims(self) -> Path:
        return self.path / "claims"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    def exports(self, track: str) -> Path:
        return self.path / track

    def outputs(self, tracks: Iterable[str]) -> list[Path]:
        """The files and folders that publishing writes."""
        own = (self.scorecard, self.page, self.prompt, self.receipts, self.claims)
        return [*own, *map(self.exports, tracks)]

    def require_run(self) -> None:
        if awaits_salvage(self.store):
            remedy = "Repeat the command that made the run, which keeps what is intact."
            raise EbaError("its store was set aside as damaged", file=self.path, remedy=remedy)
        if not self.store.is_file():
            raise EbaError(
                f"this is not a run folder: it has no {self.store.name}",
                file=self.path,
                remedy="Name the folder that eba run wrote.",
            )
        self._refuse_emptied_store()

    def check_outputs(self, tracks: Iterable[str] = ()) -> None:
        """Refuse a folder in which a run would replace files that are not its own."""
        if self.store.exists() or awaits_salvage(self.store):
            if self.page.exists():
                check_output(self.page, is_page, remedy="Move it away.")
            return
        for taken in self.outputs(tracks):
            check_output(
                taken, remedy=f"The folder holds no run. Choose another with {flag('out')}."
            )

    @contextmanager
    def claimed(self, tracks: Iterable[str] = ()) -> Iterator[None]:
        """Hold the folder for this process, and repair what a kill or damage left."""
        self.check_outputs(tracks)
        with locked(self.path):
            self._refuse_emptied_store()
            clear_partial_files(self.logs)
            if awaits_salvage(self.store):
                from eba.runs.store import salvage

                salvage(self.store)
            yield

    def _refuse_emptied_store(self) -> None:
        """SQLite would take it for a new one, and the results beside it would be overwritten."""
        if self.scorecard.exists() and self.store.exists() and self.store.stat().st_size < 2:
            remedy = f"Restore it from a copy, or start anew with another {flag('out')}."
            raise EbaError("is damaged (it is empty)", file=self.store, remedy=remedy)
