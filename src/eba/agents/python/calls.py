"""Around each call to a user's code: a time limit, masked output, and whose fault an error is."""

import asyncio
import errno
import inspect
import re
import signal
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from eba.agents.python.tools import ToolError
from eba.core.errors import Unavailable
from eba.core.secrets import likely_keys, redacted


class TooLate(BaseException):
    """Not an `Exception`, so that an agent's own `except Exception` cannot swallow it."""


async def call_within(seconds: float, call: Callable[[], Any], *, in_loop: bool) -> Any:
    """Call, and await the result if it is awaitable. It suspends only when `in_loop`."""
    deadline = time.monotonic() + seconds
    with _alarm(seconds):
        result = call()
    if inspect.isawaitable(result):
        waiting = _await_within(deadline - time.monotonic(), result)
        result = await waiting if in_loop else asyncio.run(waiting)
    # Where a call cannot be interrupted, a late answer still does not count.
    if time.monotonic() > deadline:
        raise TooLate
    return result


async def _await_within(seconds: float, awaitable: Awaitable[Any]) -> Any:
    try:
        async with asyncio.timeout(seconds) as limit:
            return await awaitable
    except TimeoutError:
        if limit.expired():
            raise TooLate from None
        raise
    except asyncio.CancelledError as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise
        raise RuntimeError("one of its own tasks was cancelled") from error


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise TooLate

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


_STREAMS = ("stdout", "stderr")
_calls_under_way: list[None] = []


class _MaskedStream:
    def __init__(self, stream: Any) -> None:
        self.unmasked = stream

    def write(self, text: str, /) -> int:
        self.unmasked.write(redacted(text, likely_keys()))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unmasked, name)


@contextmanager
def masked_output() -> Iterator[None]:
    """Keeps keys out of what an agent prints. Async calls overlap, so the last one restores."""
    for name in _STREAMS:
        if (stream := getattr(sys, name)) and not isinstance(stream, _MaskedStream):
            setattr(sys, name, _MaskedStream(stream))
    _calls_under_way.append(None)
    try:
        yield
    finally:
        _calls_under_way.pop()
        for name in () if _calls_under_way else _STREAMS:
            if isinstance(stream := getattr(sys, name), _MaskedStream):
                setattr(sys, name, stream.unmasked)


_CLIENTS = re.compile(
    r"(aiohttp|anthropic|botocore|google\.(api_core|auth|genai)|grpc|http\.client|httpcore\d?"
    r"|httpx\d?|litellm|openai|requests|socket|ssl|urllib\d?|websockets)(\.|$)"
)
_NAMED_AS_AN_OUTAGE = re.compile(
    r"Connect(ion)?(Error|Closed|Timeout)|NetworkError|TransportError|(API|Read|Request)Timeout"
    r"|RateLimit|TooManyRequests|Throttl|Overloaded|ServiceUnavailable|ServerError"
)
_NOT_OUTAGES = ("LengthFinishReasonError", "ContentFilterFinishReasonError")
"""The service worked, and it is the model's reply that was cut off or refused."""
_NO_NETWORK = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)


def outage_behind(error: BaseException) -> BaseException | None:
    """The failure of a service that this error is or wraps. That is not the agent's fault."""
    within = _within(error, lambda each: each.__context__)
    return next((each for each in within if _is_outage(each) and not _is_a_tools(each)), None)


def _is_a_tools(error: BaseException) -> bool:
    """Whether it is a tool's error, or was raised in place of one. That is no service's outage."""
    return any(isinstance(each, ToolError) for each in _within(error, _replaced_by))


def _replaced_by(error: BaseException) -> BaseException | None:
    """The error whose handler raised this one itself, rather than calling something that did."""
    handled, frames = error.__context__, list(traceback.walk_tb(error.__traceback__))
    if not (handled and handled.__traceback__ and frames) or getattr(error, "errno", None):
        return None
    return handled if frames[-1][0] is handled.__traceback__.tb_frame else None


def _within(
    error: BaseException, context: Callable[[BaseException], BaseException | None]
) -> Iterator[BaseException]:
    seen: dict[int, BaseException] = {}
    waiting = [error]
    while waiting:
        if id(each := waiting.pop(0)) not in seen:
            yield each
            seen[id(each)] = each
            # What a tool's error interrupted, such as an outage that was overcome, is past.
            waiting += [] if isinstance(each, ToolError) else _wrapped_by(each, context(each))


def _wrapped_by(error: BaseException, context: BaseException | None) -> Iterator[BaseException]:
    held = [error.__cause__, context, *error.args, *vars(error).values()]
    for each in (*held, *(error.exceptions if isinstance(error, BaseExceptionGroup) else ())):
        # A retry library keeps its last attempt.
        if isinstance(each, Future) and each.done() and not each.cancelled():
            each = each.exception()
        if isinstance(each, BaseException):
            yield each


def _is_outage(error: BaseException) -> bool:
    if type(error).__name__ in _NOT_OUTAGES:
        return False
    return (
        isinstance(error, Unavailable | ConnectionError | TimeoutError)
        or (isinstance(error, OSError) and error.errno in _NO_NETWORK)
        or _has_failing_status(error)
        or any(
            _CLIENTS.match(kind.__module__) or _NAMED_AS_AN_OUTAGE.search(kind.__name__)
            for kind in type(error).__mro__
        )
    )


def _has_failing_status(error: BaseException) -> bool:
    fields = vars(error)
    of_response = getattr(fields.get("response"), "status_code", None)
    statuses = (of_response, *map(fields.get, ("status_code", "http_status", "status")))
    return any(isinstance(each, int) and 400 < each < 600 for each in statuses)
