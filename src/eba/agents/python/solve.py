"""An agent that runs its own loop, `solve(task, tools)`, as a player. Each call is one answer."""

import inspect
import logging
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from eba.agents.capabilities import SOLVE, Capability
from eba.agents.contract import Answer, Failure, Player, ToolSpec, Usage, Void, Whose
from eba.agents.inputs import Digests, OpenedFiles
from eba.agents.python.calls import TooLate, masked_output, outage_behind
from eba.agents.python.direct_calls import DirectCalls
from eba.agents.python.inbox import Call, Inbox, Returned
from eba.agents.python.threads import AgentThread, CaseOver, hold_back
from eba.agents.python.tokens import Tokens
from eba.agents.python.tools import as_function, tool_error
from eba.core.hashing import Json
from eba.core.limits import LONGEST_REPLY
from eba.core.reasoning import reasoning_in, split_reasoning
from eba.core.replies import is_provider_error
from eba.core.secrets import likely_keys, redacted
from eba.core.text import clipped, describe_exception, printable, redacted_line
from eba.core.user_code import UserCodeError

OPTIONAL = ("instructions", "messages")
"""The parameters that are filled if `solve` declares them."""
LATE_CALLS_ANSWERED = 5
"""After the case's end, so many calls fail as any call may, so that the agent can wind up."""
MOST_LATE_CALLS = 50

_OVER = "The case is over, so this call was not made. Give your final reply."
_STALE = "it called a tool of an earlier case. Use the tools that each call of solve is given"
_playing = ContextVar["SolvePlayer | None"]("playing", default=None)
_log = logging.getLogger("eba")


def takes_tools(call: Any) -> bool:
    return "tools" in _parameters_of(call)


def optional_parameters(call: Any) -> list[str]:
    return [name for name in _parameters_of(call)[2:] if name in OPTIONAL]


def _parameters_of(call: Any) -> list[str]:
    try:
        return [name for name in inspect.signature(call).parameters if name != "self"]
    except (TypeError, ValueError):
        return []


@dataclass(frozen=True)
class Solver:
    """What a player needs of its agent."""

    target: Any
    parameters: Json
    timeout: float
    is_async: bool
    waits_in_loop: bool
    """Whether the case is played in an event loop, beside others."""
    files: Collection[Path] | None
    """Of its own code, if they are known."""
    opened_files: OpenedFiles
    new_inputs: Callable[[], Digests]
    on_overlap: Callable[[], None]


class SolvePlayer(Player):
    can_resume = False
    _inbox: Inbox

    def __init__(self, solver: Solver, capability: Capability) -> None:
        assert capability.solving
        self._solver, self._capability, self._solving = solver, capability, capability.solving
        self._target, self._keywords = solver.target, solver.parameters
        self._thread = AgentThread(is_async=solver.is_async)
        self._tokens, self._held = Tokens(), ExitStack()
        self._tools: list[Callable[..., Any]] = []
        self._direct = DirectCalls((), None)
        self._waiting: Call | None = None
        """The call whose result is due."""
        self._steps = self._late_calls = self._uncounted = 0
        self._errors_told: set[str] = set()
        self._is_hung = self._used_stale_tools = self._has_reported = False

    def take_tools(self, tools: Callable[[], Sequence[ToolSpec]]) -> None:
        given = tools()
        self._tools = [as_function(tool, self._make) for tool in given]
        self._direct = DirectCalls(given, self._solver.files)

    async def start(self, brief: Json) -> None:
        self._inbox = Inbox(in_loop=self._solver.waits_in_loop)
        for held in (masked_output(), self._tokens, self._direct.in_new_threads()):
            self._held.enter_context(held)
        self._held.callback(self._stop)
        try:
            if inspect.isclass(self._target):
                self._target = await self._run(partial(self._target, **self._keywords))
                self._keywords = {}
            if hasattr(self._target, "on_start"):
                await self._run(partial(self._target.on_start, brief))
        except UserCodeError:
            raise
        except (Exception, SystemExit, TooLate) as error:
            whose: Whose = "provider" if outage_behind(error) else "agent"
            failure = Failure(whose, f"it did not start: {describe_exception(error)}")
            raise failure.after(self._tokens.take()) from error

    async def answer(self, request: Json) -> Answer:
        if not self.is_running:
            self._submit(self._solve_for(request))
            self.is_running = True
        try:
            return self._with_tokens(await self._next_answer(request))
        except Failure as failure:
            failure.after(self._tokens.take())
            raise
        except TooLate:
            void = Void("solve neither called a tool nor returned within --timeout")
            raise void.after(self._tokens.take()) from None

    async def late_answer(self, request: Json, *, is_stored: bool) -> Answer | None:
        self._late_calls += 1
        if self._late_calls <= MOST_LATE_CALLS:
            try:
                answer = await self._next_answer(request)
                return self._with_tokens(answer) if is_stored else None
            except (TooLate, Failure):  # Every call is made by now, so the case stands.
                pass
        self.is_running = False
        return None

    def unclaimed_usage(self) -> Usage:
        tokens = self._tokens.take()
        return tokens and tokens + Usage(also_counts=max(0, self._uncounted - 1))

    async def end(self, summary: Json) -> None:
        if hasattr(self._target, "on_end") and not self._thread.is_busy:
            try:
                await self._run(partial(self._target.on_end, summary))
            except (Exception, SystemExit, TooLate) as error:
                _log.warning("on_end raised %s", printable(describe_exception(error)))

    def close(self) -> None:
        self._held.close()

    def _stop(self) -> None:
        for event in (self._waiting, *self._inbox.close()):
            if isinstance(event, Call):
                event.result.set_exception(CaseOver(_OVER))
        self._thread.release(is_hung=self._is_hung)

    def _make(self, call: Json) -> Any:
        """Runs on the agent's thread, whichever that is."""
        if self._inbox.put(event := Call(call, Future())):
            return event.result.result()
        if (playing := _playing.get()) not in (None, self):
            playing._used_stale_tools = True
            raise CaseOver(_STALE)
        self._late_calls += 1
        if self._late_calls > 2 * MOST_LATE_CALLS:
            hold_back()
        raise CaseOver(_OVER)

    def _submit(self, call: Callable[[], Any]) -> None:
        def report(value: Any, error: BaseException | None) -> None:
            self._inbox.put(Returned(value, error))

        before = _playing.set(self)
        with self._tokens.as_current():
            self._thread.submit(partial(self._direct.watched, call), report)
        _playing.reset(before)

    async def _next_event(self) -> Call | Returned:
        try:
            with self._solver.opened_files.watching():
                event = await self._inbox.get(self._solver.timeout)
        except TooLate:
            self._is_hung = True
            raise
        if isinstance(event, Returned) and isinstance(event.error, KeyboardInterrupt):
            raise event.error
        if self._direct.found:
            self._waiting = event if isinstance(event, Call) else None
            raise self._direct.found
        return event

    async def _run(self, call: Callable[[], Any]) -> Any:
        """A constructor or a hook, on the thread that `solve` uses."""
        self._submit(call)
        while isinstance(event := await self._next_event(), Call):
            event.result.set_exception(CaseOver(_OVER))
        if event.error:
            raise event.error if isinstance(event.error, Exception) else RuntimeError(event.error)
        return event.value

    def _solve_for(self, request: Json) -> Callable[[], Any]:
        solve = getattr(self._target, SOLVE, self._target)
        declared = optional_parameters(solve)
        messages = self._solving.messages(request)
        task = messages[-1]["content"]
        remembers = "messages" in declared or inspect.isclass(self._solver.target)
        if len(messages) > 1 and not remembers:
            task = "\n\n".join(f"{each['role'].title()}: {each['content']}" for each in messages)
        if self._solving.must_tell_rules and "instructions" not in declared:
            task = f"{request['rules']}\n\n{task}"
        offered = {"instructions": request["rules"], "messages": messages}
        keywords = {name: offered[name] for name in declared} | self._keywords
        return partial(solve, task, list(self._tools), **keywords)

    async def _next_answer(self, request: Json) -> Answer:
        started = time.monotonic()
        self._tell(request["history"][self._steps :])
        self._steps = len(request["history"])
        reasoning = None
        if isinstance(event := await self._next_event(), Call):
            self._waiting, content = event, self._capability.read_without_keys(event.call)
            if self._inbox.has_more:
                self._solver.on_overlap()
        else:
            self.is_running = False
            content = self._ending(event)
            if isinstance(event.value, str):
                reasoning = _stored(reasoning_in(event.value)) or None
        usage = Usage(seconds=time.monotonic() - started, reasoning=reasoning)
        return Answer(content, usage)

    def _with_tokens(self, answer: Answer) -> Answer:
        if self._has_reported and answer.content["type"] == "reply":  # The count is whole by now.
            self._tokens.reported.append(Usage(input_tokens=0, output_tokens=0))
        usage = answer.usage
        if self._tokens.reported:
            usage += self._tokens.take() + Usage(also_counts=self._uncounted)
            self._has_reported, self._uncounted = True, 0
        else:
            self._uncounted += 1
        return Answer(answer.content, usage, inputs=self._solver.new_inputs())

    def _tell(self, new_steps: Sequence[Json]) -> None:
        waiting, self._waiting = self._waiting, None
        if not waiting:
            return
        result = new_steps[0]["result"] if new_steps else {"error": _OVER, "type": "RuntimeError"}
        if self._late_calls > LATE_CALLS_ANSWERED + 1:
            waiting.result.set_exception(CaseOver(_OVER))
        elif "error" in result:
            self._errors_told.add(result["error"])
            kind = result.get("type") or "ValueError"
            waiting.result.set_exception(tool_error(result["error"], kind))
        else:
            waiting.result.set_result(self._solving.value(result))

    def _ending(self, returned: Returned) -> Json:
        value, error = returned.value, returned.error
        if self._used_stale_tools:
            return _crash(_STALE)
        if error and (outage := outage_behind(error)):
            raise Failure("provider", describe_exception(outage))
        if error:
            return _crash(f"the agent raised {describe_exception(error)}")
        if not isinstance(value, str):
            kind = "nothing" if value is None else f"a {type(value).__name__}"
            return _crash(f"solve returned {kind}. It must return its reply as text")
        if is_provider_error(value) and not any(each in value for each in self._errors_told):
            cause = redacted_line(f"an error stands in place of the reply: {value}")
            raise Failure("provider", cause)
        try:
            return {"type": "reply", "text": _stored(split_reasoning(value).text.strip())}
        except ValueError as unended:
            return _crash(str(unended))


def _crash(error: str) -> Json:
    return {"type": "crash", "error": error}


def _stored(text: str) -> str:
    return clipped(redacted(str.__str__(text), likely_keys()), LONGEST_REPLY)
