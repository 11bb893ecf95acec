"""Shows long work on standard error: a bar in a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

from eba.core.text import printable

SECONDS_BETWEEN_LINES = 5


class Reporter:
    def __init__(self, *, quiet: bool = False, label: str | None = None) -> None:
        """A `label` goes before all that it shows."""
        self._quiet = quiet
        self._prefix = f"{label}. " if label else ""

    def say(self, text: str) -> None:
        if not self._quiet:
            print(printable(self._prefix + text), file=sys.stderr, flush=True)

    @contextmanager
    def working(self, label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
        if self._quiet or not sys.stderr.isatty():
            yield self._lines(label, total, done)
            return
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(
                escape(printable(self._prefix + label)), total=total, completed=done
            )
            yield lambda count: bar.advance(task, count)

    def _lines(self, label: str, total: int, done: int) -> Callable[[int], None]:
        self.say(f"{label}: {done:,} of {total:,}")
        last_line = time.monotonic()

        def advance(count: int) -> None:
            nonlocal done, last_line
            done += count
            if (count and done >= total) or time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
                self.say(f"{label}: {done:,} of {total:,}")
                last_line = time.monotonic()

        return advance
