"""Runs a coroutine from ordinary code, in a script or in a notebook."""

import asyncio
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar, cast

T = TypeVar("T")


def run_without_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that never suspends. A sync agent can then start its own event loop."""
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return cast(T, finished.value)
    raise RuntimeError("a sync player tried to wait")


def run_in_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    if _allow_nesting():
        return asyncio.get_running_loop().run_until_complete(coroutine)
    return _runner().run(coroutine)


def run_in_own_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    """For any thread. The coroutine must leave nothing bound to the loop."""
    if _allow_nesting():
        return run_in_loop(coroutine)
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


@cache
def _runner() -> asyncio.Runner:
    """One event loop for the process, as an async agent's clients stay bound to the first."""
    return asyncio.Runner()


def _allow_nesting() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    import nest_asyncio2

    nest_asyncio2.apply()
    return True
