"""One case's true state, and the thread on which a sandbox's code runs."""

import asyncio
import inspect
import math
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from decimal import Decimal
from functools import cache, cached_property
from numbers import Real
from queue import SimpleQueue
from typing import Any, ClassVar, TypeVar

import numpy as np

from eba.agents.python.calls import masked_output
from eba.core.hashing import Json
from eba.core.user_code import UserCodeError, blamed_on
from eba.tracks.sandbox.definition import Case, Outcome, Sandbox
from eba.tracks.sandbox.results import as_told
from eba.tracks.sandbox.snapshots import Fingerprints, copied
from eba.tracks.sandbox.tools import Tool

T = TypeVar("T")
THREAD = "eba-sandbox"
KEEP_APART = (
    "Keep all that tools change in the case's state. If you have a setup, have it make something "
    "new each time, such as a database in memory or in a new temporary folder."
)


_Outcome = tuple[Any, BaseException | None]


class _SandboxThread(threading.Thread):
    """A database connection or an async client serves only the thread that made it.

    Agents and servers call from many threads, so all of a sandbox's code runs on this one.
    """

    def __init__(self) -> None:
        super().__init__(name=THREAD, daemon=True)
        self.waiting = SimpleQueue[tuple[Callable[[], Any], SimpleQueue[_Outcome]]]()
        self.runner = asyncio.Runner()
        self.start()

    def run(self) -> None:
        while True:
            work, reply = self.waiting.get()
            try:
                with masked_output():
                    result = work()
                reply.put((result, None))
            except BaseException as error:
                reply.put((None, error))


@cache
def _thread_of(process: int) -> _SandboxThread:
    return _SandboxThread()


def on_its_thread(work: Callable[[], T]) -> T:
    if isinstance(threading.current_thread(), _SandboxThread):
        return work()
    reply: SimpleQueue[tuple[T, BaseException | None]] = SimpleQueue()
    _thread_of(os.getpid()).waiting.put((work, reply))
    result, error = reply.get()
    if error:
        raise error
    return result


def awaited(result: Any) -> Any:
    async def wait() -> Any:
        return await result

    return _thread_of(os.getpid()).runner.run(wait()) if inspect.isawaitable(result) else result


class State:
    """Use it only `on_its_thread`."""

    _last_used: ClassVar["State | None"] = None

    def __init__(self, sandbox: Sandbox, case: Case, copy_of: "State | None" = None) -> None:
        self._sandbox, self._case = sandbox, case
        self._made: list[tuple[Tool, dict[str, Any]]] = []
        self._fingerprints = Fingerprints(with_files=sandbox.setup is not None)
        self._left_at: list[str] | None = None
        source = copy_of.value if copy_of and not sandbox.setup else case.state
        self._take_turn()
        with blamed_on(f'copying the state of "{case.id}"', "Make it in the sandbox's setup."):
            self._value = copied(source)
        if sandbox.setup:
            try:
                with blamed_on(f'the setup of "{case.id}"'):
                    self._value = awaited(sandbox.setup(self._value))
                if self._value is None:
                    raise UserCodeError("setup gave None", remedy="Have it return the state.")
            except BaseException:
                State._last_used = None
                raise
            for tool, arguments in copy_of._made if copy_of else ():
                self.result_of(tool, arguments)

    @property
    def value(self) -> Any:
        self._take_turn()
        return self._value

    def copy(self) -> "State":
        """What `setup` made cannot be copied, so it is made again and given the same calls."""
        return State(self._sandbox, self._case, self)

    def call(self, tool: Tool, arguments: dict[str, Any]) -> Json:
        """The tool's `value`, or its `error` and `error_type`."""
        return as_told(tool.name, self.result_of(tool, arguments))

    def result_of(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        """What the tool returned, or the exception that it raised."""
        state = [self.value][: tool.takes_state]
        if tool.takes_state:
            self._made.append((tool, arguments))
        try:
            result = awaited(tool.function(*state, **copied(arguments)))
            return list(result) if isinstance(result, Iterator) else result
        except (Exception, SystemExit) as error:
            return error

    def fingerprint(self) -> object:
        """It differs once the state has changed. None where that cannot be told."""
        return self._fingerprints.of(self.value)

    @cached_property
    def points_away(self) -> bool:
        """Whether it may only name what tools change, such as a folder or an account.

        `setup` makes something new each time, so two of its states would name different things.
        """
        if not self._sandbox.setup or isinstance(self._value, sqlite3.Connection):
            return False
        sandbox, case = self._sandbox, self._case
        with closing(State(sandbox, case)) as one, closing(State(sandbox, case)) as other:
            return one.fingerprint() != other.fingerprint()

    def readings(self) -> list[str]:
        """The outcomes in mid-case, where they need not be measurable."""
        self._take_turn()
        return self._readings()

    def outcomes(self) -> dict[str, float]:
        return {each.name: self._measured(each) for each in self._sandbox.outcomes}

    def close(self) -> None:
        self._take_turn()
        State._last_used = None
        if self._sandbox.teardown:
            with blamed_on(f'the teardown of "{self._case.id}"'):
                awaited(self._sandbox.teardown(self._value))

    def _measured(self, outcome: Outcome) -> float:
        what, state = f'the outcome "{outcome.name}" of "{self._case.id}"', self.value
        with blamed_on(what):
            number = awaited(outcome.measure(state))
        if not (isinstance(number, Real | Decimal | np.bool_) and math.isfinite(number)):
            raise UserCodeError(f"{what} is {number!r:.60}", remedy="It must be a finite number.")
        least, most = outcome.limits or (-math.inf, math.inf)
        rounding = 1e-9 * (most - least)
        if not least - rounding <= float(number) <= most + rounding:
            raise UserCodeError(
                f"{what} is {float(number):g}, outside its limits of {least:g} to {most:g}",
                remedy="Intervals rest on the limits. Widen them, or cap the measure with min().",
            )
        return min(max(float(number), least), most)

    def _take_turn(self) -> None:
        """Checks that nothing done to another state in the meantime has changed this one."""
        if (last := State._last_used) is self:
            return
        if last:
            last._left_at = last._readings()
        State._last_used = self
        if self._left_at is not None and self._left_at != self._readings():
            State._last_used = None
            cause = f'the outcomes of "{self._case.id}" changed while another state was in use'
            raise UserCodeError(cause, remedy=KEEP_APART)

    def _readings(self) -> list[str]:
        readings = []
        for outcome in self._sandbox.outcomes:
            try:
                readings.append(repr(awaited(outcome.measure(self._value))))
            except Exception as error:
                readings.append(type(error).__name__)
        return readings
