"""Carries what an agent's threads do to the thread that plays its case."""

import asyncio
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from eba.agents.python.calls import TooLate
from eba.core.hashing import Json

_LONGEST_WAIT = 0.25
"""Python notices a Ctrl-C that comes just as a wait begins only when that wait ends."""
_BLOCKING_WAIT = 0.0005
"""A quick agent acts again within this, which saves a turn of the event loop."""


@dataclass(frozen=True)
class Call:
    call: Json
    result: Future[Any]


@dataclass(frozen=True)
class Returned:
    value: Any
    error: BaseException | None


class Inbox:
    """What the agent's threads have done, in the order in which it arrived."""

    def __init__(self, *, in_loop: bool) -> None:
        self._events = SimpleQueue[Call | Returned]()
        self._loop = asyncio.get_running_loop() if in_loop else None
        self._waiter: asyncio.Future[None] | None = None
        self._lock = threading.Lock()
        self.is_closed = False

    @property
    def has_more(self) -> bool:
        return not self._events.empty()

    def put(self, event: Call | Returned) -> bool:
        with self._lock:
            if self.is_closed:
                return False
            self._events.put(event)
            if self._loop and self._waiter:
                self._loop.call_soon_threadsafe(self._wake)
        return True

    async def get(self, seconds: float) -> Call | Returned:
        deadline = time.monotonic() + seconds
        with suppress(Empty):
            return self._events.get(timeout=_BLOCKING_WAIT)
        while self._events.empty():
            if (left := min(deadline - time.monotonic(), _LONGEST_WAIT)) <= 0:
                raise TooLate
            if not self._loop:
                with suppress(Empty):
                    return self._events.get(timeout=left)
                continue
            self._waiter = self._loop.create_future()
            timer = self._loop.call_later(left, self._wake)
            try:
                if self._events.empty():  # One that came just now has woken nobody.
                    await self._waiter
            finally:
                self._waiter = None
                timer.cancel()
        return self._events.get()

    def close(self) -> list[Call | Returned]:
        with self._lock:
            self.is_closed = True
        return [self._events.get() for _ in range(self._events.qsize())]

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)
