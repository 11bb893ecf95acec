"""The standard streams of a command line."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any


class _Outlet(io.FileIO):
    is_lost = False

    def write(self, data: Any) -> int:
        if not self.is_lost:
            try:
                return super().write(data)
            except OSError as error:
                # Any other fault, such as a full disk, is told once, and not again at exit.
                self.is_lost = True
                if not isinstance(error, BrokenPipeError):
                    raise OSError(error.errno, error.strerror, self.name) from None
        return len(data)


@contextmanager
def stdout_kept_clean() -> Iterator[None]:
    """Send what an agent prints to standard error, also from its C code and child processes."""
    sys.stdout.flush()
    real = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(real, 1)
        os.close(real)


def outlive_readers() -> None:
    """So that `| head` changes no run and no exit code."""
    for name, label in (("stdout", "standard output"), ("stderr", "standard error")):
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.flush()
            outlet = _Outlet(stream.fileno(), "w", closefd=False)
            outlet.name = label
            at_once = stream.line_buffering or stream.write_through
            buffer = io.BufferedWriter(outlet)
            setattr(
                sys, name, io.TextIOWrapper(buffer, stream.encoding, stream.errors, None, at_once)
            )
