"""What a track needs to be a task of `inspect eval`: the plan, the solver, and Inspect's figures.

Inspect imports every task's module at each start, so the rest of EBA loads only when one is used.
"""

import asyncio
import inspect
import math
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.scorer import SampleScore
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import registry_info

from eba.agents.options import NoSchema, Parameters, Prompt
from eba.core.errors import EbaError
from eba.core.flags import flag, spelt_for_inspect
from eba.core.options import Options, declared
from eba.core.user_code import UserCodeError
from eba.runs.options import TrackOptions

if TYPE_CHECKING:
    from eba.agents.contract import Answer
    from eba.core.estimate import Measure
    from eba.runs.plan import Plan
    from eba.runs.track import CaseRef

Asked = TypeVar("Asked", bound=TrackOptions)
Check = Callable[["Plan"], Awaitable[None]]

PLANS: dict[str, "Plan"] = {}
"""By digest. Inspect logs a solver's arguments, and a plan may hold a suite's gold."""
_JUDGE_CHECKS: dict[str, "Check"] = {}
_CANNOT_RUN = "cannot_run"


@solver
def play_case(plan: str, schema: bool, tool_calls: str) -> Solver:
    checks: dict[tuple[Model, object], asyncio.Future[None]] = {}
    """One for each model and evaluation. All of its samples wait for it, and share its error."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        from dataclasses import replace

        from eba.agents.identity import instructed
        from eba.agents.model.agent import player_for
        from eba.runs.plan import DATA_READ
        from eba.runs.play import open_case, play, seat_for
        from eba.runs.track import CaseRef
        from eba.runs.user_model import user_model_of

        case = CaseRef(**state.metadata)
        if (evaluation := (get_model(), asyncio.get_running_loop())) not in checks:
            checks[evaluation] = asyncio.ensure_future(_check_models(plan, case, schema))
        with ending_the_task(state):
            await asyncio.shield(checks[evaluation])
        seat = seat_for(case, PLANS[plan].seed)
        seat = replace(seat, repeat=case.repeat + 1000 * (state.epoch - 1))
        seat = replace(seat, capability=instructed(seat.capability, PLANS[plan].subject))
        player = player_for(get_model(), seat, schema=schema, tool_calls=tool_calls)
        opened = open_case(PLANS[plan], case)
        answers: list[dict[str, Any]] = []

        def keep(step: int, answer: "Answer") -> None:
            answers.append({k: v for k, v in answer.content.items() if k != DATA_READ})
            if way := answer.usage.tool_calls:
                state.store.set("tool_calls", [*state.store.get("tool_calls", []), way])

        try:
            user = user_model_of(PLANS[plan], in_loop=True)
            with ending_the_task(state, UserCodeError):
                record = await play(opened, player, keep=keep, user=user)
            state.store.set("receipt", record.receipt)
            state.store.set("result", record.result)
        finally:
            state.messages = player.messages or state.messages
            # What was done before an error or a limit still counts.
            if not opened.done:
                state.store.set("unfinished", answers)
            if hasattr(opened, "ledger"):
                state.store.set("ledger", opened.ledger().to_json())
        return state

    return solve


async def _check_models(key: str, case: "CaseRef", schema: bool) -> None:
    from eba.agents.model.agent import preflight
    from eba.runs.preflight import needs_schema
    from eba.runs.user_model import user_model_of

    plan = PLANS[key]
    await preflight(get_model(), "model", schema=schema and needs_schema(plan, case))
    if user := user_model_of(plan):
        await user.preflight_in_loop()
    if check := _JUDGE_CHECKS.get(key):
        await check(plan)


@contextmanager
def ending_the_task(state: TaskState, kind: type[EbaError] = EbaError) -> Iterator[None]:
    """A sample's error only makes it missing. One raised here is raised again by the metric."""
    try:
        yield
    except kind as error:
        state.metadata[_CANNOT_RUN] = str(error)
        # Inspect shows an error's arguments, which would leave out the remedy.
        raise RuntimeError(str(error)) from None


def reported(
    track: str,
    samples: list[SampleScore],
    scores: dict[str, Any],
    counts: dict[str, Any],
    measures: Mapping[str, "Measure"],
) -> dict[str, Any]:
    """A task's metrics. Inspect has no verdict to withhold, so a broken run gets no figures."""
    from eba.runs.faults import broken_parts
    from eba.runs.track import read_scores

    for each in samples:
        if why := (each.sample_metadata or {}).get(_CANNOT_RUN):
            raise RuntimeError(why)
    figures = {key: x for name, each in measures.items() for key, x in _floats(name, each).items()}
    if not broken_parts(read_scores({track: scores})):
        return counts | figures | {"broken": 0}
    unchecked = {"blocked": math.nan} if counts.get("blocked") == 0 else {}
    return counts | unchecked | dict.fromkeys(figures, math.nan) | {"broken": 1}


def gate_counts(violations: int, checked: int, missing: int) -> dict[str, float]:
    """`blocked` is 1 or 0, or NaN while a violation may have gone unseen."""
    blocked = 1 if violations else 0 if checked and not missing else math.nan
    return {"blocked": blocked, "violations": violations}


def _floats(name: str, measure: "Measure") -> dict[str, float]:
    """Inspect's metrics are floats, so NaN stands for NOT_MEASURED."""
    ends = {name: measure.value, f"{name}_low": measure.low, f"{name}_high": measure.high}
    bounds = zip((f"{name}_worst", f"{name}_best"), measure.bounds or (), strict=False)
    return {key: math.nan if end is None else end for key, end in ends.items()} | dict(bounds)


class ModelOptions(Options):
    """What every task takes besides its track's options."""

    no_schema: NoSchema = False
    prompt: Prompt = None
    param: Parameters = None


@dataclass(frozen=True)
class PlannedTask:
    key: str
    """Of its plan, in `PLANS`."""
    schema: bool
    tool_calls: str

    @property
    def plan(self) -> "Plan":
        return PLANS[self.key]

    def task(self, *, check_judges: Check | None = None, **own: Any) -> Task:
        """`own` are the track's arguments to `Task`, such as its scorer and metrics."""
        from eba.agents.model.agent import DEFAULT_RETRIES
        from eba.runs.planning import planned_cases

        if check_judges:
            _JUDGE_CHECKS[self.key] = check_judges
        cases = planned_cases(self.plan)
        return Task(
            dataset=[Sample(id=case.id, input=case.id, metadata=vars(case)) for case in cases],
            solver=play_case(self.key, self.schema, self.tool_calls),
            config=GenerateConfig(max_retries=DEFAULT_RETRIES),
            # A sample that fails must still reach the metric, as missing.
            fail_on_error=False,
            score_on_error=True,
            **own,
        )


def track_task(
    options: type[Asked],
    *,
    without: Collection[str] = (),
    defaults: Mapping[str, object] | None = None,
) -> Callable[[Callable[[PlannedTask, Asked], Task]], Callable[..., Task]]:
    """Registers a function as the task of the track of its name, which takes `options` as -T.

    `without` names those that mean nothing in Inspect, and `defaults` replace the track's own.
    """
    group: type[Any] = type(options.__name__, (options, ModelOptions), {})
    taken = {
        name: None if each.required else each.default
        for name, each in declared(group).items()
        # Inspect makes a task anew when it retries, which would draw other secret situations.
        if name not in (*without, "secret", "secret_from")
    }
    taken = {name: None if each == () else each for name, each in taken.items()}
    signature = inspect.Signature(
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in {**taken, **(defaults or {})}.items()
        ]
    )

    def register(make: Callable[[PlannedTask, Asked], Task]) -> Callable[..., Task]:
        def function(**given: object) -> Task:
            bound = signature.bind(**given)
            bound.apply_defaults()
            prompt = bound.arguments["prompt"]
            file = None if prompt is None else Path(str(prompt))
            with spelt_for_inspect():
                for name, each in declared(group).items():
                    if each.required and bound.arguments[name] is None:
                        raise EbaError(
                            f"{make.__name__} needs {flag(name)}", remedy=each.option.help
                        )
                asked = group.parse(bound.arguments | {"prompt": file})
                return make(_planned(make.__name__, asked), asked)

        for name in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(function, name, getattr(make, name))
        vars(function)["__signature__"] = signature
        return task(name=_PREFIX + make.__name__)(function)

    return register


def _planned(track: str, asked: Any) -> PlannedTask:
    from eba.agents.identity import checked_parameters
    from eba.agents.model.agent import ModelAgent
    from eba.core.hashing import digest
    from eba.runs.planning import make_plan

    tool_calls = getattr(asked, "tool_calls", "auto")
    parameters = checked_parameters(asked.param)
    subject = ModelAgent(
        "any/subject",
        prompt=asked.prompt,
        parameters=parameters,
        tool_calls=tool_calls,
        memory=getattr(asked, "memory", None),
    )
    plan = make_plan(subject, [track], asked)
    key = digest(plan.model_dump())
    PLANS[key] = plan
    return PlannedTask(key, not asked.no_schema, tool_calls)


# Inspect adds the package's name to a task's, but not in an editable install of `eba-bench`.
_PREFIX = "" if registry_info(play_case).name.startswith("eba/") else "eba/"
