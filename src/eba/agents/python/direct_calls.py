"""Notices an agent that calls a sandbox's own function, and not the tool that it was given.

Such a call is in no transcript and misses the case's state, so the agent would seem to do nothing.
"""

import inspect
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import Any

from eba.agents.contract import ToolSpec
from eba.agents.python.threads import CaseOver
from eba.core.user_code import UserCodeError

_current = ContextVar["DirectCalls | None"]("direct calls", default=None)
_watches: list["DirectCalls"] = []


class DirectCalls:
    """A profile hook slows the agent, so it is set only if the agent's code could reach a tool."""

    def __init__(self, tools: Sequence[ToolSpec], files: Collection[Path] | None) -> None:
        """`files` are the agent's own, or None if they are not known."""
        codes = (getattr(inspect.unwrap(t.function), "__code__", None) for t in tools if t.function)
        # Code is compared by value, so it is found in a second import of its file too.
        self.codes = {
            code.co_name: code
            for code in codes
            if code and (files is None or Path(code.co_filename).resolve() in files)
        }
        self.found: UserCodeError | None = None

    @contextmanager
    def in_new_threads(self) -> Iterator[None]:
        if self.codes and not threading.getprofile():
            threading.setprofile(_on_event)
        _watches.extend([self] * bool(self.codes))
        try:
            yield
        finally:
            _watches[:] = [each for each in _watches if each is not self]
            if not _watches and threading.getprofile() is _on_event:
                threading.setprofile(None)

    def watched(self, call: Callable[[], Any]) -> Any:
        """Runs on the agent's thread, in a context of its own."""
        _current.set(self)
        if self.codes and not sys.getprofile():
            sys.setprofile(_on_event)
        return call()


def _on_event(frame: FrameType, event: str, _: object) -> None:
    if not _watches:
        sys.setprofile(None)
    elif event == "call" and (watch := _current.get()):
        code, caller = frame.f_code, frame.f_back or frame
        if watch.codes.get(code.co_name) == code:
            watch.found = UserCodeError(
                f"the agent called the sandbox's own {code.co_name}, so no case saw that call",
                file=caller.f_code.co_filename,
                place=f"line {caller.f_lineno}",
                remedy="Call the functions in the `tools` that solve is given.",
            )
            raise CaseOver(str(watch.found))
