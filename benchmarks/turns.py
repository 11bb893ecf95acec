"""Times whole commands in turns of a second, so that a machine's changing speed hits all alike."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

TURN_SECONDS = 1.0


def seconds_in_turns(
    commands: Sequence[tuple[Sequence[object], Mapping[str, str]]], folder: Path | str
) -> list[float]:
    """Each has its own variables. While one runs, the others and their children stand still."""
    seconds = [0.0] * len(commands)
    with ExitStack() as stack:
        errors = stack.enter_context(tempfile.TemporaryFile("w+"))
        processes = []
        for command, variables in commands:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=folder,
                env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **variables},
                stdout=subprocess.DEVNULL,
                stderr=errors,
                process_group=0,
            )
            stack.callback(_signal, process, signal.SIGKILL)
            _signal(process, signal.SIGSTOP)
            processes.append(process)
        while waiting := [n for n, each in enumerate(processes) if each.returncode is None]:
            for number in waiting:
                seconds[number] += _take_turn(processes[number])
        if any(each.returncode for each in processes):
            errors.seek(0)
            raise RuntimeError(f"a command failed:\n{errors.read()[-2000:]}")
    return seconds


def _take_turn(process: subprocess.Popen[bytes]) -> float:
    started = time.perf_counter()
    _signal(process, signal.SIGCONT)
    with suppress(subprocess.TimeoutExpired):
        process.wait(TURN_SECONDS)
    _signal(process, signal.SIGSTOP)
    return time.perf_counter() - started


def _signal(process: subprocess.Popen[bytes], number: int) -> None:
    if process.returncode is None:
        os.killpg(process.pid, number)
