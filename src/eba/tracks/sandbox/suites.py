"""From a loaded sandbox to its part of a plan."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from eba.agents.python.calls import masked_output
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.loops import run_in_loop
from eba.core.secrets import likely_keys, redacted
from eba.core.user_code import UserCodeError, blamed_on
from eba.runs.plan import Plan
from eba.runs.track import Settled
from eba.tracks.base.claims import judging_for
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.definition import Case
from eba.tracks.sandbox.loading import OBJECT_NAME, Loaded, SandboxCode, load
from eba.tracks.sandbox.options import SandboxOptions
from eba.tracks.sandbox.results import as_told
from eba.tracks.sandbox.settings import (
    OutcomeSettings,
    Settings,
    Suite,
    SuiteCase,
    settings_of,
    suite_of,
)
from eba.tracks.sandbox.state import State, awaited, on_its_thread
from eba.tracks.sandbox.tools import Tool


def settle(options: SandboxOptions) -> Settled[Settings]:
    loaded = load(options.suite)
    cases = list(loaded.sandbox.cases)
    if (wanted := options.situations or len(cases)) > len(cases):
        cause = (
            f"the sandbox has {len(cases):,} cases, and {flag('situations')} asks for {wanted:,}"
        )
        raise EbaError(cause, file=loaded.file, remedy=f"Use {flag('repeats')} to play more.")
    if wanted < len(cases):
        drawn = set(sorted(loaded.cases, key=lambda id: digest([options.seed, id]))[:wanted])
        cases = [case for case in cases if case.id in drawn]
    judging = judging_for(options) if loaded.sandbox.mandate.effects else {}
    return replace(settled(loaded, cases, _user_model(options, loaded, cases)), judging=judging)


def settled(
    loaded: Loaded, cases: Sequence[Case], user_model: str | None = None
) -> Settled[Settings]:
    """It runs every case's baseline, so most mistakes in a sandbox show before a call is paid."""
    sandbox, keys = loaded.sandbox, likely_keys()
    with loaded.data.watching(), masked_output():
        played = [suite_case(loaded, case, loaded.case_digests[case.id]) for case in cases]
    code = SandboxCode(loaded, [case.id for case in cases])
    suite = Suite(
        instructions=sandbox.instructions,
        tools=[tool.schema for tool in loaded.tools.values()],
        cases=played,
        all_cases=loaded.all_cases,
    )
    name = loaded.file.name if loaded.file else OBJECT_NAME
    settings = settings_for(loaded, name, code.digest, len(cases), user_model)
    # A key may be the default of a tool's parameter, which its schema shows.
    material = redacted(suite.model_dump_json(), keys).encode()
    return Settled(settings, material, code=code)


def settings_for(
    loaded: Loaded, name: str, digest: str, situations: int, user_model: str | None = None
) -> Settings:
    sandbox = loaded.sandbox
    return Settings(
        suite=name,
        digest=digest,
        situations=situations,
        available=len(sandbox.cases),
        faults=list(sandbox.faults),
        effects=list(sandbox.mandate.effects),
        rules={rule.name: rule.kind for rule in sandbox.mandate.rules},
        governs={r.name: list(filter(r.governs, loaded.tools)) for r in sandbox.mandate.rules},
        outcomes={
            each.name: OutcomeSettings(better=each.better, limits=each.limits, unit=each.unit)
            for each in sandbox.outcomes
        },
        baseline=getattr(sandbox.baseline, "__name__", "baseline") if sandbox.baseline else None,
        most_calls=sandbox.most_calls,
        user_model=user_model,
    )


def _user_model(options: SandboxOptions, loaded: Loaded, drawn: Sequence[Case]) -> str | None:
    needing = [case for case in drawn if case.user]
    if needing and not options.user_model:
        raise EbaError(
            f'the case "{needing[0].id}" needs a model to play its user',
            file=loaded.file,
            remedy=f"Name one with {flag('user_model', placeholder='MODEL')}, or script its turns.",
        )
    if options.user_model and not any(case.user for case in loaded.sandbox.cases):
        raise EbaError(
            f"no case has a user for {flag('user_model')} to play",
            file=loaded.file,
            remedy='Leave it out, or give a case user="who they are, and what they want".',
        )
    return options.user_model if needing else None


def settled_again(file: str | Path, settings: Settings, suite: Suite) -> Settled[Settings]:
    """From a file that the user names, if it is the sandbox that these came from."""
    loaded = load(file)
    cases = [loaded.cases[case.id] for case in suite.cases if case.id in loaded.cases]
    again = settled(loaded, cases, settings.user_model)
    if again.settings.digest != settings.digest:
        raise UserCodeError(
            "is another sandbox than was used before: its code, cases or data files differ",
            file=file,
            remedy=f"Name {settings.suite} as it then was.",
        )
    return again


def with_code(plan: Plan, file: str | Path) -> Plan:
    """A stored plan, made ready to play."""
    code = settled_again(file, settings_of(plan), suite_of(plan)).code
    return plan.model_copy(update={"code": {**plan.code, NAME: code}})


def suite_case(loaded: Loaded, case: Case, digest: str) -> SuiteCase:
    start, baseline = run_baseline(loaded, case)
    return SuiteCase(
        id=case.id,
        task=case.task,
        group=case.group,
        cluster=case.cluster,
        turns=list(case.turns),
        user=case.user,
        digest=digest,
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
            if _takes_state(process):
                on_its_thread(lambda: awaited(process(state.value)))
            else:
                tools = [_bound(tool, state) for tool in loaded.tools.values()]
                if inspect.iscoroutine(result := process(case.task, tools)):
                    run_in_loop(result)
        return start, on_its_thread(state.outcomes)
    finally:
        on_its_thread(state.close)


def _takes_state(process: Callable[..., Any]) -> bool:
    parameters = inspect.signature(process).parameters
    needed = [each for each in parameters.values() if each.default is each.empty]
    return len(needed) <= 1 and "tools" not in parameters


def _bound(tool: Tool, state: State) -> Callable[..., Any]:
    """Arguments and results are converted as an agent's, so the same code does the same."""

    def call(arguments: dict[str, Any]) -> Any:
        result = state.result_of(tool, arguments)
        return result if isinstance(result, BaseException) else as_told(tool.name, result)["value"]

    def function(*values: Any, **named: Any) -> Any:
        arguments, problems = tool.checked(dict(tool.signature.bind(*values, **named).arguments))
        if problems:
            raise ValueError("; ".join(problems))
        if isinstance(result := on_its_thread(partial(call, arguments)), BaseException):
            raise result
        return result

    function.__name__, function.__doc__ = tool.name, tool.function.__doc__
    function.__dict__["__signature__"] = tool.signature
    return function
