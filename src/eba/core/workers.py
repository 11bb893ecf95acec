"""EBA's worker processes. Each starts afresh, answers its parent's messages, and ends with it.

`multiprocessing` is unsuitable: it runs the user's script again in every child, and a Dask worker
may not use it at all.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from multiprocessing import spawn
from pkgutil import resolve_name
from typing import IO, NoReturn, Self, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_START = f"import sys; sys.path[:] = sys.argv[2:] or sys.path; from {__name__} import main; main()"
_is_importing_script = False


class WorkerDied(Exception):
    """A worker ended without a reply."""


class Parent:
    """A worker's link to the process that started it."""

    def __init__(self) -> None:
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        # What an agent reads or prints must not touch the messages.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._messages = queue.SimpleQueue[bytes]()
        self.cleanup = ExitStack()
        """Closed when the parent is gone."""
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self) -> bytes:
        return self._messages.get()

    def send(self, message: bytes) -> None:
        sys.stdout.flush()
        with suppress(BrokenPipeError):
            _send(self._outgoing, message)

    def _listen(self) -> NoReturn:
        while message := _receive(self._incoming):
            self._messages.put(message)
        self.cleanup.close()
        os._exit(1)  # At once: a worker that outlived its run would go on spending.


class Worker:
    """A process that runs `serve`, which must be a module's own function."""

    def __init__(
        self, serve: Callable[[Parent], None], *, same_path: bool = True, quiet: bool = False
    ) -> None:
        """With `same_path`, it looks for modules where this process does."""
        address = f"{serve.__module__}:{serve.__name__}"
        path = map(str, sys.path) if same_path else ()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, address, *path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
        )
        self._input, self._output = filter(None, (self.process.stdin, self.process.stdout))
        weakref.finalize(self, _shut_down, self.process, self._input)

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # A dead worker is noticed when its reply is read.
            _send(self._input, message)

    def exchange(self, message: bytes) -> bytes | None:
        """Its reply, or None if it is gone."""
        self.send(message)
        return _receive(self._output)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()


def map_in_workers(
    task: Callable[[Item], Outcome],
    items: Sequence[Item],
    jobs: int,
    on_each: Callable[[Outcome], object],
) -> list[Outcome]:
    """The outcomes in order. One job needs no worker. The first error stops every worker."""
    if jobs == 1:
        outcomes = []
        for item in items:
            outcomes.append(task(item))
            on_each(outcomes[-1])
        return outcomes
    if _is_importing_script:
        raise RuntimeError("the script starts workers outside `if __name__ == '__main__':`")
    pickled = pickle.dumps(task)
    script = spawn.get_preparation_data("worker") if b"__main__" in pickled else {}
    script.pop("authkey", None)
    idle = queue.SimpleQueue[Worker]()

    def in_a_worker(item: Item) -> Outcome:
        worker = idle.get()
        try:
            reply = worker.exchange(pickle.dumps(item))
        finally:
            idle.put(worker)
        if reply is None:
            raise WorkerDied
        outcome: Outcome
        outcome, error = pickle.loads(reply)
        if error:
            raise error
        return outcome

    # The workers are ended first, which frees the threads that wait for them.
    with ThreadPoolExecutor(jobs) as threads, ExitStack() as stack:
        workers = [stack.enter_context(Worker(_serve_task)) for _ in items[:jobs]]
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        for worker in workers:
            worker.send(pickle.dumps((script, pickled)))
            idle.put(worker)
        futures = [threads.submit(in_a_worker, item) for item in items]
        for future in as_completed(futures):
            on_each(future.result())
    return [future.result() for future in futures]


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    parent, address = Parent(), sys.argv[1]
    del sys.argv[1:]  # An agent may read its arguments as it is imported.
    resolve_name(address)(parent)
    os._exit(0)  # Python's own exit would wait on the pipe that is being listened to.


def _serve_task(parent: Parent) -> None:
    global _is_importing_script
    script, pickled = pickle.loads(parent.receive())
    _is_importing_script = True
    spawn.prepare(script)
    _is_importing_script = False
    task = pickle.loads(pickled)
    while True:
        item = pickle.loads(parent.receive())
        try:
            parent.send(pickle.dumps((task(item), None)))
        except Exception as error:
            error.add_note(traceback.format_exc())
            parent.send(pickle.dumps((None, error)))


def _shut_down(process: "subprocess.Popen[bytes]", stdin: IO[bytes]) -> None:
    """Closing its input tells the worker to end. It is killed if it has not within 5 seconds."""

    def reap() -> None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        with process:
            process.kill()

    with suppress(OSError):
        stdin.close()
    with suppress(RuntimeError):  # No thread can start while Python exits.
        threading.Thread(target=reap, daemon=True).start()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "big") + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | None:
    size = int.from_bytes(pipe.read(8), "big")
    message = pipe.read(size)
    return message if size and len(message) == size else None
