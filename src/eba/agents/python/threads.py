"""The threads on which `solve` runs, while the case is played on another.

They are used again, since an agent's clients stay bound to the thread or loop that first used them.
"""

import asyncio
import contextvars
import ctypes
import inspect
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

Report = Callable[[Any, BaseException | None], None]
"""Is told what a job returned, or what it raised."""
_SECONDS_TO_RESPOND = 1.0


class CaseOver(BaseException):
    """Not an `Exception`, so that an agent's own `except Exception` cannot swallow it."""


class _Thread(threading.Thread):
    """A daemon, so that an agent that hangs never keeps the process alive."""

    def __init__(self) -> None:
        super().__init__(name="eba-solve", daemon=True)
        self.process, self.is_retired = os.getpid(), False
        self.start()

    @property
    def is_usable(self) -> bool:
        return not self.is_retired and self.process == os.getpid()

    def retire(self) -> None:
        """Interrupts it as Ctrl-C would. A call that blocks in C ends first."""
        self.is_retired = True
        identity, error = ctypes.c_ulong(self.ident or 0), ctypes.py_object(CaseOver)
        if self.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, error)


class _Worker(_Thread):
    def __init__(self) -> None:
        self.jobs = SimpleQueue[tuple[Callable[[], Any], Report] | None]()
        super().__init__()

    def run(self) -> None:
        with suppress(CaseOver):
            while job := self.jobs.get():
                call, report = job
                try:
                    result = call()
                except BaseException as error:
                    report(None, error)
                else:
                    report(result, None)


class _LoopThread(_Thread):
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        super().__init__()

    def run(self) -> None:
        with suppress(CaseOver):
            self.loop.run_forever()

    def retire_if_blocked(self) -> None:
        responded = threading.Event()
        self.loop.call_soon_threadsafe(responded.set)
        if not responded.wait(_SECONDS_TO_RESPOND):
            self.loop.call_soon_threadsafe(self.loop.stop)
            self.retire()


_idle: list[_Worker] = []
_loops: list[_LoopThread] = []
_lock = threading.Lock()


class AgentThread:
    """Runs one player's jobs in turn: sync ones on its own thread, async ones on a shared loop."""

    def __init__(self, *, is_async: bool) -> None:
        self._is_async = is_async
        self._worker: _Worker | None = None
        self._task: tuple[_LoopThread, Future[None]] | None = None
        self.is_busy = False

    def submit(self, call: Callable[[], Any], report: Report) -> None:
        """The job sees the caller's context variables."""
        context, self.is_busy = contextvars.copy_context(), True

        def finished(result: Any, error: BaseException | None) -> None:
            if inspect.isawaitable(result):  # As from an async function behind a sync decorator.
                context.run(self._on_loop, lambda: result, finished)
            else:
                self.is_busy = False
                report(result, error)

        if self._is_async:
            self._on_loop(call, finished)
        else:
            self._worker = self._worker or _take_worker()
            self._worker.jobs.put((lambda: context.run(call), finished))

    def release(self, *, is_hung: bool) -> None:
        """Stops any job that is still running."""
        worker, self._worker = self._worker, None
        if self._task and self.is_busy:
            self._task[1].cancel()
            if is_hung:
                self._task[0].retire_if_blocked()
        if worker and self.is_busy:
            worker.jobs.put(None)
            worker.retire()
        elif worker:
            _idle.append(worker)

    def _on_loop(self, call: Callable[[], Any], report: Report) -> None:
        async def job() -> None:
            try:
                result = call()
                result = await result if inspect.isawaitable(result) else result
            except GeneratorExit:
                raise
            except BaseException as error:
                report(None, error)
            else:
                report(result, None)

        with _lock:
            if not (_loops and _loops[0].is_usable):
                _loops[:] = [_LoopThread()]
            thread = _loops[0]
        self._task = thread, asyncio.run_coroutine_threadsafe(job(), thread.loop)


def _take_worker() -> _Worker:
    with _lock:
        while _idle:
            if (worker := _idle.pop()).is_usable:
                return worker
    return _Worker()


def hold_back() -> None:
    """For a caller that swallows even `CaseOver`, and would otherwise spin or spend for ever."""
    if isinstance(thread := threading.current_thread(), _Thread):
        thread.is_retired = True
        threading.Event().wait()
    # Python waits for a pool's threads at exit, so any other thread is only slowed.
    threading.Event().wait(_SECONDS_TO_RESPOND)
