"""The tokens that a Python agent reports of its own calls to a model."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral

from eba.agents.contract import NO_USAGE, Usage
from eba.core.errors import EbaError

_current = ContextVar["Tokens | None"]("tokens", default=None)
_open: list["Tokens"] = []


def report_tokens(*, input: int, output: int) -> None:
    """Add to the tokens that your agent has used. Outside a run, it does nothing.

    Args:
        input: Tokens read since the last report, cached ones included.
        output: Tokens written since the last report, reasoning included.

    Returns:
        Nothing. The scorecard has the sums, under `provenance.usage`.

    Example:
        eba.report_tokens(input=usage.input_tokens, output=usage.output_tokens)
    """
    for name, count in (("input", input), ("output", output)):
        if isinstance(count, bool) or not isinstance(count, Integral) or count < 0:
            raise EbaError(f"{name} must be a whole number of tokens, not {count!r:.60}")
    # A thread that the agent started knows of no case. The run's total is right with any.
    for tokens in (_current.get(), *_open[-1:]):
        if tokens in _open:
            tokens.reported.append(Usage(input_tokens=int(input), output_tokens=int(output)))
            return


class Tokens:
    """One player's reports, from any thread."""

    def __init__(self) -> None:
        self.reported = deque[Usage]()

    def __enter__(self) -> None:
        _open.append(self)

    def __exit__(self, *_: object) -> None:
        _open.remove(self)

    @contextmanager
    def as_current(self) -> Iterator[None]:
        before = _current.set(self)
        try:
            yield
        finally:
            _current.reset(before)

    def take(self) -> Usage:
        total = NO_USAGE
        while self.reported:
            total += self.reported.popleft()
        return total
