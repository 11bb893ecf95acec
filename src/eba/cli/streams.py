"""Standard streams that outlive their reader, so that `| head` changes no run and no exit code."""

import io
import sys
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


def outlive_readers() -> None:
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
