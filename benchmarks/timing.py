"""What the speed benchmarks share: clocks, and a row of their table."""

import multiprocessing
import operator
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

EBA = (sys.executable, "-m", "eba")
_HOLDS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


class Row(NamedTuple):
    work: str
    value: float
    unit: str
    target: tuple[str, float] | None = None
    """Such as ("at most", 12). A row without one is only reported."""

    @property
    def is_missed(self) -> bool:
        return self.target is not None and not _HOLDS[self.target[0]](self.value, self.target[1])


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def timed(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def usage_of(
    command: Sequence[object], folder: Path | str, exits_with: int = 0, **variables: str
) -> Usage:
    """Of a whole process, with the bytecode cache that an installed package has."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **variables}
    words = list(map(str, command))
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(words, cwd=folder, env=environment, stdout=output, stderr=errors)
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != exits_with:
            said = (errors.read() or output.read())[-2000:]
            raise RuntimeError(f"{' '.join(words)} exited with {process.returncode}:\n{said}")
        peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Usage(seconds, used.ru_utime + used.ru_stime, peak / 1e6, output.read())


def apart(function: Callable[..., T], *arguments: object) -> T:
    """Call it in a fresh process, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def keep_to_one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def scaled(size: int, scale: float) -> int:
    return max(2, round(size * scale))
