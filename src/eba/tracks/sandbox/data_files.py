"""The data files that a sandbox's code reads, such as a schema or a seed database."""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from eba.agents.imports import Stamp, is_theirs, stamp_of
from eba.agents.inputs import FileWatcher, Inputs, file_digest
from eba.core.user_code import UserCodeError
from eba.tracks.sandbox.state import THREAD


class DataFiles(FileWatcher):
    """A file that the sandbox writes, or that appears while it runs, is not one of them."""

    thread = THREAD

    def __init__(self, folder: Path) -> None:
        self._names = Inputs(folder)
        self._names.at_start = {}
        self._near = (str(folder), str(Path.cwd()))
        self._began = time.time_ns()
        self._stamps: dict[str, Stamp] = {}
        self._relative: set[str] = set()
        self._outputs: set[str] = set()
        self._may_write: set[str] = set()
        """Databases. SQLite's writes raise no event, and show only as a change of the file."""
        self._to_check: set[str] = set()
        self._unreported: dict[str, str | None] = {}
        self.digests: dict[str, str] = {}
        """By path, as each was when it was first read."""

    def note(self, file: str, *, is_relative: bool, is_written: bool, is_database: bool) -> None:
        if file in self._outputs or file.endswith(".py") or not is_theirs(file):
            return
        if is_written:
            self._add_output(file)
        elif file in self._stamps:
            self._to_check.add(file)
        elif (stamp := stamp_of(file)) is None and (is_database or not file.startswith(self._near)):
            self._outputs |= {file} if is_database else set()
        elif stamp and self._began < stamp[1] < time.time_ns() + 10**9:
            self._outputs.add(file)
        elif not Path(file).is_dir():
            self._stamps[file] = stamp
            self._to_check.add(file)
            self._relative |= {file} if is_relative else set()
            self._may_write |= {file} if is_database else set()

    def check(self) -> None:
        """Call it after each piece of the sandbox's code, before what that gave is stored."""
        while self._to_check:
            file = self._to_check.pop()
            is_same = stamp_of(file) == self._stamps.get(file)
            if file in self._outputs or (is_same and file in self.digests):
                continue
            if not is_same and (file in self._may_write or self._stamps[file] is None):
                self._add_output(file)
            elif file not in self.digests:
                self.digests[file] = self._unreported[file] = file_digest(Path(file))
            elif self.digests[file] != file_digest(Path(file)):
                raise changed_meanwhile(file)

    def hold_to(self, digests: Mapping[str, str]) -> None:
        """Those that a run began with. From now on, no change to one is the sandbox's own."""
        for file, was in digests.items():
            self._stamps[file], self.digests[file] = stamp_of(file), file_digest(Path(file))
            if self.digests[file] != was:
                raise changed_meanwhile(file)
            self._may_write.discard(file)
            self._unreported.pop(file, None)

    def add(self, files: Iterable[str]) -> None:
        """Those that the same code read before in this process, and may have cached."""
        for file in files:
            self.note(file, is_relative=False, is_written=False, is_database=False)
        self.check()

    def is_edited(self) -> bool:
        return any(stamp_of(file) != self._stamps[file] for file in self.digests)

    def take_new(self) -> dict[str, str | None]:
        """Digests by names that survive a move. None marks what has proved to be an output."""
        new, self._unreported = self._unreported, {}
        return {
            self._names.name_of(Path(file), is_relative=file in self._relative): each
            for file, each in new.items()
        }

    def changed_since(self, recorded: Mapping[str, str | None]) -> list[str]:
        return self._names.changed_since(recorded)

    def _add_output(self, file: str) -> None:
        self._outputs.add(file)
        if self.digests.pop(file, None):
            self._unreported[file] = None


class NoDataFiles(DataFiles):
    """For EBA's own sandboxes, which read none."""

    def note(self, file: str, *, is_relative: bool, is_written: bool, is_database: bool) -> None:
        pass


def changed_meanwhile(file: str | Path) -> UserCodeError:
    return UserCodeError(
        "is not as it was when the run began",
        file=file,
        remedy="Put it back to continue the run. If a tool changes it, let the tool have a copy.",
    )
