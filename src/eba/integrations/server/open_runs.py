"""The runs that a server holds open, and their publishing once they end."""

import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eba.core.errors import EbaError
from eba.core.text import printable
from eba.core.user_code import UserCodeError
from eba.integrations.log import LOG, log_fault
from eba.integrations.server.operator import CODE_FILES, TIMEOUT, state_of, stored_plan
from eba.integrations.server.register import Entry, Register
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedRun
from eba.runs.plan import Plan
from eba.runs.runner import judge_again, report_again
from eba.runs.store import Store
from eba.tracks.base.hosting import hosting_of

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
        self._judged: set[str] = set()
        self._retry_at: dict[str, float] = {}

    def __enter__(self) -> Self:
        # A daemon: publishing can take minutes, and the next start takes it up again.
        threading.Thread(target=self._keep_sweeping, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        for run in list(self._open):
            try:
                self._release(run)
            except UserCodeError as error:
                log_fault(f"{run} was not closed cleanly", error)
        self._lock_thread.shutdown()

    @contextmanager
    def using(self, run: str) -> Iterator[HostedRun]:
        with self._lock:
            if run not in self._open:
                self._open[run] = self._lock_thread.submit(self._claim, run).result()
            opened = self._open[run]
            opened.users += 1
        late_answers = opened.run.late_answers
        try:
            yield opened.run
        finally:
            with self._lock:
                opened.users -= 1
                if opened.run.late_answers != late_answers:
                    self.register.mark_unpublished(run)

    def _claim(self, run: str) -> _Open:
        folder = self.register.folder(run)
        with ExitStack() as held:
            held.enter_context(folder.claimed())
            folder.require_run()
            with Store(folder.store) as store:
                plan, code_files = stored_plan(store), store.note(CODE_FILES)
                timeout = store.note(TIMEOUT)
            plan, error = _with_code(plan, code_files or [])
            hosted = held.enter_context(HostedRun(plan, _HeldFolder(folder.path), timeout=timeout))
            hosted.stopped_by = error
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
                if entry.published and not self._awaits_judges(entry):
                    self._release(entry.id)
                elif entry.published or self._has_ended(entry):
                    self._publish(entry)
            except Exception as error:
                self._retry_at[entry.id] = time.monotonic() + RETRY_SECONDS
                self._checked_on_disk.discard(entry.id)
                log_fault(f"{entry.id} cannot be published", error)

    def _awaits_judges(self, entry: Entry) -> bool:
        """Judges cost money, so those that failed are asked again only by the next server."""
        if entry.published == "complete" or entry.id in self._judged:
            return False
        self._judged.add(entry.id)
        if not (path := self.register.folder(entry.id).store).is_file():
            return False
        with Store(path, check=False) as store:
            return bool(stored_plan(store).judging)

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
        with self.using(entry.id) as hosted:
            late_answers, held = hosted.late_answers, _HeldFolder(folder.path)
            self._judged.add(entry.id)
            published = report_again(held)
            try:
                if hosted.plan.judging:
                    published = judge_again(
                        held, lambda plan: plan, Execution(timeout=hosted.timeout)
                    )
            except EbaError as error:
                log_fault(f"{entry.id} will be judged when the server next starts", error)
            complete = published.scorecard.complete
            with self._lock:
                if hosted.late_answers != late_answers:
                    return  # The result is outdated, and the next sweep publishes it again.
                self.register.mark_published(entry, complete=complete)
        self._release(entry.id)
        state = "complete" if complete else "incomplete"
        LOG.info("Published %s, %s: %s", entry.id, state, printable(str(folder.page)))


def _with_code(plan: Plan, code_files: list[str]) -> tuple[Plan, UserCodeError | None]:
    """Without its code, a run cannot be played, but what it has stored can still be published."""
    (track,) = plan.tracks
    try:
        return hosting_of(track, plan).load(plan, list(map(Path, code_files))), None
    except EbaError as error:
        remedy = "Restore the file and restart the server, or issue a new run."
        return plan, UserCodeError(error.cause, file=error.file, place=error.place, remedy=remedy)
