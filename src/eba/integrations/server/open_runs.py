"""The runs that a server holds open, and their publishing once they end."""

import logging
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eba.core.errors import EbaError
from eba.core.text import printable
from eba.integrations.server.operator import state_of, stored_plan
from eba.integrations.server.register import Entry, Register
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedRun
from eba.runs.runner import report_again
from eba.runs.store import Store

LOG = logging.getLogger("eba.serve")
SWEEP_SECONDS = 0.5
RETRY_SECONDS = 60


class _HeldFolder(RunFolder):
    """The server holds its lock already, so that clients are answered while it is published."""

    @contextmanager
    def claimed(self, tracks: Iterable[str] = ()) -> Iterator[None]:
        yield


@dataclass
class _Open:
    run: HostedRun
    held: ExitStack
    users: int = 0


class OpenRuns:
    """While it is entered, a thread publishes each run that has ended."""

    def __init__(self, register: Register) -> None:
        self.register = register
        self._open: dict[str, _Open] = {}
        self._lock = threading.Lock()
        # A file lock must be released by the thread that took it.
        self._lock_thread = ThreadPoolExecutor(1)
        self._stopped = threading.Event()
        self._checked_on_disk: set[str] = set()
        self._retry_at: dict[str, float] = {}

    def __enter__(self) -> Self:
        # A daemon: publishing can take minutes, and the next start takes it up again.
        threading.Thread(target=self._keep_sweeping, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        for run in list(self._open):
            self._release(run)
        self._lock_thread.shutdown()

    @contextmanager
    def using(self, run: str) -> Iterator[HostedRun]:
        with self._lock:
            if run not in self._open:
                self._open[run] = self._lock_thread.submit(self._claim, run).result()
            opened = self._open[run]
            opened.users += 1
        try:
            yield opened.run
        finally:
            with self._lock:
                opened.users -= 1

    def _claim(self, run: str) -> _Open:
        folder = self.register.folder(run)
        with ExitStack() as held:
            held.enter_context(folder.claimed())
            folder.require_run()
            with Store(folder.store) as store:
                plan = stored_plan(store)
            hosted = held.enter_context(HostedRun(plan, _HeldFolder(folder.path)))
            return _Open(hosted, held.pop_all())

    def _release(self, run: str) -> None:
        with self._lock:
            if run in self._open and not self._open[run].users:
                self._lock_thread.submit(self._open.pop(run).held.close).result()

    def _keep_sweeping(self) -> None:
        while not self._stopped.wait(SWEEP_SECONDS):
            try:
                self.sweep()
            except Exception as error:
                log_fault("Runs cannot be published", error)
                self._stopped.wait(RETRY_SECONDS)

    def sweep(self) -> None:
        """Publish each run that has ended, and release its folder."""
        for entry in self.register.entries():
            if self._stopped.is_set() or time.monotonic() < self._retry_at.get(entry.id, 0):
                continue
            try:
                if entry.published:
                    self._release(entry.id)
                elif self._has_ended(entry):
                    self._publish(entry)
            except Exception as error:
                self._retry_at[entry.id] = time.monotonic() + RETRY_SECONDS
                self._checked_on_disk.discard(entry.id)
                log_fault(f"{entry.id} cannot be published", error)

    def _has_ended(self, entry: Entry) -> bool:
        if entry.token_state != "valid":
            return bool(entry.expires)  # A run that is being issued has had no token yet.
        if opened := self._open.get(entry.id):
            return not opened.run.unfinished()
        if entry.id in self._checked_on_disk:
            return False
        # An earlier server may have been killed between the last decision and publishing.
        self._checked_on_disk.add(entry.id)
        stored = state_of(self.register, entry)
        return stored.finished == stored.planned

    def _publish(self, entry: Entry) -> None:
        folder = self.register.folder(entry.id)
        with self.using(entry.id):
            complete = report_again(_HeldFolder(folder.path)).scorecard.complete
        self._release(entry.id)
        self.register.mark_published(entry, complete=complete)
        state = "complete" if complete else "incomplete"
        LOG.info("Published %s, %s: %s", entry.id, state, printable(str(folder.page)))


def log_fault(what: str, error: BaseException) -> None:
    """An unexpected error is logged without its message, which might quote a key."""
    if isinstance(error, EbaError):
        LOG.error("%s: %s", what, printable(str(error)))
    else:
        frames = traceback.extract_tb(error.__traceback__)[-4:]
        where = ", ".join(f"{Path(each.filename).name}:{each.lineno}" for each in frames)
        LOG.error("%s: a fault in EBA, %s at %s", what, type(error).__name__, where)
