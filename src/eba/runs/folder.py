"""A run's folder: what stands in it, and who may write to it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError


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
        return self.path / "report.html"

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

    def require_run(self) -> None:
        if not self.store.is_file():
            raise EbaError(
                f"this is not a run folder: it has no {self.store.name}",
                file=self.path,
                remedy="Name the folder that eba run wrote.",
            )

    @contextmanager
    def claimed(self, tracks: Iterable[str] = ()) -> Iterator[None]:
        """Hold the folder for this process. The system lets go of it if the process dies."""
        from filelock import FileLock, Timeout

        if not self.store.exists():
            own = (self.scorecard, self.page, self.prompt, self.receipts, self.claims)
            for taken in (*own, *map(self.exports, tracks)):
                if taken.exists():
                    raise EbaError(
                        f"the folder has no store, and a run would overwrite its {taken.name}",
                        file=self.path,
                        remedy="Choose another folder with --out.",
                    )
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout as error:
            raise EbaError(
                "another process is working in this folder",
                file=self.path,
                remedy="Wait for it to end, or choose another folder with --out.",
            ) from error
        except OSError as error:
            raise EbaError(
                f"cannot be used as a run folder: {error.strerror}",
                file=self.path,
                remedy="Choose a folder that you may write to.",
            ) from error
        with lock:
            yield
