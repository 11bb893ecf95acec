"""Keeps what an agent prints off the terminal, since it could print a sealed case."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout


class _ProgressOnly(io.TextIOWrapper):
    """A real file, as an agent may ask for its buffer or descriptor."""

    def __init__(self, terminal: int, label: str) -> None:
        nowhere = open(os.devnull, "wb")  # noqa: SIM115, PTH123 - closed with its wrapper
        super().__init__(nowhere, encoding="utf-8", errors="replace")
        self._terminal = terminal
        self._progress = re.compile(rf"{re.escape(label)}\. (Answers|Cases): [\d,]+ of [\d,]+")

    def write(self, text: str, /) -> int:
        if self._terminal >= 0 and self._progress.fullmatch(text):
            os.write(self._terminal, f"{text}\n".encode())
        return len(text)

    def cut_off(self) -> None:
        """It stays open, for a logger that the agent set up may still hold it."""
        self._terminal = -1


@contextmanager
def only_progress(label: str) -> Iterator[None]:
    """It also silences C code and child processes."""
    streams = sys.stdout, sys.stderr
    for stream in streams:
        stream.flush()
    real = os.dup(1), os.dup(2)
    sink = _ProgressOnly(real[1], label)
    try:
        for descriptor in (1, 2):
            os.dup2(sink.fileno(), descriptor)
        with redirect_stdout(sink), redirect_stderr(sink):
            yield
    finally:
        sink.cut_off()
        for stream in streams:
            stream.flush()
        for descriptor, saved in enumerate(real, start=1):
            os.dup2(saved, descriptor)
            os.close(saved)
