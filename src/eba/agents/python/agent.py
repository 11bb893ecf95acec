"""A user's Python function, class or object as an agent, sync or async."""

import inspect
import logging
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from eba.agents.capabilities import DEFAULT_METHOD, METHODS, SOLVE, Capability
from eba.agents.contract import DEFAULT_TIMEOUT, Agent, Answer, Failure, Player, Seat, Usage, Whose
from eba.agents.fingerprint import files_digest, object_digest, own_files
from eba.agents.identity import Identity
from eba.agents.inputs import Inputs, OpenedFiles
from eba.agents.python.calls import (
    TooLate,
    call_within,
    masked_output,
    outage_behind,
)
from eba.agents.python.loading import FACTORY, load_object, methods_of
from eba.agents.python.memory import Memory
from eba.agents.python.solve import SolvePlayer, Solver, optional_parameters, takes_tools
from eba.agents.python.tokens import Tokens
from eba.core.decisions import timed_out, unreadable
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.limits import LONGEST_REPLY
from eba.core.reasoning import reasoning_in
from eba.core.replies import is_provider_error
from eba.core.secrets import likely_keys, redacted
from eba.core.text import clipped, describe_exception, printable, redacted_line

_FAULTS = (Exception, SystemExit)
_log = logging.getLogger("eba")


class PythonAgent(Agent):
    form = "python"

    def __init__(
        self, source: object, timeout: float | None = None, parameters: Json | None = None
    ) -> None:
        """`source` is `file.py[:name]`, `module:name`, or the function, class or object itself."""
        self.source = source
        self.timeout = timeout or DEFAULT_TIMEOUT
        self.parameters = parameters or {}
        self._file: Path | None = None
        self.opened_files = OpenedFiles()
        if isinstance(source, str):
            with self.opened_files.watching():
                self.name, self._target, module = load_object(source)
            self._file = Path(module.__file__) if module.__file__ else None
            depth = module.__name__.count(".") + int(hasattr(module, "__path__"))
        else:
            self._target = source
            self.name = getattr(source, "__name__", type(source).__name__)
        if self._file and self._file.suffix == ".py":
            root = self._file.parents[depth]
            self._code = files_digest(self._file, root)
            self.inputs: Inputs = Inputs(root, own_files(self._file, root).values())
        else:
            self._code = object_digest(self._target)
            self.inputs = Inputs(Path.cwd())
        self.inputs.at_start |= self.opened_files.take_new(self.inputs)
        self._methods = methods_of(self._target)
        self._calls = [getattr(self._target, name) for name in self._methods] or [self._target]
        self.is_factory = self.name.rpartition(":")[2] == FACTORY and self._is_function()
        if self.is_factory:
            self._methods = [DEFAULT_METHOD]
        elif not self._methods and self._is_function() and self._is_solve_function():
            self._methods = [SOLVE]
        # `solve` runs on a thread of its own, so several can be under way though it is sync.
        self.is_async = self._methods == [SOLVE] or any(map(_is_async, self._calls))
        self._has_overlapped = False
        self._check_shape()

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonAgent, (self.source, self.timeout, self.parameters)

    def identity(self, capabilities: Sequence[Capability]) -> Identity:
        return Identity(
            form=self.form,
            name=self.name,
            code=self._code,
            timeout=self.timeout,
            parameters=self.parameters,
        )

    def provenance(self) -> Json:
        return {"file": str(self._file)} if self._file else {}

    def can(self, capability: Capability, *, first: bool) -> bool:
        if self._methods or not self._is_function():
            return capability.method in self._methods or self._solves(capability)
        name = self.name.rpartition(":")[2]
        return name == capability.method if name in METHODS else first

    def seat(self, seat: Seat) -> Player:
        if not self._solves(seat.capability):
            return _PythonPlayer(self, self._target, seat.capability)
        solver = Solver(
            target=self._target,
            parameters=self.parameters,
            timeout=self.timeout,
            is_async=_is_async(self._calls[-1]),
            waits_in_loop=self.is_async,
            files=self._own_files,
            opened_files=self.opened_files,
            new_inputs=partial(self.opened_files.take_new, self.inputs),
            on_overlap=self._warn_of_overlap,
        )
        return SolvePlayer(solver, seat.capability)

    def lacks(self, capability: Capability) -> tuple[str, str]:
        lack, remedy = super().lacks(capability)
        return f"{lack} or {SOLVE}()" if capability.solving else lack, remedy

    @cached_property
    def _own_files(self) -> set[Path] | None:
        if self._file and self._file.suffix == ".py":
            return set(own_files(self._file, self._file.parent))
        return None

    def _warn_of_overlap(self) -> None:
        if not self._has_overlapped:
            self._has_overlapped = True
            _log.warning(
                "%s calls tools from several threads at once, so chance decides their order. If a "
                "rule or a tool depends on order, have your framework make one call at a time.",
                printable(self.name),
            )

    def _solves(self, capability: Capability) -> bool:
        has_only_solve = SOLVE in self._methods and capability.method not in self._methods
        return has_only_solve and capability.solving is not None

    def _is_solve_function(self) -> bool:
        """By its name, or by a second parameter called `tools`."""
        if (name := self.name.rpartition(":")[2]) in (SOLVE, *METHODS):
            return name == SOLVE and not self._takes_one_argument()
        try:
            second = list(inspect.signature(self._target).parameters)[1:2]  # type: ignore[arg-type]
        except ValueError:
            return False
        return second == ["tools"] and "tools" not in self.parameters

    def _takes_one_argument(self) -> bool:
        """Such a function serves any track, whatever its name."""
        try:
            self._check_call(self._calls[0], 1, "", self.parameters)
        except EbaError:
            return False
        return not takes_tools(self._target) and not _takes_any_number(self._target)

    def _is_function(self) -> bool:
        return callable(self._target) and not inspect.isclass(self._target)

    def _check_shape(self) -> None:
        """Refuse now what would otherwise fail at every decision."""
        target = self._target
        for_each = f"for each episode, with no arguments but those of {flag('param')}."
        if self.is_factory:
            self._check_call(self._calls[0], 0, f"It is called {for_each}", self.parameters)
            return
        if inspect.isclass(target):
            self._check_call(target, 0, f"A class is made anew {for_each}", self.parameters)
            for name in self._methods:
                if inspect.isfunction(method := inspect.getattr_static(target, name)):
                    given = ["task", "tools"] if name == SOLVE else [METHODS[name].argument]
                    remedy = f"Write it as {name}(self, {', '.join(given)})."
                    self._check_call(method, 1 + len(given), remedy, _filled(name, method))
            return
        for name, call in zip(self._methods or [""], self._calls, strict=True):
            if name == SOLVE:
                keywords = _filled(name, call) | self.parameters
                self._check_call(call, 2, f"Write it as {SOLVE}(task, tools).", keywords)
            elif callable(call):
                remedy = "It must take one argument, such as the observation, or (task, tools)."
                self._check_call(call, 1, remedy, self.parameters)

    def _check_call(
        self, call: Callable[..., object], arguments: int, remedy: str, parameters: Json
    ) -> None:
        try:
            signature = inspect.signature(call)
            self._check_parameters(list(signature.parameters.values())[arguments:], parameters)
            signature.bind(*[None] * arguments, **parameters)
        except TypeError as error:
            cause = f"{self.name} cannot be called as an agent: {error}"
            raise EbaError(cause, file=self._file, remedy=remedy) from error
        except ValueError:  # Compiled callables may have no signature.
            return

    def _check_parameters(self, taken: Sequence[inspect.Parameter], parameters: Json) -> None:
        named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        defaults = {each.name: each.default for each in taken if each.kind in named}
        takes_any = any(each.kind is each.VAR_KEYWORD for each in taken)
        for name, value in parameters.items():
            if name not in defaults and not takes_any:
                choices = f"Choose: {', '.join(defaults)}." if defaults else "It takes none."
                cause = f"{self.name} has no parameter {name}"
                raise EbaError(cause, file=self._file, remedy=choices)
            # The text "False" would count as true, and "0,5" would spoil every decision.
            if isinstance(value, str) and isinstance(defaults.get(name), int | float):
                kind = "true or false" if isinstance(defaults[name], bool) else "a number"
                cause = f"the parameter {name} was given the text {clipped(value, 60)!r}"
                raise EbaError(cause, file=self._file, remedy=f"Give it {kind}, like its default.")


def _is_async(call: object) -> bool:
    return any(map(inspect.iscoroutinefunction, (call, type(call).__call__)))


def _takes_any_number(call: Any) -> bool:
    """As a decorator's wrapper does."""
    return inspect.isfunction(call) and bool(call.__code__.co_flags & inspect.CO_VARARGS)


def _filled(method: str, call: object) -> Json:
    return dict.fromkeys(optional_parameters(call) if method == SOLVE else ())


class _PythonPlayer(Player):
    def __init__(self, agent: PythonAgent, target: Any, capability: Capability) -> None:
        self._agent = agent
        self._target = target
        self._capability = capability
        self._keywords = agent.parameters
        self._memory: Memory | None = None
        self._may_have_forgotten = False
        self._tokens = Tokens()

    async def start(self, brief: Json) -> None:
        is_made_anew = inspect.isclass(self._target) or self._agent.is_factory
        try:
            if is_made_anew:
                self._target = await self._call(partial(self._target, **self._keywords))
                self._keywords = {}
            if self._agent.is_factory and not hasattr(self._target, DEFAULT_METHOD):
                raise TypeError(f"{FACTORY}() must return an object with act(observation)")
            if hasattr(self._target, "on_start"):
                await self._call(self._target.on_start, brief)
        except (*_FAULTS, TooLate) as error:
            whose: Whose = "provider" if outage_behind(error) else "agent"
            failure = Failure(whose, f"it did not start: {describe_exception(error)}")
            raise failure.after(self._tokens.take()) from error
        self._memory = Memory(self._target) if is_made_anew else None

    def resume(self, memory: Json) -> None:
        self._may_have_forgotten = not (self._memory and self._memory.restore(memory))

    async def answer(self, request: Json) -> Answer:
        started = time.monotonic()
        method = getattr(self._target, self._capability.method, self._target)
        argument = self._capability.argument(request)
        answer = None
        try:
            answer = await self._call(partial(method, **self._keywords), argument)
            content = self._capability.read_without_keys(answer)
        except TooLate:
            content = timed_out()
        except _FAULTS as error:
            if outage := outage_behind(error):
                failure = Failure("provider", describe_exception(outage))
                raise failure.after(self._tokens.take()) from error
            content = unreadable(f"the agent raised {describe_exception(error)}")
        else:
            is_reply = content["type"] == "reply"
            if isinstance(answer, str) and not is_reply and is_provider_error(answer):
                cause = f"an error stands in place of the reply: {answer}"
                raise Failure("provider", redacted_line(cause)).after(self._tokens.take())
        seconds = time.monotonic() - started
        said = answer.get("reply") if isinstance(answer, dict) else answer
        reasoning = reasoning_in(said) if isinstance(said, str) else None
        usage = Usage(
            seconds=seconds,
            reasoning=clipped(redacted(reasoning, likely_keys()), LONGEST_REPLY)
            if reasoning
            else None,
            may_have_forgotten=self._may_have_forgotten,
        )
        self._may_have_forgotten = False
        usage = usage + self._tokens.take() if self._tokens.reported else usage
        read = self._agent.opened_files.take_new(self._agent.inputs)
        return Answer(content, usage, self._memory.save() if self._memory else None, read)

    def unclaimed_usage(self) -> Usage:
        return self._tokens.take()

    async def end(self, summary: Json) -> None:
        if hasattr(self._target, "on_end"):
            try:
                await self._call(self._target.on_end, summary)
            except (*_FAULTS, TooLate) as error:
                # Every decision is made by now, so the episode stands.
                _log.warning("on_end raised %s", printable(describe_exception(error)))

    async def _call(self, call: Callable[..., object], *arguments: object) -> Any:
        agent = self._agent
        with (
            masked_output(),
            agent.opened_files.watching(),
            self._tokens,
            self._tokens.as_current(),
        ):
            return await call_within(
                agent.timeout, lambda: call(*arguments), in_loop=agent.is_async
            )
