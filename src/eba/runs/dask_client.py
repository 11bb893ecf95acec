"""Plays cases on an existing Dask cluster. Only this process touches the store."""

import pickle
import re
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from eba.agents.contract import Agent
from eba.core.errors import EbaError, Stopped
from eba.core.extras import require
from eba.core.flags import flag
from eba.core.text import describe_exception
from eba.core.user_code import UserCodeError
from eba.runs.dask_worker import Batch, ProcessHandle, Report, exchange, pack, this_eba
from eba.runs.local import Roster, Work, in_batches
from eba.runs.plan import Plan
from eba.runs.play import Advance, StopPlaying
from eba.runs.store import Store
from eba.runs.track import SUBJECT

MOST_LOSSES = 3
"""How often one case may lose its process, with nothing stored in between."""
_POLL_SECONDS = 0.5
_CONTINUE = "What is stored is kept: run the same command to continue."


@dataclass
class _Remote:
    """A process on a Dask worker, as the client knows it."""

    worker: str
    process: Any
    reply: Any = None
    is_ready: bool = False
    work: Sequence[Work] = field(default_factory=list)
    """What is left of its batch."""


@contextmanager
def connected(address: str, plan: Plan, agents: Mapping[str, Agent]) -> Iterator["Cluster"]:
    """Every worker is checked before anything is played."""
    if not re.fullmatch(r"((tcp|tls)://)?[^\s/]+:\d{1,5}", str(address)):
        raise EbaError(
            f"{flag('scheduler')} must be an address, not {address!r}",
            remedy="Write it as tcp://HOST:PORT or tls://HOST:PORT.",
        )
    bundles = {player: pack(agent, plan) for player, agent in agents.items()}
    distributed, dask = require("distributed", "dask"), require("dask", "dask")
    connect_timeout = dask.utils.parse_timedelta(
        dask.config.get("distributed.comm.timeouts.connect")
    )
    try:
        client = distributed.Client(address, timeout=connect_timeout, set_as_default=False)
    except Exception as error:
        raise EbaError(
            f"no Dask scheduler answers at {address}: {describe_exception(error)}",
            remedy=f"Check {flag('scheduler')}, and that the scheduler is running.",
        ) from error
    try:
        cluster = Cluster(
            client, this_eba().encode() + b"\n" + pickle.dumps((plan, bundles)), connect_timeout
        )
        cluster.check_workers()
        yield cluster
    finally:
        with suppress(Exception):  # The scheduler may be gone.
            client.close(timeout=5)


class Cluster:
    """Tasks are pinned to workers, since Dask's own retry would ask again for stored answers."""

    def __init__(self, client: Any, greeting: bytes, connect_timeout: float) -> None:
        self._distributed = require("distributed", "dask")
        self._client = client
        self._address = client.scheduler.address
        self._greeting = greeting
        self._connect_timeout = connect_timeout
        self._remotes: list[_Remote] = []
        self._waiting: deque[Sequence[Work]] = deque()
        self._losses = Counter[tuple[str, str]]()
        self._polled, self._had_workers = float("-inf"), time.monotonic()
        self._error: type[EbaError] = EbaError

    @property
    def size(self) -> int:
        return len(self._remotes)

    def check_workers(self) -> None:
        while not (self._remotes and all(remote.is_ready for remote in self._remotes)):
            self._reports()
        self._error = Stopped

    def play(self, work: Sequence[Work], roster: Roster, store: Store, advance: Advance) -> None:
        self._had_workers = time.monotonic()
        self._waiting.extend(in_batches(work, roster, max(1, self.size)))
        while self._waiting or any(remote.is_ready and remote.reply for remote in self._remotes):
            for remote in self._remotes:
                if self._waiting and remote.is_ready and remote.reply is None:
                    remote.work = self._waiting.popleft()
                    self._ask(remote, pickle.dumps(_batch(remote.work, roster, store)))
            for remote, report in self._reports():
                with store.at_once():
                    self._store_writes(remote, report, store)
                if report.error:
                    raise report.error
                try:
                    advance(report.progress)
                except StopPlaying:
                    # Dropping a handle ends its process. The next poll starts another.
                    self._waiting.clear()
                    self._remotes = []
                    raise
                if report.is_last:
                    remote.work = []
                else:
                    self._ask(remote, pickle.dumps(None))

    def _store_writes(self, remote: _Remote, report: Report, store: Store) -> None:
        for write in report.writes:
            write.apply(store)
            del self._losses[write.work]
            if write.ends_work:
                remote.work = [each for each in remote.work if _name(each) != write.work]

    def _ask(self, remote: _Remote, message: bytes) -> None:
        remote.reply = self._submit(remote.worker, exchange, remote.process, message)

    def _submit(self, worker: str, *call: object) -> Any:
        with self._scheduler_needed():
            return self._client.submit(*call, workers=[worker], pure=False)

    def _reports(self) -> list[tuple[_Remote, Report]]:
        """Those that have come, after a short wait for the first."""
        if time.monotonic() - self._polled >= _POLL_SECONDS:
            self._follow_workers()
        if not (asked := [remote for remote in self._remotes if remote.reply is not None]):
            time.sleep(_POLL_SECONDS / 5)
            return []
        with self._scheduler_needed(), suppress(TimeoutError, CancelledError):
            futures = [remote.reply for remote in asked]
            with self._client.as_current():
                self._distributed.wait(futures, _POLL_SECONDS, "FIRST_COMPLETED")
        done = [remote for remote in asked if remote.reply.done()]
        return [(remote, report) for remote in done if (report := self._read(remote))]

    def _read(self, remote: _Remote) -> Report | None:
        try:
            message = remote.reply.result(timeout=10)
        except TimeoutError:  # Its worker may have died just now.
            return None
        except (CancelledError, self._distributed.KilledWorker):
            self._lose(remote)
            return None
        except Exception as error:
            raise self._refusal(remote, describe_exception(error)) from error
        reply = pickle.loads(message) if message else None
        if isinstance(reply, UserCodeError):
            reply.cause = f"on the worker {remote.worker}: {reply.cause}"
            raise reply
        if not isinstance(reply, Report):
            if not remote.is_ready:
                raise self._refusal(remote, reply or "EBA or the agent did not start; see its log")
            self._lose(remote)
            return None
        remote.reply, remote.is_ready = None, True
        return reply

    def _refusal(self, remote: _Remote, cause: str) -> EbaError:
        return self._error(
            f"the worker {remote.worker} cannot take part: {cause}",
            remedy="Give the scheduler and every worker this same EBA, and what the agent needs.",
        )

    def _follow_workers(self) -> None:
        with self._scheduler_needed():
            threads = self._client.nthreads()
        for remote in [each for each in self._remotes if each.worker not in threads]:
            self._lose(remote)
        for worker in (
            Counter(threads) - Counter(each.worker for each in self._remotes)
        ).elements():
            self._remotes.append(_Remote(worker, self._submit(worker, ProcessHandle)))
            self._ask(self._remotes[-1], self._greeting)
        self._polled = time.monotonic()
        if threads:
            self._had_workers = self._polled
        elif self._polled - self._had_workers > self._connect_timeout:
            raise self._error(
                f"the scheduler at {self._address} has had no workers for "
                f"{self._connect_timeout:g} s",
                remedy=f"Start some with `dask worker {self._address}`, and run the same command.",
            )

    def _lose(self, remote: _Remote) -> None:
        self._remotes = [each for each in self._remotes if each is not remote]
        if remote.work:
            self._waiting.appendleft(remote.work)
            self._losses[name := _name(remote.work[0])] += 1
            if self._losses[name] >= MOST_LOSSES:
                raise Stopped(
                    f"{MOST_LOSSES} worker processes died on {name[1]}",
                    remedy=f"See the workers' logs. {_CONTINUE}",
                )

    @contextmanager
    def _scheduler_needed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = f"the scheduler at {self._address} was lost: {describe_exception(error)}"
            raise self._error(cause, remedy=_CONTINUE) from error


def _name(work: Work) -> tuple[str, str]:
    return work.player, work.case.id


def _batch(work: Sequence[Work], roster: Roster, store: Store) -> Batch:
    cases = [each.case.id for each in work if each.player == SUBJECT]
    answers = {case: store.answers(case) for case in cases}
    memories = {case: store.memory(case) for case in cases}
    return Batch(work, list(roster.agents), roster.concurrency, answers, memories)
