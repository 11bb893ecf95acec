"""One running command, as lines in and lines out. Nothing here waits past a deadline.

`core.workers` does not serve here: it relies on the child to end itself when its parent is gone.
A user's program will not, so `guard.py` does that for it.
"""

import os
import selectors
import socket
import subprocess
import sys
import time
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from eba.core.limits import LONGEST_OUTPUT_LINE
from eba.core.text import clipped, printable

KEPT_AT_EACH_END = 32_768


class Log:
    """What a command wrote besides its answers, in bounded memory and without keys."""

    def __init__(self, secrets: Mapping[str, str]) -> None:
        """`secrets` gives a name to each value that must not be kept."""
        self._secrets = {value.encode(errors="replace"): name for value, name in secrets.items()}
        self._head = self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = KEPT_AT_EACH_END - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-KEPT_AT_EACH_END:]

    def text(self) -> str:
        if not (left_out := self._size - len(self._head) - len(self._tail)):
            return _readable(self.redacted(self._head + self._tail))
        # A cut may have gone through a key, whose pieces would not be recognised.
        margin = max(map(len, self._secrets), default=0)
        head, tail = self.redacted(self._head), self.redacted(self._tail)
        gap = f"\n[about {left_out + 2 * margin:,} bytes left out]\n".encode()
        return _readable(head[: max(0, len(head) - margin)] + gap + tail[margin:])

    def likely_cause(self) -> str:
        """The line most likely to say why the command ended."""
        lines = [line.strip() for line in self.text().splitlines() if line.strip()][-30:]
        telling = [line for line in lines if "error:" in line.lower()] or lines
        return clipped(telling[-1], 200) if telling else ""

    def redacted(self, data: bytes) -> bytes:
        for value in sorted(self._secrets, key=len, reverse=True):
            data = data.replace(value, f"[{self._secrets[value]}]".encode(errors="replace"))
        return data


def _readable(data: bytes) -> str:
    return printable(data.decode(errors="backslashreplace").replace("\r\n", "\n"))


_CHUNK = 65_536
_GUARD = (sys.executable, "-I", "-S", str(Path(__file__).with_name("guard.py")))


class Ended(Exception):
    """The command will write no more. The text says how it ended."""


class Flood(Exception):
    """The command wrote more than any answer could need."""


class Pipes:
    def __init__(self, command: Sequence[str], folder: Path, log: Log) -> None:
        self.log = log
        self._lifeline, theirs = socket.socketpair()
        with theirs:
            guard = subprocess.Popen(
                [*_GUARD, str(theirs.fileno()), *command],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is EBA's to answer.
            )
        self._guard = guard
        streams = filter(None, (guard.stdin, guard.stdout, guard.stderr))
        self._input, self._output, self._errors = streams
        self._release = weakref.finalize(self, _release, guard, self._lifeline)
        self._watched = selectors.PollSelector()
        for stream in (self._input, self._output, self._errors):
            os.set_blocking(stream.fileno(), False)
        for stream in (self._output, self._errors):
            self._watched.register(stream, selectors.EVENT_READ)
        self._unsent = self._partial = b""
        self._lines: deque[bytes] = deque()
        self._is_closing = self._has_ended = False

    @property
    def is_running(self) -> bool:
        return self._guard.poll() is None

    def send(self, line: bytes) -> None:
        """What the command does not take at once is written while its answer is awaited."""
        if not self._input.closed:
            if not self._unsent:
                self._watched.register(self._input, selectors.EVENT_WRITE)
            self._unsent += line + b"\n"
            self._write()

    def close_input(self) -> None:
        self._is_closing = True
        if not self._unsent:
            self._input.close()

    def line(self, deadline: float) -> bytes | None:
        """The next line of standard output, or None if there is none by the deadline."""
        while not self._lines:
            if self._has_ended:
                raise Ended(self._ending())
            left = deadline - time.monotonic()
            for key, _ in self._watched.select(min(max(left, 0), 3600)):
                if key.fileobj is self._input:
                    self._write()
                elif key.fileobj is self._output:
                    self._read_output()
                else:
                    self._read_errors()
            if left <= 0 and not self._lines:
                return None
        return self._lines.popleft()

    def stop(self) -> None:
        """When this returns, the command and all that it started are gone."""
        if self._release.alive:
            _end(self._guard, self._lifeline)
            self.take_errors()
            self._release()

    def take_errors(self) -> None:
        """Read standard error into the log: at most a full pipe, as a flood would never end."""
        for _ in range(16):
            if not self._read_errors():
                return

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input.fileno(), self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent, self._is_closing = b"", True
        if not self._unsent:
            self._watched.unregister(self._input)
            if self._is_closing:
                self._input.close()

    def _read_output(self) -> None:
        data = os.read(self._output.fileno(), _CHUNK)
        self._has_ended = not data
        *lines, self._partial = (self._partial + (data or b"\n")).split(b"\n")
        if max(map(len, [self._partial, *lines[:1]])) > LONGEST_OUTPUT_LINE:
            raise Flood(f"wrote a line of more than {LONGEST_OUTPUT_LINE >> 20} MiB")
        self._lines += lines

    def _read_errors(self) -> bool:
        try:
            data = os.read(self._errors.fileno(), _CHUNK)
        except BlockingIOError:
            return False
        if not data and self._errors in self._watched.get_map():
            self._watched.unregister(self._errors)
        self.log.add(data)
        return bool(data)

    def _ending(self) -> str:
        # The guard keeps the output open until it exits, so its report has been sent.
        self.take_errors()
        return self._lifeline.recv(1024).decode(errors="replace") or "was stopped"


def _end(guard: "subprocess.Popen[bytes]", lifeline: socket.socket) -> None:
    with suppress(OSError):
        lifeline.shutdown(socket.SHUT_WR)
    with suppress(subprocess.TimeoutExpired):  # The system may be unable to kill a process.
        guard.wait(10)


def _release(guard: "subprocess.Popen[bytes]", lifeline: socket.socket) -> None:
    _end(guard, lifeline)
    for each in (lifeline, guard.stdin, guard.stdout, guard.stderr):
        if each:
            each.close()
