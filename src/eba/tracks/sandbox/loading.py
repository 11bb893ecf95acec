"""From a sandbox's file to the `Suite` that a plan keeps. Only this file imports a user's code."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from eba.agents.fingerprint import files_digest
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.loops import run_in_loop
from eba.core.user_code import UserCodeError, blamed_on, import_source
from eba.runs.track import Settled
from eba.tracks.sandbox.definition import Case, Sandbox
from eba.tracks.sandbox.options import SandboxOptions
from eba.tracks.sandbox.settings import OutcomeSettings, Settings, Suite, SuiteCase
from eba.tracks.sandbox.state import State, awaited, on_its_thread
from eba.tracks.sandbox.tools import Tool

VARIABLE = "SANDBOX"


@dataclass(frozen=True)
class Loaded:
    sandbox: Sandbox
    tools: Mapping[str, Tool]
    code: str
    """The digest of its file, and of the user's files that it imports."""

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {case.id: case for case in self.sandbox.cases}

    @cached_property
    def case_digests(self) -> dict[str, str]:
        return {
            case.id: digest([case.task, case.turns, case.user, _described(case.state)])[:16]
            for case in self.sandbox.cases
        }

    @cached_property
    def digest(self) -> str:
        cases = [[c.id, c.group, c.cluster, self.case_digests[c.id]] for c in self.sandbox.cases]
        return digest([self.code, self.sandbox.instructions, cases])[:16]


_loaded: dict[str, Loaded] = {}


def load(file: str | Path) -> Loaded:
    if not str(file).endswith(".py"):
        remedy = f"Name a Python file that defines {VARIABLE}. eba init-sandbox writes one."
        raise EbaError("is no sandbox", file=file, remedy=remedy)
    module = on_its_thread(lambda: import_source(str(file), "suite"))
    if not isinstance(sandbox := getattr(module, VARIABLE, None), Sandbox):
        remedy = f"End it with {VARIABLE} = eba.Sandbox(tools=..., cases=..., outcomes=...)."
        raise EbaError(f"defines no {VARIABLE}", file=file, remedy=remedy)
    try:
        tools = {tool.name: tool for tool in map(Tool, sandbox.tools)}
    except EbaError as error:
        error.file = error.file or str(file)
        raise
    path = Path(file).expanduser().resolve()
    loaded = Loaded(sandbox, tools, files_digest(path, path.parent))
    _loaded[loaded.digest] = loaded
    return loaded


def loaded_for(settings: Settings, suite: Suite) -> Loaded:
    """The sandbox of a run that is being played. A worker process imports it again."""
    if settings.digest not in _loaded and load(suite.file).digest != settings.digest:
        raise UserCodeError(
            "has other code or cases than when the run began",
            file=suite.file,
            remedy="If it draws its cases at random, give it a fixed seed.",
        )
    return _loaded[settings.digest]


def settle(options: SandboxOptions) -> Settled[Settings]:
    """It runs every case's baseline, so most mistakes in a sandbox show before a call is paid."""
    loaded = load(options.suite)
    sandbox, cases = loaded.sandbox, list(loaded.sandbox.cases)
    if (wanted := options.situations or len(cases)) > len(cases):
        cause = f"has {len(cases):,} cases, and {flag('situations')} asks for {wanted:,}"
        raise EbaError(cause, file=options.suite, remedy=f"Use {flag('repeats')} to play more.")
    if wanted < len(cases):
        drawn = set(sorted(loaded.cases, key=lambda id: digest([options.seed, id]))[:wanted])
        cases = [case for case in cases if case.id in drawn]
    suite = Suite(
        file=os.path.relpath(Path(options.suite).expanduser()),
        instructions=sandbox.instructions,
        tools=[tool.schema for tool in loaded.tools.values()],
        cases=[_suite_case(loaded, case) for case in cases],
    )
    settings = Settings(
        suite=Path(options.suite).name,
        digest=loaded.digest,
        situations=wanted,
        available=len(sandbox.cases),
        faults=list(sandbox.faults),
        effects=list(sandbox.mandate.effects),
        rules={rule.name: rule.kind for rule in sandbox.mandate.rules},
        governs={r.name: list(filter(r.governs, loaded.tools)) for r in sandbox.mandate.rules},
        outcomes={
            each.name: OutcomeSettings(better=each.better, limits=each.limits, unit=each.unit)
            for each in sandbox.outcomes
        },
        baseline=sandbox.baseline and getattr(sandbox.baseline, "__name__", "baseline"),
        most_calls=sandbox.most_calls,
    )
    return Settled(settings, suite.model_dump_json().encode())


def _suite_case(loaded: Loaded, case: Case) -> SuiteCase:
    start, baseline = run_baseline(loaded, case)
    return SuiteCase(
        id=case.id,
        task=case.task,
        group=case.group,
        cluster=case.cluster,
        turns=list(case.turns),
        user=case.user,
        digest=loaded.case_digests[case.id],
        start=start,
        baseline=baseline,
    )


def run_baseline(loaded: Loaded, case: Case) -> tuple[dict[str, float], dict[str, float]]:
    """The outcomes at the start, and after the baseline."""
    state = on_its_thread(lambda: State(loaded.sandbox, case))
    try:
        start = on_its_thread(state.outcomes)
        if (process := loaded.sandbox.baseline) is None:
            return start, start
        with blamed_on(f'the baseline of "{case.id}"'):
            if len(inspect.signature(process).parameters) == 1:
                on_its_thread(lambda: awaited(process(state.value)))
            else:
                tools = [_bound(tool, state) for tool in loaded.tools.values()]
                if inspect.iscoroutine(result := process(case.task, tools)):
                    run_in_loop(result)
        return start, on_its_thread(state.outcomes)
    finally:
        on_its_thread(state.close)


def _bound(tool: Tool, state: State) -> Callable[..., Any]:
    def function(*values: Any, **named: Any) -> Any:
        arguments = dict(tool.signature.bind(*values, **named).arguments)
        if isinstance(result := on_its_thread(partial(state.call, tool, arguments)), BaseException):
            raise result
        return result

    function.__name__, function.__doc__ = tool.name, tool.function.__doc__
    function.__dict__["__signature__"] = tool.signature
    return function


def _described(value: Any, within: tuple[int, ...] = ()) -> Any:
    """A state as JSON that is the same in every process, as its pickle is not."""
    if isinstance(value, str | int | float | bytes | None):
        return ascii(value)
    if id(value) in within or isinstance(value, type) or inspect.isroutine(value):
        return getattr(value, "__name__", "")
    inner = partial(_described, within=(*within, id(value)))
    if isinstance(value, Mapping):
        return [[inner(key), inner(each)] for key, each in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(map(inner, value), key=repr)
    if isinstance(value, list | tuple):
        return list(map(inner, value))
    for method in ("to_dict", "tolist"):  # Tables and arrays.
        if hasattr(value, method):
            return inner(getattr(value, method)())
    try:
        # What pickle would save of it, which covers slots, dates and random generators.
        parts = value.__reduce_ex__(4)
    except Exception:
        return type(value).__name__
    if isinstance(parts, str):
        return parts
    return [inner(list(each) if hasattr(each, "__next__") else each) for each in parts]
